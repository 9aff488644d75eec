"""Export to Wavefront OBJ and to folders of PNG."""

from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np

from workbench.engine.core.archive import plain_name
from workbench.engine.core.mesh import Blend, Material, Model
from workbench.engine.core.texture import Texture, save_png
from workbench.engine.core.transform import Floats


def _distinct(names: Iterable[str]) -> Iterator[str]:
    taken: set[str] = set()
    for name in map(plain_name, names):
        chosen, number = name, 1
        while chosen.lower() in taken:
            number += 1
            chosen = f"{name}_{number}"
        taken.add(chosen.lower())
        yield chosen


def write_textures(
    textures: Iterable[Texture], folder: Path, prefix: str = ""
) -> dict[Texture, Path]:
    unique = list(dict.fromkeys(textures))
    names = _distinct(prefix + texture.name for texture in unique)
    paths = {texture: folder / f"{name}.png" for texture, name in zip(unique, names, strict=True)}
    for texture, path in paths.items():
        save_png(texture.pixels, path)
    return paths


def _rows(keyword: str, rows: Floats) -> Iterator[str]:
    return (" ".join([keyword, *(f"{value:.7g}" for value in row)]) for row in rows.tolist())


def _material(name: str, material: Material, pictures: dict[Texture, Path]) -> Iterator[str]:
    yield f"newmtl {name}"
    yield from _rows("Kd", np.array([material.colour[:3]]))
    if material.blend != Blend.OPAQUE:
        yield f"d {material.colour[3]:g}"
    if material.texture:
        yield f"map_Kd {pictures[material.texture].name}"
        if material.blend != Blend.OPAQUE:
            yield f"map_d {pictures[material.texture].name}"


def write_obj(model: Model, path: Path) -> list[Path]:
    """With its axes unchanged and its skins applied. Materials and pictures go beside it."""
    meshes = model.posed().meshes
    materials = list(dict.fromkeys(mesh.material for mesh in meshes))
    names = dict(zip(materials, _distinct(m.name or "plain" for m in materials), strict=True))
    library = path.with_name(f"{plain_name(path.stem)}.mtl")
    lines, first = [f"mtllib {library.name}"], np.ones(3, int)
    for mesh, name in zip(meshes, _distinct(mesh.name for mesh in meshes), strict=True):
        # OBJ's v runs upward from the bottom of the picture.
        uvs = None if mesh.uvs is None else mesh.uvs * (1, -1) + (0, 1)
        columns = {"v": mesh.positions, "vt": uvs, "vn": mesh.normals}
        lines += [f"o {name}", f"usemtl {names[mesh.material]}"]
        for keyword, rows in columns.items():
            lines += () if rows is None else _rows(keyword, rows)
        present = [rows is not None for rows in columns.values()]
        corner = "/".join(f"{{{i}}}" * has for i, has in enumerate(present)).rstrip("/")
        for triangle in (mesh.triangles[:, :, None] + first).tolist():
            lines.append(" ".join(["f", *(corner.format(*indices) for indices in triangle)]))
        first += np.multiply(present, len(mesh.positions))
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("\n".join(lines) + "\n")
    textures = filter(None, (material.texture for material in materials))
    pictures = write_textures(textures, path.parent, f"{library.stem}_")
    described = [line for m, name in names.items() for line in _material(name, m, pictures)]
    library.write_text("\n".join(described) + "\n")
    return [path, library, *pictures.values()]

""".mdl, .skin and .scn: materials, and geometry in either game's layout."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from workbench.engine.core.binary import Reader
from workbench.engine.core.errors import EngineError
from workbench.engine.core.layout import Record
from workbench.engine.core.mesh import Blend, Material, Mesh, Model, unroll_strip
from workbench.engine.core.skeleton import Skeleton, Skin
from workbench.engine.core.texture import Texture
from workbench.engine.core.transform import Floats
from workbench.engine.thug.assets import mesh_layout as layout
from workbench.engine.thug.assets.packing import unpack_normals, unpack_weights
from workbench.engine.thug.assets.pictures import Picture
from workbench.engine.thug.assets.reading import read_whole, require_finite
from workbench.engine.thug.profile import Profile

FULL_COLOUR = 128
_ADDING_BLENDS, _MIXING_BLENDS, _FIXED_ALPHA_BLENDS = (1, 2), (5, 6), (2, 6)


@dataclass(frozen=True, eq=False)
class Vertices:
    positions: Floats
    normals: Floats | None = None
    uvs: Floats | None = None
    #: B, G, R, A bytes.
    colours: NDArray[np.uint8] | None = None
    #: (vertices, 3) each: the weights as stored, and the bones' places in the .ske file.
    weights: Floats | None = None
    bones: NDArray[np.integer] | None = None

    def taken(self, rows: NDArray[np.integer]) -> "Vertices":
        return replace(self, **{k: v[rows] for k, v in vars(self).items() if v is not None})


@dataclass(frozen=True, eq=False)
class Piece:
    """One mesh, with only the vertices that it uses."""

    sector: int
    material: int
    vertices: Vertices
    triangles: NDArray[np.integer]
    part: int = -1


@dataclass(frozen=True, eq=False)
class Scene:
    name: str
    materials: Mapping[int, Record]
    pieces: list[Piece]
    #: Where each numbered part of a rigid model stands.
    parts: Mapping[int, Floats]

    @property
    def bones_needed(self) -> int:
        skinned = [p.vertices.bones for p in self.pieces if p.vertices.bones is not None]
        return max((int(bones.max()) + 1 for bones in skinned if bones.size), default=0)


def read_scene(data: bytes, name: str, profile: Profile) -> Scene:
    return read_whole(_read, data, name, profile, "model")


def _read(reader: Reader, profile: Profile) -> Scene:
    header = layout.HEADER.read(reader)
    for material in header.materials:
        require_finite(reader, material.first_pass.colour, "a material's colour", 12)
    geometry = _buffered_meshes if profile.interleaved_vertices else _shared_arrays
    pieces = []
    for _ in range(header.sector_count):
        start = reader.offset
        sector = layout.SECTOR.read(reader)
        for material, vertices, strip in geometry(reader, sector):
            if len(strip) and strip.max() >= len(vertices.positions):
                cause = f"a strip uses vertex {strip.max()} of {len(vertices.positions)}"
                raise reader.error(cause, start)
            used, triangles = np.unique(unroll_strip(strip), return_inverse=True)
            vertices = _checked(reader, vertices.taken(used), profile, start)
            triangles = triangles.reshape(-1, 3)
            pieces.append(Piece(sector.checksum, material, vertices, triangles, sector.part))
    materials = {material.checksum: material for material in header.materials}
    return Scene(reader.name, materials, pieces, _read_parts(reader))


Geometry = Iterator[tuple[int, Vertices, NDArray[np.uint16]]]


def _shared_arrays(reader: Reader, sector: Record) -> Geometry:
    arrays = layout.SECTOR_ARRAYS.read(reader, flags=sector.flags)
    is_skinned = arrays.weights is not None
    vertices = Vertices(
        arrays.positions,
        arrays.normals,
        arrays.uvs[:: arrays.uv_sets] if arrays.uv_sets else None,
        arrays.colours,
        unpack_weights(arrays.weights) if is_skinned else None,
        arrays.bones[:, :3] if is_skinned else None,
    )
    for _ in range(sector.mesh_count):
        mesh = layout.MESH.read(reader)
        if mesh.levels:
            yield mesh.material, vertices, mesh.levels[0]


def _buffered_meshes(reader: Reader, sector: Record) -> Geometry:
    for _ in range(sector.mesh_count):
        start = reader.offset
        mesh = layout.BUFFERED_MESH.read(reader)
        try:
            vertices = _deinterleaved(mesh, bool(sector.flags & layout.HAS_WEIGHTS))
        except ValueError as error:
            raise reader.error(str(error), start) from None
        # The list in the common part counts through the whole sector, not through this buffer.
        yield mesh.material, vertices, mesh.strips[0]


def _deinterleaved(mesh: Record, is_skinned: bool) -> Vertices:
    if not mesh.buffers or len(mesh.buffers[0].vertices) != mesh.count * mesh.stride:
        raise ValueError(f"no buffer holds {mesh.count} vertices of {mesh.stride} bytes")
    rows = np.frombuffer(mesh.buffers[0].vertices, np.uint8).reshape(mesh.count, mesh.stride)

    def column(offset: int, code: str, width: int) -> NDArray[Any]:
        end = offset + np.dtype(code).itemsize * width
        if end > mesh.stride:
            raise ValueError(f"a vertex of {mesh.stride} bytes has no field at byte {offset}")
        return np.ascontiguousarray(rows[:, offset:end]).view(code)

    vertices = Vertices(
        column(0, "<f4", 3),
        uvs=column(mesh.uv_at, "<f4", 2) if mesh.uv_at else None,
        colours=column(mesh.colour_at, "u1", 4) if mesh.colour_at else None,
    )
    if not is_skinned:
        normals = column(mesh.normal_at, "<f4", 3) if mesh.normal_at else None
        return replace(vertices, normals=normals)
    return replace(
        vertices,
        weights=unpack_weights(column(layout.WEIGHTS_AT, "<u4", 1)[:, 0]),
        bones=column(layout.BONES_AT, "<u2", 3),
        normals=unpack_normals(column(layout.SKINNED_NORMAL_AT, "<u4", 1)[:, 0]),
    )


def _checked(reader: Reader, vertices: Vertices, profile: Profile, start: int) -> Vertices:
    for what in ("positions", "normals", "uvs"):
        if (values := getattr(vertices, what)) is not None:
            require_finite(reader, values, f"a mesh's list of {what}", start)
    if vertices.bones is None or vertices.weights is None:
        return vertices
    # A slot without weight may hold anything.
    stored = np.where(vertices.weights > 0, vertices.bones, 0)
    bones, rest = np.divmod(stored, profile.registers_per_bone)
    if rest.any():
        register, each = stored[rest > 0][0], profile.registers_per_bone
        raise reader.error(f"bone register {register} is not a multiple of {each}", start)
    return replace(vertices, bones=bones)


def _read_parts(reader: Reader) -> dict[int, Floats]:
    start = reader.offset
    places: list[Floats] = []
    records = layout.HIERARCHY.read(reader)
    for record in records:
        require_finite(reader, record.rows, "a part's matrix", start)
        if record.parent >= len(places):
            raise reader.error("a part comes before its parent", start)
        place = np.vstack([record.rows.T[:3], [0, 0, 0, 1]])
        places.append(place if record.parent < 0 else places[record.parent] @ place)
    return {record.number: place for record, place in zip(records, places, strict=True)}


def to_model(
    scene: Scene, pictures: Mapping[int, Picture], skeleton: Skeleton | None = None
) -> Model:
    """Drawn with each material's first pass. Without a skeleton, a skin is a rigid model."""
    if skeleton and scene.bones_needed > len(skeleton.names):
        needed, held = scene.bones_needed, len(skeleton.names)
        raise EngineError(f"{scene.name}: needs {needed} bones, and its skeleton has {held}")
    textures = {name: Texture(f"{name:08x}", picture.pixels) for name, picture in pictures.items()}
    materials = {name: _material(record, textures) for name, record in scene.materials.items()}
    inverse_bind = np.linalg.inv(skeleton.pose()) if skeleton else None
    meshes = []
    for piece in scene.pieces:
        vertices = piece.vertices
        mesh = Mesh(
            f"{piece.sector:08x}",
            vertices.positions,
            piece.triangles,
            vertices.uvs,
            vertices.normals,
            _baked_light(vertices, scene.materials.get(piece.material)),
            materials.get(piece.material, Material()),
            _skin(vertices, inverse_bind),
        )
        if len(piece.triangles):
            meshes.append(
                mesh.moved(scene.parts[piece.part]) if piece.part in scene.parts else mesh
            )
    return Model(scene.name, meshes, skeleton if scene.bones_needed else None, up="y")


def _baked_light(vertices: Vertices, material: Record | None) -> Floats | None:
    """A mesh with normals is lit as it is drawn, unless its colours say something."""
    colours = vertices.colours
    if colours is None or (vertices.normals is not None and (colours == FULL_COLOUR).all()):
        return None
    light = colours[:, [2, 1, 0, 3]] / FULL_COLOUR
    ignores_alpha = material and material.first_pass.flags & layout.IGNORES_VERTEX_ALPHA
    light[:, 3] = 1 if ignores_alpha else np.minimum(light[:, 3], 1)
    return light


def _skin(vertices: Vertices, inverse_bind: Floats | None) -> Skin | None:
    if inverse_bind is None or vertices.weights is None or vertices.bones is None:
        return None
    weights = vertices.weights.copy()
    weights[~weights.any(1), 0] = 1
    weights /= weights.sum(1, keepdims=True)
    return Skin(np.arange(len(inverse_bind)), inverse_bind, vertices.bones, weights)


def _material(record: Record, textures: Mapping[int, Texture]) -> Material:
    first = record.first_pass
    mode, cutoff = first.blend, record.alpha_cutoff & 0xFF
    if mode in _ADDING_BLENDS:
        blend = Blend.ADDITIVE
    elif mode in _MIXING_BLENDS:
        blend = Blend.BLENDED
    else:
        blend = Blend.CUTOUT if cutoff else Blend.OPAQUE
    red, green, blue = (min(max(2 * part, 0), 1) for part in first.colour)
    alpha = min(first.fixed_alpha / FULL_COLOUR, 1) if mode in _FIXED_ALPHA_BLENDS else 1
    return Material(
        f"{record.checksum:08x}",
        textures.get(first.texture),
        (red, green, blue, alpha) if first.has_colour else (1, 1, 1, alpha),
        blend,
        threshold=cutoff,
        two_sided=record.no_culling,
        clamp_u=first.addressing[0] != 0,
        clamp_v=first.addressing[1] != 0,
    )

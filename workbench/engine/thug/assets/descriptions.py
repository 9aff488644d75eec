"""What `inspect` shows of each kind of file."""

from collections.abc import Iterator, Mapping

from workbench.engine.core.formats import Row
from workbench.engine.core.mesh import Mesh
from workbench.engine.thug.archive import PreArchive
from workbench.engine.thug.assets.animation import Animation
from workbench.engine.thug.assets.font import Font
from workbench.engine.thug.assets.mesh import Scene
from workbench.engine.thug.assets.pictures import Picture
from workbench.engine.thug.assets.skeleton import Bones
from workbench.engine.thug.script.code import Code
from workbench.engine.thug.script.notation import name_text
from workbench.engine.thug.script.outline import definitions, survey
from workbench.engine.thug.script.values import Script


def _hex(checksum: int) -> str:
    return f"{checksum:#010x}"


def archive(archive: PreArchive) -> Iterator[Row]:
    for entry in archive.entries:
        yield {"kind": "entry", **vars(entry)}


def font(font: Font) -> Iterator[Row]:
    height, width = font.page.shape[:2]
    yield {
        "kind": "font",
        "glyphs": len(font.glyphs),
        "line_height": font.line_height,
        "baseline": font.baseline,
        "width": width,
        "height": height,
    }
    for character, glyph in font.glyphs.items():
        yield {"kind": "glyph", "character": character, **vars(glyph)}


def _picture(picture: Picture) -> Row:
    height, width = picture.pixels.shape[:2]
    return {"width": width, "height": height, "format": picture.encoding, "levels": picture.levels}


def image(picture: Picture) -> Iterator[Row]:
    yield {"kind": "image", **_picture(picture)}


def textures(pictures: Mapping[int, Picture]) -> Iterator[Row]:
    for name, picture in pictures.items():
        yield {"kind": "texture", "name": _hex(name), **_picture(picture)}


def scene(scene: Scene) -> Iterator[Row]:
    for name, material in scene.materials.items():
        yield {
            "kind": "material",
            "name": _hex(name),
            "passes": material.pass_count,
            "texture": _hex(material.first_pass.texture),
            "blend": material.first_pass.blend,
        }
    for piece in scene.pieces:
        weights, bones = piece.vertices.weights, piece.vertices.bones
        row = {
            "kind": "mesh",
            "sector": _hex(piece.sector),
            "material": _hex(piece.material),
            "vertices": len(piece.vertices.positions),
            "triangles": len(piece.triangles),
            "bones": None,
            "weight_sum": None,
        }
        if weights is not None and bones is not None and len(weights):
            row["bones"] = sorted(set(bones[weights > 0].tolist()))
            row["weight_sum"] = round(float(weights.sum(1).mean()), 3)
        yield row


def bones(bones: Bones) -> Iterator[Row]:
    for number, place in enumerate(bones.skeleton.pose()):
        yield {
            "kind": "bone",
            "number": number,
            "name": _hex(bones.names[number]),
            "parent": bones.parents[number],
            "position": (place[:3, 3].round(3) + 0.0).tolist(),
        }


def animation(animation: Animation) -> Iterator[Row]:
    yield {
        "kind": "animation",
        "flags": _hex(animation.flags),
        "seconds": round(animation.duration, 3),
        "bones": len(animation.moves),
        "custom_keys": animation.custom_keys,
    }
    for bone, moves in enumerate(animation.moves):
        if moves:
            yield {
                "kind": "track",
                "bone": bone,
                "rotations": len(animation.rotations[bone].frames),
                "translations": len(animation.translations[bone].frames),
            }


def collision(meshes: list[Mesh]) -> Iterator[Row]:
    for mesh in meshes:
        counts = {"vertices": len(mesh.positions), "triangles": len(mesh.triangles)}
        yield {"kind": "object", "name": f"0x{mesh.name}", **counts}


def script_file(code: Code) -> Iterator[Row]:
    yield {"kind": "file", "dialect": code.dialect.key if code.dialect else "either"}
    for entry in definitions(code, lambda block: 0):
        yield {
            "kind": "script" if isinstance(entry.body, Script) else "global",
            "name": name_text(entry.name, code.names),
            "line": code.line_number(entry.at),
        }
    jumps = [(at, "this jump disagrees with the nesting") for at in code.misplaced_jumps()]
    for at, cause in sorted(code.flaws + jumps + survey(code).faults):
        yield {"kind": "flaw", "line": code.line_number(at), "cause": cause}

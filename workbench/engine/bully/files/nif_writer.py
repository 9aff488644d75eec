"""From a model to a NIF, laid out as the game's are."""

from typing import Any

import numpy as np

from workbench.engine.bully.files.nif import NifWriter
from workbench.engine.bully.files.nif_blocks import WEIGHT
from workbench.engine.bully.files.nif_model import BLEND_ON, TEST_ON, WRAP_U, WRAP_V
from workbench.engine.core.binary import ByteOrder
from workbench.engine.core.mesh import Blend, Material, Mesh, Model
from workbench.engine.core.skeleton import Skin
from workbench.engine.core.transform import Floats

_FROM_SOURCE_ALPHA, _TO_INVERSE_ALPHA, _KEEP_GREATER_OR_EQUAL = 6 << 1, 7 << 5, 6 << 10
_ALPHA_FLAGS = {
    Blend.CUTOUT: TEST_ON | _KEEP_GREATER_OR_EQUAL,
    Blend.BLENDED: BLEND_ON | _FROM_SOURCE_ALPHA | _TO_INVERSE_ALPHA,
    Blend.ADDITIVE: BLEND_ON | _FROM_SOURCE_ALPHA,
}
_DRAW_BOTH_SIDES = 0x4D80
_TRILINEAR = 0x200


def _rigid(transform: Floats) -> dict[str, Any]:
    return {"rotation": transform[:3, :3].ravel(), "translation": transform[:3, 3]}


def _properties(writer: NifWriter, material: Material) -> list[int]:
    *diffuse, alpha = material.colour
    name = writer.string(material.name)
    blocks = [writer.add("NiMaterialProperty", name=name, diffuse=diffuse, alpha=alpha)]
    if material.texture:
        file = writer.string(f"{material.texture.name}.tga")
        source = writer.add("NiSourceTexture", external=1, file=file)
        flags = _TRILINEAR | WRAP_U * (not material.clamp_u) | WRAP_V * (not material.clamp_v)
        blocks.append(writer.add("NiTexturingProperty", base={"source": source, "flags": flags}))
    if flags := _ALPHA_FLAGS.get(material.blend, 0):
        blocks.append(writer.add("NiAlphaProperty", flags=flags, threshold=material.threshold))
    if material.two_sided:
        blocks.append(writer.add("NiStencilProperty", flags=_DRAW_BOTH_SIDES))
    return blocks


def _skin(writer: NifWriter, skin: Skin, nodes: list[int]) -> int:
    bones = []
    for joint, bind in enumerate(skin.inverse_bind):
        share = (skin.weights * (skin.indices == joint)).sum(1)
        weights = np.array([(v, share[v]) for v in np.flatnonzero(share)], WEIGHT)
        bones.append(_rigid(bind) | {"count": len(weights), "weights": weights})
    data = writer.add("NiSkinData", bones=bones)
    return writer.add("NiSkinInstance", data=data, root=0, bones=[nodes[j] for j in skin.joints])


def _shape(writer: NifWriter, mesh: Mesh, nodes: list[int]) -> int:
    centre = (mesh.positions.min(0) + mesh.positions.max(0)) / 2
    data = writer.add(
        "NiTriShapeData",
        vertices=len(mesh.positions),
        positions=mesh.positions,
        data_flags=int(mesh.uvs is not None),
        normals=mesh.normals,
        bounds={"centre": centre, "radius": np.linalg.norm(mesh.positions - centre, axis=1).max()},
        colours=mesh.colours,
        uvs=() if mesh.uvs is None else mesh.uvs,
        triangle_count=len(mesh.triangles),
        index_count=mesh.triangles.size,
        triangles=mesh.triangles,
    )
    return writer.add(
        "NiTriShape",
        name=writer.string(mesh.name),
        properties=_properties(writer, mesh.material),
        data=data,
        skin=_skin(writer, mesh.skin, nodes) if mesh.skin else -1,
    )


def write_nif(model: Model, order: ByteOrder = "<") -> bytes:
    """`Scene Root`, a node named after the model, and under that its bones and shapes."""
    writer = NifWriter()
    under_model: list[int] = []
    writer.add("NiNode", name=writer.string("Scene Root"), children=[1])
    writer.add("NiNode", name=writer.string(model.name), children=under_model)
    nodes: list[int] = []
    if skeleton := model.skeleton:
        for name, parent, rest in zip(skeleton.names, skeleton.parents, skeleton.rest, strict=True):
            nodes.append(writer.add("NiNode", _rigid(rest), name=writer.string(name), children=[]))
            siblings = writer.blocks[nodes[parent]][1]["children"] if parent >= 0 else under_model
            siblings.append(nodes[-1])
    under_model += [_shape(writer, mesh, nodes) for mesh in model.meshes]
    return writer.build([0], order)

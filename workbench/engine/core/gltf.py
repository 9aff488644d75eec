"""Export to glTF 2.0, as one file: binary `.glb`, or `.gltf` with its data embedded."""

import base64
import io
from pathlib import Path

import numpy as np
import pygltflib as gl
from numpy.typing import ArrayLike
from PIL import Image

from workbench.engine.core.mesh import Blend, Material, Mesh, Model
from workbench.engine.core.skeleton import Skin
from workbench.engine.core.texture import Texture
from workbench.engine.core.transform import about, unit

_COMPONENTS = {"<f4": gl.FLOAT, "<u2": gl.UNSIGNED_SHORT, "<u4": gl.UNSIGNED_INT}
_SHAPES = {1: gl.SCALAR, 2: gl.VEC2, 3: gl.VEC3, 4: gl.VEC4, 16: gl.MAT4}
#: glTF has no additive blending.
_ALPHA_MODES = {Blend.OPAQUE: gl.OPAQUE, Blend.CUTOUT: gl.MASK}
_WEIGHTS = 4


def _append(items: list[object], item: object) -> int:
    items.append(item)
    return len(items) - 1


class _Document:
    def __init__(self) -> None:
        self.gltf = gl.GLTF2(asset=gl.Asset(generator="workbench"), scene=0)
        self.blob = bytearray()
        self._images: dict[Texture, int] = {}
        self._materials: dict[Material, int] = {}

    def _view(self, data: bytes, target: int | None = None) -> int:
        view = gl.BufferView(
            buffer=0, byteOffset=len(self.blob), byteLength=len(data), target=target
        )
        self.blob += data + bytes(-len(data) % 4)
        return _append(self.gltf.bufferViews, view)

    def _accessor(
        self, values: ArrayLike, dtype: str = "<f4", target: int | None = gl.ARRAY_BUFFER
    ) -> int:
        rows = np.asarray(values, dtype)
        accessor = gl.Accessor(
            bufferView=self._view(rows.tobytes(), target),
            componentType=_COMPONENTS[dtype],
            count=len(rows),
            type=_SHAPES[rows.shape[1]],
            min=rows.min(0).tolist(),
            max=rows.max(0).tolist(),
        )
        return _append(self.gltf.accessors, accessor)

    def _texture(self, texture: Texture, material: Material) -> int:
        if texture not in self._images:
            png = io.BytesIO()
            Image.fromarray(texture.pixels).save(png, "PNG")
            view = self._view(png.getvalue())
            image = gl.Image(name=texture.name, mimeType="image/png", bufferView=view)
            self._images[texture] = _append(self.gltf.images, image)
        u, v = (gl.CLAMP_TO_EDGE if c else gl.REPEAT for c in (material.clamp_u, material.clamp_v))
        sampler = _append(self.gltf.samplers, gl.Sampler(wrapS=u, wrapT=v))
        return _append(
            self.gltf.textures, gl.Texture(source=self._images[texture], sampler=sampler)
        )

    def _material(self, material: Material) -> int:
        if material not in self._materials:
            colour = np.clip(material.colour, 0.0, 1.0).tolist()
            surface = gl.PbrMetallicRoughness(baseColorFactor=colour, metallicFactor=0.0)
            if material.texture:
                index = self._texture(material.texture, material)
                surface.baseColorTexture = gl.TextureInfo(index=index)
            converted = gl.Material(
                name=material.name,
                pbrMetallicRoughness=surface,
                alphaMode=_ALPHA_MODES.get(material.blend, gl.BLEND),
                alphaCutoff=material.threshold / 255 if material.blend == Blend.CUTOUT else None,
                doubleSided=material.two_sided,
            )
            self._materials[material] = _append(self.gltf.materials, converted)
        return self._materials[material]

    def _skin(self, skin: Skin, attributes: gl.Attributes, first_bone: int) -> int:
        """glTF wants each joint once, and for each vertex four of them, none twice."""
        joints, first, merged = np.unique(skin.joints, return_index=True, return_inverse=True)
        indices = np.pad(merged[skin.indices], ((0, 0), (0, _WEIGHTS)))
        weights = np.pad(skin.weights.astype(float), ((0, 0), (0, _WEIGHTS)))
        for slot in range(1, skin.weights.shape[1]):
            for earlier in range(slot):
                same = indices[:, slot] == indices[:, earlier]
                weights[same, earlier] += weights[same, slot]
                weights[same, slot] = 0
        heaviest = np.argsort(-weights, 1)[:, :_WEIGHTS]
        indices, weights = (np.take_along_axis(rows, heaviest, 1) for rows in (indices, weights))
        attributes.JOINTS_0 = self._accessor(indices * (weights > 0), "<u2")
        attributes.WEIGHTS_0 = self._accessor(weights / np.maximum(weights.sum(1), 1e-9)[:, None])
        binds = skin.inverse_bind[first].copy()
        binds[:, 3] = (0, 0, 0, 1)
        matrices = self._accessor(binds.transpose(0, 2, 1).reshape(-1, 16), target=None)
        converted = gl.Skin(joints=(joints + first_bone).tolist(), inverseBindMatrices=matrices)
        return _append(self.gltf.skins, converted)

    def node(self, mesh: Mesh, first_bone: int | None) -> int:
        attributes = gl.Attributes(POSITION=self._accessor(mesh.positions))
        if mesh.normals is not None and np.abs(mesh.normals).any(1).all():
            attributes.NORMAL = self._accessor(unit(mesh.normals))
        if mesh.uvs is not None or mesh.material.texture:
            uvs = np.zeros((len(mesh.positions), 2)) if mesh.uvs is None else mesh.uvs
            attributes.TEXCOORD_0 = self._accessor(uvs)
        if mesh.colours is not None:
            attributes.COLOR_0 = self._accessor(np.clip(mesh.colours, 0, 1))
        indices = self._accessor(mesh.triangles.reshape(-1, 1), "<u4", gl.ELEMENT_ARRAY_BUFFER)
        part = gl.Primitive(
            attributes=attributes, indices=indices, material=self._material(mesh.material)
        )
        node = gl.Node(
            name=mesh.name,
            mesh=_append(self.gltf.meshes, gl.Mesh(name=mesh.name, primitives=[part])),
        )
        if mesh.skin and first_bone is not None:
            node.skin = self._skin(mesh.skin, attributes, first_bone)
        return _append(self.gltf.nodes, node)


def write_gltf(model: Model, path: Path) -> list[Path]:
    """Vertices keep their axes; the root node turns a z-up model to glTF's y-up."""
    document = _Document()
    gltf = document.gltf
    turn = about((1, 0, 0), -np.pi / 2).tolist() if model.up == "z" else None
    root = gl.Node(name=model.name, rotation=turn)
    gltf.nodes.append(root)
    skeleton = model.skeleton if any(mesh.skin for mesh in model.meshes) else None
    if skeleton:
        for name, parent, rest in zip(skeleton.names, skeleton.parents, skeleton.rest, strict=True):
            node = gl.Node(
                name=name, matrix=None if (rest == np.eye(4)).all() else rest.T.ravel().tolist()
            )
            gltf.nodes[parent + 1].children.append(_append(gltf.nodes, node))
    tops = [0]
    for mesh in model.meshes:
        if len(mesh.triangles):
            # A skinned mesh is placed by its bones alone.
            siblings = tops if mesh.skin and skeleton else root.children
            siblings.append(document.node(mesh, 1 if skeleton else None))
    gltf.scenes.append(gl.Scene(nodes=tops))
    gltf.buffers = [gl.Buffer(byteLength=len(document.blob))] if document.blob else []
    path.parent.mkdir(parents=True, exist_ok=True)
    if path.suffix.lower() == ".glb":
        gltf.set_binary_blob(bytes(document.blob))
        path.write_bytes(b"".join(gltf.save_to_bytes()))
    else:
        for buffer in gltf.buffers:
            buffer.uri = gl.DATA_URI_HEADER + base64.b64encode(document.blob).decode()
        path.write_text(gltf.gltf_to_json(), encoding="utf-8")
    return [path]

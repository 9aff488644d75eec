"""Meshes packed into the flat arrays that the kernels read."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from workbench.engine.core.mesh import Blend, Material, Mesh
from workbench.engine.core.render.project import ATTRIBUTES, COLOUR, NORMAL, UV, deform
from workbench.engine.core.transform import Floats


@dataclass(frozen=True, eq=False)
class Parts:
    """What the poses of a batch share. The renderer keys its tables of materials on it."""

    materials: Sequence[Material]
    #: For each mesh: its first and end vertex, and its first and end triangle.
    ranges: NDArray[np.int32]
    triangles: NDArray[np.uint32]


@dataclass(frozen=True, eq=False)
class _Skins:
    joints: NDArray[np.integer]
    inverse_bind: Floats
    indices: NDArray[np.uint32]
    weights: NDArray[np.float32]


@dataclass(frozen=True, eq=False)
class Batch:
    parts: Parts
    positions: NDArray[np.float32]
    attributes: NDArray[np.float32]
    #: For each mesh, a centre and a radius.
    spheres: Floats
    skins: _Skins | None = None

    @staticmethod
    def of(meshes: Iterable[Mesh]) -> "Batch":
        kept = [mesh for mesh in meshes if len(mesh.triangles)]
        for mesh in kept:
            # The kernels check no index.
            if mesh.triangles.min() < 0 or mesh.triangles.max() >= len(mesh.positions):
                raise ValueError(f"a triangle of {mesh.name!r} uses a vertex that is not there")
        vertices = np.cumsum([0, *(len(mesh.positions) for mesh in kept)])
        faces = np.cumsum([0, *(len(mesh.triangles) for mesh in kept)])
        ranges = np.column_stack([vertices[:-1], vertices[1:], faces[:-1], faces[1:]])
        triangles = _joined([mesh.triangles for mesh in kept], 3, np.uint32)
        return Batch(
            Parts([mesh.material for mesh in kept], ranges.astype(np.int32), triangles),
            _joined([mesh.positions for mesh in kept], 3, np.float32),
            _joined([_attributes(mesh) for mesh in kept], ATTRIBUTES, np.float32),
            np.array([_sphere(mesh.positions) for mesh in kept]).reshape(-1, 4),
            _skins(kept, vertices),
        )

    @property
    def radius(self) -> float:
        """Of a sphere about the origin that holds it all."""
        reach = np.linalg.norm(self.spheres[:, :3], axis=1) + self.spheres[:, 3]
        return float(reach.max(initial=0))

    def at(self, transform: Floats) -> "Placed":
        return Placed(self, transform)

    def posed(self, pose: Floats) -> "Batch":
        """With its skinned meshes following a pose from `Skeleton.pose`."""
        if (skins := self.skins) is None:
            return self
        positions, attributes = self.positions.copy(), self.attributes.copy()
        palette = (pose[skins.joints] @ skins.inverse_bind).astype(np.float32)
        deform(positions, attributes, skins.indices, skins.weights, palette)
        spheres = np.tile(_sphere(positions), (len(self.spheres), 1))
        return replace(
            self, positions=positions, attributes=attributes, spheres=spheres, skins=None
        )


class Placed(NamedTuple):
    batch: Batch
    transform: Floats


def _joined(arrays: list[NDArray[Any]], width: int, dtype: type) -> NDArray[Any]:
    return np.ascontiguousarray(np.concatenate([np.zeros((0, width)), *arrays]), dtype)


def _sphere(points: Floats) -> Floats:
    low, high = points.min(0).astype(float), points.max(0).astype(float)
    return np.append((low + high) / 2, np.linalg.norm(high - low) / 2)


def _attributes(mesh: Mesh) -> Floats:
    values = np.zeros((len(mesh.positions), ATTRIBUTES))
    values[:, UV : UV + 2] = 0 if mesh.uvs is None else mesh.uvs
    colours = 1.0 if mesh.colours is None else mesh.colours
    values[:, COLOUR : COLOUR + 4] = np.clip(np.multiply(colours, mesh.material.colour), 0, 4)
    # A zero normal leaves a vertex unlit.
    if mesh.colours is None and mesh.material.blend != Blend.ADDITIVE:
        values[:, NORMAL : NORMAL + 3] = mesh.vertex_normals()
    return values


def _skins(meshes: list[Mesh], starts: NDArray[Any]) -> _Skins | None:
    skins = [(mesh.skin, at) for mesh, at in zip(meshes, starts, strict=False) if mesh.skin]
    if not skins:
        return None
    shape = (starts[-1], max(skin.weights.shape[1] for skin, _ in skins))
    indices, weights, joints = np.zeros(shape, np.uint32), np.zeros(shape, np.float32), 0
    for skin, start in skins:
        place = np.s_[start : start + len(skin.weights), : skin.weights.shape[1]]
        indices[place] = np.arange(joints, joints + len(skin.joints))[skin.indices]
        weights[place] = skin.weights
        joints += len(skin.joints)
    binds = np.concatenate([skin.inverse_bind for skin, _ in skins])
    return _Skins(np.concatenate([skin.joints for skin, _ in skins]), binds, indices, weights)

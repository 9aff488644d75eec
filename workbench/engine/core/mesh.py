"""Geometry as every game hands it to the renderer and the exporters."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from enum import IntEnum
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from workbench.engine.core.skeleton import Skeleton, Skin
from workbench.engine.core.texture import Texture
from workbench.engine.core.transform import Floats, apply, unit


class Blend(IntEnum):
    OPAQUE = 0
    CUTOUT = 1
    BLENDED = 2
    ADDITIVE = 3


@dataclass(frozen=True)
class Material:
    name: str = ""
    texture: Texture | None = None
    #: RGBA from 0 to 1, multiplied with the texture and the vertex colours.
    colour: tuple[float, float, float, float] = (1.0, 1.0, 1.0, 1.0)
    blend: Blend = Blend.OPAQUE
    #: A cut-out keeps the pixels whose alpha, out of 255, is at least this.
    threshold: int = 128
    two_sided: bool = False
    clamp_u: bool = False
    clamp_v: bool = False


@dataclass(frozen=True, eq=False)
class Mesh:
    name: str
    #: (vertices, 3) in model space; for a skinned mesh, in the bind pose.
    positions: Floats
    #: (triangles, 3), anticlockwise seen from the front.
    triangles: NDArray[np.integer]
    uvs: Floats | None = None
    normals: Floats | None = None
    #: (vertices, 4) baked light, where 1 is full strength. Without it the renderer adds its own.
    colours: Floats | None = None
    material: Material = field(default_factory=Material)
    skin: Skin | None = None

    def moved(self, transform: Floats) -> "Mesh":
        linear = transform[:3, :3]
        return replace(
            self,
            positions=apply(transform, self.positions),
            normals=None if self.normals is None else unit(self.normals @ linear.T),
            triangles=self.triangles[:, ::-1] if np.linalg.det(linear) < 0 else self.triangles,
        )

    def posed(self, pose: Floats) -> "Mesh":
        if self.skin is None:
            return self
        normals = self.normals
        if normals is not None:
            normals = unit(self.skin.deform(pose, normals, directions=True))
        positions = self.skin.deform(pose, self.positions)
        return replace(self, positions=positions, normals=normals, skin=None)

    def vertex_normals(self) -> Floats:
        """The stored normals, or else the mean of the faces around each vertex."""
        if self.normals is not None:
            return self.normals
        a, b, c = np.moveaxis(self.positions[self.triangles].astype(float), 1, 0)
        sums = np.zeros((len(self.positions), 3))
        np.add.at(sums, self.triangles, np.cross(b - a, c - a)[:, None])
        return unit(sums)


@dataclass(frozen=True, eq=False)
class Model:
    name: str
    meshes: Sequence[Mesh]
    skeleton: Skeleton | None = None
    up: Literal["y", "z"] = "z"

    def posed(self, pose: Floats | None = None) -> "Model":
        """With its skins applied, in a pose from `Skeleton.pose` or else at rest."""
        if self.skeleton is None:
            return self
        bones = self.skeleton.pose() if pose is None else pose
        return replace(self, meshes=[mesh.posed(bones) for mesh in self.meshes], skeleton=None)

    def bounds(self) -> tuple[Floats, Floats]:
        points = np.concatenate([np.zeros((0, 3)), *(mesh.positions for mesh in self.meshes)])
        return (points.min(0), points.max(0)) if len(points) else (np.zeros(3), np.zeros(3))


def unroll_strip(strip: ArrayLike) -> NDArray[np.int32]:
    """The triangles of a strip, all wound like the first, without those that repeat a vertex."""
    points = np.asarray(strip, np.int32)
    if len(points) < 3:
        return np.zeros((0, 3), np.int32)
    triangles = np.stack([points[:-2], points[1:-1], points[2:]], 1)
    triangles[1::2] = triangles[1::2][:, [1, 0, 2]]
    kept: NDArray[np.int32] = triangles[(triangles != np.roll(triangles, 1, 1)).all(1)]
    return kept

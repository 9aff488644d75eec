"""Bones, and the vertices that follow them."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from workbench.engine.core.transform import Floats


@dataclass(frozen=True, eq=False)
class Skeleton:
    names: Sequence[str]
    #: Each comes before its children; -1 for a root.
    parents: Sequence[int]
    #: (bones, 4, 4), each in its parent's frame.
    rest: Floats

    @cached_property
    def _generations(self) -> list[tuple[NDArray[np.intp], NDArray[np.intp]]]:
        depths: list[int] = []
        for parent in self.parents:
            depths.append(depths[parent] + 1 if parent >= 0 else 0)
        levels = [np.flatnonzero(np.equal(depths, d)) for d in sorted(set(depths) - {0})]
        return [(bones, np.take(self.parents, bones)) for bones in levels]

    def pose(self, local: Floats | None = None) -> Floats:
        """Every bone in model space, from transforms like `rest`."""
        world = np.array(self.rest if local is None else local, float)
        for bones, parents in self._generations:
            world[bones] = world[parents] @ world[bones]
        return world


@dataclass(frozen=True, eq=False)
class Skin:
    #: (joints,) bones of the model's skeleton.
    joints: NDArray[np.integer]
    #: (joints, 4, 4), from the mesh's space to each joint's.
    inverse_bind: Floats
    #: (vertices, slots) indices into `joints`, and weights whose rows add up to 1.
    indices: NDArray[np.integer]
    weights: Floats

    def deform(self, pose: Floats, vectors: Floats, *, directions: bool = False) -> Floats:
        palette = (pose[self.joints] @ self.inverse_bind)[:, :3]
        blended = np.einsum("vs,vsij->vij", self.weights, palette[self.indices])
        turned: Floats = np.einsum("vij,vj->vi", blended[:, :, :3], vectors)
        return turned if directions else turned + blended[:, :, 3]

"""A skeleton drawn as sticks, which is how .ske and .ska files are rendered and exported."""

import numpy as np

from workbench.engine.core.mesh import Material, Mesh, Model
from workbench.engine.core.transform import Floats, unit
from workbench.engine.thug.assets.animation import Animation
from workbench.engine.thug.assets.skeleton import Bones

POSES_SHOWN = 5

_BONE = Material("bone", colour=(0.9, 0.85, 0.7, 1), two_sided=True)
# A double pyramid: the joint, the child's joint, and a ring of four between them.
_FACES = np.array([(tip, 2 + n, 2 + (n + 1) % 4) for tip in (0, 1) for n in range(4)])


def _sticks(bones: Bones, pose: Floats, name: str) -> Mesh:
    joints = pose[:, :3, 3]
    thickness = np.ptp(joints, axis=0).max() / 70 if len(joints) > 1 else 0.1
    corners = []
    for child, parent in enumerate(bones.parents):
        start = joints[child] - (0, 1, 0) if parent < 0 else joints[parent]
        along = joints[child] - start
        across = unit(np.cross(along, np.eye(3)[np.abs(along).argmin()]))
        ring = np.array([across, np.cross(unit(along), across)]) * thickness
        corners += [start, joints[child], *(start + along / 5 + np.vstack([ring, -ring]))]
    faces = (_FACES + 6 * np.arange(len(joints))[:, None, None]).reshape(-1, 3)
    return Mesh(name, np.reshape(corners, (-1, 3)), faces, material=_BONE)


def neutral_figure(bones: Bones, name: str) -> Model:
    return Model(name, [_sticks(bones, bones.skeleton.pose(), "neutral")], up="y")


def moving_figure(bones: Bones, animation: Animation) -> Model:
    """Poses from the first frame to the last, side by side."""
    stride = float(np.ptp(bones.skeleton.pose()[:, :3, 3], axis=0).max(initial=1))
    meshes = []
    for number, seconds in enumerate(np.linspace(0, animation.duration, POSES_SHOWN)):
        pose = bones.skeleton.pose(animation.local_pose(bones, seconds))
        pose[:, 0, 3] += number * stride * 0.75
        meshes.append(_sticks(bones, pose, f"at {seconds:.2f} s"))
    return Model(animation.name, meshes, up="y")

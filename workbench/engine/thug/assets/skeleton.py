""".ske: the bones and their neutral pose, stored alike by both games."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from workbench.engine.core.binary import Reader
from workbench.engine.core.layout import U32, Array, Const, Struct
from workbench.engine.core.skeleton import Skeleton
from workbench.engine.core.transform import Floats, conjugate, matrix, rotation
from workbench.engine.thug.assets.reading import require_finite
from workbench.engine.thug.checksum import checksum

SKELETON = Struct(
    version=Const(U32, 2),
    flags=U32,
    count=U32,
    names=Array("u4", "count"),
    parents=Array("u4", "count"),
    mirrors=Array("u4", "count"),
    pose=Array("f4", "count", 8),
)
# Files without the .xbx suffix start with this word, and may end in a line of text.
_SIGNATURE = U32.build(checksum("skeleton"))


@dataclass(frozen=True, eq=False)
class Bones:
    names: Sequence[int]
    #: Places in this list, -1 for a root.
    parents: Sequence[int]
    #: The neutral pose in each parent's frame, with the usual sense of quaternions.
    rotations: Floats
    translations: Floats

    @cached_property
    def skeleton(self) -> Skeleton:
        rest = matrix(rotation(self.rotations), self.translations)
        return Skeleton([f"{name:08x}" for name in self.names], self.parents, rest)


def read_bones(data: bytes, name: str) -> Bones:
    reader = Reader(data, name)
    is_signed = data.startswith(_SIGNATURE)
    reader.skip(len(_SIGNATURE) * is_signed)
    record = SKELETON.read(reader)
    if not is_signed:
        reader.expect_end()
    require_finite(reader, record.pose, "the neutral pose", 12 + 12 * record.count)
    places: dict[int, int] = {}
    parents = []
    for place, (bone, parent) in enumerate(zip(record.names, record.parents, strict=True)):
        if parent and parent not in places:
            cause = f"bone {place} does not follow its parent {parent:#010x}"
            raise reader.error(cause, 12 + 4 * (record.count + place))
        parents.append(places[parent] if parent else -1)
        places[bone] = place
    pose = record.pose.astype(float)
    return Bones(record.names.tolist(), parents, conjugate(pose[:, :4]), pose[:, 4:7])


def write_bones(bones: Bones) -> bytes:
    ones = np.ones((len(bones.names), 1))
    return SKELETON.build(
        {
            "names": bones.names,
            "parents": [bones.names[parent] if parent >= 0 else 0 for parent in bones.parents],
            "mirrors": [0] * len(bones.names),
            "pose": np.hstack([conjugate(bones.rotations), bones.translations, ones]),
        }
    )

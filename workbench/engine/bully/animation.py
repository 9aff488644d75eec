"""Finding a clip by its name, and posing a skeleton with it."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from workbench.engine.bully.data import WORLD, GameData
from workbench.engine.bully.files.agr import Keys, read_agr_clip
from workbench.engine.bully.files.hxd import ClipFlag, read_hxd
from workbench.engine.bully.hashes import name_hash
from workbench.engine.core import transform
from workbench.engine.core.errors import EngineError
from workbench.engine.core.layout import Record
from workbench.engine.core.skeleton import Skeleton
from workbench.engine.core.transform import Floats

_FLOAT_ENCODINGS = (999, 1000)
_TOP_NODES = ("dummy", "root")


@dataclass(frozen=True, eq=False)
class Pose:
    """Each bone's quaternion and translation in its parent's frame."""

    turns: Floats
    moves: Floats

    def towards(self, other: "Pose", share: float) -> "Pose":
        moves = self.moves + (other.moves - self.moves) * share
        return Pose(transform.slerp(self.turns, other.turns, share), moves)


@dataclass(frozen=True, eq=False)
class Clip:
    #: The fields of `hxd.CLIP`.
    record: Record
    keys: Keys
    #: Of the body that it was made on; 0 if it fits any.
    reference_height: float = 0.0

    @property
    def _root(self) -> int:
        wanted = 2 if self.record.flags & ClipFlag.ROOT_IS_BONE_2 else 1
        return min(wanted, self.keys.bone_count - 1)

    @cached_property
    def _timeline(self) -> tuple[Floats, Floats, NDArray[np.intp]]:
        """All bones' keys on one axis, so that one search serves them all."""
        bones = np.arange(self.keys.bone_count)
        first = np.searchsorted(self.keys.bones, bones)
        return self.keys.bones * 2 + self.keys.times, bones * 2.0, first + 1

    def _sample(self, fraction: float, rest: Floats) -> Pose:
        keys, (timeline, starts, second) = self.keys, self._timeline
        last = np.append(second[1:] - 2, len(timeline) - 1)
        after = np.clip(np.searchsorted(timeline, starts + fraction), second, last)
        before = after - 1
        span = np.maximum(keys.times[after] - keys.times[before], 1e-9)
        share = np.clip((fraction - keys.times[before]) / span, 0, 1)
        moves = keys.moves[before] + (keys.moves[after] - keys.moves[before]) * share[:, None]
        turns = transform.slerp(keys.turns[before], keys.turns[after], share)
        return Pose(turns, np.where(np.isnan(moves), rest, moves))

    def pose(self, seconds: float, rest: Floats) -> Pose:
        """With the character's travel taken out. `rest` is the model's own bone offsets."""
        duration, flags, root = self.record.duration, self.record.flags, self._root
        pose = self._sample(min(max(seconds / duration, 0), 1) if duration else 0, rest)
        turns, moves = pose.turns, pose.moves
        if flags & ClipFlag.MOVES_OWNER and not flags & ClipFlag.MOTION_BONE:
            moves[root, :2] = self._sample(0, rest).moves[root, :2]
        if flags & ClipFlag.OFFSET_ROOT and self.keys.encoding not in _FLOAT_ENCODINGS:
            moves[root] += self.record.offset
        if flags & ClipFlag.MOTION_BONE and turns[-1].any():
            moves[root] = transform.rotation(turns[-1]).T @ (moves[root] - moves[-1])
            turns[root] = transform.multiply(transform.conjugate(turns[-1]), turns[root])
        if self.reference_height >= 0.001:
            moves[root, 2] *= np.linalg.norm(rest[root]) / self.reference_height
        return pose

    @cached_property
    def speed(self) -> float:
        """Over the ground, in metres a second."""
        bone = -1 if self.record.flags & ClipFlag.MOTION_BONE else self._root
        still = np.zeros((self.keys.bone_count, 3))
        travel = self._sample(1, still).moves[bone] - self._sample(0, still).moves[bone]
        return float(np.hypot(*travel[:2]) / self.record.duration) if self.record.duration else 0.0


class Rig:
    """Binds clips to a model's nodes, which is by position from the top node, not by name."""

    def __init__(self, skeleton: Skeleton) -> None:
        self.skeleton = skeleton
        names = [name.lower() for name in skeleton.names]
        self.top = next((names.index(top) for top in _TOP_NODES if top in names), len(names))

    def fits(self, clip: Clip) -> bool:
        return self.top + clip.keys.bone_count <= len(self.skeleton.names)

    def sample(self, clip: Clip, seconds: float) -> Pose:
        bones = slice(self.top, self.top + clip.keys.bone_count)
        return clip.pose(seconds, self.skeleton.rest[bones, :3, 3])

    def matrices(self, pose: Pose) -> Floats:
        """Every node in model space. A key with no data leaves its bone as it is stored."""
        local = self.skeleton.rest.copy()
        keyed = np.flatnonzero(np.abs(pose.turns).sum(1) > 1e-3)
        posed = transform.matrix(transform.rotation(pose.turns[keyed]), pose.moves[keyed])
        local[self.top + keyed] = posed
        return self.skeleton.pose(local)


class Animations:
    """The clips of one dictionary. An installation without it has none."""

    def __init__(self, data: GameData, dictionary: str = "MAINPED") -> None:
        self._data = data
        path = f"Anim/{dictionary}.HXD"
        file = data.load(read_hxd, path) if data.folder.find(path) else Record(clips=[], groups=[])
        self.groups: list[Record] = file.groups
        self.records: list[Record] = file.clips
        self._by_hash: dict[int, list[Record]] = {}
        for record in self.records:
            self._by_hash.setdefault(record.hash, []).append(record)
        self._clips: dict[int, Clip | None] = {}

    def duration(self, name: str | int) -> float | None:
        """By name or by its hash, without reading any keys."""
        records = self._by_hash.get(name_hash(name) if isinstance(name, str) else name)
        return float(records[0].duration) if records else None

    def clip(self, name: str | int) -> Clip | None:
        """The first of that name whose group has a file."""
        key = name_hash(name) if isinstance(name, str) else name
        if key not in self._clips:
            found = filter(None, map(self._load, self._by_hash.get(key, ())))
            self._clips[key] = next(found, None)
        return self._clips[key]

    def require(self, name: str) -> Clip:
        if (clip := self.clip(name)) is None:
            raise EngineError(f"{self._data.folder.root}: has no clip {name}")
        return clip

    def _load(self, record: Record) -> Clip | None:
        group = self.groups[record.group]
        members = [other for other in self.records if other.group == record.group]

        def read(data: bytes, name: str) -> Clip:
            keys = read_agr_clip(data, name, members, members.index(record))
            return Clip(record, keys, group.reference_height or 0.0)

        file = f"{group.name}.agr"
        if self._data.folder.find(f"Anim/{file}"):
            return self._data.load(read, f"Anim/{file}")
        return self._data.load(read, WORLD, file) if self._data.archive(WORLD).find(file) else None

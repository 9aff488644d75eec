""".ska: a track of rotations and one of translations for each bone."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from workbench.engine.core.binary import Reader
from workbench.engine.core.errors import EngineError, ParseError
from workbench.engine.core.layout import F32, U32, Array, Const, Record, Struct, When
from workbench.engine.core.transform import (
    NO_TURN,
    Floats,
    conjugate,
    matrix,
    rotation,
    slerp,
    unit,
)
from workbench.engine.thug.assets.keys import (
    NEGATIVE_W,
    ROTATION_UNIT,
    TRANSLATION_UNIT,
    Key,
    KeyReader,
    KeyTables,
)
from workbench.engine.thug.assets.reading import require_finite
from workbench.engine.thug.assets.skeleton import Bones
from workbench.engine.thug.profile import OtherGameError, Profile

KEYS_PER_SECOND = 60

OWN_TABLE = 0x2000
RELATIVE = 0x20000
PARTIAL = 0x80000
WIDE_COUNTS = 0x400000
COMPRESSED = 0x800000
NAMED_TRACKS = 0x1000000
CAMERA = 0x8000000
FIXED_KEYS = 0x10000000
_UNREADABLE = {
    OWN_TABLE: "a rotation table of its own, whose layout no public source gives",
    0x20000000: "an uncompressed authoring form",
    0x40000000: "an intermediate authoring form",
}

HEADER = Struct(
    version=Const(U32, 1),
    flags=U32,
    duration=F32,
    bones=U32,
    rotation_keys=U32,
    translation_keys=U32,
    custom_keys=U32,
)
_MASK = When(
    lambda header: header.flags & PARTIAL,
    Struct(count=U32, words=Array("u4", lambda mask: (mask.count + 31) // 32)),
)
COMPRESSED_SIZES = Struct(
    rotation_bytes=U32,
    translation_bytes=U32,
    rotations=Array("u2", "bones"),
    translations=Array("u2", "bones"),
    mask=_MASK,
)
_FIXED_START = Struct(
    names=When(lambda header: header.flags & NAMED_TRACKS, Array("u4", "bones")), mask=_MASK
)
_CUSTOM_KEY = Struct(frame=U32, kind=U32, size=U32)


@dataclass(frozen=True, eq=False)
class Track:
    frames: list[int]
    #: A quaternion in the usual sense, or a translation, for each frame.
    values: Floats

    def around(self, frame: float) -> tuple[Floats, Floats, float]:
        """The keys on either side and the share between them. The end keys hold."""
        place = float(np.interp(frame, self.frames, range(len(self.frames))))
        before = int(place)
        after = min(before + 1, len(self.frames) - 1)
        return self.values[before], self.values[after], place - before


@dataclass(frozen=True, eq=False)
class Animation:
    name: str
    flags: int
    duration: float
    rotations: list[Track]
    translations: list[Track]
    #: Which bones it moves: all, unless it is partial.
    moves: list[bool]
    custom_keys: int
    #: Some keys index a standard table that was not at hand, so it cannot be played.
    lacks_tables: bool = False

    def local_pose(self, bones: Bones, seconds: float) -> Floats:
        """Each bone's transform in its parent's frame. A partial one leaves the rest neutral."""
        self.check_playable(bones)
        frame = seconds * KEYS_PER_SECOND
        turns, shifts = np.array(bones.rotations), np.array(bones.translations)
        for bone in np.flatnonzero(self.moves):
            turn, shift = self.rotations[bone], self.translations[bone]
            turns[bone] = slerp(*turn.around(frame)) if turn.frames else NO_TURN
            if not self.flags & RELATIVE:
                shifts[bone] = 0
            if shift.frames:
                before, after, share = shift.around(frame)
                shifts[bone] += before + (after - before) * share
        return matrix(rotation(turns), shifts)

    def check_playable(self, bones: Bones) -> None:
        if self.lacks_tables:
            raise EngineError(
                f"{self.name}: needs the game's standardkeyQ.bin and standardkeyT.bin"
            )
        if len(bones.names) != len(self.moves):
            moved, held = len(self.moves), len(bones.names)
            raise EngineError(f"{self.name}: is for {moved} bones, and the skeleton has {held}")


def read_animation(data: bytes, name: str, profile: Profile, tables: KeyTables) -> Animation:
    reader = Reader(data, name)
    header = HEADER.read(reader)
    for flag, meaning in _UNREADABLE.items():
        if header.flags & flag:
            raise reader.error(f"flag {flag:#x} is not supported: it marks {meaning}", 4)
    if not 0 <= header.duration < np.inf:
        raise reader.error(f"a duration of {header.duration} seconds", 8)
    if header.flags & COMPRESSED:
        animation = _read_compressed(reader, header, tables)
    elif header.flags & FIXED_KEYS:
        animation = _read_fixed(reader, header)
    else:
        raise reader.error(f"flags {header.flags:#010x} name no form of keys", 4)
    if header.flags & profile.foreign_animation_flags:
        raise OtherGameError(name, "animation", profile)
    return animation


def _read_compressed(reader: Reader, header: Record, tables: KeyTables) -> Animation:
    sizes = COMPRESSED_SIZES.read(reader, **vars(header))
    keys = KeyReader(header.flags, tables)

    def tracks(
        read: Callable[[Reader], Iterator[Key]], lengths: Iterable[int], total: int
    ) -> list[list[Key]]:
        block = reader.window(total)
        found = [list(read(block.window(int(length)))) for length in lengths]
        block.expect_end()
        return found

    rotations = tracks(keys.rotations, sizes.rotations, sizes.rotation_bytes)
    translations = tracks(keys.translations, sizes.translations, sizes.translation_bytes)
    reader.skip(min(-reader.offset % 4, reader.left))
    return _finish(reader, header, sizes.mask, rotations, translations, keys.lacks_tables)


def _read_fixed(reader: Reader, header: Record) -> Animation:
    """Keys hold floats, or in some files 16-bit numbers: whichever makes the file add up."""
    mask = _FIXED_START.read(reader, **vars(header)).mask
    counts = reader.array("u2" if header.flags & WIDE_COUNTS else "u1", header.bones, 2)
    reader.align(4)
    start = reader.offset

    def attempt(codes: str, units: tuple[int, int]) -> Animation:
        reader.seek(start)
        rotations, translations = (
            [[_fixed_key(reader, codes, unit) for _ in range(count)] for count in column]
            for column, unit in zip(counts.T.tolist(), units, strict=True)
        )
        return _finish(reader, header, mask, rotations, translations, False)

    try:
        return attempt("H2x3f", (ROTATION_UNIT, TRANSLATION_UNIT))
    except ParseError as error:
        try:
            return attempt("H3h", (1, 1))
        except ParseError:
            raise error from None


def _fixed_key(reader: Reader, codes: str, unit: int) -> Key:
    word, x, y, z = reader.unpack(codes)
    return Key(word & ~NEGATIVE_W, x * unit, y * unit, z * unit, bool(word & NEGATIVE_W))


def _finish(
    reader: Reader,
    header: Record,
    mask: Record | None,
    rotations: list[list[Key]],
    translations: list[list[Key]],
    lacks_tables: bool,
) -> Animation:
    for _ in range(header.custom_keys):
        reader.skip(_CUSTOM_KEY.read(reader).size - _CUSTOM_KEY.least)
    reader.expect_end()
    for tracks, stated in (
        (rotations, header.rotation_keys),
        (translations, header.translation_keys),
    ):
        if (found := sum(map(len, tracks))) != stated:
            raise reader.error(f"{found} keys where the header counts {stated}", 16)
        if any(a.frame >= b.frame for track in tracks for a, b in pairwise(track)):
            raise reader.error("a track's times do not rise", HEADER.least)
        require_finite(reader, [key for track in tracks for key in track], "a key", HEADER.least)
    moves = [
        mask is None or (bone < mask.count and bool(mask.words[bone // 32] >> bone % 32 & 1))
        for bone in range(header.bones)
    ]
    return Animation(
        reader.name,
        header.flags,
        header.duration,
        _tracks(rotations, _quaternions),
        _tracks(translations, lambda keys: keys[:, 1:4] / TRANSLATION_UNIT),
        moves,
        header.custom_keys,
        lacks_tables,
    )


def _tracks(tracks: list[list[Key]], convert: Callable[[Floats], Floats]) -> list[Track]:
    values = convert(np.array([key for track in tracks for key in track], float).reshape(-1, 5))
    ends = np.cumsum([len(track) for track in tracks]).tolist()
    return [
        Track([key.frame for key in track], values[end - len(track) : end])
        for track, end in zip(tracks, ends, strict=True)
    ]


def _quaternions(keys: Floats) -> Floats:
    """High bytes alone can give x, y and z a length above 1, hence the clamp and the scaling."""
    xyz = keys[:, 1:4] / ROTATION_UNIT
    w = np.sqrt(np.maximum(0, 1 - (xyz * xyz).sum(1))) * np.where(keys[:, 4], -1, 1)
    return conjugate(unit(np.column_stack([xyz, w])))

"""`.hxd` dictionaries: a skeleton's bones and masks, and the name and length of every clip."""

from collections.abc import Iterable, Mapping
from enum import IntFlag
from typing import Any

import numpy as np

from workbench.engine.core.binary import Reader
from workbench.engine.core.layout import (
    F32,
    I32,
    U16,
    U32,
    VEC3,
    Array,
    Bytes,
    Chars,
    Const,
    Convert,
    Default,
    Record,
    Repeat,
    Struct,
    When,
)

# As 32-bit floats, which is how a file holds them.
V1_09, V1_11, V1_12 = (float(np.float32(version)) for version in (1.09, 1.11, 1.12))
#: A clip's size counts its header as it is in memory, which is longer than in the `.agr`.
SIZE_EXCESS = 4


class ClipFlag(IntFlag):
    PACKED_TIMES = 0x002
    MOVES_OWNER = 0x004
    MOTION_ROWS = 0x008
    MOTION_BONE = 0x040
    TURNS_OWNER = 0x080
    OFFSET_ROOT = 0x100
    ROOT_IS_BONE_2 = 0x200


def _supported(version: float) -> float:
    if not 0 < version <= V1_12:
        raise ValueError(f"{version:g} is not a version up to 1.12")
    return version


def _seconds(length: float) -> float:
    if not 0 <= length < 1e6:
        raise ValueError(f"{length:g} is not a length in seconds")
    return length


_EVENT = Struct(fraction=F32, unknown=U32, kind=I32, data=When(lambda r: r.kind == 1, Bytes(40)))
CLIP = Struct(
    duration=Convert(F32, _seconds, float),
    fade_in=F32,
    name=Chars(64),
    hash=U32,
    flags=U32,
    size=U32,
    group=U32,
    events=Repeat(_EVENT, U16),
    root_rows=U16,
    unknown=U16,
    motion_rows=U16,
    more_unknown=U16,
    skipped=Bytes(4),
    skipped_after_1_09=When(lambda r: r.version > V1_09, Bytes(4)),
    skipped_after_1_11=When(lambda r: r.version > V1_11, Bytes(4)),
    offset=VEC3,
)
GROUP = Struct(
    name=Chars(32),
    size=U32,
    model=When(lambda r: r.version >= V1_11, Chars(32)),
    reference_height=When(lambda r: r.version >= V1_11, F32),
)
DICTIONARY = Struct(
    version=Default(Convert(F32, _supported, float), V1_12),
    unknown=U32,
    masks=Repeat(
        Struct(name=Chars(32), count=U32, fade_out=F32, weights=Array("f4", "count")), U32
    ),
    bones=Repeat(Chars(32), U32),
    clips=Repeat(CLIP, U32),
    groups=Repeat(GROUP, U32),
    rest=Array("f4", lambda r: len(r.bones), 3),
    extras=Repeat(Bytes(48), U32),
    default_size=U32,
)
_PACKED = Struct(magic=Const(Bytes(4), b"ANIM"), size=U32)


def _read(reader: Reader) -> Record:
    start = reader.offset
    dictionary: Record = DICTIONARY.read(reader)
    if not dictionary.groups:
        size = dictionary.default_size
        dictionary.groups.append(Record(name="default", size=size, model="", reference_height=0))
    for clip in dictionary.clips:
        if clip.group >= len(dictionary.groups):
            raise reader.error(f"{clip.name} is in group {clip.group}, which is missing", start)
    return dictionary


def read_hxd(data: bytes, name: str) -> Record:
    """The fields of `DICTIONARY`."""
    return _read(Reader(data, name))


def write_hxd(dictionary: Mapping[str, Any]) -> bytes:
    return DICTIONARY.build(dictionary)


def read_packed_hxds(data: bytes, name: str) -> list[Record]:
    """`hxds.dat`. Its first word is not the number of dictionaries in the game's file."""
    reader = Reader(data, name)
    reader.skip(4)
    dictionaries = []
    while reader.left:
        dictionaries.append(_read(reader.window(_PACKED.read(reader).size)))
    return dictionaries


def write_packed_hxds(dictionaries: Iterable[bytes]) -> bytes:
    records = [_PACKED.build({"size": len(data)}) + data for data in dictionaries]
    return U32.build(len(records)) + b"".join(records)

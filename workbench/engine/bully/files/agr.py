"""`.agr` files: the keys of one group of clips, in any of six encodings."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from workbench.engine.bully.files.hxd import SIZE_EXCESS, ClipFlag
from workbench.engine.core.binary import Reader
from workbench.engine.core.layout import F32, U32, Const, Record, Struct
from workbench.engine.core.transform import Floats

HEADER = Struct(magic=Const(U32, 0x100), encoding=U32, keys=U32, zero=U32, length=F32)
_LINK = [("previous", "<u2"), ("time", "<u2")]
_SHORT_ROW = np.dtype([("key", "<u2"), ("move", "<i2", 3)])
_FLOAT_ROW = np.dtype([("key", "<u4"), ("move", "<f4", 3)])


@dataclass(frozen=True)
class Encoding:
    key: np.dtype[Any]
    #: Of the position rows after the keys; None where every key has its own translation.
    row: np.dtype[Any] | None
    #: The stored numbers for the end of the clip, for a quaternion's 1 and for a metre.
    end: int
    one: int
    metre: int


ENCODINGS = {
    999: Encoding(np.dtype([*_LINK, ("wxyz", "<f4", 4), ("move", "<f4", 3)]), None, 65535, 1, 1),
    1000: Encoding(np.dtype([*_LINK, ("wxyz", "<f4", 4)]), _FLOAT_ROW, 65535, 1, 1),
    1001: Encoding(np.dtype([*_LINK, ("xyzw", "<i2", 4)]), _SHORT_ROW, 65535, 32767, 1000),
    1002: Encoding(np.dtype([("bits", "<u8")]), _SHORT_ROW, 511, 1023, 1000),
    1003: Encoding(
        np.dtype([*_LINK, ("xyzw", "<i2", 4), ("move", "<i2", 3), ("padding", "<u2")]),
        *(None, 65535, 32767, 1000),
    ),
    1004: Encoding(np.dtype([("bits", "<u8"), ("move_bits", "<u4")]), None, 511, 1023, 100),
}
#: Packed numbers are a sign and a magnitude: the sign's bit, the magnitude's lowest, its width.
_PACKED_TURN = ((20, 21, 10), (31, 32, 10), (42, 43, 10), (53, 54, 10))
_PACKED_MOVE = ((10, 0, 10), (21, 11, 10), (31, 22, 9))
_PREVIOUS_BITS, _TIME_BITS = 11, 9


@dataclass(frozen=True, eq=False)
class Keys:
    """The keys of one clip, sorted by bone and then by time."""

    encoding: int
    bones: NDArray[np.integer]
    #: From 0 to 1.
    times: Floats
    #: x, y, z, w; all zero where the exporter had no data.
    turns: Floats
    #: NaN where the bone keeps its rest translation.
    moves: Floats
    #: At export; the dictionary's duration is the one that sets the speed.
    length: float = 0.0

    @property
    def bone_count(self) -> int:
        return int(self.bones[-1]) + 1


def _unpack(words: NDArray[Any], parts: Sequence[tuple[int, int, int]]) -> Floats:
    wide = words.astype(np.uint64)
    columns = [
        (wide >> low & (1 << width) - 1) * (1.0 - 2.0 * (wide >> sign & 1))
        for sign, low, width in parts
    ]
    return np.stack(columns, 1)


def _pack(values: Floats, parts: Sequence[tuple[int, int, int]]) -> NDArray[np.uint64]:
    words = np.zeros(len(values), np.uint64)
    for column, (sign, low, width) in zip(values.T, parts, strict=True):
        if np.abs(column).max() >= 1 << width:
            raise ValueError("a value is too large for a packed key")
        words |= np.abs(column).astype(np.uint64) << low | (column < 0).astype(np.uint64) << sign
    return words


def _columns(keys: NDArray[Any]) -> tuple[list[int], NDArray[Any], Floats, Floats]:
    """The previous key, time, turn and move of each key, in stored units."""
    names = keys.dtype.names or ()
    if "bits" in names:
        previous = keys["bits"] & (1 << _PREVIOUS_BITS) - 1
        times = keys["bits"] >> _PREVIOUS_BITS & (1 << _TIME_BITS) - 1
        turns = _unpack(keys["bits"], _PACKED_TURN)
    else:
        previous, times = keys["previous"], keys["time"]
        turns = keys["xyzw"] if "xyzw" in names else np.roll(keys["wxyz"], -1, 1)
    moves = np.full((len(keys), 3), np.nan)
    if "move" in names:
        moves[:] = keys["move"]
    elif "move_bits" in names:
        moves[:] = _unpack(keys["move_bits"], _PACKED_MOVE)
    return previous.tolist(), times, turns.astype(float), moves


def _bones(previous: list[int], times: NDArray[Any], reader: Reader, start: int) -> list[int]:
    """A key is the first of a bone, or belongs to the bone of its previous key."""
    bones: list[int] = []
    while len(bones) < len(previous) and not previous[len(bones)] and not times[len(bones)]:
        bones.append(len(bones))
    count = len(bones)
    if not count or previous[count : 2 * count] != bones:
        raise reader.error("the clip does not begin with two keys for each bone", start)
    for key in range(count, len(previous)):
        if previous[key] >= key:
            raise reader.error(f"key {key} follows key {previous[key]}, which is later", start)
        bones.append(bones[previous[key]])
    return bones


def _starts_clip(reader: Reader) -> bool:
    if reader.left < HEADER.least or reader.peek(4) != U32.build(0x100):
        return False
    header = HEADER.parse(reader.peek(HEADER.least), reader.name)
    return header.encoding in ENCODINGS and header.keys > 1 and not header.zero


def _count_rows(reader: Reader, row: np.dtype[Any]) -> int:
    """Without the dictionary: rows go on up to the next clip, or to the last that is not zero."""
    start, rows, used = reader.offset, 0, 0
    while reader.left >= row.itemsize and not _starts_clip(reader):
        rows += 1
        used = rows if any(reader.take(row.itemsize)) else used
    followed = _starts_clip(reader)
    reader.seek(start)
    return rows if followed else used


def _read_clip(reader: Reader, rows: int | None) -> Keys:
    start = reader.offset
    header = HEADER.read(reader)
    if header.encoding not in ENCODINGS:
        raise reader.error(f"unknown encoding {header.encoding}", start + 4)
    encoding = ENCODINGS[header.encoding]
    with np.errstate(invalid="ignore"):  # Widening a signalling NaN warns.
        previous, times, turns, moves = _columns(reader.array(encoding.key, header.keys))
        if encoding.row is not None:
            at = reader.offset
            table = reader.array(
                encoding.row, _count_rows(reader, encoding.row) if rows is None else rows
            )
            if (table["key"] >= header.keys).any():
                raise reader.error("a position row names a key that is not there", at)
            moves[table["key"]] = table["move"]
    if not (np.abs(turns) < 1e6).all() or (np.abs(moves) > 1e6).any():
        raise reader.error("a key is not a usable number", start)
    bones = np.array(_bones(previous, times, reader, start))
    moved = ~np.isnan(moves[:, 0])
    if np.isin(bones[~moved], bones[moved]).any():
        raise reader.error("a bone has position rows for only some of its keys", start)
    order = np.lexsort((times, bones))
    scaled = (
        times[order] / encoding.end,
        turns[order] / encoding.one,
        moves[order] / encoding.metre,
    )
    return Keys(header.encoding, bones[order], *scaled, header.length)


def read_agr(data: bytes, name: str) -> Iterator[Keys]:
    """Every clip, without the dictionary."""
    reader = Reader(data, name)
    while any(reader.peek(HEADER.least)):
        yield _read_clip(reader, None)
    reader.expect_end(zeros=True)


def read_agr_clip(data: bytes, name: str, group: Sequence[Record], index: int) -> Keys:
    """One clip, as the game finds it: by the records of its group in the dictionary."""
    whole = Reader(data, name)
    whole.skip(sum(clip.size - SIZE_EXCESS for clip in group[:index]))
    clip = group[index]
    reader = whole.window(clip.size - SIZE_EXCESS)
    has_motion = bool(clip.flags & ClipFlag.MOTION_BONE)
    keys = _read_clip(reader, clip.root_rows + clip.motion_rows * has_motion)
    reader.expect_end()
    return keys


def _stored_keys(
    layout: np.dtype[Any], previous: NDArray[Any], times: NDArray[Any], turns: Floats, moves: Floats
) -> NDArray[Any]:
    """The reverse of `_columns`."""
    keys, names = np.zeros(len(times), layout), layout.names or ()
    if previous.max() >= 1 << (_PREVIOUS_BITS if "bits" in names else 16):
        raise ValueError("too many keys for this encoding")
    columns = {"previous": previous, "time": times, "move": moves}
    columns |= {"xyzw": turns, "wxyz": np.roll(turns, 1, 1)}
    if "bits" in names:
        links = previous.astype(np.uint64) | times << _PREVIOUS_BITS
        columns["bits"] = links | _pack(turns, _PACKED_TURN)
    if "move_bits" in names:
        columns["move_bits"] = _pack(moves, _PACKED_MOVE)
    for name in columns.keys() & set(names):
        keys[name] = columns[name]
    return keys


def write_clip(keys: Keys) -> bytes:
    """One clip; a file is clips joined together. Each bone needs keys at times 0 and 1."""
    encoding = ENCODINGS[keys.encoding]
    rank = np.arange(len(keys.bones)) - np.searchsorted(keys.bones, keys.bones)
    order = np.lexsort((keys.bones, np.where(rank < 2, 0, keys.times), np.minimum(rank, 2)))
    place = np.argsort(order)
    previous = np.where(rank == 0, 0, np.roll(place, 1))[order]
    times = np.round(keys.times * encoding.end).astype(np.uint64)[order]
    turns, moves = keys.turns[order] * encoding.one, keys.moves * encoding.metre
    if encoding.one > 1:
        turns, moves = np.round(turns), np.round(moves)
    stored = _stored_keys(encoding.key, previous, times, turns, np.nan_to_num(moves[order]))
    data = HEADER.build({"encoding": keys.encoding, "keys": len(order), "length": keys.length})
    data += stored.tobytes()
    if encoding.row is not None:
        moved = ~np.isnan(moves[:, 0])
        rows = np.zeros(moved.sum(), encoding.row)
        rows["key"], rows["move"] = place[moved], moves[moved]
        data += rows.tobytes()
    return data

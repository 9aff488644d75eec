"""Writes compressed .ska files for the demo and the tests, in the shortest form of each key."""

import struct
from collections.abc import Sequence

import numpy as np

from workbench.engine.core.transform import conjugate
from workbench.engine.thug.assets import keys as k
from workbench.engine.thug.assets.animation import COMPRESSED_SIZES, HEADER, Track


def write_animation(
    flags: int,
    duration: float,
    rotations: Sequence[Track],
    translations: Sequence[Track],
    tables: k.KeyTables,
) -> bytes:
    turns = [_rotation_track(track, flags, tables.rotations or []) for track in rotations]
    shifts = [_translation_track(track, tables.translations or []) for track in translations]
    header = {
        "flags": flags,
        "duration": duration,
        "bones": len(rotations),
        "rotation_keys": sum(len(track.frames) for track in rotations),
        "translation_keys": sum(len(track.frames) for track in translations),
    }
    sizes = {
        "rotation_bytes": sum(map(len, turns)),
        "translation_bytes": sum(map(len, shifts)),
        "rotations": list(map(len, turns)),
        "translations": list(map(len, shifts)),
    }
    data = HEADER.build(header) + COMPRESSED_SIZES.build(sizes, flags=flags, bones=len(rotations))
    data += b"".join(turns + shifts)
    return data + bytes(-len(data) % 4)


def _rotation_track(track: Track, flags: int, table: k.Table) -> bytes:
    data = b""
    for frame, turn in zip(track.frames, track.values, strict=True):
        *xyz, w = np.rint(conjugate(turn) * k.ROTATION_UNIT).astype(int).tolist()
        header, body = _rotation_body(xyz, flags, table)
        header |= k.NEGATIVE_W if w < 0 else 0
        if flags & k.LONG_HEADERS:
            data += struct.pack("<2H", frame, header) + body
        elif frame > 0x7FF:
            raise ValueError(f"frame {frame} needs long headers")
        else:
            data += struct.pack("<H", header | frame) + body
    return data


def _rotation_body(xyz: list[int], flags: int, table: k.Table) -> tuple[int, bytes]:
    rows = [row[:3] for row in table]
    if xyz in rows:
        return k.PACKED, bytes([rows.index(xyz)])
    singles = [row[3] for row in table] if flags & k.BYTES_INDEX_TABLE else list(range(256))
    header, body = 0, b""
    for value, bit in zip(xyz, k.ONE_BYTE, strict=True):
        if value in singles:
            header |= k.PACKED | bit
            body += bytes([singles.index(value)])
        elif flags & k.HIGH_BYTES:
            body += struct.pack("<b", round(value / 256))
        else:
            body += struct.pack("<h", value)
    return header, body


def _translation_track(track: Track, table: k.Table) -> bytes:
    rows = [row[:3] for row in table]
    data = b""
    for frame, shift in zip(track.frames, track.values, strict=True):
        xyz = np.rint(shift * k.TRANSLATION_UNIT).astype(int).tolist()
        header = k.FROM_TABLE if xyz in rows else 0
        if frame < k.SHORT_TIME:
            data += bytes([header | k.SHORT_TIME | frame])
        else:
            data += struct.pack("<BH", header, frame)
        data += bytes([rows.index(xyz)]) if xyz in rows else struct.pack("<3h", *xyz)
    return data

"""`SpeechDB.bin`, which gives each event its recordings, and `Speech.bin`, which holds them."""

import mmap
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import cast

import numpy as np

from workbench.engine.bully.hashes import audio_hash
from workbench.engine.core.binary import Reader
from workbench.engine.core.layout import (
    U8,
    U16,
    U32,
    Array,
    Bytes,
    Const,
    Default,
    Record,
    Repeat,
    Struct,
)

_TAKE = Struct(voice=U8, line=U8, recording=U16)
EVENTS = Repeat(
    Struct(number=U16, count=U16, flags=U16, last=U16, takes=Repeat(_TAKE, "count")), U32
)

#: Rows of key, offset and size, in order of key.
TABLE = Struct(magic=Const(Bytes(4), b"Hash"), rows=Array("u4", U32, 3))
SOUND_BANK = Struct(magic=Const(Bytes(4), b"SDBK"), rest=Bytes(0x800 - 4))
WAVE_BANK = Struct(
    magic=Const(Bytes(4), b"WBND"),
    version=Default(U32, 44),
    header_version=U32,
    segments=Array("u4", 5, 2),
)
WAVE = Struct(flags_and_samples=U32, format=U32, rest=Bytes(16))


def read_speech_events(data: bytes, name: str) -> list[Record]:
    reader = Reader(data, name)
    events: list[Record] = EVENTS.read(reader)
    reader.expect_end()
    return events


def write_speech_events(events: Sequence[Sequence[tuple[int, int, int]]]) -> bytes:
    """For each event, the voice, line and recording of each take."""
    takes = [[dict(zip(_TAKE.fields, take, strict=True)) for take in some] for some in events]
    return EVENTS.build([{"number": i, "takes": some} for i, some in enumerate(takes)])


def map_file(path: Path) -> bytes:
    """The file's bytes without reading them: the retail `Speech.bin` is 1.4 GB."""
    with path.open("rb") as file:
        if not path.stat().st_size:
            return b""
        return cast(bytes, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ))


class SpeechBank:
    """Gives the length of a recording. The sound itself is not decoded."""

    def __init__(self, data: bytes, name: str) -> None:
        self._data, self._name = data, name
        self.rows = np.array(TABLE.parse(data, name).rows)

    def find(self, file_name: str) -> int | None:
        key = audio_hash(file_name)
        index = int(np.searchsorted(self.rows[:, 0], key))
        return index if index < len(self.rows) and self.rows[index, 0] == key else None

    def milliseconds(self, recording: int) -> int:
        whole = Reader(self._data, self._name)
        if not 0 <= recording < len(self.rows):
            raise whole.error(f"has no recording {recording}")
        _, offset, size = map(int, self.rows[recording])
        whole.seek(offset)
        reader = whole.window(size)
        SOUND_BANK.read(reader)
        bank = reader.offset
        reader.seek(bank + int(WAVE_BANK.read(reader).segments[1, 0]))
        wave = WAVE.read(reader)
        if not (rate := wave.format >> 5 & 0x3FFFF):
            raise reader.error(f"recording {recording} has no sample rate", offset)
        return int((wave.flags_and_samples >> 4) * 1000 // rate)


def write_speech_bank(seconds: Mapping[str, float], rate: int = 22050) -> bytes:
    """Silent recordings of these names and lengths, in order of `audio_hash`."""
    segments = [(0, 0), (WAVE_BANK.least, WAVE.least), (0, 0), (0, 0), (0, 0)]
    banks = SOUND_BANK.build({}) + WAVE_BANK.build({"segments": segments})
    names = sorted(seconds, key=audio_hash)
    first, size = TABLE.least + 12 * len(names), len(banks) + WAVE.least
    rows = [(audio_hash(name), first + i * size, size) for i, name in enumerate(names)]
    waves = [
        {"flags_and_samples": round(seconds[n] * rate) << 4, "format": rate << 5} for n in names
    ]
    return TABLE.build({"rows": rows}) + b"".join(banks + WAVE.build(wave) for wave in waves)

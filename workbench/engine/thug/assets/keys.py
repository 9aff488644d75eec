"""The compressed keys of a .ska file, in their stored units, and the tables that they index."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from workbench.engine.core.binary import Reader
from workbench.engine.core.layout import Array

# The flags of a file that change its keys
LONG_HEADERS = 0x100
HIGH_BYTES = 0x8000
BYTES_INDEX_TABLE = 0x10000

# A rotation key's header
NEGATIVE_W = 0x8000
PACKED = 0x4000
ONE_BYTE = (0x2000, 0x1000, 0x0800)
ANY_ONE_BYTE = 0x3800

# A translation key's header
FROM_TABLE = 0x80
SHORT_TIME = 0x40

ROTATION_UNIT, TRANSLATION_UNIT = 16384, 32

TABLE = Array("i2", 256, 4)
Table = list[list[int]]


class Key(NamedTuple):
    frame: int
    x: float
    y: float
    z: float
    negative_w: bool = False


@dataclass
class KeyTables:
    """standardkeyQ.bin and standardkeyT.bin. Each game has its own, which nothing can compute."""

    rotations: Table | None = None
    translations: Table | None = None


def read_table(data: bytes, name: str) -> Table:
    reader = Reader(data, name)
    rows: Table = TABLE.read(reader).tolist()
    reader.expect_end()
    return rows


class KeyReader:
    """Without a table, its look-ups give zeros and `lacks_tables` is set."""

    def __init__(self, flags: int, tables: KeyTables) -> None:
        self.lacks_tables = False
        self._flags = flags
        self._tables = tables

    def rotations(self, track: Reader) -> Iterator[Key]:
        while track.left:
            header = track.integer("H")
            if self._flags & LONG_HEADERS:
                frame, header = header & 0x7FFF, track.integer("H")
            else:
                frame = header & (0x7FF if header & PACKED else 0x3FFF)
            if header & PACKED and not header & ANY_ONE_BYTE:
                x, y, z, _ = self._row(self._tables.rotations, track)
            else:
                narrow = header if header & PACKED else 0
                x, y, z = (self._component(track, bool(narrow & bit)) for bit in ONE_BYTE)
            yield Key(frame, x, y, z, bool(header & NEGATIVE_W))

    def translations(self, track: Reader) -> Iterator[Key]:
        while track.left:
            header = track.integer("B")
            frame = header & 0x3F if header & SHORT_TIME else track.integer("H")
            if header & FROM_TABLE:
                x, y, z, _ = self._row(self._tables.translations, track)
            else:
                x, y, z = track.unpack("3h")
            yield Key(frame, x, y, z)

    def _component(self, track: Reader, is_one_byte: bool) -> int:
        if not is_one_byte:
            return track.integer("b") * 256 if self._flags & HIGH_BYTES else track.integer("h")
        if self._flags & BYTES_INDEX_TABLE:
            return self._row(self._tables.rotations, track)[3]
        return track.integer("B")

    def _row(self, table: Table | None, track: Reader) -> list[int]:
        index = track.integer("B")
        self.lacks_tables |= table is None
        return [0, 0, 0, 0] if table is None else table[index]

""".pre and .prx archives, which differ only in their names."""

from collections.abc import Mapping
from dataclasses import dataclass

from workbench.engine.core.archive import Archive, Entry
from workbench.engine.core.binary import Reader
from workbench.engine.core.errors import ParseError
from workbench.engine.core.layout import U16, U32, Bytes, Struct, before_nul
from workbench.engine.thug import lzss
from workbench.engine.thug.checksum import checksum

VERSION = 0xABCD0003

HEADER = Struct(size=U32, version=U32, count=U32)
ENTRY = Struct(
    size=U32, packed_size=U32, name_size=U16, unused=U16, checksum=U32, name=Bytes("name_size")
)


@dataclass(frozen=True)
class PreEntry(Entry):
    #: 0 for an entry that is stored as it is.
    packed_size: int


class PreArchive(Archive):
    def __init__(self, data: bytes, name: str) -> None:
        self._data = data
        reader = Reader(data, name)
        header = HEADER.read(reader)
        if header.version != VERSION:
            found = f"{header.version:#010x}"
            raise reader.error(f"not a THUG archive: version {found}, expected {VERSION:#x}", 4)
        if header.count * ENTRY.least > reader.left:
            raise reader.error(f"a count of {header.count} with {reader.left} bytes left", 8)
        super().__init__(name, [_read_entry(reader) for _ in range(header.count)])

    def read_entry(self, entry: Entry) -> bytes:
        assert isinstance(entry, PreEntry)
        stored = self._data[entry.offset : entry.offset + (entry.packed_size or entry.size)]
        try:
            return lzss.unpack(stored, entry.size) if entry.packed_size else stored
        except ValueError as error:
            raise ParseError(self.name, entry.offset, f"{entry.name}: {error}") from None


def _read_entry(reader: Reader) -> PreEntry:
    start = reader.offset
    record = ENTRY.read(reader)
    if record.packed_size and record.size > record.packed_size * lzss.BEST_RATIO:
        raise reader.error(f"{record.packed_size} bytes cannot unpack to {record.size}", start)
    stored = record.packed_size or record.size
    offset = reader.skip(stored)
    # It is the length that is padded: mod tools leave names, and so positions, unaligned.
    reader.skip(min(-stored % 4, reader.left))
    name = before_nul(record.name).replace("\\", "/")
    return PreEntry(name, offset, record.size, record.packed_size)


def write_archive(files: Mapping[str, bytes]) -> bytes:
    body = bytearray()
    for name, data in files.items():
        packed = lzss.pack(data)
        if len(packed) >= len(data):
            packed = b""
        body += ENTRY.build(
            {
                "size": len(data),
                "packed_size": len(packed),
                "checksum": checksum(name),
                "name": _padded(name.replace("/", "\\").encode("latin-1") + b"\0"),
            }
        )
        body += _padded(packed or data)
    header = {"size": HEADER.least + len(body), "version": VERSION, "count": len(files)}
    return HEADER.build(header) + body


def _padded(data: bytes) -> bytes:
    return data + bytes(-len(data) % 4)

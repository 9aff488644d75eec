"""`.img` archives and their `.dir` indexes."""

from collections.abc import Mapping
from pathlib import Path

from workbench.engine.core.archive import Archive, Entry
from workbench.engine.core.binary import Reader
from workbench.engine.core.errors import EngineError, ParseError
from workbench.engine.core.folder import DataFolder
from workbench.engine.core.layout import U32, Chars, Struct

SECTOR = 2048
RECORD = Struct(first=U32, sectors=U32, name=Chars(24))


def _partner(path: Path, suffix: str) -> Path:
    found = DataFolder(path.parent).find(path.stem + suffix)
    if found is None:
        raise EngineError(f"{path}: an archive needs {path.stem}{suffix} beside it")
    return found


class ImgArchive(Archive):
    """Opened by either of its files. An entry is whole sectors: its true length is not stored."""

    def __init__(self, path: Path, name: str = "") -> None:
        self.path, index = _partner(path, ".img"), _partner(path, ".dir")
        folder = (name or str(path)).removesuffix(path.name)
        reader = Reader(index.read_bytes(), folder + index.name)
        entries = []
        while reader.left:
            record = RECORD.read(reader)
            entries.append(Entry(record.name, record.first * SECTOR, record.sectors * SECTOR))
        super().__init__(folder + self.path.name, entries)
        self.size = self.path.stat().st_size

    def read_entry(self, entry: Entry) -> bytes:
        if entry.offset + entry.size > self.size:
            cause = f"{entry.name} needs {entry.size} bytes, but the file ends at {self.size:#x}"
            raise ParseError(self.name, entry.offset, cause)
        with self.path.open("rb") as file:
            file.seek(entry.offset)
            return file.read(entry.size)


def write_img(files: Mapping[str, bytes]) -> tuple[bytes, bytes]:
    """The contents of the `.img` and of the `.dir`."""
    image, index = bytearray(), bytearray()
    for name, data in files.items():
        padded = data + bytes(-len(data) % SECTOR)
        first, sectors = len(image) // SECTOR, len(padded) // SECTOR
        index += RECORD.build({"first": first, "sectors": sectors, "name": name})
        image += padded
    return bytes(image), bytes(index)

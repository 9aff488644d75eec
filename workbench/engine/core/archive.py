"""What every archive format offers, and extraction that stays inside its folder."""

import re
from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path

from workbench.engine.core.errors import EngineError
from workbench.engine.core.folder import path_parts

# Drive letters, streams, control characters, names of dots and blanks, and Windows' devices.
_UNSAFE_PART = re.compile(
    r'[\x00-\x1f\x7f-\x9f<>:"|?*]|^[. ]+$|^(con|prn|aux|nul|com\d|lpt\d)(\.|$)', re.IGNORECASE
)


@dataclass(frozen=True)
class Entry:
    name: str
    offset: int
    size: int


def _key(name: str) -> str:
    return "/".join(path_parts(name)).lower()


def is_like(name: str, patterns: Sequence[str]) -> bool:
    """Whether a name, or its last part, is one of these or fits one as a glob. None means all."""
    spellings = (_key(name), _key(name).rpartition("/")[2])
    keys = [_key(pattern) for pattern in patterns or ["*"]]
    return any(text == key or fnmatchcase(text, key) for text in spellings for key in keys)


class Archive(ABC):
    """Entries are found whatever their case or slashes; of equal names the first wins."""

    def __init__(self, name: str, entries: Sequence[Entry]) -> None:
        self.name = name
        self.entries = entries
        self._by_name = {_key(entry.name): entry for entry in reversed(entries)}

    @abstractmethod
    def read_entry(self, entry: Entry) -> bytes: ...

    def find(self, name: str) -> Entry | None:
        return self._by_name.get(_key(name))

    def read(self, name: str) -> bytes:
        entry = self.find(name)
        if entry is None:
            raise EngineError(f"{self.name}: has no entry {name}")
        return self.read_entry(entry)

    def label(self, name: str) -> str:
        """How messages name an entry."""
        return f"{self.name}/{name}"


def safe_path(folder: Path, name: str) -> Path | None:
    """Where a name from a file goes under `folder`; None if it could lead anywhere else."""
    parts = path_parts(name)
    if not parts or name[0] in "/\\" or any(map(_UNSAFE_PART.search, parts)):
        return None
    path = folder.joinpath(*parts)
    return path if path.resolve().is_relative_to(folder.resolve()) else None


def plain_name(name: str) -> str:
    """A name from a file, reduced to what is safe as a file name and as a word of an OBJ."""
    word = re.sub(r"[^A-Za-z0-9_.+-]", "_", name)[:100].strip(".") or "_"
    return f"_{word}" if _UNSAFE_PART.search(word) else word


def extraction_plan(archive: Archive, entries: Iterable[Entry], folder: Path) -> dict[Path, Entry]:
    """Where each entry goes. One unsafe name refuses them all, before anything is written."""
    plan = {}
    for entry in entries:
        path = safe_path(folder, entry.name)
        if path is None:
            raise EngineError(f"{archive.name}: the entry {entry.name!r} has an unsafe name")
        if archive.find(entry.name) is entry:
            plan[path] = entry
    return plan


def extract(archive: Archive, plan: dict[Path, Entry], *, overwrite: bool = False) -> None:
    """Without `overwrite`, a file that is there and differs stops it before it starts."""
    for path, entry in plan.items():
        if not overwrite and path.exists() and path.read_bytes() != archive.read_entry(entry):
            raise EngineError(f"{path}: is there already, and differs; --force replaces it")
    for path, entry in plan.items():
        data = archive.read_entry(entry)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(data)

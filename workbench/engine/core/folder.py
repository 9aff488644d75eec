"""A game's folder, read as Windows reads it: any letter case, either slash."""

import os
from collections.abc import Iterator
from pathlib import Path

from workbench.engine.core.errors import EngineError


def path_parts(path: str) -> list[str]:
    return [part for part in path.replace("\\", "/").split("/") if part not in ("", ".")]


class DataFolder:
    """Only ever read. Listings are kept, so it does not see files that appear later."""

    def __init__(self, root: str | Path) -> None:
        self.root = Path(root)
        if not self.root.is_dir():
            raise EngineError(f"{root}: no such folder")
        self._listings: dict[Path, dict[str, str]] = {}

    def _listing(self, folder: Path) -> dict[str, str]:
        if folder not in self._listings:
            names = sorted(os.listdir(folder), reverse=True) if folder.is_dir() else []
            # Of names that differ only in case, each is found under its exact spelling.
            self._listings[folder] = {n.lower(): n for n in names} | {n: n for n in names}
        return self._listings[folder]

    def find(self, path: str) -> Path | None:
        """The file or folder at a game path. `..` is in no listing, so it leads nowhere."""
        here = self.root
        for part in path_parts(path):
            listing = self._listing(here)
            name = listing.get(part) or listing.get(part.lower())
            if name is None:
                return None
            here /= name
        return here

    def require(self, path: str) -> Path:
        found = self.find(path)
        if found is None or not found.is_file():
            raise EngineError(f"{self.root}: has no {path}")
        return found

    def read(self, path: str) -> bytes:
        return self.require(path).read_bytes()

    def files(self, under: str = "") -> Iterator[str]:
        """The game path of every file, in order."""
        top = self.find(under)
        for folder, folders, names in os.walk(top) if top else ():
            folders.sort()
            for name in sorted(names):
                if (path := Path(folder, name)).is_file():
                    yield path.relative_to(self.root).as_posix()

    def refuse_output(self, output: Path) -> None:
        if output.resolve().is_relative_to(self.root.resolve()):
            raise EngineError(f"{output}: is inside the game's folder, which is never written to")

"""A game's Data folder, seen through the archives that its scripts have mounted."""

import re
from pathlib import Path

from workbench.engine.core.errors import EngineError
from workbench.engine.core.folder import DataFolder, path_parts
from workbench.engine.core.text import read_lines
from workbench.engine.thug.archive import PreArchive
from workbench.engine.thug.checksum import checksum
from workbench.engine.thug.profile import PROFILES, OtherGameError, Profile

SCRIPT_LIST = "scripts/qdir.txt"
PLATFORM_SUFFIX = ".xbx"


def data_root(folder: DataFolder) -> DataFolder:
    """The Data folder, given itself or one of the folders that an installer puts around it."""
    for inner in ("Data", "Game/Data"):
        if folder.find("pre") is None and (found := folder.find(inner)) and found.is_dir():
            return DataFolder(found)
    return folder


def archive_path(name: str, profile: Profile) -> str:
    """Scripts ask for `x.pre` in both games."""
    return f"pre/{Path(name).stem}{profile.archive_suffix}"


def game_of(folder: DataFolder) -> Profile | None:
    root = data_root(folder)
    found = (
        game for game in PROFILES.values() if root.find(archive_path(game.script_archive, game))
    )
    return next(found, None)


class GameData:
    def __init__(self, folder: DataFolder, profile: Profile) -> None:
        self.folder = data_root(folder)
        self.profile = profile
        self._archives: dict[str, PreArchive] = {}
        self._kept: dict[int, tuple[bytes, str]] = {}

    def mount(self, name: str) -> None:
        path = self.folder.require(archive_path(name, self.profile))
        self.unmount(name)
        self._archives[Path(name).stem.lower()] = PreArchive(path.read_bytes(), str(path))

    def unmount(self, name: str) -> None:
        self._archives.pop(Path(name).stem.lower(), None)

    def keep(self, path: str) -> None:
        """Hold a file in memory, where it is still found once its archive is unmounted."""
        self._kept[checksum(path)] = self.read(path)

    def find(self, path: str) -> tuple[bytes, str] | None:
        """A file's bytes and its name for messages. The archive mounted last is tried first."""
        for candidate in (path + PLATFORM_SUFFIX, path):
            for archive in reversed(self._archives.values()):
                if entry := archive.find(candidate):
                    return archive.read_entry(entry), archive.label(entry.name)
            if (loose := self.folder.find(candidate)) and loose.is_file():
                return loose.read_bytes(), str(loose)
        return self._kept.get(checksum(path))

    def read(self, path: str) -> tuple[bytes, str]:
        found = self.find(path)
        if found is None:
            raise EngineError(f"{self.folder.root}: has no {path}, loose or in a mounted archive")
        return found

    def mount_scripts(self) -> list[str]:
        """Mount the script archive, and give the files to load from it."""
        archive = archive_path(self.profile.script_archive, self.profile)
        if self.folder.find(archive) is None and game_of(self.folder) is self.profile.other:
            raise OtherGameError(str(self.folder.root), "Data folder", self.profile)
        self.mount(self.profile.script_archive)
        if listing := self.find(SCRIPT_LIST):
            return listed_scripts(*listing)
        entries = self._archives[self.profile.script_archive].entries
        return [entry.name for entry in entries if entry.name.lower().endswith(".qb")]


def listed_scripts(data: bytes, name: str) -> list[str]:
    """qdir.txt holds paths on a developer's disk: what counts is the part from `scripts` on."""
    paths = []
    for line in read_lines(data, name):
        path = "/" + "/".join(path_parts(line.text.strip('"')))
        if path.lower().endswith(".qb"):
            start = re.search(r"(?<=/data/)scripts/", path, re.I) or re.search(
                r"(?<=/)scripts/", path, re.I
            )
            paths.append(path[start.start() if start else 1 :])
    return paths

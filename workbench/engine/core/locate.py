"""From what a user types to a game, a folder and a file in it."""

import os
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from workbench.engine.core.archive import Archive
from workbench.engine.core.errors import EngineError, ParseError
from workbench.engine.core.folder import DataFolder, path_parts
from workbench.engine.core.formats import Asset, Format, Game, games

_Result = TypeVar("_Result")


@dataclass(frozen=True)
class Installation:
    game: Game
    folder: DataFolder

    def assets(self) -> Iterator[Asset]:
        for name in self.folder.files():
            yield Asset.of_file(self.folder.root / name, self.folder, name)


def _likelihood(error: EngineError) -> tuple[bool, int]:
    """Of several games' readers, the one that got furthest is likeliest to be the right one."""
    own_game = not getattr(error, "is_other_game", False)
    return own_game, error.offset if isinstance(error, ParseError) else -1


class Locator:
    """Builds no demo, and opens no installation, until a file is not found on disk."""

    def __init__(self, data: Path | None, game: str | None) -> None:
        self._data = data
        self.games = [known for known in games() if game is None or known.name == game.lower()]
        if not self.games:
            names = ", ".join(known.name for known in games())
            raise EngineError(f"no game is called {game}; there are {names}")
        #: Those that have been looked in, and so must not be written to.
        self.folders: list[DataFolder] = []

    def _recognise(self, root: Path) -> Installation | None:
        folder = DataFolder(root)
        game = next((game for game in self.games if game.recognises(folder)), None)
        if game is None:
            return None
        self.folders.append(folder)
        return Installation(game, folder)

    def installation(self) -> Installation:
        first = self.games[0]
        root = Path(self._data or os.environ.get(first.variable) or first.demo())
        if found := self._recognise(root):
            return found
        wanted = " or ".join(game.name for game in self.games)
        if other := next(
            (game.name for game in games() if game.recognises(DataFolder(root))), None
        ):
            raise EngineError(
                f"{root}: is a {other} folder, not a {wanted} one: use --game {other}"
            )
        raise EngineError(f"{root}: is not the folder of {wanted}")

    def _around(self, file: Path) -> DataFolder | None:
        """That of `--data`, else the one that the file lies in, else that of the variable."""
        readable = (parent for parent in file.resolve().parents if os.access(parent, os.R_OK))
        enclosing = next(filter(None, map(self._recognise, readable)), None)
        if enclosing and not self._data:
            return enclosing.folder
        own = next((game for game in self.games if game.format_of(file.name)), self.games[0])
        if self._data or (own is self.games[0] and os.environ.get(own.variable)):
            return self.installation().folder
        return None

    def _archive(self, asset: Asset) -> Archive:
        def open_it(known: Format) -> Archive | None:
            return archive if isinstance(archive := known.read(asset), Archive) else None

        if (archive := self.attempt(asset, open_it)) is None:
            raise EngineError(f"{asset.name}: is not an archive")
        return archive

    def _entry(self, holder: Asset, name: str) -> Asset:
        archive = self._archive(holder)
        if (entry := archive.find(name)) is None:
            raise EngineError(f"{holder.name}: has no entry {name}")
        return Asset.of_entry(archive, entry, holder.folder)

    def on_disk(self, target: str) -> Asset | None:
        path = Path(target)
        if path.is_dir() and (path.is_absolute() or len(path.parts) > 1):
            raise EngineError(f"{target}: is a folder; name a file in it, or give it as --data")
        file = next((part for part in (path, *path.parents) if part.is_file()), None)
        if file is None:
            return None
        asset = Asset.of_file(file, self._around(file))
        return asset if file == path else self._entry(asset, path.relative_to(file).as_posix())

    def in_game(self, target: str, installation: Installation) -> Asset | None:
        """By its game path, by `archive/entry`, or by the bare name of a file or an entry."""
        folder, parts = installation.folder, path_parts(target)
        self.games = [installation.game]
        for length in range(len(parts), 0, -1):
            file = folder.find("/".join(parts[:length]))
            if file and file.is_file():
                asset = Asset.of_file(file, folder, file.relative_to(folder.root).as_posix())
                return self._entry(asset, "/".join(parts[length:])) if parts[length:] else asset
        assets = list(installation.assets())
        for asset in assets:
            if parts and asset.basename.lower() == parts[0].lower():
                return self._entry(asset, "/".join(parts[1:])) if parts[1:] else asset
        for asset in assets:
            if (known := installation.game.format_of(asset.name)) and known.is_archive:
                archive = known.read(asset)
                same = (
                    e
                    for e in archive.entries
                    if path_parts(e.name.lower())[-1:] == [target.lower()]
                )
                if entry := archive.find(target) or next(same, None):
                    return Asset.of_entry(archive, entry, folder)
        return None

    def not_found(self, target: str) -> EngineError:
        return EngineError(f"{target}: no such file, here or in {self.folders[-1].root}")

    def find(self, target: str) -> Asset:
        asset = self.on_disk(target) or self.in_game(target, self.installation())
        if asset is None:
            raise self.not_found(target)
        return asset

    def open_archive(self, target: str) -> Archive:
        return self._archive(self.find(target))

    def attempt(
        self, asset: Asset, use: Callable[[Format], _Result], name: str | None = None
    ) -> _Result:
        """Use the file as each game that knows its name would, until one can."""
        if name:
            known = [
                f for game in self.games for f in game.formats if f.name.lower() == name.lower()
            ]
            if not known:
                names = dict.fromkeys(f.name for game in self.games for f in game.formats)
                raise EngineError(f"no format is called {name}; there are {', '.join(names)}")
        else:
            known = [found for game in self.games if (found := game.format_of(asset.name))]
        errors = []
        for candidate in known:
            try:
                return use(candidate)
            except EngineError as error:
                errors.append(error)
        if not errors:
            raise EngineError(f"{asset.name}: its name is that of no known format")
        raise max(errors, key=_likelihood)

    def refuse_output(self, output: Path) -> None:
        for folder in self.folders:
            folder.refuse_output(output)

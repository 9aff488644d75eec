"""Reads every file of an installation, and keeps count by format."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import PurePosixPath

from workbench.engine.core.errors import EngineError
from workbench.engine.core.formats import Asset
from workbench.engine.core.locate import Installation

_DEEPEST_ARCHIVE = 4


@dataclass
class Tally:
    #: The name of a format, or the extension of files that have no reader.
    format: str
    parsed: int = 0
    unread: int = 0
    errors: list[str] = field(default_factory=list)


def examine(installation: Installation, progress: Callable[[str], None]) -> list[Tally]:
    tallies: dict[str, Tally] = {}

    def visit(asset: Asset, depth: int) -> None:
        progress(asset.name)
        known = installation.game.format_of(asset.name)
        name = known.name if known else f"*{PurePosixPath(asset.basename).suffix.lower()}"
        tally = tallies.setdefault(name, Tally(name))
        try:
            if known is None:
                tally.unread += 1
                # An entry with no reader can still be cut off by the end of its archive.
                if depth:
                    asset.load()
                return
            result = known.read(asset)
        except (EngineError, OSError) as error:
            tally.errors.append(str(error))
            return
        except Exception as error:  # One surprise must not cost the owner the whole report.
            tally.errors.append(f"{asset.name}: a fault in our reader: {error!r}")
            return
        tally.parsed += 1
        if known.is_archive and depth < _DEEPEST_ARCHIVE:
            for entry in result.entries:
                visit(Asset.of_entry(result, entry, installation.folder), depth + 1)

    for asset in installation.assets():
        visit(asset, 0)
    return sorted(tallies.values(), key=lambda tally: (tally.unread > 0, tally.format.lower()))

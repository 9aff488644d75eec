"""`engine ls`."""

from pathlib import Path

import click

from workbench.cli.engine._data import data_option, game_option
from workbench.cli.output import emit, json_option


@click.command("ls")
@click.argument("archive", required=False)
@click.argument("patterns", nargs=-1)
@data_option
@game_option
@json_option
def command(
    archive: str | None,
    patterns: tuple[str, ...],
    data: Path | None,
    game: str | None,
    as_json: bool,
) -> None:
    """List the game's files, or an archive's entries: all, or those like PATTERNS ("*.nif")."""
    from workbench.engine.core.archive import is_like
    from workbench.engine.core.locate import Locator

    locator = Locator(data, game)
    listed: list[tuple[str, int, int | None]]
    if archive is None or Path(archive).is_dir():
        installation = (Locator(Path(archive), game) if archive else locator).installation()
        root = installation.folder.root
        listed = [
            (name, (root / name).stat().st_size, None) for name in installation.folder.files()
        ]
        games, inside = [installation.game], ""
    else:
        opened = locator.open_archive(archive)
        listed = [(e.name, e.size, e.offset) for e in opened.entries]
        games, inside = locator.games, opened.label("")
    rows = []
    for name, size, offset in listed:
        known = next(filter(None, (each.format_of(inside + name) for each in games)), None)
        if is_like(name, patterns):
            rows.append(
                {"name": name, "size": size, "offset": offset, "format": known and known.name}
            )
    emit(rows, ("name", "size", "format"), as_json)

"""`engine inspect`."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from workbench.cli.engine._data import data_option, game_option
from workbench.cli.output import Row, json_option, note, print_json, print_table

if TYPE_CHECKING:
    from workbench.engine.core.formats import Format


@click.command("inspect")
@click.argument("file")
@click.option(
    "--format", "format_name", metavar="NAME", help="Where the file's name does not tell."
)
@data_option
@game_option
@json_option
def command(
    file: str, format_name: str | None, data: Path | None, game: str | None, as_json: bool
) -> None:
    """Parse one file or archive entry, and show what it holds."""
    from workbench.engine.core.locate import Locator

    locator = Locator(data, game)
    asset = locator.find(file)

    def describe(known: "Format") -> list[Row]:
        parsed = known.read(asset)
        return list(known.describe(parsed)) if known.describe else []

    rows = locator.attempt(asset, describe, format_name)
    if as_json:
        print_json(rows)
        return
    tables: dict[str, list[Row]] = {}
    for row in rows:
        tables.setdefault(row.get("kind", ""), []).append(row)
    for kind, table in tables.items():
        columns = [
            name for name in dict.fromkeys(n for row in table for n in row) if name != "kind"
        ]
        print_table(({name: row.get(name) for name in columns} for row in table), columns, kind)
    if not rows:
        note(f"{asset.name}: parsed, with nothing to show")

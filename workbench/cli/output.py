"""Rows as a rich table or as JSON."""

import json
import sys
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

import click

from workbench.text import printable

if TYPE_CHECKING:
    from rich.console import Console

Row = Mapping[str, Any]

json_option = click.option("--json", "as_json", is_flag=True, help="Print one JSON array of rows.")

# rich measures and wraps each cell, at about a millisecond a row.
MOST_ROWS_TO_LAY_OUT = 50
WIDEST_PADDED_COLUMN = 60


def console(*, stderr: bool = False) -> "Console":
    """A console that takes all text literally, and does not wrap what goes to a pipe."""
    from rich.console import Console

    stream = sys.stderr if stderr else sys.stdout
    width = None if stream.isatty() else 1 << 16
    return Console(stderr=stderr, markup=False, emoji=False, highlight=False, width=width)


def note(message: str) -> None:
    """One line on standard error, which `--json` leaves free."""
    print(printable(message), file=sys.stderr)


def cell(value: object) -> str:
    if value is None or value is False:
        return ""
    if value is True:
        return "yes"
    if isinstance(value, list | tuple):
        return ", ".join(map(cell, value))
    return printable(str(value))


def print_json(rows: Iterable[Row]) -> None:
    sys.stdout.write("[" + ",\n ".join(map(json.dumps, rows)) + "]\n")


def print_table(rows: Iterable[Row], columns: Sequence[str], title: str | None = None) -> None:
    """Print the named columns of the rows, leaving out a column that is empty throughout."""
    body = [[cell(row[column]) for column in columns] for row in rows]
    out = console()
    if title:
        out.print(printable(title), style="bold cyan")
    if not body:
        return
    used = [i for i in range(len(columns)) if any(line[i] for line in body)]
    header = [columns[i] for i in used]
    body = [[line[i] for i in used] for line in body]
    if out.is_terminal and len(body) <= MOST_ROWS_TO_LAY_OUT:
        _lay_out(out, header, body)
    else:
        _align(out, header, body)


def _lay_out(out: "Console", header: list[str], body: list[list[str]]) -> None:
    from rich.table import Table

    table = Table(box=None, pad_edge=False)
    for i, name in enumerate(header):
        short = all(len(line[i]) <= len("0x0000000000000000") for line in body)
        table.add_column(name, overflow="fold", no_wrap=short)
    for line in body:
        table.add_row(*line)
    out.print(table)


def _align(out: "Console", header: list[str], body: list[list[str]]) -> None:
    """The same look as `_lay_out` with one line a row, for pipes and long answers."""
    widths = [
        min(max(map(len, column)), WIDEST_PADDED_COLUMN)
        for column in zip(header, *body, strict=True)
    ]
    lines = ["  ".join(map(str.ljust, line, widths)).rstrip() for line in (header, *body)]
    out.print(lines[0], style="bold", soft_wrap=True)
    sys.stdout.write("\n".join(lines[1:]) + "\n")


def emit(rows: Iterable[Row], columns: Sequence[str], as_json: bool, empty: str = "none") -> None:
    """All fields as JSON, or the named columns as a table."""
    if as_json:
        print_json(rows)
    elif listed := list(rows):
        print_table(listed, columns)
    else:
        note(empty)

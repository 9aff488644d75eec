"""The columns of a text table, declared once for its reader and its writer."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

from workbench.engine.core.layout import Record
from workbench.engine.core.text import Line, integer, real


class Column(NamedTuple):
    load: Callable[[str], Any]
    #: The word that is written when a value is left out, and read when an optional one is.
    default: str
    store: Callable[[Any], str] = str


INTEGER = Column(integer, "0")
REAL = Column(real, "0")
WORD = Column(str, "None")


class Columns:
    def __init__(self, required: int | None = None, /, **columns: Column) -> None:
        self.columns = columns
        self.required = len(columns) if required is None else required

    def read(self, words: Sequence[str], line: Line) -> Record:
        """Words after the last column are ignored."""
        if len(words) < self.required:
            raise line.error(f"has {len(words)} values, needs {self.required}")
        values = {
            name: column.load(words[i] if i < len(words) else column.default)
            for i, (name, column) in enumerate(self.columns.items())
        }
        return Record(**values)

    def write(self, values: Mapping[str, Any]) -> str:
        if unknown := values.keys() - self.columns.keys():
            raise ValueError(f"no such columns: {sorted(unknown)}")
        return "\t".join(
            column.store(values[name]) if name in values else column.default
            for name, column in self.columns.items()
        )

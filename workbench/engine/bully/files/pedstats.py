"""`pedstats.dat`: 64 values for each kind of character."""

from collections.abc import Mapping
from dataclasses import dataclass

from workbench.engine.bully.files.columns import INTEGER, WORD, Column, Columns
from workbench.engine.core.text import read_lines, write_lines

VALUES = 64
PICKUP, VISION_ANGLE, VISION_RANGE, HEALTH, REGENERATION = 0, 2, 3, 4, 5
#: The values that are words, which stay words so that the table reads without the definitions.
_WORDS = {
    PICKUP: "none",
    17: "Generic",
    **dict.fromkeys((40, 45, 49, 53, 57), "unarmed"),
    **dict.fromkeys((41, 42, 43), "none"),
    **dict.fromkeys((48, 52, 56, 60), "init"),
}
ROW = Columns(
    1,
    name=WORD,
    **{str(i): Column(str, _WORDS[i]) if i in _WORDS else INTEGER for i in range(VALUES)},
)


@dataclass(frozen=True)
class PedStats:
    name: str
    values: tuple[int | str, ...]


def read_pedstats(data: bytes, name: str) -> list[PedStats]:
    rows = []
    for line in read_lines(data, name):
        if (words := line.words()) and not words[0].startswith("#"):
            title, *values = vars(ROW.read(words, line)).values()
            rows.append(PedStats(title, tuple(values)))
    return rows


def write_pedstats(rows: Mapping[str, Mapping[int, int | str]]) -> bytes:
    return write_lines(
        ROW.write({"name": name} | {str(i): value for i, value in values.items()})
        for name, values in rows.items()
    )

"""`object.dat`: the hit points, effects and sounds of objects."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from workbench.claims import original
from workbench.engine.bully.files.columns import WORD, Column, Columns
from workbench.engine.core.layout import Record
from workbench.engine.core.text import integer, read_lines, real, write_lines

_VOLUME_TABLES = {
    **{"generic": 0, "small": 1, "medium": 2, "large": 3, "speech": 4, "extralarge": 5},
    **{"jumbo": 8, "supersize": 9},
}
_LONGEST_NUMBER = 15
_ALIAS_WORDS = 6


@original("VolumeTableOf", targets="bully")
@original(
    "VolumeTableOf",
    targets="demo",
    signature="int __cdecl(const char* word)",
    inputs={"word": [b"", b"huge", b"smalls", b"JUMBO", *(n.encode() for n in _VOLUME_TABLES)]},
)
def volume_table(word: bytes) -> int:
    return _VOLUME_TABLES.get(word.lower().decode("latin-1"), 1)


def _whole(word: str) -> int:
    return integer(word) if len(word) <= _LONGEST_NUMBER else 0


def _fraction(word: str) -> float:
    return real(word) if len(word) <= _LONGEST_NUMBER else 0.0


_NAME = Column(lambda word: None if word == "None" else word, "None")
_FLAG = Column(lambda word: bool(_whole(word) & 1), "0", lambda value: str(int(value)))
_HEIGHT = Column(lambda word: int(_fraction(word)), "0")
_TABLE = Column(lambda word: volume_table(word.encode("latin-1", "replace")), "small")
ROW = Columns(
    18,
    model=WORD,
    weapon=_NAME,
    hit_points=Column(lambda word: _whole(word) & 0x7FFF, "0"),
    can_be_targeted=_FLAG,
    needs_weapon=_FLAG,
    effect=_NAME,
    second_effect=_NAME,
    effect_height=_HEIGHT,
    second_effect_height=_HEIGHT,
    hit_effect=_NAME,
    sound_bank=_NAME,
    sound_range=Column(_whole, "0"),
    idle_sound=Column(lambda word: None if word.lower() == "none" else word, "None"),
    idle_volume=Column(lambda word: min(max(_fraction(word), 0.0), 1.0), "1"),
    break_sound=_NAME,
    hit_sound=_NAME,
    idle_volume_table=_TABLE,
    damage_volume_table=_TABLE,
    damage_class=_NAME,
    pickup_attributes=_NAME,
    pickup_height=_HEIGHT._replace(default=str(0x33)),
)


@dataclass(frozen=True)
class Breakables:
    #: By the names in `ROW`.
    records: list[Record]
    #: Pairs of a model, and the model whose record it shares.
    aliases: list[tuple[str, str]]

    def find(self, model: str) -> Record | None:
        shared = [target for alias, target in self.aliases if alias.lower() == model.lower()]
        wanted = [name.lower() for name in (model, *shared)]
        return next((r for name in wanted for r in self.records if r.model.lower() == name), None)


def read_breakables(data: bytes, name: str) -> Breakables:
    table = Breakables([], [])
    for line in read_lines(data, name):
        if line.text.startswith(";"):
            continue
        words = line.words(separators="")
        if len(words) == _ALIAS_WORDS:
            table.aliases.append((words[0], words[-1]))
        else:
            table.records.append(ROW.read(words, line))
    return table


def write_breakables(
    records: Iterable[Mapping[str, Any]], aliases: Iterable[tuple[str, str]] = ()
) -> bytes:
    shared = [f"{model}\tNone\t0\t0\t0\t{target}" for model, target in aliases]
    return write_lines([*map(ROW.write, records), *shared])

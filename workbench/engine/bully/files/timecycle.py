"""`timecyc*.dat`, the light of each hour, and `timeCycl.dat`, the periods of the day."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from workbench.engine.bully.files.columns import INTEGER, WORD, Columns
from workbench.engine.bully.files.idb import is_hour_in_range
from workbench.engine.core.errors import ParseError
from workbench.engine.core.layout import Record
from workbench.engine.core.text import Line, read_lines, real, write_lines

HOURS = 24
#: The known start of a row: each field, and how many numbers it takes.
FIELDS = {
    **{"object_ambient": 3, "world_ambient": 3, "ped_ambient": 3, "sunlight": 3},
    **{"back_light": 3, "back_light_intensity": 1, "sky_top": 3, "sky_bottom": 3},
    **{"sun_disc": 3, "sun_halo": 3, "sun_size": 1, "sprite_size": 1, "sprite_brightness": 1},
    **{"shadows": 3, "far_clip": 1, "fog_start": 1, "night": 1},
}
_NUMBERS = sum(FIELDS.values())
_HEADING = "//////"
PERIOD = Columns(name=WORD, start=INTEGER, end=INTEGER)


@dataclass(frozen=True)
class Weather:
    name: str
    rows: list[list[float]]

    def at(self, hour: float) -> Record:
        """The `FIELDS`, interpolated between two hours."""
        before, after = (np.array(self.rows[(int(hour) + i) % HOURS]) for i in (0, 1))
        numbers = iter((before + (after - before) * (hour % 1)).tolist())
        values = {name: tuple(next(numbers) for _ in range(n)) for name, n in FIELDS.items()}
        return Record(**{name: v if len(v) > 1 else v[0] for name, v in values.items()})


def read_timecycle(data: bytes, name: str) -> list[Weather]:
    sections: list[tuple[Line, Weather]] = []
    title = ""
    for line in read_lines(data, name):
        if line.text.startswith(_HEADING):
            # A rule of bare slashes neither renames a section nor splits one.
            whole = not sections or len(sections[-1][1].rows) >= HOURS
            title = line.text.strip("/ \t") or title or "unnamed" * whole
        elif not line.text.startswith("//"):
            if title or not sections:
                sections.append((line, Weather(title, [])))
                title = ""
            words = line.words()
            if len(words) < _NUMBERS:
                raise line.error(f"has {len(words)} numbers, needs {_NUMBERS}")
            sections[-1][1].rows.append([real(word) for word in words[:_NUMBERS]])
    for line, weather in sections:
        if len(weather.rows) != HOURS:
            raise line.error(f"{weather.name!r} has {len(weather.rows)} hours, not {HOURS}")
    if not sections:
        raise ParseError(name, len(data), "has no weather")
    return [weather for _, weather in sections]


def write_timecycle(weathers: Mapping[str, Sequence[Mapping[str, Any]]]) -> bytes:
    lines = []
    for name, hours in weathers.items():
        lines.append(f"{_HEADING} {name}")
        for hour in hours:
            parts = [np.broadcast_to(hour.get(field, 0), n) for field, n in FIELDS.items()]
            lines.append(" ".join(f"{number:g}" for number in np.concatenate(parts)))
    return write_lines(lines)


def read_periods(data: bytes, name: str) -> list[Record]:
    lines = [line for line in read_lines(data, name) if not line.text.startswith("#")]
    return [PERIOD.read(line.words(), line) for line in lines if line.words()]


def write_periods(periods: Iterable[tuple[str, int, int]]) -> bytes:
    return write_lines(PERIOD.write(dict(zip(PERIOD.columns, p, strict=True))) for p in periods)


def period_at(periods: Iterable[Record], hour: float) -> Record | None:
    return next((p for p in periods if is_hour_in_range(hour, p.start, p.end)), None)

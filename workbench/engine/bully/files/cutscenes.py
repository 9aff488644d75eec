"""A cutscene's text files: its cast (`.inf`), subtitles (`.sub`) and camera (`.dat`)."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from workbench.engine.core.errors import ParseError
from workbench.engine.core.text import integer, read_lines, real, write_lines

#: The sections of a camera file, and the numbers on each of their lines, time first.
CAMERA_SECTIONS = {"field_of_view": 6, "roll": 6, "position": 12, "target": 12, "points": 3}
_SUBTITLE = re.compile(r"\{\s*([0-9]{1,9})\s*\}\s*\{\s*([0-9]{1,9})\s*\}\s*(.*)")


@dataclass(frozen=True)
class Cast:
    objects: list[str]
    #: The objects that have a set of facial weights.
    faces: list[str]


@dataclass(frozen=True)
class Subtitles:
    rate: float
    #: First frame, last frame, and a key into the localised text.
    lines: list[tuple[int, int, str]]


@dataclass(frozen=True)
class CameraTrack:
    sections: dict[str, list[tuple[float, ...]]]

    @property
    def length(self) -> float:
        """The time of the latest key, in seconds."""
        timed = [keys for name, keys in self.sections.items() if name != "points"]
        return max((key[0] for keys in timed for key in keys), default=0.0)


def read_cast(data: bytes, name: str) -> Cast:
    lines = list(read_lines(data, name))
    if not lines or not lines[0].text[0].isdigit():
        raise ParseError(name, 0, "does not start with a count")
    count = integer(lines[0].text)
    names = [line.text.lower() for line in lines[1 : 1 + count]]
    if len(names) < count:
        raise lines[0].error(f"counts {count} names, but {len(names)} follow")
    faces = [name[2:] for name in names if name.startswith("f_")]
    return Cast([name for name in names if not name.startswith("f_")], faces)


def write_cast(objects: Iterable[str], faces: Iterable[str] = ()) -> bytes:
    names = [*objects, *(f"f_{name}" for name in faces)]
    return write_lines([str(len(names)), *names])


def read_subtitles(data: bytes, name: str) -> Subtitles:
    rows = []
    for line in read_lines(data, name):
        if not (match := _SUBTITLE.fullmatch(line.text)):
            raise line.error("expected {start}{end}word")
        rows.append((int(match[1]), int(match[2]), match[3]))
    if not rows or real(rows[0][2]) <= 0:
        raise ParseError(name, 0, "does not start with a frame rate")
    return Subtitles(real(rows[0][2]), rows[1:])


def write_subtitles(lines: Iterable[tuple[int, int, str]], rate: float = 30) -> bytes:
    rows = [(1, 1, f"{rate:.3f}"), *lines]
    return write_lines(f"{{{start}}}{{{end}}}{word}" for start, end, word in rows)


def read_camera(data: bytes, name: str) -> CameraTrack:
    lines = read_lines(data, name)
    sections = {}
    for section, numbers in CAMERA_SECTIONS.items():
        block = []
        for line in lines:
            if line.text.startswith(";"):
                break
            block.append(line)
        else:
            raise ParseError(name, len(data), f"ends in its {section} section")
        if block and (count := integer(block[0].text)) != len(block) - 1:
            raise block[0].error(f"counts {count} keys, but {len(block) - 1} follow")
        for line in block[1:]:
            if len(line.words()) < numbers:
                raise line.error(f"has {len(line.words())} numbers, needs {numbers}")
        sections[section] = [tuple(map(real, line.words()[:numbers])) for line in block[1:]]
    return CameraTrack(sections)


def write_camera(**sections: Sequence[Sequence[float]]) -> bytes:
    """Keys by the names in `CAMERA_SECTIONS`; a short key is filled with zeros."""
    lines = []
    for section, numbers in CAMERA_SECTIONS.items():
        keys = [[*key, *[0] * (numbers - len(key))] for key in sections.get(section, ())]
        lines += [f"{len(keys)},", *(",".join(map(str, key)) + "," for key in keys), ";"]
    return write_lines(lines)

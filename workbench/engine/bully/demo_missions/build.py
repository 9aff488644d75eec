"""Compiles the demo missions into the archives that the game would ship them in."""

from pathlib import Path

from workbench.engine.bully.actions.cat_writer import write_cat
from workbench.engine.bully.actions.source import parse_source
from workbench.engine.bully.demo_missions import SOURCES, places
from workbench.engine.bully.files import cutscenes
from workbench.engine.bully.files.triggers import write_triggers
from workbench.engine.bully.game.files import CUTSCENES, PLACES, SCRIPTS, TREES
from workbench.engine.lua import compile_source, dump

#: Seconds, the eye, and the point looked at.
_ARRIVAL = (
    (0, (-18, -18, 9), (0, 30, 4)),
    (3, (10, -8, 5), (0, 30, 3)),
    (6, (1, -20, 2.2), (0, -15, 1.4)),
)
_ARRIVAL_SUBTITLES = ((10, 85, "A new school."), (95, 175, "The bell rang ten minutes ago."))


def _script(path: Path) -> bytes:
    return dump(compile_source(path.read_bytes(), f"@{path.name}"))


def _tree(path: Path) -> bytes:
    return write_cat(parse_source(path.read_bytes(), path.name))


def _cutscene() -> dict[str, bytes]:
    return {
        "arrival.inf": cutscenes.write_cast(["player"]),
        "arrival.sub": cutscenes.write_subtitles(_ARRIVAL_SUBTITLES),
        "arrival.dat": cutscenes.write_camera(
            field_of_view=[(0, 55)],
            position=[(time, *eye) for time, eye, _ in _ARRIVAL],
            target=[(time, *target) for time, _, target in _ARRIVAL],
        ),
    }


def files() -> dict[str, dict[str, bytes]]:
    """The entries of each archive."""
    return {
        SCRIPTS: {f"{p.stem}.lur": _script(p) for p in sorted(SOURCES.glob("scripts/*.lua"))},
        TREES: {f"{p.stem}.cat": _tree(p) for p in sorted(SOURCES.glob("trees/*.act"))},
        PLACES: {name: write_triggers(file) for name, file in places.FILES.items()},
        CUTSCENES: _cutscene(),
    }

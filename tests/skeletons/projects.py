"""Analysed projects for these tests."""

import re
import shutil
import sqlite3
from contextlib import closing

from demo.toolchain import GAME, build_executable
from tests.support import json_rows, run_workbench

RUNTIME = [GAME / name for name in ("main.cpp", "runtime.cpp", "type_info.cpp")]
SCHOOL = sorted(GAME.glob("school_*.cpp"))
HOSTILE = [
    *("../../escape", "C:\\evil\\", "CON", "con", "nul", "", " ", "7up", "x" * 4000, "x" * 4001),
    *("class", "None", "original", "int", "std", "skeleton", "Overload", "type_info", "_WIN32"),
    *("Pool<script>::Get", "<img src=x onerror=alert(1)>", "a|b`c``d", 'a"]; click x "y'),
    *("line\nbreak", "nul\0byte", "*/ #error", "trigraph??/", "\x1b[31m", "[a](http://b)", "``"),
    *(
        "Pédagogue",
        "学校::生徒",
        "a",
        "a::b",
        "a::b::c",
        "a_b",
        "A_B",
        "n::class::m",
        "n",
        "test_it",
    ),
    *("Twin", "Twin", "__init__", "</details>"),
]


def analysed(folder, binary):
    folder.mkdir(parents=True, exist_ok=True)
    run_workbench("-C", folder, "init")
    run_workbench("-C", folder, "--target", "game", "analyze", binary, "--backend", "builtin")
    return folder


def built(folder, sources, bits, named=True, **flags):
    runtime = [path for path in RUNTIME if path.exists()]
    binary = build_executable([*runtime, *sources], folder / "game.exe", bits, **flags)
    analysed(folder, binary)
    if named:
        run_workbench("-C", folder, "import", binary.with_suffix(".map"))
    return folder


def copied(project, tmp_path):
    return shutil.copytree(project, tmp_path / "project", ignore=shutil.ignore_patterns("skel*"))


def skeletons(project, *words):
    """The rows that the command prints, for files that have a class."""
    return [
        row for row in json_rows("-C", project, "skeletons", *words) if row["class"] is not None
    ]


def alter_index(project, *statements):
    """Each is SQL, or SQL and its parameters. Returns the last one's rows."""
    with closing(sqlite3.connect(project / "index/game/index.sqlite")) as db, db:
        return [db.execute(*([s] if isinstance(s, str) else s)).fetchall() for s in statements][-1]


def slot_names(table):
    """`void a::B::Hit(int) const [pure]` is ("a::B", "Hit", True)."""
    plain = (entry.replace("(anonymous namespace)::", "") for entry in table)
    found = (re.search(r"([\w:]+(?:<.*>)?)::(~?\w+)\(", entry) for entry in plain)
    return [
        (method[1], "~" if method[2][0] == "~" else method[2], "[pure]" in entry)
        for method, entry in zip(found, table, strict=True)
    ]


def rename_classes(project, names):
    """As if the executable's RTTI held these names."""
    (project / "index/game/names.tsv").unlink()
    classes = alter_index(project, "SELECT class_id FROM classes")
    update = "UPDATE classes SET name = ? WHERE class_id = ?"
    alter_index(project, *((update, (n, c)) for n, (c,) in zip(names, classes, strict=False)))

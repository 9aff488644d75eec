"""`workbench diff` on two builds of one program, judged by their link maps."""

import shutil
from pathlib import Path

import pytest

from demo.toolchain import GAME, build_executable
from tests.support import json_rows, refusal, run_workbench

SOURCES = [
    Path(__file__).parent / "programs" / "game.cpp",
    GAME / "runtime.cpp",
    GAME / "type_info.cpp",
]
CHANGED = {"Rewritten", "Warn", "Gravity", "Reward", "Spawn", "Bully::Grudge"}


def add_target(root, name, bits=32, flags=(), link=("/fixed",)):
    binary = build_executable(SOURCES, root / "build" / f"{name}.exe", bits, flags, link)
    run_workbench("-C", root, "analyze", binary, "--target", name, "--backend", "builtin")
    return binary.with_suffix(".map")


def stored_names(root, target):
    lines = (root / "index" / target / "names.tsv").read_text().splitlines()
    return {cells[1]: cells[0] for line in lines if line[0] != "#" and (cells := line.split("\t"))}


def two_builds(root, bits):
    """`disc` has the names of its map. Those of `patch` are kept from the index, as the answers."""
    run_workbench("-C", root, "init")
    run_workbench("-C", root, "--target", "disc", "import", add_target(root, "disc", bits))
    patch_map = add_target(root, "patch", bits, ["-DPATCHED"], ["/fixed", "/base:0x10000000"])
    run_workbench("-C", root, "--target", "patch", "import", patch_map)
    answers = stored_names(root, "patch")
    (root / "index" / "patch" / "names.tsv").unlink()
    return root, stored_names(root, "disc"), answers


@pytest.fixture(scope="module")
def x86(tmp_path_factory):
    return two_builds(tmp_path_factory.mktemp("x86"), 32)


@pytest.fixture(scope="module")
def x64(tmp_path_factory):
    return two_builds(tmp_path_factory.mktemp("x64"), 64)


@pytest.fixture
def project(x86, tmp_path):
    return Path(shutil.copytree(x86[0], tmp_path / "project"))


@pytest.mark.parametrize("builds", ["x86", "x64"])
def test_everything_is_matched_and_only_real_changes_count(request, builds):
    root, before, after = request.getfixturevalue(builds)
    rows = json_rows("-C", root, "diff", "disc", "patch")
    by_old = {row["old"]: row for row in rows}
    wanted = {"Score", "Lives", "Coins", "Mix", "Greet", "Actor::Health", "Actor::Armour", *CHANGED}
    wanted |= {"g_score", "g_lives", "g_coins", "Actor::`vftable'", "Bully::`vftable'"}
    assert {n: by_old[before[n]]["new"] for n in wanted} == {n: after[n] for n in wanted}
    assert {n for n in wanted if by_old[before[n]]["changed"]} == CHANGED | {"Bully::`vftable'"}
    assert all(0 < by_old[before[name]]["confidence"] <= 1 for name in wanted)
    assert by_old[before["Dropped"]]["new"] is by_old[before["Expel"]]["new"] is None
    assert by_old[before["Rewritten"]]["confidence"] < 0.9
    added = {row["new"] for row in rows if row["old"] is None and row["kind"] == "function"}
    assert added == {after[name] for name in ("Added", "Hire", "Bully::Taunt", "printf")}


def test_the_table_lists_what_is_new(x86):
    done = run_workbench("-C", x86[0], "diff", "disc", "patch")
    assert "Dropped" in done.stdout and "Reward" in done.stdout and "Greet" not in done.stdout
    assert "(6 changed), 5 only in disc, 4 only in patch" in done.stderr
    assert "Greet" in run_workbench("-C", x86[0], "diff", "disc", "patch", "--all").stdout


def test_names_are_carried_over_and_none_is_overwritten(x86, project):
    _, before, after = x86
    run_workbench("-C", project, "--target", "patch", "name", after["Greet"], "SayHello")
    run_workbench("-C", project, "--target", "patch", "name", after["Added"], "Lives")
    with (project / "index" / "disc" / "names.tsv").open("a") as names:
        names.write("Actor+0x4\thealth\tfield\tperson\tin points\nActor[1]\tShield\tslot\n")
        names.write("Bully+0xc\tgrudge\tfield\nBully[2]\tResent\tslot\n")
    done = run_workbench("-C", project, "diff", "disc", "patch", "--port-names")
    ported = stored_names(project, "patch")
    for name in ("Mix", "Score", "Actor::Armour", "g_coins"):
        assert ported[name] == after[name]
    assert ported["health"].endswith("+0x4") and ported["Shield"].endswith("[1]")
    assert "health\tfield\tperson\tin points" in (project / "index/patch/names.tsv").read_text()
    assert (ported["SayHello"], ported["Lives"]) == (after["Greet"], after["Added"])
    listed = {line.split()[0]: line for line in done.stdout.splitlines()}
    for name, reason in [
        ("Greet", "kept its name SayHello"),
        ("Dropped", "no counterpart"),
        ("Lives", f"the name is already at {after['Added']}"),
    ]:
        assert reason in listed[before[name]]
    assert "the class's layout changed" in listed["Bully+0xc"]
    assert "the class's vtable changed" in listed["Bully[2]"]
    assert not {"Greet", "Dropped", "grudge", "Resent"} & ported.keys()

    again = run_workbench("-C", project, "diff", "disc", "patch", "--port-names")
    assert "0 names ported" in again.stderr
    assert stored_names(project, "patch") == ported


def test_a_doubtful_match_carries_no_name(x86, project):
    rows = json_rows("-C", project, "diff", "disc", "patch", "--port-names")
    doubtful = {row["new"] for row in rows if row["confidence"] and row["confidence"] < 0.9}
    assert doubtful
    assert not doubtful & set(stored_names(project, "patch").values())


def test_a_build_matches_its_copy_whole(project):
    shutil.copytree(project / "index" / "disc", project / "index" / "copy")
    rows = json_rows("-C", project, "diff", "disc", "copy")
    assert rows and all(row["old"] == row["new"] and not row["changed"] for row in rows)


def test_bad_targets_get_one_line(project, x64):
    assert "no target 'steam' (there are: disc, patch)" in refusal(
        "-C", project, "diff", "disc", "steam"
    )
    assert "not disc twice" in refusal("-C", project, "diff", "disc", "disc")
    shutil.copytree(x64[0] / "index" / "disc", project / "index" / "wide")
    assert "32-bit build with a 64-bit" in refusal("-C", project, "diff", "disc", "wide")

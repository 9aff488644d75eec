"""Names, classes and script functions against the index."""

import pytest

from tests.support import run_workbench

FIELDS = {"id": (4, "int"), "area": (8, "float"), "colour": (20, "int"), "glazed": (24, "bool")}
SLOTS = ["~Tile", "Corners", "Grow(float)", "Grow(int)", "Paint", "Link"]
RIGHT = {"bases": ["Shape", "Labelled"], "size": 32, "fields": FIELDS, "slots": SLOTS}


def tile(**changes):
    return f"@original('Tile', **{RIGHT | changes!r})\nclass Tile: ..."


def test_a_true_class_agrees_in_everything(check):
    outcome = check(tile())
    assert (outcome.status, outcome.detail) == (
        "ok",
        "agrees in bases, size, 4 fields, slot count, order of 6 slots",
    )


@pytest.mark.parametrize(
    ("changes", "line"),
    [
        ({"bases": ["Shape"]}, "bases: original Shape, Labelled, recreation Shape"),
        ({"bases": ["Labelled", "Shape"]}, "bases: original Shape, Labelled, recreation Labelled"),
        ({"size": 36}, "size: original 0x20, recreation 0x24"),
        ({"fields": {"colour": (22, "int")}}, "field colour: original uses 4 bytes at +0x14"),
        ({"fields": {"colour": (32, "int")}}, "field colour: original ends at +0x20"),
        ({"fields": {"id": (12, "int")}}, "field id: original has a vtable pointer at +0xc"),
        ({"fields": {"id": (8, "int")}}, "field id: original has a float at +0x8"),
        ({"slots": 5}, "slots: original 6, recreation 5"),
        ({"slots": {4: "Link"}}, "slot 4: original has Paint, recreation has Link (the"),
        ({"slots": {2: "Grow(int)"}}, "slot 2: original has Grow, recreation has Grow(int) (the"),
        ({"slots": {9: "Fly"}}, "slot 9: original has none"),
    ],
)  # fmt: skip
def test_each_part_of_a_layout_can_be_wrong(check, changes, line):
    outcome = check(tile(**changes))
    assert outcome.status == "mismatch"
    assert outcome.explanation()[0].startswith(line)


def test_a_field_that_no_code_touches_is_not_counted_as_agreeing(check):
    assert check(tile(fields={"spare": (26, "short")})).detail.endswith(
        "no evidence for field spare"
    )


def test_a_field_must_be_where_the_analysts_named_it(check, project):
    with (project / "index" / "x86" / "names.tsv").open("a") as names:
        names.write("Tile+0x14\tm_colour\tfield\tperson\n")
    outcome = check(tile(fields={"colour": (16, "int")}), root=project)
    assert outcome.explanation() == ["field colour: original at +0x14, recreation 4 bytes at +0x10"]


def test_python_bases_must_be_bases_of_the_original(check):
    source = "@original('{}')\nclass Base: ...\n@original('{}')\nclass Derived(Base): ..."
    assert check(source.format("Shape", "Tile")).status == "ok"
    assert check(source.format("Tile", "Shape")).status == "mismatch"


@pytest.mark.parametrize(
    ("arguments", "status"),
    [
        ("'Tile::Paint'", "ok"),
        ("'Scale'", "ok"),
        ("'Tile::Paint', stub=True, signature='void()'", "stub"),
        ("'Tile::Pain'", "unknown"),
        ("'Tile::Pain', stub=True", "unknown"),
        ("'g_limit'", "unknown"),
        ("'Scale', signature='int(double)'", "unknown"),
        ("'Price', signature='int(int)', globals={'a.b': ('g_none', 'int')}", "unknown"),
        ("'Jump', script=True", "ok"),
        ("'moves.Duck', script=True", "ok"),
        ("'other.Duck', script=True", "unknown"),
        ("'jump', script=True", "unknown"),
        ("'Price', script=True", "unknown"),
    ],
)
def test_a_claim_must_name_something(check, arguments, status):
    assert check(f"@original({arguments})\ndef f(a): ...").status == status


def test_an_unknown_class_gets_a_suggestion(check):
    outcome = check("@original('Tiles', size=32)\nclass Tile: ...")
    assert (outcome.status, outcome.detail) == (
        "unknown",
        "unknown class 'Tiles'; did you mean Tile?",
    )


def test_a_python_skeleton_holds(project):
    run_workbench("-C", project, "skeletons", "--lang", "python", "-o", project / "classes")
    done = run_workbench("-C", project, "verify", project / "classes")
    assert "Tile  agrees in bases, size" in done.stdout

"""One bad record costs one class's details at most."""

import pytest

from tests.analysis.linked import Linked, altered
from tests.support import analysed

LESSON = "Lesson@school@@"


def poke(demo, symbol, offset, value):
    def change(pe):
        rva = int(demo.at(symbol), 16) + offset - pe.OPTIONAL_HEADER.ImageBase
        data = value if isinstance(value, bytes) else int(value, 16).to_bytes(4, "little")
        pe.set_bytes_at_rva(rva, data)

    return change


FAULTS = {
    "base count": lambda d: poke(d, f"??_R3Art{LESSON}", 8, "0x7fffffff"),
    "base array": lambda d: poke(d, f"??_R3Art{LESSON}", 12, "0xdeadbeef"),
    "hierarchy": lambda d: poke(d, f"??_R4Art{LESSON}", 16, "0x10"),
    "type descriptor": lambda d: poke(d, f"??_R4Art{LESSON}", 12, "0x0"),
    "own base": lambda d: poke(d, f"??_R2Art{LESSON}", 4, d.at(f"??_R1A@?0A@EA@Art{LESSON}")),
    "name": lambda d: poke(d, f"??_R0?AVArt{LESSON}", 12, b"?$?$"),
}


def shapes(game, without):
    rows = game.rows("list", "classes")
    return {row["name"]: row["bases"] for row in rows if row["address"] not in without}


@pytest.mark.parametrize("fault", FAULTS)
def test_the_class_is_reported_and_the_rest_is_unharmed(demo, tmp_path, fault):
    executable = altered(demo.executable, tmp_path, FAULTS[fault](demo))
    game = Linked(executable, analysed(tmp_path, executable))
    (problem,) = game.rows("list", "problems")
    assert "esson@school" in problem["message"]
    victim = {demo.at(f"??_R0?AVArt{LESSON}"), demo.at(f"??_7Art{LESSON}")}
    assert shapes(game, victim) == shapes(demo, victim)


def test_a_name_that_will_not_demangle_is_kept(demo, tmp_path):
    executable = altered(demo.executable, tmp_path, FAULTS["name"](demo))
    game = Linked(executable, analysed(tmp_path, executable))
    assert game.class_(".?AV?$?$esson@school@@")["bases"] == ["school::Lesson"]


def test_two_classes_that_derive_from_each_other(demo, tmp_path):
    change = poke(demo, f"??_R2{LESSON}", 4, demo.at(f"??_R1A@?0A@EA@Art{LESSON}"))
    executable = altered(demo.executable, tmp_path, change)
    game = Linked(executable, analysed(tmp_path, executable))
    assert "cyclic" in game.rows("list", "problems")[0]["message"]
    assert game.class_("school::Lesson")["bases"] == []
    assert game.class_("school::Prefect")["bases"] == ["school::Student", "school::Staff"]

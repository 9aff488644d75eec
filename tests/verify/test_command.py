"""`workbench verify` as it is typed, its record of passes, and the pytest helper."""

import subprocess
import sys

import pytest

from tests.support import json_rows, refusal, run_workbench
from workbench.claims import original, registry
from workbench.errors import WorkbenchError
from workbench.store.index import Index
from workbench.verify.collect import collect_claims
from workbench.verify.record import read_passes, valid_passes
from workbench.verify.testing import assert_verified

GRADES = '''from workbench.claims import original

BEST = 100

def clamp(value):
    return min(max(value, 0), BEST)

def unrelated():
    return 1

@original("ClampGrade", signature="int(int, int)", inputs={"bonus": [0], "points": range(-9, 200)})
def clamp_grade(points, bonus):
    """A grade."""
    return clamp(points + bonus)
'''


@pytest.fixture
def grades(project):
    (project / "grades.py").write_text(GRADES)
    return project / "grades.py"


def still_valid(project, tmp_path, source, build=None):
    """As the progress report asks, with neither executable nor index."""
    registry.clear()
    (tmp_path / "edited.py").write_text(source)
    with Index(project / "index" / "x86" / "index.sqlite") as index:
        build = build or index.sha256
    claims = collect_claims([tmp_path / "edited.py"])
    return [each.name for each in valid_passes(project / "index" / "x86", build, claims)]


def test_a_pass_states_cases_and_blocks(project, grades):
    done = run_workbench("verify", cwd=project)
    assert done.stdout == "verified      ClampGrade  5,000 cases reached 1 of 1 blocks (100%)\n"
    assert done.stderr == "1 verified\n"


def test_a_mismatch_exits_1_with_both_results(project, grades):
    grades.write_text(GRADES.replace("BEST = 100", "BEST = 99"))
    lines = run_workbench("verify", cwd=project, status=1).stdout.splitlines()
    assert lines[0].startswith("mismatch      ClampGrade") and lines[0].endswith("(grades.py:11)")
    assert [line.strip() for line in lines[1:]] == [
        "given points = 100",
        "given bonus = 0",
        "result: original 100, recreation 99",
    ]


def test_json_is_all_that_standard_output_holds(project, grades):
    grades.write_text(GRADES.replace("    return clamp(", "    print(end='.')\n    return clamp("))
    grades.write_text(grades.read_text() + "print('hello')\noriginal('Nothing')(unrelated)\n")
    rows = json_rows("verify", "--cases", 10, cwd=project, status=1)
    assert [(row["name"], row["status"], row["cases"]) for row in rows] == [
        ("Nothing", "unknown", None),
        ("ClampGrade", "verified", 10),
    ]
    assert rows[1]["address"].startswith("0x40")


def test_not_verified_fails_only_when_strict(project, grades):
    grades.write_text(GRADES + "original('ReadClock', signature='int()')(unrelated)\n")
    assert "not verified  ReadClock" in run_workbench("verify", cwd=project).stdout
    run_workbench("verify", "--strict", cwd=project, status=1)
    assert [each.name for each in read_passes(project / "index" / "x86")] == ["ClampGrade"]


def test_a_claim_is_checked_only_against_its_targets(project):
    claim = "original('Absent', targets=('x64', 'x8'))(lambda: 0)\n"
    (project / "other.py").write_text("from workbench.claims import original\n" + claim)
    assert "for other targets than x86" in run_workbench("verify", cwd=project).stderr
    run_workbench("verify", "--target", "x64", cwd=project, status=1)
    (project / "index" / "x64").rename(project / "index" / "x64-steam")
    run_workbench("verify", "--target", "x64-steam", cwd=project, status=1)


def test_a_pass_lapses_when_either_side_changes(project, grades, tmp_path_factory):
    run_workbench("verify", cwd=project)

    def after(old, new, **options):
        assert old in GRADES
        folder = tmp_path_factory.mktemp("edit")
        return still_valid(project, folder, GRADES.replace(old, new), **options)

    assert after("A grade.", "Other words.") == ["ClampGrade"]
    assert after("    return clamp(p", "\n    # why\n    return  clamp(p") == ["ClampGrade"]
    assert after("return 1", "return 2") == ["ClampGrade"]
    assert after("points + bonus", "points - bonus") == []
    assert after("max(value, 0)", "max(value, 1)") == []
    assert after("BEST = 100", "BEST = 99") == []
    assert after("range(-9, 200)", "range(-9, 300)") == []
    assert after("inputs=", "stub=True, inputs=") == []
    assert after("BEST", "BEST", build="0" * 64) == []


def test_a_pass_covers_the_methods_and_layout_of_its_class(project, tmp_path_factory):
    source = """from workbench.claims import original
class Base:
    def is_open(self): return not self.locked
@original("Wallet", fields={"cents": (0, "int"), "locked": (6, "bool"), "up": (8, "Wallet*")})
class Wallet(Base):
    def describe(self): return "a wallet"
    @original("Wallet::Available", signature="int(Wallet* this)")
    def available(self): return (self.up if self.up and self.up.is_open() else self).cents
"""
    (project / "wallet.py").write_text(source)
    run_workbench("verify", cwd=project)
    edits = [("a wallet", "a purse"), ("not self.locked", "True"), ("(6, ", "(7, ")]
    valid = [still_valid(project, tmp_path_factory.mktemp("e"), source.replace(*e)) for e in edits]
    assert valid == [["Wallet::Available"], [], []]


def test_a_short_run_earns_nothing_and_a_partial_run_keeps_the_rest(project, grades):
    folder = project / "index" / "x86"
    run_workbench("verify", "--cases", 1, cwd=project)
    assert read_passes(folder) == []
    run_workbench("verify", cwd=project)
    (project / "empty.py").touch()
    run_workbench("verify", "empty.py", cwd=project)
    assert len(read_passes(folder)) == 1
    grades.unlink()
    run_workbench("verify", cwd=project)
    assert read_passes(folder) == []


def test_the_first_format_of_the_record_opens_as_editors_save_it(tmp_path):
    text = "\ufeff# workbench verified, format 1\r\n"
    text += "name\taddress\tbuild\trecreation\tcases\tblocks_reached\tblocks\r\n\r\n"
    text += "CPed::Hit\t0x401000\t4f8dc460162407cf\t8220da018715b097\t5000\t3\t4\r\n"
    (tmp_path / "verified.tsv").write_bytes(text.encode())
    (found,) = read_passes(tmp_path)
    assert (found.name, found.address, found.cases, found.blocks) == (
        "CPed::Hit",
        0x401000,
        5000,
        4,
    )
    for line, cause in [
        ("<<<<<<< HEAD", "verified.tsv:1: a merge conflict"),
        ("CPed::Hit\tnowhere", "verified.tsv:1: expected name, address"),
        ("# workbench verified, format 2", "later release"),
    ]:
        (tmp_path / "verified.tsv").write_text(line)
        with pytest.raises(WorkbenchError, match=cause):
            read_passes(tmp_path)


def test_only_files_that_can_hold_claims_are_imported(project):
    files = {
        "game/__init__.py": "",
        "game/native.py": "from workbench.claims import original\n"
        "def native(f): return original(f.__name__, script=True)(f)",
        "game/moves/__init__.py": "",
        "game/moves/jump.py": "from ..native import native\n@native\ndef Jump(): ...",
        "game/window.py": "raise SystemExit('imported')",
        "math.py": "from game.native import native\n@native\ndef Duck(): ...",
        "test_game.py": "from workbench.claims import original\nraise SystemExit('imported')",
    }
    for name, text in files.items():
        (project / "src" / name).parent.mkdir(parents=True, exist_ok=True)
        (project / "src" / name).write_text(text)
    assert [row["name"] for row in json_rows("verify", cwd=project)] == ["Jump", "Duck"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("def broken(:", "grades.py:2: cannot be imported: SyntaxError"),
        ("import not_installed", "grades.py:2: cannot be imported: ModuleNotFoundError"),
        ("@original\ndef f(): ...", "grades.py:2: cannot be imported: TypeError: original takes"),
        ("original('\\udc80', script=True)(lambda: 0)", "invisible character"),
        ("@original('Tile', fields={'a': 4})\nclass T: ...", "grades.py:2: Tile: write the fields"),
        ("@original('T', fields={'a': (0, 'T')})\nclass T: ...", "a structure contains itself"),
        ("@original('Tile', fields={'a': (4, 'int'), 'b': (6, 'u8')})\nclass T: ...", "overlap"),
    ],
)
def test_bad_source_gets_one_line(project, grades, text, cause):
    grades.write_text("from workbench.claims import original\n" + text)
    assert cause in refusal("verify", cwd=project)


def test_bad_paths_get_one_line(project):
    assert "gone.py: no such file" in refusal("verify", "gone.py", cwd=project)
    assert "not a Python file" in refusal("verify", "workbench.toml", cwd=project)


def test_the_pytest_helper(project):
    right = original("Price", signature="int(unsigned)")(lambda item: 5 << (item & 3))
    wrong = original("Price", signature="int(unsigned)")(lambda item: 5 << min(item, 3))
    (outcome,) = assert_verified(right, project=project, cases=100)
    assert (outcome.status, outcome.cases) == ("verified", 100)
    with pytest.raises(AssertionError, match="given item = 4\n  result: original 5, recreation 40"):
        assert_verified(wrong, project=project)
    with pytest.raises(AssertionError, match="not verified: the original reads the processor"):
        assert_verified(original("ReadClock", signature="int()")(lambda: 0), project=project)
    with pytest.raises(AssertionError, match="carries no claim"):
        assert_verified(len, project=project)
    (project / "index" / "x86" / "index.sqlite").unlink()
    with pytest.raises(pytest.skip.Exception, match="has no index"):
        assert_verified(right, project=project)


def test_listing_claims_and_passes_needs_no_heavy_library():
    code = "import sys, workbench.verify.collect, workbench.verify.record; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"numpy", "unicorn", "iced_x86", "pefile", "sqlalchemy", "rich"} & set(loaded)


def test_no_cached_bytecode_can_hide_an_edit(project, grades, monkeypatch):
    monkeypatch.delenv("PYTHONDONTWRITEBYTECODE", raising=False)
    run_workbench("verify", "--cases", 1, cwd=project)
    assert not list(project.rglob("*.pyc"))

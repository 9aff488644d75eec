"""Recreations against the real Qt5Core.dll, as Microsoft's compiler built it."""

from pathlib import Path

import pytest

from tests import corpus
from tests.support import run_workbench

pytestmark = pytest.mark.corpus

SOURCE = (Path(__file__).parent / "recreations" / "qt_core.py").read_text()
SLIPS = {
    "QDate::isLeapYear": ("if year < 1 else", "if year < 0 else"),
    "QDate::isValid": ("month <= 12", "month < 12"),
    "QTime::isValid": ("millisecond < 1000", "millisecond <= 1000"),
    "qChecksum": ("crc ^= byte", "crc ^= byte if byte < 255 else 0"),
    "qstrnicmp": ('.decode("latin-1").lower()', '.lower().decode("latin-1")'),
    "qstrdup": ("None if text is None", "None if not text"),
    "QPoint::manhattanLength": ("+ abs(self.y)", "+ (abs(self.y) if self.x else self.y)"),
    "QSize::transpose": ("= self.height, self.width", "= max(self.height, -1), self.width"),
    "QRect::normalized": ("right - left + 1 < 0", "right - left < 0"),
    "QRect::contains(const QPoint&, bool) const": ("point.y <= bottom", "point.y < bottom"),
    "QLineF::angle": (
        "-(self.y2 - self.y1), self.x2 - self.x1",
        "self.y2 - self.y1, self.x2 - self.x1",
    ),
    "QLineF::fromPolar": ("-math.sin(turn) * length", "-math.sin(turn) * abs(length)"),
    "QLineF::length": ("self.x1, self.y2 - self.y1", "self.x1, abs(self.y2) - abs(self.y1)"),
}


@pytest.fixture(scope="module")
def qt(tmp_path_factory):
    try:
        binary = corpus.original("qt-core")
    except corpus.Unavailable as error:
        pytest.skip(str(error))
    root = tmp_path_factory.mktemp("qt")
    run_workbench("-C", root, "init")
    run_workbench("-C", root, "analyze", binary, "--target", "qt", "--backend", "builtin")
    return {"root": root, "target": "qt"}


def test_each_recreation_passes_and_each_slip_fails(check, qt):
    verdicts = {}
    for name, (right, wrong) in SLIPS.items():
        assert SOURCE.count(right) == 1
        sources = (SOURCE, SOURCE.replace(right, wrong))
        verdicts[name] = [check(source, name, **qt).status for source in sources]
    assert verdicts == {name: ["verified", "mismatch"] for name in SLIPS}

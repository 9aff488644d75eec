"""Functions of Qt 5.15's Qt5Core.dll, written from what its manual says that they do."""

import calendar
import math

from workbench.claims import original

# The manual leaves overflow undefined.
COORDINATES = range(-(1 << 29), 1 << 29)


@original("QDate::isLeapYear", signature="bool __cdecl(int)")
def is_leap_year(year):
    """There is no year 0, so 1 BC, written -1, is a leap year."""
    year = year + 1 if year < 1 else year
    return year % 4 == 0 and (year % 100 != 0 or year % 400 == 0)


@original("QDate::isValid", signature="bool __cdecl(int year, int month, int day)")
def is_valid_date(year, month, day):
    if year == 0 or not 1 <= month <= 12:
        return False
    return 1 <= day <= calendar.mdays[month] + (month == 2 and is_leap_year(year))


@original("QTime::isValid", signature="bool __cdecl(int, int, int, int)")
def is_valid_time(hour, minute, second, millisecond):
    return 0 <= hour < 24 and 0 <= minute < 60 and 0 <= second < 60 and 0 <= millisecond < 1000


@original("qChecksum", signature="unsigned short __cdecl(const char data[size], unsigned size)")
def checksum(data, size):
    """The CRC-16 of ISO 3309."""
    crc = 0xFFFF
    for byte in data:
        crc ^= byte
        for _ in range(8):
            crc = crc >> 1 ^ (0x8408 if crc & 1 else 0)
    return crc ^ 0xFFFF


@original(
    "qstrnicmp",
    signature="int __cdecl(const char* _Nullable, const char* _Nullable, unsigned)",
)
def compare_ignoring_case(left, right, length):
    """The texts are Latin-1. The manual gives only the sign; the size is the usual difference."""
    if left is None or right is None:
        return (left is not None) - (right is not None)
    folded = [(text + b"\0")[:length].decode("latin-1").lower() for text in (left, right)]
    return next((ord(a) - ord(b) for a, b in zip(*folded, strict=False) if a != b), 0)


@original("qstrdup", signature="char* __cdecl(const char* _Nullable)")
def duplicate(text):
    return None if text is None else bytes(text)


@original("QPoint", size=8, fields={"x": (0, "int"), "y": (4, "int")})
class Point:
    @original(
        "QPoint::manhattanLength",
        signature="int __thiscall(const QPoint* this)",
        inputs={"self": COORDINATES},
    )
    def manhattan_length(self):
        return abs(self.x) + abs(self.y)


@original("QSize", size=8, fields={"width": (0, "int"), "height": (4, "int")})
class Size:
    @original("QSize::transpose", signature="void __thiscall(QSize* this)")
    def transpose(self):
        self.width, self.height = self.height, self.width


@original(
    "QRect",
    size=16,
    fields={"left": (0, "int"), "top": (4, "int"), "right": (8, "int"), "bottom": (12, "int")},
)
class Rect:
    @original(
        "QRect::normalized",
        signature="QRect __thiscall(const QRect* this)",
        inputs={"self": COORDINATES},
    )
    def normalized(self):
        """The width is right - left + 1. Corners swap only where it is negative."""
        left, top, right, bottom = self.left, self.top, self.right, self.bottom
        if right - left + 1 < 0:
            left, right = right, left
        if bottom - top + 1 < 0:
            top, bottom = bottom, top
        return left, top, right, bottom

    @original(
        "QRect::contains(const QPoint&, bool) const",
        signature="bool __thiscall(const QRect* this, const QPoint& point, bool proper)",
        inputs={"self": COORDINATES},
    )
    def contains(self, point, proper):
        left, top, right, bottom = self.normalized()
        if proper:
            return left < point.x < right and top < point.y < bottom
        return left <= point.x <= right and top <= point.y <= bottom


@original(
    "QLineF",
    fields={"x1": (0, "double"), "y1": (8, "double"), "x2": (16, "double"), "y2": (24, "double")},
)
class Line:
    @original("QLineF::length", signature="double __thiscall(const QLineF* this)", tolerance=1e-15)
    def length(self):
        return math.hypot(self.x2 - self.x1, self.y2 - self.y1)

    @original("QLineF::angle", signature="double __thiscall(const QLineF* this)", tolerance=1e-12)
    def angle(self):
        """Counter-clockwise from three o'clock, with y growing downward, and under 360."""
        degrees = math.degrees(math.atan2(-(self.y2 - self.y1), self.x2 - self.x1))
        if degrees < 0:
            return 0.0 if math.isclose(degrees + 360, 360, rel_tol=1e-12) else degrees + 360
        return degrees

    @staticmethod
    @original(
        "QLineF::fromPolar",
        signature="QLineF __cdecl(double length, double angle)",
        inputs={"angle": lambda random: random.uniform(-720, 720), "length": range(-1000, 1000)},
        tolerance=1e-9,
    )
    def from_polar(length, angle):
        turn = math.radians(angle)
        return 0, 0, math.cos(turn) * length, -math.sin(turn) * length

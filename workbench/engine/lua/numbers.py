"""Numbers are 32-bit floats, held in Python floats."""

import math
import re
import struct

_F32 = struct.Struct("<f")
_SPACE = " \t\n\r\f\v"
_DECIMAL = re.compile(
    r"[-+]?(?:(?:\d+(?:\.\d*)?|\.\d+)(?:e[-+]?\d+)?|inf|infinity|nan)", re.A | re.I
)
_HEX = re.compile(r"[-+]?0x(?:[\da-f]+(?:\.[\da-f]*)?|\.[\da-f]+)(?:p[-+]?\d{1,9})?", re.A | re.I)

INT_MIN = -(1 << 31)
# The result of an invalid operation on x86 has its sign bit set.
INVALID = -math.nan


def f32(number: float) -> float:
    """The nearest 32-bit float; infinity past the largest."""
    try:
        rounded: float = _F32.unpack(_F32.pack(number))[0]
    except (OverflowError, struct.error):
        return math.inf if number > 0 else -math.inf
    return rounded


def parse_number(text: str) -> float | None:
    """The whole text as C's `strtod` reads it."""
    text = text.partition("\0")[0].strip(_SPACE)
    if _DECIMAL.fullmatch(text):
        return f32(float(text))
    if _HEX.fullmatch(text):
        try:
            return f32(float.fromhex(text))
        except OverflowError:
            return -math.inf if text[0] == "-" else math.inf
    return None


def format_number(number: float) -> str:
    if number != number and math.copysign(1, number) < 0:
        return "-nan"
    return f"{number:.10g}"


def to_int(number: float) -> int:
    """C's cast to `int` on x86: towards zero, and the lowest int when out of range."""
    return int(number) if INT_MIN < number < -INT_MIN else INT_MIN


def divide(dividend: float, divisor: float) -> float:
    if divisor:
        return dividend / divisor
    if dividend == 0:
        return INVALID
    return dividend * math.copysign(math.inf, divisor)

"""`string.format`, with the results of C's `printf` in a 32-bit program."""

import math
import re
from collections.abc import Iterator

from workbench.engine.lua.errors import LuaError
from workbench.engine.lua.library.arguments import c_string, int_at, number_at, text_at
from workbench.engine.lua.values import Values

_DIRECTIVE = re.compile(r"%%|%([-+ #0]*)([0-9]{0,2})(?:\.([0-9]{0,2}))?(.?)", re.DOTALL)
_QUOTED = {ord('"'): '\\"', ord("\\"): "\\\\", ord("\n"): "\\\n", 0: "\\000"}
_LONGEST_DIRECTIVE = 20
# Lua passes a string of this length through untouched, unless a precision cuts it.
_LONG_STRING = 100


def formatted_parts(arguments: Values) -> Iterator[str]:
    template = text_at(arguments, 1)
    done, number = 0, 1
    for directive in _DIRECTIVE.finditer(template):
        yield template[done : directive.start()]
        done = directive.end()
        if directive[0] == "%%":
            yield "%"
        else:
            number += 1
            yield _convert(directive, arguments, number)
    yield template[done:]


def _convert(directive: re.Match[str], arguments: Values, number: int) -> str:
    flags, width_text, precision_text, letter = directive.groups()
    if letter == "$" and len(flags + width_text) == 1:
        raise LuaError("obsolete option (d$) to `format'")
    if "0" <= letter <= "9":
        raise LuaError("invalid format (width or precision too long)")
    if len(directive[0]) > _LONGEST_DIRECTIVE:
        raise LuaError("invalid format (too long)")
    width = int(width_text or 0)
    precision = None if precision_text is None else int(precision_text or 0)
    match letter:
        case "d" | "i" | "o" | "u" | "x" | "X":
            text = _integer(number_at(arguments, number), flags, width, precision, letter)
        case "e" | "E" | "f" | "g" | "G":
            value = number_at(arguments, number)
            if math.isfinite(value):
                return str(directive[0] % value)
            text = _sign(math.copysign(1, value) < 0, flags) + format(abs(value), letter)
        case "c":
            text = chr(int_at(arguments, number) & 255)
        case "q":
            return f'"{text_at(arguments, number).translate(_QUOTED)}"'
        case "s":
            text = text_at(arguments, number)
            if precision is None and len(text) >= _LONG_STRING:
                return text
            text = c_string(text[:precision])
        case _:
            raise LuaError("invalid option to `format'")
    return c_string(text.ljust(width) if "-" in flags else text.rjust(width))


def _sign(is_negative: bool, flags: str) -> str:
    return "-" if is_negative else "+" if "+" in flags else " " if " " in flags else ""


def _integer(value: float, flags: str, width: int, precision: int | None, letter: str) -> str:
    if letter in "di":
        whole = int_at((value,), 1)
        prefix = _sign(whole < 0, flags)
    else:
        whole = int(value) & 0xFFFFFFFF if abs(value) < 1 << 63 else 0
        prefix = f"0{letter}" if "#" in flags and letter in "xX" and whole else ""
    figures = format(abs(whole), letter if letter in "oxX" else "d")
    if precision is not None:
        figures = figures.lstrip("0").zfill(precision)
    elif "0" in flags and "-" not in flags:
        figures = figures.zfill(width - len(prefix))
    if letter == "o" and "#" in flags and not figures.startswith("0"):
        prefix = "0"
    return prefix + figures

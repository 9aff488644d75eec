"""Models of the C runtime's common functions, in the "C" locale."""

import math
import re
import string
from collections.abc import Callable
from typing import Any, NamedTuple

from workbench.verify.behaviour.machine import Fault, Machine

TRUNCATED = 80


class Model(NamedTuple):
    signature: str
    function: Callable[..., Any]  # takes the machine, then the arguments
    arguments_in: str = ""  # "x87" or "sse", for the compiler's own helpers on x86


def _order(a: Any, b: Any) -> int:
    return int(a > b) - int(a < b)


def _fold_compare(machine: Machine, a: int, b: int, limit: int = 1 << 20) -> int:
    first, second = (machine.read_text(p, 1, min(limit, 1 << 20)).lower() + b"\0" for p in (a, b))
    return next((x - y for x, y in zip(first, second, strict=False) if x != y), 0)


def _put(machine: Machine, to: int, data: bytes, offset: int = 0) -> int:
    machine.store(to + offset, data)
    return to


def _fill(machine: Machine, to: int, byte: int, count: int) -> int:
    return _put(machine, to, bytes([byte & 255]) * len(machine.read(to, count)))


def _copy_padded(machine: Machine, to: int, source: int, count: int) -> int:
    return _put(machine, _fill(machine, to, 0, count), machine.read_text(source, 1, count))


def _copy_checked(machine: Machine, to: int, room: int, data: bytes) -> int:
    if len(data) > room:
        raise Fault("overflows a buffer, for which the runtime would end the program")
    machine.store(to, data)
    return 0


def _copy_some_checked(machine: Machine, to: int, room: int, source: int, count: int) -> int:
    text = machine.read_text(source, 1, min(count, room))
    if count == (1 << machine.bits) - 1 and len(text) == room > 0:  # _TRUNCATE
        return _copy_checked(machine, to, room, text[:-1] + b"\0") + TRUNCATED
    return _copy_checked(machine, to, room, text + b"\0")


def _found(start: int, index: int) -> int:
    return start + index if index >= 0 else 0


def _atoi(_machine: Machine, text: bytes) -> int:
    number = re.match(rb"\s*([-+]?\d+)", text)
    return min(max(int(number[1]), -(1 << 31)), (1 << 31) - 1) if number else 0


def _realloc(machine: Machine, old: int, size: int) -> int:
    kept = machine.read(old, min(machine.allocations.get(old, size), size)) if old else b""
    return _put(machine, machine.allocate(size), kept)


def _wide(machine: Machine, address: int) -> list[int]:
    return list(memoryview(machine.read_text(address, 2)).cast("H"))


def _log(function: Callable[[float], float]) -> Callable[[float], float]:
    return lambda x: function(x) if x else -math.inf


def _whole(function: Callable[[float], int]) -> Callable[[float], float]:
    return lambda x: math.copysign(function(x), x) if math.isfinite(x) else x


def _pow(x: float, y: float) -> float:
    try:
        return math.pow(x, y) if x or y >= 0 else math.inf
    except OverflowError:
        return -math.inf if x < 0 and y % 2 == 1 else math.inf


def _as_c(function: Callable[..., float]) -> Callable[..., float]:
    def call(_machine: Machine, *numbers: float) -> float:
        try:
            return function(*numbers)
        except ValueError:
            return math.nan
        except OverflowError:
            return math.inf

    return call


_COPY = Model("void*(void*, void*, size_t)", lambda m, to, at, n: _put(m, to, m.read(at, n)))
_ALLOCATE = Model("void*(size_t)", Machine.allocate)
_FREE = Model("void(void*)", lambda m, address: None)
_TWO_TEXTS = "int(const char*, const char*)"
_TWO_COUNTED = "int(void*, void*, size_t)"

MODELS = {
    "memcpy": _COPY,
    "memmove": _COPY,
    "memset": Model("void*(void*, int, size_t)", _fill),
    "memcmp": Model(_TWO_COUNTED, lambda m, a, b, n: _order(m.read(a, n), m.read(b, n))),
    "memchr": Model("void*(void*, u8, size_t)", lambda m, s, c, n: _found(s, m.read(s, n).find(c))),
    "strlen": Model("size_t(const char*)", lambda m, text: len(text)),
    "strnlen": Model("size_t(void*, size_t)", lambda m, s, n: len(m.read_text(s, 1, n))),
    "strcpy": Model("void*(void*, const char*)", lambda m, to, s: _put(m, to, s + b"\0")),
    "strncpy": Model("void*(void*, void*, size_t)", _copy_padded),
    "strcat": Model(
        "void*(void*, const char*)", lambda m, to, s: _put(m, to, s + b"\0", len(m.read_text(to)))
    ),
    "strcpy_s": Model(
        "int(void*, size_t, const char*)", lambda m, to, n, s: _copy_checked(m, to, n, s + b"\0")
    ),
    "strncpy_s": Model("int(void*, size_t, void*, size_t)", _copy_some_checked),
    "memcpy_s": Model(
        "int(void*, size_t, void*, size_t)",
        lambda m, to, room, at, n: _copy_checked(m, to, room, m.read(at, n)),
    ),
    "_strdup": Model("char*(const char*)", lambda m, text: text),
    "_isnan": Model("int(double)", lambda m, x: math.isnan(x)),
    "_finite": Model("int(double)", lambda m, x: math.isfinite(x)),
    "strcmp": Model(_TWO_TEXTS, lambda m, a, b: _order(a, b)),
    "strncmp": Model(
        _TWO_COUNTED, lambda m, a, b, n: _order(m.read_text(a, 1, n), m.read_text(b, 1, n))
    ),
    "_stricmp": Model("int(void*, void*)", _fold_compare),
    "_strnicmp": Model(_TWO_COUNTED, _fold_compare),
    "strchr": Model(
        "void*(void*, u8)", lambda m, s, c: _found(s, (m.read_text(s) + b"\0").find(c))
    ),
    "strrchr": Model(
        "void*(void*, u8)", lambda m, s, c: _found(s, (m.read_text(s) + b"\0").rfind(c))
    ),
    "strstr": Model("void*(void*, const char*)", lambda m, s, t: _found(s, m.read_text(s).find(t))),
    "wcslen": Model("size_t(void*)", lambda m, s: len(_wide(m, s))),
    "wcscmp": Model("int(void*, void*)", lambda m, a, b: _order(_wide(m, a), _wide(m, b))),
    "toupper": Model("int(int)", lambda m, c: c - 32 if 97 <= c <= 122 else c),
    "tolower": Model("int(int)", lambda m, c: c + 32 if 65 <= c <= 90 else c),
    "malloc": _ALLOCATE,
    "calloc": Model("void*(size_t, size_t)", lambda m, a, b: _fill(m, m.allocate(a * b), 0, a * b)),
    "realloc": Model("void*(void*, size_t)", _realloc),
    "free": _FREE,
    "_ftol": Model(
        "long long(double)", lambda m, x: int(x) if abs(x) < 1 << 63 else 1 << 63, "x87"
    ),
}
MODELS |= dict.fromkeys(("atoi", "atol"), Model("int(const char*)", _atoi))
MODELS |= dict.fromkeys(("abs", "labs"), Model("int(int)", lambda m, number: abs(number)))
# operator new and delete, single and array, x86 and x64
MODELS |= {f"??{op}@{tail}": _ALLOCATE for op in ("2", "_U") for tail in ("YAPAXI@Z", "YAPEAX_K@Z")}
MODELS |= {f"??{op}@{tail}": _FREE for op in ("3", "_V") for tail in ("YAXPAX@Z", "YAXPEAX@Z")}

# The runtime returns the character's class bits, not 1.
_UPPER, _LOWER, _DIGIT, _SPACE, _PUNCTUATION, _HEX = 1, 2, 4, 8, 0x10, 0x80
_MEMBERS = {
    _UPPER: string.ascii_uppercase,
    _LOWER: string.ascii_lowercase,
    _DIGIT: string.digits,
    _SPACE: string.whitespace,
    _PUNCTUATION: string.punctuation,
    _HEX: string.hexdigits,
}


def _classifier(mask: int) -> Model:
    bits = {ord(c): bit for bit, members in _MEMBERS.items() if bit & mask for c in members}
    return Model("int(int)", lambda m, character: bits.get(character, 0))


MODELS |= {
    "isupper": _classifier(_UPPER),
    "islower": _classifier(_LOWER),
    "isdigit": _classifier(_DIGIT),
    "isspace": _classifier(_SPACE),
    "ispunct": _classifier(_PUNCTUATION),
    "isxdigit": _classifier(_HEX),
    "isalpha": _classifier(_UPPER | _LOWER),
    "isalnum": _classifier(_UPPER | _LOWER | _DIGIT),
}

_OF_ONE: dict[str, Callable[..., float]] = {
    name: getattr(math, name)
    for name in ("sqrt", "sin", "cos", "tan", "asin", "acos", "atan", "exp", "fabs")
}
_OF_ONE |= {"log": _log(math.log), "log10": _log(math.log10)}
_OF_ONE |= {"floor": _whole(math.floor), "ceil": _whole(math.ceil), "trunc": _whole(math.trunc)}
_OF_TWO: dict[str, Callable[..., float]] = {"atan2": math.atan2, "fmod": math.fmod, "pow": _pow}
_OF_TWO |= {"hypot": math.hypot, "_hypot": math.hypot, "copysign": math.copysign}


def _math_models(name: str, function: Callable[..., float], count: int) -> dict[str, Model]:
    double, single = (f"{kind}({', '.join([kind] * count)})" for kind in ("double", "float"))
    call = _as_c(function)
    return {
        name: Model(double, call),
        f"{name}f": Model(single, call),
        f"_CI{name}": Model(double, call, "x87"),
        f"_libm_sse2_{name}_precise": Model(double, call, "sse"),
        f"__libm_sse2_{name}": Model(double, call, "sse"),
    }


for _count, _functions in ((1, _OF_ONE), (2, _OF_TWO)):
    for _name, _function in _functions.items():
        MODELS |= _math_models(_name, _function, _count)

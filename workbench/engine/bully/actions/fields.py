"""The typed fields of conditions and tracks. One declaration reads, writes and prints a field."""

from __future__ import annotations

import math
import operator
from collections.abc import Callable, Mapping
from struct import Struct
from typing import Any, Generic, TypeVar

from workbench.engine.bully.actions.records import Value
from workbench.engine.bully.hashes import name_hash

T = TypeVar("T")
Comparison = Callable[[float, float], bool]

_F32, _I32, _U32 = Struct("<f"), Struct("<i"), Struct("<I")
_TOLERANCE = 1e-5


def _equal(measured: float, wanted: float) -> bool:
    return abs(measured - wanted) <= _TOLERANCE


COMPARISONS: dict[str, Comparison] = {
    "eq": _equal,
    "ne": lambda measured, wanted: not _equal(measured, wanted),
    "lt": operator.lt,
    "gt": operator.gt,
    "le": lambda measured, wanted: measured < wanted or _equal(measured, wanted),
    "ge": lambda measured, wanted: measured > wanted or _equal(measured, wanted),
}


class Field(Generic[T]):
    """As a class attribute it reads as its default, until the instance has a value."""

    size = 4

    def __init__(self, offset: int, default: T) -> None:
        self.offset = offset
        self.default = default

    def __get__(self, instance: object, owner: type | None = None) -> T:
        return self.default

    def stored(self, values: Mapping[int, Value]) -> Value | None:
        """Flags can share a word, so a byte may have to be cut out of one."""
        value = values.get(self.offset)
        start = 0
        if value is None and self.size == 1:
            start = self.offset % 4
            value = values.get(self.offset - start)
        if isinstance(value, bytes):
            value = value[start : start + self.size]
            return value.ljust(self.size, b"\0") if value else None
        return value

    def read(self, values: Mapping[int, Value]) -> T:
        value = self.stored(values)
        return self.decode(value) if isinstance(value, bytes) else self.default

    def decode(self, content: bytes) -> T:
        return self.default

    def parse(self, word: str) -> Value:
        """What to store for a word of a source file. Raises ValueError."""
        raise ValueError

    def show(self, value: T) -> str:
        return str(value)


class Float(Field[float]):
    def __init__(self, offset: int, default: float = 0.0) -> None:
        super().__init__(offset, default)

    def decode(self, content: bytes) -> float:
        number: float = _F32.unpack(content)[0]
        return number if math.isfinite(number) else self.default

    def parse(self, word: str) -> Value:
        if not abs(number := float(word)) < 3.4e38:
            raise ValueError
        return _F32.pack(number)

    def show(self, value: float) -> str:
        shortest = (f"{value:.{digits}g}" for digits in (6, 7, 8, 9))
        return next(text for text in shortest if _F32.pack(float(text)) == _F32.pack(value))


class Int(Field[int]):
    def __init__(self, offset: int, default: int = 0) -> None:
        super().__init__(offset, default)

    def decode(self, content: bytes) -> int:
        return int.from_bytes(content, "little", signed=True)

    def parse(self, word: str) -> Value:
        if not -(1 << 31) <= (number := int(word)) < 1 << 31:
            raise ValueError
        return _I32.pack(number)


class Byte(Int):
    size = 1

    def decode(self, content: bytes) -> int:
        return content[0]

    def parse(self, word: str) -> Value:
        return bytes([int(word)])


class Flag(Field[bool]):
    size = 1

    def __init__(self, offset: int, default: bool = False) -> None:
        super().__init__(offset, default)

    def decode(self, content: bytes) -> bool:
        return content != b"\0"

    def parse(self, word: str) -> Value:
        return bytes([("no", "yes").index(word.lower())])

    def show(self, value: bool) -> str:
        return "yes" if value else "no"


class Hash(Field[int]):
    """A name. Some are stored as strings and only compared by hash."""

    def __init__(self, offset: int) -> None:
        super().__init__(offset, 0)

    def read(self, values: Mapping[int, Value]) -> int:
        value = values.get(self.offset)
        return name_hash(value) if isinstance(value, str) else super().read(values)

    def decode(self, content: bytes) -> int:
        return int.from_bytes(content, "little") & 0x7FFF_FFFF

    def parse(self, word: str) -> Value:
        return _U32.pack(parse_name(word))


class Text(Field[str]):
    def __init__(self, offset: int) -> None:
        super().__init__(offset, "")

    def read(self, values: Mapping[int, Value]) -> str:
        value = values.get(self.offset)
        return value if isinstance(value, str) else ""

    def parse(self, word: str) -> Value:
        word.encode("latin-1")
        return word


class Operator(Field[Comparison]):
    """The measured value goes on the left."""

    def __init__(self, offset: int) -> None:
        super().__init__(offset, _equal)

    def decode(self, content: bytes) -> Comparison:
        known = dict(enumerate(COMPARISONS.values()))
        return known.get(_I32.unpack(content)[0], lambda measured, wanted: False)

    def parse(self, word: str) -> Value:
        return _I32.pack(list(COMPARISONS).index(word.lower()))

    def show(self, value: Comparison) -> str:
        return next((name for name, test in COMPARISONS.items() if test is value), "?")


Fields = Mapping[str, Field[Any]]


def parse_name(word: str) -> int:
    """The hash of a name; `#1f2e3d4c` is a hash whose name is not known."""
    if not word.startswith("#"):
        return name_hash(word)
    if not 0 <= (number := int(word[1:], 16)) < 1 << 31:
        raise ValueError
    return number


def segment_hash(word: str) -> int:
    """Of a part of a path, which may be spelt as listings spell a name that is not known."""
    try:
        return parse_name(word)
    except ValueError:
        return name_hash(word)


def read_fields(fields: Fields, values: Mapping[int, Value]) -> dict[str, Any]:
    return {name: field.read(values) for name, field in fields.items()}

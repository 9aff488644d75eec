"""Byte layouts declared once, as data, for both reading and writing.

    PART = Struct(name=Chars(24), count=U16, points=Array("f4", "count", 3))
    part = PART.parse(data, "a.bin")
    data = PART.build({"name": "a", "points": [[0, 0, 1]]})

A count is a number, the name of an earlier field, a function of the fields so far, or an integer
layout that is stored just before the items. It is checked against the bytes left before anything
is allocated. A field that is left out when writing is zero or empty, or the length of what it
counts.
"""

import struct
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import DTypeLike

from workbench.engine.core.binary import ByteOrder, Reader, Writer
from workbench.engine.core.errors import ParseError


class Record:
    """The fields of a `Struct`, as attributes. It also sees those of the records around it."""

    __slots__ = ("__dict__", "_outer")

    def __init__(self, outer: "Record | None" = None, /, **fields: Any) -> None:
        self._outer = outer
        self.__dict__.update(fields)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_") or self._outer is None:
            raise AttributeError(name)
        return getattr(self._outer, name)

    def __repr__(self) -> str:
        return f"Record({vars(self)})"


class Layout(ABC):
    #: The fewest bytes that one value takes.
    least = 0
    default: Any = None

    @abstractmethod
    def decode(self, reader: Reader, scope: Record) -> Any: ...

    @abstractmethod
    def encode(self, writer: Writer, value: Any, scope: Record) -> None: ...

    def read(self, reader: Reader, **known: Any) -> Any:
        """One value; `known` adds outer fields for counts and conditions to use."""
        return self.decode(reader, Record(**known))

    def write(self, writer: Writer, value: Any, **known: Any) -> None:
        self.encode(writer, value, Record(**known))

    def parse(self, data: bytes, name: str, order: ByteOrder = "<", **known: Any) -> Any:
        return self.read(Reader(data, name, order), **known)

    def build(self, value: Any, order: ByteOrder = "<", **known: Any) -> bytes:
        writer = Writer(order)
        self.write(writer, value, **known)
        return bytes(writer.data)


class Number(Layout):
    """One value by a `struct` code, or a tuple of `length` of them."""

    def __init__(self, code: str, length: int | None = None) -> None:
        self.codecs = {order: struct.Struct(f"{order}{length or 1}{code}") for order in "<>"}
        self.least = self.codecs["<"].size
        self.single = length is None
        self.default = 0 if length is None else (0,) * length

    def decode(self, reader: Reader, scope: Record) -> Any:
        values = self.codecs[reader.order].unpack_from(reader.data, reader.skip(self.least))
        return values[0] if self.single else values

    def encode(self, writer: Writer, value: Any, scope: Record) -> None:
        writer.put(self.codecs[writer.order].pack(*((value,) if self.single else value)))


U8, U16, U32 = Number("B"), Number("H"), Number("I")
I8, I16, I32 = Number("b"), Number("h"), Number("i")
F32, BOOL = Number("f"), Number("?")
VEC2, VEC3, VEC4 = Number("f", 2), Number("f", 3), Number("f", 4)

Count: TypeAlias = int | str | Layout | Callable[[Record], int]


def _count(count: int | str | Callable[[Record], int], scope: Record) -> int:
    if isinstance(count, int):
        return count
    return int(getattr(scope, count) if isinstance(count, str) else count(scope))


class _Counted(Layout):
    default: Any = ()

    def __init__(self, count: Count, item_size: int) -> None:
        self.count = count
        if isinstance(count, Layout):
            self.least = count.least
        elif isinstance(count, int):
            self.least = count * item_size

    def read_count(self, reader: Reader, scope: Record) -> int:
        if isinstance(self.count, Layout):
            return int(self.count.decode(reader, scope))
        return _count(self.count, scope)

    def write_count(self, writer: Writer, length: int, scope: Record) -> None:
        if isinstance(self.count, Layout):
            self.count.encode(writer, length, scope)
        elif length != (expected := _count(self.count, scope)):
            raise ValueError(f"{length} items where the layout takes {expected}")


class Bytes(_Counted):
    def __init__(self, count: Count) -> None:
        super().__init__(count, 1)
        self.default = bytes(count if isinstance(count, int) else 0)

    def decode(self, reader: Reader, scope: Record) -> Any:
        return reader.take(self.read_count(reader, scope))

    def encode(self, writer: Writer, value: Any, scope: Record) -> None:
        self.write_count(writer, len(value), scope)
        writer.put(value)


class Array(_Counted):
    """A numpy array of `count` rows, each of shape `row`."""

    def __init__(self, dtype: DTypeLike, count: Count, *row: int) -> None:
        self.dtype = np.dtype(dtype)
        self.row = row
        super().__init__(count, self.dtype.itemsize * int(np.prod(row)))

    def decode(self, reader: Reader, scope: Record) -> Any:
        return reader.array(self.dtype, self.read_count(reader, scope), *self.row)

    def encode(self, writer: Writer, value: Any, scope: Record) -> None:
        rows = np.asarray(value if len(value) else [], self.dtype).reshape(-1, *self.row)
        self.write_count(writer, len(rows), scope)
        writer.put(rows.astype(self.dtype.newbyteorder(writer.order)).tobytes())


class Repeat(_Counted):
    """A list of `count` items."""

    def __init__(self, item: Layout, count: Count) -> None:
        super().__init__(count, item.least)
        self.item = item

    def decode(self, reader: Reader, scope: Record) -> Any:
        start = reader.offset
        count = self.read_count(reader, scope)
        if not 0 <= count * max(self.item.least, 1) <= reader.left:
            raise reader.error(f"a count of {count} with {reader.left} bytes left", start)
        return [self.item.decode(reader, scope) for _ in range(count)]

    def encode(self, writer: Writer, value: Any, scope: Record) -> None:
        self.write_count(writer, len(value), scope)
        for item in value:
            self.item.encode(writer, item, scope)


class Convert(Layout):
    """Another layout, seen through a pair of functions. `load` may raise ValueError."""

    def __init__(
        self, inner: Layout, load: Callable[[Any], Any], store: Callable[[Any], Any]
    ) -> None:
        self.inner, self.load, self.store = inner, load, store
        self.least = inner.least

    def decode(self, reader: Reader, scope: Record) -> Any:
        start = reader.offset
        try:
            return self.load(self.inner.decode(reader, scope))
        except ValueError as error:
            raise reader.error(str(error), start) from None

    def encode(self, writer: Writer, value: Any, scope: Record) -> None:
        self.inner.encode(writer, self.inner.default if value is None else self.store(value), scope)


class Text(Convert):
    """Latin-1 text of a counted length."""

    def __init__(self, count: Count) -> None:
        super().__init__(Bytes(count), lambda raw: raw.decode("latin-1"), _latin)


class Chars(Convert):
    """A fixed field of text, read up to its first NUL."""

    def __init__(self, size: int) -> None:
        super().__init__(Bytes(size), before_nul, lambda text: _latin(text).ljust(size, b"\0"))


def _latin(text: str) -> bytes:
    return text.encode("latin-1")


def before_nul(raw: bytes) -> str:
    return raw.partition(b"\0")[0].decode("latin-1")


class Const(Layout):
    """A magic number or a version: anything else is refused."""

    def __init__(self, inner: Layout, value: Any) -> None:
        self.inner, self.default, self.least = inner, value, inner.least

    def decode(self, reader: Reader, scope: Record) -> Any:
        start = reader.offset
        if (found := self.inner.decode(reader, scope)) != self.default:
            raise reader.error(f"found {found!r}, expected {self.default!r}", start)
        return found

    def encode(self, writer: Writer, value: Any, scope: Record) -> None:
        self.inner.encode(writer, value, scope)


class Default(Layout):
    """Another layout, with what to write when the field is left out."""

    def __init__(self, inner: Layout, value: Any) -> None:
        self.inner, self.default, self.least = inner, value, inner.least

    def decode(self, reader: Reader, scope: Record) -> Any:
        return self.inner.decode(reader, scope)

    def encode(self, writer: Writer, value: Any, scope: Record) -> None:
        self.inner.encode(writer, value, scope)


class Choice(Layout):
    """The layout that a function of the earlier fields picks; None picks nothing at all."""

    def __init__(self, pick: Callable[[Record], Layout | None]) -> None:
        self.pick = pick

    def decode(self, reader: Reader, scope: Record) -> Any:
        layout = self.pick(scope)
        return None if layout is None else layout.decode(reader, scope)

    def encode(self, writer: Writer, value: Any, scope: Record) -> None:
        if (layout := self.pick(scope)) is not None:
            layout.encode(writer, layout.default if value is None else value, scope)


class When(Choice):
    """Present only if the condition holds; otherwise None."""

    def __init__(self, condition: Callable[[Record], object], inner: Layout) -> None:
        super().__init__(lambda scope: inner if condition(scope) else None)


class Flagged(Layout):
    """One byte, then the value unless that byte is zero; otherwise None."""

    least = 1

    def __init__(self, inner: Layout) -> None:
        self.inner = inner

    def decode(self, reader: Reader, scope: Record) -> Any:
        return self.inner.decode(reader, scope) if BOOL.decode(reader, scope) else None

    def encode(self, writer: Writer, value: Any, scope: Record) -> None:
        BOOL.encode(writer, value is not None, scope)
        if value is not None:
            self.inner.encode(writer, value, scope)


class Struct(Layout):
    """Named fields in order, after those of `bases`. Written from a mapping or a `Record`."""

    def __init__(self, *bases: "Struct", **fields: Layout) -> None:
        self.fields: dict[str, Layout] = {}
        for base in bases:
            self.fields |= base.fields
        self.fields |= fields
        self.least = sum(layout.least for layout in self.fields.values())
        self.default = {}

    def decode(self, reader: Reader, scope: Record) -> Any:
        record = Record(scope)
        values = vars(record)
        for name, layout in self.fields.items():
            try:
                values[name] = layout.decode(reader, record)
            except ParseError as error:
                raise ParseError(error.file, error.offset, f"{name}: {error.cause}") from None
        return record

    def encode(self, writer: Writer, value: Any, scope: Record) -> None:
        given = dict(value if isinstance(value, Mapping) else vars(value))
        if unknown := given.keys() - self.fields.keys():
            raise ValueError(f"no such fields: {sorted(unknown)}")
        for name, layout in self.fields.items():
            count = layout.count if isinstance(layout, _Counted) else None
            if isinstance(count, str) and count in self.fields and name in given:
                given.setdefault(count, len(given[name]))
        record = Record(scope, **{n: given.get(n, f.default) for n, f in self.fields.items()})
        for name, layout in self.fields.items():
            layout.encode(writer, vars(record)[name], record)

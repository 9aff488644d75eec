"""`.col` collision files. The tags are GTA's; the layout is not."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from workbench.engine.core.binary import Reader, Writer
from workbench.engine.core.layout import (
    F32,
    I32,
    U8,
    U16,
    U32,
    VEC3,
    Array,
    Bytes,
    Chars,
    Choice,
    Const,
    Convert,
    Default,
    Layout,
    Record,
    Repeat,
    Struct,
    When,
)
from workbench.engine.core.transform import Floats

UNITS_PER_METRE = 128


def _low_bits(bits: int) -> Layout:
    """The game keeps only this many bits of a count, as a signed number."""

    def load(word: int) -> int:
        low = word & (1 << bits) - 1
        return 0 if low >> bits - 1 else low

    def store(count: int) -> int:
        if load(count) != count:
            raise ValueError(f"the game cannot read a count of {count} here")
        return count

    return Convert(I32, load, store)


class _Triangles(Layout):
    """Rows of three indices and a surface, in words whose size and number go by the version."""

    count = _low_bits(16)
    least = 4
    default = ()

    @staticmethod
    def _words(scope: Record, first_bytes: bytes) -> tuple[str, int]:
        if scope.version >= 3:
            return "u2", 6 if scope.version == scope.flags == 3 else 4
        marked = first_bytes[0x12:0x14] == b"\xff\xff" and first_bytes[0x0F] != 0
        return "u4", 5 if scope.version or marked else 4

    def decode(self, reader: Reader, scope: Record) -> NDArray[np.int64]:
        count = self.count.read(reader)
        start = reader.offset
        word, words = self._words(scope, reader.peek(20))
        rows = reader.array(word, count, words)[:, :4].astype(np.int64)
        rows[:, 3] &= 0xFF
        if count and (highest := rows[:, :3].max()) >= len(scope.vertices):
            raise reader.error(f"a triangle uses vertex {highest} of {len(scope.vertices)}", start)
        return rows

    def encode(self, writer: Writer, value: Any, scope: Record) -> None:
        word, words = self._words(scope, b"")
        rows = np.pad(np.reshape(value, (-1, 4)), ((0, 0), (0, words - 4)))
        Array(word, self.count, words).write(writer, rows)


class _IfItStarts(Layout):
    """An optional part, known by its first four bytes."""

    def __init__(self, magic: bytes, **fields: Layout) -> None:
        self.magic = magic
        self.part = Struct(magic=Const(Bytes(4), magic), **fields)

    def decode(self, reader: Reader, scope: Record) -> Any:
        return self.part.decode(reader, scope) if reader.peek(4) == self.magic else None

    def encode(self, writer: Writer, value: Any, scope: Record) -> None:
        if value is not None:
            self.part.encode(writer, value, scope)


def _metres(units: NDArray[Any]) -> Floats:
    return np.asarray(units / UNITS_PER_METRE)


def _metres_of_floats(rows: Floats) -> Floats:
    if not (np.abs(rows[:, :3]) < 1e6).all():
        raise ValueError("a vertex is not a usable number")
    return _metres(np.trunc(rows[:, :3] * UNITS_PER_METRE))


_FIXED_VERTICES = Convert(
    Array("i2", I32, 3), _metres, lambda metres: np.round(np.multiply(metres, UNITS_PER_METRE))
)
_FLOAT_VERTICES = Convert(
    Array("f4", I32, 4), _metres_of_floats, lambda m: np.pad(np.reshape(m, (-1, 3)), (0, 1))[:-1]
)
_BOX = Struct(minimum=VEC3, padding=Bytes(4), maximum=VEC3, more_padding=Bytes(4))
_SPHERE = Struct(centre=VEC3, radius=F32)
_SURFACE = Struct(surface=U8, piece=U8, unused=Bytes(2))
_NAMED = Struct(name=Chars(20), id=I32)
HEADERS = {
    b"COL3": Struct(Struct(version=Default(U16, 4), flags=Default(U16, 1)), _NAMED),
    b"COL2": Struct(Struct(version=U32), _NAMED),
    b"COLL": _NAMED,
}
BODY = Struct(
    bounds=Struct(_SPHERE, _BOX),
    spheres=Repeat(Struct(_SPHERE, _SURFACE), _low_bits(8)),
    lines=Repeat(Bytes(32), _low_bits(8)),
    boxes=Repeat(Struct(_BOX, _SURFACE), _low_bits(8)),
    vertices=Choice(lambda r: _FIXED_VERTICES if r.version else _FLOAT_VERTICES),
    padding=When(lambda r: r.version and r.vertices is not None and len(r.vertices) % 2, Bytes(2)),
    triangles=_Triangles(),
    tree=_IfItStarts(U32.build(0xEF5DCB33), box=_BOX, nodes=Array("u1", I32, 12)),
    links=_IfItStarts(b"LIMK", count=I32, data=Bytes(lambda r: 12 * len(r.triangles))),
)


@dataclass(frozen=True)
class Chunk:
    """One model, whose body is parsed only when it is wanted."""

    tag: str
    #: Empty when the model goes by its id.
    name: str
    id: int
    version: int
    flags: int
    _reader: Reader
    _start: int

    def body(self) -> Record:
        """The fields of `BODY`, with the vertices in metres."""
        self._reader.seek(self._start)
        body: Record = BODY.read(self._reader, version=self.version, flags=self.flags)
        self._reader.expect_end()
        numbers = [n for box in body.boxes for n in (*box.minimum, *box.maximum)]
        numbers += [n for ball in body.spheres for n in (*ball.centre, ball.radius)]
        if not all(abs(number) < 1e6 for number in numbers):
            raise self._reader.error("a box or a sphere has an impossible size", self._start)
        return body


def read_col(data: bytes, name: str) -> Iterator[Chunk]:
    reader = Reader(data, name)
    while (tag := reader.peek(4)) in (*HEADERS, b"PATH"):
        reader.skip(4)
        chunk = reader.window(U32.read(reader))
        if tag != b"PATH":
            header = HEADERS[tag].read(chunk, version=0, flags=1)
            about = (header.name, header.id, header.version, header.flags)
            yield Chunk(tag.decode(), *about, chunk, chunk.offset)
    # The game takes any other tag for an archive's padding, which a file cannot begin with.
    if any(tag) and (reader.offset == 0 or len(tag) < 4):
        raise reader.error(f"found {tag!r}, expected COL3, COL2 or COLL")


def write_col(header: Mapping[str, Any], body: Mapping[str, Any], tag: bytes = b"COL3") -> bytes:
    """One chunk; a file is chunks joined together."""
    head = HEADERS[tag].build(header)
    stored = HEADERS[tag].parse(head, "", version=0, flags=1)
    return tag + Bytes(U32).build(
        head + BODY.build(body, version=stored.version, flags=stored.flags)
    )

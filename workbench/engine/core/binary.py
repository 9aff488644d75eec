"""A cursor over bytes that never reads, or allocates, past their end."""

import math
import struct
from typing import Any, Literal

import numpy as np
from numpy.typing import DTypeLike, NDArray

from workbench.engine.core.errors import ParseError

ByteOrder = Literal["<", ">"]


class Reader:
    """Offsets always count from the start of the file, in a `window` too."""

    def __init__(self, data: bytes, name: str, order: ByteOrder = "<") -> None:
        self.data = data
        self.name = name
        self.order: ByteOrder = order
        self.offset = 0
        self.end = len(data)

    @property
    def left(self) -> int:
        return self.end - self.offset

    def error(self, cause: str, offset: int | None = None) -> ParseError:
        return ParseError(self.name, self.offset if offset is None else offset, cause)

    def skip(self, size: int) -> int:
        """Pass `size` bytes and return where they start."""
        start = self.offset
        if size < 0:
            raise self.error(f"negative size {size}")
        if size > self.end - start:
            raise self.error(f"needs {size} bytes, only {self.left} left")
        self.offset = start + size
        return start

    def seek(self, offset: int) -> None:
        if not 0 <= offset <= self.end:
            raise self.error(f"points to {offset:#x}, past the end at {self.end:#x}")
        self.offset = offset

    def align(self, multiple: int) -> None:
        self.skip(-self.offset % multiple)

    def take(self, size: int) -> bytes:
        return self.data[self.skip(size) : self.offset]

    def peek(self, size: int) -> bytes:
        """Up to `size` bytes, without moving."""
        return self.data[self.offset : min(self.offset + size, self.end)]

    def unpack(self, codes: str) -> tuple[Any, ...]:
        """Values by the `struct` module's codes, in the reader's byte order."""
        codes = self.order + codes
        return struct.unpack_from(codes, self.data, self.skip(struct.calcsize(codes)))

    def integer(self, code: str) -> int:
        value: int = self.unpack(code)[0]
        return value

    def array(self, dtype: DTypeLike, *shape: int) -> NDArray[Any]:
        """An array in native byte order; read-only, as it may share the file's memory."""
        if min(shape) < 0:
            raise self.error(f"negative count {min(shape)}")
        native = np.dtype(dtype)
        count = math.prod(shape)
        start = self.skip(count * native.itemsize)
        stored = np.frombuffer(self.data, native.newbyteorder(self.order), count, start)
        return stored.astype(native, copy=False).reshape(shape)

    def window(self, size: int) -> "Reader":
        """A reader of the next `size` bytes alone; this one moves past them."""
        part = Reader(self.data, self.name, self.order)
        part.offset = self.skip(size)
        part.end = self.offset
        return part

    def expect_end(self, *, zeros: bool = False) -> None:
        """Nothing is left, or with `zeros` nothing but the padding that an archive adds."""
        padding = self.data.count(0, self.offset, self.end) if zeros else 0
        if self.left != padding:
            raise self.error(f"{self.left} bytes are left over")


class Writer:
    def __init__(self, order: ByteOrder = "<") -> None:
        self.data = bytearray()
        self.order: ByteOrder = order

    def put(self, data: bytes) -> None:
        self.data += data

    def pack(self, codes: str, *values: object) -> None:
        self.data += struct.pack(self.order + codes, *values)

    def align(self, multiple: int) -> None:
        self.data += bytes(-len(self.data) % multiple)

"""The NIF container: typed blocks that refer to each other and to a table of strings."""

from collections.abc import Iterator, Mapping
from itertools import accumulate
from typing import Any

from workbench.engine.bully.files.nif_blocks import BLOCKS, HEADER, PREAMBLE, REFS
from workbench.engine.core.binary import ByteOrder, Reader
from workbench.engine.core.errors import ParseError
from workbench.engine.core.layout import Record


class Nif:
    """Blocks are decoded when they are asked for, so a bad one spoils only what needs it."""

    def __init__(self, data: bytes, name: str) -> None:
        self.name = name
        self._reader = reader = Reader(data, name)
        preamble = PREAMBLE.read(reader)
        reader.order = self.order = "<" if preamble.little_endian else ">"
        header = HEADER.read(reader, blocks=preamble.blocks)
        if (header.types >= len(header.type_names)).any():
            raise reader.error("a block has a type that the header does not name", PREAMBLE.least)
        self.types: list[str] = [header.type_names[kind] for kind in header.types.tolist()]
        self.strings: list[str] = header.strings
        self._sizes: list[int] = header.sizes.tolist()
        self._offsets = list(accumulate(self._sizes, initial=reader.offset))
        self._decoded: dict[int, Record] = {}
        for index, end in enumerate(self._offsets[1:]):
            if end > len(data):
                raise self.error(index, f"needs {self._sizes[index]} bytes, past the file's end")
        try:
            self.roots = self._read_roots(self._offsets[-1])
        except ParseError:
            if not self._skip_stray_byte():
                raise

    def _read_roots(self, offset: int) -> list[int]:
        self._reader.seek(offset)
        roots: list[int] = REFS.read(self._reader)
        if len(roots) > len(self.types) or not all(-1 <= r < len(self.types) for r in roots):
            raise self._reader.error("the list of root blocks is corrupt", offset)
        return [root for root in roots if root >= 0] or [0][: len(self.types)]

    def _skip_stray_byte(self) -> bool:
        """Four of the game's dictionaries have one byte too many between two blocks."""
        try:
            self.roots = self._read_roots(self._offsets[-1] + 1)
        except ParseError:
            return False
        first_bad = next((index for index, _ in self.faults()), len(self.types))
        self._offsets[first_bad:] = [offset + 1 for offset in self._offsets[first_bad:]]
        return first_bad < len(self.types) and not any(self.faults())

    def error(self, index: int, cause: str, offset: int | None = None) -> ParseError:
        at = self._offsets[index] if offset is None else offset
        return ParseError(self.name, at, f"block {index} ({self.types[index]}): {cause}")

    def block(self, index: int) -> Record:
        if index not in self._decoded:
            self._reader.seek(self._offsets[index])
            window = self._reader.window(self._sizes[index])
            try:
                record = BLOCKS[self.types[index]].read(window)
                window.expect_end()
            except ParseError as error:
                raise self.error(index, error.cause, error.offset) from None
            self._decoded[index] = record
        return self._decoded[index]

    def faults(self) -> Iterator[tuple[int, ParseError]]:
        """The blocks of known types that do not decode to exactly their size."""
        for index, kind in enumerate(self.types):
            try:
                if kind in BLOCKS:
                    self.block(index)
            except ParseError as error:
                yield index, error

    def type_of(self, owner: int, index: int) -> str | None:
        """The type of the block that block `owner` refers to, if it refers to one."""
        if not -1 <= index < len(self.types):
            raise self.error(owner, f"refers to block {index} of {len(self.types)}")
        return self.types[index] if index >= 0 else None

    def follow(self, owner: int, index: int, *types: str) -> Record:
        if (found := self.type_of(owner, index)) not in types:
            raise self.error(owner, f"refers to {found or 'nothing'}, expected {types[0]}")
        return self.block(index)

    def string(self, owner: int, index: int) -> str:
        if not -1 <= index < len(self.strings):
            raise self.error(owner, f"refers to string {index} of {len(self.strings)}")
        return self.strings[index] if index >= 0 else ""


class NifWriter:
    def __init__(self) -> None:
        self.blocks: list[tuple[str, dict[str, Any]]] = []
        self._strings: dict[str, int] = {}

    def string(self, text: str) -> int:
        return self._strings.setdefault(text, len(self._strings))

    def add(self, kind: str, fields: Mapping[str, Any] | None = None, **more: Any) -> int:
        self.blocks.append((kind, {**(fields or {}), **more}))
        return len(self.blocks) - 1

    def build(self, roots: list[int], order: ByteOrder = "<") -> bytes:
        names = list(dict.fromkeys(kind for kind, _ in self.blocks))
        bodies = [BLOCKS[kind].build(fields, order) for kind, fields in self.blocks]
        header = {
            "type_names": names,
            "types": [names.index(kind) for kind, _ in self.blocks],
            "sizes": list(map(len, bodies)),
            "longest_string": max(map(len, self._strings), default=0),
            "strings": list(self._strings),
        }
        preamble = PREAMBLE.build({"little_endian": order == "<", "blocks": len(bodies)})
        head = preamble + HEADER.build(header, order, blocks=len(bodies))
        return head + b"".join(bodies) + REFS.build(roots, order)

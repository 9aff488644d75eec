"""Reads an index.

Reading goes straight to the sqlite3 driver: importing SQLAlchemy takes longer than any query.
"""

import sqlite3
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self, TypeVar

from workbench import facts
from workbench.errors import WorkbenchError

if TYPE_CHECKING:
    from workbench.binary.image import Image

FORMAT = 1
TABLE_OF = {
    facts.Base: "bases",
    facts.Chunk: "chunks",
    facts.Class: "classes",
    facts.Construction: "constructions",
    facts.Field: "fields",
    facts.FieldAccess: "accesses",
    facts.Function: "functions",
    facts.Global: "globals",
    facts.Import: "imports",
    facts.LuaBinding: "lua",
    facts.Method: "methods",
    facts.Problem: "problems",
    facts.Ref: "refs",
    facts.Section: "sections",
    facts.Slot: "slots",
    facts.String: "strings",
    facts.Symbol: "symbols",
    facts.VTable: "vtables",
    facts.VirtualCall: "virtual_calls",
}

Fact = TypeVar("Fact", bound=tuple[Any, ...])


class Index:
    def __init__(self, path: Path) -> None:
        self.path = path
        if not path.is_file():
            raise WorkbenchError(f"{path}: no index yet; run `workbench analyze BINARY`")
        # An index is never changed, only replaced, so it needs no locks.
        self._db = sqlite3.connect(f"{path.absolute().as_uri()}?immutable=1", uri=True)
        ((version,),) = self.rows("PRAGMA user_version")
        if version > FORMAT:
            raise WorkbenchError(f"{path}: index format {version} needs a newer workbench")
        self.meta: dict[str, str] = dict(self.rows("SELECT key, value FROM meta"))
        self.sha256 = self.meta["sha256"]
        self.bits = int(self.meta["bits"])
        self.pointer_size = self.bits // 8
        self.base = int(self.meta["base"])

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._db.close()

    def rows(self, sql: str, *parameters: object) -> list[Any]:
        try:
            return self._db.execute(sql, parameters).fetchall()
        except sqlite3.DatabaseError as error:
            cause = f"not a usable index ({error}); run `workbench analyze` again"
            raise WorkbenchError(f"{self.path}: {cause}") from error

    def select(self, record: type[Fact], clause: str = "", *parameters: object) -> list[Fact]:
        """Records of one kind: `select(Ref, 'WHERE "to" = ?', address)`. Booleans are 0 or 1."""
        found = self.rows(f"SELECT * FROM {TABLE_OF[record]} {clause}", *parameters)
        return [tuple.__new__(record, row) for row in found]

    def first(self, record: type[Fact], clause: str, *parameters: object) -> Fact | None:
        return next(iter(self.select(record, f"{clause} LIMIT 1", *parameters)), None)

    def function_at(self, address: int) -> facts.Function | None:
        """The function that starts at the address, or holds it."""
        if exact := self.first(facts.Function, "WHERE address = ?", address):
            return exact
        chunk = self.first(facts.Chunk, "WHERE address <= ? ORDER BY address DESC", address)
        if chunk is None or address >= chunk.address + chunk.size:
            return None
        return self.first(facts.Function, "WHERE address = ?", chunk.function)

    @cached_property
    def sections(self) -> list[facts.Section]:
        return self.select(facts.Section)

    def read(self, address: int, size: int) -> bytes:
        """Bytes of the executable, without loading all of it."""
        for section in self.sections:
            if 0 <= (start := address - section.address) < section.file_size:
                with self._db.blobopen("executable", "data", 1, readonly=True) as blob:
                    blob.seek(section.file_offset + start)
                    return blob.read(min(size, section.file_size - start))
        return b""

    def image(self) -> "Image":
        from workbench.binary.image import Image

        ((data,),) = self.rows("SELECT data FROM executable")
        return Image(data, self.meta["binary"])

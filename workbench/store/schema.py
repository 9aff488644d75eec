"""The index's tables. Each takes its columns from the record in `facts` that it stores."""

from types import NoneType
from typing import Any, get_args, get_type_hints

from sqlalchemy import Boolean, Column, Index, Integer, LargeBinary, MetaData, Table, Text, text

from workbench import facts

metadata = MetaData()


def _column(name: str, hint: Any, is_key: bool) -> Column[Any]:
    kinds = get_args(hint) or (hint,)
    sql_type = Boolean if bool in kinds else Integer if int in kinds else Text
    return Column(name, sql_type, primary_key=is_key, nullable=NoneType in kinds)


def _table(name: str, record: type, key: str = "", indexed: str = "") -> Table:
    columns = [_column(f, hint, f in key.split()) for f, hint in get_type_hints(record).items()]
    indexes = [Index(f"{name}_by_{column}", column) for column in indexed.split()]
    return Table(name, metadata, *columns, *indexes, sqlite_with_rowid=" " not in key)


meta = Table("meta", metadata, Column("key", Text, primary_key=True), Column("value", Text))
# The file itself, so that disassembly and emulation see the very bytes that were analysed.
executable = Table("executable", metadata, Column("data", LargeBinary, nullable=False))

sections = _table("sections", facts.Section)
imports = _table("imports", facts.Import, key="address")
symbols = _table("symbols", facts.Symbol, indexed="address name")
functions = _table("functions", facts.Function, key="address", indexed="thunk_target")
chunks = _table("chunks", facts.Chunk, indexed="address function")
refs = _table("refs", facts.Ref, indexed="to function")
strings = _table("strings", facts.String, key="address")
globals_ = _table("globals", facts.Global, key="address")
lua = _table("lua", facts.LuaBinding, key="table_address position", indexed="function")
classes = _table("classes", facts.Class, key="class_id", indexed="name")
bases = _table("bases", facts.Base, key="class_id position", indexed="base_id")
vtables = _table("vtables", facts.VTable, key="address", indexed="class_id")
slots = _table("slots", facts.Slot, key="vtable slot", indexed="function")
# Nine slots in ten are inherited, and naming a function needs only the others.
Index("defining_slots_by_function", slots.c.function, sqlite_where=text("defines"))
methods = _table("methods", facts.Method, key="function", indexed="class_id")
constructions = _table("constructions", facts.Construction, indexed="class_id")
accesses = _table("accesses", facts.FieldAccess, indexed="offset function")
fields = _table("fields", facts.Field, key="class_id offset")
virtual_calls = _table("virtual_calls", facts.VirtualCall, indexed="slot function")
problems = _table("problems", facts.Problem)

"""The table library: manual section 5.4."""

from workbench.engine.lua.errors import ArgumentError
from workbench.engine.lua.library.arguments import (
    Library,
    function_at,
    int_at,
    optional,
    table_at,
    text_at,
)
from workbench.engine.lua.library.sorting import sort_table
from workbench.engine.lua.numbers import f32, to_int
from workbench.engine.lua.values import Function, Result, Table, Value, is_true, to_number, to_text

LIBRARY = Library()


def _size_field(table: Table) -> int | None:
    if "n" not in table.hash or (number := to_number(table.hash["n"])) is None:
        return None
    return size if (size := to_int(number)) >= 0 else None


def size_of(table: Table) -> int:
    """The field `n`, else the size that was last recorded, else the count up to the first nil."""
    if (size := _size_field(table)) is not None:
        return size
    return table.filled() if table.size is None else table.size


def _set_size(table: Table, size: int) -> None:
    if _size_field(table) is None:
        table.size = size if size >= 0 else None
    else:
        table.hash["n"] = f32(size)


@LIBRARY
def getn(me: Function, *arguments: Value) -> Result:
    return f32(size_of(table_at(arguments, 1)))


@LIBRARY
def setn(me: Function, *arguments: Value) -> Result:
    _set_size(table_at(arguments, 1), int_at(arguments, 2))
    return ()


def _shift(me: Function, table: Table, targets: range) -> None:
    """Fills each target from the index that follows it in the range."""
    get, put, step = table.hash.get, table.set, targets.step
    for index in me.machine.budget.pace(targets):
        put(f32(index), get(index + step))


@LIBRARY
def insert(me: Function, *arguments: Value) -> Result:
    table = table_at(arguments, 1)
    size = size_of(table) + 1
    position = size if len(arguments) == 2 else int_at(arguments, 2)
    _set_size(table, max(size, position))
    if position < size:
        _shift(me, table, range(size, position, -1))
    table.set(f32(position), arguments[min(len(arguments), 3) - 1])
    return ()


@LIBRARY
def remove(me: Function, *arguments: Value) -> Result:
    table = table_at(arguments, 1)
    size = size_of(table)
    position = int_at(arguments, 2, size)
    if size == 0:
        return ()
    _set_size(table, size - 1)
    removed = table.hash.get(position)
    if position < size:
        _shift(me, table, range(position, size))
    table.set(f32(size), None)
    return removed


@LIBRARY
def concat(me: Function, *arguments: Value) -> Result:
    separator = text_at(arguments, 2, "")
    first, last = int_at(arguments, 3, 1), int_at(arguments, 4, 0)
    table = table_at(arguments, 1)
    texts = []
    for index in me.machine.budget.pace(range(first, (last or size_of(table)) + 1)):
        if (text := to_text(table.hash.get(index))) is None:
            raise ArgumentError(1, "table contains non-strings")
        texts.append(text)
    me.machine.budget.allocate(sum(map(len, texts)) + len(separator) * len(texts))
    return separator.join(texts)


@LIBRARY
def foreach(me: Function, *arguments: Value) -> Result:
    table, function = table_at(arguments, 1), function_at(arguments, 2)
    entry = table.next(None, me.machine.budget)
    while entry:
        if (result := me.machine.call_for_one(function, *entry)) is not None:
            return result
        entry = table.next(entry[0], me.machine.budget)
    return ()


@LIBRARY
def foreachi(me: Function, *arguments: Value) -> Result:
    table, function = table_at(arguments, 1), function_at(arguments, 2)
    for index in range(1, size_of(table) + 1):
        result = me.machine.call_for_one(function, f32(index), table.hash.get(index))
        if result is not None:
            return result
    return ()


@LIBRARY
def sort(me: Function, *arguments: Value) -> Result:
    machine, table = me.machine, table_at(arguments, 1)
    function = None if optional(arguments, 2) is None else function_at(arguments, 2)

    def precedes(left: Value, right: Value) -> bool:
        return is_true(machine.call_for_one(function, left, right))

    sort_table(table, size_of(table), precedes if function else machine.less, machine.budget)
    return ()

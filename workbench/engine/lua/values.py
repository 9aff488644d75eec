"""Lua's values as Python objects.

nil is None, a boolean a bool, a number a float that fits 32 bits, and a string a str with one
character for each byte. The other types are the classes here.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from numbers import Real
from typing import TYPE_CHECKING, Any, TypeAlias

from workbench.engine.lua.errors import OperationError
from workbench.engine.lua.numbers import f32, format_number, parse_number
from workbench.engine.lua.traversal import Traversal

if TYPE_CHECKING:
    from greenlet import greenlet

    from workbench.engine.lua.budget import Budget
    from workbench.engine.lua.machine import Machine
    from workbench.engine.lua.routine import Routine


class _BooleanKey:
    """Stands for a boolean among a table's keys, where Python would take True for 1."""

    def __init__(self, value: bool) -> None:
        self.value = value


_BOOLEAN_KEYS = (_BooleanKey(False), _BooleanKey(True))


class Table:
    """Subscripts are raw, with no metamethods, and take Python's ints too.

    Translated code reads `hash`, and overwrites its entries, directly. Adding and removing
    go through `set`, which keeps the two caches right.
    """

    __slots__ = ("__weakref__", "_filled", "_traversal", "hash", "metatable", "size")

    def __init__(self, content: Mapping[Any, Any] | Iterable[Any] | None = None) -> None:
        self.hash: dict[Any, Value] = {}
        self.metatable: Table | None = None
        # What table.setn recorded.
        self.size: int | None = None
        self._filled = 0
        self._traversal: Traversal | None = None
        if content is not None:
            entries = content.items() if isinstance(content, Mapping) else enumerate(content, 1)
            for key, value in entries:
                self[key] = value

    def __getitem__(self, key: object) -> Value:
        return self.get(to_value(key))

    def __setitem__(self, key: object, value: object) -> None:
        self.set(to_value(key), to_value(value))

    # Without this, Python would iterate by subscripting from 0 for ever.
    __iter__ = None

    def get(self, key: Value) -> Value:
        return self.hash.get(_BOOLEAN_KEYS[key] if type(key) is bool else key)

    def set(self, key: Value, value: Value) -> None:
        slot: object = key
        if type(key) is not str:
            if type(key) is bool:
                slot = _BOOLEAN_KEYS[key]
            elif key is None or key != key:
                raise OperationError(f"table index is {'nil' if key is None else 'NaN'}")
        if value is not None:
            if self._traversal is not None and slot not in self.hash:
                self._traversal.is_complete, self._traversal.has_grown = False, True
            self.hash[slot] = value
        else:
            self.hash.pop(slot, None)
            if type(key) is float and 1 <= key <= self._filled:
                self._filled = int(key) - 1

    def filled(self) -> int:
        """How many of the keys 1, 2, 3... come before the first nil."""
        count = self._filled
        while count + 1.0 in self.hash:
            count += 1
        self._filled = count
        return count

    def sequence(self) -> list[Value]:
        return [self.hash[index] for index in range(1, self.filled() + 1)]

    def items(self) -> Iterator[tuple[Value, Value]]:
        for slot, value in list(self.hash.items()):
            yield slot.value if type(slot) is _BooleanKey else slot, value

    def next(self, key: Value, budget: Budget) -> tuple[Value, Value] | None:
        """The entry after `key`, or the first one for nil."""
        if self._traversal is None:
            self._traversal = Traversal()
        slot: Any = _BOOLEAN_KEYS[key] if type(key) is bool else key
        slot = self._traversal.after(slot, self.hash, budget)
        if slot is None:
            return None
        return slot.value if type(slot) is _BooleanKey else slot, self.hash[slot]

    def take_apart(self) -> tuple[dict[Any, Value], list[Any]]:
        """Empties the table for the collector. Gives the entries, and the keys of a traversal."""
        entries, order = self.hash.copy(), self._traversal.keys if self._traversal else []
        self.hash.clear()
        self._traversal, self._filled = None, 0
        return entries, order

    def put_together(self, entries: Iterable[tuple[Any, Value]], order: Iterable[Any]) -> None:
        self.hash.update(entries)
        self._traversal = Traversal(order)
        self._traversal.has_grown = True


class Cell:
    """A local variable that closures share."""

    __slots__ = ("value",)

    def __init__(self, value: Value) -> None:
        self.value = value


class Function:
    """A Lua closure or, with no `routine`, a native.

    `call(me, *arguments)` takes the function itself first, and returns its one result bare or
    any other number of results as a tuple. That first parameter is always named `me`: by it,
    Lua's stack is read off Python's, and needs no upkeep.
    """

    __slots__ = ("__weakref__", "call", "cells", "env", "machine", "routine")

    def __init__(
        self,
        call: Callable[..., Any],
        machine: Machine,
        env: Table,
        routine: Routine | None = None,
        cells: tuple[Cell, ...] = (),
    ) -> None:
        self.call = call
        self.machine = machine
        self.env = env
        self.routine = routine
        self.cells = cells


class Coroutine:
    """Its greenlet never refers to it, so that dropping the last reference frees both."""

    __slots__ = ("__weakref__", "depth", "function", "globals", "greenlet", "status")

    def __init__(self, function: Function) -> None:
        self.function = function
        self.globals = function.machine.globals
        self.greenlet: greenlet | None = None
        self.status = "suspended"
        self.depth = 0

    def close(self) -> None:
        """Ends a suspended coroutine without running any more of it."""
        if self.status == "suspended":
            self.status = "dead"
            self.greenlet = None


class Userdata:
    """What `newproxy` makes: nothing but a metatable."""

    __slots__ = ("__weakref__", "metatable")

    def __init__(self, metatable: Table | None = None) -> None:
        self.metatable = metatable


@dataclass(frozen=True, slots=True)
class LightUserdata:
    """An opaque number from the host, such as a name's hash."""

    value: int


Value: TypeAlias = (
    bool | float | str | Table | Function | Coroutine | Userdata | LightUserdata | None
)
Values: TypeAlias = tuple[Value, ...]
Result: TypeAlias = Value | Values

_TYPE_NAMES: dict[type, str] = {
    type(None): "nil",
    bool: "boolean",
    float: "number",
    str: "string",
    Table: "table",
    Function: "function",
    Coroutine: "thread",
    Userdata: "userdata",
    LightUserdata: "userdata",
}


def type_name(value: Value) -> str:
    return _TYPE_NAMES[type(value)]


def is_true(value: Value) -> bool:
    return value is not None and value is not False


def raw_equal(left: Value, right: Value) -> bool:
    return type(left) is type(right) and left == right


def to_number(value: Value) -> float | None:
    if type(value) is float:
        return value
    return parse_number(value) if type(value) is str else None


def to_text(value: Value) -> str | None:
    if type(value) is str:
        return value
    return format_number(value) if type(value) is float else None


def to_value(thing: Any) -> Value:
    """A host's value as Lua holds it. No other Python object ever gets into a script."""
    kind = type(thing)
    if kind is float or kind is int:
        return f32(thing)
    if kind in _TYPE_NAMES:
        value: Value = thing
        return value
    if isinstance(thing, Real):
        return f32(float(thing))
    if isinstance(thing, str):
        return str.__str__(thing)
    # numpy's booleans are neither bool nor Real.
    if getattr(thing, "shape", None) == ():
        return to_value(thing.item())
    raise TypeError(f"Lua has no value for a {kind.__name__}")


def metamethod(value: Value, event: str) -> Value:
    if (type(value) is Table or type(value) is Userdata) and value.metatable is not None:
        return value.metatable.hash.get(event)
    return None

"""The basic functions: manual section 5.1, but for those that load code."""

import re
from string import ascii_lowercase, digits

from workbench.engine.lua.errors import ArgumentError, LimitExceeded, LuaError
from workbench.engine.lua.library.arguments import (
    Library,
    any_at,
    c_string,
    check_room,
    int_at,
    optional,
    table_at,
    text_at,
)
from workbench.engine.lua.library.table import size_of
from workbench.engine.lua.machine import Machine
from workbench.engine.lua.numbers import f32, to_int
from workbench.engine.lua.operations import DEEPEST_NESTED_CALL
from workbench.engine.lua.stack import level_at, locate
from workbench.engine.lua.values import (
    Function,
    LightUserdata,
    Result,
    Table,
    Userdata,
    Value,
    Values,
    is_true,
    metamethod,
    raw_equal,
    to_number,
    to_text,
    type_name,
)

LIBRARY = Library()

_INTEGER = re.compile(r"\s*([-+]?)([0-9a-z]+)\s*", re.ASCII)
_DIGITS = digits + ascii_lowercase
# The game is a 32-bit program.
_LARGEST_UNSIGNED = (1 << 32) - 1


@LIBRARY
def print_(me: Function, *arguments: Value) -> Result:
    machine = me.machine
    convert = machine.index(machine.globals, "tostring")
    for number, value in enumerate(arguments):
        if (text := to_text(machine.call_for_one(convert, value))) is None:
            raise LuaError("`tostring' must return a string to `print'")
        machine.budget.allocate(len(text))
        machine.write("\t" * (number > 0) + c_string(text))
    machine.write("\n")
    return ()


@LIBRARY
def type_(me: Function, *arguments: Value) -> Result:
    return type_name(any_at(arguments, 1))


@LIBRARY
def tostring(me: Function, *arguments: Value) -> Result:
    value = any_at(arguments, 1)
    if (text := to_text(value)) is not None:
        return text
    if value is None or isinstance(value, bool):
        return "nil" if value is None else "true" if value else "false"
    if (handler := metamethod(value, "__tostring")) is not None:
        return me.machine.call_for_one(handler, value)
    address = value.value if isinstance(value, LightUserdata) else me.machine.serial(value)
    return f"{type_name(value)}: 0x{address:08x}"


@LIBRARY
def tonumber(me: Function, *arguments: Value) -> Result:
    if (base := int_at(arguments, 2, 10)) == 10:
        return to_number(any_at(arguments, 1))
    text = c_string(text_at(arguments, 1))
    if not 2 <= base <= len(_DIGITS):
        raise ArgumentError(2, "base out of range")
    if not (found := _INTEGER.fullmatch(text.lower())):
        return None
    sign, figures = found.groups()
    figures = figures.removeprefix("0x") if base == 16 else figures
    if not figures or max(figures) > _DIGITS[base - 1]:
        return None
    # As strtoul does: too large a number saturates, and a negative one wraps around.
    number = int(figures.lstrip("0")[:40] or "0", base)
    if number > _LARGEST_UNSIGNED:
        return f32(_LARGEST_UNSIGNED)
    return f32(-number & _LARGEST_UNSIGNED if sign == "-" else number)


@LIBRARY
def assert_(me: Function, *arguments: Value) -> Result:
    if not is_true(value := any_at(arguments, 1)):
        raise LuaError(c_string(text_at(arguments, 2, "assertion failed!")))
    return value


@LIBRARY
def error(me: Function, *arguments: Value) -> Result:
    level, value = int_at(arguments, 2, 1), any_at(arguments, 1)
    if level == 0 or (text := to_text(value)) is None:
        raise LuaError(value, level=None)
    raise LuaError(text, level)


def _protected(machine: Machine, call: Values) -> Values | LuaError:
    try:
        return machine.call(*call)
    except LimitExceeded:
        raise
    except LuaError as caught:
        locate(caught)
        return caught
    except RecursionError:
        return LuaError("stack overflow", level=None)


@LIBRARY
def pcall(me: Function, *arguments: Value) -> Result:
    any_at(arguments, 1)
    outcome = _protected(me.machine, arguments)
    if isinstance(outcome, LuaError):
        return False, outcome.with_traceback(None).value
    return True, *outcome


@LIBRARY
def xpcall(me: Function, *arguments: Value) -> Result:
    handler = any_at(arguments, 2)
    outcome = _protected(me.machine, arguments[:1])
    if not isinstance(outcome, LuaError):
        return True, *outcome
    # An error in the handler goes to the handler.
    for _ in range(DEEPEST_NESTED_CALL if type(handler) is Function else 0):
        outcome = _handle(outcome, me.machine, handler)
        if not isinstance(outcome, LuaError):
            return False, outcome[0] if outcome else None
    return False, "error in error handling"


def _handle(handled_error: LuaError, machine: Machine, handler: Value) -> Values | LuaError:
    """The stack reader knows this frame by its parameter, and shows the error's levels here."""
    return _protected(machine, (handler, handled_error.value))


@LIBRARY
def getmetatable(me: Function, *arguments: Value) -> Result:
    value = any_at(arguments, 1)
    if (shown := metamethod(value, "__metatable")) is not None:
        return shown
    return value.metatable if isinstance(value, Table | Userdata) else None


@LIBRARY
def setmetatable(me: Function, *arguments: Value) -> Result:
    table, metatable = table_at(arguments, 1), optional(arguments, 2)
    if len(arguments) < 2 or not (metatable is None or isinstance(metatable, Table)):
        raise ArgumentError(2, "nil or table expected")
    if metamethod(table, "__metatable") is not None:
        raise LuaError("cannot change a protected metatable")
    table.metatable = metatable
    if metatable and "__mode" in metatable.hash:
        me.machine.collector.has_work = True
    return table


def _function_or_level(arguments: Values) -> Function:
    if isinstance(function := optional(arguments, 1), Function):
        return function
    if (number := int_at(arguments, 1, 1)) < 0:
        raise ArgumentError(1, "level must be non-negative")
    if (level := level_at(number)) is None:
        raise ArgumentError(1, "invalid level")
    if level.function is None:
        raise LuaError(f"no function environment for tail call at level {number}")
    return level.function


def _environment(function: Function) -> Table:
    return function.env if function.routine else function.machine.globals


@LIBRARY
def getfenv(me: Function, *arguments: Value) -> Result:
    env = _environment(_function_or_level(arguments))
    return env.hash.get("__fenv", env)


@LIBRARY
def setfenv(me: Function, *arguments: Value) -> Result:
    env = table_at(arguments, 2)
    function = _function_or_level(arguments)
    if "__fenv" in _environment(function).hash:
        raise LuaError("`setfenv' cannot change a protected environment")
    if to_number(arguments[0]) == 0:
        me.machine.globals = env
    elif function.routine:
        function.env = env
    else:
        raise LuaError("`setfenv' cannot change environment of given function")
    return ()


@LIBRARY
def rawequal(me: Function, *arguments: Value) -> Result:
    return raw_equal(any_at(arguments, 1), any_at(arguments, 2))


@LIBRARY
def rawget(me: Function, *arguments: Value) -> Result:
    table = table_at(arguments, 1)
    any_at(arguments, 2)
    # Given too many arguments, Lua 5.0 uses the last ones, here and in rawset.
    return table.get(arguments[-1])


@LIBRARY
def rawset(me: Function, *arguments: Value) -> Result:
    table = table_at(arguments, 1)
    any_at(arguments, 2)
    any_at(arguments, 3)
    table.set(arguments[-2], arguments[-1])
    return table


@LIBRARY
def next_(me: Function, *arguments: Value) -> Result:
    return table_at(arguments, 1).next(optional(arguments, 2), me.machine.budget)


@LIBRARY
def pairs(me: Function, *arguments: Value) -> Result:
    return me.machine.globals.hash.get("next"), table_at(arguments, 1), None


@LIBRARY
def ipairs(me: Function, *arguments: Value) -> Result:
    """In Lua 5.0 it is its own iterator."""
    table = table_at(arguments, 1)
    if len(arguments) == 1:
        return me.machine.globals.hash.get("ipairs"), table, 0.0
    index = f32((to_number(arguments[1]) or 0) + 1)
    value = table.hash.get(to_int(index))
    return () if value is None else (index, value)


@LIBRARY
def unpack(me: Function, *arguments: Value) -> Result:
    table = table_at(arguments, 1)
    check_room((size := size_of(table)) + len(arguments), "table too big to unpack")
    me.machine.budget.spend(size // 32)
    return tuple(map(table.hash.get, range(1, size + 1)))


@LIBRARY
def collectgarbage(me: Function, *arguments: Value) -> Result:
    me.machine.collector.collect(int_at(arguments, 1, 0) << 10)
    return ()


@LIBRARY
def gcinfo(me: Function, *arguments: Value) -> Result:
    size = me.machine.collector.measure()
    return f32(size >> 10), f32(size >> 9)


@LIBRARY
def newproxy(me: Function, *arguments: Value) -> Result:
    model = optional(arguments, 1)
    if not is_true(model):
        return Userdata()
    if model is True:
        return me.machine.collector.new_proxy(Table())
    if not isinstance(model, Userdata) or model.metatable is None:
        raise ArgumentError(1, "boolean or proxy expected")
    return me.machine.collector.new_proxy(model.metatable)

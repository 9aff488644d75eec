"""The coroutine library: manual section 5.2."""

from workbench.engine.lua.errors import ArgumentError, LuaError
from workbench.engine.lua.library.arguments import Library, optional
from workbench.engine.lua.values import Cell, Coroutine, Function, Result, Value, Values, to_text

LIBRARY = Library()


def _coroutine_at(arguments: Values) -> Coroutine:
    if arguments and type(coroutine := arguments[0]) is Coroutine:
        return coroutine
    raise ArgumentError(1, "coroutine expected")


def _new(arguments: Values) -> Coroutine:
    if not isinstance(function := optional(arguments, 1), Function) or function.routine is None:
        raise ArgumentError(1, "Lua function expected")
    return Coroutine(function)


@LIBRARY
def create(me: Function, *arguments: Value) -> Result:
    return _new(arguments)


@LIBRARY
def resume(me: Function, *arguments: Value) -> Result:
    outcome = me.machine.scheduler.resume(_coroutine_at(arguments), arguments[1:])
    if isinstance(outcome, tuple):
        return (True, *outcome) if outcome else True
    return False, outcome.value


@LIBRARY
def yield_(me: Function, *arguments: Value) -> Result:
    return me.machine.scheduler.suspend(arguments)


@LIBRARY
def status(me: Function, *arguments: Value) -> Result:
    coroutine = _coroutine_at(arguments)
    if coroutine is me.machine.scheduler.running:
        return "running"
    # Lua 5.0 has no word for a coroutine that has resumed another.
    return "dead" if coroutine.status == "dead" else "suspended"


@LIBRARY
def wrap(me: Function, *arguments: Value) -> Result:
    return Function(_resume_wrapped, me.machine, me.env, cells=(Cell(_new(arguments)),))


def _resume_wrapped(me: Function, *arguments: Value) -> Result:
    outcome = me.machine.scheduler.resume(_coroutine_at((me.cells[0].value,)), arguments)
    if isinstance(outcome, tuple):
        return outcome
    text = to_text(outcome.value)
    raise LuaError(outcome.value if text is None else text)

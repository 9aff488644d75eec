"""The debug library, manual section 5.8, as far as it looks: no hooks and no `setlocal`."""

from itertools import islice

from workbench.engine.lua.bytecode.prototype import chunk_name
from workbench.engine.lua.errors import ArgumentError
from workbench.engine.lua.library.arguments import (
    Library,
    any_at,
    function_at,
    int_at,
    optional,
    text_at,
)
from workbench.engine.lua.stack import Level, level_at, live_levels, traceback_text
from workbench.engine.lua.values import Cell, Function, Result, Table, Value, Values, to_number

LIBRARY = Library()


@LIBRARY
def traceback(me: Function, *arguments: Value) -> Result:
    message = text_at(arguments, 1) + "\n" if arguments else ""
    text = message + traceback_text(islice(live_levels(), 1, None))
    me.machine.budget.spend(len(text) + me.machine.budget.depth * 8)
    return text


@LIBRARY
def getinfo(me: Function, *arguments: Value) -> Result:
    options = text_at(arguments, 2, "flnSu")
    line, caller = -1, None
    if isinstance(subject := optional(arguments, 1), Function):
        level = Level(subject)
    elif to_number(subject) is None:
        raise ArgumentError(1, "function or level expected")
    elif found := level_at(number := int_at(arguments, 1)):
        level, line, caller = found, found.line, level_at(number + 1)
    else:
        return None
    callee = level.name(caller)
    defined = level.proto.line_defined if level.proto else -1
    what = {-1: "C", 0: "main"}.get(defined, "Lua") if level.function else "tail"
    fields: dict[str, dict[str, object]] = {
        "S": {
            "source": level.source,
            "short_src": chunk_name(level.source),
            "linedefined": defined,
            "what": what,
        },
        "l": {"currentline": line},
        "u": {"nups": len(level.function.cells) if level.function else 0},
        "n": {"name": callee and callee.name, "namewhat": callee.kind if callee else ""},
        "f": {"func": level.function},
    }
    if not fields.keys() >= set(options):
        raise ArgumentError(2, "invalid option")
    return Table(
        {key: value for option in sorted(set(options)) for key, value in fields[option].items()}
    )


@LIBRARY
def getlocal(me: Function, *arguments: Value) -> Result:
    if (level := level_at(int_at(arguments, 1))) is None:
        raise ArgumentError(1, "level out of range")
    register = int_at(arguments, 2) - 1
    names = level.proto.locals_at(level.pc) if level.proto else []
    if level.frame is None or not 0 <= register < len(names):
        return None
    variables = level.frame.f_locals
    cell = variables.get(f"c{register}")
    return names[register], cell.value if cell else variables.get(f"r{register}")


def _upvalue(arguments: Values) -> tuple[str, Cell] | None:
    index, function = int_at(arguments, 2) - 1, function_at(arguments, 1)
    if function.routine is None or not 0 <= index < len(function.cells):
        return None
    names = function.routine.proto.upvalue_names
    return names[index] if names else "", function.cells[index]


@LIBRARY
def getupvalue(me: Function, *arguments: Value) -> Result:
    return (found[0], found[1].value) if (found := _upvalue(arguments)) else ()


@LIBRARY
def setupvalue(me: Function, *arguments: Value) -> Result:
    value = any_at(arguments, 3)
    if (found := _upvalue(arguments)) is None:
        return ()
    found[1].value = value
    return found[0]

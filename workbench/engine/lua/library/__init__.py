"""The standard libraries. There is no io, os or loadlib: scripts stay inside their state."""

import math

from workbench.engine.lua.library import base, coroutine, debug, maths, modules, string, table
from workbench.engine.lua.machine import Machine
from workbench.engine.lua.values import Table


def open_libraries(machine: Machine) -> None:
    names = machine.globals
    base.LIBRARY.open(machine, names)
    modules.LIBRARY.open(machine, names)
    for name, module in (("coroutine", coroutine), ("table", table), ("string", string)):
        names[name] = module.LIBRARY.open(machine, Table())
    names["math"] = maths.LIBRARY.open(machine, Table({"pi": math.pi}))
    names["debug"] = debug.LIBRARY.open(machine, Table())
    names["__pow"] = machine.native(maths.LIBRARY.functions["pow"])
    names["_TRACEBACK"] = machine.native(debug.traceback)
    names["_G"] = names
    names["_LOADED"] = Table()
    names["_VERSION"] = "Lua 5.0.2"
    machine.next, machine.ipairs = names["next"], names["ipairs"]

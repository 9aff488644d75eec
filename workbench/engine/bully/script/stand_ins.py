"""Lets a script call an engine function that is not recreated, and counts the call.

An unknown global has to read as nil, since missions test flags before they set them. So only a
name that the scripts call, and never assign or look at, gets a stand-in.
"""

import re
from collections.abc import Iterator
from functools import partial

from workbench.engine.core.missing import MissingRegistry
from workbench.engine.lua import Function, Lua, Value
from workbench.engine.lua.bytecode.instructions import CALLS, Op
from workbench.engine.lua.bytecode.prototype import Prototype
from workbench.engine.lua.loading import read_file

_ASKS_WHETHER = re.compile(r"Is[A-Z]|^(Has|Should|Can)[A-Z]")
_ASKS_HOW_MUCH = re.compile(r"Get|Count")


def _global_uses(function: Prototype) -> Iterator[tuple[str, bool]]:
    """Each use of a global, and whether it is a call."""
    loaded: dict[int, str] = {}
    for instruction in function.code:
        op, register = instruction.op, instruction.a
        if op in CALLS and register in loaded:
            yield loaded.pop(register), True
        for overwritten in [each for each in loaded if each in instruction.written]:
            yield loaded.pop(overwritten), False
        if op is Op.GETGLOBAL:
            loaded[register] = str(function.constants[instruction.b])
        elif op is Op.SETGLOBAL:
            yield str(function.constants[instruction.b]), False
    yield from ((name, False) for name in loaded.values())


class StandIns:
    def __init__(self, lua: Lua, missing: MissingRegistry) -> None:
        self._lua = lua
        self._missing = missing
        self._installed: dict[str, Function] = {}
        self._scripts_own: set[str] = set()

    def load(self, chunk: bytes, name: str) -> Function:
        function = self._lua.load(chunk, name)
        main = read_file(chunk, name)
        uses = [use for inner in main.walk() for use in _global_uses(inner)]
        known = self._lua.globals
        for used, is_call in uses:
            if not is_call:
                self._scripts_own.add(used)
                if used in self._installed and known[used] is self._installed.pop(used):
                    known[used] = None
        for used, _ in uses:
            if used not in self._scripts_own and known[used] is None:
                stand_in = self._lua.native(partial(self._answer, used, name), used)
                known[used] = self._installed[used] = stand_in
        return function

    def _answer(self, name: str, script: str, *arguments: Value) -> Value:
        """The answers that get the game's start-up furthest."""
        where = self._lua.where()
        self._missing.record("function", name, script if not where or "(none)" in where else where)
        if _ASKS_WHETHER.search(name):
            return False
        return 0.0 if _ASKS_HOW_MUCH.search(name) else None

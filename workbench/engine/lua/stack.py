"""Reads Lua's call stack off Python's, to give errors a position and variables a name."""

import sys
from collections.abc import Iterable, Iterator
from itertools import chain, islice, repeat
from traceback import walk_tb
from types import FrameType
from typing import NamedTuple

from workbench.engine.lua.bytecode.naming import Variable, called_at, operand_at
from workbench.engine.lua.bytecode.prototype import Prototype, chunk_name
from workbench.engine.lua.errors import ArgumentError, LimitExceeded, LuaError, OperandError
from workbench.engine.lua.values import Function

_LEVELS_BEFORE_GAP, _LEVELS_AFTER_GAP = 11, 10


class Level(NamedTuple):
    """An active call. A function that left by a tail call has a level with nothing in it."""

    function: Function | None = None
    frame: FrameType | None = None
    pc: int = 0

    @property
    def proto(self) -> Prototype | None:
        return self.function.routine.proto if self.function and self.function.routine else None

    @property
    def line(self) -> int:
        return self.proto.line_at(self.pc) if self.proto else -1

    @property
    def source(self) -> str:
        return self.proto.source if self.proto else "=[C]" if self.function else "=(tail call)"

    @property
    def position(self) -> str:
        """As file:line, or nothing if the line is unknown."""
        return f"{chunk_name(self.source)}:{self.line}" if self.line > 0 else ""

    def name(self, caller: "Level | None") -> Variable | None:
        """What the caller calls this function, or else a global that holds it."""
        if self.function is None:
            return None
        if caller and caller.proto and (variable := called_at(caller.proto, caller.pc)):
            return variable
        for key, value in self.function.machine.globals.hash.items():
            if value is self.function and isinstance(key, str):
                return Variable("global", key)
        return None


def _levels(frames: Iterable[tuple[FrameType, int]]) -> Iterator[Level]:
    """The name of a frame's first parameter says what the frame stands for."""
    for frame, python_line in frames:
        code = frame.f_code
        role = code.co_varnames[0] if code.co_argcount else None
        if role == "me" and isinstance(function := frame.f_locals.get("me"), Function):
            yield Level(
                function, frame, function.routine.pcs[python_line] if function.routine else 0
            )
        elif role == "tail_call":
            yield from repeat(Level(), frame.f_locals.get("replaced", 0))
        elif role == "handled_error":
            yield from _levels(_unwound(frame.f_locals["handled_error"]))


def _live(frame: FrameType | None) -> Iterator[tuple[FrameType, int]]:
    while frame:
        yield frame, frame.f_lineno
        frame = frame.f_back


def _unwound(error: BaseException) -> list[tuple[FrameType, int]]:
    """The frames that the error has left; the one that caught it is still live."""
    return list(walk_tb(error.__traceback__))[:0:-1]


def live_levels() -> Iterator[Level]:
    """The running coroutine's calls. The innermost is level 0."""
    return _levels(_live(sys._getframe(1)))


def lua_frames(top: FrameType | None) -> Iterator[FrameType]:
    """The frames of Lua functions and natives, from `top` or the running one down."""
    for frame, _ in _live(top or sys._getframe(1)):
        if frame.f_code.co_varnames[:1] == ("me",):
            yield frame


def level_at(number: int) -> Level | None:
    return next(islice(live_levels(), number, None), None) if number >= 0 else None


def _error_levels(error: LuaError) -> Iterator[Level]:
    return chain(_levels(_unwound(error)), live_levels())


def locate(error: LuaError) -> None:
    """Completes the message of an error that was just caught."""
    if error.level is None:
        return
    number, error.level = error.level, None
    if not isinstance(error.value, str) or number < 0:
        return
    levels = _error_levels(error)
    if isinstance(error, LimitExceeded):
        levels = (level for level in levels if level.proto)
    callee = next(islice(levels, number - 1, None), Level()) if number else Level()
    level = next(levels, Level())
    if isinstance(error, ArgumentError):
        error.value = _argument_message(error, callee.name(level))
    elif isinstance(error, OperandError):
        error.value = _operand_message(error, level)
    # The language's own errors name their chunk even when it is stripped, and the line is 0.
    if level.line > 0 or (level.proto and number == 0):
        error.value = f"{chunk_name(level.source)}:{level.line}: {error.value}"


def _operand_message(error: OperandError, level: Level) -> str:
    if level.proto is None or error.operand is None:
        return str(error)
    if (variable := operand_at(level.proto, level.pc, error.operand)) is None:
        return str(error)
    blamed = f"{variable.kind} `{variable.name}'"
    return f"attempt to {error.action} {blamed} (a {error.type_name} value)"


def _argument_message(error: ArgumentError, callee: Variable | None) -> str:
    kind, name = callee or ("", "?")
    number = error.number - (kind == "method")
    if number == 0:
        return f"calling `{name}' on bad self ({error.reason})"
    return f"bad argument #{number} to `{name}' ({error.reason})"


def explain(error: LuaError) -> None:
    """Readies an error that was just caught for the host."""
    locate(error)
    error.traceback = error.traceback or traceback_text(_error_levels(error))


def traceback_text(levels: Iterable[Level]) -> str:
    # Lua code that loops by tail calls has a level for every turn.
    listed = list(islice(levels, 1 << 16))
    calls = list(zip(listed, [*listed[1:], Level()], strict=False))
    if len(calls) > _LEVELS_BEFORE_GAP + _LEVELS_AFTER_GAP:
        first, last = calls[:_LEVELS_BEFORE_GAP], calls[-_LEVELS_AFTER_GAP:]
        lines = [*map(_describe, first), "...", *map(_describe, last)]
    else:
        lines = list(map(_describe, calls))
    return "\n\t".join(["stack traceback:", *lines])


def _describe(call: tuple[Level, Level]) -> str:
    level, caller = call
    where = level.position or chunk_name(level.source)
    if variable := level.name(caller):
        return f"{where}: in function `{variable.name}'"
    if level.proto is None:
        return f"{where}: ?"
    if level.proto.line_defined == 0:
        return f"{where}: in main chunk"
    return f"{where}: in function <{chunk_name(level.source)}:{level.proto.line_defined}>"

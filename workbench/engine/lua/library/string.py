"""The string library: manual section 5.3."""

import re
from collections.abc import Iterable, Iterator
from string import ascii_lowercase, ascii_uppercase

from workbench.engine.lua.budget import Budget
from workbench.engine.lua.bytecode.chunk import dump
from workbench.engine.lua.errors import ArgumentError, LuaError
from workbench.engine.lua.library.arguments import (
    Library,
    c_string,
    function_at,
    int_at,
    optional,
    text_at,
)
from workbench.engine.lua.library.formatting import formatted_parts
from workbench.engine.lua.library.patterns import Match, Pattern, compile_pattern
from workbench.engine.lua.numbers import f32
from workbench.engine.lua.values import Cell, Function, Result, Value, Values, is_true, to_text

LIBRARY = Library()

_TO_LOWER = str.maketrans(ascii_uppercase, ascii_lowercase)
_TO_UPPER = str.maketrans(ascii_lowercase, ascii_uppercase)
_SPECIAL = re.compile(r"[\^$*+?.(\[%-]")
_REPLACEMENT_PART = re.compile(r"%([0-9])|%(.?)|([^%]+)", re.DOTALL)


def _position(arguments: Values, number: int, text: str, default: int | None) -> int:
    """From 1; a negative argument counts from the end."""
    position = int_at(arguments, number, default)
    return position if position >= 0 else len(text) + position + 1


def _made(me: Function, text: str) -> str:
    """Pays for a string that is no longer than one that already exists."""
    me.machine.budget.allocate(len(text))
    return text


def _join(parts: Iterable[str], budget: Budget) -> str:
    kept, size = [], 0
    for part in parts:
        kept.append(part)
        size += len(part)
        budget.require(size)
    budget.allocate(size)
    budget.spend(len(kept) // 4)
    return "".join(kept)


@LIBRARY
def len_(me: Function, *arguments: Value) -> Result:
    return f32(len(text_at(arguments, 1)))


@LIBRARY
def sub(me: Function, *arguments: Value) -> Result:
    text = text_at(arguments, 1)
    first, last = _position(arguments, 2, text, None), _position(arguments, 3, text, -1)
    return _made(me, text[max(first, 1) - 1 : max(last, 0)])


@LIBRARY
def lower(me: Function, *arguments: Value) -> Result:
    return _made(me, text_at(arguments, 1).translate(_TO_LOWER))


@LIBRARY
def upper(me: Function, *arguments: Value) -> Result:
    return _made(me, text_at(arguments, 1).translate(_TO_UPPER))


@LIBRARY
def rep(me: Function, *arguments: Value) -> Result:
    text, count = text_at(arguments, 1), int_at(arguments, 2)
    me.machine.budget.allocate(len(text) * count)
    return text * count


@LIBRARY
def byte(me: Function, *arguments: Value) -> Result:
    text = text_at(arguments, 1)
    position = _position(arguments, 2, text, 1)
    return float(ord(text[position - 1])) if 0 < position <= len(text) else ()


@LIBRARY
def char(me: Function, *arguments: Value) -> Result:
    characters = []
    for number in range(1, len(arguments) + 1):
        if not 0 <= (code := int_at(arguments, number)) <= 255:
            raise ArgumentError(number, "invalid value")
        characters.append(chr(code))
    return "".join(characters)


@LIBRARY
def dump_(me: Function, *arguments: Value) -> Result:
    function = function_at(arguments, 1)
    if function.routine is None or function.cells:
        raise LuaError("unable to dump given function")
    data = dump(function.routine.proto)
    me.machine.budget.spend(len(data) // 4)
    return data.decode("latin-1")


@LIBRARY
def format_(me: Function, *arguments: Value) -> Result:
    return _join(formatted_parts(arguments), me.machine.budget)


def _captures(pattern: Pattern, text: str, match: Match, budget: Budget) -> Values:
    budget.allocate((match.end - match.start) * (len(match.marks) // 2))
    return pattern.captures(text, match)


@LIBRARY
def find(me: Function, *arguments: Value) -> Result:
    text, wanted, budget = text_at(arguments, 1), text_at(arguments, 2), me.machine.budget
    start = min(max(_position(arguments, 3, text, 1) - 1, 0), len(text))
    if is_true(optional(arguments, 4)) or not _SPECIAL.search(c_string(wanted)):
        at = text.find(wanted, start)
        budget.allocate((len(text) if at < 0 else at) - start)
        return None if at < 0 else (f32(at + 1), f32(at + len(wanted)))
    pattern = compile_pattern(c_string(wanted.removeprefix("^")), budget)
    match = (pattern.match if wanted[0] == "^" else pattern.search)(text, start, budget)
    if match is None:
        return None
    return f32(match.start + 1), f32(match.end), *_captures(pattern, text, match, budget)


def _matches(pattern: Pattern, text: str, budget: Budget) -> Iterator[Match]:
    start = 0
    while match := pattern.search(text, start, budget):
        yield match
        start = match.end + (match.end == match.start)


@LIBRARY
def gfind(me: Function, *arguments: Value) -> Result:
    cells = Cell(text_at(arguments, 1)), Cell(c_string(text_at(arguments, 2))), Cell(0.0)
    return Function(_next_match, me.machine, me.env, cells=cells)


def _next_match(me: Function, *arguments: Value) -> Result:
    budget, state = me.machine.budget, tuple(cell.value for cell in me.cells)
    text, pattern = text_at(state, 1), compile_pattern(text_at(state, 2), budget)
    if (match := pattern.search(text, int_at(state, 3), budget)) is None:
        return ()
    me.cells[2].value = float(match.end + (match.end == match.start))
    return _captures(pattern, text, match, budget) or _made(me, text[match.start : match.end])


@LIBRARY
def gsub(me: Function, *arguments: Value) -> Result:
    machine, text, wanted = me.machine, text_at(arguments, 1), c_string(text_at(arguments, 2))
    most = int_at(arguments, 4, len(text) + 1)
    template = to_text(function := optional(arguments, 3))
    if template is None and type(function) is not Function:
        raise ArgumentError(3, "string or function expected")
    pattern = compile_pattern(wanted.removeprefix("^"), machine.budget)
    matches: Iterator[Match]
    if wanted.startswith("^"):
        matches = filter(None, map(pattern.match, [text], [0], [machine.budget]))
    else:
        matches = _matches(pattern, text, machine.budget)
    count = 0

    def parts() -> Iterator[str]:
        nonlocal count
        done = 0
        while count < most and (match := next(matches, None)):
            yield text[done : match.start]
            if template is None:
                found = _captures(pattern, text, match, machine.budget)
                found = found or (text[match.start : match.end],)
                yield to_text(machine.call_for_one(function, *found)) or ""
            elif "%" in template:
                yield from machine.budget.pace(_expand(template, pattern, text, match))
            else:
                yield template
            done, count = match.end, count + 1
        yield text[done:]

    return _join(parts(), machine.budget), f32(count)


def _expand(template: str, pattern: Pattern, text: str, match: Match) -> Iterator[str]:
    for part in _REPLACEMENT_PART.finditer(template):
        if part[1]:
            yield to_text(pattern.capture(text, match, int(part[1]) - 1)) or ""
        else:
            # A lone % at the end escapes the zero byte that ends a C string.
            yield part[3] or part[2] or "\0"

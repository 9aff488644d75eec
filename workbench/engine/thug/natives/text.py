"""Formatting and printing."""

import re
from collections.abc import Iterator

from workbench.engine.thug.natives.library import Library
from workbench.engine.thug.script.errors import Fault
from workbench.engine.thug.script.native import Invocation
from workbench.engine.thug.script.notation import float_text, quote, vector_text
from workbench.engine.thug.script.symbols import Symbols
from workbench.engine.thug.script.values import (
    LONGEST_STRING,
    Name,
    Script,
    Struct,
    Value,
    Vector,
    bounded,
)

WIDEST_NUMBER = 64

library = Library[None]()
native = library.native

_PLACEHOLDER = re.compile(r"\\%|%([A-Za-z])")


def _words(symbols: Symbols, value: Value) -> Iterator[str]:
    if isinstance(value, Struct):
        yield "{"
        for key, item in value.items.items():
            yield from (symbols.spell(key), "=") if key >= 0 else ()
            yield from _words(symbols, item)
        yield "}"
    elif isinstance(value, list):
        yield "["
        for element in value:
            yield from _words(symbols, element)
        yield "]"
    elif isinstance(value, Name | Script):
        yield symbols.spell(value.checksum if isinstance(value, Name) else value.name)
    elif isinstance(value, Vector):
        yield vector_text(value)
    elif isinstance(value, str):
        yield quote(value)
    else:
        yield float_text(value) if isinstance(value, float) else str(value)


def show(symbols: Symbols, value: Value) -> str:
    """As a script would spell it. Shared parts can make a value huge, so the text is bounded."""
    words, length = [], 0
    for word in _words(symbols, value):
        words.append(word)
        length += len(word) + 1
        if length > LONGEST_STRING:
            break
    return bounded(" ".join(words) + " " * (length > LONGEST_STRING))


def _inserted(call: Invocation, value: Value) -> str:
    resolved = call.symbols.resolve(value)
    if isinstance(resolved, str):
        return resolved
    commas = "," if call.flag("UseCommas") else ""
    if isinstance(resolved, int):
        return f"{resolved:0{_digits(call, 'integer_width') or 1}{commas}d}"
    if isinstance(resolved, float):
        places = _digits(call, "DecimalPlaces")
        return format(resolved, f"{commas}g" if places is None else f"{commas}.{places}f")
    return show(call.symbols, resolved if isinstance(resolved, Vector) else value)


def _digits(call: Invocation, key: str) -> int | None:
    count = call.get(key, int)
    return None if count is None else min(max(count, 0), WIDEST_NUMBER)


def formatted(call: Invocation) -> str:
    """The first string, with `%x` replaced by the argument `x` where there is one."""
    growth = 0

    def insert(match: re.Match[str]) -> str:
        nonlocal growth
        if not match[1]:
            return "%"
        value = call.raw(match[1])
        text = match[0] if value is None else _inserted(call, value)
        growth += len(text)
        return text if growth <= 2 * LONGEST_STRING else match[0]

    return bounded(_PLACEHOLDER.sub(insert, call.need_first(str)))


@native("printf")
def printf(call: Invocation) -> None:
    if call.first(str) is not None:
        call.machine.output(formatted(call))
    else:
        call.machine.output(" ".join(_inserted(call, item) for item in call.given.unnamed()))


@native("FormatText")
def format_text(call: Invocation) -> None:
    text, text_name, checksum_name = formatted(call), call.id("TextName"), call.id("ChecksumName")
    if text_name is None and checksum_name is None:
        raise Fault("FormatText needs TextName or ChecksumName")
    if text_name is not None:
        call.frame.locals.set(text_name, text)
    if checksum_name is not None:
        call.frame.locals.set(checksum_name, Name(call.symbols.learn(text)))


@native("PrintStruct")
def print_struct(call: Invocation) -> None:
    call.machine.output(show(call.symbols, call.whole))


@native("ScriptAssert")
def script_assert(call: Invocation) -> None:
    raise Fault(f"ScriptAssert: {formatted(call)}" if call.first(str) else "ScriptAssert")

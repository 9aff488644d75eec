"""What each operator makes of two values."""

import operator
from collections.abc import Callable
from typing import Any

from workbench.engine.thug.script import tokens as t
from workbench.engine.thug.script.errors import Fault
from workbench.engine.thug.script.symbols import Symbols
from workbench.engine.thug.script.values import (
    Name,
    Struct,
    Value,
    Vector,
    bounded,
    single,
    type_word,
    wrapped,
)


def _divide(left: float, right: float) -> float:
    if right == 0:
        raise Fault("division by zero")
    quotient = left / right
    return int(quotient) if isinstance(left, int) and isinstance(right, int) else quotient


Rule = Callable[[Any, Any], Any]
_ON_NUMBERS: dict[int, Rule] = {
    t.PLUS: operator.add,
    t.MINUS: operator.sub,
    t.TIMES: operator.mul,
    t.DIVIDE: _divide,
    t.LESS: operator.lt,
    t.GREATER: operator.gt,
    t.AT_MOST: operator.le,
    t.AT_LEAST: operator.ge,
}
_ON_INTEGERS: dict[int, Rule] = _ON_NUMBERS | {
    t.XOR: operator.xor,
    t.SHIFT_LEFT: lambda left, right: left << (right & 31),
    t.SHIFT_RIGHT: lambda left, right: left >> (right & 31),
}


def equal(symbols: Symbols, left: Value, right: Value) -> bool:
    """Values of unlike types differ. Two names are equal if they stand for one plain value."""
    if left == right:
        return True
    both_names = isinstance(left, Name) and isinstance(right, Name)
    left, right = symbols.resolve(left), symbols.resolve(right)
    if both_names and isinstance(left, list):
        return left is right
    return left == right


def apply(symbols: Symbols, kind: int, left: Value, right: Value) -> Value:
    if kind in (t.EQUALS, t.SAME):
        return int(equal(symbols, left, right))
    if type(left) is not int or type(right) is not int:
        left, right = symbols.resolve(left), symbols.resolve(right)
    result = _combine(kind, left, right)
    if result is None:
        first, second = describe(symbols, left), describe(symbols, right)
        raise Fault(f"'{t.SPELLING[kind]}' does not work on {first} and {second}")
    return result


def describe(symbols: Symbols, value: Value) -> str:
    if isinstance(value, Name):
        return f"the name {symbols.spell(value.checksum)}"
    if isinstance(value, Vector):
        return "a pair" if len(value) == 2 else "a vector"
    return type_word(type(value))


def _combine(kind: int, left: Value, right: Value) -> "Value | None":
    match left, right:
        case int(), int() if kind in _ON_INTEGERS:
            return wrapped(_ON_INTEGERS[kind](left, right))
        case (int() | float(), int() | float()) if kind in _ON_NUMBERS:
            result = _ON_NUMBERS[kind](single(left), single(right))
            return int(result) if isinstance(result, bool) else single(result)
        case Vector(), Vector() if len(left) == len(right) and kind == t.DOT:
            return single(sum(map(operator.mul, left, right)))
        case Vector(), Vector() if len(left) == len(right) and kind in (t.PLUS, t.MINUS):
            return Vector(map(single, map(_ON_NUMBERS[kind], left, right)))
        case Vector(), int() | float() if kind in (t.TIMES, t.DIVIDE):
            return Vector(single(_ON_NUMBERS[kind](member, right)) for member in left)
        case int() | float(), Vector() if kind == t.TIMES:
            return _combine(kind, right, left)
        case str(), str() if kind == t.PLUS:
            return bounded(left + right)
        case Struct(), Struct() if kind == t.PLUS:
            merged = left.copy()
            merged.merge(right)
            return merged
    return None

"""The math library: manual section 5.5. As in C, nothing here raises for a bad domain."""

import math
from collections.abc import Callable

from workbench.engine.lua.errors import ArgumentError, LuaError
from workbench.engine.lua.library.arguments import Library, int_at, number_at
from workbench.engine.lua.machine import RAND_MAX
from workbench.engine.lua.numbers import INVALID, f32
from workbench.engine.lua.values import Function, Result, Value

LIBRARY = Library()


def _whole(rounding: Callable[[float], int]) -> Callable[[float], float]:
    return lambda x: math.copysign(rounding(x), x) if math.isfinite(x) else x


def _logarithm(function: Callable[[float], float]) -> Callable[[float], float]:
    return lambda x: function(x) if x else -math.inf


def _power(base: float, exponent: float) -> float:
    if base < 0 and math.isfinite(base + exponent) and exponent % 1:
        return INVALID
    try:
        return math.pow(base, exponent)
    except (OverflowError, ValueError):
        return math.copysign(math.inf, base if exponent % 2 == 1 else 1)


def _of_one(function: Callable[[float], float]) -> Callable[..., Result]:
    def call(me: Function, *arguments: Value) -> Result:
        try:
            return f32(function(number_at(arguments, 1)))
        except ValueError:
            return INVALID
        except OverflowError:
            return math.inf

    return call


def _of_two(function: Callable[[float, float], float]) -> Callable[..., Result]:
    def call(me: Function, *arguments: Value) -> Result:
        try:
            return f32(function(number_at(arguments, 1), number_at(arguments, 2)))
        except ValueError:
            return INVALID

    return call


for _name in ("acos", "asin", "atan", "cos", "exp", "sin", "sqrt", "tan"):
    LIBRARY.functions[_name] = _of_one(getattr(math, _name))
LIBRARY.functions |= {
    "abs": _of_one(math.fabs),
    "ceil": _of_one(_whole(math.ceil)),
    "floor": _of_one(_whole(math.floor)),
    "deg": _of_one(math.degrees),
    "rad": _of_one(math.radians),
    "log": _of_one(_logarithm(math.log)),
    "log10": _of_one(_logarithm(math.log10)),
    "atan2": _of_two(math.atan2),
    "mod": _of_two(math.fmod),
    "pow": _of_two(_power),
}


@LIBRARY
def frexp(me: Function, *arguments: Value) -> Result:
    mantissa, exponent = math.frexp(number_at(arguments, 1))
    return mantissa, float(exponent)


@LIBRARY
def ldexp(me: Function, *arguments: Value) -> Result:
    # Scaling by more than this overflows a float anyway, and would raise in Python.
    return f32(math.ldexp(number_at(arguments, 1), min(int_at(arguments, 2), 500)))


@LIBRARY
def min_(me: Function, *arguments: Value) -> Result:
    return min(number_at(arguments, number + 1) for number in range(len(arguments) or 1))


@LIBRARY
def max_(me: Function, *arguments: Value) -> Result:
    return max(number_at(arguments, number + 1) for number in range(len(arguments) or 1))


@LIBRARY
def random(me: Function, *arguments: Value) -> Result:
    fraction = f32(me.machine.rand() % RAND_MAX / RAND_MAX)
    if not arguments:
        return fraction
    if len(arguments) > 2:
        raise LuaError("wrong number of arguments")
    low = int_at(arguments, 1) if len(arguments) == 2 else 1
    if (high := int_at(arguments, len(arguments))) < low:
        raise ArgumentError(len(arguments), "interval is empty")
    return f32(math.floor(f32(fraction * f32(high - low + 1))) + low)


@LIBRARY
def randomseed(me: Function, *arguments: Value) -> Result:
    me.machine.random_state = int_at(arguments, 1)
    return ()

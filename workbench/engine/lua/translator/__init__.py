"""Turns a validated prototype into the code of one Python function.

A register becomes a local variable, and an instruction a statement or two. No text of the script
enters the Python source: a string is written as its number among the constants, and is swapped
in after Python has compiled the rest.
"""

from collections.abc import Sequence
from types import CodeType
from typing import NamedTuple
from weakref import WeakKeyDictionary

from workbench.engine.lua.bytecode.prototype import Prototype
from workbench.engine.lua.translator.layout import Layout


class Translation(NamedTuple):
    code: CodeType
    # For each line number of the Python source, its instruction.
    pcs: Sequence[int]


_TRANSLATED: WeakKeyDictionary[Prototype, Translation] = WeakKeyDictionary()


def translate(proto: Prototype, clears_temporaries: bool = False) -> Translation:
    """Clearing dead registers before each call costs time, and matters only to weak tables."""
    if proto not in _TRANSLATED:
        source = Layout(proto, clears_temporaries).source()
        module = compile("\n".join(source.lines), "<lua>", "exec")
        code = next(part for part in module.co_consts if isinstance(part, CodeType))
        constants = tuple(_with_strings(value, proto) for value in code.co_consts)
        _TRANSLATED[proto] = Translation(code.replace(co_consts=constants), [0, *source.pcs])
    return _TRANSLATED[proto]


def _with_strings(value: object, proto: Prototype) -> object:
    if isinstance(value, tuple):
        return tuple(_with_strings(part, proto) for part in value)
    if isinstance(value, str) and value.isdigit():
        return proto.constants[int(value)]
    return value

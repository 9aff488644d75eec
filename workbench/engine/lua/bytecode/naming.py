"""Works out which variable a register's value came from, for error messages."""

from typing import NamedTuple

from workbench.engine.lua.bytecode.instructions import ARITHMETIC, CALLS, FIRST_CONSTANT, JUMPS, Op
from workbench.engine.lua.bytecode.prototype import Prototype


class Variable(NamedTuple):
    kind: str
    name: str


def called_at(proto: Prototype, pc: int) -> Variable | None:
    return operand_at(proto, pc, 0) if proto.code[pc].op in CALLS else None


def operand_at(proto: Prototype, pc: int, operand: int) -> Variable | None:
    op, a, b, c = proto.code[pc]
    if op in CALLS or op is Op.SETTABLE:
        register = a
    elif op in ARITHMETIC:
        register = c if operand else b
    elif op in (Op.GETTABLE, Op.SELF, Op.UNM, Op.CONCAT):
        register = b + operand
    else:
        return None
    return _variable(proto, pc, register) if register < FIRST_CONSTANT else None


def _variable(proto: Prototype, pc: int, register: int) -> Variable | None:
    if register < len(names := proto.locals_at(pc)):
        return Variable("local", names[register])
    if (writer := _last_write(proto, pc, register)) is None:
        return None
    op, a, b, c = proto.code[writer]
    if op is Op.GETGLOBAL:
        return Variable("global", str(proto.constants[b]))
    if op is Op.MOVE and b < a:
        return _variable(proto, pc, b)
    if op is Op.GETTABLE or op is Op.SELF:
        key = proto.constants[c - FIRST_CONSTANT] if c >= FIRST_CONSTANT else None
        return Variable("method" if op is Op.SELF else "field", key if type(key) is str else "?")
    return None


def _last_write(proto: Prototype, end: int, register: int) -> int | None:
    """Along the path to `end` that takes every unconditional and conditional jump that it can."""
    writer, pc = None, 0
    while pc < end:
        instruction = proto.code[pc]
        if register in instruction.written:
            writer = pc
        pc += 1
        if instruction.op in JUMPS and 0 < instruction.b <= end - pc:
            pc += instruction.b
    return writer

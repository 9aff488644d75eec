"""Checks everything about a function that the translator and the lister take for granted."""

from collections.abc import Iterator

from workbench.engine.lua.bytecode.flow import fall_through, instruction_starts, jump_target
from workbench.engine.lua.bytecode.instructions import (
    COMPARISONS,
    FIRST_CONSTANT,
    LIST_BATCH,
    RK_IN_B,
    RK_IN_C,
    TESTS,
    Instruction,
    Op,
)
from workbench.engine.lua.bytecode.prototype import Prototype

_REGISTER_IN_B = frozenset({Op.MOVE, Op.LOADNIL, Op.GETTABLE, Op.SELF, Op.UNM, Op.NOT, Op.TEST})


def first_fault(proto: Prototype) -> str | None:
    if fault := _size_fault(proto):
        return fault
    distinct = {instruction: pc for pc, instruction in enumerate(proto.code)}
    for pc in distinct.values():
        if fault := _operand_fault(proto, pc):
            return _at(proto, pc, fault)
    for pc in range(len(proto.code)):
        if fault := _neighbour_fault(proto, pc):
            return _at(proto, pc, fault)
    starts = set(instruction_starts(proto))
    for pc in sorted(starts):
        if fault := _flow_fault(proto, pc, starts):
            return _at(proto, pc, fault)
    return None


def _at(proto: Prototype, pc: int, fault: str) -> str:
    return f"instruction {pc + 1} ({proto.code[pc].op.name}) {fault}"


def _size_fault(proto: Prototype) -> str | None:
    if proto.register_count > FIRST_CONSTANT:
        return f"it has {proto.register_count} registers"
    if proto.parameter_count + proto.is_vararg > proto.register_count:
        return "it has more parameters than registers"
    if len(proto.lines) not in (0, len(proto.code)):
        return "its lines do not match its instructions"
    if len(proto.upvalue_names) not in (0, proto.upvalue_count):
        return "its upvalue names do not match its upvalues"
    if not proto.code or proto.code[-1].op is not Op.RETURN:
        return "it does not end in RETURN"
    return None


def _registers(instruction: Instruction) -> Iterator[int]:
    """The highest register of each operand or run of operands."""
    op, a, b, c = instruction
    if op is not Op.JMP and op not in COMPARISONS:
        yield a
    if op in _REGISTER_IN_B or (op in RK_IN_B and b < FIRST_CONSTANT):
        yield b
    if op is Op.CONCAT or (op in RK_IN_C and c < FIRST_CONSTANT):
        yield c
    match op:
        case Op.SELF | Op.TFORPREP:
            yield a + 1
        case Op.CALL | Op.TAILCALL:
            yield a + max(b - 1, c - 2)
        case Op.RETURN:
            yield a + b - 2
        case Op.FORLOOP:
            yield a + 2
        case Op.TFORLOOP:
            yield a + 2 + c
        case Op.SETLIST:
            yield a + b % LIST_BATCH + 1


def _constants(instruction: Instruction) -> Iterator[int]:
    op, _, b, c = instruction
    if op in (Op.LOADK, Op.GETGLOBAL, Op.SETGLOBAL):
        yield b
    if op in RK_IN_B and b >= FIRST_CONSTANT:
        yield b - FIRST_CONSTANT
    if op in RK_IN_C and c >= FIRST_CONSTANT:
        yield c - FIRST_CONSTANT


def _operand_fault(proto: Prototype, pc: int) -> str | None:
    op, _, b, c = instruction = proto.code[pc]
    for register in _registers(instruction):
        if register >= proto.register_count:
            return f"uses register {register} of {proto.register_count}"
    for constant in _constants(instruction):
        if constant >= len(proto.constants):
            return f"uses constant {constant} of {len(proto.constants)}"
    if op in (Op.GETGLOBAL, Op.SETGLOBAL) and not isinstance(proto.constants[b], str):
        return "names a global with no string"
    if op in (Op.GETUPVAL, Op.SETUPVAL) and b >= proto.upvalue_count:
        return f"uses upvalue {b} of {proto.upvalue_count}"
    if op is Op.CLOSURE and b >= len(proto.children):
        return f"uses function {b} of {len(proto.children)}"
    if op is Op.CONCAT and b >= c:
        return "joins fewer than two values"
    return None


def _neighbour_fault(proto: Prototype, pc: int) -> str | None:
    """The last instruction is a RETURN, so every other one has a next."""
    instruction = proto.code[pc]
    if instruction.op in TESTS and proto.code[pc + 1].op is not Op.JMP:
        return "has no JMP after it"
    if instruction.opens_top and not proto.code[pc + 1].takes_top:
        return "leaves values that nothing takes"
    if instruction.takes_top:
        lowest = instruction.a + (instruction.op is not Op.RETURN)
        if pc == 0 or not proto.code[pc - 1].opens_top or proto.code[pc - 1].a < lowest:
            return "takes values that no call left"
    if instruction.op is Op.CLOSURE and any(
        word.op not in (Op.MOVE, Op.GETUPVAL) for word in proto.captures_at(pc)
    ):
        return "lacks the words that name its upvalues"
    return None


def _flow_fault(proto: Prototype, pc: int, starts: set[int]) -> str | None:
    target = jump_target(proto, pc)
    if any(to is not None and to not in starts for to in (target, fall_through(proto, pc))):
        return "leads to no instruction"
    if target is not None and proto.code[target].takes_top:
        return "jumps between a call and the use of its results"
    return None

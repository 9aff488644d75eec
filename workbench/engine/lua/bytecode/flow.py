"""Where control can go from an instruction."""

from collections.abc import Iterator

from workbench.engine.lua.bytecode.instructions import JUMPS, TESTS, Op
from workbench.engine.lua.bytecode.prototype import Prototype


def instruction_starts(proto: Prototype) -> Iterator[int]:
    """Every pc but those of the words that belong to a CLOSURE."""
    pc = 0
    while pc < len(proto.code):
        yield pc
        pc = proto.after(pc)


def jump_target(proto: Prototype, pc: int) -> int | None:
    """Where the instruction may jump. A test answers for the JMP after it."""
    op, _, offset, skip = proto.code[pc]
    if op in JUMPS:
        return pc + 1 + offset
    if op in TESTS:
        return pc + 2 + proto.code[pc + 1].b
    return pc + 2 if op is Op.LOADBOOL and skip else None


def fall_through(proto: Prototype, pc: int) -> int | None:
    """Where control goes on when the instruction does not jump."""
    op, _, _, skip = proto.code[pc]
    if op in TESTS:
        return pc + 2
    if op in _ENDS or (op is Op.LOADBOOL and skip):
        return None
    return proto.after(pc)


_ENDS = frozenset({Op.JMP, Op.TFORPREP, Op.RETURN, Op.TAILCALL})

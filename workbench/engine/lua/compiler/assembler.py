"""Collects one function's instructions, constants and registers, and resolves its jumps."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import NoReturn

from workbench.engine.lua.bytecode.instructions import (
    FIRST_CONSTANT,
    JUMPS,
    LARGEST_BX,
    LONGEST_JUMP,
    Instruction,
    Op,
)
from workbench.engine.lua.bytecode.prototype import Constant, Prototype
from workbench.engine.lua.compiler.tokens import syntax_error


@dataclass(slots=True, eq=False)
class Draft:
    """An instruction that may still change or move.

    A jump knows the test that guards it, and lands `b` instructions past its target.
    """

    op: Op
    a: int
    b: int
    c: int
    line: int
    test: "Draft | None" = None
    target: "Draft | None" = None


class Assembler:
    def __init__(self, proto: Prototype) -> None:
        self.proto = proto
        self.line = proto.line_defined
        self.code: list[Draft] = []
        self.free_register = 0
        self._constant_numbers: dict[Constant, int] = {}
        self._arriving: list[Draft] = []
        self._last_label = 0

    def fail(self, message: str) -> NoReturn:
        syntax_error(self.proto.source, self.line, message)

    def limit(self, count: int, most: int, what: str) -> None:
        if count > most:
            self.fail(f"too many {what} (limit={most})")

    def constant(self, value: Constant) -> int:
        constants = self.proto.constants
        number = self._constant_numbers.setdefault(value, len(constants))
        if number == len(constants):
            constants.append(value)
            self.limit(len(constants), LARGEST_BX, "constants")
        return number

    def make_room(self, count: int) -> None:
        needed = self.free_register + count
        if needed >= FIRST_CONSTANT:
            self.fail("function or expression too complex")
        self.proto.register_count = max(self.proto.register_count, needed)

    def reserve(self, count: int = 1) -> int:
        """The first of `count` new registers."""
        self.make_room(count)
        self.free_register += count
        return self.free_register - count

    def emit(self, op: Op, a: int = 0, b: int = 0, c: int = 0) -> Draft:
        return self.append(Draft(op, a, b, c, self.line))

    def append(self, draft: Draft) -> Draft:
        for jump in self.take_arriving():
            jump.target = draft
        self.code.append(draft)
        return draft

    def load_nil(self, first: int, count: int = 1) -> None:
        """Widens the LOADNIL just before, if no jump can land between the two."""
        last = first + count - 1
        before = self.code[-1] if len(self.code) > self._last_label else None
        if before and before.op is Op.LOADNIL and before.a <= first <= before.b + 1:
            before.b = max(before.b, last)
        else:
            self.emit(Op.LOADNIL, first, last)

    def jump(self) -> list[Draft]:
        """An unconditional jump, with the jumps that would land on it and so share its target."""
        return [*self.take_arriving(), self.emit(Op.JMP)]

    def branch(self, op: Op, a: int, b: int, c: int) -> Draft:
        """A test and its jump."""
        test = self.emit(op, a, b, c)
        return self.append(Draft(Op.JMP, 0, 0, 0, self.line, test))

    def label(self) -> int:
        self._last_label = len(self.code)
        return self._last_label

    def land(self, jumps: Iterable[Draft]) -> None:
        """The jumps go to whatever comes next."""
        self.label()
        self._arriving += jumps

    def land_after(self, jumps: Iterable[Draft]) -> None:
        """The jumps go just past the last instruction, even if another jump comes to be there."""
        self.label()
        for jump in jumps:
            jump.target, jump.b = self.code[-1], 1

    def aim(self, jumps: Iterable[Draft], label: int) -> None:
        if label == len(self.code):
            self.land(jumps)
        else:
            for jump in jumps:
                jump.target = self.code[label]

    def take_arriving(self) -> list[Draft]:
        arriving, self._arriving = self._arriving, []
        return arriving

    def finish(self) -> Prototype:
        positions = {draft: pc for pc, draft in enumerate(self.code)}
        for pc, draft in enumerate(self.code):
            if draft.op in JUMPS and draft.target:
                draft.b += positions[draft.target] - pc - 1
                if abs(draft.b) > LONGEST_JUMP:
                    self.line = draft.line
                    self.fail("control structure too long")
        self.proto.code = [Instruction(d.op, d.a, d.b, d.c) for d in self.code]
        self.proto.lines = [draft.line for draft in self.code]
        return self.proto

"""A half-evaluated expression, and the ways to finish it: as a value, an operand or a branch.

Code for a value is put off until it is known where the value must go. That is what lets
`a = b + c` be one instruction, and it decides every byte that must agree with Lua 5.0.2.
"""

from dataclasses import dataclass, field
from typing import NamedTuple

from workbench.engine.lua.bytecode.instructions import FIRST_CONSTANT, LARGEST_C, Op
from workbench.engine.lua.compiler.assembler import Assembler, Draft
from workbench.engine.lua.compiler.scopes import Scopes


class Keyword(NamedTuple):
    value: bool | None


class Pooled(NamedTuple):
    """A number or string in the function's constants."""

    number: int


class Register(NamedTuple):
    number: int


class Stored(NamedTuple):
    """A global, an upvalue or a table's field, with the instruction that would read it."""

    op: Op
    b: int
    c: int = 0


class Computed(NamedTuple):
    """An instruction that still lacks the register for its result."""

    draft: Draft


class Called(NamedTuple):
    """A call that may yet be asked for any number of results."""

    draft: Draft


class Compared(NamedTuple):
    """A comparison, with the jump that is taken when it holds."""

    test: Draft
    jump: Draft


Place = Keyword | Pooled | Register | Stored | Computed | Called | Compared


@dataclass(slots=True)
class Operand:
    """`exits[True]` are the jumps by which `and` and `or` leave early with a true result."""

    place: Place
    exits: tuple[list[Draft], list[Draft]] = field(default_factory=lambda: ([], []))


class Operands:
    def __init__(self, out: Assembler, scopes: Scopes) -> None:
        self._out = out
        self._scopes = scopes

    def release(self, *places: Place) -> None:
        for place in places:
            if isinstance(place, Register) and self._is_temporary(place.number):
                self._out.free_register -= 1

    def _is_temporary(self, number: int) -> bool:
        return len(self._scopes.active) <= number < FIRST_CONSTANT

    def fetch(self, operand: Operand) -> Place:
        """Emits the read of a variable, and cuts a call to one result."""
        match operand.place:
            case Stored(op, b, c):
                if op is Op.GETTABLE:
                    self.release(Register(c), Register(b))
                operand.place = Computed(self._out.emit(op, 0, b, c))
            case Called(call):
                operand.place = Register(call.a)
        return operand.place

    def settle(self, operand: Operand) -> Place:
        """Leaves a single value with no early exits."""
        if any(operand.exits):
            self.to_any_register(operand)
        return self.fetch(operand)

    def to_register(self, operand: Operand, register: int) -> int:
        place = self.fetch(operand)
        if isinstance(place, Compared):
            operand.exits[True].append(place.jump)
        else:
            self._load(place, register)
        if any(operand.exits):
            self._join_exits(operand, register)
        operand.place = Register(register)
        return register

    def to_next_register(self, operand: Operand) -> int:
        self.release(self.fetch(operand))
        return self.to_register(operand, self._out.reserve())

    def to_any_register(self, operand: Operand) -> int:
        place = self.fetch(operand)
        if isinstance(place, Register) and (
            not any(operand.exits) or self._is_temporary(place.number)
        ):
            return self.to_register(operand, place.number)
        return self.to_next_register(operand)

    def to_rk(self, operand: Operand) -> int:
        """A register, or a constant if its number fits the instruction."""
        place = self.settle(operand)
        fits = range(LARGEST_C - FIRST_CONSTANT + 1)
        is_nil = isinstance(place, Keyword) and place.value is None
        if is_nil and len(self._out.proto.constants) in fits:
            place = operand.place = Pooled(self._out.constant(None))
        if isinstance(place, Pooled) and place.number in fits:
            return FIRST_CONSTANT + place.number
        return self.to_any_register(operand)

    def exit_if(self, truth: bool, operand: Operand) -> None:
        """Adds an exit that is taken when the operand has that truth; else control goes on."""
        exits = operand.exits[truth]
        match self.fetch(operand):
            case Keyword(value) if value is truth:
                exits += self._out.jump()
            case Keyword(value) if bool(value) is not truth:
                pass
            case Pooled() if not truth:
                pass
            case Compared(test, jump):
                test.a ^= not truth
                exits.append(jump)
            case Computed(draft) if draft.op is Op.NOT:
                # The negation becomes the opposite test, where it stands.
                draft.op, draft.a, draft.c = Op.TEST, draft.b, int(not truth)
                draft.line = self._out.line
                exits.append(self._out.append(Draft(Op.JMP, 0, 0, 0, draft.line, draft)))
            case _:
                register = self._scratch(operand)
                exits.append(self._out.branch(Op.TEST, register, register, int(truth)))

    def negate(self, operand: Operand) -> None:
        match self.fetch(operand):
            case Keyword(value):
                operand.place = Keyword(not value)
            case Pooled():
                operand.place = Keyword(False)
            case Compared(test, _):
                test.a ^= 1
            case _:
                operand.place = Computed(self._out.emit(Op.NOT, 0, self._scratch(operand)))
        operand.exits = operand.exits[True], operand.exits[False]

    def store(self, target: Place, operand: Operand) -> None:
        match target:
            case Register(register):
                self.release(operand.place)
                self.to_register(operand, register)
                return
            case Stored(Op.GETTABLE, table, key):
                self._out.emit(Op.SETTABLE, table, key, self.to_rk(operand))
            case Stored(read, number, _):
                write = Op.SETGLOBAL if read is Op.GETGLOBAL else Op.SETUPVAL
                self._out.emit(write, self.to_any_register(operand), number)
        self.release(operand.place)

    def _scratch(self, operand: Operand) -> int:
        """A register that holds the value for one instruction. The exits stay open."""
        if not isinstance(place := operand.place, Register):
            register = self._out.reserve()
            self._load(place, register)
            place = Register(register)
        self.release(place)
        return place.number

    def _load(self, place: Place, register: int) -> None:
        match place:
            case Computed(draft):
                draft.a = register
            case Pooled(number):
                self._out.emit(Op.LOADK, register, number)
            case Register(number) if number != register:
                self._out.emit(Op.MOVE, register, number)
            case Keyword(None):
                self._out.load_nil(register)
            case Keyword(value):
                self._out.emit(Op.LOADBOOL, register, int(bool(value)))

    def _join_exits(self, operand: Operand, register: int) -> None:
        """A TEST carries its value along. Any other exit passes through a LOADBOOL."""
        carrying: list[Draft] = []
        valueless: tuple[list[Draft], list[Draft]] = [], []
        for truth, exits in enumerate(operand.exits):
            for jump in exits:
                if jump.test and jump.test.op is Op.TEST and jump.test.c == truth:
                    jump.test.a = register
                    carrying.append(jump)
                else:
                    valueless[truth].append(jump)
        if any(valueless):
            around = [] if isinstance(operand.place, Compared) else self._out.jump()
            for truth, exits in enumerate(valueless):
                self._out.land(exits)
                self._out.emit(Op.LOADBOOL, register, truth, 1 - truth)
            self._out.land(around)
        self._out.land_after(carrying)
        operand.exits = [], []

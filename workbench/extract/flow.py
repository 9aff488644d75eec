"""Follows pointers through each function's registers and stack, in one pass in address order.

A value is a root and an offset from it. A root is a constant, the stack, what the function was
given, the result of the instruction at some address, or the word loaded from another value.
A loop is seen as on its first turn.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from workbench.binary import ops
from workbench.binary.listing import Instructions, Numbers
from workbench.binary.ops import (
    ADD,
    AX,
    BP,
    BRANCH,
    CALL,
    CALL_INDIRECT,
    CX,
    DX,
    IP,
    JUMP,
    JUMP_INDIRECT,
    LEA,
    LEAVE,
    LOAD,
    MOVE,
    NO_REGISTER,
    POP,
    PUSH,
    PUSH_CONSTANT,
    PUSH_MEMORY,
    RETURN,
    SELECT,
    SET,
    SP,
    STORE,
    STORE_CONSTANT,
    SUBTRACT,
    WRITE,
)  # fmt: skip

Value = tuple[int, int]
Slots = dict[int, Value | None]
# at, function, callee (0 if unknown), `this`, first and second argument, whether it is a tail call
Call = tuple[int, int, int, Value | None, Value | None, Value | None, bool]
State = tuple[list[Value | None], Slots, int]

CONSTANT, STACK, FRAME, IN_BX, IN_SI, IN_DI, THIS, SECOND, THIRD, FOURTH = range(10)
NULL = (CONSTANT, 0)
# Where the stack pointer is put once its distance from the entry is lost.
REALIGNED = -(1 << 24)
MOST_SLOTS = 48
BATCH = 1 << 16


@dataclass
class Trace:
    """Plain tuples, since there are hundreds of thousands. Each starts with (at, function)."""

    # root, offset from it, and the op
    accesses: list[tuple[int, int, int, int, ops.Op]] = field(default_factory=list)
    calls: list[Call] = field(default_factory=list)
    # where, what, whether an index register moves the place
    stores: list[tuple[int, int, Value, Value, bool]] = field(default_factory=list)
    # the object, and the offset in its vtable
    virtual_calls: list[tuple[int, int, Value, int]] = field(default_factory=list)
    # what all of a function's returns leave in eax
    results: dict[int, Value | None] = field(default_factory=dict)
    # A loaded word's root is negative: it was loaded from origins[~root].
    origins: list[Value] = field(default_factory=list)
    roots: dict[Value, int] = field(default_factory=dict)

    def origin(self, root: int) -> Value | None:
        return self.origins[~root] if root < 0 else None


def trace(
    code: Instructions,
    owner: Numbers,
    switches: Mapping[int, Sequence[int]],
    callees: Mapping[int, int],
    popped: Mapping[int, int],
    funclets: set[int],
) -> Trace:
    """`callees` resolves thunks. `popped` is how many bytes each known callee takes off the stack."""
    follower = _Follower(code, switches, callees, popped, funclets)
    follower.run(_steps(code, owner))
    return follower.trace


Step = tuple[int, int, int, int, bool]


def _steps(code: Instructions, owner: Numbers) -> Iterator[list[Step]]:
    """Address, function, op number, branch target, and whether it starts a block."""
    branching = code.of_kind(BRANCH, CALL, JUMP)
    target = np.zeros(len(code), np.int64)
    target[branching] = code[branching].branch_targets()
    starts_block = np.isin(code.address, target[code.of_kind(BRANCH, JUMP)])
    starts_block[1:] |= code.of_kind(*range(JUMP, ops.INVALID + 1))[:-1]
    starts_block[1:] |= (owner[1:] != owner[:-1]) | (code.address[1:] != code.end[:-1])
    starts_block[:1] = True
    # A function's entry comes first, even if a cold part of it lies lower.
    order = np.lexsort((code.address < owner, owner))
    has_effect = np.array(
        [
            op.kind != ops.NOP and bool(op.kind >= BRANCH or op.clobbers or op.access)
            for op in code.listing.ops
        ]
    )
    order = order[(has_effect[code.number] | starts_block)[order]]
    for first in range(0, len(order), BATCH):
        part = order[first : first + BATCH]
        columns = (code.address, owner, code.number, target, starts_block)
        yield zip(*(column[part].tolist() for column in columns), strict=True)  # type: ignore[misc]


def _join(one: Value | None, other: Value | None) -> Value | None:
    """A pointer that is null on one path is still that pointer."""
    return one if one == other or other == NULL else other if one == NULL else None


def _merge(state: State, registers: list[Value | None], slots: Slots) -> None:
    known, known_slots, _ = state
    if known != registers:
        stack = known[SP]
        known[:] = [a if a is b else _join(a, b) for a, b in zip(known, registers, strict=True)]
        known[SP] = stack
    if known_slots != slots:
        for place, value in slots.items():
            if (before := known_slots.get(place)) is not value:
                known_slots[place] = _join(before, value)


class _Follower:
    def __init__(
        self,
        code: Instructions,
        switches: Mapping[int, Sequence[int]],
        callees: Mapping[int, int],
        popped: Mapping[int, int],
        funclets: set[int],
    ) -> None:
        self.listing = code.listing
        self.word = code.image.pointer_size
        self.switches = switches
        self.callees = callees
        self.popped = popped
        self.funclets = funclets
        self.trace = Trace()

    def entry_registers(self, function: int) -> list[Value | None]:
        registers: list[Value | None] = [None] * (IP + 1)
        registers[ops.BX], registers[ops.SI], registers[ops.DI] = (IN_BX, 0), (IN_SI, 0), (IN_DI, 0)
        # Funclets, and functions whose prologue is a call, find a frame in ebp.
        registers[SP], registers[BP] = (STACK, 0), (FRAME, -REALIGNED)
        if function not in self.funclets:
            registers[CX], registers[DX] = (THIS, 0), (SECOND, 0)
            registers[8], registers[9] = (THIRD, 0), (FOURTH, 0)
        elif self.word == 8:
            registers[DX] = registers[BP]
        return registers

    def loaded(self, place: Value) -> Value:
        root = self.trace.roots.get(place)
        if root is None:
            root = self.trace.roots[place] = ~len(self.trace.origins)
            self.trace.origins.append(place)
        return root, 0

    def run(self, batches: Iterator[list[Step]]) -> None:
        """One long loop with everything in locals: it runs for every instruction."""
        word, loaded = self.word, self.loaded
        mask = (1 << 8 * word) - 1
        all_ops = self.listing.ops
        # Unpacking is quicker for a plain tuple than for a named one.
        plain = [(*op[:1], *op[2:6], *op[7:10], op.clobbers) for op in all_ops]
        add_access, add_store = self.trace.accesses.append, self.trace.stores.append
        function = 0
        registers: list[Value | None] = []
        slots: Slots = {}
        pending: dict[int, State] = {}
        loop_heads: dict[int, list[Value | None]] = {}
        framed: list[Value | None] = []
        falls = False
        pushed = 0  # bytes of arguments that wait for their call

        for batch in batches:
            for at, owner, number, target, starts_block in batch:
                if starts_block:
                    if owner != function:
                        function, pushed = owner, 0
                        registers = framed = self.entry_registers(function)
                        slots, pending, loop_heads = {}, {}, {}
                    elif state := pending.pop(at, None):
                        if falls:
                            _merge(state, registers, slots)
                        registers, slots, pushed = state
                    elif not falls:
                        # Only a later branch or an exception leads here, so just the frame holds.
                        registers = [None] * (IP + 1)
                        registers[SP], registers[BP] = framed[SP], framed[BP]
                        slots, pushed = dict(slots), 0
                    loop_heads[at] = registers.copy()
                    falls = True
                kind, register, source, base, index, shift, constant, access, clobbers = plain[
                    number
                ]

                place = None
                if access:
                    if base < NO_REGISTER:
                        held = registers[base]
                        if index != NO_REGISTER and (other := registers[index]):
                            pointer = other[0] in (STACK, THIS) or held is None or not held[0]
                            if pointer and other[0] and all_ops[number].scale == 1:
                                held = other
                        if held is None:
                            held = registers[base] = (at - 1, 0)
                        place = root, offset = held[0], held[1] + shift
                        if root != STACK and root != FRAME:
                            add_access((at, function, root, offset, all_ops[number]))
                    else:
                        place = (CONSTANT, at + shift if base == IP else shift & mask)

                value: Value | None = None
                if kind == LOAD or kind == PUSH_MEMORY:
                    if place is None or index != NO_REGISTER:
                        value = (at, 0)
                    elif STACK <= place[0] <= FRAME and (place[1] in slots or place[1] <= 0):
                        value = slots.get(place[1]) or (at, 0)
                    else:
                        value = loaded(place)
                    if kind == LOAD:
                        registers[register] = value
                        if register != SP:
                            continue
                        registers[SP] = (STACK, REALIGNED)
                        continue
                if kind == MOVE:
                    value = registers[source]
                    if value is None:
                        value = registers[source] = (at, 0)
                    if register != SP or STACK <= value[0] <= FRAME:
                        registers[register] = value
                elif PUSH <= kind <= PUSH_MEMORY:
                    if kind == PUSH:
                        value = registers[register]
                    elif kind == PUSH_CONSTANT:
                        value = (CONSTANT, constant & mask)
                    root, top = registers[SP]  # type: ignore[misc]
                    registers[SP] = (root, top - word)
                    slots[top - word] = value
                    pushed = 0 if value and FRAME <= value[0] <= IN_DI else pushed + word
                elif kind == CALL or kind == CALL_INDIRECT:
                    pushed = self.call(
                        at, function, number, target, place, registers, slots, pushed
                    )
                    framed = registers.copy() if framed[BP] != registers[BP] else framed
                elif kind == BRANCH or kind == JUMP:
                    falls = kind == BRANCH
                    if target in self.callees and target != function:
                        self.tail_call(at, function, self.callees[target], registers)
                    elif (head := loop_heads.get(target)) is not None:
                        for changed in range(NO_REGISTER):
                            if registers[changed] != head[changed] and changed != SP:
                                registers[changed] = None
                    elif state := pending.get(target):
                        _merge(state, registers, slots)
                    else:
                        if len(slots) > MOST_SLOTS:
                            slots = {
                                k: v for k, v in slots.items() if k > 0 or (v and v[0] >= THIS)
                            }
                            slots = dict(list(slots.items())[: MOST_SLOTS // 2])
                        framed = registers.copy()
                        pending[target] = (framed, slots.copy(), pushed)
                elif kind == POP:
                    root, top = registers[SP]  # type: ignore[misc]
                    if register != NO_REGISTER:
                        registers[register] = slots.pop(top, None)
                    registers[SP] = (root, top + word)
                    pushed = max(pushed - word, 0)
                elif kind == LEA:
                    if register != SP or (place and STACK <= place[0] <= FRAME):
                        on_stack = place and STACK <= place[0] <= FRAME
                        registers[register] = place if index == NO_REGISTER or on_stack else None
                elif kind == STORE or kind == STORE_CONSTANT:
                    if place:
                        value = (
                            registers[register] if kind == STORE else (CONSTANT, constant & mask)
                        )
                        if STACK <= place[0] <= FRAME and index == NO_REGISTER:
                            slots[place[1]] = value
                        if value and (value[0] or value[1] > 0xFFFF):
                            add_store((at, function, place, value, index != NO_REGISTER))
                elif kind == SET:
                    if register != SP:
                        registers[register] = (CONSTANT, constant & mask)
                elif kind == ADD or kind == SUBTRACT:
                    step = constant if kind == ADD else -constant
                    if held := registers[register]:
                        registers[register] = root, offset = held[0], held[1] + step
                        if register == SP:
                            pushed = max(pushed - step, 0) if step > 0 else 0
                        elif root > FRAME or root < 0:
                            add_access((at, function, root, offset, all_ops[number]))
                elif kind == RETURN:
                    falls = False
                    self.result(function, registers[AX])
                elif kind == JUMP_INDIRECT:
                    falls = False
                    for case in self.switches.get(at, ()):
                        if state := pending.get(case):
                            _merge(state, registers, slots)
                        else:
                            pending[case] = (registers.copy(), slots.copy(), pushed)
                    if at not in self.switches:
                        callee = self.indirect(at, function, register, place, registers)
                        self.tail_call(at, function, callee, registers)
                elif kind == SELECT:
                    if register != SP:
                        registers[register] = _join(registers[register], registers[source])
                elif kind == LEAVE:
                    registers[BP] = None
                else:
                    falls = kind < JUMP
                    for written in clobbers:
                        registers[written] = (STACK, REALIGNED) if written == SP else None
                    if access == WRITE and place and STACK <= place[0] <= FRAME:
                        slots[place[1]] = None

    def result(self, function: int, value: Value | None) -> None:
        results = self.trace.results
        results[function] = _join(results[function], value) if function in results else value

    def indirect(
        self,
        at: int,
        function: int,
        register: int,
        place: Value | None,
        registers: list[Value | None],
    ) -> int:
        """The import that an indirect call reaches, or 0. A call through a vtable is recorded."""
        if place is None and (held := registers[register]):
            place = self.trace.origin(held[0])
        if place is None:
            return 0
        if place[0] == CONSTANT:
            return self.callees.get(place[1], 0)
        holder = self.trace.origin(place[0])
        if holder and holder == registers[CX] and place[1] >= 0 and place[1] % self.word == 0:
            self.trace.virtual_calls.append((at, function, holder, place[1]))
        return 0

    def tail_call(self, at: int, function: int, callee: int, registers: list[Value | None]) -> None:
        first, second = (registers[CX], registers[DX]) if self.word == 8 else (None, None)
        self.trace.calls.append((at, function, callee, registers[CX], first, second, True))
        self.result(function, (at, 0))

    def call(
        self,
        at: int,
        function: int,
        number: int,
        target: int,
        place: Value | None,
        registers: list[Value | None],
        slots: Slots,
        pushed: int,
    ) -> int:
        """Returns how many pushed bytes remain after it."""
        op = self.listing.ops[number]
        if op.kind == CALL:
            callee = self.callees.get(target, 0)
        else:
            callee = self.indirect(at, function, op.register, place, registers)
        # ecx is left as it is. Code that uses it after a call knows that the callee keeps it.
        this = registers[CX]
        if self.word == 8:
            first, second = this, registers[DX]
            registers[8:12] = [None] * 4
        else:
            root, top = registers[SP]  # type: ignore[misc]
            first, second = slots.get(top), slots.get(top + 4) if pushed > 4 else None
            popped = self.popped.get(callee)
            if popped is None:
                popped = 0 if self.caller_cleans(at + op.length) else pushed
            registers[SP] = (root, top + popped)
            for argument in range(top, top + min(pushed, 16), 4):
                slots.pop(argument, None)
            pushed = max(pushed - popped, 0)
        self.trace.calls.append((at, function, callee, this, first, second, False))
        registers[DX] = None
        registers[AX] = (at, 0)
        return pushed

    def caller_cleans(self, address: int) -> bool:
        for _ in range(3):
            op = self.listing.op_at(address)
            if op is None or op.kind >= BRANCH or PUSH <= op.kind <= PUSH_MEMORY:
                break
            if (op.kind == ADD and op.register == SP) or (op.kind == POP and op.register == CX):
                return True
            address += op.length
        return False

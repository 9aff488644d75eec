"""Lays jumps out as Python's `if` and `while`.

Code stays in its order. A forward jump that an `if` cannot express stores its target in `go`,
and what it must skip is guarded by `if go <= pc`. So `go` is never ahead of the running code,
unless a jump is under way. A backward jump stores its target too, and continues the loop.
"""

from bisect import bisect_right

from workbench.engine.lua.bytecode.flow import fall_through, jump_target
from workbench.engine.lua.bytecode.instructions import TESTS
from workbench.engine.lua.bytecode.prototype import Prototype
from workbench.engine.lua.translator.loops import Loop, find_loops
from workbench.engine.lua.translator.source import Source
from workbench.engine.lua.translator.statements import Statements

# Python allows 100 levels of indentation. Past this, only loops and single guards nest.
DEEPEST_IF = 40


class Layout:
    def __init__(self, proto: Prototype, clears_temporaries: bool) -> None:
        self._proto = proto
        self._out = Source()
        self._statements = Statements(proto, self._out, clears_temporaries)
        self._reachable = self._statements.kinds.keys()
        self._exits: set[int] = set()

    def source(self) -> Source:
        whole = find_loops(self._proto, self._reachable)
        with self._out.block(self._statements.signature()):
            self._out.write("go = 0")
            self._statements.prologue()
            self._range(0, whole.end, whole, set())
        return self._out

    def _range(self, pc: int, end: int, loop: Loop, ahead: set[int]) -> set[int]:
        """Writes the code from `pc` to `end`, which no inner loop of `loop` straddles.

        `ahead` holds the targets of jumps that may be under way, and is returned updated.
        """
        while pc < end:
            if ahead:
                ahead = {target for target in ahead if target > pc}
            inner = self._loop_from(pc, loop)
            if inner and inner.start == pc:
                ahead = self._inner_loop(inner, loop, ahead)
                pc = inner.end
            elif pc not in self._reachable:
                pc += 1
            elif ahead:
                stop = self._guard_end(pc, min(end, *ahead), loop)
                with self._out.block(f"if go <= {pc}:"):
                    ahead |= self._range(pc, stop, loop, set())
                pc = stop
            else:
                pc, ahead = self._instruction(pc, end, loop)
        return ahead

    def _loop_from(self, pc: int, loop: Loop) -> Loop | None:
        """The first inner loop that ends after `pc`."""
        number = bisect_right(loop.inner, pc, key=lambda inner: inner.end)
        return loop.inner[number] if number < len(loop.inner) else None

    def _clear_of_loops(self, stop: int, loop: Loop) -> int:
        inner = self._loop_from(stop, loop)
        return min(stop, inner.start) if inner else stop

    def _guard_end(self, pc: int, stop: int, loop: Loop) -> int:
        if self._out.depth >= DEEPEST_IF:
            stop = min(stop, self._proto.after(pc))
        return self._clear_of_loops(stop, loop)

    def _inner_loop(self, inner: Loop, outer: Loop, ahead: set[int]) -> set[int]:
        inside = {target for target in ahead if target < inner.end}
        around, self._exits = self._exits, set()
        condition = f"go < {inner.end}" if ahead - inside else "True"
        with self._out.block(f"while {condition}:"):
            self._range(inner.start, inner.end, inner, inside | inner.heads)
            self._out.write("break")
        exits, self._exits = self._exits, around
        if beyond := {target for target in exits if target >= outer.end}:
            self._out.write(f"if go >= {outer.end}: break")
            self._exits |= beyond
        return (ahead - inside) | (exits - beyond)

    def _instruction(self, pc: int, end: int, loop: Loop) -> tuple[int, set[int]]:
        """Returns where to go on writing, and the jumps under way there."""
        proto, out = self._proto, self._out
        condition, effect = self._statements.write(pc, proto.line_defined == 0 and not loop.heads)
        target, following = jump_target(proto, pc), fall_through(proto, pc)
        if target is None:
            return proto.after(pc), set()
        if following is None:
            return pc + 1, self._jump(pc, target, loop)
        # The JMP after a test is written again if another jump lands on it.
        is_lone = proto.code[pc].op not in TESTS or pc + 1 not in self._reachable
        can_nest = is_lone and not effect and out.depth < DEEPEST_IF and following <= target <= end
        if can_nest and self._clear_of_loops(target, loop) == target:
            with out.block(f"if not ({condition}):"):
                return target, self._range(following, target, loop, set())
        with out.block(f"if {condition}:"):
            if effect:
                out.write(effect)
            ahead = self._jump(pc, target, loop)
        if not is_lone:
            with out.block("else:"):
                ahead |= self._jump(pc, following, loop)
        return pc + 1, ahead

    def _jump(self, pc: int, target: int, loop: Loop) -> set[int]:
        out = self._out
        out.write(f"go = {target}")
        if target <= pc:
            self._statements.spend(pc - target)
            out.write("continue")
        elif target >= loop.end:
            out.write("break")
            self._exits.add(target)
        else:
            return {target}
        return set()

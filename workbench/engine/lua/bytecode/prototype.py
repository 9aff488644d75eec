"""A compiled function, as the compiler makes it and a `.lur` file stores it."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from workbench.engine.lua.bytecode.instructions import Instruction, Op

Constant = float | str | None

STRIPPED_SOURCE = "=(none)"


@dataclass(slots=True)
class LocalVariable:
    name: str
    first_pc: int
    end_pc: int = 0


@dataclass(eq=False)
class Prototype:
    """`source` is "@" and a file's name, "=" and a label, or the text itself."""

    source: str
    line_defined: int = 0
    upvalue_count: int = 0
    parameter_count: int = 0
    is_vararg: bool = False
    register_count: int = 2
    lines: list[int] = field(default_factory=list)
    locals: list[LocalVariable] = field(default_factory=list)
    upvalue_names: list[str] = field(default_factory=list)
    constants: list[Constant] = field(default_factory=list)
    children: list["Prototype"] = field(default_factory=list)
    code: list[Instruction] = field(default_factory=list)

    def line_at(self, pc: int) -> int:
        """0 in stripped code."""
        return self.lines[pc] if self.lines else 0

    def locals_at(self, pc: int) -> list[str]:
        """The names in scope, by register."""
        return [local.name for local in self.locals if local.first_pc <= pc < local.end_pc]

    def captures_at(self, pc: int) -> list[Instruction]:
        """The words after a CLOSURE, which say where each upvalue comes from."""
        return self.code[pc + 1 : self.after(pc)]

    def after(self, pc: int) -> int:
        """Where the next instruction is."""
        op, _, child, _ = self.code[pc]
        return pc + 1 + (self.children[child].upvalue_count if op is Op.CLOSURE else 0)

    def walk(self) -> Iterator["Prototype"]:
        yield self
        for child in self.children:
            yield from child.walk()


def chunk_name(source: str, room: int = 60) -> str:
    """A source as messages show it, cut to Lua's buffer of `room` bytes."""
    source = source.partition("\0")[0]
    if source.startswith("="):
        return source[1:room]
    if source.startswith("@"):
        path, kept = source[1:], room - 8
        return path if len(path) <= kept else "..." + path[-kept:]
    shown = source.partition("\n")[0][: room - 17]
    return f'[string "{shown}{"" if shown == source else "..."}"]'

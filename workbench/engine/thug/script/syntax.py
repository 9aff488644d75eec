"""The parts of a statement, each able to give its value in a running script."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import TYPE_CHECKING

from workbench.engine.thug.script import tokens as t
from workbench.engine.thug.script.errors import Fault
from workbench.engine.thug.script.operators import apply, describe
from workbench.engine.thug.script.values import Name, Script, Struct, Value, truncated

if TYPE_CHECKING:
    from workbench.engine.thug.script.thread import Frame


class Node(ABC):
    __slots__ = ()

    @abstractmethod
    def value(self, frame: "Frame") -> Value: ...

    def item(self, frame: "Frame") -> "Value | None":
        """The value outside an expression, where a missing local is simply left out."""
        return self.value(frame)

    def test(self, frame: "Frame") -> bool:
        return frame.symbols.resolve(self.value(frame)) != 0


@dataclass(slots=True)
class Constant(Node):
    constant: Value

    def value(self, frame: "Frame") -> Value:
        return self.constant


@dataclass(slots=True)
class Local(Node):
    name: int

    def value(self, frame: "Frame") -> Value:
        found = self.item(frame)
        if found is None:
            raise Fault(f"the local <{frame.symbols.spell(self.name)}> is not set")
        return found

    def item(self, frame: "Frame") -> "Value | None":
        return frame.symbols.field(frame.locals, self.name)


class AllLocals(Node):
    def value(self, frame: "Frame") -> Value:
        return frame.locals.copy()


@dataclass(slots=True)
class Items(Node):
    """A struct, a call's arguments or a line of assignments."""

    items: list[tuple[int | None, Node]]

    def value(self, frame: "Frame") -> Struct:
        struct = Struct()
        for name, node in self.items:
            value = node.item(frame)
            if value is None:
                continue
            if name is None:
                struct.add(value)
            else:
                struct.set(name, value)
        return struct


@dataclass(slots=True)
class Assignments(Node):
    items: Items

    def value(self, frame: "Frame") -> Value:
        frame.locals.merge(self.items.value(frame))
        return 1


@dataclass(slots=True)
class Array(Node):
    elements: list[Node]

    def value(self, frame: "Frame") -> Value:
        return [value for node in self.elements if (value := node.item(frame)) is not None]


@dataclass(slots=True)
class RandomRange(Node):
    low: float
    high: float

    def value(self, frame: "Frame") -> Value:
        whole = self.low.is_integer() and self.high.is_integer()
        return frame.machine.dice.between(self.low, self.high, whole)


@dataclass(slots=True)
class Call(Node):
    subject: Node | None
    callee: Node
    arguments: Items

    def value(self, frame: "Frame") -> Value:
        """Inside brackets the answer is needed at once, so a script called here may not wait."""
        depth = len(frame.thread.stack)
        answer = self.start(frame)
        frame.machine.finish_calls(frame.thread, depth)
        return int(answer)

    def start(self, frame: "Frame") -> bool:
        """A native's answer. A script is only entered, and counts as false."""
        subject = None if self.subject is None else self.subject.value(frame)
        callee, arguments = self.callee.value(frame), self.arguments.value(frame)
        return frame.machine.call(frame, callee, arguments, subject)


@dataclass(slots=True)
class Word(Node):
    """A bare name in an expression: a global, a call without arguments, or just a name."""

    name: Name

    def value(self, frame: "Frame") -> Value:
        found = frame.symbols.get(self.name.checksum)
        if found is not None and not isinstance(found, Script):
            return found
        if self.name.checksum in frame.machine.natives:
            return self._call().value(frame)
        return self.name

    def test(self, frame: "Frame") -> bool:
        """A plain name has no truth, so here an unknown one is taken for a missing function."""
        found = frame.symbols.resolve(self.name)
        return self._call().test(frame) if isinstance(found, Name | Script) else found != 0

    def _call(self) -> Call:
        return Call(None, Constant(self.name), Items([]))


@dataclass(slots=True)
class Binary(Node):
    kind: int
    left: Node
    right: Node

    def value(self, frame: "Frame") -> Value:
        return apply(frame.symbols, self.kind, self.left.value(frame), self.right.value(frame))


@dataclass(slots=True)
class Logic(Node):
    """Both sides always run, since a native on the right may set locals."""

    is_and: bool
    left: Node
    right: Node

    def value(self, frame: "Frame") -> Value:
        left, right = self.left.test(frame), self.right.test(frame)
        return int(left and right if self.is_and else left or right)


@dataclass(slots=True)
class Not(Node):
    condition: Node

    def value(self, frame: "Frame") -> Value:
        return int(not self.condition.test(frame))


@dataclass(slots=True)
class Index(Node):
    array: Node
    index: Node

    def value(self, frame: "Frame") -> Value:
        symbols = frame.symbols
        array = symbols.resolve(self.array.value(frame))
        index = symbols.resolve(self.index.value(frame))
        if not isinstance(array, list) or not isinstance(index, int | float):
            first, second = describe(symbols, array), describe(symbols, index)
            raise Fault(f"cannot index {first} with {second}")
        return array[checked_index(array, truncated(index))]


@dataclass(slots=True)
class Dot(Node):
    """A struct's field, or the dot product of two pairs or vectors."""

    left: Node
    right: Node

    def value(self, frame: "Frame") -> Value:
        symbols = frame.symbols
        left, right = symbols.resolve(self.left.value(frame)), self.right.value(frame)
        if not isinstance(left, Struct) or not isinstance(right, Name):
            return apply(symbols, t.DOT, left, right)
        found = symbols.field(left, right.checksum)
        if found is None:
            raise Fault(f"the struct has no field {symbols.spell(right.checksum)}")
        return found


def checked_index(array: list[Value], index: int) -> int:
    if not 0 <= index < len(array):
        raise Fault(f"index {index} is outside an array of {len(array)}")
    return index

"""The one namespace of globals and scripts, and the look-ups that go through it."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import TypeVar, cast

from workbench.engine.thug.checksum import checksum
from workbench.engine.thug.script.errors import Fault
from workbench.engine.thug.script.values import Name, Struct, Value

T = TypeVar("T")


@dataclass
class Pending:
    """A global that is computed on first use, since it may need one from a later file."""

    compute: Callable[[], "Value | None"]
    is_computing: bool = False


class Symbols:
    def __init__(self) -> None:
        self.spellings: dict[int, str] = {}
        self._values: dict[int, Value | Pending] = {}
        # Which files define each name, in loading order, with the value that each one hid.
        self._layers: dict[int, list[tuple[str, Value | Pending | None]]] = {}

    def spell(self, name: int) -> str:
        """Mods' name tables hold wrong entries, so each is checked."""
        spelling = self.spellings.get(name)
        return spelling if spelling and checksum(spelling) == name else f"{name:#010x}"

    def learn(self, text: str) -> int:
        name = checksum(text)
        self.spellings.setdefault(name, text)
        return name

    def __contains__(self, name: int) -> bool:
        return name in self._values

    def get(self, name: int) -> "Value | None":
        value = self._values.get(name)
        return self._compute(name, value) if isinstance(value, Pending) else value

    def change(self, name: int, value: Value) -> None:
        self._values[name] = value

    def define(self, name: int, value: "Value | Pending", file: str) -> None:
        self._layers.setdefault(name, []).append((file, self._values.get(name)))
        self._values[name] = value

    def forget(self, name: int, file: str) -> None:
        """Take back a file's definition, which uncovers an earlier one."""
        layers = self._layers[name]
        place = max(n for n, (owner, _) in enumerate(layers) if owner == file)
        _, hidden = layers.pop(place)
        if place < len(layers):
            layers[place] = (layers[place][0], hidden)
        elif hidden is None:
            self._values.pop(name, None)
        else:
            self._values[name] = hidden

    def resolve(self, value: Value) -> Value:
        """Follow a name through the globals, as far as the chain goes without a cycle."""
        seen = set()
        while isinstance(value, Name) and value.checksum not in seen:
            seen.add(value.checksum)
            target = self.get(value.checksum)
            if target is None:
                break
            value = target
        return value

    def convert(self, value: "Value | None", kind: type[T]) -> T | None:
        """The value as that type, if it is one or names one. An integer passes for a float."""
        if isinstance(value, Name) and kind is not Name:
            value = self.resolve(value)
        if kind is float and isinstance(value, int):
            return cast(T, float(value))
        return value if isinstance(value, kind) else None

    def field(self, struct: Struct, name: int) -> "Value | None":
        return self.expanded(struct).items.get(name)

    def has(self, struct: Struct, name: int) -> bool:
        """As a field or as a flag."""
        items = self.expanded(struct).items
        return name in items or ~name in items

    def expanded(self, struct: Struct) -> Struct:
        """With the items of each global struct that one of its flags names."""
        if not struct.has_flags or not any(self._included(item) for item in struct.unnamed()):
            return struct
        whole = Struct()
        whole.items, whole.has_flags = dict(self._items(struct, set())), True
        return whole

    def _items(self, struct: Struct, seen: set[Struct]) -> Iterator[tuple[int, Value]]:
        seen.add(struct)
        for key, value in struct.items.items():
            yield key, value
            if key < 0 and (included := self._included(value)) and included not in seen:
                yield from self._items(included, seen)

    def _included(self, item: Value) -> Struct | None:
        if isinstance(item, Name) and item.checksum in self._values:
            return self.convert(item, Struct)
        return None

    def _compute(self, name: int, pending: Pending) -> "Value | None":
        if pending.is_computing:
            raise Fault(f"{self.spell(name)} is defined by itself")
        pending.is_computing = True
        try:
            value = pending.compute()
        finally:
            pending.is_computing = False
        if value is not None:
            self._values[name] = value
        return value

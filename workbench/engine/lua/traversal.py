"""The order in which `next` visits a table: 1, 2, 3... and then the rest, oldest first."""

from collections.abc import Iterable, Mapping
from typing import Any

from workbench.engine.lua.budget import Budget
from workbench.engine.lua.errors import OperationError


class Traversal:
    """It remembers removed keys, since a loop may stand on one. Keys added meanwhile come last.

    The full order is worked out only on a second step, so `next(t)` alone stays cheap.
    """

    __slots__ = ("_first", "_positions", "has_grown", "is_complete", "keys")

    def __init__(self, keys: Iterable[Any] = ()) -> None:
        self.keys = list(keys)
        # The table clears the one and sets the other when it gains a key.
        self.is_complete = False
        self.has_grown = False
        self._positions: dict[Any, int] = {}
        self._first = 0

    def after(self, key: object, entries: Mapping[Any, object], budget: Budget) -> Any:
        """The next key that is still in `entries`, or None."""
        if key is None:
            return self._start(entries, budget) if entries else None
        position = self._positions.get(key)
        if position is not None:
            keys = self.keys
            while (position := position + 1) < len(keys):
                if keys[position] in entries:
                    return keys[position]
        if not self.is_complete:
            self._complete(entries, budget)
            return self.after(key, entries, budget)
        if position is None:
            raise OperationError("invalid key for `next'")
        return None

    def _start(self, entries: Mapping[Any, object], budget: Budget) -> Any:
        if self.has_grown or not self.keys:
            self.keys = [1.0 if 1.0 in entries else next(iter(entries))]
            self._positions, self._first = {}, 0
            self.is_complete = self.has_grown = False
        elif not self.is_complete and self.keys[0] not in entries:
            self._complete(entries, budget)
        while self.keys[self._first] not in entries:
            self._first += 1
        return self.keys[self._first]

    def _complete(self, entries: Mapping[Any, object], budget: Budget) -> None:
        order = dict.fromkeys(self.keys)
        index = 1.0
        while index in entries or index in order:
            order[index] = None
            index += 1
        order.update(dict.fromkeys(entries))
        self.keys = list(order)
        self._positions = dict(zip(order, range(len(order)), strict=True))
        self.is_complete = True
        budget.fuel -= len(order) // 4

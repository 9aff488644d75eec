"""The order in which `next` visits a table: 1, 2, 3... and then the rest, oldest first."""

from collections.abc import Mapping
from typing import Any

from workbench.engine.lua.errors import OperationError


class Traversal:
    """Valid until a key is added. It remembers removed keys, since a loop may stand on one.

    The full order is worked out only on a second step, so `next(t)` alone stays cheap.
    """

    __slots__ = ("_first", "_is_complete", "_positions", "keys")

    def __init__(self) -> None:
        self.keys: list[Any] = []
        self._positions: dict[Any, int] = {}
        self._first = 0
        self._is_complete = False

    def after(self, key: object, entries: Mapping[Any, object]) -> Any:
        """The next key that is still in `entries`, or None."""
        if key is None:
            return self._start(entries)
        if not self._is_complete:
            self._complete(entries)
        position = self._positions.get(key)
        if position is None:
            raise OperationError("invalid key for `next'")
        keys = self.keys
        for later in range(position + 1, len(keys)):
            if keys[later] in entries:
                return keys[later]
        return None

    def _start(self, entries: Mapping[Any, object]) -> Any:
        if not entries:
            return None
        if not self.keys:
            self.keys.append(1.0 if 1.0 in entries else next(iter(entries)))
        elif not self._is_complete and self.keys[0] not in entries:
            self._complete(entries)
        while self.keys[self._first] not in entries:
            self._first += 1
        return self.keys[self._first]

    def _complete(self, entries: Mapping[Any, object]) -> None:
        order = dict.fromkeys(self.keys)
        index = 1.0
        while index in entries or index in order:
            order[index] = None
            index += 1
        order.update(dict.fromkeys(entries))
        self.keys = list(order)
        self._positions = dict(zip(order, range(len(order)), strict=True))
        self._is_complete = True

"""Lua nests deeper than Python allows by default."""

import sys

# Up to three Python frames for each of a script's 4096 levels, and room for the host around them.
PYTHON_FRAMES = 14_000


class DeepRecursion:
    """Raises Python's recursion limit for the length of a `with` block."""

    __slots__ = ("_before",)

    def __enter__(self) -> None:
        self._before = sys.getrecursionlimit()
        sys.setrecursionlimit(max(self._before, PYTHON_FRAMES))

    def __exit__(self, *_: object) -> None:
        sys.setrecursionlimit(self._before)

"""The C runtime's `rand`, whose one sequence the engine shares with the scripts."""

from collections.abc import Callable
from dataclasses import dataclass

RAND_MAX = 32767


@dataclass(frozen=True)
class Random:
    next: Callable[[], int]

    def fraction(self) -> float:
        """From 0 to 1, both included."""
        return self.next() / RAND_MAX

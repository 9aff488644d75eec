"""The matches found so far, and how alike two functions are in their light."""

from collections import Counter
from collections.abc import Hashable, Iterable
from typing import NamedTuple, TypeVar

from workbench.graph.matching.build import Build

Key = TypeVar("Key", bound=Hashable)
Pair = tuple[int, int]


class Match(NamedTuple):
    new: int
    confidence: float
    evidence: str


class Pairing:
    def __init__(self, old: Build, new: Build) -> None:
        self.old, self.new = old, new
        self.matches: dict[int, Match] = {}
        self.forward: dict[int, int] = {}
        self.backward: dict[int, int] = {}
        self.unexplored: list[Pair] = []
        self._likeness: dict[Pair, float] = {}

    def is_open(self, old: int, new: int) -> bool:
        """Both are unmatched, and of one kind."""
        return (
            old not in self.forward
            and new not in self.backward
            and (old in self.old.sizes) == (new in self.new.sizes)
        )

    def add(self, old: int, new: int, confidence: float, evidence: str) -> bool:
        if not self.is_open(old, new):
            return False
        self.matches[old] = Match(new, confidence, evidence)
        self.forward[old], self.backward[new] = new, old
        self.unexplored.append((old, new))
        return True

    def add_all(self, pairs: Iterable[Pair], confidence: float, evidence: str) -> int:
        return sum(self.add(old, new, confidence, evidence) for old, new in list(pairs))

    def left_over(self) -> tuple[list[int], list[int]]:
        return (
            [f for f in self.old.functions if f not in self.forward],
            [f for f in self.new.functions if f not in self.backward],
        )

    def old_key(self, address: int) -> Hashable:
        """Equal to `new_key` of the same thing in the new build; None while that is unknown."""
        return self.old.labels.get(address) or self.forward.get(address)

    def new_key(self, address: int) -> Hashable:
        return self.new.labels.get(address) or (address if address in self.backward else None)

    def is_same_code(self, old: int, new: int) -> bool:
        return self.old.shapes.get(old) == self.new.shapes.get(new)

    def likeness(self, old: int, new: int) -> float:
        """Of two functions' code, from 0 to 1."""
        if self.is_same_code(old, new):
            return 1.0
        if (old, new) not in self._likeness:
            parts = map(overlap, self.old.features(old), self.new.features(new))
            self._likeness[old, new] = sum(parts) / 2
        return self._likeness[old, new]

    def agreement(self, old: int, new: int) -> float | None:
        """How far the two refer to the same things; None if nothing of that is known."""
        ours = Counter(map(self.old_key, self.old.targets.get(old, ())))
        theirs = Counter(map(self.new_key, self.new.targets.get(new, ())))
        del ours[None], theirs[None]
        return overlap(ours, theirs) if ours or theirs else None

    def score(self, old: int, new: int) -> float:
        likeness, agreement = self.likeness(old, new), self.agreement(old, new)
        return likeness if agreement is None else (likeness + agreement) / 2


def overlap(a: Counter[Key], b: Counter[Key]) -> float:
    """The Dice coefficient."""
    shared = sum(min(a[key], b[key]) for key in a.keys() & b.keys())
    return 2 * shared / (a.total() + b.total() or 1)


def unique_pairs(old: Iterable[tuple[Key, int]], new: Iterable[tuple[Key, int]]) -> list[Pair]:
    """The addresses whose key occurs exactly once on each side."""
    ours, theirs = _unique(old), _unique(new)
    return [(at, theirs[key]) for key, at in ours.items() if key in theirs]


def _unique(keyed: Iterable[tuple[Key, int]]) -> dict[Key, int]:
    found: dict[Key, int] = {}
    repeated = {key for key, address in keyed if found.setdefault(key, address) != address}
    return {key: address for key, address in found.items() if key not in repeated}


def clear_winners(scores: dict[Pair, float], margin: float) -> list[Pair]:
    """The pairs that beat every other pair with either of their members by the margin."""
    top: dict[tuple[int, int], list[float]] = {}
    for pair, score in scores.items():
        for member in enumerate(pair):
            top.setdefault(member, []).append(score)
    for found in top.values():
        found.sort(reverse=True)
    return [
        pair
        for pair, score in scores.items()
        if all(
            top[member][0] == score and (len(top[member]) == 1 or score - top[member][1] >= margin)
            for member in enumerate(pair)
        )
    ]

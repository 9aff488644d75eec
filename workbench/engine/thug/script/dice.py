"""The scripts' random choices, repeatable from a seed."""

from random import Random

from workbench.engine.thug.script import tokens as t
from workbench.engine.thug.script.code import RandomBlock
from workbench.engine.thug.script.values import single, truncated


class Dice:
    def __init__(self, seed: int | None = None) -> None:
        self.random = Random(seed)
        self._last: dict[RandomBlock, int] = {}
        self._decks: dict[RandomBlock, list[int]] = {}

    def choose(self, block: RandomBlock) -> int:
        branches = list(range(len(block.branches)))
        if block.kind == t.RANDOM_PERMUTE:
            if not self._decks.get(block):
                self._decks[block] = self.random.sample(branches, len(branches))
            return self._decks[block].pop()
        if block.kind == t.RANDOM_NO_REPEAT and block in self._last and len(branches) > 1:
            branches.remove(self._last[block])
        weights = [block.weights[branch] for branch in branches]
        (self._last[block],) = self.random.choices(branches, weights if any(weights) else None)
        return self._last[block]

    def between(self, low: float, high: float, whole: bool) -> int | float:
        """Both ends are included."""
        if whole:
            return self.random.randint(*sorted((truncated(low), truncated(high))))
        return single(self.random.uniform(low, high))

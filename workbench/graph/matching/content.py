"""Matches by what a thing is: its name, its code, and what it shares with no other."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterator

from workbench.graph.matching.build import Build
from workbench.graph.matching.pairing import Pair, Pairing, clear_winners, unique_pairs

# Short functions differ only in an offset, and a changed layout gives one the code of another.
DISTINCTIVE_SIZE = 48
RARE = 12
CANDIDATES = 4


def by_name(pairing: Pairing) -> None:
    for keys, evidence in ((_labels, "identity"), (_exports, "export"), (_bindings, "binding")):
        pairing.add_all(unique_pairs(keys(pairing.old), keys(pairing.new)), 1.0, evidence)


def _labels(build: Build) -> Iterator[tuple[Hashable, int]]:
    return ((label, address) for address, label in build.labels.items())


def _exports(build: Build) -> Iterator[tuple[Hashable, int]]:
    """Not those that the linker folded: in the other build they may be apart."""
    count = Counter(address for address, _ in build.image.exports)
    return ((name, at) for at, name in build.image.exports if name and count[at] == 1)


def _bindings(build: Build) -> Iterator[tuple[Hashable, int]]:
    rows = build.index.rows("SELECT min(name), function FROM lua GROUP BY 2 HAVING count(*) = 1")
    return iter(rows)


def by_code(pairing: Pairing, least_size: int, confidence: float) -> int:
    """The same code that refers to the same things, as far as those are known."""

    def keyed(
        build: Build, functions: list[int], key: Callable[[int], Hashable]
    ) -> Iterator[tuple[Hashable, int]]:
        for function in functions:
            targets = tuple(map(key, build.targets.get(function, ())))
            # A known target says as much as many bytes do.
            if (
                build.sizes[function] + DISTINCTIVE_SIZE // 3 * sum(map(bool, targets))
                >= least_size
            ):
                yield (build.shapes[function], targets), function

    old, new = pairing.left_over()
    pairs = unique_pairs(
        keyed(pairing.old, old, pairing.old_key), keyed(pairing.new, new, pairing.new_key)
    )
    return pairing.add_all(pairs, confidence, "content")


def by_similarity(pairing: Pairing, least: float, margin: float) -> int:
    """Changed functions that share rarely used strings, callees or callers."""
    old, new = pairing.left_over()
    holders: dict[Hashable, list[int]] = {}
    for function in new:
        for trait in _traits(pairing.new, function, pairing.new_key):
            holders.setdefault(trait, []).append(function)
    scores: dict[Pair, float] = {}
    for function in old:
        shared: dict[int, float] = {}
        for trait in _traits(pairing.old, function, pairing.old_key):
            others = holders.get(trait, ())
            for other in others if len(others) <= RARE else ():
                shared[other] = shared.get(other, 0) + 1 / len(others)
        for other in sorted(shared, key=lambda other: (-shared[other], other))[:CANDIDATES]:
            scores[function, other] = pairing.score(function, other)
    return sum(
        pairing.add(*pair, 0.4 + 0.55 * scores[pair], "similarity")
        for pair in clear_winners(scores, margin)
        if scores[pair] >= least
    )


def _traits(build: Build, function: int, key: Callable[[int], Hashable]) -> list[Hashable]:
    uses = [("uses", key(to)) for to in build.targets.get(function, ())]
    used_by = [("used by", key(user)) for user in build.users.get(function, ())]
    return [trait for trait in dict.fromkeys(uses + used_by) if trait[1] is not None]

"""A .qb file's tokens with their blocks matched up, the same for both dialects."""

from bisect import bisect_left
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Any

from workbench.engine.thug.profile import PROFILES, Profile
from workbench.engine.thug.script import tokens as t
from workbench.engine.thug.script.errors import ScriptError

Token = tuple[int, Any]

DEEPEST_BLOCKS = 256

_OPENER_OF = {
    t.ENDSCRIPT: t.SCRIPT,
    t.REPEAT: t.BEGIN,
    t.BREAK: t.BEGIN,
    t.ENDIF: t.IF,
    t.ELSE: t.IF,
    t.ELSEIF: t.IF,
    t.ENDSWITCH: t.SWITCH,
    t.CASE: t.SWITCH,
    t.DEFAULT: t.SWITCH,
}
_BLOCK_ENDS = frozenset({t.ENDSCRIPT, t.REPEAT, t.ENDIF, t.ENDSWITCH})
_JUMPERS = (t.IF, t.ELSE, t.SHORT_JUMP)
_STRUCTURAL = frozenset({*t.STATEMENT_WORDS, *t.RANDOM_WORDS, t.JUMP})
_SPECIAL = _STRUCTURAL | t.OPENERS | t.CLOSERS | {t.END_OF_LINE, t.SHORT_JUMP, t.END_OF_FILE}


@dataclass(frozen=True, eq=False)
class RandomBlock:
    """Branches of which one is spliced into the token stream. Places are token numbers."""

    kind: int
    weights: tuple[int, ...]
    branches: tuple[int, ...]


Chooser = Callable[[RandomBlock], int]


@dataclass(slots=True)
class Line:
    """The tokens of one statement, with the random blocks in it decided."""

    tokens: list[Token]
    after: int
    is_random: bool


class Code:
    def __init__(self, data: bytes, source: str) -> None:
        self.source = source
        read = t.read_tokens(data, source)
        self.kinds, self.operands, self.offsets = read.kinds, read.operands, read.offsets
        self.names = read.names
        # For each keyword, all the keywords of its block: (if, else, endif), (begin, repeat)...
        self.blocks: dict[int, list[int]] = {}
        # Faults in the nesting that do not keep the file from running.
        self.flaws: list[tuple[int, str]] = []
        self.dialect = self._dialect(read)
        self._match_blocks()

    def line_number(self, at: int) -> int:
        """As `decompile` lays the file out."""
        return bisect_left(self._line_ends, at) + 1

    def where(self, at: int) -> str:
        return f"{self.source}:{self.line_number(at)}"

    def error(self, at: int, cause: str) -> ScriptError:
        return ScriptError(f"{self.where(at)}: {cause}")

    def line(self, at: int, choose: Chooser) -> Line:
        """Gather tokens up to a line end or keyword outside brackets.

        A script inside a struct stands as one SCRIPT token, whose operand is its place.
        """
        kinds, operands = self.kinds, self.operands
        found: list[Token] = []
        depth, is_random = 0, False
        while True:
            kind = kinds[at]
            if kind not in _SPECIAL:
                found.append((kind, operands[at]))
            elif kind in t.OPENERS or kind in t.CLOSERS:
                depth += 1 if kind in t.OPENERS else -1
                found.append((kind, None))
            elif kind == t.END_OF_LINE:
                if depth <= 0:
                    return Line(found, at + 1, is_random)
            elif kind == t.JUMP:
                at = operands[at]
                continue
            elif kind in t.RANDOM_WORDS:
                at, is_random = operands[at].branches[choose(operands[at])], True
                continue
            elif kind == t.SCRIPT and depth > 0:
                found.append((kind, at))
                at = self.blocks[at][-1]
            elif kind != t.SHORT_JUMP:
                return Line(found, at, is_random)
            at += 1

    def expected_jumps(self) -> Iterator[tuple[int, int]]:
        """Each of THUG2's jumps, with the byte offset that the nesting gives it."""
        for start, block in self.blocks.items():
            jumps = []
            if self.kinds[start] == t.IF:
                jumps = [(here, there + 1) for here, there in pairwise(block)]
            elif self.kinds[start] == t.SWITCH:
                jumps = [(here + 1, there) for here, there in pairwise(block[1:])]
                jumps += [(label - 1, block[-1] + 1) for label in block[2:-1]]
            for at, target in jumps:
                if self.kinds[at] in _JUMPERS and self.operands[at] is not None:
                    yield at, self.offsets[target]

    def misplaced_jumps(self) -> list[int]:
        """Jumps that disagree with the nesting, which alone decides what runs here."""
        return sorted(at for at, target in self.expected_jumps() if self.operands[at] != target)

    @cached_property
    def _line_ends(self) -> list[int]:
        return [at for at, kind in enumerate(self.kinds) if kind == t.END_OF_LINE]

    @staticmethod
    def _dialect(read: t.Tokens) -> Profile | None:
        """The game that the file was compiled for; None if it shows neither, or both."""
        if read.has_plain_branches == read.has_jumping_branches:
            return None
        return next(
            game
            for game in PROFILES.values()
            if game.branches_carry_jumps == read.has_jumping_branches
        )

    def _match_blocks(self) -> None:
        kinds = self.kinds
        scripts: list[list[list[int]]] = []  # For each open script: itself, then its open blocks.
        for at in [at for at, kind in enumerate(kinds) if kind in _STRUCTURAL]:
            kind = kinds[at]
            if kind == t.JUMP:
                self.operands[at] = self._token_at(self.operands[at], at)
            elif kind in t.RANDOM_WORDS:
                self.operands[at] = self._random_block(at)
            elif kind == t.SCRIPT:
                scripts.append([self.blocks.setdefault(at, [at])])
            elif not scripts:
                raise self.error(at, f"'{t.SPELLING[kind]}' stands outside any script")
            elif kind in _OPENER_OF:
                self._join_block(at, scripts[-1])
                if kind == t.ENDSCRIPT:
                    scripts.pop()
            elif kind != t.RETURN:
                if len(scripts[-1]) > DEEPEST_BLOCKS:
                    raise self.error(at, f"blocks nest deeper than {DEEPEST_BLOCKS}")
                scripts[-1].append(self.blocks.setdefault(at, [at]))
        if scripts:
            raise self.error(scripts[-1][0][0], "this 'script' is never closed")

    def _join_block(self, at: int, open_blocks: list[list[int]]) -> None:
        """Released mods hold stray and missing `endif`s, so those are noted and made good."""
        kind, depth = self.kinds[at], len(open_blocks) - 1
        while depth >= 0 and self.kinds[open_blocks[depth][0]] != _OPENER_OF[kind]:
            depth -= 1
        if depth < 0:
            opener = t.SPELLING[_OPENER_OF[kind]]
            self.flaws.append((at, f"this '{t.SPELLING[kind]}' has no '{opener}'"))
            return
        self.blocks[at] = open_blocks[depth]
        if kind == t.BREAK:
            return
        while len(open_blocks) > depth + 1:
            unclosed = open_blocks.pop()
            unclosed.append(at - 1)
            opener = t.SPELLING[self.kinds[unclosed[0]]]
            self.flaws.append((unclosed[0], f"this '{opener}' is never closed"))
        open_blocks[depth].append(at)
        if kind in _BLOCK_ENDS:
            open_blocks.pop()

    def _random_block(self, at: int) -> RandomBlock:
        weights, targets = self.operands[at]
        if not targets:
            raise self.error(at, "a random block has no branch")
        branches = tuple(self._token_at(target, at) for target in targets)
        return RandomBlock(self.kinds[at], weights, branches)

    def _token_at(self, offset: int, origin: int) -> int:
        """Jumps only lead forward, so following them always ends."""
        at = bisect_left(self.offsets, offset)
        is_end = at == len(self.offsets) - 1  # The name table lies before the end mark.
        if not origin < at < len(self.offsets) or not (is_end or self.offsets[at] == offset):
            raise self.error(origin, f"a jump leads to byte {offset:#x}, not to a later token")
        return at

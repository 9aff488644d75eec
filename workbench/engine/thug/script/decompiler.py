"""A .qb file as indented text, line for line, which `compile` turns back into the same tokens."""

from collections import defaultdict
from typing import Any

from workbench.engine.thug.script import tokens as t
from workbench.engine.thug.script.code import Code, RandomBlock
from workbench.engine.thug.script.notation import float_text, name_text, quote, vector_text

INDENT = "    "
DEEPEST_INDENT = 32

_INDENTING = t.OPENERS | {t.SCRIPT, t.IF, t.BEGIN, t.SWITCH}
_OUTDENTING = t.CLOSERS | {t.ENDSCRIPT, t.ENDIF, t.REPEAT, t.ENDSWITCH}
_HANGING = frozenset({t.ELSE, t.ELSEIF, t.CASE, t.DEFAULT})
_TIGHT_AFTER = frozenset({t.OPEN, t.OPEN_ARRAY, t.COLON, t.DOT, t.RANDOM_RANGE, t.RANDOM_RANGE_2})
_TIGHT_BEFORE = frozenset({t.CLOSE, t.CLOSE_ARRAY, t.COLON, t.DOT, t.COMMA})
_INDEXED = frozenset({t.NAME, t.LOCAL, t.CLOSE, t.CLOSE_ARRAY})
_NUMBERS = frozenset({t.INTEGER, t.FLOAT})


class _Page:
    def __init__(self) -> None:
        self.lines: list[str] = []
        self._words: list[str] = []
        self._open: list[int] = []
        self._last = t.END_OF_LINE

    def write(self, kind: int, text: str) -> None:
        if kind in _OUTDENTING and self._open:
            self._open.pop()
        if not self._words:
            self._words.append(INDENT * min(len(self._open) - (kind in _HANGING), DEEPEST_INDENT))
        elif not self._is_tight(kind):
            self._words.append(" ")
        self._words.append(text)
        self._last = kind
        if kind in _INDENTING:
            self._open.append(kind)

    def end_line(self) -> None:
        self.lines.append("".join(self._words))
        self._words = []

    def _is_tight(self, kind: int) -> bool:
        if {kind, self._last} & _NUMBERS and t.DOT in (kind, self._last):
            return False
        if kind == t.OPEN_ARRAY and self._open[-1:] == [t.OPEN]:
            return self._last in _INDEXED or self._last == t.OPEN
        return self._last in _TIGHT_AFTER or kind in _TIGHT_BEFORE


def decompile(code: Code, spellings: dict[int, str] | None = None) -> str:
    """`spellings` names the checksums that the file's own table lacks."""
    names = (spellings or {}) | code.names
    page = _Page()
    marks: defaultdict[int, list[tuple[int, str]]] = defaultdict(list)
    for at, (kind, operand) in enumerate(zip(code.kinds, code.operands, strict=True)):
        for mark in marks.pop(at, ()):
            page.write(*mark)
        if kind in (t.END_OF_LINE, t.END_OF_FILE):
            page.end_line()
        elif isinstance(operand, RandomBlock):
            page.write(t.OPEN, f"{t.RANDOM_WORDS[kind]}(")
            # An inner block's marks go before those of the block around it.
            for place, mark in reversed(_random_marks(code, operand)):
                marks[place].insert(0, mark)
        elif kind not in (t.JUMP, t.SHORT_JUMP):
            page.write(kind, _token_text(kind, operand, names))
    return "\n".join(page.lines)


def _random_marks(code: Code, block: RandomBlock) -> list[tuple[int, tuple[int, str]]]:
    """Where each `@` and the closing bracket go. Nothing records the end of a lone branch."""
    marks = [
        (branch, (t.RANDOM, "@" if weight == 1 else f"@*{weight}"))
        for branch, weight in zip(block.branches, block.weights, strict=True)
    ]
    end = block.branches[-1]
    if len(block.branches) > 1 and code.kinds[end - 1] == t.JUMP:
        end = code.operands[end - 1]
    return [*marks, (end, (t.CLOSE, ")"))]


def _token_text(kind: int, operand: Any, names: dict[int, str]) -> str:
    if kind in t.SPELLING:
        return t.SPELLING[kind]
    if kind in (t.NAME, t.LOCAL):
        name = name_text(operand, names)
        return name if kind == t.NAME else f"<{name}>"
    if kind in (t.STRING, t.LOCAL_STRING):
        return quote(operand, '"' if kind == t.STRING else "'")
    if kind in t.TUPLE_OPERANDS:
        return vector_text(operand)
    return float_text(operand) if kind == t.FLOAT else str(operand)

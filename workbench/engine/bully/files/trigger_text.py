"""The syntax of the files in `Trigger.img`: keyword lines, and blocks from BEGIN to END."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from workbench.engine.core.text import Line, integer, read_lines, real

_KEYWORD = re.compile(r"([^ \t]+)[ \t]*(.*)")
_DEEPEST = 16


@dataclass
class Node:
    keyword: str
    text: str
    line: Line
    children: list["Node"] | None = field(default=None)

    def value(self, like: Any) -> Any:
        """The text as a value of the same type as `like`."""
        if isinstance(like, bool):
            return self.text.upper().startswith("TRUE") or integer(self.text) != 0
        if isinstance(like, str):
            return self.text.strip('"')
        if isinstance(like, tuple):
            words = self.line._replace(text=self.text).words()
            if len(words) < len(like):
                raise self.line.error(f"{self.keyword} needs {len(like)} numbers")
            return tuple(map(real, words[: len(like)]))
        return real(self.text) if isinstance(like, float) else integer(self.text)


def read_nodes(data: bytes, name: str) -> list[Node]:
    top: list[Node] = []
    lists, opened = [top], []
    for line in read_lines(data, name):
        match = _KEYWORD.fullmatch(line.text)
        keyword, text = (match[1].upper(), match[2]) if match else ("", "")
        if keyword == "BEGIN":
            if not lists[-1] or len(lists) > _DEEPEST:
                raise line.error("BEGIN follows no keyword, or is nested too deep")
            block = lists[-1][-1]
            block.children = []
            lists.append(block.children)
            opened.append(block)
        elif keyword == "END":
            if not opened:
                raise line.error("END without BEGIN")
            del lists[-1], opened[-1]
        else:
            lists[-1].append(Node(keyword, text, line))
    if opened:
        raise opened[-1].line.error(f"{opened[-1].keyword} has no END")
    return top


def spell(keyword: str, value: Any) -> str:
    if isinstance(value, bool):
        return f"{keyword} {str(value).upper()}"
    if isinstance(value, str):
        return f'{keyword} "{value}"'
    if isinstance(value, tuple):
        return f"{keyword} {', '.join(map(str, value))}"
    return f"{keyword} {value}"


def block(keyword: str, lines: list[str]) -> Iterator[str]:
    yield from (keyword, "BEGIN", *(f"\t{line}" for line in lines), "END")

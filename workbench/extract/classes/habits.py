"""How each function treats `this`, and how many bytes of arguments it takes off the stack."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from workbench.binary import ops
from workbench.binary.demangle import demangle
from workbench.binary.image import Image
from workbench.binary.listing import Instructions, Numbers
from workbench.extract.flow import SECOND, THIS, Trace

_MEMBER = re.compile(r"(?:public|protected|private): (?!static)")
_PLAIN_PARAMETER = re.compile(
    r"(?:.*[*&](?: ?const)?|(?:unsigned )?(?:int|long|short|char|bool)|float)"
)


@dataclass
class Habits:
    takes_this: set[int]  # reads ecx on entry as a pointer, or hands it to one that does
    takes_edx: set[int]  # on x86 a sign of __fastcall, and so of no method
    returns_this: set[int]


def popped_bytes(code: Instructions, owner: Numbers) -> dict[int, int]:
    """For each function that returns, and each import whose name tells."""
    returns = code.of_kind(ops.RETURN)
    known = dict(
        zip(owner[returns].tolist(), code[returns].field("immediate").tolist(), strict=True)
    )
    for cell, imported in code.image.imports.items():
        if (count := _popped_by(imported.name)) is not None:
            known[cell] = count
    return known


def _popped_by(symbol: str) -> int | None:
    declaration = demangle(symbol) or ""
    if "__cdecl" in declaration.partition("(")[0]:
        return 0
    if "__thiscall" not in declaration or declaration.count("(") != 1 or "@?A" in symbol:
        return None
    parameters = declaration[declaration.index("(") + 1 : declaration.index(")")]
    # A class returned by value adds a hidden argument.
    if re.search(r"@[A-Z][AB]E\?[AB]", symbol) or symbol.startswith("??0"):
        return None
    listed = [] if parameters == "void" else parameters.split(", ")
    return 4 * len(listed) if all(map(_PLAIN_PARAMETER.fullmatch, listed)) else None


def find_habits(image: Image, trace: Trace) -> Habits:
    direct = {function for _, function, root, _, op in trace.accesses if root == THIS and op.width}
    direct |= {
        c for c, imported in image.imports.items() if _MEMBER.match(demangle(imported.name) or "")
    }
    handed_on: dict[int, list[int]] = defaultdict(list)
    handed_back: dict[int, list[int]] = defaultdict(list)
    for at, function, callee, this, _, _, _ in trace.calls:
        if this and this[0] == THIS:
            handed_on[callee].append(function)
            if not this[1] and trace.results.get(function) == (at, 0):
                handed_back[callee].append(function)
    returning = {function for function, result in trace.results.items() if result == (THIS, 0)}
    returning |= {
        cell for cell, imported in image.imports.items() if imported.name.startswith("??0")
    }
    takes_edx = {f for _, f, root, _, op in trace.accesses if root == SECOND and op.width}
    return Habits(
        _spread(direct, handed_on),
        takes_edx if image.bits == 32 else set(),
        _spread(returning, handed_back),
    )


def _spread(seeds: Iterable[int], onward: Mapping[int, list[int]]) -> set[int]:
    reached = set(seeds)
    work = list(reached)
    while work:
        fresh = set(onward.get(work.pop(), ())) - reached
        reached |= fresh
        work += fresh
    return reached

"""Fills the pseudo-C store from our Ghidra project."""

import os
import re
import time
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from workbench.backends.ghidra.install import find_toolchain, native_decompiler
from workbench.backends.ghidra.locations import Location, ghidra_folder
from workbench.backends.ghidra.process import Event, runner
from workbench.backends.ghidra.settings import project_settings
from workbench.backends.ghidra.spelling import ghidra_spelling
from workbench.backends.program import Progress
from workbench.facts import Base, Method
from workbench.store.pseudocode import Body, Piece, Store
from workbench.workspace import Workspace

FEW_FUNCTIONS = 500
# The two ways that pseudo-C reaches a field: before `ghidra push` gave the class a layout, and after.
_STRING = r'"(?:[^"\\\n]|\\.)*"'
_FIELD = re.compile(rf"{_STRING}|\bthis(?:->(\w+)|(?: \+ |\[)(0x[0-9a-f]+|\d+)\b)|\n")
_OFFSET_IN_NAME = re.compile(r"field\d*_(0x[0-9a-f]+)")


class Run(NamedTuple):
    decompiled: int
    seconds: float  # From when the project was open.


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def decompile(
    workspace: Workspace,
    store: Store,
    functions: Sequence[int],
    jobs: int,
    seconds: int,
    progress: Progress,
) -> Run:
    """Decompile those of the functions that the store lacks, or has from an older project."""
    own = Location.of_target(workspace.target)
    revision = own.revision()
    settled = store.settled(revision, seconds)
    wanted = [address for address in functions if address not in settled]
    if not wanted:
        return Run(0, 0.0)
    toolchain = find_toolchain(project_settings(workspace.project))
    native_decompiler(toolchain.ghidra)
    own.require()
    done, began = len(functions) - len(wanted), 0.0

    def take(event: Event) -> None:
        nonlocal done, began
        began = began or time.monotonic()
        results = event.get("results", ())
        store.add([_body(workspace, result, seconds) for result in results], revision)
        done += len(results)
        progress("decompiling", done, len(functions))

    with runner(toolchain, ghidra_folder(workspace.target) / "decompile.log") as ghidra:
        ghidra.run(
            "decompile",
            progress,
            take,
            brief=len(wanted) < FEW_FUNCTIONS,
            own=own.for_ghidra(ghidra.scratch),
            sha256=workspace.index.sha256,
            base=workspace.index.base,
            functions=wanted,
            jobs=jobs,
            seconds=seconds,
        )
    return Run(len(wanted), time.monotonic() - began)


def _body(workspace: Workspace, result: dict[str, Any], seconds: int) -> Body:
    address = result["address"]
    if error := result.get("error"):
        return Body(address, [], error, seconds if result["timedOut"] else None)
    pieces = [p if isinstance(p, str) else (hex(p[0]), p[1]) for p in result["pieces"]]
    pieces[0] = pieces[0].lstrip("\n")
    pieces[-1] = pieces[-1].rstrip() + "\n"
    method = workspace.index.first(Method, "WHERE function = ?", address)
    if method is None:
        return Body(address, pieces)
    return Body(address, list(with_fields(pieces, method, _offsets(workspace, method.class_id))))


def _offsets(workspace: Workspace, class_id: int) -> dict[str, int]:
    """Of the class's named fields, inherited ones too, by their names in Ghidra."""
    bases = workspace.index.select(Base, 'WHERE class_id = ? AND "offset" NOT NULL', class_id)
    return {
        ghidra_spelling(entry.name): (start or 0) + offset
        for owner, start in [*((base.base_id, base.offset) for base in bases), (class_id, 0)]
        for offset, entry in workspace.names.named_fields(owner).items()
    }


def with_fields(
    pieces: Sequence[Piece], method: Method, offsets: dict[str, int]
) -> Iterator[Piece]:
    """Cut the text at the fields of `this` as well. Where it shows an offset, the offset stays
    for searches, and the name becomes a comment at the end of the line."""
    # Once the class has a layout, `this + 1` counts in objects.
    in_bytes = not any("this->" in piece for piece in pieces if isinstance(piece, str))
    comments: list[str] = []
    for piece in pieces:
        if not isinstance(piece, str):
            yield piece
            continue
        cut = 0
        for found in _FIELD.finditer(piece):
            name, number = found.groups()
            if number and in_bytes:
                comments.append(f"{method.class_id:#x}+{method.this_offset + int(number, 0):#x}")
            elif name:
                numbered = _OFFSET_IN_NAME.fullmatch(name)
                offset = int(numbered[1], 16) if numbered else offsets.get(name)
                if offset is not None:
                    yield piece[cut : found.start(1)]
                    yield f"{method.class_id:#x}+{offset:#x}", name
                    cut = found.end(1)
            elif found[0] == "\n" and comments:
                yield piece[cut : found.start()]
                yield from ((place, "") for place in dict.fromkeys(comments))
                cut, comments = found.start(), []
        yield piece[cut:]

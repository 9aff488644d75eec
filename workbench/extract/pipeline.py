"""Runs every extractor over a Program."""

import hashlib
import re
from collections import defaultdict
from collections.abc import Mapping

import numpy as np

from workbench.backends.program import Program, Progress, no_progress
from workbench.binary.image import Image
from workbench.binary.listing import Listing
from workbench.binary.words import data_pointers, program_sections
from workbench.extract.classes import recover_classes
from workbench.extract.classes.evidence import Evidence
from workbench.extract.classes.habits import find_habits
from workbench.extract.flow.callees import describe_callees
from workbench.extract.flow.follower import follow
from workbench.extract.found import Found
from workbench.extract.globals import find_globals
from workbench.extract.lua import lua_bindings
from workbench.extract.rtti import read_rtti
from workbench.extract.strings import find_strings
from workbench.extract.symbols import symbols
from workbench.extract.thunks import Thunk, link_stubs, resolve
from workbench.facts import Chunk, Function

# A gap between functions that is smaller than this is padding or a jump table.
LEAST_DATA_IN_CODE = 1 << 12


def extract(program: Program, progress: Progress = no_progress) -> Found:
    image = program.image
    found = Found(image, program.backend, chunks=list(program.chunks), refs=list(program.refs))
    functions = {function.address: function for function in program.functions}
    starts, sizes, _ = np.array(program.chunks, np.int64).reshape(-1, 3).T
    sites, values = data_pointers(image, starts, starts + sizes)
    taken = {ref.to for ref in program.refs if ref.kind == "address"}

    progress("Reading strings and tables", 0, None)
    pointed_to = set(values.tolist())
    areas = _data_areas(image, found.chunks)
    found.strings = find_strings(image, areas, sorted(taken | pointed_to))
    found.lua = list(lua_bindings(image, sites, values, functions.keys(), taken))
    rtti = read_rtti(image, sites, values)
    found.problems = rtti.problems

    progress("Following pointers", 0, None)
    listing = program.listing or Listing(image)
    listing.align_with(starts[~listing.are_starts(starts)].tolist())
    code, owner = listing.instructions().in_chunks(program.chunks)
    thunks = link_stubs(listing, program.functions, program.refs)
    real = {address: resolve(address, thunks) for address in (*functions, *image.imports)}
    callees = describe_callees(code, owner, program.refs, real)
    funclets = {f.address for f in program.functions if f.kind == "funclet"}
    flow = follow(code, owner, program.switches, callees, funclets)

    progress("Recovering classes", 0, None)
    habits = find_habits(image, flow)
    evidence = Evidence(
        image,
        listing,
        functions,
        program.refs,
        found.strings,
        pointed_to,
        thunks,
        callees.popped,
        flow,
        habits,
    )
    recover_classes(found, evidence, rtti)

    tables = {table.address for table in found.vtables}
    found.strings = [string for string in found.strings if string.address not in tables]
    found.lua = [
        binding._replace(function=_real(binding.function, thunks, image)) for binding in found.lua
    ]
    found.functions = _completed(program, thunks)
    found.globals = list(find_globals(found))
    found.symbols = list(program.symbols)
    found.symbols += list(symbols(found))
    return found


def _real(function: int, thunks: Mapping[int, Thunk], image: Image) -> int:
    target = resolve(function, thunks)
    return function if target in image.imports else target


def _data_areas(image: Image, chunks: list[Chunk]) -> list[range]:
    """The data sections, and any data that the linker merged into a code section."""
    areas = []
    for section in program_sections(image):
        start, end = section.address, section.address + section.file_size
        inside = [c for c in chunks if start <= c.address < end] if section.executable else []
        edges = [start, *(edge for c in inside for edge in (c.address, c.address + c.size)), end]
        gaps = map(range, edges[::2], edges[1::2])
        areas += [
            gap
            for gap in gaps
            if not inside or len(gap) >= LEAST_DATA_IN_CODE or _has_text(image, gap)
        ]
    return areas


def _has_text(image: Image, gap: range) -> bool:
    return len(gap) > 32 and re.search(rb"[ -~]{6}\0", image.read(gap.start, len(gap))) is not None


def _completed(program: Program, thunks: Mapping[int, Thunk]) -> list[Function]:
    code: dict[int, bytes] = defaultdict(bytes)
    for address, size, function in program.chunks:
        code[function] += program.image.read(address, size)
    completed = []
    for address, size, kind, _, library, signature, _ in program.functions:
        digest = hashlib.blake2b(code[address], digest_size=8).hexdigest()
        target = resolve(address, thunks) if address in thunks else None
        kind = "thunk" if target else "function" if kind == "thunk" else kind
        completed.append(Function(address, size, kind, target, library, signature, digest))
    return completed

"""Arrays of {name, C function}, by which a game hands its functions to scripts."""

import re
from collections.abc import Iterator, Set

import numpy as np

from workbench.binary.image import Image
from workbench.binary.listing import Numbers
from workbench.binary.words import numbers
from workbench.facts import LuaBinding

_NAME = re.compile(rb"(\w[\w.:]{0,127})\0")


def lua_bindings(
    image: Image, sites: Numbers, values: Numbers, functions: Set[int], taken: Set[int]
) -> Iterator[LuaBinding]:
    """`sites` hold the pointers `values`. `taken` are the addresses that code takes."""
    word = image.pointer_size
    is_pair = (sites[1:] == sites[:-1] + word) & np.isin(values[1:], numbers(functions))
    is_pair &= ~np.isin(values[:-1], numbers(functions))
    end = 0
    for start in sites[:-1][is_pair].tolist():
        if start < end:
            continue
        run = list(_entries(image, start, functions))
        end = start + 2 * word * len(run)
        terminated = not any(image.read(end, 2 * word))
        if _is_table(image, start, run, terminated, taken):
            yield from _split(image, run, terminated, taken)


def _name_at(image: Image, site: int) -> str | None:
    address = image.pointer(site)
    match = image.section_at(address) and _NAME.match(image.memory, address - image.base)
    return match[1].decode() if match else None


def _entries(image: Image, site: int, functions: Set[int]) -> Iterator[tuple[int, str, int]]:
    """Since Lua 5.2 an entry's function may be null, to hold a place."""
    while name := _name_at(image, site):
        function = image.pointer(site + image.pointer_size)
        if function and function not in functions:
            return
        yield site, name, function
        site += 2 * image.pointer_size


def _is_table(
    image: Image, start: int, run: list[tuple[int, str, int]], terminated: bool, taken: Set[int]
) -> bool:
    word = image.pointer_size
    bound = sum(bool(function) for _, _, function in run)
    swapped = start - word in taken and image.is_code(image.pointer(start - word))
    if swapped and start not in taken and _name_at(image, start + 2 * word * len(run)):
        return False  # {function, name}, read one word late
    if bound != 1:
        return bound > 1
    # Any larger record with a name, a callback and two zeros looks like a table of one entry.
    section = image.section_at(start)
    return terminated and (start in taken or not (section is None or section.writable))


def _split(
    image: Image, run: list[tuple[int, str, int]], terminated: bool, taken: Set[int]
) -> Iterator[LuaBinding]:
    """Unterminated tables may lie end to end. Code takes the address of each."""
    table = run[0][0]
    last_table = max([table, *(site for site, _, _ in run if site in taken)])
    for site, name, function in run:
        table = site if site in taken else table
        position = (site - table) // (2 * image.pointer_size)
        if function:
            yield LuaBinding(table, position, name, function, terminated and table == last_table)

"""A real 32-bit DLL laid end to end several times, as one executable that many times its size."""

import struct
from pathlib import Path

import numpy as np

from workbench.binary.image import IMPORT_CELLS, Image
from workbench.binary.words import program_sections

PAGE = 0x1000
CODE, DATA, WRITABLE = 0x60000020, 0x40000040, 0x80000000


def tiled(original: Path, stripped: Path, copies: int) -> bytes:
    """The original's relocations move each copy's pointers. All copies share the imports."""
    image = Image.open(stripped)
    span = -(image.base - image.end) // PAGE * PAGE + PAGE
    cells = image.directory(IMPORT_CELLS)
    sites = [
        site - image.base
        for site in Image.open(original).relocations
        if image.pointer(site) not in cells
    ]
    memory = bytearray(image.memory.ljust(span, b"\0") * copies)
    words = np.ndarray(len(memory) - 3, "<u4", memory, strides=(1,))
    headers = []
    for shift in range(0, copies * span, span):
        words[np.array(sites) + shift] += shift
        for section in program_sections(image):
            start = section.address - image.base + shift
            flags = (CODE if section.executable else DATA) | WRITABLE * section.writable
            place = (section.size, start, section.size, start)
            headers.append(struct.pack("<8s4I12xI", section.name.encode(), *place, flags))
    signature = image.u32(image.base + 0x3C)
    table = signature + 24 + struct.unpack_from("<H", memory, signature + 20)[0]
    memory[table:PAGE] = b"".join(headers).ljust(PAGE - table, b"\0")
    struct.pack_into("<H", memory, signature + 6, len(headers))
    struct.pack_into("<II", memory, signature + 80, len(memory), PAGE)
    return bytes(memory)

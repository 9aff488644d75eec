"""The key for layouts: what clang itself says of a source, for the MSVC target."""

import os
import re
from dataclasses import dataclass, field

from demo.toolchain import GAME, TRIPLE, zig

LINE = re.compile(r"^ *(\d+) \| ( *)(.*?)(?: \(empty\))?$", re.M)
BASE = re.compile(r"(?:class|struct) (.*) \((?:primary )?(virtual )?base\)")
TABLE = re.compile(r"^VFTable for '(.*)' \(\d+ entr\w+\)\.\n((?:.+\n)*)", re.M)


@dataclass
class Layout:
    size: int
    bases: set = field(default_factory=set)  # (name, offset, virtual), however deep
    fields: dict = field(default_factory=dict)  # own, as offset: (type, name)
    pointers: set = field(default_factory=set)  # (offset, vftable | vbtable | vtordisp)
    tables: list = field(default_factory=list)  # each a list of declarations


def clang(bits, *words, folder):
    flags = (f"--target={TRIPLE[bits]}", "-std=c++17", "-ffreestanding", "-fno-exceptions")
    return zig("clang", *flags, f"-I{GAME.absolute()}", *words, folder=folder)


def layouts(source, bits, *flags):
    """By class name. Only a class that the source constructs has its tables."""
    dumps = ("-Xclang", "-fdump-record-layouts", "-Xclang", "-fdump-vtable-layouts")
    emit = ("-S", "-emit-llvm", "-o", os.devnull)
    dump = clang(bits, *emit, *dumps, *flags, source.name, folder=source.parent)
    found = dict(map(_layout, dump.split("*** Dumping AST Record Layout")[1:]))
    for heading, body in TABLE.findall(dump):
        entries = re.findall(r"^ *\d+ \| (.*)", body, re.M)[1:]
        name = heading.split("' in '")[-1]
        if name not in found:  # The heading leaves out a template's arguments.
            name = re.search(rf"({name}<.*>)::", body)[1]
        found[name].tables.append(entries)
    return found


def _layout(block):
    text, size = re.match(r"(.*?)\[sizeof=(\d+)", block, re.S).groups()
    (_, _, title), *lines = LINE.findall(text)
    layout = Layout(int(size))
    field_depth = None
    for offset, indent, line in ((int(o), len(i), text) for o, i, text in lines):
        if field_depth is not None and indent > field_depth:
            continue
        field_depth = None
        if base := BASE.fullmatch(line):
            layout.bases.add((base[1], offset, bool(base[2])))
        elif line.startswith("("):
            layout.pointers.add((offset, re.search("vftable|vbtable|vtordisp", line)[0]))
        else:
            field_depth = indent
            if indent == 2:
                layout.fields[offset] = tuple(line.rsplit(" ", 1))
    return re.sub(r"\b(class|struct) ", "", title), layout


def skeleton_layouts(folder, bits):
    """Compile every header in the folder, with warnings as errors. By C++ name."""
    lines = []
    for number, header in enumerate(sorted(set(folder.glob("*.h")) - {folder / "skeleton.h"})):
        lines.append(f'#include "{header.as_posix()}"')
        # A copy constructor makes clang lay out the vtables of the class, even an abstract one.
        name, probe = f"::{cpp_name(header)}", f"Probe{number}"
        lines.append(f"struct {probe} : {name} {{ {probe}({name}&); }};")
        lines.append(f"{probe}::{probe}({name}& from) : {name}(from) {{}}")
    source = folder.parent / f"{folder.name}-all.cpp"
    source.write_text("\n".join(lines) + "\n")
    return layouts(source, bits, "-Wall", "-Werror")


def cpp_name(header):
    text = header.read_text(encoding="utf-8")
    scope = re.search(r"^namespace ([\w:]+) \{\n(?!struct)", text, re.M)
    own = re.search(r"^class (\w+).* \{$", text, re.M)[1]
    return f"{scope[1]}::{own}" if scope else own

"""An analysed executable beside its link map, which is the key to every address."""

import re
import shutil
from functools import cache

from demo.toolchain import build_executable
from tests.support import analysed, json_rows


class Linked:
    def __init__(self, executable, project):
        self.executable = executable
        self.project = project
        text = executable.with_suffix(".map").read_text()
        self.symbols = [
            (int(section, 16), symbol, hex(int(address, 16)))
            for section, symbol, address in re.findall(
                r"(?m)^ (\w{4}):\w{8} +(\S+) +(\w{16})", text
            )
        ]
        self.word = 8 if "0000000140000000" in text else 4
        self.rows = cache(lambda *words: json_rows("-C", project, *words))

    def all_at(self, start):
        return {address for _, symbol, address in self.symbols if symbol.startswith(start)}

    def at(self, start):
        """The address of the one symbol that starts with this text."""
        (address,) = self.all_at(start)
        return address

    def function(self, start):
        (row,) = [row for row in self.rows("list", "functions") if row["address"] == self.at(start)]
        return row

    def class_(self, name):
        (row,) = [row for row in self.rows("list", "classes") if row["name"] == name]
        return row

    def vtables(self, name):
        own = [row for row in self.rows("list", "vtables") if row["class"] == name]
        return sorted(own, key=lambda row: row["offset"])


def built(folder, *sources, **options):
    """Compile, link and analyse a program."""
    executable = build_executable(sources, folder / "program.exe", **options)
    return Linked(executable, analysed(folder / "project", executable))


def altered(executable, folder, change):
    """A copy of the executable, after `change(pe)` has written to it through pefile."""
    import pefile

    copy = folder / executable.name
    pe = pefile.PE(data=executable.read_bytes())
    change(pe)
    copy.write_bytes(pe.write())
    shutil.copy(executable.with_suffix(".map"), folder)
    return copy


def column(rows, name):
    return {row[name] for row in rows}

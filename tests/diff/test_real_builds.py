"""A real MSVC binary against itself at another address: all has moved, and nothing has changed."""

import pefile
import pytest

from tests import corpus
from tests.support import json_rows, run_workbench

SHIFT = 0x1230000


@pytest.mark.corpus
def test_a_rebased_build_is_matched_whole_and_unchanged(tmp_path):
    try:
        binary = corpus.original("qt-svg")
    except corpus.Unavailable as error:
        pytest.skip(str(error))
    run_workbench("-C", tmp_path, "init")
    for target, shift in (("old", 0), ("new", SHIFT)):
        pe = pefile.PE(data=binary.read_bytes())
        data = bytearray(binary.read_bytes())
        sites = [e.rva for block in pe.DIRECTORY_ENTRY_BASERELOC for e in block.entries if e.type]
        base = pe.OPTIONAL_HEADER.get_field_absolute_offset("ImageBase")
        for at in (base, *map(pe.get_offset_from_rva, sites)):
            data[at : at + 4] = (int.from_bytes(data[at : at + 4], "little") + shift).to_bytes(
                4, "little"
            )
        for number in (corpus.EXPORTS, corpus.RELOCATIONS):
            at = pe.OPTIONAL_HEADER.DATA_DIRECTORY[number].get_file_offset()
            data[at : at + 8] = bytes(8)
        path = tmp_path / f"{target}.dll"
        path.write_bytes(data)
        run_workbench("-C", tmp_path, "analyze", path, "--target", target, "--backend", "builtin")
    rows = json_rows("-C", tmp_path, "diff", "old", "new")
    functions = [row for row in rows if row["kind"] == "function"]
    assert len(functions) > 900
    assert all(row["old"] and row["new"] for row in functions)
    # The C runtime has one function that reads the PE header, to which the index has no references.
    assert sum(row["changed"] for row in functions) == 1
    matched = [row for row in rows if row["old"] and row["new"]]
    assert {int(row["new"], 16) - int(row["old"], 16) for row in matched} == {SHIFT}

"""The builtin analysis and the queries on wx, beside their baselines.

python -m benchmarks.analyze [--no-scaling]
"""

import os
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path
from statistics import median

from iced_x86 import Decoder

from benchmarks.tiled import tiled
from tests.corpus import original, stripped
from tests.support import json_rows, run_workbench
from workbench.binary.image import Image

WORKBENCH = (sys.executable, "-m", "workbench")
COPIES = 10


def run(*command):
    """Seconds and peak megabytes."""
    began = time.perf_counter()
    child = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(child.pid, 0)
    child.returncode = status
    if status:
        sys.exit(f"failed: {' '.join(map(str, command))}")
    return time.perf_counter() - began, usage.ru_maxrss / 1024


def only_decode(decoder):
    for _ in decoder:
        pass


def read_operands(decoder):
    """The least that finding calls and references takes."""
    for each in decoder:
        _ = each.ip, each.flow_control, each.op0_kind, each.op1_kind, each.memory_displacement


def bare_pass(image, work):
    (code,) = [section for section in image.sections if section.executable]
    began = time.perf_counter()
    work(Decoder(image.bits, image.read(code.address, code.size), ip=code.address))
    return time.perf_counter() - began


def analysis(folder, binary):
    return run(*WORKBENCH, "-C", folder, "analyze", binary, "--backend", "builtin")


def hard_queries(folder):
    """Each kind of query, about the busiest things of the binary."""
    refs = json_rows("-C", folder, "list", "refs")
    functions = json_rows("-C", folder, "list", "functions")
    starts = {row["address"] for row in functions}
    called = Counter(r["to"] for r in refs if r["kind"] == "call" and r["to"] in starts)
    callee = called.most_common(1)[0][0]
    caller = Counter(r["function"] for r in refs if r["kind"] == "call").most_common(1)[0][0]
    variable = Counter(r["to"] for r in refs if r["kind"] == "read").most_common(1)[0][0]
    typical = sorted(functions, key=lambda row: row["size"])[len(functions) * 9 // 10]["address"]
    return [
        ("offset", "0x1a8"),
        ("offset", "0x4"),
        ("offset", "0x70", "--class", "wxWindow", "--writes"),
        ("global", variable),
        ("callers", callee),
        ("callees", caller),
        ("string", "window"),
        ("function", typical),
        ("function", caller),
        ("class", "wxWindow"),
        ("slot", "wxObject", "1"),
        ("lua", "print"),
        ("path", caller, callee),
    ]


def time_queries(folder):
    print('queries, against python -c "import sqlalchemy" (bar: 1.6 times); medians of 7')
    for words in hard_queries(folder):
        query = (*WORKBENCH, "-C", folder, "query", *words)
        commands = [(sys.executable, "-c", "import sqlalchemy"), query, (*query, "--json")]
        rounds = [[run(*command)[0] for command in commands] for _ in range(7)]
        base, table, as_json = map(median, zip(*rounds, strict=True))
        print(
            f"  {' '.join(words):40}{table:5.2f} s {table / base:5.2f} times;"
            f" --json {as_json / base:4.2f} times {base:.2f} s"
        )


def main(folder):
    binary = stripped("wx")
    image = Image.open(binary)
    run_workbench("-C", folder, "init")
    rounds = [
        (bare_pass(image, only_decode), bare_pass(image, read_operands), *analysis(folder, binary))
        for _ in range(3)
    ]
    decoding, reading, seconds, peak = map(median, zip(*rounds, strict=True))
    print(f"analyze: {seconds:.1f} s, {peak:.0f} MB (bars: 20 bare passes, 1,024 MB); medians of 3")
    print(f"  {seconds / reading:5.1f} iced-x86 passes that read operands, of {reading:.2f} s")
    print(f"  {seconds / decoding:5.1f} passes that only decode, of {decoding:.2f} s")
    time_queries(folder)
    if "--no-scaling" not in sys.argv:
        large = folder / "large.dll"
        large.write_bytes(tiled(original("wx"), binary, COPIES))
        longer, higher = analysis(folder, large)
        print(
            f"{COPIES} times the size: {longer:.0f} s ({longer / seconds:.1f} times), "
            f"{higher:.0f} MB ({higher / peak:.1f} times)"
        )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))

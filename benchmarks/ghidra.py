"""Our Ghidra pass beside Ghidra's default analysis: time, pseudo-C, decompiling and searching.

python -m benchmarks.ghidra [NAME] [--keep FOLDER]

NAME is a binary of tests/corpus.py. The default, wx, takes about a quarter of an hour. With
--keep, both projects stay in FOLDER, and a default analysis found there is not run again.
"""

import argparse
import json
import os
import random
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from tests.corpus import stripped

SPEED_BAR = 3
SEARCH_BAR = 1.6
SAMPLE_OF_ALL, SAMPLE_OF_SWITCHES = 900, 100
# Counted in each function. More is better for these...
GOOD = {
    "switch statements": r"\bswitch\(",
    "case labels": r"\bcase ",
    "string literals": r'"(?:[^"\\\n]|\\.)*"',
    "stack variables": r"(?m)^  [\w: <>,*]+[ *](?:local_|[A-Za-z_]*Stack[XY]?_)\w+(?: \[\d+\])?;",
}
# ...and fewer for these.
BAD = {
    "unplaced stack slots": r"\b(?:in_stack_|stack0x)\w+",
    "unexplained registers": r"(?m)^  .*\b(?:in|unaff|extraout)_[A-Z]\w+;",
    "lost jump tables": r"Could not recover jumptable",
    "bad instructions": r"halt_baddata",
}


def timed(*command, **options):
    began = time.perf_counter()
    done = subprocess.run([sys.executable, *map(str, command)], capture_output=True, **options)
    if done.returncode:
        sys.exit(done.stderr.decode(errors="replace")[-2000:])
    return time.perf_counter() - began, done


def workbench(project, *words, **options):
    return timed("-m", "workbench", "-C", project, *words, **options)


def rows(project, *words):
    return json.loads(workbench(project, *words, "--json")[1].stdout)


def compare_time(binary, default, ours):
    if not (default / "seconds").exists():
        shutil.rmtree(default, ignore_errors=True)
        default.mkdir(parents=True)
        seconds, _ = timed("-m", "benchmarks.ghidra_worker", "analyze", default, binary)
        (default / "seconds").write_text(str(seconds))
    baseline = float((default / "seconds").read_text())
    shutil.rmtree(ours, ignore_errors=True)
    ours.mkdir(parents=True)
    workbench(ours, "init")
    seconds, _ = workbench(ours, "analyze", binary, "--backend", "ghidra")
    theirs, found = int((default / "functions").read_text()), len(rows(ours, "list", "functions"))
    print(f"{'':26}{'default':>10}{'ours':>10}")
    print(f"{'analysis, seconds':26}{baseline:10.1f}{seconds:10.1f}", end="  ")
    print(f"{baseline / seconds:.1f} times as fast (bar: {SPEED_BAR})")
    print(f"{'functions':26}{theirs:10,}{found:10,}")


def sample(ours):
    """Drawn by a fixed seed from all functions, and from those with a switch."""
    from workbench.store.index import Index

    with Index(next(ours.glob("index/*/index.sqlite"))) as index:
        every = index.rows("SELECT address FROM functions WHERE kind = 'function' ORDER BY 1")
        switching = index.rows(
            "SELECT DISTINCT function FROM refs WHERE kind = 'jump' "
            "GROUP BY at HAVING count(*) > 2 ORDER BY 1"
        )
    draw = random.Random(1).sample
    drawn = draw(every, min(SAMPLE_OF_ALL, len(every)))
    drawn += draw(switching, min(SAMPLE_OF_SWITCHES, len(switching)))
    return sorted({address for (address,) in drawn})


def decompile(ours, addresses, cores):
    """Confined to that many cores, from an empty cache, Ghidra's start included."""
    for file in ours.glob("index/*/pseudocode.sqlite*"):
        file.unlink()
    allowed = sorted(os.sched_getaffinity(0))[:cores]
    seconds, done = workbench(
        ours,
        *("decompile", "--json", "--timeout", 300, *map(hex, addresses)),
        preexec_fn=lambda: os.sched_setaffinity(0, allowed),
    )
    print(
        f"decompiling on {len(allowed)} core(s): {len(addresses) / seconds:.1f} functions a second"
    )
    return {row["address"]: row["pseudocode"] for row in json.loads(done.stdout)}


def compare_pseudocode(binary, default, addresses, ours):
    wanted, output = default / "sample.json", default / "pseudocode.json"
    wanted.write_text(json.dumps(addresses))
    timed("-m", "benchmarks.ghidra_worker", "decompile", default, binary, wanted, output)
    theirs = json.loads(output.read_text())
    both = [address for address in ours if ours[address] and theirs[address]]
    have = [sum(map(bool, texts.values())) for texts in (theirs, ours)]
    print(f"{f'of {len(addresses)} sampled':26}{'default':>10}{'ours':>10}")
    print(f"{'have pseudo-C':26}{have[0]:10,}{have[1]:10,}  the {len(both)} that both have:")
    for name, pattern in (GOOD | BAD).items():
        pairs = [[len(re.findall(pattern, texts[a])) for texts in (theirs, ours)] for a in both]
        more, fewer = sum(o > t for t, o in pairs), sum(o < t for t, o in pairs)
        better, worse = (more, fewer) if name in GOOD else (fewer, more)
        totals = "".join(f"{sum(column):10,}" for column in zip(*pairs, strict=True))
        print(f"{name:26}{totals}  ours better in {better}, worse in {worse}")


def compare_search(ours):
    def median(*command):
        return statistics.median(timed(*command)[0] for _ in range(9))

    baseline = median("-c", "import sqlalchemy")
    for text in ("+ 0x2c4)", "switch("):
        seconds = median("-m", "workbench", "-C", ours, "query", "text", text)
        print(
            f"query text {text!r}: {seconds * 1000:.0f} ms, {seconds / baseline:.2f} times", end=" "
        )
        print(f"`import sqlalchemy` (bar: {SEARCH_BAR})")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("name", nargs="?", default="wx")
    parser.add_argument("--keep", type=Path, metavar="FOLDER")
    parser.add_argument("--all", action="store_true", help="decompile all before searching")
    given = parser.parse_args()
    binary = stripped(given.name)
    with tempfile.TemporaryDirectory() as scratch:
        folder = (given.keep or Path(scratch)).absolute() / given.name
        default, ours = folder / "default", folder / "ours"
        compare_time(binary, default, ours)
        addresses = sample(ours)
        decompile(ours, addresses, cores=1)
        compare_pseudocode(binary, default, addresses, decompile(ours, addresses, cores=2))
        if given.all:
            print(workbench(ours, "decompile", "--all")[1].stderr.decode().splitlines()[-1])
        compare_search(ours)


if __name__ == "__main__":
    main()

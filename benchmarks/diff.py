"""`diff` on two real builds of wxWidgets, stripped, beside the time to analyse them.

Their erased exports say which matches are right.
"""

import os
import sys
import tempfile
import time
from collections import Counter

from tests import corpus
from tests.support import json_rows, run_workbench
from workbench.binary.image import Image

BUILDS = {"old": "wx", "new": "wx-next"}
MATCHED, RIGHT = 0.98, 0.999


def exported_functions(name):
    """Less those that the linker folded into one."""
    image = Image.open(corpus.original(name))
    count = Counter(address for address, _ in image.exports)
    return {n: hex(a) for a, n in image.exports if n and count[a] == 1 and image.is_code(a)}


def clocks():
    used = os.times()
    return time.perf_counter(), used.children_user + used.children_system


def main():
    before, after = map(exported_functions, BUILDS.values())
    truth = {address: after[name] for name, address in before.items() if name in after}
    binaries = {target: corpus.stripped(name) for target, name in BUILDS.items()}
    with tempfile.TemporaryDirectory() as root:
        run_workbench("-C", root, "init")
        began = clocks()
        for target, binary in binaries.items():
            run_workbench("-C", root, "analyze", binary, "--target", target, "--backend", "builtin")
        analysed = clocks()
        rows = json_rows("-C", root, "diff", "old", "new")
        ended = clocks()
    ours = {row["old"]: row["new"] for row in rows if row["old"] and row["new"]}
    verdicts = [ours[address] == to for address, to in truth.items() if address in ours]
    matched, right = sum(verdicts) / len(truth), sum(verdicts) / len(verdicts)
    print(f"{len(truth):,} functions: {matched:.2%} matched (bar: {MATCHED:.0%})")
    print(f"{right:.2%} of the matches right (bar: {RIGHT:.1%})")
    for label, start, end in (
        ("analysing both (the bar)", began, analysed),
        ("diff", analysed, ended),
    ):
        print(f"{label:25}{end[0] - start[0]:6.1f} s, {end[1] - start[1]:.1f} s of CPU")
    sys.exit(matched < MATCHED or right < RIGHT or ended[0] - analysed[0] > analysed[0] - began[0])


if __name__ == "__main__":
    main()

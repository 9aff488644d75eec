"""The JVM's side of benchmarks.ghidra: Ghidra's default analysis, and pseudo-C from a project.

python -m benchmarks.ghidra_worker analyze FOLDER BINARY
python -m benchmarks.ghidra_worker decompile FOLDER BINARY ADDRESSES.json OUTPUT.json
"""

import json
import os
import sys
from pathlib import Path

from workbench.backends.ghidra.install import find_toolchain
from workbench.backends.ghidra.jvm import projects
from workbench.backends.ghidra.jvm.helpers import helper
from workbench.backends.ghidra.jvm.worker import start_ghidra
from workbench.backends.ghidra.settings import read_settings
from workbench.binary.image import Image


def analyze(place, binary):
    import pyghidra

    with projects.writable(place, own=True) as data, projects.imported(binary) as program:
        pyghidra.analyze(program)
        projects.save_draft(data, program)
        Path(place["folder"], "functions").write_text(
            str(sum(1 for _ in program.getFunctionManager().getFunctions(True)))
        )


def decompile(place, binary, addresses, output):
    import jpype

    image = Image.open(Path(binary))
    wanted = jpype.JArray(jpype.JLong)(json.loads(Path(addresses).read_text()))
    texts = {}
    with projects.read_only(place) as data:
        file = projects.program_file(data, place, image.sha256)
        with (
            projects.opened(file, place, for_update=False) as program,
            helper("Decompilers")(program, image.base, wanted, 2, 30) as pool,
        ):
            while (batch := pool.next()) is not None:
                for result in json.loads(batch):
                    text = "".join(p if isinstance(p, str) else p[1] for p in result["pieces"])
                    texts[hex(result["address"])] = text or None
    Path(output).write_text(json.dumps(texts))


if __name__ == "__main__":
    job, folder, *arguments = sys.argv[1:]
    toolchain = find_toolchain(read_settings())
    start_ghidra(toolchain.ghidra.folder, toolchain.java.home, ["-Djava.awt.headless=true"])
    place = {"folder": folder, "name": "default", "shown": folder}
    {"analyze": analyze, "decompile": decompile}[job](place, *arguments)
    os._exit(0)

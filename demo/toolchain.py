"""Builds MSVC-ABI executables on any system, with the clang and lld in the ziglang package."""

import re
import subprocess
import sys
import tempfile
from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

TRIPLE = {32: "i686-pc-windows-msvc", 64: "x86_64-pc-windows-msvc"}
MACHINE = {32: "i386", 64: "i386:x86-64"}
GAME = Path(__file__).parent / "game"
COMPILE = ("-std=c++17", "-O1", "-ffreestanding", "-fno-exceptions", "-ffunction-sections")
# Like a shipped game: no relocations and no debug record. The same source gives the same bytes.
LINK = ("/nodefaultlib", "/entry:start", "/subsystem:console", "/opt:noref,icf", "/timestamp:0")


class BuildError(Exception):
    pass


def zig(*words: object, folder: Path | None = None) -> str:
    command = [sys.executable, "-m", "ziglang", *map(str, words)]
    done = subprocess.run(command, capture_output=True, text=True, cwd=folder)
    if done.returncode:
        raise BuildError(done.stdout + done.stderr)
    return done.stdout


def build_executable(
    sources: Iterable[Path],
    output: Path,
    bits: int = 32,
    compile_flags: Sequence[str] = (),
    link_flags: Sequence[str] = ("/fixed",),
) -> Path:
    """Compile and link the sources. The link map is written beside the output, as .map."""
    output = output.absolute()
    output.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as name, ThreadPoolExecutor(2) as pool:
        scratch = Path(name)

        def compiled(source: Path) -> str:
            # Anonymous namespaces are named by a hash of the source's path as it is given.
            zig(
                *("clang", f"--target={TRIPLE[bits]}", f"-I{GAME.absolute()}", *COMPILE),
                *(*compile_flags, "-c", source.name, "-o", scratch / f"{source.stem}.obj"),
                folder=source.parent,
            )
            return f"{source.stem}.obj"

        objects = [*pool.map(compiled, sources), _import_library(scratch, bits)]
        outputs = (f"/out:{output}", f"/map:{output.with_suffix('.map')}")
        zig("lld-link", *LINK, *link_flags, *outputs, *objects, folder=scratch)
    return output


def _import_library(folder: Path, bits: int) -> str:
    names = re.findall(r"dllimport\).*?(\w+)\([^()]*\);", (GAME / "runtime.h").read_text())
    (folder / "msvcrt.def").write_text("\n".join(["LIBRARY msvcrt.dll", "EXPORTS", *names, ""]))
    zig("dlltool", "-m", MACHINE[bits], "-d", "msvcrt.def", "-l", "msvcrt.lib", folder=folder)
    return "msvcrt.lib"

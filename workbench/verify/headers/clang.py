"""Has clang lay out the classes in some headers as Microsoft's compiler would."""

import importlib.util
import os
import re
import shutil
import subprocess
from collections.abc import Iterator, Sequence
from pathlib import Path

from workbench.errors import WorkbenchError
from workbench.verify.headers.dumps import PROBE, Record, add_vtables, read_layouts

TRIPLE = {32: "i686-pc-windows-msvc", 64: "x86_64-pc-windows-msvc"}
FLAGS = (
    *("-x", "c++", "-std=c++17", "-ffreestanding", "-w", "-fno-color-diagnostics"),
    # A probe must be able to derive from any class, and a wrong size is ours to report.
    *("-fno-access-control", "-Dfinal=", "-Dsealed=", "-Dstatic_assert(...)="),
)
SECONDS = 300
# Used only where Microsoft's library is not installed.
_TYPES = [f"{u}int{n}_t" for u in ("", "u") for n in (8, 16, 32, 64, "ptr")]
STAND_INS = {
    "cstdint": "#include <stdint.h>\nnamespace std {"
    + "".join(f"using ::{t};" for t in _TYPES)
    + "}",
    "cstddef": "#include <stddef.h>\nnamespace std { using ::size_t; using ::ptrdiff_t; }",
    "climits": "#include <limits.h>",
    "cfloat": "#include <float.h>",
    "cstdarg": "#include <stdarg.h>",
}

# With these, ziglang's MinGW and libc++ headers compile, and classes keep Microsoft's layout.
BORROWING = (
    *("-fhosted", "-fgnuc-version=12", "-fno-ms-compatibility", "-U_MSC_VER", "-D__MINGW32__"),
    *("-D__CRT__NO_INLINE", "-D__MSVCRT_VERSION__=0xE00"),
)
LIBCXX_SETTINGS = (
    "ABI_NAMESPACE=__1 ABI_VERSION=1 NO_VCRUNTIME DISABLE_VISIBILITY_ANNOTATIONS "
    "ASSERTION_SEMANTIC_DEFAULT=_LIBCPP_ASSERTION_SEMANTIC_IGNORE PSTL_BACKEND_SERIAL "
    "HARDENING_MODE=_LIBCPP_HARDENING_MODE_NONE HAS_FILESYSTEM HAS_LOCALIZATION HAS_THREADS "
    "HAS_MONOTONIC_CLOCK HAS_RANDOM_DEVICE HAS_UNICODE HAS_WIDE_CHARACTERS"
)


class DoesNotCompile(Exception):
    pass


class Clang:
    def __init__(self, bits: int, flags: Sequence[str], scratch: Path) -> None:
        for name, text in STAND_INS.items():
            (scratch / name).write_text(text + "\n")
        target = f"--target={TRIPLE[bits]}"
        self.command = [*_program(), target, *FLAGS, "-idirafter", str(scratch), *flags]
        self.borrowing = _borrowing(bits)
        try:
            self._run("", "-fsyntax-only")
        except DoesNotCompile as error:
            raise WorkbenchError(f"clang cannot run with these flags: {error}") from None

    def lay_out(self, headers: list[Path], wanted: set[str]) -> Iterator[Record | tuple[Path, str]]:
        """Records, and each header that does not compile with its first error."""
        try:
            try:
                yield from self._together(headers, wanted, [])
            except DoesNotCompile as error:
                if not self.borrowing or "file not found" not in str(error):
                    raise
                yield from self._together(headers, wanted, self.borrowing)
        except DoesNotCompile as error:
            if len(headers) == 1:
                yield headers[0], str(error)
            else:
                yield from self.lay_out(headers[: len(headers) // 2], wanted)
                yield from self.lay_out(headers[len(headers) // 2 :], wanted)

    def _together(
        self, headers: list[Path], wanted: set[str], borrowing: list[str]
    ) -> list[Record]:
        if any(re.search(r'["\r\n]', str(header)) for header in headers):
            raise DoesNotCompile("its path cannot be written in an #include")
        source = "".join(f'#include "{header.absolute().as_posix()}"\n' for header in headers)
        dump = self._run(
            source, *borrowing, "-fsyntax-only", "-Xclang", "-fdump-record-layouts-complete"
        )
        records = [
            record
            for record in read_layouts(dump, foreign_library=bool(borrowing))
            if record.own_name in wanted and not record.name.startswith("std::")
        ]
        # clang works out a class's vtables only when code needs them.
        for number, record in enumerate(records):
            if record.vtable_pointers:
                probe, base = f"{PROBE}{number}", record.name.replace("(anonymous namespace)::", "")
                source += f"struct {probe} : ::{base} {{ virtual void {PROBE}(); }};\n"
                source += f"void {PROBE}({probe}* p) {{ p->{PROBE}(); }}\n"
        emit = (*borrowing, "-S", "-emit-llvm", "-o", os.devnull)
        add_vtables(records, self._run(source, *emit, "-Xclang", "-fdump-vtable-layouts"))
        return records

    def _run(self, source: str, *flags: str) -> str:
        try:
            done = subprocess.run(
                [*self.command, *flags, "-"],
                input=source.encode(errors="surrogateescape"),
                capture_output=True,
                timeout=SECONDS,
            )
        except subprocess.TimeoutExpired:
            raise WorkbenchError(f"clang did not finish within {SECONDS} s") from None
        if done.returncode:
            lines = done.stderr.decode(errors="replace").splitlines() or ["clang failed"]
            raise DoesNotCompile(next((line for line in lines if "error" in line), lines[0]))
        return done.stdout.decode(errors="replace")


def _ziglang() -> Path | None:
    package = importlib.util.find_spec("ziglang")
    return Path(package.origin).parent if package and package.origin else None


def _borrowing(bits: int) -> list[str]:
    """Flags that find the Windows, C and C++ headers where Microsoft's are not installed."""
    if not (home := _ziglang()):
        return []
    return [
        *BORROWING,
        "-D_X86_" if bits == 32 else "-D__MINGW64__",
        *(f"-D_LIBCPP_{setting}" for setting in LIBCXX_SETTINGS.split()),
        *("-isystem", str(home / "lib/libcxx/include")),
        *("-idirafter", str(home / "lib/libc/include/any-windows-any")),
    ]


def _program() -> list[str]:
    if home := _ziglang():
        return [str(home / "zig"), "clang", "-idirafter", str(home / "lib" / "include")]
    if found := shutil.which("clang"):
        return [found]
    raise WorkbenchError("--headers needs clang: put it on PATH, or run pip install ziglang")

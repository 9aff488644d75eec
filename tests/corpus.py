"""Real MSVC binaries, taken from Windows wheels and kept in the user's cache."""

import subprocess
import sys
import zipfile
from pathlib import Path

from filelock import FileLock
from platformdirs import user_cache_path

CACHE = user_cache_path("workbench") / "corpus"
BINARIES = {
    "wx": ("wxPython==4.2.1", "win32", "wxmsw32u_core_vc140.dll"),
    "wx-next": ("wxPython==4.2.2", "win32", "wxmsw32u_core_vc140.dll"),
    "qt": ("PyQt5-Qt5==5.15.2", "win32", "Qt5Widgets.dll"),
    "qt-core": ("PyQt5-Qt5==5.15.2", "win32", "Qt5Core.dll"),
    "qt-svg": ("PyQt5-Qt5==5.15.2", "win32", "Qt5Svg.dll"),
    "no-rtti": ("panda3d==1.10.14", "win32", "libpandabullet.dll"),
    "x64": ("ogre-python==14.4.1", "win_amd64", "OgreMain.dll"),
    "lua": ("lupa==2.1", "win32", "lua51.cp310-win32.pyd"),
}
EXPORTS, RELOCATIONS, DEBUG = 0, 5, 6


class Unavailable(Exception):
    """The wheel could not be downloaded."""


def original(name):
    """The binary as it was shipped."""
    requirement, platform, member = BINARIES[name]
    folder = CACHE / f"{requirement.replace('==', '-')}-{platform}"
    folder.mkdir(parents=True, exist_ok=True)
    path = folder / member
    with FileLock(folder / "lock"):
        if not path.exists():
            with zipfile.ZipFile(_wheel(requirement, platform, folder)) as wheel:
                inside = next(n for n in wheel.namelist() if n.endswith("/" + member))
                _store(path, wheel.read(inside))
    return path


def stripped(name):
    """The binary as a game would be: with no exports, relocations or debug record."""
    import pefile

    source = original(name)
    path = source.with_name(f"{name}-stripped.dll")
    with FileLock(source.with_name("lock")):
        if not path.exists():
            data = bytearray(source.read_bytes())
            pe = pefile.PE(data=bytes(data), fast_load=True)
            for number in (EXPORTS, RELOCATIONS, DEBUG):
                entry = pe.OPTIONAL_HEADER.DATA_DIRECTORY[number]
                table = (pe.get_offset_from_rva(entry.VirtualAddress), entry.Size)
                for start, size in (table, (entry.get_file_offset(), 8)):
                    data[start : start + size] = bytes(size)
            _store(path, data)
    return path


def _wheel(requirement, platform, folder):
    if not any(folder.glob("*.whl")):
        pip = [sys.executable, "-m", "pip", "download", "--quiet", "--no-deps", "-d", folder]
        foreign = ["--only-binary=:all:", "--platform", platform, "--python-version", "3.10"]
        done = subprocess.run([*pip, *foreign, requirement], capture_output=True, text=True)
        if done.returncode:
            raise Unavailable(f"{requirement}: {done.stderr.strip()[-200:]}")
    return next(folder.glob("*.whl"))


def _store(path: Path, data):
    draft = path.with_suffix(".part")
    draft.write_bytes(data)
    draft.replace(path)

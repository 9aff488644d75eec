"""Demo data, built on first use into the user's cache."""

import hashlib
import os
import shutil
import tempfile
import time
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path

from filelock import FileLock
from platformdirs import user_cache_path

_ENGINE = Path(__file__).resolve().parent.parent
_KEEP_UNUSED_SECONDS = 24 * 3600


def write_files(files: Mapping[str, bytes], folder: Path) -> None:
    for name, data in files.items():
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(data)


def _fingerprint(packages: Iterable[str]) -> str:
    digest = hashlib.sha256()
    for package in packages:
        for path in sorted((_ENGINE / package).rglob("*")):
            if "__pycache__" not in path.parts and path.is_file():
                digest.update(path.name.encode() + b"\0" + path.read_bytes())
    return digest.hexdigest()[:16]


def cached_folder(name: str, packages: Iterable[str], build: Callable[[Path], object]) -> Path:
    """The folder that `build` fills, made again when one of the engine's `packages` changes.

    It appears whole or not at all, and of two processes that want it only one builds it.
    """
    home = Path(os.environ.get("WORKBENCH_CACHE") or user_cache_path("workbench")) / "demo-data"
    folder = home / f"{name}-{_fingerprint(packages)}"
    home.mkdir(parents=True, exist_ok=True)
    with FileLock(home / f"{name}.lock"):
        if not folder.is_dir():
            for old in home.glob(f"{name}-*"):
                if time.time() - old.stat().st_mtime > _KEEP_UNUSED_SECONDS:
                    shutil.rmtree(old, ignore_errors=True)
            with tempfile.TemporaryDirectory(prefix=f"{name}-", dir=home) as scratch:
                draft = Path(scratch, "data")
                draft.mkdir()
                build(draft)
                draft.rename(folder)
        os.utime(folder)
    return folder

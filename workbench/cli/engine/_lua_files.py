"""Reading the script that `engine lua` or `engine luac` is given."""

import os
from pathlib import Path


def script_name(path: Path) -> str:
    """Without its folder, so that output and bytecode do not depend on where the file is."""
    return os.fsencode(path.name).decode("latin-1")


def readable(message: str) -> str:
    """A message that holds a script's bytes, which are most likely UTF-8."""
    return message.encode("latin-1", "replace").decode("utf-8", "backslashreplace")


def read_script(path: Path) -> bytes:
    """No more than is needed to refuse a file that is too large."""
    from workbench.engine.lua.loading import LARGEST_SCRIPT

    with path.open("rb") as file:
        return file.read(LARGEST_SCRIPT + 1)

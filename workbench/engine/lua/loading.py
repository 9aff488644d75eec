"""A script's bytes to its main prototype."""

import codecs
from functools import lru_cache

from workbench.engine.lua.bytecode.chunk import is_bytecode, undump
from workbench.engine.lua.bytecode.prototype import Prototype
from workbench.engine.lua.compiler import compile_text
from workbench.engine.lua.errors import LoadError
from workbench.engine.lua.recursion import DeepRecursion

LARGEST_SCRIPT = 2 << 20


def compile_source(data: bytes, source: str) -> Prototype:
    """Compiles a text file however an editor saved it. `source` is "@" and the file's name."""
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        data = data.decode("utf-16", "replace").encode()
    # DOS editors end a file with Ctrl-Z, where Windows' own Lua stops reading.
    data = data.removeprefix(codecs.BOM_UTF8).removesuffix(b"\x1a").replace(b"\r\n", b"\n")
    if b"\n" not in data:
        data = data.replace(b"\r", b"\n")
    return compile_text(data.decode("latin-1"), source)


# Every mission imports the same libraries, and their translations hang on the prototypes.
@lru_cache(maxsize=64)
def read_file(data: bytes, name: str) -> Prototype:
    """Source or bytecode."""
    _check_size(len(data), name)
    if not is_bytecode(data):
        return compile_source(data, "@" + name)
    with DeepRecursion():
        return undump(data, name)


def read_string(text: str, source: str) -> Prototype:
    """For `loadstring`, which takes the text exactly as it is."""
    _check_size(len(text), "string")
    data = text.encode("latin-1", "replace")
    return undump(data, "binary string") if is_bytecode(data) else compile_text(text, source)


def _check_size(size: int, name: str) -> None:
    if size > LARGEST_SCRIPT:
        raise LoadError(f"{name}: a script may be {LARGEST_SCRIPT >> 20} MB at most")

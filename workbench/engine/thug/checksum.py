"""The 32-bit checksum that stands for every name in both games."""

import zlib
from functools import lru_cache

from workbench.claims import original

EMPTY = 0xFFFFFFFF


@original(
    "Crc::Extend",
    targets="demo",
    signature="unsigned __cdecl(unsigned base, const char* text)",
)
def extend(base: int, text: bytes) -> int:
    """The checksum of the name behind `base` with `text` appended."""
    return zlib.crc32(text.lower().replace(b"/", b"\\"), base ^ EMPTY) ^ EMPTY


@original("Crc::FromString", targets="demo", signature="unsigned __cdecl(const char* text)")
def checksum_of_bytes(text: bytes) -> int:
    """CRC-32 without the final inversion, blind to ASCII case and to the slash's direction."""
    return extend(EMPTY, text)


@lru_cache(maxsize=4096)
def checksum(name: str) -> int:
    return checksum_of_bytes(name.encode("latin-1", "backslashreplace"))

"""The archives' compression: LZSS over a ring of 4096 bytes that starts full of spaces."""

from workbench.claims import original

RING = 4096
SHORTEST, LONGEST = 3, 18
# The ring as it stands before the first byte is written, oldest byte first.
_BLANK_RING = b" " * RING
_FIRST_POSITION = RING - LONGEST
#: One control byte and eight references give at most eight longest matches.
BEST_RATIO = 8 * LONGEST / 17


@original(
    "Lzss::RingStart",
    targets="demo",
    signature="unsigned __cdecl(unsigned char low, unsigned char high)",
)
def ring_start(low: int, high: int) -> int:
    return low | (high & 0xF0) << 4


def unpack(packed: bytes, size: int) -> bytes:
    """Raises ValueError if the input ends before `size` bytes have come out."""
    # The output follows the blank ring, so that a ring position is a distance from the end.
    out = bytearray(_BLANK_RING)
    goal, at = RING + size, 0
    try:
        while len(out) < goal:
            control = packed[at] | 0x100
            at += 1
            while control > 1 and len(out) < goal:
                if control & 1:
                    out.append(packed[at])
                    at += 1
                else:
                    high = packed[at + 1]
                    start = ring_start(packed[at], high)
                    distance = (len(out) + _FIRST_POSITION - start) % RING or RING
                    length, source = (high & 0x0F) + SHORTEST, len(out) - distance
                    match = out[source : source + length]
                    out += match if distance >= length else (match * length)[:length]
                    at += 2
                control >>= 1
    except IndexError:
        raise ValueError(f"the packed data ends after {len(out) - RING} of {size} bytes") from None
    return bytes(out[RING:goal])


def pack(data: bytes) -> bytes:
    text = _BLANK_RING + data
    out = bytearray()
    at, control_at, bit = RING, 0, 0x100
    while at < len(text):
        if bit == 0x100:
            control_at, bit = len(out), 1
            out.append(0)
        source, length = _longest_match(text, at)
        if length:
            start = (source + _FIRST_POSITION) % RING
            out += bytes([start & 0xFF, (start >> 8) << 4 | length - SHORTEST])
        else:
            out[control_at] |= bit
            out.append(text[at])
        at += length or 1
        bit <<= 1
    return bytes(out)


def _longest_match(text: bytes, at: int) -> tuple[int, int]:
    best = (0, 0)
    for length in range(SHORTEST, min(LONGEST, len(text) - at) + 1):
        source = text.rfind(text[at : at + length], at - _FIRST_POSITION, at + length - 1)
        if source < 0:
            break
        best = (source, length)
    return best

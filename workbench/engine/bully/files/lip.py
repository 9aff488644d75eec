"""`.lip` files: how far the mouth is open, frame by frame, for each spoken line."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from workbench.claims import original
from workbench.engine.core.errors import ParseError
from workbench.engine.core.layout import F32, U16, U32, Bytes, Record, Repeat, Struct

LINE = Struct(
    number=U32, duration=F32, frames=U16, start=U16, sound_offset=U32, sound_size=U32, hash=U32
)
FILE = Struct(count=U16, size=U16, lines=Repeat(LINE, "count"), levels=Bytes("size"))
_WIDE_OPEN = 3


@original("LipOpening", targets="bully")
@original(
    "LipOpening",
    targets="demo",
    signature="float __cdecl(const char levels[16], int frames, float fraction)",
    inputs={"frames": range(65), "fraction": lambda random: random.uniform(-0.2, 1.2)},
    tolerance=1e-4,
)
def opening(levels: bytes, frames: int, fraction: float) -> float:
    """From 0 for shut to 1, at a fraction of the line. A frame is two bits, highest first."""
    if frames <= 0:
        return 0.0
    at = min(max(fraction, 0.0), 1.0) * (frames - 1)
    before, after = (
        levels[frame // 4] >> 6 - 2 * (frame % 4) & 3
        for frame in (int(at), min(int(at) + 1, frames - 1))
    )
    return (before + (at - int(at)) * (after - before)) / _WIDE_OPEN


@dataclass(frozen=True)
class LipFile:
    lines: list[Record]
    levels: bytes

    def opening(self, line: int, seconds: float) -> float:
        record = self.lines[line]
        fraction = seconds / record.duration if record.duration > 0 else 0.0
        return opening(self.levels[record.start :], record.frames, fraction)


def read_lip(data: bytes, name: str) -> LipFile:
    file = FILE.parse(data, name)
    for number, line in enumerate(file.lines):
        if line.start + (line.frames + 3) // 4 > file.size:
            cause = f"the frames of line {number} end past the {file.size} bytes of frame data"
            raise ParseError(name, FILE.least + number * LINE.least, cause)
    return LipFile(file.lines, file.levels)


def write_lip(lines: Iterable[tuple[float, Sequence[int]]]) -> bytes:
    """Each line is its duration and a level from 0 to 3 for each frame."""
    records, packed = [], bytearray()
    for duration, levels in lines:
        records.append({"duration": duration, "frames": len(levels), "start": len(packed)})
        for at in range(0, len(levels), 4):
            packed.append(sum(level << 6 - 2 * i for i, level in enumerate(levels[at : at + 4])))
    return FILE.build({"lines": records, "levels": bytes(packed)})

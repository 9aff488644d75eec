"""Pictures, and DXT compression."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

#: Rows from the top, of RGB or RGBA bytes.
Pixels: TypeAlias = NDArray[np.uint8]

#: Direct3D 9's limit. It also bounds what a corrupt header can ask of a decoder.
LONGEST_SIDE = 8192
_BLOCK_BYTES = {1: 8, 3: 16, 5: 16}


@dataclass(frozen=True, eq=False)
class Texture:
    name: str
    #: RGBA; the first row is at v = 0.
    pixels: Pixels


def dxt_size(kind: int, width: int, height: int) -> int:
    """The bytes of one level of DXT1, DXT3 or DXT5."""
    return _BLOCK_BYTES[kind] * ((width + 3) // 4) * ((height + 3) // 4)


def decode_dxt(kind: int, data: bytes, width: int, height: int) -> Pixels:
    """The caller has checked that `data` holds `dxt_size` bytes."""
    from PIL import Image

    return np.asarray(Image.frombytes("RGBA", (width, height), data, "bcn", (kind + 1) // 2))


def encode_dxt(kind: int, pixels: Pixels) -> bytes:
    from PIL import Image

    height, width = pixels.shape[:2]
    whole_blocks = np.pad(pixels, ((0, -height % 4), (0, -width % 4), (0, 0)), "edge")
    return Image.fromarray(whole_blocks).tobytes("bcn", (kind + 1) // 2)


def mip_chain(pixels: Pixels) -> list[Pixels]:
    """The picture, then each half-size version down to one pixel."""
    levels = [pixels]
    while max(pixels.shape[:2]) > 1:
        sums = pixels.astype(np.uint16)
        sums = sums[:-1:2] + sums[1::2] if len(sums) > 1 else sums * 2
        sums = sums[:, :-1:2] + sums[:, 1::2] if sums.shape[1] > 1 else sums * 2
        pixels = ((sums + 2) >> 2).astype(np.uint8)
        levels.append(pixels)
    return levels


def contact_sheet(textures: Sequence[Texture], size: tuple[int, int]) -> Pixels:
    """All of them in a grid, on grey."""
    from PIL import Image

    columns = min(math.ceil(math.sqrt(len(textures) * size[0] / size[1])), len(textures))
    cell = max(size[0] // columns, 1), max(size[1] // math.ceil(len(textures) / columns), 1)
    sheet = Image.new("RGB", size, (58, 64, 78))
    for number, texture in enumerate(textures):
        whole = Image.fromarray(texture.pixels)
        scale = 0.95 * min(cell[0] / whole.width, cell[1] / whole.height)
        fitted = whole.resize((math.ceil(whole.width * scale), math.ceil(whole.height * scale)))
        row, column = divmod(number, columns)
        sheet.paste(fitted, (column * cell[0], row * cell[1]), fitted)
    return np.asarray(sheet)


def save_png(pixels: Pixels, path: Path) -> None:
    from PIL import Image

    path.parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray(pixels).save(path, "PNG")

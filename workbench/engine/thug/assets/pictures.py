""".img (one picture) and .tex (a model's textures), which both games store alike."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from workbench.claims import original
from workbench.engine.core.binary import Reader
from workbench.engine.core.layout import U16, U32, Bytes, Const, Default, Record, Repeat, Struct
from workbench.engine.core.texture import LONGEST_SIDE, Pixels, decode_dxt, dxt_size, encode_dxt

INDEXED = 0x13
_DXT_OF_COMPRESSION = {1: 1, 2: 1, 5: 5}
_BGRA = [2, 1, 0, 3]

IMAGE = Struct(
    version=Const(U32, 2),
    unknown=Default(U32, 8),
    width=U32,
    height=U32,
    format=U32,
    unused=U32,
    shown_width=U16,
    shown_height=U16,
    palette=Bytes(U32),
)
TEXTURE = Struct(
    checksum=U32,
    width=U32,
    height=U32,
    level_count=U32,
    depth=U32,
    palette_depth=Default(U32, 32),
    compression=U32,
    palette=Bytes(U32),
    levels=Repeat(Bytes(U32), "level_count"),
)
DICTIONARY = Struct(version=Const(U32, 1), count=U32)


@dataclass(frozen=True, eq=False)
class Picture:
    encoding: str
    levels: int
    pixels: Pixels


@original(
    "Texture::SwizzledIndex",
    targets="demo",
    signature="unsigned __cdecl(unsigned x, unsigned y, unsigned width, unsigned height)",
    inputs={
        "x": range(1024),
        "y": range(1024),
        "width": [1 << n for n in range(11)],
        "height": [1 << n for n in range(11)],
    },
)
def swizzled_index(x: Any, y: Any, width: int, height: int) -> Any:
    """Morton order: the bits of x and y in turn, while each side lasts. Takes arrays too."""
    index, shift, bit = x * 0 + y * 0, 0, 0
    while 1 << bit < max(width, height):
        for coordinate, side in ((x, width), (y, height)):
            if 1 << bit < side:
                index = index | (coordinate >> bit & 1) << shift
                shift += 1
        bit += 1
    return index


def _storage_order(width: int, height: int) -> NDArray[np.intp]:
    """Where each pixel is stored. Only sides that are powers of two are swizzled."""
    if width & (width - 1) or height & (height - 1):
        return np.arange(width * height).reshape(height, width)
    columns = swizzled_index(np.arange(width), 0, width, height)
    rows = swizzled_index(0, np.arange(height), width, height)
    order: NDArray[np.intp] = rows[:, None] | columns
    return order


def _check_sides(reader: Reader, record: Record, start: int) -> None:
    if not (0 < record.width <= LONGEST_SIDE and 0 < record.height <= LONGEST_SIDE):
        sides = f"{record.width} x {record.height}"
        raise reader.error(f"a picture of {sides}: sides run from 1 to {LONGEST_SIDE}", start)


def _colours(reader: Reader, stored: bytes, palette: bytes, start: int) -> Pixels:
    """One RGBA row for each stored pixel."""
    values = np.frombuffer(stored, np.uint8)
    if not palette:
        return values.reshape(-1, 4)[:, _BGRA]
    colours = np.frombuffer(palette, np.uint8, len(palette) // 4 * 4).reshape(-1, 4)[:, _BGRA]
    if values.max() >= len(colours):
        raise reader.error(f"a pixel uses colour {values.max()} of {len(colours)}", start)
    return colours[values]


def read_image(data: bytes, name: str) -> Picture:
    reader = Reader(data, name)
    image = IMAGE.read(reader)
    _check_sides(reader, image, 8)
    if not (0 < image.shown_width <= image.width and 0 < image.shown_height <= image.height):
        raise reader.error("the picture does not fit its stored size", 24)
    start = reader.offset
    stored = reader.take(image.width * image.height * (1 if image.palette else 4))
    reader.expect_end()
    rows = _colours(reader, stored, image.palette, start)[_storage_order(image.width, image.height)]
    pixels = np.ascontiguousarray(rows[::-1][: image.shown_height, : image.shown_width])
    return Picture("8-bit" if image.palette else "32-bit", 1, pixels)


def read_textures(data: bytes, name: str) -> dict[int, Picture]:
    """By checksum, with the first stored row, which is v = 0, on top."""
    reader = Reader(data, name)
    count = DICTIONARY.read(reader).count
    pictures = dict(_read_texture(reader) for _ in range(count))
    reader.expect_end()
    return pictures


def _read_texture(reader: Reader) -> tuple[int, Picture]:
    start = reader.offset
    texture = TEXTURE.read(reader)
    _check_sides(reader, texture, start)
    width, height = texture.width, texture.height
    dxt = _DXT_OF_COMPRESSION.get(texture.compression)
    if texture.compression and not dxt:
        raise reader.error(f"unknown compression {texture.compression}", start)
    if not dxt and texture.depth != (8 if texture.palette else 32):
        raise reader.error(f"{texture.depth} bits a texel do not suit the palette's size", start)
    size = dxt_size(dxt, width, height) if dxt else width * height * texture.depth // 8
    stored = b"".join(texture.levels[:1])[:size]
    if len(stored) < size:
        raise reader.error(f"{len(stored)} bytes of pixels where {size} are needed", start)
    if dxt:
        pixels = decode_dxt(dxt, stored, width, height)
    elif texture.palette:
        pixels = _colours(reader, stored, texture.palette, start)[_storage_order(width, height)]
    else:
        pixels = _colours(reader, stored, b"", start).reshape(height, width, 4)
    encoding = f"DXT{dxt}" if dxt else f"{texture.depth}-bit"
    return texture.checksum, Picture(encoding, texture.level_count, pixels)


def _swizzled(pixels: Pixels) -> tuple[bytes, bytes]:
    """A palette and its indices, or with over 256 colours no palette and the pixels themselves."""
    height, width = pixels.shape[:2]
    stored = np.empty((width * height, 4), np.uint8)
    stored[_storage_order(width, height)] = pixels[..., _BGRA]
    colours, indices = np.unique(stored, axis=0, return_inverse=True)
    if len(colours) > 256:
        return b"", stored.tobytes()
    return colours.tobytes(), indices.astype(np.uint8).tobytes()


def write_image(pixels: Pixels) -> bytes:
    shown_height, shown_width = pixels.shape[:2]
    width, height = (1 << (side - 1).bit_length() for side in (shown_width, shown_height))
    padded = np.pad(pixels, ((0, height - shown_height), (0, width - shown_width), (0, 0)), "edge")
    palette, stored = _swizzled(padded[::-1])
    header = {
        "width": width,
        "height": height,
        "format": INDEXED if palette else 0,
        "shown_width": shown_width,
        "shown_height": shown_height,
        "palette": palette,
    }
    return IMAGE.build(header) + stored


def write_textures(textures: Mapping[int, Pixels], dxt: int = 0) -> bytes:
    data = DICTIONARY.build({"count": len(textures)})
    for name, pixels in textures.items():
        palette, stored = (b"", encode_dxt(dxt, pixels)) if dxt else _swizzled(pixels)
        data += TEXTURE.build(
            {
                "checksum": name,
                "width": pixels.shape[1],
                "height": pixels.shape[0],
                "depth": 8 if palette else 32,
                "compression": dxt,
                "palette": palette.ljust(1024, b"\0") if palette else b"",
                "levels": [stored if dxt or palette else pixels[..., _BGRA].tobytes()],
            }
        )
    return data

""".fnt: a page of glyphs and the rectangle of each character on it."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from workbench.engine.core.binary import Reader
from workbench.engine.core.errors import ParseError
from workbench.engine.core.layout import I16, U16, U32, Array, Bytes, Const, Repeat, Struct
from workbench.engine.core.texture import Pixels
from workbench.engine.thug.assets.reading import read_whole
from workbench.engine.thug.profile import OtherGameError, Profile

PAGE = Struct(
    size=U32,
    width=U16,
    height=U16,
    depth=Const(U16, 8),
    unknown=Bytes(6),
    indices=Array("u1", lambda page: page.width * page.height),
)
GLYPHS = Struct(palette=Array("u1", 256, 4), rectangles=Array("u2", U32, 4))


def _header(profile: Profile) -> Struct:
    version = {"version": Const(U32, profile.font_version)} if profile.font_version else {}
    entry = Struct(baseline=I16, code=U16, unknown=Bytes(profile.font_entry_size - 4))
    counts = Struct(count=U32, line_height=U32, baseline=U32, entries=Repeat(entry, "count"))
    return Struct(Struct(size=U32, **version), counts)


@dataclass(frozen=True)
class Glyph:
    x: int
    y: int
    width: int
    height: int
    #: From the glyph's top down to the line that text stands on.
    baseline: int


@dataclass(frozen=True, eq=False)
class Font:
    line_height: int
    baseline: int
    glyphs: Mapping[str, Glyph]
    page: Pixels


def read_font(data: bytes, name: str, profile: Profile) -> Font:
    try:
        return read_whole(_read, data, name, profile, "font")
    except ParseError:
        # Even a damaged font shows its game: THUG2's version would be a count of one glyph.
        version = profile.other.font_version
        if version and data[4:8] == U32.build(version):
            raise OtherGameError(name, "font", profile) from None
        raise


def _read(reader: Reader, profile: Profile) -> Font:
    header = _header(profile).read(reader)
    page = PAGE.read(reader)
    # Tools disagree on whether the pixels are padded, so the size of the rest decides.
    padding = -len(page.indices) % 4
    if reader.left == padding + GLYPHS.least + 8 * header.count:
        reader.skip(padding)
    start = reader.offset
    tail = GLYPHS.read(reader)
    if len(tail.rectangles) != header.count:
        raise reader.error(f"{len(tail.rectangles)} rectangles for {header.count} glyphs", start)
    if not len(page.indices):
        raise reader.error("the glyph page is empty", start)
    glyphs = {}
    for entry, (x, y, width, height) in zip(header.entries, tail.rectangles.tolist(), strict=True):
        if x + width > page.width or y + height > page.height:
            raise reader.error(f"the glyph of character {entry.code} lies off the page", start)
        glyphs[chr(entry.code)] = Glyph(x, y, width, height, entry.baseline)
    palette = tail.palette.copy()
    palette[:, 3] = np.minimum(palette[:, 3].astype(int) * 2, 255)
    pixels = palette[page.indices].reshape(page.height, page.width, 4)
    return Font(header.line_height, header.baseline, glyphs, pixels)


def write_font(font: Font, profile: Profile) -> bytes:
    """The page may hold up to 256 colours."""
    height, width = font.page.shape[:2]
    colours, indices = np.unique(font.page.reshape(-1, 4), axis=0, return_inverse=True)
    palette = np.zeros((256, 4), int)
    palette[: len(colours)] = colours
    palette[:, 3] = (palette[:, 3] + 1) // 2
    rectangles = [(g.x, g.y, g.width, g.height) for g in font.glyphs.values()]
    tail = bytes(-indices.size % 4) + GLYPHS.build({"palette": palette, "rectangles": rectangles})
    size = PAGE.least + indices.size + len(tail)
    page = PAGE.build({"size": size, "width": width, "height": height, "indices": indices.ravel()})
    header = {
        "size": size,
        "line_height": font.line_height,
        "baseline": font.baseline,
        "entries": [{"baseline": g.baseline, "code": ord(c)} for c, g in font.glyphs.items()],
    }
    return _header(profile).build(header) + page + tail

"""A loaded font, which sets a line of text."""

import re
from functools import lru_cache

import numpy as np

from workbench.engine.core.texture import Pixels
from workbench.engine.thug.assets.font import Font, Glyph

# Text is cut off at this many pixels, well past the screen's edge.
LONGEST_SIDE = 2048
# Colour, button and meta-button codes are not drawn.
_CODE = re.compile(r"\\[cbm].")


class Typeface:
    """A font has no advances: each is the glyph's width and the spacing given to LoadFont."""

    def __init__(self, font: Font, char_spacing: float = 0, space_spacing: float = 8) -> None:
        self.font = font
        self._char_spacing, self._space_spacing = char_spacing, space_spacing
        self.draw = lru_cache(maxsize=256)(self._draw)

    def _draw(self, text: str) -> Pixels:
        lines = [self._placed(line) for line in _CODE.sub("", text).split("\\n")]
        line_height = max(self.font.line_height, 1)
        width = max((x + glyph.width for line in lines for x, glyph in line), default=1)
        height = line_height * len(lines)
        page = np.zeros((min(height, LONGEST_SIDE), min(max(width, 1), LONGEST_SIDE), 4), np.uint8)
        for number, line in enumerate(lines):
            for x, glyph in line:
                top = number * line_height + self.font.baseline - glyph.baseline
                self._stamp(page, glyph, x, top)
        return page

    def _placed(self, line: str) -> list[tuple[int, Glyph]]:
        """Some fonts hold only capitals."""
        glyphs, placed, x = self.font.glyphs, [], 0.0
        for character in line:
            glyph = glyphs.get(character) or glyphs.get(character.upper())
            if glyph is None or character == " ":
                x += self._space_spacing
            else:
                placed.append((max(round(x), 0), glyph))
                x += glyph.width + self._char_spacing
        return placed

    def _stamp(self, page: Pixels, glyph: Glyph, x: int, top: int) -> None:
        source = self.font.page[glyph.y : glyph.y + glyph.height, glyph.x : glyph.x + glyph.width]
        source, top = source[max(-top, 0) :], max(top, 0)
        target = page[top : top + len(source), x : x + glyph.width]
        source = source[: target.shape[0], : target.shape[1]]
        np.copyto(target, source, where=source[..., 3:] > target[..., 3:])

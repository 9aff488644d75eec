"""Sprites and text over a finished frame."""

from functools import lru_cache

import numpy as np

from workbench.engine.core.texture import Pixels

Tint = tuple[float, float, float, float]
_LONGEST_TEXT = 200


def blit(frame: Pixels, sprite: Pixels, x: int, y: int, tint: Tint = (1, 1, 1, 1)) -> None:
    """Blend RGBA pixels in, with their top left at (x, y). They may hang over any edge."""
    left, top = max(x, 0), max(y, 0)
    right = min(x + sprite.shape[1], frame.shape[1])
    bottom = min(y + sprite.shape[0], frame.shape[0])
    if left < right and top < bottom:
        source = sprite[top - y : bottom - y, left - x : right - x] * np.array(tint, np.float32)
        under = frame[top:bottom, left:right, :3]
        alpha = np.minimum(source[..., 3:] / 255, 1)
        under[:] = np.clip(under * (1 - alpha) + source[..., :3] * alpha + 0.5, 0, 255)


@lru_cache(maxsize=256)
def lettering(text: str, size: int = 11) -> Pixels:
    """White text with a dark outline."""
    from PIL import Image, ImageDraw, ImageFont

    # At this size the outline swallows a single space.
    font, text = ImageFont.load_default(size), "  ".join(text[:_LONGEST_TEXT].split())
    picture = Image.new("RGBA", (int(font.getlength(text)) + 3, size * 3 // 2))
    ImageDraw.Draw(picture).text((1, 0), text, "white", font, stroke_width=1, stroke_fill="#000c")
    return np.asarray(picture)


def write(
    frame: Pixels, text: str, x: int, y: int, *, size: int = 11, centred: bool = False
) -> None:
    sprite = lettering(text, size)
    blit(frame, sprite, x - sprite.shape[1] // 2 * centred, y)

"""The demo's textures, all computed, and the materials made of them."""

from collections.abc import Callable
from functools import cache

import numpy as np
from numpy.typing import ArrayLike
from PIL import Image

from workbench.engine.core.mesh import Blend, Material
from workbench.engine.core.texture import Texture
from workbench.engine.core.transform import Floats

SIZE = 128
#: Each texel's centre, from 0 to 1; v runs downward.
V, U = (np.mgrid[:SIZE, :SIZE] + 0.5) / SIZE


def noise(cells: int, seed: int) -> Floats:
    """Smooth, from about -1 to 1, and the same at opposite edges."""
    values = np.random.RandomState(seed).uniform(-1, 1, (cells, cells)).astype(np.float32)
    tiled = Image.fromarray(np.tile(values, (3, 3))).resize((3 * SIZE, 3 * SIZE))
    return np.asarray(tiled, float)[SIZE : 2 * SIZE, SIZE : 2 * SIZE]


def grain(colour: ArrayLike, amount: float = 0.06, seed: int = 1) -> Floats:
    rough = 0.5 * noise(4, seed) + 0.5 * noise(16, seed + 1) + 0.7 * noise(64, seed + 2)
    return np.asarray(np.multiply(colour, (1 + amount * rough)[..., None]))


def over(base: Floats, mask: ArrayLike, colour: ArrayLike) -> Floats:
    return np.where(np.asarray(mask)[..., None], colour, base)


def inside(left: float, top: float, right: float, bottom: float) -> np.ndarray:
    mask: np.ndarray = (left < U) & (right > U) & (top < V) & (bottom > V)
    return mask


def courses(colour: ArrayLike, joint: ArrayLike, across: int, down: int, vary: float) -> Floats:
    """Bricks or slabs, each row half a piece along from the last."""
    row = (V * down).astype(int)
    along = U * across + row % 2 / 2
    tones = np.random.RandomState(across).uniform(-vary, vary, (down, across))
    pieces = grain(colour) * (1 + tones[row, along.astype(int) % across])[..., None]
    return over(pieces, (along % 1 < across / SIZE) | (V * down % 1 < down / SIZE), joint)


def _window() -> Floats:
    glint = 0.25 * np.sin((U + V * 0.6) * 9) + 0.9 * (1 - V)
    glass = np.array([38, 56, 84]) + glint[..., None] * (62, 78, 86)
    bars = (np.abs((U - 0.08) / 0.28 % 1 - 0.5) > 0.44) | (
        np.abs((V - 0.06) / 0.22 % 1 - 0.5) > 0.45
    )
    return over(glass, bars | ~inside(0.08, 0.06, 0.92, 0.94), (232, 226, 210))


def _door() -> Floats:
    wood = grain((112, 66, 36), 0.1) * (1 + 0.06 * np.sin(U * 140))[..., None]
    for left in (0.08, 0.58):
        wood = over(wood, inside(left, 0.55, left + 0.34, 0.92), wood * 0.72)
        wood = over(wood, inside(left, 0.08, left + 0.34, 0.42), (96, 128, 156))
    wood = over(wood, inside(0.43, 0.46, 0.57, 0.51), (226, 186, 84))
    return over(wood, np.abs(U - 0.5) < 0.012, (36, 22, 14))


def _clock() -> Floats:
    radius, angle = np.hypot(U - 0.5, V - 0.5), np.arctan2(U - 0.5, 0.5 - V)
    ticks = (np.abs(np.sin(angle * 6)) < 0.3) & (np.abs(radius - 0.36) < 0.04)
    marks = ticks | (radius > 0.44)
    for turn, length in ((-1.05, 0.22), (1.05, 0.33)):
        marks |= (
            (np.abs(radius * np.sin(angle - turn)) < 0.022)
            & (np.cos(angle - turn) > 0)
            & (radius < length)
        )
    return np.dstack(
        [over(grain((244, 238, 216), 0.02), marks, (34, 34, 40)), 255 * (radius < 0.49)]
    )


def _railing() -> Floats:
    along = np.abs(U * 8 % 1 - 0.5)
    bars = (
        (along < np.minimum(0.14, V * 1.6)) | (np.abs(V - 0.2) < 0.02) | (np.abs(V - 0.88) < 0.02)
    )
    return np.dstack([grain((36, 40, 42)), 255 * bars])


def _leaves(light: ArrayLike, dark: ArrayLike) -> Floats:
    share = np.clip(0.55 + 0.5 * noise(20, 5) + 0.4 * noise(44, 6), 0, 1)[..., None]
    return np.asarray(np.asarray(dark) + share * np.subtract(light, dark))


def _grass() -> Floats:
    fallen = (noise(48, 11) > 0.8) & (noise(4, 12) > 0.1)
    return over(grain((98, 136, 60), 0.15), fallen, (196, 142, 56))


def _lockers() -> Floats:
    along = U * 4 % 1
    slots = (V * 32 % 1 < 0.4) & (np.abs(V - 0.16) < 0.07) & (np.abs(along - 0.5) < 0.25)
    metal = over(grain((58, 108, 140), 0.04), slots | (along < 0.06), (24, 44, 60))
    return over(metal, (np.abs(along - 0.8) < 0.05) & (np.abs(V - 0.5) < 0.04), (214, 214, 204))


def _banner() -> Floats:
    diamond = np.abs(U - 0.5) / 0.3 + np.abs(V - 0.4) / 0.16
    marks = (
        (np.abs(diamond - 0.85) < 0.15) | (diamond < 0.35) | (np.abs(np.abs(U - 0.5) - 0.43) < 0.03)
    )
    cloth = over(grain((30, 82, 96), 0.05), marks, (232, 190, 84))
    return np.dstack([cloth, 255 * (0.84 + 0.32 * np.abs(U - 0.5) > V)])


def _spot(colour: ArrayLike, alpha: float, edge: float) -> Floats:
    falloff = np.clip((1 - 2 * np.hypot(U - 0.5, V - 0.5)) / edge, 0, 1)
    return np.dstack([grain(colour, 0), alpha * falloff**2 * (3 - 2 * falloff)])


def _pitch() -> Floats:
    mown = grain((88, 140, 62), 0.08) * (1 + 0.07 * np.sign(np.sin(U * 12 * np.pi)))[..., None]
    ring = np.abs(np.hypot((U - 0.5) * 1.5, V - 0.5) - 0.16) < 0.006
    lines = ~inside(0.008, 0.008, 0.992, 0.992) | (np.abs(U - 0.504) < 0.004) | ring
    return over(mown, lines, (236, 240, 228))


_PICTURES: dict[str, Callable[[], Floats]] = {
    "brick": lambda: courses((168, 84, 62), (188, 166, 146), 6, 16, 0.14),
    "stone": lambda: courses((214, 202, 174), (164, 152, 130), 2, 4, 0.05),
    "paving": lambda: courses((176, 166, 150), (122, 114, 104), 4, 4, 0.08),
    "slate": lambda: courses((78, 90, 108), (44, 50, 62), 8, 8, 0.14),
    "planks": lambda: courses((156, 108, 62), (76, 50, 30), 1, 8, 0.12),
    "copper": lambda: grain((88, 156, 138), 0.1),
    "iron": lambda: grain((44, 48, 52)),
    "plaster": lambda: grain((230, 220, 196), 0.025),
    "bark": lambda: grain((94, 70, 50), 0.3),
    "tiles": lambda: over(
        grain((218, 208, 186), 0.03), (U < 0.5) ^ (V < 0.5), grain((92, 112, 104))
    ),
    "amber": lambda: _leaves((248, 190, 66), (190, 110, 34)),
    "rust": lambda: _leaves((228, 108, 52), (140, 48, 32)),
    "green": lambda: _leaves((104, 148, 64), (40, 82, 44)),
    "grass": _grass,
    "pitch": _pitch,
    "window": _window,
    "door": _door,
    "lockers": _lockers,
    "clock": _clock,
    "railing": _railing,
    "banner": _banner,
    "water": lambda: np.dstack([grain((86, 150, 190), 0.16), np.full(U.shape, 190)]),
    "shadow": lambda: _spot((14, 20, 34), 105, 0.45),
    "glow": lambda: _spot((255, 206, 130), 120, 1),
}
_BLENDS = {
    **dict.fromkeys(("clock", "railing", "banner"), Blend.CUTOUT),
    **dict.fromkeys(("water", "shadow"), Blend.BLENDED),
    "glow": Blend.ADDITIVE,
}


def texture(name: str, picture: Floats) -> Texture:
    pixels = np.full((*picture.shape[:2], 4), 255, np.uint8)
    pixels[..., : picture.shape[2]] = np.clip(picture, 0, 255)
    return Texture(name, pixels)


@cache
def material(name: str) -> Material:
    blend = _BLENDS.get(name, Blend.OPAQUE)
    picture = texture(name, _PICTURES[name]())
    two_sided, clamp_v = blend == Blend.CUTOUT, blend == Blend.CUTOUT
    return Material(name, picture, blend=blend, two_sided=two_sided, clamp_v=clamp_v)

"""The level behind the demo's menu: a floor that curves up into a ramp, under a skyline."""

import numpy as np

from workbench.engine.core.texture import Pixels
from workbench.engine.core.transform import Floats
from workbench.engine.thug.assets.mesh import FULL_COLOUR, Piece, Vertices
from workbench.engine.thug.checksum import checksum
from workbench.engine.thug.demo import artwork
from workbench.engine.thug.demo.shapes import grid_triangles
from workbench.engine.thug.demo.theme import Theme

SHEET = 96
RAMP_FOOT, RAMP_RADIUS = -110, 62


def textures(theme: Theme) -> dict[int, Pixels]:
    return {checksum("boards"): artwork.boards(), checksum("skyline"): artwork.skyline(theme)}


def pieces() -> list[Piece]:
    return [_ramp(), _backdrop()]


def _piece(name: str, points: Floats, uvs: Floats, light: Floats) -> Piece:
    colours = np.full((light.size, 4), FULL_COLOUR, np.uint8)
    colours[:, :3] = light.reshape(-1, 1) * FULL_COLOUR
    vertices = Vertices(points.reshape(-1, 3), uvs=uvs.reshape(-1, 2), colours=colours)
    return Piece(checksum(name), checksum(name), vertices, grid_triangles(*light.shape))


def _ramp() -> Piece:
    angles = np.linspace(0, 1.4, 9)[1:]
    flat = np.linspace(130, RAMP_FOOT, 25)
    depths = np.append(flat, RAMP_FOOT - RAMP_RADIUS * np.sin(angles))
    heights = np.append(0 * flat, RAMP_RADIUS * (1 - np.cos(angles)))
    travelled = np.append(flat, RAMP_FOOT - RAMP_RADIUS * angles)
    x, y, z, v = np.broadcast_arrays(
        np.linspace(-300, 240, 55), heights[:, None], depths[:, None], travelled[:, None]
    )
    spotlight = 0.3 + 0.7 * np.exp(-(x**2 + z**2) / 110**2) + y / 250
    shadow = 1 - 0.55 * np.exp(-((x / 20) ** 2 + (z / 10) ** 2))
    return _piece("boards", np.dstack([x, y, z]), np.dstack([x, v]) / SHEET, spotlight * shadow)


def _backdrop() -> Piece:
    x, y = np.meshgrid([-400.0, 320], [0.0, 270])
    u, v = np.meshgrid([0.0, 1], [0.995, 0.005])
    return _piece("skyline", np.dstack([x, y, 0 * x - 400]), np.dstack([u, v]), np.ones((2, 2)))

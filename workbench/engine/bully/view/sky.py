"""Light, fog and lamps by the time of day. The game's own shaders are unknown."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from workbench.engine.bully.files.timecycle import Weather
from workbench.engine.core.layout import Record
from workbench.engine.core.mesh import Blend, Material, Mesh
from workbench.engine.core.render import Atmosphere, Batch, Camera
from workbench.engine.core.texture import Texture
from workbench.engine.core.transform import Floats, unit

SUN = (-0.55, -0.6, 0.6)
INDOORS = Atmosphere((16, 16, 20), (16, 16, 20), sun=SUN)
_FINE_DAY = Atmosphere((62, 122, 204), (204, 220, 232), sun=SUN)
_FARTHEST = 300.0
_QUAD = np.array([(-1, 1), (1, 1), (1, -1), (-1, -1)])


class Daylight(NamedTuple):
    atmosphere: Atmosphere
    far: float = _FARTHEST
    #: From 0 to 1: how much the lamps glow.
    night: float = 0.0


def _strength(light: Record) -> Floats:
    strength: Floats = 0.6 * np.array(light.sunlight) + 0.4 * np.array(light.world_ambient)
    return strength


def daylight(weather: Weather | None, hour: float) -> Daylight:
    if weather is None:
        return Daylight(_FINE_DAY)
    now = weather.at(hour)
    tint = np.clip(_strength(now) / np.maximum(_strength(weather.at(12)), 1), 0, 2)
    far = min(max(now.far_clip, 10.0), _FARTHEST)
    atmosphere = Atmosphere(now.sky_top, now.sky_bottom, tint, (now.fog_start, far), SUN)
    return Daylight(atmosphere, far, min(max(now.night, 0.0), 1.0))


def soft_disc(grey: int, alpha: int) -> Texture:
    falloff = np.clip(1 - np.hypot(*np.mgrid[-1:1:32j, -1:1:32j]), 0, 1)
    pixels = np.full((32, 32, 4), grey, np.uint8)
    pixels[..., 3] = alpha * falloff**2 * (3 - 2 * falloff)
    return Texture("disc", pixels)


_GLOW = Material("glow", soft_disc(255, 255), blend=Blend.ADDITIVE, two_sided=True)
_SHADOW = Material("shadow", soft_disc(0, 150), blend=Blend.BLENDED, two_sided=True)


def _discs(material: Material, corners: Floats, colours: Floats) -> Batch:
    count = len(corners)
    triangles = np.add.outer(np.arange(count) * 4, [0, 1, 2, 0, 2, 3]).reshape(-1, 3)
    uvs, shades = np.tile(_QUAD / 2 + 0.5, (count, 1)), np.repeat(colours, 4, 0)
    return Batch.of([Mesh("discs", corners.reshape(-1, 3), triangles, uvs, None, shades, material)])


def shadow() -> Batch:
    """What a pedestrian stands on."""
    return _discs(_SHADOW, np.column_stack([_QUAD * 0.6, [0.04] * 4])[None], np.ones((1, 4)))


def glows(lights: Sequence[tuple[Floats, Record]], camera: Camera, strength: float) -> Batch:
    """A disc for each `2dfx` light, a little in front of its lamp."""
    centres = np.array([position for position, _ in lights])
    centres += unit(np.asarray(camera.eye) - centres) * 0.4
    sizes = np.clip(np.nan_to_num([light.size for _, light in lights]), 0, 50)
    corners = centres[:, None] + sizes[:, None, None] * (_QUAD @ camera.axes[:2])
    colours = [(*np.divide(light.colour[:3], 255), strength) for _, light in lights]
    return _discs(_GLOW, corners, np.array(colours))

"""The demo's skater: bones, and a skin of tubes that blend between them. Sizes are in inches."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from workbench.engine.core.texture import Pixels
from workbench.engine.core.transform import NO_TURN, Vec3, about, rotation, unit
from workbench.engine.thug.assets.mesh import FULL_COLOUR, Piece, Vertices
from workbench.engine.thug.assets.skeleton import Bones
from workbench.engine.thug.checksum import checksum
from workbench.engine.thug.demo.shapes import grid_normals, grid_triangles
from workbench.engine.thug.demo.theme import Theme

TEXTURE = checksum("skater")
SHIN = 16
AROUND = 12
# As in the games, bones have z up and the root turns them into the world's y up.
Y_UP = about((1, 0, 0), -np.pi / 2)
SIDES = {"left": 1, "right": -1}

#: Each bone's parent, and where it stands in the neutral pose. The skater faces -y.
JOINTS: dict[str, tuple[str, Vec3]] = {
    "root": ("", (0, 0, 0)),
    "board": ("root", (0, 0, 4)),
    "pelvis": ("root", (0, 0, 41)),
    "chest": ("pelvis", (0, 0, 49)),
    "head": ("chest", (0, 0, 62)),
}
for _side, _x in SIDES.items():
    JOINTS |= {
        f"{_side} thigh": ("pelvis", (4 * _x, 0, 8 + 2 * SHIN)),
        f"{_side} shin": (f"{_side} thigh", (4 * _x, 0, 8 + SHIN)),
        f"{_side} foot": (f"{_side} shin", (4 * _x, 0, 8)),
        f"{_side} arm": ("chest", (7 * _x, 0, 58)),
        f"{_side} forearm": (f"{_side} arm", (18 * _x, 0, 58)),
    }
BONE_NAMES = list(JOINTS)

SKIN, SHIRT, TROUSERS, PALE, DARK = range(5)


class Ring(NamedTuple):
    centre: Vec3
    radius: float
    #: One bone, or two that share the ring evenly.
    bones: tuple[str, ...]


def bones() -> Bones:
    places = np.array([place for _, place in JOINTS.values()], float)
    parents = [BONE_NAMES.index(parent) if parent else -1 for parent, _ in JOINTS.values()]
    offsets = places - [places[max(parent, 0)] for parent in parents]
    turns = np.array([Y_UP] + [NO_TURN] * (len(JOINTS) - 1))
    return Bones(list(map(checksum, BONE_NAMES)), parents, turns, offsets)


def swatches(theme: Theme) -> Pixels:
    """A stripe for each colour of the skater."""
    colours = [(225, 170, 130), theme.accent, theme.trousers, (240, 238, 230), (35, 32, 40)]
    stripes = np.array([(*colour, 255) for colour in colours + colours[:3]], np.uint8)
    return np.tile(stripes.repeat(4, 0), (32, 1, 1))


def _tube(colour: int, rings: Sequence[Ring], squash: Vec3 = (1, 1, 1)) -> Piece:
    rings = [rings[0]._replace(radius=0.01), *rings, rings[-1]._replace(radius=0.01)]
    centres = np.array([ring.centre for ring in rings], float)
    along = unit(centres[-1] - centres[0])
    across = unit(np.cross(along, np.eye(3)[np.abs(along).argmin()]))
    angles = np.linspace(0, 2 * np.pi, AROUND + 1)[:, None]
    circle = (np.cos(angles) * across + np.sin(angles) * np.cross(along, across)) * squash
    radii = np.array([ring.radius for ring in rings])[:, None, None]
    points = (centres[:, None] + radii * circle) @ rotation(Y_UP).T
    numbers = [[BONE_NAMES.index(name) for name in (*r.bones, "root", "root")[:3]] for r in rings]
    weights = [(1, 0, 0) if len(ring.bones) == 1 else (512 / 1023, 511 / 1023, 0) for ring in rings]
    count = points.size // 3
    vertices = Vertices(
        points.reshape(-1, 3),
        grid_normals(points).reshape(-1, 3),
        np.tile([(colour + 0.5) / 8, 0.5], (count, 1)),
        np.full((count, 4), FULL_COLOUR, np.uint8),
        np.repeat(weights, AROUND + 1, 0),
        np.repeat(numbers, AROUND + 1, 0),
    )
    return Piece(TEXTURE, TEXTURE, vertices, grid_triangles(len(rings), AROUND + 1))


def _ball(colour: int, bone: str, centre: Vec3, radius: float, lowest: float = -1) -> Piece:
    x, y, z = centre
    heights = np.sin(np.linspace(np.arcsin(lowest), np.pi / 2, 8) * 0.95)
    rings = [Ring((x, y, z + radius * h), radius * (1 - h * h) ** 0.5, (bone,)) for h in heights]
    return _tube(colour, rings)


def _trunk() -> Iterator[Piece]:
    pelvis, waist, chest, head = ("pelvis",), ("pelvis", "chest"), ("chest",), ("head",)
    hips = [(36, 5.5, pelvis), (39, 7.6, pelvis), (43, 6.8, pelvis)]
    shirt = [
        (42, 7.4, pelvis),
        (49, 6.8, waist),
        (56, 7.8, chest),
        (60, 7.2, chest),
        (62, 3, chest),
    ]
    for colour, rings in ((TROUSERS, hips), (SHIRT, shirt)):
        yield _tube(colour, [Ring((0, 0, z), r, on) for z, r, on in rings], (1, 0.62, 1))
    yield _tube(SKIN, [Ring((0, 0, 60), 2, chest), Ring((0, 0, 65), 2, head)])
    yield _ball(SKIN, "head", (0, 0, 67.5), 4.8)
    yield _ball(DARK, "head", (0, 0, 68), 5.1, lowest=0.25)
    yield _tube(DARK, [Ring((0, -3.5, z), 4.2, head) for z in (69.4, 70)])
    for x in SIDES.values():
        yield _ball(DARK, "head", (1.7 * x, -4.2, 67.7), 0.6)


def _limbs(side: str, x: int) -> Iterator[Piece]:
    thigh, shin, foot, arm, forearm = (
        f"{side} {name}" for name in ("thigh", "shin", "foot", "arm", "forearm")
    )
    leg = [(8, 2.7, (shin,)), (19, 3.1, (shin,)), (24, 3.4, (thigh, shin)), (29, 3.6, (thigh,))]
    leg.append((40, 3.8, ("pelvis", thigh)))
    yield _tube(TROUSERS, [Ring((4 * x, 0, z), r, on) for z, r, on in leg])
    shoe = [(3, 1.8), (1, 2.3), (-4, 2.1), (-7, 1.3)]
    yield _tube(PALE, [Ring((4 * x, y, 6.5), r, (foot,)) for y, r in shoe])
    sleeve = [(4, 3.2, ("chest",)), (8, 3.1, ("chest", arm)), (10, 2.9, (arm,)), (14, 2.7, (arm,))]
    bare = [
        (12, 2, (arm,)),
        (18, 1.9, (arm, forearm)),
        (21, 1.9, (forearm,)),
        (28, 1.3, (forearm,)),
    ]
    for colour, rings in ((SHIRT, sleeve), (SKIN, bare)):
        yield _tube(colour, [Ring((reach * x, 0, 58), r, on) for reach, r, on in rings])
    yield _ball(SKIN, forearm, (29.5 * x, 0, 58), 2.1)


def _board() -> Iterator[Piece]:
    on = ("board",)
    deck = [(-17, 5.4, 2), (-15, 4.6, 4), (-12, 4, 4.6), (12, 4, 4.6), (15, 4.6, 4), (17, 5.4, 2)]
    yield _tube(SHIRT, [Ring((x, 0, z), r, on) for x, z, r in deck], (1, 1, 0.14))
    for x in (-10, 10):
        yield _tube(DARK, [Ring((x, y, 2.2), 0.9, on) for y in (-3, 3)])
        for y in (-4.4, 2.8):
            yield _tube(PALE, [Ring((x, y + width, 1.6), 1.6, on) for width in (0, 1.6)])


def pieces() -> list[Piece]:
    limbs = [piece for side, x in SIDES.items() for piece in _limbs(side, x)]
    return [*_trunk(), *limbs, *_board()]

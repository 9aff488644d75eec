"""The demo's pedestrians, on a skeleton of 36 bones in the order that the game's has."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from workbench.engine.bully.demo.kit import turned
from workbench.engine.bully.demo.paints import U, V, grain, inside, over, texture
from workbench.engine.core.mesh import Material, Mesh, Model
from workbench.engine.core.skeleton import Skeleton, Skin
from workbench.engine.core.transform import Floats, Vec3, matrix

HIP_HEIGHT = 0.88
Colour = tuple[int, int, int]
_SIDES = (("L", -1), ("R", 1))
_AROUND = 10


def _bones() -> Iterator[tuple[str, str, Vec3]]:
    """Name, parent and position, depth first, of a figure that faces +y."""
    yield from [("Dummy", "", (0, 0, 0)), ("Root", "Dummy", (0, 0, HIP_HEIGHT))]
    yield "Pelvis", "Root", (0, 0, HIP_HEIGHT)
    for side, x in _SIDES:
        yield f"{side} Thigh", "Pelvis", (0.09 * x, 0, 0.86)
        yield f"{side} Calf", f"{side} Thigh", (0.09 * x, 0, 0.48)
        yield f"{side} Foot", f"{side} Calf", (0.09 * x, 0, 0.08)
    parent = "Root"
    spine = {"Waist": 0.92, "Spine": 1.0, "Spine1": 1.12, "Spine2": 1.25, "Neck": 1.4, "Head": 1.47}
    for name, z in spine.items():
        yield name, parent, (0, 0, z)
        parent = name
    for name in ("Jaw", "EyeLids", "Brow", "Eyes"):
        yield name, "Head", (0, 0.05, 1.55)
    arm = {"Clavicle": 1.36, "UpperArm": 1.34, "Forearm": 1.08, "Hand": 0.85, "Finger0": 0.8}
    for side, x in _SIDES:
        parent = "Spine2"
        for name, z in (arm | {"Finger1": 0.78, "Finger11": 0.76}).items():
            yield f"{side} {name}", parent, (0.208 * x, 0, z)
            parent = f"{side} {name}"
        yield f"{side} Shoulder", f"{side} Clavicle", (0.208 * x, 0, 1.34)
    yield "ARROW", "Dummy", (0, 0, 0)


def _skeleton() -> Skeleton:
    names, parents, places = zip(*_bones(), strict=True)
    indices = [names.index(parent) if parent else -1 for parent in parents]
    offsets = np.array(places) - [places[max(i, 0)] for i in indices]
    return Skeleton(names, indices, matrix(np.tile(np.eye(3), (len(names), 1, 1)), offsets))


SKELETON = _skeleton()


@dataclass(frozen=True)
class Person:
    name: str
    type: str
    health: int
    skin: Colour
    hair: Colour
    top: Colour
    sleeves: Colour
    legs: Colour
    skirt: bool = False
    girth: float = 1.0


_WHITE, _NAVY, _TEAL = (236, 234, 226), (44, 54, 88), (36, 104, 116)
PEOPLE = (
    Person(
        "player", "PLAYER1", 150, (232, 184, 148), (132, 72, 36), _TEAL, _WHITE, (172, 148, 104)
    ),
    Person(
        "demo_bully",
        "BULLY",
        95,
        (226, 172, 136),
        (200, 160, 80),
        (176, 48, 44),
        _WHITE,
        (62, 86, 130),
        girth=1.2,
    ),
    Person(
        "demo_nerd",
        "NERD",
        40,
        (240, 200, 170),
        (60, 40, 28),
        (74, 132, 72),
        _WHITE,
        (110, 92, 70),
        girth=0.9,
    ),
    Person(
        "demo_prefect",
        "PREFECT",
        90,
        (150, 102, 72),
        (24, 20, 20),
        _NAVY,
        _NAVY,
        (96, 98, 104),
        girth=1.1,
    ),
    Person(
        "demo_teacher",
        "TEACHER",
        80,
        (228, 186, 156),
        (176, 176, 172),
        (122, 88, 58),
        (122, 88, 58),
        (64, 60, 58),
        girth=1.1,
    ),
    Person(
        "demo_ada",
        "STUDENT",
        60,
        (238, 194, 162),
        (168, 70, 34),
        _TEAL,
        _WHITE,
        _NAVY,
        skirt=True,
        girth=0.9,
    ),
    Person("demo_ben", "STUDENT", 60, (190, 138, 98), (34, 26, 22), (214, 164, 56), _WHITE, _NAVY),
    Person(
        "demo_cleo",
        "STUDENT",
        60,
        (128, 86, 60),
        (22, 18, 18),
        (132, 44, 72),
        (132, 44, 72),
        (88, 90, 98),
        skirt=True,
        girth=0.9,
    ),
    Person("demo_dev", "STUDENT", 60, (214, 166, 124), (48, 34, 26), _TEAL, _TEAL, (84, 84, 90)),
)
#: The bands of a person's texture, from the top: each goes once round the body.
_BANDS = {"head": (0, 0.375), "torso": (0.375, 0.625), "arm": (0.625, 0.8125), "leg": (0.8125, 1)}


def _clothes(person: Person) -> Floats:
    """The front is at u = 0.25."""
    off_centre = np.abs(U - 0.25 + 0.5 / _AROUND)
    down = {band: (V - top) / (bottom - top) for band, (top, bottom) in _BANDS.items()}
    head, torso, arm, leg = ((down[band] >= 0) & (down[band] < 1) for band in _BANDS)
    picture = grain(person.skin, 0.02)
    hairline = np.where(off_centre < 0.17, 0.26, 0.92 if person.skirt else 0.6)
    eyes = np.abs(off_centre - 0.058) < 0.017
    for mask, colour in (
        (head & (down["head"] < hairline), grain(person.hair, 0.2)),
        (head & eyes & (np.abs(down["head"] - 0.46) < 0.04), (34, 30, 34)),
        (head & (off_centre < 0.04) & (np.abs(down["head"] - 0.7) < 0.016), (150, 76, 68)),
        (torso, grain(person.top)),
        (torso & (off_centre < 0.11 - 0.22 * down["torso"]), _WHITE),
        (torso & (off_centre < 0.014) & (down["torso"] < 0.45), (170, 40, 44)),
        (arm & (down["arm"] < 0.8), grain(person.sleeves)),
        (leg, grain(person.legs)),
        (leg & (down["leg"] > 0.6) & person.skirt, _WHITE),
        (inside(0, 0.975, 1, 1), (40, 32, 30)),
    ):
        picture = over(picture, mask, colour)
    return picture


#: A ring of a limb: its height, its radius, and the two bones that it follows equally.
_Ring = tuple[float, float, str, str]


def _limb(band: str, x: float, depth: float, rings: Sequence[_Ring]) -> tuple[np.ndarray, ...]:
    positions, triangles, normals = turned([(r, z) for z, r, _, _ in rings], _AROUND)
    heights = positions[:, 2]
    share = np.clip((heights.max() - heights) / np.ptp(heights), 0.04, 0.96)
    top, bottom = _BANDS[band]
    uvs = np.column_stack(
        [np.tile(np.linspace(0, 1, _AROUND + 1), len(rings)), top + share * (bottom - top)]
    )
    bones = [[SKELETON.names.index(name) for name in ring[2:]] for ring in rings]
    # The lowest rings of a leg reach forward, as a shoe.
    toes = np.where((heights < 0.07) & (positions[:, 1] > 0), 2.6, depth)
    positions = np.column_stack([positions[:, 0] + x, positions[:, 1] * toes, heights])
    return positions, triangles, uvs, normals, np.repeat(bones, _AROUND + 1, 0)


def _limbs(person: Person) -> Iterator[tuple[np.ndarray, ...]]:
    g = person.girth
    skull = ((1.38, 0.05), (1.45, 0.055), (1.48, 0.095), (1.57, 0.12), (1.66, 0.11), (1.71, 0.065))
    yield _limb("head", 0, 1.05, [(z, r, "Head", "Head") for z, r in (*skull, (1.725, 0))])
    trunk = [(0.88, 0.18 * g, "Pelvis", "Waist"), (1.05, 0.17 * g, "Spine", "Spine1")]
    chest = ((1.27, 0.195 * g), (1.37, 0.19 * g), (1.42, 0.05))
    yield _limb("torso", 0, 0.68, [*trunk, *((z, r, "Spine2", "Spine2") for z, r in chest)])
    if person.skirt:
        hem = [(0.56, 0.25, "Pelvis", "Pelvis"), (0.9, 0.158, "Pelvis", "Pelvis")]
        positions, triangles, uvs, normals, bones = _limb("leg", 0, 0.8, hem)
        yield positions, triangles, uvs * (1, 0) + (0, 0.85), normals, bones
    for side, x in _SIDES:
        thigh, calf, foot, upper, fore, hand = (
            f"{side} {name}" for name in ("Thigh", "Calf", "Foot", "UpperArm", "Forearm", "Hand")
        )
        slim = 0.78 if person.skirt else g
        shoe = [(0, 0, foot, foot), (0, 0.058, foot, foot), (0.06, 0.056, foot, foot)]
        shin = [(0.12, 0.058 * slim, calf, foot), (0.48, 0.072 * slim, thigh, calf)]
        hip = [(0.76, 0.09 * slim, thigh, thigh), (0.92, 0.085 * slim, "Pelvis", "Pelvis")]
        yield _limb("leg", 0.088 * x, 1, [*shoe, *shin, *hip])
        wrist = [(0.74, 0, hand, hand), (0.79, 0.042, hand, hand), (0.86, 0.036, fore, hand)]
        sleeve = [(1.08, 0.05 * g, upper, fore), (1.33, 0.06 * g, upper, upper)]
        yield _limb("arm", 0.208 * x, 1, [*wrist, *sleeve, (1.39, 0, upper, "Spine2")])


def _turned_round(model: Model) -> Model:
    """As the game stores its pedestrians: facing -y, by a turn of `Root` that every clip undoes."""
    rest = SKELETON.rest.copy()
    rest[SKELETON.names.index("Root"), :2, :2] *= -1
    return replace(model, skeleton=replace(SKELETON, rest=rest))


def body(person: Person) -> Model:
    limbs = list(_limbs(person))
    starts = np.cumsum([0, *(len(limb[0]) for limb in limbs)])
    triangles = np.concatenate([limb[1] + at for limb, at in zip(limbs, starts, strict=False)])
    positions, uvs, normals, bones = (np.concatenate([p[i] for p in limbs]) for i in (0, 2, 3, 4))
    joints, indices = np.unique(bones, return_inverse=True)
    binds = np.linalg.inv(SKELETON.pose()[joints])
    skin = Skin(joints, binds, indices.reshape(bones.shape), np.full(bones.shape, 0.5))
    material = Material(person.name, texture(person.name, _clothes(person)))
    mesh = Mesh("body", positions, triangles, uvs, normals, None, material, skin)
    return _turned_round(Model(person.name, [mesh], SKELETON))

"""The demo's clips. Between them they use all six encodings."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from workbench.engine.bully.demo.people import HIP_HEIGHT, SKELETON
from workbench.engine.bully.files.agr import ENCODINGS, Keys, write_clip
from workbench.engine.bully.files.hxd import SIZE_EXCESS, ClipFlag, write_hxd
from workbench.engine.bully.hashes import name_hash
from workbench.engine.core.transform import about, multiply

GROUP = "Demo"
_KEYS = 17
#: Degrees for each bone: forward, or (forward, to the left, anticlockwise from above), for a limb
#: that hangs. `rise` lifts the hips, in metres.
Stance = dict[str, float | tuple[float, float, float]]
_GUARD: Stance = {"L UpperArm": 35, "L Forearm": 105, "R UpperArm": 25, "R Forearm": 115}


def _stride(t: float, swing: float, bend: float, elbow: float, lean: float) -> Stance:
    stance: Stance = {"rise": -swing / 1200 * math.sin(t * math.tau) ** 2, "Spine": -lean}
    for side, phase in (("L", t * math.tau), ("R", t * math.tau + math.pi)):
        stance[f"{side} Thigh"] = swing * math.sin(phase) + bend / 7
        stance[f"{side} Calf"] = -6 - bend * max(math.cos(phase + 0.5), 0)
        stance[f"{side} UpperArm"] = -swing * math.sin(phase)
        stance[f"{side} Forearm"] = elbow - 10 * math.sin(phase)
    return stance


def _peak(t: float) -> float:
    return math.sin(t * math.pi)


def _idle(t: float) -> Stance:
    return {
        "Spine1": 2 * _peak(t),
        "Head": (0, 0, 14 * math.sin(t * math.tau)),
        "L Forearm": 8,
        "R Forearm": 8,
    }


def _punch(t: float) -> Stance:
    reach = _peak(t)
    return _GUARD | {
        "R UpperArm": 25 + 65 * reach,
        "R Forearm": 115 - 110 * reach,
        "Spine1": (0, 0, 25 * reach),
    }


def _arms_out(left: float, right: float, bend: float) -> Stance:
    return {"L UpperArm": left, "R UpperArm": right, "L Forearm": bend, "R Forearm": bend}


@dataclass(frozen=True)
class Move:
    seconds: float
    encoding: int
    stance: Callable[[float], Stance]
    speed: float = 0.0


MOVES = {
    "IDLE": Move(3.0, 1001, _idle),
    "WALK": Move(1.0, 1002, lambda t: _stride(t, 25, 48, 16, 2), speed=1.4),
    "RUN": Move(0.6, 1002, lambda t: _stride(t, 44, 95, 85, 10), speed=4.0),
    "PUNCH": Move(0.5, 1003, _punch),
    "BLOCK": Move(0.5, 1004, lambda t: _arms_out(65, 65, 100) | {"Head": -12}),
    "HIT": Move(0.4, 999, lambda t: _GUARD | {"Spine": 22 * _peak(t), "Head": 20 * _peak(t)}),
    "GRAB": Move(0.6, 1000, lambda t: _arms_out(70, 70, 25) | {"Spine": -10}),
    "FALL": Move(
        0.7,
        1001,
        lambda t: (
            {"Root": 90 * t * t, "rise": -0.74 * t * t}
            | _arms_out(60 * _peak(t), 40 * _peak(t), 10)
        ),
    ),
    "AIM": Move(
        0.5, 1002, lambda t: {"L UpperArm": 88, "R UpperArm": (60, 0, 40), "R Forearm": 95}
    ),
    "WAVE": Move(
        1.0,
        1002,
        lambda t: {
            "R UpperArm": (0, -140, 0),
            "R Forearm": (0, -25 + 25 * math.sin(2 * t * math.tau), 0),
        },
    ),
}


def _keys(move: Move) -> Keys:
    times = np.linspace(0, 1, _KEYS).tolist()
    stances = [move.stance(t) for t in times]
    rows = []
    for bone, name in enumerate(SKELETON.names):
        travels = name in ("Root", "ARROW")
        for key in range(_KEYS) if travels or name in stances[0] else (0, -1):
            angles = stances[key].get(name, 0.0)
            x, y, z = map(math.radians, angles if isinstance(angles, tuple) else (angles, 0, 0))
            turn = multiply(about((0, 0, 1), z), multiply(about((0, 1, 0), y), about((1, 0, 0), x)))
            rise = stances[key].get("rise", 0.0) if name == "Root" else 0.0
            ahead = move.speed * move.seconds * times[key] * travels
            place = SKELETON.rest[bone, :3, 3] + np.array([0, ahead, rise])
            in_rows = ENCODINGS[move.encoding].row is not None
            rows.append(
                (bone, times[key], turn, place * np.nan if in_rows and not travels else place)
            )
    bones, when, turns, places = map(np.array, zip(*rows, strict=True))
    return Keys(move.encoding, bones, when, turns, places, move.seconds)


def animation_files() -> tuple[bytes, bytes]:
    """The dictionary, and the keys of its one group."""
    clips, records = [], []
    for name, move in MOVES.items():
        clips.append(write_clip(_keys(move)))
        encoding = ENCODINGS[move.encoding]
        flags = ClipFlag.MOTION_BONE | ClipFlag.MOTION_ROWS | ClipFlag.MOVES_OWNER
        records.append(
            {
                "name": f"DEMO\\{name}",
                "hash": name_hash(f"DEMO\\{name}"),
                "duration": move.seconds,
                "fade_in": 0.15,
                "flags": flags | ClipFlag.PACKED_TIMES * (encoding.end == 511),
                "size": len(clips[-1]) + SIZE_EXCESS,
                **dict.fromkeys(("root_rows", "motion_rows"), _KEYS * (encoding.row is not None)),
            }
        )
    size = sum(len(clip) + SIZE_EXCESS for clip in clips)
    dictionary = {
        "masks": [{"name": "default", "fade_out": 0.3, "weights": np.ones(len(SKELETON.names))}],
        "bones": SKELETON.names,
        "clips": records,
        "groups": [{"name": GROUP, "size": size, "reference_height": HIP_HEIGHT}],
        "rest": SKELETON.rest[:, :3, 3],
    }
    return write_hxd(dictionary), b"".join(clips)

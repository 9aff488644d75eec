"""Turns a place to go into a motion intention.

The layout of the game's navigation mesh is not known. A ped heads straight for its goal, steps
aside when it is blocked, and finds another ped by the places where that one has been.
"""

from __future__ import annotations

import math
from typing import TYPE_CHECKING

from workbench.engine.bully.game.geometry import (
    Vec,
    ahead,
    angle_between,
    flat_distance,
    heading_to,
    raised,
)

if TYPE_CHECKING:
    from workbench.engine.bully.game.actor import Actor

_SLOWEST = 0.1
_WAIST = 0.9
_DETOUR_SECONDS = 0.5
_DETOUR_ANGLES = [side * math.pi * turn for turn in (0.3, 0.5, 0.75) for side in (1, -1)]
_TRAIL_PERIOD = 8


def is_open(ped: Actor, goal: Vec) -> bool:
    return ped.game.stage.first_hit(raised(ped.position, _WAIST), raised(goal, _WAIST)) is None


def steer(ped: Actor, goal: Vec, speed: float, radius: float) -> bool:
    """True, with the ped standing, once it is within the radius."""
    distance = flat_distance(ped.position, goal)
    if distance <= radius:
        ped.intent.speed = 0
        return True
    direction = heading_to(ped.position, goal)
    if ped.blocked and ped.game.seconds >= ped.detour_until:
        sides = (direction + angle for angle in _DETOUR_ANGLES)
        ped.detour = next((way for way in sides if is_open(ped, ahead(ped.position, way, 1.5))), 0)
        ped.detour_until = ped.game.seconds + _DETOUR_SECONDS
    if ped.game.seconds < ped.detour_until:
        direction = ped.detour
    if distance < 3 and speed >= _SLOWEST:
        sidestepping = ped.intent.facing is not None
        aim = 1 if sidestepping else math.cos(angle_between(direction, ped.heading))
        speed = max(speed * aim * min(distance / 0.3, 1), _SLOWEST)
    ped.intent.direction, ped.intent.speed = direction, speed if speed >= _SLOWEST else 0
    return False


def trail(ped: Actor, other: Actor, speed: float, radius: float) -> bool:
    """Like `steer`, to another ped who may have gone round a corner."""
    if ped.action.is_due(_TRAIL_PERIOD):
        places = [] if is_open(ped, other.position) else reversed(other.footprints)
        ped.waypoint = next((place for place in places if is_open(ped, place)), None)
    if ped.waypoint is None:
        return steer(ped, other.position, speed, radius)
    steer(ped, ped.waypoint, speed, 0.2)
    return False

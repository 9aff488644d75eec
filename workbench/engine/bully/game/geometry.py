"""Plain-float geometry. Headings are radians, anticlockwise from +y."""

import math
from typing import TypeAlias

Vec: TypeAlias = tuple[float, float, float]


def heading_of_yaw(degrees: float) -> float:
    """A point's yaw is 0 along +x."""
    return math.radians(degrees - 90)


def heading_to(origin: Vec, goal: Vec) -> float:
    return math.atan2(origin[0] - goal[0], goal[1] - origin[1])


def flat_distance(a: Vec, b: Vec) -> float:
    return math.hypot(a[0] - b[0], a[1] - b[1])


def angle_between(a: float, b: float) -> float:
    return abs(math.remainder(a - b, math.tau))


def turned_towards(heading: float, wanted: float, most: float) -> float:
    error = math.remainder(wanted - heading, math.tau)
    return math.remainder(heading + min(max(error, -most), most), math.tau)


def ahead(origin: Vec, heading: float, distance: float) -> Vec:
    x, y, z = origin
    return x - math.sin(heading) * distance, y + math.cos(heading) * distance, z


def raised(point: Vec, height: float) -> Vec:
    return point[0], point[1], point[2] + height


def offset_by(origin: Vec, heading: float, offset: Vec) -> Vec:
    """From a ped's frame (x right, y ahead) to the world."""
    sin, cos = math.sin(heading), math.cos(heading)
    x, y, z = offset
    return origin[0] + x * cos - y * sin, origin[1] + x * sin + y * cos, origin[2] + z


def between(a: Vec, b: Vec, share: float) -> Vec:
    return a[0] + (b[0] - a[0]) * share, a[1] + (b[1] - a[1]) * share, a[2] + (b[2] - a[2]) * share


def in_cube(point: Vec, centre: Vec, half_side: float) -> bool:
    return all(abs(a - b) <= half_side for a, b in zip(point, centre, strict=True))


def in_square(point: Vec, centre: Vec, half_side: float) -> bool:
    return abs(point[0] - centre[0]) <= half_side and abs(point[1] - centre[1]) <= half_side


def sphere_contact(start: Vec, end: Vec, centre: Vec, radius: float) -> float | None:
    """How far along the segment it first touches the sphere, if it does."""
    dx, dy, dz = end[0] - start[0], end[1] - start[1], end[2] - start[2]
    x, y, z = centre[0] - start[0], centre[1] - start[1], centre[2] - start[2]
    outside = x * x + y * y + z * z - radius * radius
    if outside < 0:
        return 0.0
    length, along = dx * dx + dy * dy + dz * dz, x * dx + y * dy + z * dz
    room = along * along - length * outside
    if along <= 0 or room < 0:
        return None
    share = (along - math.sqrt(room)) / length
    return share if share <= 1 else None

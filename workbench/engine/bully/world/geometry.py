"""Tests against one triangle, in plain floats: a pedestrian meets too few for numpy to pay."""

import math
from typing import NamedTuple

from workbench.engine.core.transform import Vec3


class Face(NamedTuple):
    low: Vec3
    high: Vec3
    corners: tuple[Vec3, Vec3, Vec3]
    #: The unit normal, and its product with any point of the face.
    plane: tuple[float, float, float, float]
    surface: int


class Ball(NamedTuple):
    centre: Vec3
    radius: float


def _holds(face: Face, x: float, y: float, z: float) -> bool:
    """Whether a point of the face's plane, or its foot there, is on the face."""
    nx, ny, nz, _ = face.plane
    ax, ay, az = face.corners[2]
    for bx, by, bz in face.corners:
        ex, ey, ez, px, py, pz = bx - ax, by - ay, bz - az, x - ax, y - ay, z - az
        if nx * (ey * pz - ez * py) + ny * (ez * px - ex * pz) + nz * (ex * py - ey * px) < -1e-6:
            return False
        ax, ay, az = bx, by, bz
    return True


def away_from(face: Face, x: float, y: float, z: float) -> Vec3:
    """From the nearest point of the face to this one."""
    nx, ny, nz, offset = face.plane
    if _holds(face, x, y, z):
        height = nx * x + ny * y + nz * z - offset
        return nx * height, ny * height, nz * height
    best, least = (0.0, 0.0, 0.0), math.inf
    ax, ay, az = face.corners[2]
    for bx, by, bz in face.corners:
        ex, ey, ez, px, py, pz = bx - ax, by - ay, bz - az, x - ax, y - ay, z - az
        along = min(max((px * ex + py * ey + pz * ez) / (ex * ex + ey * ey + ez * ez), 0.0), 1.0)
        px, py, pz = px - along * ex, py - along * ey, pz - along * ez
        if (squared := px * px + py * py + pz * pz) < least:
            best, least = (px, py, pz), squared
        ax, ay, az = bx, by, bz
    return best


def height_at(face: Face, x: float, y: float) -> float | None:
    """Of a face that is not upright, straight above or below a point."""
    nx, ny, nz, offset = face.plane
    z = (offset - nx * x - ny * y) / nz
    return z if _holds(face, x, y, z) else None


def crossing(face: Face, start: Vec3, end: Vec3) -> float | None:
    """The fraction of a segment at which it passes through the face, from either side."""
    nx, ny, nz, offset = face.plane
    (ax, ay, az), (bx, by, bz) = start, end
    before, after = nx * ax + ny * ay + nz * az - offset, nx * bx + ny * by + nz * bz - offset
    if before * after > 0 or before == after:
        return None
    at = before / (before - after)
    return (
        at if _holds(face, ax + (bx - ax) * at, ay + (by - ay) * at, az + (bz - az) * at) else None
    )


def entering(ball: Ball, start: Vec3, end: Vec3) -> float | None:
    """The fraction of a segment at which it enters the ball."""
    step = [b - a for a, b in zip(start, end, strict=True)]
    to_centre = [c - a for a, c in zip(start, ball.centre, strict=True)]
    length = sum(s * s for s in step)
    along = sum(s * c for s, c in zip(step, to_centre, strict=True))
    room = along * along - length * (sum(c * c for c in to_centre) - ball.radius**2)
    if not length or room < 0:
        return None
    at = (along - math.sqrt(room)) / length
    return at if 0 <= at <= 1 else None

"""Matrices for column vectors, and quaternions as x, y, z, w. All take stacks as well."""

import math
from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats: TypeAlias = NDArray[np.floating]
Vec3: TypeAlias = tuple[float, float, float]

NO_TURN = (0.0, 0.0, 0.0, 1.0)


def unit(vectors: ArrayLike) -> Floats:
    """Scaled to length 1; a zero vector stays zero."""
    values = np.asarray(vectors, float)
    scaled: Floats = values / np.maximum(np.linalg.norm(values, axis=-1, keepdims=True), 1e-30)
    return scaled


def rotation(quaternions: ArrayLike) -> Floats:
    """The 3 x 3 matrix that turns a point as q p q* does."""
    q = unit(quaternions)
    x, y, z, w = q[..., 0], q[..., 1], q[..., 2], q[..., 3]
    rows = np.empty((*q.shape[:-1], 9))
    rows[..., 0] = 1 - 2 * (y * y + z * z)
    rows[..., 1] = 2 * (x * y - z * w)
    rows[..., 2] = 2 * (x * z + y * w)
    rows[..., 3] = 2 * (x * y + z * w)
    rows[..., 4] = 1 - 2 * (x * x + z * z)
    rows[..., 5] = 2 * (y * z - x * w)
    rows[..., 6] = 2 * (x * z - y * w)
    rows[..., 7] = 2 * (y * z + x * w)
    rows[..., 8] = 1 - 2 * (x * x + y * y)
    return rows.reshape(*q.shape[:-1], 3, 3)


def matrix(linear: ArrayLike, translation: ArrayLike = (0, 0, 0)) -> Floats:
    """The 4 x 4 matrix that applies `linear`, then the translation."""
    linear = np.asarray(linear, float)
    result = np.zeros((*linear.shape[:-2], 4, 4))
    result[..., :3, :3] = linear
    result[..., :3, 3] = translation
    result[..., 3, 3] = 1
    return result


def placed(position: ArrayLike, heading: float = 0.0) -> Floats:
    """A turn about z in radians, then a move."""
    cos, sin = math.cos(heading), math.sin(heading)
    return matrix(np.array([[cos, -sin, 0], [sin, cos, 0], [0, 0, 1]]), position)


def apply(transform: Floats, points: ArrayLike) -> Floats:
    moved: Floats = np.asarray(points, float) @ transform[:3, :3].T + transform[:3, 3]
    return moved


def about(axis: ArrayLike, angle: float) -> Floats:
    """The quaternion of a turn in radians."""
    return np.append(unit(axis) * math.sin(angle / 2), math.cos(angle / 2))


def conjugate(quaternions: ArrayLike) -> Floats:
    return np.asarray(np.multiply(quaternions, (-1.0, -1.0, -1.0, 1.0)))


def multiply(first: ArrayLike, second: ArrayLike) -> Floats:
    """The turn `second`, followed by the turn `first`."""
    ax, ay, az, aw = np.moveaxis(np.asarray(first, float), -1, 0)
    bx, by, bz, bw = np.moveaxis(np.asarray(second, float), -1, 0)
    x = aw * bx + ax * bw + ay * bz - az * by
    y = aw * by - ax * bz + ay * bw + az * bx
    z = aw * bz + ax * by - ay * bx + az * bw
    return np.stack([x, y, z, aw * bw - ax * bx - ay * by - az * bz], -1)


def slerp(start: ArrayLike, end: ArrayLike, share: ArrayLike) -> Floats:
    """Along the shorter arc; linear where the two are nearly equal."""
    a, b, f = np.asarray(start, float), np.asarray(end, float), np.asarray(share, float)
    dot = (a * b).sum(-1)
    angle = np.arccos(np.minimum(np.abs(dot), 0.999))
    near = np.abs(dot) >= 0.999
    weight_a = np.where(near, 1 - f, np.sin((1 - f) * angle) / np.sin(angle))
    weight_b = np.where(near, f, np.sin(f * angle) / np.sin(angle))
    mixed: Floats = a * weight_a[..., None] + b * np.where(dot < 0, -weight_b, weight_b)[..., None]
    return mixed

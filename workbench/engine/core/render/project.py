"""The first stage: from a batch's vertices to records of the triangles that may be seen.

Triangles are set up in homogeneous coordinates (Olano and Greer's method). Each edge is a plane
through the eye, whose value at a pixel is a barycentric weight over the depth. That gives
perspective-correct attributes, and the near plane cuts a triangle without making new vertices.
"""

import math
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from workbench.engine.core.render.kernel import inlined, kernel

Table: TypeAlias = NDArray[Any]

#: Columns of a vertex's attributes.
UV, COLOUR, NORMAL, ATTRIBUTES = 0, 2, 6, 9
#: Columns of a material; the last also stands in a triangle's `boxes`.
TEXTURE, BLEND, TWO_SIDED, MATERIAL_COLUMNS = 0, 1, 2, 3
#: A triangle's `planes`: three numbers for each edge, one over their determinant, its depth.
SCALE, DEPTH, PLANE_COLUMNS = 9, 10, 11
#: A triangle's `boxes`.
TOP, BOTTOM, LEFT, RIGHT, BOX_TEXTURE, BOX_BLEND, BOX_COLUMNS = 0, 1, 2, 3, 4, 5, 6
#: A triangle's `corners`: u, v, red, green, blue and alpha of each.
CORNER = 6
#: The frame's `view`.
WIDTH, HEIGHT, NEAR, FAR, TINT, LIGHT, VIEW_COLUMNS = 0, 1, 2, 3, 4, 7, 10
_ADDITIVE = 3
_AMBIENT, _SUNLIT = 0.72, 0.36


@kernel
def deform(
    positions: Table, attributes: Table, indices: Table, weights: Table, palette: Table
) -> None:
    for v in range(len(positions)):
        if weights[v].sum() == 0:
            continue
        x, y, z = positions[v, 0], positions[v, 1], positions[v, 2]
        nx, ny, nz = attributes[v, NORMAL], attributes[v, NORMAL + 1], attributes[v, NORMAL + 2]
        for axis in range(3):
            moved = turned = np.float32(0)
            for slot in range(weights.shape[1]):
                row = palette[indices[v, slot], axis]
                moved += weights[v, slot] * (row[0] * x + row[1] * y + row[2] * z + row[3])
                turned += weights[v, slot] * (row[0] * nx + row[1] * ny + row[2] * nz)
            positions[v, axis], attributes[v, NORMAL + axis] = moved, turned


@inlined
def _row(first: Table, second: Table, i: int) -> Any:
    """Row i of the product of a 3 x 4 matrix and an affine 4 x 4 one."""
    a, b, c = first[i, 0], first[i, 1], first[i, 2]
    return (
        a * second[0, 0] + b * second[1, 0] + c * second[2, 0],
        a * second[0, 1] + b * second[1, 1] + c * second[2, 1],
        a * second[0, 2] + b * second[1, 2] + c * second[2, 2],
        a * second[0, 3] + b * second[1, 3] + c * second[2, 3] + first[i, 3],
    )


@inlined
def _cross(a: Any, b: Any) -> Any:
    return a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]


@inlined
def _dot(a: Any, b: Any) -> Any:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


@inlined
def _behind(sphere: Table, a: Any, b: Any, scale: float, shift: float) -> Any:
    """Whether a sphere is wholly on the negative side of the plane `a + scale * b + shift`."""
    normal = (a[0] + scale * b[0], a[1] + scale * b[1], a[2] + scale * b[2])
    height = _dot(normal, sphere) + a[3] + scale * b[3] + shift
    return height < -sphere[3] * math.sqrt(_dot(normal, normal))


@inlined
def _pixel(coordinate: float, limit: float) -> int:
    """The first pixel whose centre is at or after a coordinate. NaN gives 0."""
    return math.ceil((coordinate if coordinate < limit else limit) - 0.5) if coordinate > 0 else 0


@inlined
def _grown(box: Any, a: Any, b: Any, near: float, width: float, height: float) -> Any:
    """The box, with the point where the edge from a to b crosses the near plane."""
    if (a[2] < near) == (b[2] < near):
        return box
    share = (near - a[2]) / (b[2] - a[2])
    x = _pixel((a[0] + share * (b[0] - a[0])) / near, width)
    y = _pixel((a[1] + share * (b[1] - a[1])) / near, height)
    return min(box[0], y), max(box[1], y), min(box[2], x), max(box[3], x)


@kernel
def project(
    ranges: Table,
    spheres: Table,
    materials: Table,
    triangles: Table,
    positions: Table,
    attributes: Table,
    transform: Table,
    projection: Table,
    view: Table,
    points: Table,
    pixels: Table,
    planes: Table,
    boxes: Table,
    corners: Table,
    wanted: tuple[int, int],
    count: int,
) -> int:
    """Append the records of a range of one batch's triangles at `count`; return the new count."""
    width, height, near = view[WIDTH], view[HEIGHT], view[NEAR]
    across, down = _row(projection, transform, 0), _row(projection, transform, 1)
    ahead = _row(projection, transform, 2)
    front = -1.0 if _dot(across, _cross(down, ahead)) > 0 else 1.0
    sun = view[LIGHT:]
    light = (_dot(sun, transform[:, 0]), _dot(sun, transform[:, 1]), _dot(sun, transform[:, 2]))
    sunlit = _SUNLIT / max(math.sqrt(_dot(light, light)), 1e-30)
    for part in range(len(ranges)):
        sphere = spheres[part]
        start, end = max(ranges[part, 2], wanted[0]), min(ranges[part, 3], wanted[1])
        if (
            start >= end
            or _behind(sphere, ahead, ahead, 0.0, -near)
            or _behind(sphere, ahead, ahead, -2.0, view[FAR])
            or _behind(sphere, across, ahead, 0.0, 0.0)
            or _behind(sphere, down, ahead, 0.0, 0.0)
            or _behind(sphere, (-across[0], -across[1], -across[2], -across[3]), ahead, width, 0.0)
            or _behind(sphere, (-down[0], -down[1], -down[2], -down[3]), ahead, height, 0.0)
        ):
            continue
        first = np.uint32(ranges[part, 0])
        for v in range(np.uint32(ranges[part, 1] - ranges[part, 0])):
            position = positions[first + v]
            x, y = _dot(across, position) + across[3], _dot(down, position) + down[3]
            depth = _dot(ahead, position) + ahead[3]
            points[v, 0], points[v, 1], points[v, 2] = x, y, depth
            if depth >= near:
                pixels[v, 0] = pixels[v, 1] = _pixel(y / depth, height)
                pixels[v, 2] = pixels[v, 3] = _pixel(x / depth, width)
            else:
                pixels[v, 0], pixels[v, 1], pixels[v, 2], pixels[v, 3] = height, 0, width, 0
        blend = materials[part, BLEND]
        for t in range(np.uint32(start), np.uint32(end)):
            i, j, k = triangles[t, 0], triangles[t, 1], triangles[t, 2]
            box = (
                np.int64(min(pixels[i, 0], pixels[j, 0], pixels[k, 0])),
                np.int64(max(pixels[i, 1], pixels[j, 1], pixels[k, 1])),
                np.int64(min(pixels[i, 2], pixels[j, 2], pixels[k, 2])),
                np.int64(max(pixels[i, 3], pixels[j, 3], pixels[k, 3])),
            )
            a = (points[i, 0], points[i, 1], points[i, 2])
            b = (points[j, 0], points[j, 1], points[j, 2])
            c = (points[k, 0], points[k, 1], points[k, 2])
            if min(a[2], b[2], c[2]) < near:
                box = _grown(box, a, b, near, width, height)
                box = _grown(box, b, c, near, width, height)
                box = _grown(box, c, a, near, width, height)
            if box[0] >= box[1] or box[2] >= box[3]:
                continue
            opposite_a = _cross(b, c)
            determinant = _dot(a, opposite_a)
            facing = abs(determinant) if materials[part, TWO_SIDED] else determinant * front
            if not facing > 1e-30:
                continue
            sign = 1.0 if determinant > 0 else -1.0
            record = np.uint32(count)
            opposite_b, opposite_c = _cross(c, a), _cross(a, b)
            for axis in range(3):
                planes[record, axis] = sign * opposite_a[axis]
                planes[record, 3 + axis] = sign * opposite_b[axis]
                planes[record, 6 + axis] = sign * opposite_c[axis]
            planes[record, SCALE], planes[record, DEPTH] = 1 / facing, a[2] + b[2] + c[2]
            for side in range(4):
                boxes[record, side] = box[side]
            boxes[record, BOX_TEXTURE], boxes[record, BOX_BLEND] = materials[part, TEXTURE], blend
            for corner in range(3):
                source = attributes[first + triangles[t, corner]]
                normal = (source[NORMAL], source[NORMAL + 1], source[NORMAL + 2])
                lit = _AMBIENT + sunlit * _dot(light, normal) if _dot(normal, normal) > 0 else 1.0
                for column in range(CORNER):
                    corners[record, corner, column] = source[column]
                if blend != _ADDITIVE:
                    for channel in range(3):
                        corners[record, corner, COLOUR + channel] *= lit * view[TINT + channel]
            count += 1
    return count

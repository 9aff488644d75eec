"""The second stage: from triangle records to pixels. Each thread fills its own stripes of rows.

Opaque triangles first leave only their depth and number, so that each pixel is textured once
however deep the scene is. Cut-outs, then blended triangles from far to near, are drawn over that.
"""

import math
from typing import Any

import numpy as np

from workbench.engine.core.render.kernel import inlined, inlined_loosely, kernel
from workbench.engine.core.render.project import (
    BOTTOM,
    BOX_BLEND,
    BOX_TEXTURE,
    FAR,
    LEFT,
    NEAR,
    RIGHT,
    SCALE,
    TOP,
    Table,
)

#: A material's header in the atlas.
CLAMP_U, CLAMP_V, THRESHOLD, LOG_WIDTH, LOG_HEIGHT, LEVELS, HEADER_WORDS = 0, 1, 2, 3, 4, 5, 20
#: The frame's `air`. RAYS is a 3 x 3 matrix from a pixel to a direction whose last part is up.
SKY_TOP, SKY_BOTTOM, FOG_START, FOG_SLOPE, RAYS = 0, 3, 6, 7, 8
_OPAQUE, _CUTOUT, _BLENDED, _ADDITIVE = range(4)
#: The mip level is chosen once for this many pixels of a row.
_RUN = 8
_SINE_AT_SKY_TOP = math.sin(math.radians(60))
_LANES = np.uint64(0x00FF00FF00FF00FF)
_SOLID = 0xFF000000
#: A stake's lower half counts records down from here. The one value above it is the sky.
_FIRST_RECORD, _LOW_HALF = 0xFFFFFFFE, 0xFFFFFFFF


@inlined
def _edges(plane: Table) -> Any:
    """For each: its level's change by row, its level at the top, and minus one over its slope."""
    return (
        (plane[1], plane[2], -1 / plane[0]),
        (plane[4], plane[5], -1 / plane[3]),
        (plane[7], plane[8], -1 / plane[6]),
    )


@inlined
def _narrowed(span: Any, edge: Any, y: int) -> Any:
    (left, right), (fall, top, run) = span, edge
    level = fall * (y + 0.5) + top
    if math.isinf(run):
        return left, left if level < 0 or (level == 0 and fall < 0) else right
    crossing = level * run - 0.5
    return (
        crossing if (run < 0) & (crossing > left) else left,
        crossing if (run > 0) & (crossing < right) else right,
    )


@inlined
def _span(edges: Any, sides: Any, y: int) -> Any:
    """The pixels of a row whose centres are inside. A shared edge goes to one triangle only."""
    left, right = _narrowed(_narrowed(_narrowed(sides, edges[0], y), edges[1], y), edges[2], y)
    return (math.ceil(left), math.ceil(right)) if left < right else (0, 0)


@inlined
def _stake(nearness: np.float32, record: int) -> Any:
    """Of two triangles' stakes in a pixel, the nearer's is greater, or else the earlier's."""
    return np.int64(np.float32(nearness).view(np.int32)) << 32 | _FIRST_RECORD - record


@inlined
def _spread(texel: Any) -> Any:
    """Red, blue, green and alpha in 16 bits each, so that one product scales all four."""
    wide = np.uint64(texel)
    return (wide | wide << np.uint64(24)) & _LANES


@inlined
def _mix(a: Any, b: Any, share: int) -> Any:
    mixed = a * np.uint64(256 - share) + b * np.uint64(share) + np.uint64(0x0080008000800080)
    return mixed >> np.uint64(8) & _LANES


@inlined_loosely
def _neighbours(coordinate: float, bits: int, clamp: bool) -> Any:
    """The two texels around a coordinate, and the second's share out of 256."""
    fixed = math.floor(coordinate * (256 << bits)) - 128
    first, last = fixed >> 8, (1 << bits) - 1
    if clamp:
        return min(max(first, 0), last), min(max(first + 1, 0), last), fixed & 255
    return first & last, first + 1 & last, fixed & 255


@inlined_loosely
def _weighed(corner: Table, column: int, weights: Any) -> Any:
    a, b, c = corner[0, column], corner[1, column], corner[2, column]
    return a * weights[0] + b * weights[1] + c * weights[2]


@inlined
def _byte(value: float) -> int:
    return min(max(int(value), 0), 255)


@inlined_loosely
def _shade(triangle: Any, blend: int, frame: Any, row: Any, start: int, end: int, y: int) -> None:
    """Texture a run of one triangle's pixels."""
    plane, corner, header = triangle
    texels, air, nearest = frame
    colours, depths = row
    px, py = start + 0.5, y + 0.5
    step = (plane[0], plane[3], plane[6])
    at = (
        plane[0] * px + plane[1] * py + plane[2],
        plane[3] * px + plane[4] * py + plane[5],
        plane[6] * px + plane[7] * py + plane[8],
    )
    total, total_step = at[0] + at[1] + at[2], step[0] + step[1] + step[2]
    u, v = _weighed(corner, 0, at), _weighed(corner, 1, at)
    u_step, v_step = _weighed(corner, 0, step), _weighed(corner, 1, step)

    material = texels[np.uint32(header) :]
    across: Any = np.int64(material[LOG_WIDTH])
    down: Any = np.int64(material[LOG_HEIGHT])
    half, fall = (end - start - 1) / 2, (plane[1], plane[4], plane[7])
    inverse, total_fall = 1 / (total + half * total_step), fall[0] + fall[1] + fall[2]
    mid_u, mid_v = (u + half * u_step) * inverse, (v + half * v_step) * inverse
    wide, high = inverse * (1 << across), inverse * (1 << down)
    along = ((u_step - mid_u * total_step) * wide) ** 2 + (
        (v_step - mid_v * total_step) * high
    ) ** 2
    below = ((_weighed(corner, 0, fall) - mid_u * total_fall) * wide) ** 2
    below += ((_weighed(corner, 1, fall) - mid_v * total_fall) * high) ** 2
    # The nearest level is half the binary exponent of twice the squared footprint.
    exponent = (np.float64(2 * max(along, below)).view(np.int64) >> 52 & 0x7FF) - 1023
    level: Any = min(max(exponent >> 1, 0), max(across, down))
    across, down = max(across - level, 0), max(down - level, 0)
    picture = texels[material[np.uint32(LEVELS + level)] :]
    clamp_u, clamp_v = material[CLAMP_U] != 0, material[CLAMP_V] != 0
    fog_slope, fog_start = air[FOG_SLOPE] / plane[SCALE], air[FOG_SLOPE] * air[FOG_START]

    for x in range(np.uint32(start), np.uint32(end)):
        nearness = total * plane[SCALE]
        if blend == _OPAQUE or depths[x] < np.float32(nearness) <= nearest:
            inverse = 1 / total
            x0, x1, right = _neighbours(u * inverse, across, clamp_u)
            y0, y1, lower = _neighbours(v * inverse, down, clamp_v)
            y0, y1 = y0 << across, y1 << across
            above = _mix(
                _spread(picture[np.uint32(y0 + x0)]), _spread(picture[np.uint32(y0 + x1)]), right
            )
            under = _mix(
                _spread(picture[np.uint32(y1 + x0)]), _spread(picture[np.uint32(y1 + x1)]), right
            )
            texel = np.int64(_mix(above, under, lower))
            fog = min(max(inverse * fog_slope - fog_start, 0.0), 1.0)
            lit, haze = inverse * (1 - fog), 0.0 if blend == _ADDITIVE else fog
            red = (texel & 255) * _weighed(corner, 2, at) * lit + haze * air[SKY_BOTTOM]
            green = (texel >> 32 & 255) * _weighed(corner, 3, at) * lit + haze * air[SKY_BOTTOM + 1]
            blue = (texel >> 16 & 255) * _weighed(corner, 4, at) * lit + haze * air[SKY_BOTTOM + 2]
            shows = True
            if blend != _OPAQUE:
                alpha = min((texel >> 48) * _weighed(corner, 5, at) * inverse, 255.0)
                if blend == _CUTOUT:
                    shows = alpha + 0.5 >= material[THRESHOLD]
                    depths[x] = nearness if shows else depths[x]
                else:
                    share, old = alpha / 255, np.int64(colours[x])
                    kept = 1.0 if blend == _ADDITIVE else 1 - share
                    red = red * share + (old & 255) * kept
                    green = green * share + (old >> 8 & 255) * kept
                    blue = blue * share + (old >> 16 & 255) * kept
            if shows:
                colours[x] = (
                    _byte(red + 0.5) | _byte(green + 0.5) << 8 | _byte(blue + 0.5) << 16 | _SOLID
                )
        at = (at[0] + step[0], at[1] + step[1], at[2] + step[2])
        total, u, v = total + total_step, u + u_step, v + v_step


@inlined
def _sky(air: Table, x: float, y: float) -> int:
    side = air[RAYS] * x + air[RAYS + 1] * y + air[RAYS + 2]
    ahead = air[RAYS + 3] * x + air[RAYS + 4] * y + air[RAYS + 5]
    up = air[RAYS + 6] * x + air[RAYS + 7] * y + air[RAYS + 8]
    sine = up / math.sqrt(side * side + ahead * ahead + up * up)
    share, colour = min(max(sine / _SINE_AT_SKY_TOP, 0.0), 1.0), _SOLID
    for channel in range(3):
        low = air[SKY_BOTTOM + channel]
        colour |= _byte(low + share * (air[SKY_TOP + channel] - low) + 0.5) << 8 * channel
    return colour


@kernel
def find_nearest(
    planes: Table, boxes: Table, opaque: Table, view: Table, mine: Table, stakes: Table
) -> None:
    """Leave the greatest stake in each pixel of the rows for which `mine` is set."""
    nearest = np.float32(1 / view[NEAR])
    for y in range(len(stakes)):
        if mine[y]:
            stakes[y] = _stake(np.float32(1 / view[FAR]), -1)
    for record in opaque:
        plane, box = planes[record], boxes[record]
        edges, sides = _edges(plane), (float(box[LEFT]), float(box[RIGHT]))
        slope = (plane[0] + plane[3] + plane[6]) * plane[SCALE]
        fall = (plane[1] + plane[4] + plane[7]) * plane[SCALE]
        corner = (plane[2] + plane[5] + plane[8]) * plane[SCALE] + (slope + fall) / 2
        for y in range(np.uint32(box[TOP]), np.uint32(box[BOTTOM])):
            if mine[y]:
                start, end = _span(edges, sides, y)
                first, row = corner + fall * y + slope * start, stakes[y][np.uint32(start) :]
                for x in range(np.uint32(end - start)):
                    nearness = np.float32(first + slope * np.int32(x))
                    row[x] = max(row[x], _stake(nearness, record) if nearness <= nearest else 0)


@kernel
def fill(
    planes: Table,
    boxes: Table,
    corners: Table,
    others: Table,
    texels: Table,
    view: Table,
    air: Table,
    mine: Table,
    stakes: Table,
    depths: Table,
    colours: Table,
) -> None:
    """Colour those rows. `depths` is the stakes' upper halves: one over the distance."""
    height, width = colours.shape
    frame = (texels, air, np.float32(1 / view[NEAR]))
    for y in range(height):
        start, row = 0 if mine[y] else width, (colours[y], depths[y])
        while start < width:
            low, end = stakes[y, np.uint32(start)] & _LOW_HALF, start + 1
            while end < min(start + _RUN, width) and stakes[y, np.uint32(end)] & _LOW_HALF == low:
                end += 1
            if low > _FIRST_RECORD:
                colours[y, start:end] = _sky(air, (start + end) / 2, y + 0.5)
            else:
                record = np.uint32(_FIRST_RECORD - low)
                triangle = (planes[record], corners[record], boxes[record, BOX_TEXTURE])
                _shade(triangle, _OPAQUE, frame, row, start, end, y)
            start = end
    for record in others:
        plane, box = planes[record], boxes[record]
        edges, sides = _edges(plane), (float(box[LEFT]), float(box[RIGHT]))
        triangle = (plane, corners[record], box[BOX_TEXTURE])
        for y in range(box[TOP], box[BOTTOM]):
            if mine[y]:
                (left, right), row = _span(edges, sides, y), (colours[y], depths[y])
                for start in range(left, right, _RUN):
                    _shade(triangle, box[BOX_BLEND], frame, row, start, min(start + _RUN, right), y)

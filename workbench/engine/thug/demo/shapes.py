"""Grids of points as triangles."""

import numpy as np
from numpy.typing import NDArray

from workbench.engine.core.transform import Floats, unit


def grid_triangles(rows: int, columns: int) -> NDArray[np.intp]:
    """Anticlockwise for a viewer who has the rows going up and the columns going right."""
    corners = np.arange(rows * columns).reshape(rows, columns)[:-1, :-1].reshape(-1, 1)
    squares: NDArray[np.intp] = corners + np.array([0, 1, columns + 1, 0, columns + 1, columns])
    return squares.reshape(-1, 3)


def grid_normals(points: Floats) -> Floats:
    return unit(np.cross(np.gradient(points, axis=1), np.gradient(points, axis=0)))

"""Where the picture is taken from."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike, NDArray

from workbench.engine.core.mesh import Model
from workbench.engine.core.transform import Floats, unit


@dataclass(frozen=True)
class Camera:
    eye: ArrayLike
    target: ArrayLike
    up: ArrayLike = (0, 0, 1)
    #: From top to bottom, in degrees.
    fov: float = 60.0
    near: float = 0.1
    far: float = 1000.0

    @staticmethod
    def around(
        points: Floats, aspect: float, yaw: float = 30, pitch: float = 20, up: str = "z"
    ) -> "Camera":
        """Just far enough to see all the points. At yaw 0 it is on the -y side, or on +z."""
        turn, tilt = math.radians(yaw), math.radians(pitch)
        side, front = math.sin(turn) * math.cos(tilt), math.cos(turn) * math.cos(tilt)
        back = np.array(
            (side, -front, math.sin(tilt)) if up == "z" else (side, math.sin(tilt), front)
        )
        upward, fov = (0, 0, 1) if up == "z" else (0, 1, 0), 35.0
        axes = Camera(back, (0, 0, 0), upward).axes
        seen = (points if len(points) else np.zeros((1, 3))) @ axes.T
        middle = (seen.min(0) + seen.max(0)) / 2
        seen = seen - middle
        slopes = math.tan(math.radians(fov) / 2) * np.array([aspect, 1]) * 0.92
        distance = float(((np.abs(seen[:, :2]) / slopes).max(1) - seen[:, 2]).max())
        distance = max(distance, 1.05 * float(seen[:, 2].max()), 1e-3)
        target = middle @ axes
        return Camera(target + back * distance, target, upward, fov, distance / 100, distance * 100)

    @staticmethod
    def framing(model: Model, aspect: float = 1.0, yaw: float = 30, pitch: float = 20) -> "Camera":
        points = np.concatenate([np.zeros((0, 3)), *(mesh.positions for mesh in model.meshes)])
        return Camera.around(points, aspect, yaw, pitch, model.up)

    @cached_property
    def axes(self) -> Floats:
        """Rows for right, down and forward."""
        forward = unit(np.subtract(self.target, self.eye))
        right = np.cross(forward, np.asarray(self.up, float))
        if np.linalg.norm(right) < 1e-9:
            right = np.cross(forward, np.roll(np.asarray(self.up, float), -1))
        right = unit(right)
        return np.array([right, np.cross(forward, right), forward])

    def projection(self, width: int, height: int) -> Floats:
        """3 x 4, from the world to (x * depth, y * depth, depth), with x and y in pixels."""
        focal = height / 2 / math.tan(math.radians(self.fov) / 2)
        linear = np.array([[focal, 0, width / 2], [0, focal, height / 2], [0, 0, 1]]) @ self.axes
        return np.column_stack([linear, -linear @ np.asarray(self.eye, float)])

    def sees(self, centres: Floats, radii: Floats, aspect: float) -> NDArray[np.bool_]:
        """Which of these spheres reach into the view."""
        x, y, depth = self.axes @ (centres - np.asarray(self.eye, float)).T
        slope = math.tan(math.radians(self.fov) / 2)
        inside: NDArray[np.bool_] = (depth + radii > self.near) & (depth - radii < self.far)
        for offset, side in ((x, slope * aspect), (y, slope)):
            inside &= np.abs(offset) - side * depth < radii * math.hypot(1, side)
        return inside

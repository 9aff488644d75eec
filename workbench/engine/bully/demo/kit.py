"""Boxes, turned shapes and flat panels, from which the demo's scenery is put together."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from workbench.engine.bully.demo.paints import material
from workbench.engine.core.mesh import Mesh, Model
from workbench.engine.core.transform import Floats, Vec3, unit

SUN = unit((-0.55, -0.6, 0.6))
_SUNLIGHT, _SKYLIGHT = np.array([0.52, 0.46, 0.33]), np.array([0.60, 0.64, 0.74])
_WHOLE_PICTURE = ((0, 1), (1, 1), (1, 0), (0, 0))


def light(normals: ArrayLike, positions: Floats) -> Floats:
    """Baked as the game's is, into vertex colours: sun, sky, and shade near the ground."""
    facing = np.broadcast_to(normals, positions.shape)
    colours = _SKYLIGHT + _SUNLIGHT * np.maximum(facing @ SUN, 0)[:, None]
    grounded = (positions[:, 2] < 0.05) & (facing[:, 2] < 0.5)
    return np.column_stack([colours * np.where(grounded, 0.8, 1)[:, None], np.ones(len(facing))])


def turned(
    profile: Sequence[tuple[float, float]], sides: int
) -> tuple[Floats, NDArray[Any], Floats]:
    """Positions, triangles and normals of (radius, height) pairs, bottom first, spun about z."""
    radius, height = np.array(profile, float).T
    angle = np.linspace(0, 2 * math.pi, sides + 1) + math.pi / sides
    ring = np.column_stack([np.cos(angle), np.sin(angle), np.zeros(sides + 1)])
    up = np.array([0, 0, 1])
    positions = radius[:, None, None] * ring + height[:, None, None] * up
    normals = np.gradient(height)[:, None, None] * ring - np.gradient(radius)[:, None, None] * up
    a = (np.arange(len(radius) - 1)[:, None] * (sides + 1) + np.arange(sides)).ravel()
    triangles = np.column_stack([a, a + 1, a + sides + 2, a, a + sides + 2, a + sides + 1])
    return positions.reshape(-1, 3), triangles.reshape(-1, 3), unit(normals.reshape(-1, 3))


def ball(radius: float, rings: int = 6) -> list[tuple[float, float]]:
    angles = np.linspace(0, math.pi, rings + 1)
    return [(radius * math.sin(angle), -radius * math.cos(angle)) for angle in angles]


class Kit:
    """One model, with its collision."""

    def __init__(self, name: str) -> None:
        self.name = name
        self._pieces: dict[str, list[tuple[Floats, NDArray[Any], Floats, Floats]]] = {}
        self._boxes: list[dict[str, Any]] = []
        self._spheres: list[dict[str, Any]] = []
        self._corners: list[Floats] = []

    def add(
        self, paint: str, positions: Floats, triangles: ArrayLike, uvs: ArrayLike, colours: Floats
    ) -> None:
        piece = (positions, np.asarray(triangles), np.asarray(uvs, float), colours)
        self._pieces.setdefault(paint, []).append(piece)

    def face(
        self, paint: str, corners: ArrayLike, tile: float | None = 2.0, *, solid: bool = False
    ) -> None:
        """Flat, convex and anticlockwise. Its paint repeats every `tile` metres, or fills it."""
        points = np.asarray(corners, float)
        normal = unit(np.cross(points[1] - points[0], points[2] - points[0]))
        across = unit(np.cross((0, 0, 1), normal)) if abs(normal[2]) < 0.99 else np.array([1, 0, 0])
        uvs = (
            points @ np.array([across, np.cross(across, normal)]).T / tile
            if tile
            else _WHOLE_PICTURE
        )
        fan = np.array([(0, i, i + 1) for i in range(1, len(points) - 1)])
        self.add(paint, points, fan, uvs, light(normal, points))
        if solid:
            self._corners.append(points[fan].reshape(-1, 3))

    def floor(
        self,
        paint: str,
        low: tuple[float, float],
        high: tuple[float, float],
        z: float,
        tile: float | None,
    ) -> None:
        (left, near), (right, far) = low, high
        self.face(paint, [(left, near, z), (right, near, z), (right, far, z), (left, far, z)], tile)

    def panel(self, paint: str, foot: Vec3, width: float, height: float, facing: float = 0) -> None:
        """An upright picture. It faces -y, turned anticlockwise by `facing` degrees."""
        turn = math.radians(facing)
        half, up = np.array([math.cos(turn), math.sin(turn), 0]) * width / 2, (0, 0, height)
        self.face(paint, np.add(foot, [-half, half, half + up, -half + up]), None)

    def box(
        self, paint: str, low: Vec3, high: Vec3, tile: float = 2.0, *, solid: bool = True
    ) -> None:
        (left, near, bottom), (right, far, top) = low, high
        plan = [(left, near), (right, near), (right, far), (left, far)]
        for a, b in zip(plan, plan[1:] + plan[:1], strict=True):
            self.face(paint, [(*a, bottom), (*b, bottom), (*b, top), (*a, top)], tile)
        self.face(paint, [(*corner, top) for corner in plan], tile)
        if bottom > 0:
            self.face(paint, [(*corner, bottom) for corner in reversed(plan)], tile)
        if solid:
            self.block(low, high)

    def roof(self, paint: str, low: Vec3, high: Vec3, inset: tuple[float, float]) -> None:
        """Four slopes, whose top edges are `inset` along x and y from the eaves."""
        (left, near, bottom), (right, far, top), (dx, dy) = low, high, inset
        eaves = [
            (left, near, bottom),
            (right, near, bottom),
            (right, far, bottom),
            (left, far, bottom),
        ]
        steps = ((dx, dy), (-dx, dy), (-dx, -dy), (dx, -dy))
        ridge = [(x + sx, y + sy, top) for (x, y, _), (sx, sy) in zip(eaves, steps, strict=True)]
        for i in range(4):
            corners = [eaves[i - 1], eaves[i], ridge[i], ridge[i - 1]]
            self.face(paint, list(dict.fromkeys(corners)), 3.0)

    def lathe(
        self,
        paint: str,
        centre: Vec3,
        profile: Sequence[tuple[float, float]],
        sides: int = 10,
        *,
        tile: float = 2.0,
        lumps: float = 0.0,
        solid: bool = False,
    ) -> None:
        offsets, triangles, normals = turned(profile, sides)
        waves = np.sin(
            (offsets + centre) @ np.array([[3.1, 1.7, 4.3], [2.3, 4.7, 1.3], [3.7, 2.9, 2.1]])
        )
        positions = offsets + centre + lumps * waves
        repeats = max(round(2 * math.pi * max(radius for radius, _ in profile) / tile), 1)
        run = np.cumsum([0, *np.linalg.norm(np.diff(profile, axis=0), axis=1)])
        u, v = np.meshgrid(np.linspace(0, repeats, sides + 1), -run / tile)
        uvs = np.column_stack([u.ravel(), v.ravel()])
        self.add(paint, positions, triangles, uvs, light(normals, positions))
        if solid:
            self._corners.append(positions[triangles].reshape(-1, 3))

    def block(self, low: Vec3, high: Vec3) -> None:
        self._boxes.append({"minimum": low, "maximum": high})

    def sphere(self, centre: Vec3, radius: float) -> None:
        self._spheres.append({"centre": centre, "radius": radius})

    def model(self) -> Model:
        meshes: list[Mesh] = []
        for paint, pieces in self._pieces.items():
            starts = np.cumsum([0, *(len(piece[0]) for piece in pieces)])
            triangles = np.concatenate([p[1] + at for p, at in zip(pieces, starts, strict=False)])
            positions, uvs, colours = (np.concatenate([p[i] for p in pieces]) for i in (0, 2, 3))
            name = f"{self.name}:{len(meshes)}"
            meshes.append(Mesh(name, positions, triangles, uvs, None, colours, material(paint)))
        return Model(self.name, meshes)

    def collision(self) -> dict[str, Any] | None:
        """The fields of `col.BODY`."""
        corners = np.concatenate([np.zeros((0, 3)), *self._corners])
        extremes = [box[end] for box in self._boxes for end in ("minimum", "maximum")]
        extremes += [np.add(s["centre"], s["radius"] * k) for s in self._spheres for k in (-1, 1)]
        points = np.concatenate([corners, np.reshape(extremes, (-1, 3))])
        if not len(points):
            return None
        low, high = points.min(0), points.max(0)
        vertices, indices = np.unique(corners.round(3), axis=0, return_inverse=True)
        sphere = {"centre": (low + high) / 2, "radius": np.linalg.norm(high - low) / 2}
        return {
            "bounds": sphere | {"minimum": low, "maximum": high},
            "spheres": self._spheres,
            "boxes": self._boxes,
            "vertices": vertices,
            "triangles": np.pad(indices.reshape(-1, 3), ((0, 0), (0, 1))),
        }

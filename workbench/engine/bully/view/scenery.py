"""The buildings of a zone, ready to draw."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from weakref import WeakValueDictionary

import numpy as np

from workbench.engine.bully.data import GameData
from workbench.engine.bully.files.ipb import is_collision_only
from workbench.engine.bully.models import Models
from workbench.engine.bully.world.entities import Building
from workbench.engine.core.errors import ParseError
from workbench.engine.core.mesh import Model
from workbench.engine.core.render import Batch, Camera, Placed
from workbench.engine.core.transform import Floats, apply


@dataclass(frozen=True, eq=False)
class Look:
    model: Model
    #: With any skin still to be posed, and as it is when nothing animates it.
    batch: Batch
    at_rest: Batch


class Looks:
    """Each model is loaded once, and let go when nothing in the world has it."""

    def __init__(self, data: GameData, warn: Callable[[str], None] | None = None) -> None:
        self.data = data
        self._models = Models(data)
        self._warn = warn
        self._loaded: WeakValueDictionary[str, Look] = WeakValueDictionary()
        self._missing: set[str] = set()

    def get(self, name: str) -> Look | None:
        """With `warn`, a corrupt model is reported once and left out."""
        key = name.lower()
        if (look := self._loaded.get(key)) or key in self._missing or is_collision_only(name):
            return look
        try:
            model = self._models.load(name)
        except ParseError as error:
            if self._warn is None:
                raise
            self._warn(str(error))
            model = None
        if model is None or not model.meshes:
            self._missing.add(key)
            return None
        batch = Batch.of(model.meshes)
        at_rest = batch.posed(model.skeleton.pose()) if model.skeleton else batch
        look = self._loaded[key] = Look(model, batch, at_rest)
        return look


class Scenery:
    def __init__(self, looks: Looks, buildings: Sequence[Building]) -> None:
        self.buildings = buildings
        data = looks.data
        self._items = [(b, look) for b in buildings if (look := looks.get(b.model_name))]
        self._placed = [look.at_rest.at(building.matrix()) for building, look in self._items]
        self._definitions = [data.definition(building.model_id) for building, _ in self._items]
        spheres = np.reshape([_sphere(placed) for placed in self._placed], (-1, 4))
        self._centres, self._radii = spheres[:, :3], spheres[:, 3]
        self.lights = [
            (apply(building.matrix(), light.position), light)
            for building, _ in self._items
            for light in data.lights.get(building.model_id, ())
            if np.isfinite(light.position).all()
        ]

    def _shown(self, indices: Iterable[int], hour: float) -> list[Placed]:
        return [
            self._placed[i]
            for i in indices
            if self._items[i][0].visible
            and ((definition := self._definitions[i]) is None or definition.shows_at(hour))
        ]

    def everything(self, hour: float) -> list[Placed]:
        return self._shown(range(len(self._placed)), hour)

    def in_view(self, camera: Camera, aspect: float, hour: float) -> list[Placed]:
        seen = camera.sees(self._centres, self._radii, aspect)
        return self._shown(np.flatnonzero(seen).tolist(), hour)

    def outline(self) -> Floats:
        """The corners of a box around each model."""
        corners: list[Floats] = [np.zeros((0, 3))]
        for (_, look), placed in zip(self._items, self._placed, strict=True):
            box = np.array(np.meshgrid(*np.transpose(look.model.bounds()))).reshape(3, -1).T
            corners.append(apply(placed.transform, box))
        return np.concatenate(corners)


def _sphere(placed: Placed) -> Floats:
    spheres = placed.batch.spheres
    centre = spheres[:, :3].mean(0)
    radius = (np.linalg.norm(spheres[:, :3] - centre, axis=1) + spheres[:, 3]).max()
    scale = np.linalg.norm(placed.transform[:3, :3], axis=0).max()
    return np.append(apply(placed.transform, centre), radius * scale)

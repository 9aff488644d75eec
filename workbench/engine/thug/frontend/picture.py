"""Draws a game: the stage, then the screen elements over it."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from PIL import Image

from workbench.engine.core.render import Atmosphere, Batch, Camera, Renderer, blit
from workbench.engine.core.texture import Pixels
from workbench.engine.thug.frontend.game import Game
from workbench.engine.thug.frontend.screen import HEIGHT, WIDTH, Element
from workbench.engine.thug.frontend.stage import Actor

_NIGHT = Atmosphere(sky_top=(0, 0, 0), sky_bottom=(0, 0, 0))


class Layer(NamedTuple):
    depth: float
    element: Element
    left: float
    top: float
    scale: float
    alpha: float


def layers(parent: Layer, now: int) -> Iterator[Layer]:
    """The visible elements from this one down, placed on the page."""
    yield parent
    for child, x, y in parent.element.places(now):
        if not child.is_hidden:
            layer = Layer(
                parent.depth + 1 if child.z_priority is None else child.z_priority,
                child,
                parent.left + x * parent.scale,
                parent.top + y * parent.scale,
                parent.scale * child.scale.at(now),
                parent.alpha * child.alpha.at(now),
            )
            yield from layers(layer, now)


class Painter:
    def __init__(self, game: Game) -> None:
        self._game = game
        self._renderer = Renderer(WIDTH, HEIGHT)
        self._scenery: list[Batch] = []

    def draw(self) -> Pixels:
        game, stage, now = self._game, self._game.stage, self._game.machine.now
        if game.loading_screen is not None:
            return np.array(Image.fromarray(game.loading_screen).resize((WIDTH, HEIGHT)))
        self._scenery += [Batch.of(model.meshes) for model in stage.scenery[len(self._scenery) :]]
        actors = [entity for entity in game.machine.entities.values() if isinstance(entity, Actor)]
        figures = [Batch.of(meshes) for actor in actors if (meshes := actor.meshes(now))]
        camera = Camera(stage.eye, stage.target, (0, 1, 0), stage.field_of_view, near=4, far=50_000)
        frame = self._renderer.draw(camera, [*self._scenery, *figures], atmosphere=_NIGHT)
        placed = layers(Layer(0, game.screen.root, 0, 0, 1, 1), now)
        for layer in sorted(placed, key=lambda layer: layer.depth):
            _paint(frame, layer)
        return frame


def _paint(frame: Pixels, layer: Layer) -> None:
    picture = layer.element.picture
    width, height = (side * layer.scale for side in layer.element.size)
    if picture is None or not np.isfinite([width, height, layer.left, layer.top]).all():
        return
    # Only the part on the page is scaled, so that a huge element costs no more than a small one.
    left, top = round(layer.left), round(layer.top)
    width, height = round(width), round(height)
    x0, y0, x1, y1 = max(left, 0), max(top, 0), min(left + width, WIDTH), min(top + height, HEIGHT)
    if x0 >= x1 or y0 >= y1:
        return
    rows, columns = picture.shape[:2]
    box = (
        (x0 - left) * columns / width,
        (y0 - top) * rows / height,
        (x1 - left) * columns / width,
        (y1 - top) * rows / height,
    )
    shown = Image.fromarray(picture).resize((x1 - x0, y1 - y0), Image.Resampling.BILINEAR, box)
    red, green, blue, alpha = layer.element.tint
    blit(
        frame,
        np.asarray(shown),
        x0,
        y0,
        tint=(red, green, blue, alpha * min(max(layer.alpha, 0), 1)),
    )

"""The game as the player sees it: the world, markers, fades and text."""

import math
import textwrap
from collections.abc import Callable

import numpy as np

from workbench.engine.bully.game.camera import FIRST_PERSON
from workbench.engine.bully.game.game import Game
from workbench.engine.bully.game.geometry import Vec, raised
from workbench.engine.bully.game.pad import Control
from workbench.engine.bully.view.scene import SIZE, Scene
from workbench.engine.core.render import blit, write
from workbench.engine.core.texture import Pixels

_LETTERBOX = 24
_LINE_HEIGHT, _LINE_LETTERS = 13, 68
_ABOVE_HEADS = 2.1
_YELLOW, _RED = (1.0, 0.85, 0.1, 1.0), (1.0, 0.2, 0.15, 1.0)
_OFFSETS = np.abs(np.arange(-4, 5))
_DIAMOND = np.repeat(np.add.outer(_OFFSETS, _OFFSETS)[..., None] <= 4, 4, 2) * np.uint8(255)


class Picture:
    def __init__(self, game: Game, warn: Callable[[str], None] | None = None) -> None:
        self._game = game
        self._scene = Scene(game.stage.world, warn=warn)

    def draw(self) -> Pixels:
        game, camera = self._game, self._game.camera
        eye, target, fov = camera.view()
        hidden = [game.stage.world.player] if camera.mode == FIRST_PERSON else []
        frame = self._scene.draw(eye, target, fov=fov, hidden=hidden)
        if camera.widescreen or game.cutscenes.running:
            frame[:_LETTERBOX, :, :3] = frame[-_LETTERBOX:, :, :3] = 0
        else:
            self._draw_marks(frame, eye, target, fov)
        if camera.darkness:
            frame[..., :3] = frame[..., :3] * (1 - camera.darkness)
        for row, line in enumerate(_wrapped(game.hud.status())):
            write(frame, line, 4, 2 + row * _LINE_HEIGHT)
        for row, line in enumerate(reversed(_wrapped(game.hud.messages())), 1):
            write(frame, line, SIZE[0] // 2, SIZE[1] - 8 - row * _LINE_HEIGHT, centred=True)
        return frame

    def _draw_marks(self, frame: Pixels, eye: Vec, target: Vec, fov: float) -> None:
        hud, player = self._game.hud, self._game.player
        places = [*hud.markers, *(blip.position for blip in hud.blips.values())]
        marks = [(raised(place, _ABOVE_HEADS), _YELLOW) for place in places]
        if player and player.look_target and self._game.pad.holds(Control.LOCK):
            marks.append((raised(player.look_target.position, 1), _RED))
        for place, colour in marks:
            if spot := _on_screen(place, eye, target, fov):
                blit(frame, _DIAMOND, spot[0] - 4, spot[1] - 4, colour)


def _wrapped(lines: list[str]) -> list[str]:
    return [part for line in lines for part in textwrap.wrap(line, _LINE_LETTERS, max_lines=3)]


def _on_screen(place: Vec, eye: Vec, target: Vec, fov: float) -> tuple[int, int] | None:
    forward = np.subtract(target, eye)
    right = np.cross(forward, (0, 0, 1))
    axes = np.array([right, np.cross(right, forward), forward])
    lengths = np.linalg.norm(axes, axis=1)
    if not lengths.all():
        return None
    x, y, depth = axes @ np.subtract(place, eye) / lengths
    if not 0.1 < depth < 100:
        return None
    scale = SIZE[1] / 2 / math.tan(math.radians(fov) / 2) / depth
    return round(SIZE[0] / 2 + x * scale), round(SIZE[1] / 2 - y * scale)

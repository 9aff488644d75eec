"""Where the picture is taken from, and its fades."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING

from workbench.engine.bully.game.geometry import Vec, ahead, between, raised

if TYPE_CHECKING:
    from workbench.engine.bully.game.game import Game

FOLLOW, FIRST_PERSON, SCRIPTED = 1, 2, 4
DEFAULT_FOV = 60.0
_BEHIND, _ABOVE, _HEAD = 4.0, 2.4, 1.5


class Camera:
    def __init__(self, game: Game) -> None:
        self._game = game
        self.mode = FOLLOW
        self.yaw = 0.0
        """Forward on the pad is this heading."""
        self.fov = DEFAULT_FOV
        self.widescreen = False
        self.eye: Vec | None = None
        self.target: Vec | None = None
        self.darkness = 0.0
        self._fading_to = 0.0
        self._fade_seconds = 0.0

    @property
    def fading(self) -> bool:
        return self.darkness != self._fading_to

    @property
    def black(self) -> bool:
        return self.darkness == self._fading_to == 1

    def fade(self, to_black: bool, seconds: float | None = None) -> None:
        usual = self._game.tuning.transitions
        if seconds is None:
            seconds = usual.fade_out if to_black else usual.fade_in
        self._fading_to, self._fade_seconds = float(to_black), seconds
        if seconds <= 0:
            self.darkness = self._fading_to

    def reset(self) -> None:
        self.mode, self.eye, self.target = FOLLOW, None, None
        if self._game.player is not None:
            self.yaw = self._game.player.heading

    def update(self, dt: float) -> None:
        if self._game.pad.enabled:
            self.yaw += math.radians(self._game.pad.turn) * dt
        if self.fading:
            step = dt / self._fade_seconds
            self.darkness = min(max(self._fading_to, self.darkness - step), self.darkness + step)

    def view(self) -> tuple[Vec, Vec, float]:
        """The eye, the point looked at, and the field of view."""
        game = self._game
        if shot := game.cutscenes.view():
            return shot
        head = raised(game.player.position if game.player else (0, 0, 0), _HEAD)
        if self.mode == FIRST_PERSON:
            return ahead(head, self.yaw, 0.3), ahead(head, self.yaw, 2), self.fov
        eye = raised(ahead(head, self.yaw, -_BEHIND), _ABOVE - _HEAD)
        wall = game.stage.first_hit(head, eye)
        if wall is not None:
            eye = between(head, eye, max(wall * 0.9, 0.05))
        scripted = self.mode == SCRIPTED
        return (scripted and self.eye) or eye, (scripted and self.target) or head, self.fov

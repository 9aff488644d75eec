"""The player's pad, and how it reaches the ped that it drives."""

from __future__ import annotations

import math
from enum import IntEnum
from typing import TYPE_CHECKING

from workbench.engine.bully.game.constants import PACES
from workbench.engine.bully.game.intent import HOLD, RELEASE

if TYPE_CHECKING:
    from workbench.engine.bully.game.actor import Actor
    from workbench.engine.bully.game.game import Game
    from workbench.engine.core.inputs import Controls


class Control(IntEnum):
    MAP = 4
    PAUSE = 5
    ATTACK = 6
    SPRINT = 7
    JUMP = 8
    GRAPPLE = 9
    LOCK = 10
    PREVIOUS_WEAPON = 11
    FIRE = 12
    NEXT_WEAPON = 13
    CROUCH = 15
    MOVE_LEFT = 16
    MOVE_FORWARD = 17
    CAMERA_LEFT = 18
    CAMERA_UP = 19


BUTTONS = {
    "attack": Control.ATTACK,
    "run": Control.SPRINT,
    "jump": Control.JUMP,
    "grapple": Control.GRAPPLE,
    "lock": Control.LOCK,
    "previous": Control.PREVIOUS_WEAPON,
    "fire": Control.FIRE,
    "next": Control.NEXT_WEAPON,
    "crouch": Control.CROUCH,
}
WORDS = (*BUTTONS, "forward", "back", "left", "right")
"""All that a file of recorded inputs can hold down."""

_ALWAYS_ALLOWED = frozenset({Control.MAP, Control.PAUSE})
_FULL_TURN_RATE = 180.0
_FULL_STICK = 1.0
"""Below the 1.05 from which the game's locomotion sprints."""


class Pad:
    def __init__(self, game: Game) -> None:
        self._game = game
        self.enabled = True
        """Scripts read the pad even while it does not drive the player."""
        self.allowed: frozenset[int] | None = None
        self.held: frozenset[int] = frozenset()
        self._before: frozenset[int] = frozenset()
        self.sticks: dict[int, float] = {}
        self.turn = 0.0
        """Of the camera, in degrees a second to the left."""

    def feed(self, controls: Controls) -> None:
        words = controls.buttons
        self._before = self.held
        self.held = frozenset(BUTTONS[word] for word in words if word in BUTTONS)
        self.turn = controls.axes.get("turn", 0.0)
        self.sticks = {
            Control.MOVE_LEFT: ("left" in words) - ("right" in words),
            Control.MOVE_FORWARD: ("forward" in words) - ("back" in words),
            Control.CAMERA_LEFT: min(max(self.turn / _FULL_TURN_RATE, -1), 1),
        }

    def pressed(self, control: int) -> bool:
        return control in self.held and control not in self._before

    def released(self, control: int) -> bool:
        return control in self._before and control not in self.held

    def reaches_player(self, control: int) -> bool:
        allowed = self.allowed is None or control in self.allowed or control in _ALWAYS_ALLOWED
        return self.enabled and allowed

    def holds(self, control: int) -> bool:
        """Held, and let through to the player."""
        return control in self.held and self.reaches_player(control)

    def drive(self, ped: Actor) -> None:
        intent, button_for = ped.intent, self._game.tuning.button_for
        for control in BUTTONS.values():
            button, down = button_for(control), self.holds(control)
            if down != intent.button(button).down:
                intent.press(button, HOLD if down else RELEASE)
        for control, step in ((Control.NEXT_WEAPON, 1), (Control.PREVIOUS_WEAPON, -1)):
            if self.pressed(control) and self.reaches_player(control):
                ped.weapons.cycle(step)
        left, forward = (
            self.sticks.get(stick, 0) if self.enabled else 0
            for stick in (Control.MOVE_LEFT, Control.MOVE_FORWARD)
        )
        intent.speed = 0
        if left or forward:
            intent.direction = self._game.camera.yaw + math.atan2(left, forward)
            intent.speed = PACES[3] if self.holds(Control.SPRINT) else _FULL_STICK

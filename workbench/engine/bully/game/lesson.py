"""The button sequences with which missions teach a move."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

from workbench.engine.bully.game.pad import Control

if TYPE_CHECKING:
    from workbench.engine.bully.game.game import Game
    from workbench.engine.bully.script.threads import Callback

STEP_SECONDS = 0.75
_HOLD_SECONDS = 0.3
_FIGHTING_CONTROLS = frozenset({Control.ATTACK, Control.GRAPPLE, Control.JUMP, Control.FIRE})


class Step(NamedTuple):
    control: int
    held: bool
    seconds: float


class Lesson:
    """The first step waits for ever; each later one has its time. A failed sequence restarts."""

    def __init__(self, game: Game) -> None:
        self._game = game
        self.steps: list[Step] = []
        self.time_limit: float | None = None
        self.reads_pad = True
        self.reads_trees = False
        self.when_passed: Callback | None = None
        self.when_failed: Callback | None = None
        self.when_correct: Callback | None = None
        self._done = 0
        self._began = self._stepped = 0.0
        self._held_since: float | None = None

    def clear(self) -> None:
        self.steps, self.time_limit = [], None
        self._done, self._held_since = 0, None

    def press_from_tree(self, control: int) -> None:
        if self.reads_trees and self.steps:
            self._press(control, completes_hold=True)

    def update(self) -> None:
        pad, now = self._game.pad, self._game.seconds
        if self.steps and self.reads_pad and not self.reads_trees:
            step = self.steps[self._done]
            if self._held_since is not None and step.control not in pad.held:
                self._finish(self.when_failed)
            elif self._held_since is not None and now - self._held_since >= _HOLD_SECONDS:
                self._press(step.control, completes_hold=True)
            elif pressed := [c for c in _FIGHTING_CONTROLS | {step.control} if pad.pressed(c)]:
                self._press(min(pressed), completes_hold=False)
        if self._done and self._held_since is None:
            late = now - self._stepped > self.steps[self._done].seconds
            if late or (self.time_limit is not None and now - self._began > self.time_limit):
                self._finish(self.when_failed)

    def _press(self, control: int, completes_hold: bool) -> None:
        step, now = self.steps[self._done], self._game.seconds
        if control != step.control:
            self._finish(self.when_failed)
            return
        if step.held and not completes_hold:
            self._held_since = now
            return
        self._began = self._began if self._done else now
        self._stepped, self._held_since = now, None
        finished = self._done + 1 == len(self.steps)
        self._done = 0 if finished else self._done + 1
        if self.when_correct is not None:
            self.when_correct(control)
        if finished:
            self._finish(self.when_passed)

    def _finish(self, callback: Callback | None) -> None:
        self._done, self._held_since = 0, None
        if callback is not None:
            callback()

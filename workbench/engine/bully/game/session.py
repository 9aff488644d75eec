"""A new game in which one mission is started by force, and played to its end."""

from collections.abc import Iterable

from workbench.engine.bully.game.game import Game
from workbench.engine.bully.game.mission_run import MissionRun
from workbench.engine.core.errors import EngineError
from workbench.engine.core.inputs import Controls

_FORCED_AT_SECONDS = 1


class Session:
    def __init__(self, game: Game, name: str) -> None:
        mission = game.missions.bank.named(name)
        if mission is None:
            raise EngineError(f"{game.files.label}: has no mission {name}; see engine play --list")
        self.game = game
        self.mission = mission
        self.run: MissionRun | None = None
        game.scripts.start_up()

    @property
    def passed(self) -> bool:
        return self.run is not None and self.run.passed is True

    @property
    def over(self) -> bool:
        return self.run is not None and not self.run.is_running

    def step(self, controls: Controls) -> None:
        game = self.game
        in_place = game.player is not None and not game.areas.loading
        if self.run is None and in_place and game.seconds >= _FORCED_AT_SECONDS:
            self.run = game.missions.force_start(self.mission, abandon=True)
        game.step(controls)

    def play(self, frames: Iterable[Controls]) -> None:
        """Until the mission is over, or the frames run out."""
        for controls in frames:
            self.step(controls)
            if self.over:
                break

    def verdict(self) -> str:
        if self.run is None:
            return "never started, as main.lua did not place the player"
        if self.run.passed is None:
            return "was still running"
        if self.passed:
            return "passed"
        return f"failed ({self.run.reason})" if self.run.reason else "failed"

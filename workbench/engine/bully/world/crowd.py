"""Pedestrians who stroll about. Their choices are ours: the game's come from action trees."""

import math
import random
from dataclasses import dataclass

from workbench.engine.bully.world.collision import STEP_HEIGHT
from workbench.engine.bully.world.entities import Ped
from workbench.engine.bully.world.world import World
from workbench.engine.core.errors import EngineError

#: The game's clips, then the demo's.
_WALKS = ("C_PLAYER\\WALK", "C_PLAYER\\PLAYERWALK", "DEMO\\WALK")
_RANGE, _LOST_BEYOND = 14.0, 70.0
_TURN_A_SECOND = 3.0
_TRIES = 12


@dataclass
class _Stroller:
    ped: Ped
    speed: float
    goal: tuple[float, float] = (0.0, 0.0)
    #: Until when it walks or, without a playback, stands.
    until: float = 0.0


class Crowd:
    """The same seed gives the same strolls."""

    def __init__(self, world: World, count: int, seed: int = 0) -> None:
        self.world = world
        self._random = random.Random(seed)
        self._strollers: list[_Stroller] = []
        if not count:
            return
        self._walk = next(filter(None, map(world.animations.clip, _WALKS)), None)
        models = [d.id for d in world.data.definitions if d.kind == "peds" and d.id]
        if not models:
            raise EngineError(f"{world.data.folder.root}: defines no pedestrians")
        for number in range(count):
            heading = self._random.uniform(0, math.tau)
            ped = world.create_ped(models[number % len(models)], self._spot(), heading)
            self._strollers.append(_Stroller(ped, self._random.uniform(1.1, 1.5)))

    def _spot(self) -> tuple[float, float, float]:
        """Somewhere on the floor that the player can see, mostly ahead."""
        player = self.world.player
        x, y, z = player.position
        for attempt in range(_TRIES):
            angle = player.heading + self._random.uniform(-1, 1) * (0.7 + attempt / 4)
            away = self._random.uniform(2.5, _RANGE)
            there = x - away * math.sin(angle), y + away * math.cos(angle)
            floor = self.world.ground_z(*there, z + 1)
            if floor is not None and self.world.segment((x, y, z + 1), (*there, floor + 1)) is None:
                return *there, floor
        return x, y, z

    def _decide(self, stroller: _Stroller) -> None:
        ped, world = stroller.ped, self.world
        if math.dist(ped.position, world.player.position) > _LOST_BEYOND:
            world.place(ped, self._spot())
        if ped.playback and self._random.random() < 0.3:
            ped.playback, stroller.until = None, world.time + self._random.uniform(1, 3)
            return
        stroller.goal = self._spot()[:2]
        stroller.until = world.time + math.dist(stroller.goal, ped.position[:2]) / stroller.speed
        natural = self._walk.speed if self._walk else 0
        clip = self._walk.record.hash if self._walk else 0
        world.play(ped, clip, rate=stroller.speed / natural if natural else 1)

    def _step(self, stroller: _Stroller, seconds: float) -> tuple[float, float]:
        ped = stroller.ped
        x, y, z = ped.position
        wanted = math.atan2(x - stroller.goal[0], stroller.goal[1] - y)
        most = _TURN_A_SECOND * seconds
        ped.heading += min(max(math.remainder(wanted - ped.heading, math.tau), -most), most)
        dx, dy = (part * stroller.speed * seconds for part in ped.forward())
        dx, dy = self.world.past_peds(ped, dx, dy)
        floor = self.world.ground_z(x + 10 * dx, y + 10 * dy, z)
        return (dx, dy) if floor is not None and floor > z - 2 * STEP_HEIGHT else (0.0, 0.0)

    def advance(self, seconds: float) -> None:
        for stroller in self._strollers:
            if self.world.time >= stroller.until:
                self._decide(stroller)
            step = self._step(stroller, seconds) if stroller.ped.playback else (0.0, 0.0)
            self.world.move_ped(stroller.ped, *step, seconds)

"""A walk through the world, in a window or from recorded input."""

import math
import time
from collections.abc import Callable, Iterable

from workbench.engine.bully.data import GameData
from workbench.engine.bully.view.scene import SIZE, Scene
from workbench.engine.bully.world.crowd import Crowd
from workbench.engine.bully.world.walker import KEYS, Walker, enter
from workbench.engine.bully.world.world import FRAME, World
from workbench.engine.bully.world.zones import find_zone, first_zone
from workbench.engine.core.formats import Row
from workbench.engine.core.inputs import Controls
from workbench.engine.core.render import write
from workbench.engine.core.texture import Pixels
from workbench.engine.core.transform import Vec3

_HELP = "W A S D: move, mouse: look, Shift: run, F: fly or walk, Esc: leave"
_HELP_SECONDS = 6
_WINDOW_HEIGHT = 720


class Walk:
    """Time goes by in whole frames, so a recording replays exactly."""

    def __init__(
        self,
        data: GameData,
        *,
        zone: str | None = None,
        at: Vec3 | None = None,
        heading: float = 0.0,
        flying: bool = False,
        peds: int = 0,
        hour: float = 12.0,
        size: tuple[int, int] = SIZE,
        warn: Callable[[str], None] | None = None,
    ) -> None:
        self.world = world = World(data)
        world.hour, world.player.heading = hour % 24, math.radians(heading)
        start = find_zone(data, world.zones, zone) if zone else first_zone(data, world.zones, at)
        enter(world, start, at)
        self.walker = Walker(world, flying=flying)
        self.crowd = Crowd(world, peds)
        self.scene = Scene(world, size, warn)
        self.history: list[Controls] = []
        # The first frame loads the models, and may compile the rasteriser.
        self.frame = self._draw()
        self._started = time.perf_counter()

    def advance(self, controls: Controls) -> None:
        self.history.append(controls)
        self.walker.advance(controls, FRAME)
        self.crowd.advance(FRAME)
        self.world.advance(FRAME)
        self.frame = self._draw()

    def _draw(self) -> Pixels:
        return self.scene.draw(*self.walker.view(), hidden=[self.world.player])

    def replay(self, recorded: Iterable[Controls]) -> None:
        """Every frame, as fast as it goes."""
        for controls in recorded:
            self.advance(controls)

    def run_in_window(self) -> None:
        from workbench.engine.core.window import Window

        height, width = self.frame.shape[:2]
        scale = max(_WINDOW_HEIGHT // max(height, width * SIZE[1] // SIZE[0]), 1)
        with Window("workbench: walk", (width, height), KEYS, scale=scale) as window:
            for controls in window:
                self.advance(controls)
                frame = self.frame.copy()
                write(frame, "flying" if self.walker.flying else "walking", 4, 2)
                if self.world.time < _HELP_SECONDS:
                    write(frame, _HELP, width // 2, height - 18, centred=True)
                window.show(frame)

    def state(self) -> Row:
        world = self.world
        return {
            "frames": len(self.history),
            "fps": round(len(self.history) / (time.perf_counter() - self._started)),
            "position": [round(part, 3) + 0.0 for part in world.player.position],
            "heading": round(math.degrees(math.remainder(world.player.heading, math.tau)), 1),
            "flying": self.walker.flying,
            "area": world.area if world.area >= 0 else None,
            "zones": sorted(zone.name for zone in world.loaded),
            "peds": len(world.peds) - 1,
        }

"""The player in the first person, on foot or flying."""

import math

from workbench.engine.bully.world import zones
from workbench.engine.bully.world.collision import EYE_HEIGHT
from workbench.engine.bully.world.world import World
from workbench.engine.core.inputs import Controls
from workbench.engine.core.transform import Vec3

KEYS = {
    **{"w": "forward", "s": "back", "a": "left", "d": "right", "f": "fly"},
    **{"left shift": "run", "right shift": "run", "space": "up", "c": "down"},
}
BUTTONS = frozenset(KEYS.values())
_WALK, _FLY, _RUN_FACTOR, _JUMP = 3.0, 10.0, 2.5, 4.0
_STEEPEST = math.radians(89)
_SEARCH_RADII = (0, 2, 5, 10, 20, 40)


class Walker:
    def __init__(self, world: World, *, flying: bool = False) -> None:
        self.world = world
        self.flying = flying
        self.pitch = 0.0
        self._held: frozenset[str] = frozenset()

    def advance(self, controls: Controls, seconds: float) -> None:
        world, player, held = self.world, self.world.player, controls.buttons
        self.flying ^= "fly" in held - self._held
        self._held = held
        player.heading += math.radians(controls.axes.get("turn", 0)) * seconds
        self.pitch += math.radians(controls.axes.get("pitch", 0)) * seconds
        self.pitch = min(max(self.pitch, -_STEEPEST), _STEEPEST)
        ahead = ("forward" in held) - ("back" in held)
        aside = ("right" in held) - ("left" in held)
        stride = (_FLY if self.flying else _WALK) * (_RUN_FACTOR if "run" in held else 1) * seconds
        stride /= math.hypot(ahead, aside) or 1
        fx, fy = player.forward()
        level = ahead * math.cos(self.pitch) if self.flying else ahead
        dx, dy = (fx * level + fy * aside) * stride, (fy * level - fx * aside) * stride
        if self.flying:
            rise = ahead * math.sin(self.pitch) + ("up" in held) - ("down" in held)
            x, y, z = player.position
            world.place(player, (x + dx, y + dy, z + rise * stride))
        else:
            if "up" in held:
                world.jump(player, _JUMP)
            world.move_ped(player, *world.past_peds(player, dx, dy), seconds)

    def view(self) -> tuple[Vec3, Vec3]:
        """The eye, and a point that it looks at."""
        (x, y, z), (fx, fy) = self.world.player.position, self.world.player.forward()
        level, z = math.cos(self.pitch), z + EYE_HEIGHT
        return (x, y, z), (x + fx * level, y + fy * level, z + math.sin(self.pitch))


def enter(world: World, zone: zones.Zone, position: Vec3 | None = None) -> None:
    """Stand at a position, or else on free ground as near the zone's middle as there is."""
    world.set_area(zone.area, position or zone.middle)
    if position:
        return
    x, y, z = zone.middle
    for radius in _SEARCH_RADII:
        for turn in range(8):
            there = (
                x + radius * math.sin(turn * math.tau / 8),
                y - radius * math.cos(turn * math.tau / 8),
            )
            floor = world.ground_z(*there, z + 1)
            if floor is not None and world.collision.push_out(*there, floor) == there:
                covered = world.segment((*there, floor + 0.1), (*there, floor + 100)) is not None
                if not covered or zone.area != zones.OUTDOORS:
                    world.place(world.player, (*there, floor))
                    return

"""The engine functions that scripts call, by subject. Importing a module binds its functions."""

from workbench.engine.bully.script.binding import NATIVES
from workbench.engine.bully.script.natives import (
    areas,
    clock,
    events,
    hud,
    missions,
    ped_combat,
    ped_orders,
    peds,
    player,
    props,
    resources,
    scenes,
    system,
)

__all__ = [
    "NATIVES",
    "areas",
    "clock",
    "events",
    "hud",
    "missions",
    "ped_combat",
    "ped_orders",
    "peds",
    "player",
    "props",
    "resources",
    "scenes",
    "system",
]

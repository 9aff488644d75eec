"""The school, inside and out. Each model's origin is the middle of its front, on the ground."""

import numpy as np

from workbench.engine.bully.demo.kit import Kit

TERRACE = 1.2
_STOREY = 3.6


def _block(kit: Kit, left: float, right: float, near: float, far: float, storeys: int) -> float:
    """Brick walls with windows all round. Returns the height of the eaves."""
    top = TERRACE + storeys * _STOREY
    kit.box("brick", (left, near, 0), (right, far, top))
    for low, high, out in (
        (0, TERRACE + 0.3, 0.12),
        (4.7, 4.95, 0.1),
        (top - 0.2, top + 0.3, 0.35),
    ):
        kit.box("stone", (left - out, near - out, low), (right + out, far + out, high), solid=False)
    for x in (left, right):
        for y in (near, far):
            kit.box("stone", (x - 0.3, y - 0.3, 0), (x + 0.3, y + 0.3, top), solid=False)
    for storey in range(storeys):
        z = TERRACE + 0.9 + storey * _STOREY
        for x in np.linspace(left, right, 2 * int((right - left) / 3) + 1)[1::2].tolist():
            kit.panel("window", (x, near - 0.03, z), 1.4, 2.1)
            kit.panel("window", (x, far + 0.03, z), 1.4, 2.1, 180)
            kit.box("stone", (x - 0.85, near - 0.15, z - 0.15), (x + 0.85, near, z), solid=False)
        for y in np.linspace(near, far, 2 * int((far - near) / 3.4) + 1)[1::2].tolist():
            kit.panel("window", (left - 0.03, y, z), 1.4, 2.1, -90)
            kit.panel("window", (right + 0.03, y, z), 1.4, 2.1, 90)
    eaves = ((left - 0.4, near - 0.4, top + 0.3), (right + 0.4, far + 0.4, top + 3.8))
    inset = min(right - left, far - near) / 2 + 0.4
    kit.roof("slate", *eaves, (inset, inset))
    return top


def _tower(kit: Kit) -> None:
    kit.box("brick", (-3, 0.6, 9), (3, 6.6, 18.2), solid=False)
    for z in (13.6, 18.2):
        kit.box("stone", (-3.3, 0.3, z), (3.3, 6.9, z + 0.5), solid=False)
    for x, y, facing in ((0, 0.55, 0), (3.05, 3.6, 90), (-3.05, 3.6, -90), (0, 6.65, 180)):
        kit.panel("clock", (x, y, 14.5), 3.3, 3.3, facing)
    kit.roof("copper", (-3.4, 0.2, 18.7), (3.4, 7, 23.5), (3.4, 3.4))
    kit.lathe("iron", (0, 3.6, 23.2), [(0.12, 0), (0.03, 2)], 5)


def _portico(kit: Kit) -> None:
    shaft = [(0.5, 0), (0.5, 0.25), (0.36, 0.35), (0.3, 5.7), (0.48, 5.9), (0.48, 6.1)]
    for x in (-5.2, -2.4, 2.4, 5.2):
        kit.lathe("plaster", (x, -3, TERRACE), shaft)
        kit.block((x - 0.33, -3.33, TERRACE), (x + 0.33, -2.67, 7.3))
    kit.box("stone", (-6, -3.7, 7.3), (6, 0, 8.1), solid=False)
    kit.face("stone", [(-6, -3.6, 8.1), (6, -3.6, 8.1), (0, -3.6, 10.4)])
    kit.face("slate", [(-6.4, 0.6, 8), (-6.4, -3.9, 8), (0, -3.9, 10.5), (0, 0.6, 10.5)])
    kit.face("slate", [(6.4, -3.9, 8), (6.4, 0.6, 8), (0, 0.6, 10.5), (0, -3.9, 10.5)])
    kit.box("stone", (-2.4, -0.18, TERRACE), (2.4, 0, 4.7), solid=False)
    kit.panel("door", (0, -0.21, TERRACE), 2.6, 3)
    for x in (-3.8, 3.8):
        kit.panel("banner", (x, -3.2, 3.7), 1.4, 3.6)


def school() -> Kit:
    kit = Kit("school")
    _block(kit, -16.5, 16.5, 0, 14, 3)
    for side in (-1, 1):
        _block(kit, side * 22.5 - 6, side * 22.5 + 6, -5, 16, 2)
        kit.box("brick", (side * 11 - 0.6, 5, 13), (side * 11 + 0.6, 6.4, 17.2), solid=False)
    _tower(kit)
    _portico(kit)
    return kit


def steps() -> Kit:
    """Six steps of 0.2 m, up to the terrace in front of the school."""
    kit = Kit("school_steps")
    for step in range(6):
        kit.box("stone", (-6, step / 2, step / 5), (6, 3, (step + 1) / 5))
    kit.box("stone", (-16.5, 3, 0), (16.5, 7, TERRACE))
    for side in (-1, 1):
        kit.box("stone", (side * 6.4 - 0.4, -0.2, 0), (side * 6.4 + 0.4, 3, 1.5))
        kit.box("green", (side * 11.6 - 4.7, 1.7, 0), (side * 11.6 + 4.7, 2.9, 1.5))
    return kit


def dormitory() -> Kit:
    kit = Kit("dormitory")
    _block(kit, -10.5, 10.5, 0, 11, 2)
    kit.box("stone", (-1.5, -0.5, 0), (1.5, 0, 4.4))
    kit.panel("door", (0, -0.53, 0), 2, 2.7)
    return kit


def stand() -> Kit:
    """Seats that rise by steps, with a ramp up one side."""
    kit = Kit("stand")
    for row in range(5):
        kit.box("planks", (-9, row * 0.9, row * 0.4), (9, 5.5, (row + 1) * 0.4))
    kit.face("planks", [(9, -1, 0), (11, -1, 0), (11, 5.5, 2), (9, 5.5, 2)], solid=True)
    return kit


def _room(kit: Kit, low: tuple[float, float], high: tuple[float, float]) -> None:
    kit.floor("tiles", low, high, 0, 1.6)
    kit.block((*low, -0.5), (*high, 0))
    (left, near), (right, far) = low, high
    kit.face("plaster", [(left, far, 4), (right, far, 4), (right, near, 4), (left, near, 4)])


def _wall(kit: Kit, low: tuple[float, float], high: tuple[float, float]) -> None:
    kit.box("planks", (*low, 0), (*high, 1.1), solid=False)
    kit.box("plaster", (*low, 1.1), (*high, 4), solid=False)
    kit.block((*low, 0), (*high, 4))


def hall() -> Kit:
    """24 by 12 m, about its middle, with a side room to the north."""
    kit = Kit("hall")
    _room(kit, (-12, -6), (12, 6))
    _room(kit, (-4, 6), (4, 14))
    _wall(kit, (-12.4, -6.4), (12.4, -6))
    _wall(kit, (-4.4, 14), (4.4, 14.4))
    kit.box("plaster", (-1, 6, 2.5), (1, 6.4, 4))
    for side in (-1, 1):
        _wall(kit, (side * 12.2 - 0.2, -6), (side * 12.2 + 0.2, 6))
        _wall(kit, (side * 4.2 - 0.2, 6.4), (side * 4.2 + 0.2, 14))
        _wall(kit, (side * 6.7 - 5.7, 6), (side * 6.7 + 5.7, 6.4))
        kit.panel("banner", (side * 2.4, 5.95, 1.4), 1, 2.4)
        kit.panel("window", (side * 1.8, 13.97, 1.3), 1.4, 2.1)
    for x in range(-9, 10, 6):
        kit.box("planks", (x - 0.2, -6, 3.7), (x + 0.2, 6, 4), solid=False)
    for y in (-3, 0, 3):
        kit.panel("window", (11.97, y, 1.3), 1.4, 2.1, -90)
    kit.panel("door", (-11.97, 0, 0), 2.4, 2.8, 90)
    kit.panel("clock", (0, 5.96, 2.75), 0.9, 0.9)
    return kit

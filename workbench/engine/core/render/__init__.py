"""The software renderer. Importing it imports numba."""

from workbench.engine.core.render.batch import Batch, Placed
from workbench.engine.core.render.camera import Camera
from workbench.engine.core.render.overlay import blit, write
from workbench.engine.core.render.renderer import Atmosphere, Renderer, portrait, still

__all__ = [
    "Atmosphere",
    "Batch",
    "Camera",
    "Placed",
    "Renderer",
    "blit",
    "portrait",
    "still",
    "write",
]

"""A window that shows frames and reads the keyboard and the mouse."""

import os
import sys
from collections.abc import Iterator, Mapping

from workbench.engine.core.errors import EngineError
from workbench.engine.core.inputs import FRAMES_A_SECOND, Controls
from workbench.engine.core.texture import Pixels

os.environ.setdefault("PYGAME_HIDE_SUPPORT_PROMPT", "1")
import pygame

_DEGREES_A_MOUSE_STEP = 0.12
_KEY_TURN = 120.0
_SCREENLESS_DRIVERS = ("offscreen", "dummy")
_DISPLAY_VARIABLES = ("DISPLAY", "WAYLAND_DISPLAY", "SDL_VIDEODRIVER")


class Window:
    """Iterating gives each frame's controls, 30 a second, until it is closed or Esc is pressed.

    `keys` maps pygame's key names (`w`, `left shift`) and `mouse 1` to `mouse 3` onto buttons.
    Arrow keys that it leaves free turn the view, as the mouse does with `mouse_look`.
    """

    def __init__(
        self,
        title: str,
        size: tuple[int, int],
        keys: Mapping[str, str],
        *,
        scale: int = 3,
        mouse_look: bool = True,
    ) -> None:
        self._keys = keys
        self._mouse_look = mouse_look
        try:
            # Probing for a display that nothing names makes SDL's libraries print errors.
            if sys.platform == "linux" and not any(map(os.environ.get, _DISPLAY_VARIABLES)):
                raise pygame.error("there is no screen")
            pygame.display.init()
            driver = pygame.display.get_driver()
            if driver in _SCREENLESS_DRIVERS and os.environ.get("SDL_VIDEODRIVER") != driver:
                raise pygame.error("there is no screen")
            pygame.display.set_mode((size[0] * scale, size[1] * scale), pygame.RESIZABLE)
        except pygame.error as error:
            raise EngineError(f"cannot open a window: {error}; --inputs runs without") from None
        pygame.display.set_caption(title)
        pygame.mouse.set_visible(not mouse_look)
        pygame.event.set_grab(mouse_look)

    def __enter__(self) -> "Window":
        return self

    def __exit__(self, *_: object) -> None:
        pygame.display.quit()

    def __iter__(self) -> Iterator[Controls]:
        clock = pygame.time.Clock()
        held: set[str] = set()
        while True:
            # A key that goes down and up between two frames still counts for one.
            tapped, moved_x, moved_y = set(), 0, 0
            for event in pygame.event.get():
                if event.type in (pygame.KEYDOWN, pygame.MOUSEBUTTONDOWN):
                    tapped.add(_name(event))
                    held.add(_name(event))
                elif event.type in (pygame.KEYUP, pygame.MOUSEBUTTONUP):
                    held.discard(_name(event))
                elif event.type == pygame.MOUSEMOTION and self._mouse_look:
                    moved_x, moved_y = moved_x + event.rel[0], moved_y + event.rel[1]
                if event.type == pygame.QUIT or "escape" in tapped - self._keys.keys():
                    return
            yield self._controls(held | tapped, moved_x, moved_y)
            clock.tick(FRAMES_A_SECOND)

    def _controls(self, down: set[str], moved_x: int, moved_y: int) -> Controls:
        free = down - self._keys.keys()
        speed = _DEGREES_A_MOUSE_STEP * FRAMES_A_SECOND
        axes = {
            "turn": _KEY_TURN * (("left" in free) - ("right" in free)) - moved_x * speed,
            "pitch": _KEY_TURN / 2 * (("up" in free) - ("down" in free)) - moved_y * speed,
        }
        buttons = frozenset(self._keys[key] for key in down - free)
        return Controls(buttons, {name: round(value, 1) for name, value in axes.items() if value})

    def show(self, frame: Pixels) -> None:
        screen = pygame.display.get_surface()
        assert screen is not None
        picture = pygame.image.frombuffer(frame.tobytes(), frame.shape[1::-1], "RGBX").convert()
        fitted = picture.get_rect().fit(screen.get_rect())
        if fitted.size == screen.get_size():
            pygame.transform.scale(picture, fitted.size, screen)
        else:
            screen.fill("black")
            screen.blit(pygame.transform.scale(picture, fitted.size), fitted)
        pygame.display.flip()


def _name(event: pygame.event.Event) -> str:
    return pygame.key.name(event.key) if "key" in event.dict else f"mouse {event.button}"

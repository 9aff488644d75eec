"""The menus in a window."""

from workbench.engine.core.inputs import FRAMES_A_SECOND
from workbench.engine.core.window import Window
from workbench.engine.thug.frontend.game import Game
from workbench.engine.thug.frontend.picture import Painter
from workbench.engine.thug.frontend.screen import HEIGHT, WIDTH
from workbench.engine.thug.script.machine import FRAMES_PER_SECOND

KEYS = {key: key for key in ("up", "down", "left", "right")} | {
    "return": "choose",
    "space": "choose",
    "backspace": "back",
}


def play(game: Game) -> None:
    painter = Painter(game)
    held: frozenset[str] = frozenset()
    title = game.data.profile.title
    with Window(title, (WIDTH, HEIGHT), KEYS, scale=2, mouse_look=False) as window:
        for controls in window:
            for button in sorted(controls.buttons - held):
                game.press(button)
            held = controls.buttons
            game.advance(FRAMES_PER_SECOND // FRAMES_A_SECOND)
            window.show(painter.draw())

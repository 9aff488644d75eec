"""What scripts ask to have in memory. Everything loads at once, so only existence can fail."""

from __future__ import annotations

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from workbench.engine.bully.game.game import Game
    from workbench.engine.bully.script.threads import Script


class Resources:
    def __init__(self, game: Game) -> None:
        self._game = game
        self._holders: dict[str, set[Script | None]] = {}
        self.streamed_trees: list[str] = []
        self.streamed_scripts: set[str] = set()

    def request_model(self, model: int) -> bool:
        return bool(self._game.files.model_name(model))

    def hold_group(self, name: str, holder: Script | None) -> None:
        if self._game.files.has_animation_group(name):
            self._holders.setdefault(name.lower(), set()).add(holder)

    def release_group(self, name: str, holder: Script | None) -> None:
        self._holders.get(name.lower(), set()).discard(holder)

    def has_group(self, name: str) -> bool:
        return bool(self._holders.get(name.lower()))

    def release_all(self, holder: Script) -> None:
        for holders in self._holders.values():
            holders.discard(holder)

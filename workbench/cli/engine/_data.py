"""Options and steps that the engine commands share."""

import math
import re
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from workbench.errors import WorkbenchError

if TYPE_CHECKING:
    from workbench.engine.core.formats import Asset, Format
    from workbench.engine.core.locate import Locator
    from workbench.engine.core.mesh import Model
    from workbench.engine.core.texture import Texture

LONGEST_SIDE = 4096

data_option = click.option(
    "--data",
    type=click.Path(path_type=Path),
    metavar="DIR",
    help="The game's folder, which is only read. Default: BULLY_DATA, or else the demo.",
)
game_option = click.option(
    "--game", metavar="NAME", help="bully, thug1 or thug2, where the files do not tell."
)


class Number(click.FloatRange):
    """click's own range lets NaN through."""

    def convert(
        self, value: Any, param: click.Parameter | None, ctx: click.Context | None
    ) -> float:
        number = float(super().convert(value, param, ctx))
        if math.isnan(number):
            self.fail(f"{value} is not a number", param, ctx)
        return number


def picture_size(text: str) -> tuple[int, int]:
    match = re.fullmatch(r"\s*([0-9]{1,5})\s*[xX\u00d7*,]\s*([0-9]{1,5})\s*", text)
    if not match or not all(0 < int(side) <= LONGEST_SIDE for side in match.groups()):
        raise click.BadParameter(f"{text} is not a size such as 800x480, up to {LONGEST_SIDE}")
    return int(match[1]), int(match[2])


def png_path(text: str) -> Path:
    if not text.lower().endswith(".png"):
        raise click.BadParameter(f"{text} does not end in .png")
    return Path(text)


hour_option = click.option(
    "--hour", type=Number(0, 24), default=12, show_default=True, help="The time of day."
)


def visual(
    locator: "Locator", target: str, *, exported: bool = False
) -> "Model | Sequence[Texture]":
    """The model or the pictures of a file, or a model by the game's own name for it."""
    asset = locator.on_disk(target)
    if asset is None:
        installation = locator.installation()
        named = installation.game.named_model
        if named and (model := named(installation.folder, target)) and model.meshes:
            return model
        asset = locator.in_game(target, installation)
    if asset is None:
        raise locator.not_found(target)
    found = locator.attempt(asset, lambda known: _visual(asset, known, exported))
    if not getattr(found, "meshes", found):
        raise WorkbenchError(f"{asset.name}: holds nothing visible")
    return found


def _visual(asset: "Asset", known: "Format", exported: bool) -> "Model | Sequence[Texture]":
    from workbench.engine.core.errors import EngineError

    load = (known.exported_model if exported else None) or known.model or known.textures
    if load is None:
        raise EngineError(f"{asset.name}: holds neither a model nor pictures")
    return load(asset)

"""Options that the engine commands share."""

from pathlib import Path

import click

data_option = click.option(
    "--data",
    type=click.Path(path_type=Path),
    metavar="DIR",
    help="The game's folder, which is only read. Default: BULLY_DATA, or else the demo.",
)

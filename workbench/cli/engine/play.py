from pathlib import Path
from typing import TYPE_CHECKING

import click

from workbench.cli.engine._data import data_option
from workbench.cli.engine._mission import conclude, recorded_frames, reported_game, seconds_option
from workbench.cli.engine._todo import strict_option
from workbench.cli.options import target_option
from workbench.cli.output import emit, json_option
from workbench.errors import WorkbenchError

if TYPE_CHECKING:
    from workbench.engine.bully.game.files import GameFiles


@click.command("play")
@click.argument("mission", required=False)
@click.option(
    "--inputs",
    type=click.Path(dir_okay=False, path_type=Path),
    metavar="FILE",
    help="What the player does. Without it, nothing.",
)
@click.option("--recorded", is_flag=True, help="Use the inputs that come with a demo mission.")
@seconds_option("Give up after this much game time. Default: 120 s after the inputs end.")
@strict_option
@click.option("--trace", is_flag=True, help="Also print each action node that a controller enters.")
@click.option("--list", "list_missions", is_flag=True, help="List the missions instead.")
@data_option
@target_option
@json_option
def command(
    mission: str | None,
    inputs: Path | None,
    recorded: bool,
    seconds: float | None,
    strict: bool,
    trace: bool,
    list_missions: bool,
    data: Path | None,
    as_json: bool,
) -> None:
    """Run a Bully mission without a screen. The exit status is 0 only if it is passed."""
    from workbench.engine.bully import demo_missions
    from workbench.engine.bully.data import GameData
    from workbench.engine.bully.game.files import GameFiles
    from workbench.engine.bully.game.session import Session

    if list_missions:
        _list(GameFiles(GameData.open(data)), as_json)
        return
    if mission is None:
        raise click.UsageError("give a MISSION; --list names them")
    if recorded:
        if inputs is not None:
            raise click.UsageError("give --inputs or --recorded, not both")
        if mission.lower() not in demo_missions.NAMES:
            raise WorkbenchError(f"{mission}: only {', '.join(demo_missions.NAMES)} are recorded")
        inputs = demo_missions.recording(mission)
    frames = recorded_frames(inputs, seconds)
    with reported_game(GameFiles(GameData.open(data)), strict, as_json) as game:
        game.traces_nodes = trace
        session = Session(game, mission)
        session.play(frames)
    conclude(session)


def _list(files: "GameFiles", as_json: bool) -> None:
    from workbench.engine.bully.game.game import Game

    with Game(files) as game:
        rows = [
            {
                "index": mission.index,
                "name": mission.name,
                "script": mission.data.script,
                "title": mission.data.working_title,
            }
            for mission in game.missions.bank.missions
        ]
    emit(rows, ("index", "name", "script", "title"), as_json, "no missions")

"""A game without scripts, in which the player tries one tree."""

from workbench.engine.bully.game.game import Game
from workbench.engine.bully.game.objectives import Goal, Objective
from workbench.engine.core.errors import EngineError

_PLAYER_AT, _OPPONENT_AT = (0.0, 0.0, 0.0), (0.0, 1.2, 0.0)
_FACING_SOUTH = 3.14159


def set_scene(game: Game, file: str, path: str | None, as_ai: bool, opponent: str | None) -> None:
    """`path` is from the file's root, or from `/Global`."""
    top = game.trees.load(file)
    root = game.trees.find(path if path[0] in "/\\" else f"./{path}", top) if path else top
    if root is None:
        raise EngineError(f"{file}: has no node {path}")
    game.stage.enter_area(0, _PLAYER_AT)
    player = game.peds.create_player(_PLAYER_AT)
    if player is None:
        raise EngineError(f"{game.files.label}: model 0 is not a ped")
    (player.ai if as_ai else player.action).set_root(root)
    if not as_ai:
        player.own_tree = root
    if opponent is not None:
        model = int(opponent) if opponent.isdecimal() else game.files.model_id(opponent)
        other = game.peds.create(model, _OPPONENT_AT, _FACING_SOUTH)
        if other is None:
            raise EngineError(f"{game.files.label}: has no ped model {opponent}")
        other.objectives.add(Objective(Goal.ATTACK, other=player, style=3))
    game.traces_nodes = True

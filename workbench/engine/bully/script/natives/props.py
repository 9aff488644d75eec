"""Animated props, placed objects and pickups."""

import math

from workbench.engine.bully.game.game import Game
from workbench.engine.bully.game.geometry import in_square
from workbench.engine.bully.game.places import Trigger
from workbench.engine.bully.game.props import Prop
from workbench.engine.bully.script.binding import (
    Model,
    Name,
    native,
    read_float,
    read_int,
    read_model,
    read_name,
)
from workbench.engine.bully.script.natives.peds import OBJECT_KIND, PROP_KIND, entity
from workbench.engine.bully.script.natives.resources import play_node
from workbench.engine.lua import Value, to_text

_NOBODY = -1


def _props_meant(game: Game, words: list[Value]) -> list[Prop]:
    """By a trigger or a hash, or by a model, a place and a range."""
    if len(words) < 5:
        name = read_name(game, words[0]) if words else None
        return [prop for prop in game.props.all.values() if prop.hash == name]
    model, (*place, reach) = read_model(game, words[0]), map(read_float, words[1:5])
    props = game.props.all.values()
    return [p for p in props if p.model == model and math.dist(p.position, place) <= reach]


@native("PAnimSetActionNode")
def set_action_node(game: Game, *arguments: Value) -> None:
    if len(arguments) >= 3:
        *which, path, file = arguments
        for prop in _props_meant(game, which):
            play_node(prop.context, to_text(path) or "", to_text(file) or "")


@native("PAnimIsPlayingNode", otherwise=False)
def is_playing(game: Game, name: Name, path: str) -> bool:
    prop, node = game.props.named(name), game.trees.find(path)
    return prop is not None and node is not None and prop.context.controller.plays_node(node, True)


@native("PAnimExists", otherwise=False)
def exists(game: Game, trigger: Trigger) -> bool:
    return game.props.of_trigger(trigger) is not None


@native("PAnimRequest", otherwise=False)
def request(game: Game, trigger: Trigger) -> bool:
    """A prop whose model is not known can still be made, so a loaded trigger is enough."""
    return game.places.triggers.get(trigger.handle) is trigger


@native("PAnimCreate")
def create(game: Game, trigger: Trigger) -> tuple[int, int]:
    return game.props.create_for(trigger).handle, PROP_KIND


@native("PAnimOpenDoor")
def open_door(game: Game, door: Name) -> None:
    game.props.set_open(door, True)


@native("PAnimCloseDoor")
def close_door(game: Game, door: Name) -> None:
    game.props.set_open(door, False)


@native("PAnimDestroyedByPed")
def who_broke(game: Game, handle: int, *kind: Value) -> int:
    if kind:
        prop = entity(game, handle, read_int(kind[0]))
    else:
        trigger = game.places.triggers.get(handle)
        prop = game.props.of_trigger(trigger) if trigger else None
    return prop.broken_by if isinstance(prop, Prop) else _NOBODY


@native("ObjectNumProjectileImpacts", otherwise=0)
def count_impacts(game: Game, trigger: Trigger, model: int) -> int:
    return sum(shot == model and trigger.contains(at) for shot, at in game.projectiles.marks)


@native("ObjectFindInArea")
def find_objects(game: Game, x: float, y: float, z: float, half_side: float) -> tuple[int, ...]:
    props = (prop for prop in game.props.all.values() if prop.is_alive)
    found = [prop.handle for prop in props if in_square(prop.position, (x, y, z), half_side)]
    return bool(found), *found


@native("PickupCreateXYZ", otherwise=-1)
def create_pickup(game: Game, model: Model, x: float, y: float, z: float) -> int:
    return game.pickups.create(model, (x, y, z)).handle


@native("CreatePersistentEntity", otherwise=(-1, -1))
def place_object(
    game: Game, model: Model, x: float, y: float, z: float, degrees: float
) -> tuple[int, int]:
    return game.props.place(model, (x, y, z), math.radians(degrees)).handle, OBJECT_KIND


@native("DeletePersistentEntity")
def delete_object(game: Game, handle: int, kind: int) -> None:
    if isinstance(prop := entity(game, handle, kind), Prop):
        game.props.remove(prop)

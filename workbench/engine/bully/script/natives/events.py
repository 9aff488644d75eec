"""Event handlers. Anything but a function removes the handler."""

from workbench.engine.bully.game.actor import Actor
from workbench.engine.bully.game.events import Source
from workbench.engine.bully.game.game import Game
from workbench.engine.bully.game.places import Trigger
from workbench.engine.bully.script.binding import Name, native, read_int
from workbench.engine.bully.script.threads import Callback
from workbench.engine.lua import Value


@native("RegisterGlobalEventHandler")
def on_global(game: Game, event: int, handler: Callback | None, in_set: int = 0) -> None:
    game.events.register(Source.GLOBAL, 0, event, handler, in_set if handler else 0)


@native("RegisterPedEventHandler")
def on_ped(game: Game, ped: Actor, event: int, handler: Callback | None) -> None:
    game.events.register(Source.PED, ped.handle, event, handler)


@native("RegisterHashEventHandler")
def on_hash(game: Game, name: Name, event: int, handler: Callback | None) -> None:
    game.events.register(Source.HASH, name, event, handler)


@native("RegisterTriggerEventHandler")
def on_trigger(
    game: Game, trigger: Trigger, event: int, handler: Callback | None, *rest: Value
) -> None:
    in_set = 1 if not rest else read_int(rest[0]) if handler else 0
    game.events.register(Source.TRIGGER, trigger.handle, event, handler, in_set)


@native("RegisterPropEventHandler")
def on_prop(game: Game, trigger: Trigger, event: int, handler: Callback | None) -> None:
    if game.props.of_trigger(trigger):
        game.events.register(Source.PROP, trigger.handle, event, handler)


@native("SetNumberOfHandledHashEventObjects")
def size_hash_table(game: Game, objects: int) -> None:
    game.events.enlarge(Source.HASH, objects)


@native("SetNumberOfHandledTriggerEventObjects")
def size_trigger_table(game: Game, objects: int) -> None:
    game.events.enlarge(Source.TRIGGER, objects)


@native("SetNumberOfHandledPropEventObjects")
def size_prop_table(game: Game, objects: int) -> None:
    game.events.enlarge(Source.PROP, objects)


@native("SetNumberOfHandledPedEventObjects")
def size_ped_table(game: Game, objects: int) -> None:
    game.events.enlarge(Source.PED, objects)

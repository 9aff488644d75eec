"""Doors and breakable things: the props of triggers, and objects that scripts place."""

from __future__ import annotations

import math
import re
from dataclasses import dataclass
from itertools import count
from typing import TYPE_CHECKING

from workbench.engine.bully.actions.controller import Context
from workbench.engine.bully.game.constants import NO_MODEL, UNARMED
from workbench.engine.bully.game.events import PropEvent
from workbench.engine.bully.game.geometry import Vec, offset_by, sphere_contact
from workbench.engine.bully.hashes import name_hash

if TYPE_CHECKING:
    from workbench.engine.bully.game.actor import Actor
    from workbench.engine.bully.game.game import Game
    from workbench.engine.bully.game.pickups import Pickup
    from workbench.engine.bully.game.places import Trigger

_REACH = 1.8
_NAME_ENDING = re.compile(r"(\d+|_[^_\d]*)$")


@dataclass
class DoorState:
    locked: bool = False
    locked_to_peds: bool = False
    open: bool = False


class Prop:
    def __init__(
        self,
        game: Game,
        handle: int,
        name: str,
        model: int,
        position: Vec,
        heading: float,
        trigger: Trigger | None = None,
    ) -> None:
        self.game = game
        self.handle = handle
        self.name = name
        self.hash = name_hash(name)
        self.model = model
        self.position = position
        self.heading = heading
        self.trigger = trigger
        self.door = game.props.door(self.hash)
        self.context = Context(game, name, prop=self)
        self.hit_points, self.needs_weapon = game.files.toughness(model)
        self.exists = True
        self.broken = False
        self.broken_by = -1
        middle, self.radius = game.files.bounds(model)
        self.centre = offset_by(position, heading, middle)
        self.redraw()

    @property
    def is_alive(self) -> bool:
        return self.exists and not self.broken

    def redraw(self) -> None:
        """An open door, like a broken window, is simply gone."""
        if self.is_alive and not self.door.open:
            self.game.stage.show(self, self.model, self.position, self.heading, solid=True)
        else:
            self.game.stage.hide(self)

    def contact(self, start: Vec, end: Vec, radius: float) -> float | None:
        return sphere_contact(start, end, self.centre, self.radius + radius)

    def damage(self, amount: float, attacker: Actor, weapon: int) -> None:
        if self.hit_points is None or self.broken or (self.needs_weapon and weapon == UNARMED):
            return
        self.hit_points -= amount
        if self.hit_points > 0:
            return
        self.broken, self.broken_by = True, attacker.handle
        self.redraw()
        self.game.log("broken", self.name)
        self.game.events.object_broken(self.hash, self.handle)
        self.announce(PropEvent.BROKEN)

    def announce(self, event: PropEvent) -> None:
        if self.trigger is not None:
            self.game.events.prop_changed(event, self.hash, self.trigger)

    def use(self, ped: Actor) -> None:
        if self.door.locked or (self.door.locked_to_peds and not ped.is_player):
            return
        self.announce(PropEvent.USED)
        arrival = self.game.places.pushed_doors.get(self.trigger.handle) if self.trigger else None
        if arrival is None:
            self.game.props.set_open(self.hash, True)
        elif ped.is_player:
            self.game.areas.pushed_door = arrival


class Props:
    def __init__(self, game: Game) -> None:
        self._game = game
        self._handles = count(1)
        self._doors: dict[int, DoorState] = {}
        self.all: dict[int, Prop] = {}

    def door(self, name: int) -> DoorState:
        """By the hash of its name, whether or not it has a trigger."""
        return self._doors.setdefault(name, DoorState())

    def set_open(self, name: int, is_open: bool) -> None:
        if self.door(name).open == is_open:
            return
        self.door(name).open = is_open
        for prop in [prop for prop in self.all.values() if prop.hash == name]:
            prop.redraw()
            self._game.log("door", f"{prop.name} {'opens' if is_open else 'closes'}")
            prop.announce(PropEvent.OPENED if is_open else PropEvent.CLOSED)

    def model_of(self, trigger: Trigger) -> int:
        """The keywords that name a trigger's model are not known, so its name has to do:
        `tschool_BusWindow01` takes the model `tschool_BusWindow`."""
        name, shorter = "", trigger.name
        while shorter != name:
            name, shorter = shorter, _NAME_ENDING.sub("", shorter)
            if (model := self._game.files.model_id(name)) != NO_MODEL:
                return model
        return NO_MODEL

    def of_trigger(self, trigger: Trigger) -> Prop | None:
        return next((prop for prop in self.all.values() if prop.trigger is trigger), None)

    def named(self, name: int) -> Prop | None:
        return next((prop for prop in self.all.values() if prop.hash == name), None)

    def create_for(self, trigger: Trigger) -> Prop:
        model, heading = self.model_of(trigger), math.radians(trigger.volume.yaw)
        return self.of_trigger(trigger) or self._add(
            trigger.name, model, trigger.position, heading, trigger
        )

    def place(self, model: int, position: Vec, heading: float) -> Prop:
        prop = self._add(self._game.files.model_name(model), model, position, heading, None)
        self._game.events.object_created(prop.hash, prop.handle)
        return prop

    def _add(self, name: str, model: int, at: Vec, heading: float, trigger: Trigger | None) -> Prop:
        prop = Prop(self._game, next(self._handles), name, model, at, heading, trigger)
        self.all[prop.handle] = prop
        return prop

    def remove(self, prop: Prop) -> None:
        prop.exists = False
        prop.redraw()
        prop.context.controller.stop()
        self.all.pop(prop.handle, None)
        if prop.trigger is not None and prop.trigger.volume.mission_specific:
            self._doors.pop(prop.hash, None)

    def match_triggers(self) -> None:
        """Drop the props of unloaded triggers; make those of doors and of the world's triggers."""
        places = self._game.places
        for prop in list(self.all.values()):
            if prop.trigger is not None and places.triggers.get(prop.trigger.handle) is None:
                self.remove(prop)
        made = {prop.trigger for prop in self.all.values()}
        for trigger in places.triggers:
            if trigger not in made and (
                trigger.handle in places.pushed_doors
                or (not trigger.volume.mission_specific and self.model_of(trigger) != NO_MODEL)
            ):
                self.create_for(trigger)

    def breakable(self) -> list[Prop]:
        return [p for p in self.all.values() if p.hit_points is not None and not p.broken]

    def within_reach(self, ped: Actor) -> Prop | Pickup | None:
        doors = [
            prop
            for prop in self.all.values()
            if prop.trigger is not None and prop.hit_points is None and not prop.door.open
        ]
        things: list[Prop | Pickup] = [*doors, *self._game.pickups.all.values()]
        near = [thing for thing in things if math.dist(thing.position, ped.position) <= _REACH]
        return min(near, key=lambda thing: math.dist(thing.position, ped.position), default=None)

    def update(self, dt: float) -> None:
        for prop in [prop for prop in self.all.values() if prop.context.controller.node]:
            prop.context.controller.update(dt)

"""Scripts' event handlers, and the order in which an occurrence calls them."""

from __future__ import annotations

from enum import Enum
from typing import TYPE_CHECKING

from workbench.engine.lua import LightUserdata

if TYPE_CHECKING:
    from workbench.engine.bully.game.actor import Actor
    from workbench.engine.bully.game.places import Trigger
    from workbench.engine.bully.script.threads import Callback

SETS = (0, 1)
_OBJECTS_AT_FIRST = 10


class Source(Enum):
    GLOBAL = "global"
    PED = "ped"
    HASH = "hash"
    TRIGGER = "trigger"
    PROP = "prop"


class PropEvent(Enum):
    """The number of the hash event; that of the prop event is four less."""

    BROKEN = 4
    USED = 5
    OPENED = 6
    CLOSED = 7


class Events:
    def __init__(self) -> None:
        self._handlers: dict[tuple[Source, int, int, int], Callback] = {}
        self._capacities = dict.fromkeys(Source, _OBJECTS_AT_FIRST)

    def enlarge(self, source: Source, objects: int) -> None:
        self._capacities[source] = max(objects, _OBJECTS_AT_FIRST)

    def register(
        self, source: Source, subject: int, event: int, handler: Callback | None, in_set: int = 0
    ) -> None:
        """One handler for each object and event. A full table takes no further object."""
        key = (source, subject, event, in_set)
        self._handlers = {
            k: kept for k, kept in self._handlers.items() if kept.is_live and k != key
        }
        others = {k[1] for k in self._handlers if k[0] is source} - {subject}
        if handler is not None and len(others) < self._capacities[source]:
            self._handlers[key] = handler

    def _call(self, source: Source, subject: int, event: int, *arguments: object) -> None:
        for in_set in SETS:
            if handler := self._handlers.get((source, subject, event, in_set)):
                handler(*arguments)

    def ped_hit(self, victim: Actor, attacker: Actor | None) -> None:
        arguments = (victim.handle, -1 if attacker is None else attacker.handle)
        self._call(Source.GLOBAL, 0, 7, *arguments)
        self._call(Source.PED, victim.handle, 0, *arguments)

    def trigger_crossed(self, trigger: Trigger, ped: Actor, entered: bool) -> None:
        events = ((4, 1), (5, 4)) if ped.is_player else ((2, 0), (3, 3))
        global_event, own_event = events[not entered]
        self._call(Source.GLOBAL, 0, global_event, trigger.handle, ped.handle)
        self._call(Source.TRIGGER, trigger.handle, own_event, trigger.handle, ped.handle)

    def object_created(self, name: int, handle: int) -> None:
        self._call(Source.HASH, name, 0, LightUserdata(name), handle)
        self._call(Source.GLOBAL, 0, 0, LightUserdata(name), handle)

    def object_broken(self, name: int, handle: int) -> None:
        self._call(Source.GLOBAL, 0, 1, LightUserdata(name), handle)
        self._call(Source.HASH, name, 3, LightUserdata(name), handle)

    def prop_changed(self, event: PropEvent, name: int, trigger: Trigger) -> None:
        arguments = (LightUserdata(name), trigger.handle)
        self._call(Source.HASH, name, event.value, *arguments)
        self._call(Source.PROP, trigger.handle, event.value - PropEvent.BROKEN.value, *arguments)

    def ped_spoke(self, ped: Actor, event: str, line: int) -> None:
        self._call(Source.GLOBAL, 0, 8, ped.handle, event, line, 0)

"""A ped as scripts and action trees see it. Its body in the world belongs to the stage."""

from __future__ import annotations

import math
from collections import deque
from dataclasses import dataclass
from typing import TYPE_CHECKING

from workbench.engine.bully.actions.controller import Context
from workbench.engine.bully.game.constants import NEUTRAL, PLAYER_FACTION, UNARMED, Stat
from workbench.engine.bully.game.geometry import Vec, flat_distance, turned_towards
from workbench.engine.bully.game.intent import Intent
from workbench.engine.bully.game.objectives import Objective, Objectives
from workbench.engine.bully.game.social import SocialActions
from workbench.engine.bully.game.weapons import Weapons

if TYPE_CHECKING:
    from workbench.engine.bully.actions.tree import Node
    from workbench.engine.bully.game.files import PedKind
    from workbench.engine.bully.game.game import Game
    from workbench.engine.bully.game.pickups import Pickup
    from workbench.engine.bully.game.places import Interest, Trigger
    from workbench.engine.bully.game.props import Prop
    from workbench.engine.bully.script.threads import Callback, Script

_ELBOW_ROOM = 0.6
_FOOTPRINT_SPACING = 1.0
_TURN_RATE = 5.0
_SPRINTING_INTENT = 1.05
_SPRINT_PER_SECOND = 10.0
"""Spent while sprinting and regained otherwise. The game's rate is not known."""


@dataclass
class HitRecord:
    attacker: Actor | None = None
    damage: float = 0.0
    flag: int = 0
    weapon: int = UNARMED
    at: float | None = None
    gap: float = -1.0
    threshold: float = -1.0


@dataclass
class Attack:
    phase: int = 0
    deadline: float = 0.0
    last: float | None = None
    ever_started: bool = False


@dataclass(frozen=True)
class Stimulus:
    kind: int
    at: float


class Actor:
    def __init__(
        self, game: Game, handle: int, kind: PedKind, position: Vec, heading: float
    ) -> None:
        self.game = game
        self.handle = handle
        self.kind = kind
        self.is_player = kind.faction == PLAYER_FACTION
        self.stats = list(kind.stats)
        self.seed = game.random.next()
        self.flags: set[int] = set()
        self.owner: Script | None = None
        """The script that made it. An ambient ped has none."""
        self.exists = True
        self.money = 0
        self.punishment = 0
        self._luck = (-1, 0.0)

        self.position = position
        self.heading = heading
        self.velocity = (0.0, 0.0)
        self.turning_to: float | None = None
        self.slowed = 1.0
        self.sprint = float(self.stat(Stat.SPRINT))
        self.tireless = False
        self.tether: Trigger | None = None
        self.triggers: list[Trigger] = []
        self.footprints: deque[Vec] = deque([position], maxlen=32)
        self.blocked = False
        self.detour = self.detour_until = 0.0
        self.waypoint: Vec | None = None
        self.arrival_radius = 1.0
        self.path_order: Objective | None = None
        """The latest, until it is finished, even while other orders replace it."""

        self.health = self.max_health = self.health_mark = float(self.stat(Stat.HEALTH))
        self.min_health = 0.0
        self.dead = False
        self.hit = HitRecord()
        self.attack = Attack()
        self.humiliation = -1
        self.when_lost: Callback | None = None
        self.mission_critical = False

        self.target: Actor | None = None
        self.target_locked = False
        self.target_seen_at = 0.0
        self.objective_target: Actor | None = None
        self.look_target: Actor | Prop | None = None
        self.look_locked = False
        self.aggressor: Actor | None = None
        self.aggressor_at = 0.0
        self.focus: Actor | None = None
        self.partner: Actor | None = None
        self.leader: Actor | None = None
        self.prop_in_use: Prop | Pickup | None = None
        self.zone: int | None = None
        self.allowed_zones = (True, True, True)
        self.attack_rights: Actor | None = None
        self.attack_rights_until = 0.0
        self.saw_player_since: float | None = None
        self.sightings: dict[int, tuple[int, bool]] = {}
        self.ignores_stimuli = False
        self.stimulus: Stimulus | None = None
        self.interest: Interest | None = None
        self.fighting_system = 0
        self.social = SocialActions()

        self.weapons = Weapons(game)
        self.accessories: dict[int, int] = {}
        self.intent = Intent(game)
        self.objectives = Objectives(self)
        self.pad: int | None = None
        self.action_timer = 0.0
        self.own_tree: Node | None = None
        self.action = Context(game, f"{kind.name}:{handle}", self)
        self.ai = Context(game, f"{kind.name}:{handle} ai", self)

    @property
    def is_alive(self) -> bool:
        return self.exists and not self.dead

    @property
    def health_fraction(self) -> float:
        return self.health / self.max_health if self.max_health > 0 else 0

    def stat(self, column: int) -> int:
        return self.stats[column] if 0 <= column < len(self.stats) else 0

    def set_flag(self, flag: int, value: bool) -> None:
        (self.flags.add if value else self.flags.discard)(flag)

    def luck(self) -> float:
        """A random value of its own, new in each frame."""
        if self._luck[0] != self.game.frame:
            self._luck = (self.game.frame, self.game.random.fraction())
        return self._luck[1]

    def seconds_since_hit(self) -> float:
        return -1 if self.hit.at is None else self.game.seconds - self.hit.at

    def other(self, target_kind: int) -> Actor | None:
        return {0: self.target, 1: self.partner, 7: self.aggressor}.get(target_kind)

    def lock_target(self, other: Actor | None) -> None:
        self.target, self.target_locked = other, other is not None
        if self.is_player:
            self.look_target = other

    def set_aggressor(self, other: Actor) -> None:
        self.aggressor, self.aggressor_at = other, self.game.seconds

    def has_fight_token(self) -> bool:
        """How the game deals tokens is not known. Here the innermost ring has them."""
        return self.target is not None and self.zone == 0

    def attitude_to(self, other: Actor) -> int:
        return self.game.attitudes.get((self.kind.faction, other.kind.faction), NEUTRAL)

    def followers(self) -> list[Actor]:
        return [other for other in self.game.peds if other.leader is self]

    def group_size(self) -> int:
        followers = (self.leader or self).followers()
        return len(followers) + 1 if followers else 0

    def forget(self, other: Actor) -> None:
        """Drop every link to a ped that has left the game."""
        links = ("target", "objective_target", "look_target", "aggressor", "focus", "partner")
        for link in (*links, "leader"):
            if getattr(self, link) is other:
                setattr(self, link, None)
        if self.hit.attacker is other:
            self.hit.attacker = None

    def teleport(self, position: Vec, heading: float | None = None) -> None:
        self.position = self.game.stage.grounded(position)
        if heading is not None:
            self.heading, self.turning_to = heading, None
        self.footprints = deque([self.position], self.footprints.maxlen)
        self.waypoint = None

    def turn_to(self, heading: float) -> None:
        self.turning_to = heading

    def slide(self, dx: float, dy: float) -> None:
        """Move as far as walls, and its tether, allow."""
        moved = self.game.stage.move(self, dx, dy)
        tether = self.tether
        if tether is None or tether.contains(moved) or not tether.contains(self.position):
            self.position = moved

    def walk(self, direction: float, speed: float, dt: float) -> None:
        start = self.position
        dx, dy = -math.sin(direction) * speed * dt, math.cos(direction) * speed * dt
        for other in self.game.peds:
            away_x, away_y = start[0] + dx - other.position[0], start[1] + dy - other.position[1]
            gap = math.hypot(away_x, away_y)
            if 0 < gap < _ELBOW_ROOM and self._collides_with(other):
                push = min(_ELBOW_ROOM - gap, speed * dt) / gap
                dx, dy = dx + away_x * push, dy + away_y * push
        self.slide(dx, dy)
        self.turning_to = None
        self.velocity = (self.position[0] - start[0]) / dt, (self.position[1] - start[1]) / dt
        self.blocked = math.hypot(*self.velocity) < speed * 0.3
        if flat_distance(self.position, self.footprints[-1]) >= _FOOTPRINT_SPACING:
            self.footprints.append(self.position)

    def _collides_with(self, other: Actor) -> bool:
        level = abs(other.position[2] - self.position[2]) < 1.5
        return level and other is not self and other is not self.partner and not other.dead

    def think(self, dt: float) -> None:
        self.intent.age()
        if self.dead:
            self.intent.clear()
            return
        self.ai.step(dt)
        self._spend_sprint(dt)
        if 0 < self.health < self.max_health:
            regained = self.stat(Stat.REGENERATION) / 100 * dt
            self.health = min(self.health + regained, self.max_health)

    def _spend_sprint(self, dt: float) -> None:
        reserve = self.stat(Stat.SPRINT)
        if self.intent.speed <= _SPRINTING_INTENT or self.tireless:
            self.sprint = min(self.sprint + _SPRINT_PER_SECOND * dt, reserve)
        else:
            self.sprint = max(self.sprint - _SPRINT_PER_SECOND * dt, 0)

    def act(self, dt: float) -> None:
        self.velocity, self.blocked = (0.0, 0.0), False
        self.action.step(dt)
        if self.turning_to is not None:
            self.heading = turned_towards(self.heading, self.turning_to, _TURN_RATE * dt)

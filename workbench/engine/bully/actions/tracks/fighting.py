"""How the AI picks a target and keeps its place round it."""

import math
from enum import Enum, auto

from workbench.engine.bully.actions.classes import PedTrack, ped_action
from workbench.engine.bully.actions.fields import Flag
from workbench.engine.bully.game import combat, navigation, senses
from workbench.engine.bully.game.actor import Actor
from workbench.engine.bully.game.constants import PACES
from workbench.engine.bully.game.geometry import ahead, flat_distance, heading_to

_ATTACK_RIGHTS_SECONDS = 15
_RETRY_PERIOD = 8


@ped_action("TargetPlayer")
def target_player(ped: Actor) -> None:
    ped.lock_target(ped.game.player)


@ped_action("TargetClear", inferred=True)
def clear_target(ped: Actor) -> None:
    ped.lock_target(None)


@ped_action("TargetLock", lock=Flag(24))
def lock_look_target(ped: Actor, lock: bool) -> None:
    ped.look_locked = lock


@ped_action("TargetAttackRightsAcquire")
def acquire_attack_rights(ped: Actor) -> None:
    if ped.target is not None:
        ped.target.attack_rights = ped
        ped.target.attack_rights_until = ped.game.seconds + _ATTACK_RIGHTS_SECONDS


@ped_action("TargetAttackRightsRelease")
def release_attack_rights(ped: Actor) -> None:
    if ped.target is not None and ped.target.attack_rights is ped:
        ped.target.attack_rights, ped.target.attack_rights_until = None, 0


@ped_action("AttackTimerReset", inferred=True)
def reset_attack_timer(ped: Actor) -> None:
    ped.attack.last = ped.game.seconds


class ManageTargets(PedTrack, name="ManageTargets"):
    player = Flag(24)

    def start(self) -> None:
        if self.player:
            target_player(self.ped)

    def update(self, dt: float) -> bool:
        target = self.ped.target
        if target is not None and target.is_player:
            combat.assign_humiliation(self.ped)
        return target is not None


class _Circling(Enum):
    APPROACH = auto()
    GO = auto()
    WAIT = auto()
    RETURN = auto()


class CombatLoco(PedTrack, name="CombatLoco"):
    """Joins the nearest ring with room round the target, and shifts about within it."""

    hold = Flag(8, True)
    player = Flag(24)

    def start(self) -> None:
        if self.player:
            target_player(self.ped)
        self.seen_at = self.game.seconds
        self.enter(_Circling.APPROACH)
        self.join()

    def enter(self, state: _Circling) -> None:
        self.state, self.since = state, self.game.seconds

    def join(self) -> None:
        self.ped.zone = next((zone for zone in range(3) if combat.has_room(self.ped, zone)), None)

    def update(self, dt: float) -> bool:
        ped, target = self.ped, self.ped.target
        if self.context.is_due(_RETRY_PERIOD):
            self.join()
        if target is None or not target.is_alive or ped.zone is None:
            return False
        inner, outer = self.game.tuning.ai.radii(ped.zone)
        distance = flat_distance(ped.position, target.position)
        visible = senses.sees(ped, target)
        if visible:
            self.seen_at = self.game.seconds
        if distance > outer + 2 or self.game.seconds - self.seen_at > 1:
            self.state = _Circling.RETURN
        returning = self.state is _Circling.RETURN
        ped.intent.facing = None if returning else heading_to(ped.position, target.position)
        if not returning:
            self.circle(target, inner, outer)
        elif distance <= outer + 1 and (visible or senses.line_is_clear(ped, target)):
            self.seen_at = self.game.seconds
            self.enter(_Circling.APPROACH)
        else:
            nearness = 1 - min(max((distance**2 - 1.5) * 0.04, 0), 1)
            navigation.trail(ped, target, PACES[3] - nearness**8, inner)
        return True

    def circle(self, target: Actor, inner: float, outer: float) -> None:
        ped, random, waited = self.ped, self.game.random, self.game.seconds - self.since
        if self.state is _Circling.APPROACH:
            swing = math.pi / 8 * (1 + 2 * random.fraction()) * (1 if random.next() & 1 else -1)
            self.bearing = heading_to(target.position, ped.position) + swing
            self.radius = inner + (outer - inner) * random.fraction()
            self.enter(_Circling.GO)
        elif self.state is _Circling.GO:
            place = ahead(target.position, self.bearing, self.radius)
            if navigation.steer(ped, place, PACES[3], 0.3):
                self.enter(_Circling.WAIT)
            elif waited > 10 or ped.blocked:
                self.enter(_Circling.APPROACH)
        elif waited >= 0.3:
            self.enter(_Circling.APPROACH if random.next() & 1 else _Circling.WAIT)

    def end(self) -> None:
        self.ped.zone = self.ped.intent.facing = None
        self.ped.intent.speed = 0

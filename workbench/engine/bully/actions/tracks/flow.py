"""Tracks that move between nodes, or run other nodes."""

from __future__ import annotations

from typing import TYPE_CHECKING

from workbench.engine.bully.actions.classes import Conditions, PedTrack, Track
from workbench.engine.bully.actions.fields import Flag, Float, Int, Text

if TYPE_CHECKING:
    from workbench.engine.bully.actions.controller import Context, Controller
    from workbench.engine.bully.actions.tree import Node

_INSTANT = 0.0001


class Opportunity(Track, name="Opportunity"):
    """Latches a choice as soon as it can, and switches later: the input buffer of combos."""

    path = Text(32)
    close = Float(40, -1.0)
    switch = Float(44)
    restart = Flag(48)
    priority = Int(52)
    period = Int(56)
    when = Conditions(60)

    latched = False
    choice: Node | None = None

    def start(self) -> None:
        self.branch = self.find(self.path)

    def try_to_latch(self) -> None:
        context = self.context
        if self.latched or (self.when.items and not self.when.holds(context)):
            return
        if self.branch is None:
            self.latched = not self.path
            return
        node = self.branch.descend(context)
        if node is not None and (self.restart or node is not context.controller.node):
            self.choice, self.latched = node, True

    def switch_time(self) -> float:
        return self.switch

    def update(self, dt: float) -> bool:
        if self.period > 1 and not self.context.is_due(self.period):
            return True
        self.try_to_latch()
        time = self.context.controller.time
        if self.latched:
            return not 0 <= self.switch_time() <= time
        return not 0 < self.close < time

    def end(self) -> None:
        if self.latched:
            self.context.controller.request(self.choice, self.priority, force=True)


class OpportunityRandomLatch(Opportunity, name="OpportunityRandomLatch"):
    earliest = Float(76)
    latest = Float(80, -1.0)

    def start(self) -> None:
        super().start()
        self.drawn = self.earliest + (self.latest - self.earliest) * self.game.random.fraction()

    def switch_time(self) -> float:
        return self.drawn


class OpportunityStruggle(Opportunity, PedTrack, name="OpportunityStruggle"):
    button = Int(80, 3)
    presses = Int(84, 3)

    counted = 0

    def update(self, dt: float) -> bool:
        self.counted += self.ped.intent.button(self.button).just_pressed
        if self.counted >= self.presses:
            return super().update(dt)
        return not 0 <= self.close <= self.context.controller.time


class OpportunityElseAction(Opportunity, PedTrack, name="OpportunityElseAction"):
    button = Int(76, 3)
    mode = Int(80, 1)

    def update(self, dt: float) -> bool:
        self.try_to_latch()
        if self.choice is not None:
            return False
        self.ped.intent.press(self.button, self.mode)
        return not 0 <= self.close <= self.context.controller.time


class HoldState(Track, name="HoldState"):
    hold = Flag(8, True)

    def update(self, dt: float) -> bool:
        return True


class Sequence(Track, name="Sequence"):
    """The default successor."""

    path = Text(32)

    def update(self, dt: float) -> bool:
        return True

    def end(self) -> None:
        if node := self.choose(self.path):
            self.context.controller.request(node, 0, force=False)


class Execute(Track, name="Execute"):
    """A subroutine: another node's tracks on this controller's clock."""

    path = Text(32)

    def start(self) -> None:
        node = self.choose(self.path)
        self.added = self.context.controller.append(node) if node else []

    def update(self, dt: float) -> bool:
        self.context.controller.start_due(dt)
        return self.ends >= 0

    def end(self) -> None:
        if self.ends >= 0:
            for track in self.added:
                self.context.controller.remove(track)


class Spawn(Track, name="Spawn"):
    """A parallel controller."""

    path = Text(32)
    at_once = Flag(40, True)
    loop = Flag(41)
    visible = Flag(42)

    inner: Context | None = None
    shown: Controller | None = None

    def start(self) -> None:
        root = self.find(self.path)
        if root is None:
            return
        self.inner = self.context.spawn(root)
        self.context.controller.spawned.append(self.inner.controller)
        self.shown = self.inner.controller if self.visible else None
        self.inner.restart()
        if self.at_once:
            self.inner.controller.update(_INSTANT)

    def update(self, dt: float) -> bool:
        if self.inner is None or (self.inner.controller.node is None and not self.loop):
            return False
        self.inner.step(dt)
        self.inner.controller.start_now()
        return True

    def end(self) -> None:
        if self.inner is not None:
            self.context.controller.spawned.remove(self.inner.controller)
            self.inner.controller.flush(_INSTANT)
            self.inner.controller.stop()


class Play(PedTrack, name="Play"):
    """How an AI tree starts an action."""

    path = Text(32)
    repeat = Flag(41, True)

    def update(self, dt: float) -> bool:
        if node := self.choose(self.path, self.ped.action):
            self.ped.action.controller.play(node)
        return self.repeat


class PlayOnTarget(PedTrack, name="PlayOnTarget"):
    """Acts on the grapple partner, despite its name."""

    path = Text(32)
    tracks_only = Flag(40)

    def start(self) -> None:
        partner, node = self.ped.partner, self.find(self.path)
        if partner is None or node is None:
            return
        partner.action.push_key(self.key)
        if self.tracks_only:
            partner.action.controller.append(node, skip_running=True)
        else:
            partner.action.controller.play(node)
            partner.action.controller.start_now()


class ExecuteOnTarget(PedTrack, name="ExecuteOnTarget"):
    path = Text(32)

    def update(self, dt: float) -> bool:
        other, node = self.ped.target, self.find(self.path)
        if other is None:
            return True
        if node is not None and not node.playable:
            node = node.descend(other.action)
        if node is not None:
            other.action.controller.append(node)
        return False

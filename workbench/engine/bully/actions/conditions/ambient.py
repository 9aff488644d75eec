"""What a ped notices and where it idles: stimuli and points of interest."""

from __future__ import annotations

import math
from collections import Counter
from typing import TYPE_CHECKING

from workbench.engine.bully.actions.classes import ped_condition
from workbench.engine.bully.actions.fields import Float, Int
from workbench.engine.bully.game.places import HANG_OUT, SCRIPTED

if TYPE_CHECKING:
    from workbench.engine.bully.game.actor import Actor

#: How long the game keeps a stimulus is not known.
_LIVE_SECONDS, _NEW_SECONDS = 5.0, 0.5

ped_condition("HavePOI")(lambda ped: ped.interest is not None or ped.group_size() > 0)


@ped_condition("HavePOIOfType", kind=Int(4), inferred=True)
def has_interest(ped: Actor, kind: int) -> bool:
    return ped.interest is not None and ped.interest.kind == kind


ped_condition("IsHangingOut")(lambda ped: has_interest(ped, HANG_OUT))
ped_condition("IsScriptedAmbient")(lambda ped: has_interest(ped, SCRIPTED))


@ped_condition("AcquirePOI", range=Float(4), inferred=True)
def acquire_interest(ped: Actor, range: float) -> bool:
    """The nearest that has room."""
    others = (other for other in ped.game.peds if other is not ped and other.is_alive)
    visitors = Counter(other.interest.position for other in others if other.interest)
    free = [
        interest
        for interest in ped.game.places.interests
        if math.dist(interest.position, ped.position) <= range
        and visitors[interest.position] < interest.spot.maximum
    ]
    if free:
        ped.interest = min(free, key=lambda each: math.dist(each.position, ped.position))
    return bool(free)


def _stimulus_age(ped: Actor, kind: int) -> float:
    stimulus = ped.stimulus
    return ped.game.seconds - stimulus.at if stimulus and stimulus.kind == kind else math.inf


@ped_condition("Stimulus", kind=Int(4), delay=Float(8), spread=Float(12), inferred=True)
def has_stimulus(ped: Actor, kind: int, delay: float, spread: float) -> bool:
    """The spread keeps a crowd from all reacting in one frame."""
    own_delay = ped.seed % (spread * 1000) / 1000 if spread > 0 else 0
    return delay + own_delay <= _stimulus_age(ped, kind) <= _LIVE_SECONDS


@ped_condition("HasNewAudibleStimulus", kind=Int(4), inferred=True)
def has_new_stimulus(ped: Actor, kind: int) -> bool:
    return _stimulus_age(ped, kind) <= _NEW_SECONDS

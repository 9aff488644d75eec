"""What the pad or the AI asks of a ped."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from workbench.engine.bully.actions.classes import compared, condition, ped_condition
from workbench.engine.bully.actions.fields import Comparison, Flag, Float, Int, Operator
from workbench.engine.bully.game.geometry import angle_between
from workbench.engine.bully.game.objectives import Goal

if TYPE_CHECKING:
    from workbench.engine.bully.actions.controller import Context
    from workbench.engine.bully.game.actor import Actor

_REQUEST: dict[str, Any] = {
    "button": Int(4),
    "mode": Int(8),
    "time": Float(12),
    "op": Operator(16),
    "history": Int(20),
}


@ped_condition("ActionRequest", **_REQUEST)
def requested(
    ped: Actor, button: int, mode: int, time: float, op: Comparison, history: int
) -> bool:
    state = ped.intent.button(button)
    held = ped.game.seconds - state.since
    if history == 1:
        return op(held + state.previous, time) and state.previous > 0
    return state.matches(mode) and op(held, time)


@ped_condition("ActionRequestButton", **_REQUEST)
def requested_control(
    ped: Actor, button: int, mode: int, time: float, op: Comparison, history: int
) -> bool:
    state = ped.intent.button(ped.game.tuning.button_for(button))
    held = ped.game.seconds - state.since + (state.previous if history == 1 else 0)
    return op(held, time) and (history != 0 or state.matches(mode))


@condition("ActionNodeRequest")
def node_requested(context: Context) -> bool:
    ped, tested = context.ped, context.tested
    return ped is not None and tested is not None and ped.intent.node == tested.hash


@ped_condition("Controller", second=Flag(4), either=Flag(5))
def driven_by_pad(ped: Actor, second: bool, either: bool) -> bool:
    return ped.pad is not None and (either or ped.pad == second)


@ped_condition("MotionIntention", angle=Float(4), tolerance=Float(8))
def intends_direction(ped: Actor, angle: float, tolerance: float) -> bool:
    return angle_between(ped.intent.direction, ped.heading + angle) <= tolerance


compared("MotionIntentionSpeed", lambda ped: ped.intent.speed)


@ped_condition("Objective", type=Int(4))
def objective(ped: Actor, type: int) -> bool:
    current = ped.objectives.current
    if current is None or current.goal != type:
        return False
    if type in (Goal.ATTACK, Goal.OTHER_ATTACK):
        ped.objective_target = current.other
    return True


@ped_condition("ObjectiveOfType", type=Int(4))
def queued_objective(ped: Actor, type: int) -> bool:
    return any(queued.goal == type for queued in ped.objectives.queue)

"""Operators, groups, chance, and what a controller is playing."""

from __future__ import annotations

from typing import TYPE_CHECKING

from workbench.engine.bully.actions.classes import (
    ConditionList,
    Conditions,
    condition,
    ped_condition,
)
from workbench.engine.bully.actions.fields import Comparison, Flag, Float, Hash, Int, Operator, Text
from workbench.engine.lua import to_number

if TYPE_CHECKING:
    from workbench.engine.bully.actions.controller import Context
    from workbench.engine.bully.game.actor import Actor


@condition("NOT")
@condition("OR")
def list_operator(context: Context) -> bool:
    return True


@condition("False")
@condition("AttacksDisabled")
def never(context: Context) -> bool:
    return False


@condition("Print", text=Text(4))
def print_(context: Context, text: str) -> bool:
    context.game.log("print", text)
    return True


@condition("ConditionGroup", items=Conditions(4))
def group(context: Context, items: ConditionList) -> bool:
    return items.holds(context)


@ped_condition("TargetConditionGroup", items=Conditions(4), partner=Flag(8))
def target_group(ped: Actor, items: ConditionList, partner: bool) -> bool:
    other = ped.partner if partner else ped.target
    return other is not None and items.holds(other.action)


@ped_condition("AttackerConditionGroup", items=Conditions(4))
def attacker_group(ped: Actor, items: ConditionList) -> bool:
    return ped.hit.attacker is not None and items.holds(ped.hit.attacker.action)


@condition("LuaCond", script=Text(12), function=Text(16))
def lua(context: Context, script: str, function: str) -> bool:
    return (to_number(context.game.scripts.call_by_name(script, function)) or 0) >= 1


@condition("Random", value=Float(4), op=Operator(8), roll=Flag(13), use_die=Flag(14), die=Int(16))
def random(
    context: Context, value: float, op: Comparison, roll: bool, use_die: bool, die: int
) -> bool:
    if roll:
        context.dice[die % 3] = context.game.random.fraction()
    own = context.ped.luck() if context.ped and not use_die else context.dice[die % 3]
    return op(own, value)


@condition("WeightedRandom", weight=Float(4), total=Float(8), needs_token=Flag(13))
def weighted_random(context: Context, weight: float, total: float, needs_token: bool) -> bool:
    if needs_token and not (context.ped and context.ped.has_fight_token()):
        return False
    if total < context.weighted:
        return False
    context.weighted = context.game.random.fraction()
    return True


@condition("Stat", value=Float(4), chance=Flag(8), stat=Int(12), use_die=Flag(16), die=Int(20))
def stat(context: Context, value: float, chance: bool, stat: int, use_die: bool, die: int) -> bool:
    if context.ped is None:
        return False
    if not chance:
        return context.ped.stat(stat) >= value
    roll = context.dice[die % 3] if use_die else context.game.random.fraction()
    return context.ped.stat(stat) > 100 * roll


@condition("Interval", period=Int(4))
def interval(context: Context, period: int) -> bool:
    return context.is_due(period)


@condition("ActionNodePlayTime", value=Float(4), op=Operator(8))
def play_time(context: Context, value: float, op: Comparison) -> bool:
    return op(context.controller.time, value)


@condition("ActionNodePlayTimePast")
def play_time_past(context: Context) -> bool:
    return context.ped is not None and context.controller.time >= context.ped.hit.threshold


@ped_condition("MePlaying", node=Hash(4), ancestors=Flag(8))
def me_playing(ped: Actor, node: int, ancestors: bool) -> bool:
    return ped.action.controller.plays_name(node, ancestors)


@ped_condition("TargetPlaying", node=Hash(4), ancestors=Flag(8))
def target_playing(ped: Actor, node: int, ancestors: bool) -> bool:
    other = ped.target
    return other is not None and other.action.controller.plays_name(node, ancestors, spawned=True)


@ped_condition("OpeningBranchChildHasChild", child=Hash(4), grandchild=Hash(8))
def has_branch(ped: Actor, child: int, grandchild: int) -> bool:
    branch = ped.action.root and ped.action.root.child(child)
    return branch is not None and branch.child(grandchild) is not None


@ped_condition("CheckActionTimer", inferred=True)
def action_timer_has_run_out(ped: Actor) -> bool:
    return ped.game.seconds >= ped.action_timer

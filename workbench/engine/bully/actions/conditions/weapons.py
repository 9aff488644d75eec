"""What a ped holds, carries and wants to hold."""

from __future__ import annotations

from typing import TYPE_CHECKING

from workbench.engine.bully.actions.classes import ped_condition
from workbench.engine.bully.actions.fields import Comparison, Flag, Float, Int, Operator, Text
from workbench.engine.bully.game.constants import NO_WISH, UNARMED

if TYPE_CHECKING:
    from workbench.engine.bully.game.actor import Actor

ped_condition("WeaponFlags", flag=Int(8))(lambda ped, flag: flag in ped.weapons.flags)
ped_condition("WeaponNeedInit")(lambda ped: ped.weapons.ranges is None)
ped_condition("WeaponIsInventory")(lambda ped: ped.weapons.held_type.in_inventory != 0)
ped_condition("WeaponIsThrowable")(lambda ped: ped.weapons.held_type.fired)
ped_condition("IsWeaponFiredWhenDropped")(lambda ped: ped.weapons.held_type.fires_when_dropped)
ped_condition("HasEnoughCash", dollars=Float(4))(lambda ped, dollars: ped.money >= dollars * 100)


def _in_hand(ped: Actor, prefer_swapped: bool) -> int:
    weapons = ped.weapons
    return weapons.swapping if prefer_swapped and weapons.swapping != UNARMED else weapons.held


@ped_condition("WeaponEquiped", weapon=Text(4), exact=Flag(8), prefer_swapped=Flag(9))
def equipped(ped: Actor, weapon: str, exact: bool, prefer_swapped: bool) -> bool:
    held = _in_hand(ped, prefer_swapped)
    if held == UNARMED:
        return weapon.lower() in ("", "unarmed")
    if not weapon:
        return not exact
    return weapon.lower() == "any" or ped.game.files.model_id(weapon) == held


@ped_condition("WeaponEquipedType", type=Int(4), prefer_swapped=Flag(8))
def equipped_type(ped: Actor, type: int, prefer_swapped: bool) -> bool:
    weapon = ped.game.tuning.weapon(_in_hand(ped, prefer_swapped))
    return {0: weapon.fired, 1: weapon.fired and weapon.swung, 2: weapon.swung}.get(type, False)


@ped_condition("WeaponDesired", weapon=Text(4), wanted=Flag(8))
def desired(ped: Actor, weapon: str, wanted: bool) -> bool:
    wish = ped.weapons.wanted
    if weapon.lower() == "any":
        return (wish > NO_WISH) == wanted
    return (wish == ped.game.files.model_id(weapon)) == wanted


@ped_condition("WeaponDesiredIsEquiped")
def desired_is_equipped(ped: Actor) -> bool:
    weapons = ped.weapons
    if weapons.wanted == weapons.held == UNARMED:
        weapons.wanted = NO_WISH
    return weapons.wanted in (NO_WISH, weapons.held)


@ped_condition("WeaponDesiredIsFocusWeapon", adopt=Flag(4))
def desired_is_in_focus(ped: Actor, adopt: bool) -> bool:
    weapons = ped.weapons
    if adopt and ped.is_player:
        weapons.wanted = weapons.focus
    return ped.is_player and weapons.wanted == weapons.focus


@ped_condition("WeaponModelRequest", weapon=Text(4))
def model_request(ped: Actor, weapon: str) -> bool:
    model = ped.game.files.model_id(weapon) if weapon else ped.weapons.wanted
    return model <= NO_WISH or ped.game.resources.request_model(model)


@ped_condition(
    "WeaponCount", weapon=Text(4), value=Float(8), op=Operator(12), want=Flag(16), ammo=Flag(17)
)
def count(ped: Actor, weapon: str, value: float, op: Comparison, want: bool, ammo: bool) -> bool:
    model, weapons = ped.game.files.model_id(weapon), ped.weapons
    passed = op(weapons.ammunition(model) if ammo else weapons.count(model), value)
    if passed and want:
        weapons.wanted = model
    return passed


@ped_condition("WeaponAmmo", value=Float(4), op=Operator(8))
def ammunition(ped: Actor, value: float, op: Comparison) -> bool:
    return op(ped.weapons.ammunition(ped.weapons.held), value)


@ped_condition("WeaponCanBeUsedOnBike")
def usable_on_bike(ped: Actor) -> bool:
    return ped.weapons.held == UNARMED or ped.weapons.held_type.on_bike


@ped_condition("HasRangedWeapon")
def has_ranged_weapon(ped: Actor) -> bool:
    weapons = ped.weapons
    types = ((model, ped.game.tuning.weapon(model)) for model in weapons.counts)
    return any(
        kind.fired and (model == weapons.held or not kind.swung) and weapons.ammunition(model) > 0
        for model, kind in types
    )


@ped_condition("PropAttached", model=Text(4))
def has_accessory(ped: Actor, model: str) -> bool:
    if model.lower() in ("", "any"):
        return bool(ped.accessories) == bool(model)
    return ped.game.files.model_id(model) in ped.accessories.values()

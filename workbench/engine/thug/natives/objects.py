"""Figures on the stage, and the camera."""

import math
from typing import TYPE_CHECKING

from workbench.engine.core.transform import Vec3, about, matrix, rotation
from workbench.engine.thug.frontend.stage import Actor
from workbench.engine.thug.natives.library import DEMO_ONLY, Library
from workbench.engine.thug.natives.loading import load_model
from workbench.engine.thug.natives.threads import frames_of
from workbench.engine.thug.script.errors import Fault
from workbench.engine.thug.script.native import Fields, Invocation
from workbench.engine.thug.script.values import Name

if TYPE_CHECKING:
    from workbench.engine.thug.frontend.game import Game

library = Library["Game"]()
native, member = library.native, library.member


def _point(fields: Fields, key: str, default: Vec3) -> Vec3:
    x, y, z = fields.vector(key, 3) or default
    return x, y, z


@native("CreateCompositeObject", targets=DEMO_ONLY)
def create_composite_object(game: "Game", call: Invocation) -> None:
    params = call.within(call.struct("params"))
    turn = rotation(about((0, 1, 0), math.radians(params.number("heading", 0))))
    place = matrix(turn, _point(params, "pos", (0, 0, 0)))
    actor = Actor(id=params.need("name", Name).checksum, place=place)
    if params.raw("skeleton") is not None:
        actor.bones = params.loaded("skeleton", game.skeletons)
    if path := params.get("model", str):
        actor.model = load_model(game, path, actor.bones.skeleton if actor.bones else None)
    game.machine.entities[actor.id] = actor


@native("ObjectExists", targets=DEMO_ONLY)
def object_exists(game: "Game", call: Invocation) -> bool:
    return call.id("id") in game.machine.entities


@member("PlayAnim")
def play_anim(game: "Game", call: Invocation) -> None:
    actor, animation = call.need_subject(Actor), call.loaded("anim", game.animations)
    if actor.bones is None:
        raise Fault("PlayAnim: the object has no skeleton")
    animation.check_playable(actor.bones)
    actor.animation, actor.started, actor.cycles = animation, game.machine.now, call.flag("cycle")


@member("WaitUntilAnimEnds")
def wait_until_anim_ends(game: "Game", call: Invocation) -> None:
    actor = call.need_subject(Actor)
    if actor.animation:
        call.frame.thread.wakes_at = actor.started + frames_of(actor.animation.duration)


@native("SetMenuCamera", targets=DEMO_ONLY)
def set_menu_camera(game: "Game", call: Invocation) -> None:
    stage = game.stage
    eye, target = _point(call, "pos", stage.eye), _point(call, "target", stage.target)
    if math.dist(eye[::2], target[::2]) <= math.dist(eye, target) / 1000:
        raise Fault("SetMenuCamera: the target is at the camera, or straight above or below it")
    stage.eye, stage.target = eye, target
    stage.field_of_view = min(max(call.number("fov", stage.field_of_view), 1), 170)

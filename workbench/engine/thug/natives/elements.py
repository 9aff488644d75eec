"""Creating, changing and destroying screen elements."""

from collections.abc import Callable
from functools import partial
from itertools import count
from typing import TYPE_CHECKING

from workbench.engine.thug.checksum import checksum
from workbench.engine.thug.frontend.screen import Element, Menu, Pair
from workbench.engine.thug.natives.library import DEMO_ONLY, Library
from workbench.engine.thug.natives.threads import frames_of
from workbench.engine.thug.script.errors import Fault
from workbench.engine.thug.script.native import Fields, Invocation
from workbench.engine.thug.script.thread import Handler
from workbench.engine.thug.script.values import Name, Struct

if TYPE_CHECKING:
    from workbench.engine.thug.frontend.game import Game

FULL_COLOUR = 128
DEEPEST_TREE = 64

library = Library["Game"]()
native, member = library.native, library.member

_KINDS: dict[int, Callable[..., Element]] = {
    checksum("ContainerElement"): Element,
    checksum("TextElement"): Element,
    checksum("SpriteElement"): Element,
    checksum("VMenu"): Menu,
    checksum("HMenu"): partial(Menu, is_vertical=False),
}
_SHARE_OF_SIDE = {
    Name(checksum(word)): share
    for word, share in (("left", 0), ("top", 0), ("center", 0.5), ("right", 1), ("bottom", 1))
}
# Ids for elements that scripts leave unnamed.
_spare_ids = count(1)


def _element(call: Invocation, key: str) -> Element:
    name = call.need(key, Name).checksum
    element = call.machine.entities.get(name)
    if not isinstance(element, Element):
        raise Fault(f"{call.owner}: there is no screen element {call.symbols.spell(name)}")
    return element


@native("CreateScreenElement")
def create_screen_element(game: "Game", call: Invocation) -> None:
    kind, parent = call.need("type", Name).checksum, _element(call, "parent")
    if kind not in _KINDS:
        raise Fault(f"CreateScreenElement: type {call.symbols.spell(kind)} is not recreated")
    id = call.id("id") or next(_spare_ids)
    if id in game.machine.entities:
        raise Fault(f"CreateScreenElement: the id {call.symbols.spell(id)} is taken")
    if parent.depth >= DEEPEST_TREE:
        raise Fault(f"CreateScreenElement: elements nest deeper than {DEEPEST_TREE}")
    element = _KINDS[kind](id=id, screen=game.screen, depth=parent.depth + 1)
    game.screen.add(element, parent)
    call.set("id", Name(id))
    _set_properties(game, element, call)


@native("SetScreenElementProps", "DoScreenElementMorph", targets=DEMO_ONLY)
def set_screen_element_props(game: "Game", call: Invocation) -> None:
    _set_properties(game, _element(call, "id"), call)


@member("SetProps", "DoMorph")
def set_props(game: "Game", call: Invocation) -> None:
    _set_properties(game, call.need_subject(Element), call)


@native("DestroyScreenElement", targets=DEMO_ONLY)
def destroy_screen_element(game: "Game", call: Invocation) -> None:
    game.screen.remove(_element(call, "id"))


@native("ScreenElementExists", targets=DEMO_ONLY)
def screen_element_exists(game: "Game", call: Invocation) -> bool:
    return isinstance(game.machine.entities.get(call.id("id") or 0), Element)


def _set_properties(game: "Game", element: Element, call: Invocation) -> None:
    _set_placement(element, call)
    if call.raw("font") is not None:
        element.typeface = call.loaded("font", game.typefaces)
    if call.raw("texture") is not None:
        element.sprite = call.loaded("texture", game.sprites)
    if (text := call.get("text", str)) is not None:
        element.text = text
    if call.raw("rgba") is not None:
        red, green, blue, alpha = (
            min(max(part / FULL_COLOUR, 0), 1) for part in call.numbers("rgba", 4)
        )
        element.tint = red, green, blue, alpha
    if call.flag("hide", "unhide"):
        element.is_hidden = call.flag("hide")
    if call.flag("focusable", "not_focusable"):
        element.is_focusable = call.flag("focusable")
    element.tags.merge(call.struct("tags"))
    for entry in call.get("event_handlers", list) or ():
        _add_handler(element, call.within(call.symbols.convert(entry, Struct) or Struct()))


def _set_placement(element: Element, call: Invocation) -> None:
    now, frames = call.machine.now, max(frames_of(call.number("time", 0)), 0)
    if position := call.vector("pos", 2):
        element.x.toward(position[0], now, frames)
        element.y.toward(position[1], now, frames)
    for key, glide in (("scale", element.scale), ("alpha", element.alpha)):
        if call.get(key, float) is not None:
            glide.toward(call.number(key, 1), now, frames)
    if dims := call.vector("dims", 2):
        element.dims = dims[0], dims[1]
    if call.raw("z_priority") is not None:
        element.z_priority = call.number("z_priority", 0)
    element.just = _justification(call, "just") or element.just
    if isinstance(element, Menu):
        element.internal_just = _justification(call, "internal_just") or element.internal_just
        element.spacing = call.number("spacing_between", element.spacing)


def _justification(call: Invocation, key: str) -> Pair | None:
    """Each side is a word, or a number from -1 (left or top) to 1."""
    sides = call.get(key, list)
    if sides is None:
        return None
    shares = [
        _SHARE_OF_SIDE.get(side) if isinstance(side, Name) else (side + 1) / 2
        for side in sides
        if isinstance(side, Name | int | float)
    ]
    if len(shares) != 2 or shares[0] is None or shares[1] is None:
        raise Fault(f"{call.owner}: {key} takes two sides, such as [left top]")
    return shares[0], shares[1]


def _add_handler(element: Element, entry: Fields) -> None:
    names = [item for item in entry.given.unnamed() if isinstance(item, Name)]
    if len(names) != 2:
        raise Fault(f"{entry.owner}: an event handler is {{ event script params = {{...}} }}")
    event, script = names
    element.handlers.setdefault(event.checksum, []).append(Handler(script, entry.struct("params")))

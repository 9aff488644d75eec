"""Screen elements: a tree of text, sprites and menus on a page of 640 x 480."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from workbench.engine.core.texture import Pixels
from workbench.engine.thug.checksum import checksum
from workbench.engine.thug.frontend.typeface import Typeface
from workbench.engine.thug.script.machine import Machine
from workbench.engine.thug.script.thread import Entity
from workbench.engine.thug.script.values import Struct

WIDTH, HEIGHT = 640, 480
ROOT = checksum("root_window")
FOCUS, UNFOCUS = checksum("focus"), checksum("unfocus")
BUTTONS = ("up", "down", "left", "right", "choose", "back")
_EVENT_OF_BUTTON = {button: checksum(f"pad_{button}") for button in BUTTONS}

Pair = tuple[float, float]


@dataclass
class Glide:
    """A number on its way from one value to another, over a span of game frames."""

    end: float
    start: float = 0
    first_frame: int = 0
    frames: int = 0

    def at(self, now: int) -> float:
        share = min((now - self.first_frame) / self.frames, 1) if self.frames else 1
        return self.start + (self.end - self.start) * share

    def toward(self, end: float, now: int, frames: int) -> None:
        self.start, self.end, self.first_frame, self.frames = self.at(now), end, now, frames


@dataclass(eq=False, kw_only=True)
class Element(Entity):
    screen: "Screen"
    parent: "Element | None" = None
    depth: int = 0
    children: list["Element"] = field(default_factory=list)
    #: From the parent's top left corner to the point of this element that `just` picks.
    x: Glide = field(default_factory=lambda: Glide(0))
    y: Glide = field(default_factory=lambda: Glide(0))
    scale: Glide = field(default_factory=lambda: Glide(1))
    alpha: Glide = field(default_factory=lambda: Glide(1))
    #: Shares of the width and height: (0, 0) is the top left corner.
    just: Pair = (0.5, 0.5)
    dims: Pair | None = None
    tint: tuple[float, float, float, float] = (1, 1, 1, 1)
    z_priority: float | None = None
    is_hidden: bool = False
    is_focusable: bool = True
    text: str = ""
    typeface: Typeface | None = None
    sprite: Pixels | None = None

    @property
    def picture(self) -> Pixels | None:
        return self.typeface.draw(self.text) if self.typeface and self.text else self.sprite

    @property
    def size(self) -> Pair:
        picture = self.picture
        if picture is not None and (self.dims is None or self.text):
            return picture.shape[1], picture.shape[0]
        return self.dims or (0, 0)

    def places(self, now: int) -> Iterator[tuple["Element", float, float]]:
        """Each child, with its top left corner in this element's own units."""
        for child in self.children:
            (width, height), scale = child.size, child.scale.at(now)
            left = child.x.at(now) - child.just[0] * width * scale
            yield child, left, child.y.at(now) - child.just[1] * height * scale

    def family(self) -> Iterator["Element"]:
        yield self
        for child in self.children:
            yield from child.family()

    @property
    def label(self) -> str:
        return " ".join(member.text for member in self.family() if member.text)


@dataclass(eq=False, kw_only=True)
class Menu(Element):
    """Lines its children up, and passes the pad's events on to the selected one."""

    is_vertical: bool = True
    internal_just: Pair = (0.5, 0.5)
    spacing: float = 0
    selected: Element | None = None

    @property
    def choices(self) -> list[Element]:
        return [child for child in self.children if child.is_focusable and not child.is_hidden]

    def places(self, now: int) -> Iterator[tuple[Element, float, float]]:
        along = 0.0
        for child in self.children:
            if child.is_hidden:
                continue
            width, height = (side * child.scale.at(now) for side in child.size)
            if self.is_vertical:
                yield child, self.internal_just[0] * (self.size[0] - width), along
            else:
                yield child, along, self.internal_just[1] * (self.size[1] - height)
            along += (height if self.is_vertical else width) + self.spacing

    def receive(self, machine: Machine, event: int, data: Struct) -> None:
        choices = self.choices
        steps = ("up", "down") if self.is_vertical else ("left", "right")
        step = {_EVENT_OF_BUTTON[steps[0]]: -1, _EVENT_OF_BUTTON[steps[1]]: 1}.get(event)
        if self.selected not in choices:
            self.selected = choices[0] if choices else None
        if event == FOCUS:
            self.screen.focus = self
        elif event == UNFOCUS and self.screen.focus is self:
            self.screen.focus = None
        if self.selected and step:
            machine.fire(UNFOCUS, self.selected.id, Struct())
            self.selected = choices[(choices.index(self.selected) + step) % len(choices)]
            machine.fire(FOCUS, self.selected.id, Struct())
        elif self.selected:
            machine.fire(event, self.selected.id, data)
        super().receive(machine, event, data)


class Screen:
    def __init__(self, machine: Machine) -> None:
        self._machine = machine
        self.root = Element(id=ROOT, screen=self, dims=(WIDTH, HEIGHT))
        self.focus: Menu | None = None
        machine.entities[ROOT] = self.root

    def add(self, element: Element, parent: Element) -> None:
        element.parent = parent
        parent.children.append(element)
        self._machine.entities[element.id] = element

    def remove(self, element: Element) -> None:
        """With all below it. The root itself stays."""
        for member in list(element.family()):
            if member is self.focus:
                self.focus = None
            if member.parent:
                member.parent.children.remove(member)
                self._machine.entities.pop(member.id, None)

    def press(self, button: str) -> None:
        self._machine.fire(_EVENT_OF_BUTTON[button], (self.focus or self.root).id, Struct())

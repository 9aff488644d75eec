"""The two registries, of conditions and of tracks, and the ways to add to them."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any, ClassVar, TypeVar

from workbench.engine.bully.actions.class_names import class_name
from workbench.engine.bully.actions.fields import (
    Comparison,
    Field,
    Fields,
    Flag,
    Float,
    Int,
    Operator,
    read_fields,
)
from workbench.engine.bully.actions.records import Record, Value
from workbench.engine.bully.hashes import name_hash

if TYPE_CHECKING:
    from workbench.engine.bully.actions.controller import Context
    from workbench.engine.bully.actions.tree import Node
    from workbench.engine.bully.game.actor import Actor

Test = Callable[["Context"], bool]
Rule = TypeVar("Rule", bound=Callable[..., Any])


@dataclass(frozen=True)
class ConditionClass:
    name: str
    fields: Fields
    rule: Callable[..., bool]
    inferred: bool


CONDITIONS: dict[int, ConditionClass] = {}
TRACKS: dict[int, type["Track"]] = {}

NOT, OR = name_hash("NOT"), name_hash("OR")


def condition(
    name: str, /, *, inferred: bool = False, **fields: Field[Any]
) -> Callable[[Rule], Rule]:
    """Registers `rule(context, **fields)`."""

    def register(rule: Rule) -> Rule:
        CONDITIONS[name_hash(name)] = ConditionClass(name, fields, rule, inferred)
        return rule

    return register


def ped_condition(
    name: str, /, *, inferred: bool = False, **fields: Field[Any]
) -> Callable[[Rule], Rule]:
    """Registers `rule(ped, **fields)`, which is false in a context without a ped."""

    def register(rule: Rule) -> Rule:
        def test(context: "Context", **values: Any) -> bool:
            return context.ped is not None and rule(context.ped, **values)

        condition(name, inferred=inferred, **fields)(test)
        return rule

    return register


def compared(name: str, measure: Callable[["Actor"], float | None], whole: bool = False) -> None:
    """Registers the commonest kind: a measure of the ped, if it has one, against field 4."""

    @ped_condition(name, value=Int(4) if whole else Float(4), op=Operator(8))
    def rule(ped: "Actor", value: float, op: Comparison) -> bool:
        measured = measure(ped)
        return measured is not None and op(measured, value)


def _missing(name: str, context: "Context") -> bool:
    context.report_missing("condition", name, context.tested)
    return False


def _test_of(record: Record) -> Test:
    known = CONDITIONS.get(record.class_hash)
    if known is None:
        return partial(_missing, class_name(record.class_hash))
    return partial(known.rule, **read_fields(known.fields, record.values))


class ConditionList:
    """Conditions with `NOT` and `OR` among them, which do not bind as in logic."""

    def __init__(self, records: tuple[Record, ...]) -> None:
        self.items = [(record.class_hash, _test_of(record)) for record in records]

    def holds(self, context: "Context") -> bool:
        items = self.items
        passed, settled, link, at = True, False, 0, 0
        while at < len(items):
            kind, test = items[at]
            # Even a value that is ignored is asked for: conditions have side effects.
            value = test(context)
            if not settled:
                if link == OR:
                    settled = True
                else:
                    passed = value != (link == NOT)
            link = kind if kind in (NOT, OR) else 0
            if settled and link:
                settled = False
            elif not passed:
                if at + 1 == len(items) or items[at + 1][0] != OR:
                    break
                at += 1
            at += 1
        return passed


class Conditions(Field[ConditionList]):
    """A list field. An absent list is empty, and so holds."""

    def __init__(self, offset: int) -> None:
        super().__init__(offset, ConditionList(()))

    def read(self, values: Mapping[int, Value]) -> ConditionList:
        value = values.get(self.offset)
        return ConditionList(value) if isinstance(value, tuple) else self.default


class Track:
    """Something a node does over time. A subclass with `name=` registers itself."""

    name: ClassVar[str]
    fields: ClassVar[Fields]
    needs_ped: ClassVar[bool] = False
    inferred: ClassVar[bool] = False
    """Only the name is documented, so the fields and the behaviour are our reading of it."""

    hold = Flag(8)
    starts = Float(12)
    ends = Float(16, -1.0)

    def __init_subclass__(cls, name: str = "", inferred: bool = False) -> None:
        cls.fields = {
            key: field
            for base in reversed(cls.__mro__)
            for key, field in vars(base).items()
            if isinstance(field, Field)
        }
        if name:
            cls.name, cls.inferred = name, inferred
            TRACKS[name_hash(name)] = cls

    def __init__(self, context: "Context", owner: "Node", record: Record) -> None:
        self.context = context
        self.game = context.game
        self.owner = owner
        self.record = record
        self.key = context.key

    def find(self, path: str) -> "Node | None":
        return self.game.trees.find(path, self.owner, self.key)

    def choose(self, path: str, context: "Context | None" = None) -> "Node | None":
        node = self.find(path)
        return node and node.descend(context or self.context)

    def start(self) -> None:
        """Called once, when the node's time reaches `starts`."""

    def update(self, dt: float) -> bool:
        """False once the track has finished."""
        return False

    def end(self) -> None:
        """Called once, however the track stops."""


class PedTrack(Track):
    """Left out of a context that has no ped."""

    needs_ped = True

    def __init__(self, context: "Context", owner: "Node", record: Record) -> None:
        super().__init__(context, owner, record)
        assert context.ped is not None
        self.ped = context.ped


class MissingTrack(Track):
    name = "missing"

    def start(self) -> None:
        self.context.report_missing("track", class_name(self.record.class_hash), self.owner)


def ped_action(
    name: str, /, *, inferred: bool = False, **fields: Field[Any]
) -> Callable[[Rule], Rule]:
    """Registers a track that calls `act(ped, **fields)` once, when it starts."""

    def register(act: Rule) -> Rule:
        def start(self: PedTrack) -> None:
            act(self.ped, **{key: getattr(self, key) for key in fields})

        type(name, (PedTrack,), {**fields, "start": start}, name=name, inferred=inferred)
        return act

    return register


class Settings(Track):
    """A record of constants, which is looked up and never played."""

    def __init__(self, record: Record | None = None) -> None:
        self.values = {} if record is None else record.resolved()
        vars(self).update(read_fields(self.fields, self.values))

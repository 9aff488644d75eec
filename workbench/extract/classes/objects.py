"""Carries classes from constructors and virtual functions to the pointers that calls hand on."""

from collections import defaultdict
from collections.abc import Iterable

from workbench.extract.classes.evidence import Evidence
from workbench.extract.classes.lifetimes import Made
from workbench.extract.classes.model import Model, Typed
from workbench.extract.flow import CONSTANT, FRAME, SECOND, STACK, THIS, Value
from workbench.facts import Method

MOST_ROUNDS = 8
DEEPEST_LOAD = 3
UNKNOWN_MEMBER = -1

Votes = dict[tuple[int, int], set[int]]


class Objects:
    def __init__(self, model: Model, evidence: Evidence, made: list[Made]) -> None:
        self.model = model
        self.evidence = evidence
        self.trace = evidence.trace
        self.certain = dict(model.methods)
        # Keyed by function and root.
        self.made: dict[tuple[int, int], Typed] = {}
        self.passed: dict[tuple[int, int], int] = {}
        self.at_least: dict[tuple[int, int], Typed] = {}
        # Objects that lie at a fixed place, keyed by function (0 for a global) and place.
        self.fixed: dict[tuple[int, Value], int] = {}
        # What a field (class, offset) or a global (0, address) points to.
        self.pointees: dict[tuple[int, int], int] = {}
        self._subobjects: dict[Typed, int | None] = {}
        self._note_made(made)

    def _note_made(self, made: list[Made]) -> None:
        for one in made:
            root, offset = one.place
            if root in (CONSTANT, STACK, FRAME):
                key = (0 if root == CONSTANT else one.function, one.place)
                self.fixed[key] = (
                    UNKNOWN_MEMBER
                    if self.fixed.get(key, one.class_id) != one.class_id
                    else one.class_id
                )
            elif root != THIS and not offset:
                self.made[one.function, root] = (one.class_id, 0)
            if not one.inlined:  # a constructor's result is its object
                self.made[one.function, one.at] = (one.class_id, 0)

    def type_of(self, function: int, value: Value, depth: int = 0) -> Typed | None:
        """The object's class, or a class derived from its declared one."""
        root, offset = value
        if root == THIS:
            method = self.model.methods.get(function)
            return method and (method.class_id, method.this_offset + offset)
        if CONSTANT <= root <= FRAME:
            class_id = self.fixed.get((function if root else 0, value), UNKNOWN_MEMBER)
            return None if class_id == UNKNOWN_MEMBER else (class_id, 0)
        if typed := self.made.get((function, root)):
            return typed[0], typed[1] + offset
        found = self.passed.get((function, root))
        if found is None and root < 0 and depth < DEEPEST_LOAD:
            holder = self.holder(function, self.trace.origins[~root], depth + 1)
            found = self.pointees.get(holder) if holder else None
        return None if found is None else (found, offset)

    def holder(self, function: int, place: Value, depth: int = 0) -> tuple[int, int] | None:
        """The field or global that a place is."""
        if place[0] == CONSTANT:
            return 0, place[1]
        return None if STACK <= place[0] <= FRAME else self.type_of(function, place, depth)

    def best_type(self, function: int, value: Value) -> Typed | None:
        """Falls back on the class of a method that the pointer is handed to."""
        if typed := self.type_of(function, value):
            return typed
        typed = self.at_least.get((function, value[0]))
        return typed and (typed[0], typed[1] + value[1])

    def class_at(self, function: int, value: Value | None) -> int | None:
        typed = self.type_of(function, value) if value else None
        if typed is None:
            return None
        if typed not in self._subobjects:
            self._subobjects[typed] = self.model.subobject(*typed) if typed[1] >= 0 else None
        return self._subobjects[typed] or UNKNOWN_MEMBER

    def propagate(self) -> None:
        evidence, model = self.evidence, self.model
        habits = evidence.habits
        open_to_place = habits.takes_this - habits.takes_edx - self.certain.keys() - model.folded
        open_to_place &= {f.address for f in evidence.functions.values() if f.kind == "function"}
        on_this = [(c[1], c[2], c[3]) for c in self.trace.calls if c[3] and c[2] in open_to_place]
        arguments = list(self._arguments())
        stores = [(f, place, value) for _, f, place, value, indexed in self.trace.stores
                  if not indexed and value[0] > FRAME and not STACK <= place[0] <= FRAME]  # fmt: skip
        results = [(c[1], c[0], c[2]) for c in self.trace.calls if self.trace.results.get(c[2])]
        for _ in range(MOST_ROUNDS):
            before = len(model.methods), len(self.passed), len(self.pointees)
            self._place_methods(on_this)
            self.passed = self._agreed(self._passed_votes(arguments, results))
            self.pointees = self._agreed(self._pointee_votes(stores))
            if before == (len(model.methods), len(self.passed), len(self.pointees)):
                break
        self._note_receivers()

    def _arguments(self) -> Iterable[tuple[int, Value, tuple[int, int]]]:
        """The caller, the value, and the root by which the callee knows it."""
        if self.evidence.image.bits == 64:
            roots = (None, SECOND)
        else:
            roots = tuple(self.trace.roots.get((STACK, offset)) for offset in (4, 8))  # type: ignore[assignment]
        used = {(access[1], access[2]) for access in self.trace.accesses if access[2] in roots}
        used |= {(c[1], c[3][0]) for c in self.trace.calls if c[3] and c[3][0] in roots}
        for _, function, callee, _, first, second, _ in self.trace.calls:
            for root, value in zip(roots, (first, second), strict=True):
                if value and root is not None and (callee, root) in used:
                    yield function, value, (callee, root)

    def _place_methods(self, calls: list[tuple[int, int, Value]]) -> None:
        votes: dict[int, set[int]] = defaultdict(set)
        for function, callee, this in calls:
            if (class_id := self.class_at(function, this)) is not None and function != callee:
                votes[callee].add(class_id)
        methods = dict(self.certain)
        for callee, classes in votes.items():
            if (class_id := self._common(classes)) is not None:
                why = "called on objects of this class; a base may be the one that declares it"
                methods[callee] = Method(callee, class_id, "method", 0, why)
        self.model.methods = methods

    def _passed_votes(
        self,
        arguments: list[tuple[int, Value, tuple[int, int]]],
        results: list[tuple[int, int, int]],
    ) -> Votes:
        votes: Votes = defaultdict(set)
        for function, value, key in arguments:
            if (class_id := self.class_at(function, value)) is not None:
                votes[key].add(class_id)
        returned = {f: self.class_at(f, value) for f, value in self.trace.results.items()}
        for function, at, callee in results:
            if (class_id := returned[callee]) is not None:
                votes[function, at].add(class_id)
        return votes

    def _pointee_votes(self, stores: list[tuple[int, Value, Value]]) -> Votes:
        votes: Votes = defaultdict(set)
        for function, place, value in stores:
            class_id = self.class_at(function, value)
            if class_id is not None and (holder := self.holder(function, place)):
                votes[holder].add(class_id)
        return votes

    def _common(self, classes: set[int]) -> int | None:
        if UNKNOWN_MEMBER in classes:
            return None
        return next(iter(classes)) if len(classes) == 1 else self.model.common_class(classes)

    def _agreed(self, votes: Votes) -> dict[tuple[int, int], int]:
        return {
            key: c for key, classes in votes.items() if (c := self._common(classes)) is not None
        }

    def _note_receivers(self) -> None:
        """Whatever is handed to a class's own virtual function or destructor is of that class."""
        for _, function, callee, this, _, _, _ in self.trace.calls:
            method = self.certain.get(callee)
            if method is None or this is None or CONSTANT <= this[0] <= FRAME or this[1]:
                continue
            if callee in self.evidence.habits.takes_this:
                known = self.at_least.get((function, this[0]))
                if known is None or self.model.derives(method.class_id, known[0]):
                    self.at_least[function, this[0]] = (method.class_id, method.this_offset)

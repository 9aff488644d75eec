"""What class recovery works from."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from workbench.binary.image import Image
from workbench.binary.listing import Listing
from workbench.extract.classes.habits import Habits
from workbench.extract.flow import Call, Trace
from workbench.extract.thunks import Thunk
from workbench.facts import Function, Ref


@dataclass
class Evidence:
    image: Image
    listing: Listing
    functions: Mapping[int, Function]
    refs: Sequence[Ref]
    pointed_to: set[int]  # by data
    thunks: dict[int, Thunk]
    popped: Mapping[int, int]
    trace: Trace
    habits: Habits

    @cached_property
    def calls_in(self) -> Mapping[int, list[Call]]:
        grouped = defaultdict(list)
        for call in self.trace.calls:
            grouped[call[1]].append(call)
        return grouped

    @cached_property
    def called(self) -> set[int]:
        return {call[2] for call in self.trace.calls if not call[6]}

    def import_name(self, callee: int) -> str:
        imported = self.image.imports.get(callee)
        return imported.name if imported else ""

"""Each class's bases and their offsets, from RTTI."""

from collections import defaultdict

from workbench.extract.classes.evidence import Evidence
from workbench.extract.classes.model import Model
from workbench.extract.classes.vtables import Stamp
from workbench.extract.flow.trace import CONSTANT, Value
from workbench.extract.rtti import MOST_OFFSET, Rtti, Subobject
from workbench.facts import Base


def add_typed_classes(
    model: Model, evidence: Evidence, rtti: Rtti, entries: dict[int, list[int]], stamps: list[Stamp]
) -> None:
    model.names.update(rtti.names)
    for vtable, class_id, offset in sorted(rtti.vtables, key=lambda v: (v.offset, v.vtable)):
        model.add_vtable(vtable, class_id, offset, entries[vtable])
    for class_id, subobjects in rtti.subobjects.items():
        model.vbptrs[class_id] = {base.vbptr for base in subobjects if base.vbptr >= 0}
    vbtables = _vbtables(model, evidence, stamps)
    for class_id, subobjects in rtti.subobjects.items():
        starts = _virtual_starts(model, evidence, class_id, subobjects, vbtables)
        model.bases[class_id] = []
        next_direct = 0
        for position, base in enumerate(subobjects):
            start = 0 if base.vbptr < 0 else starts.get((base.vbptr, base.vbtable_entry))
            offset = None if start is None else start + base.offset
            direct = position == next_direct
            next_direct += (1 + base.contained) * direct
            record = Base(class_id, position, base.class_id, offset, direct, base.vbptr >= 0)
            model.bases[class_id].append(record)
    for class_id, bases in model.bases.items():
        for base in bases:
            if base.offset is not None:
                inherited = [base.offset + at for at in model.vbptrs[base.base_id]]
                model.vbptrs[class_id].update(inherited)


def _vbtables(model: Model, evidence: Evidence, stamps: list[Stamp]) -> dict[tuple[int, int], int]:
    """A constructor stores the table of virtual base offsets beside the class's vtables."""
    stamped: dict[int, list[Stamp]] = defaultdict(list)
    for stamp in stamps:
        if (table := model.vtables.get(stamp.vtable)) and model.vbptrs[table.class_id]:
            stamped[stamp.function].append(stamp)
    constants: dict[tuple[int, Value], int] = {}
    for _, function, place, (kind, address), indexed in evidence.trace.stores:
        if function in stamped and kind == CONSTANT and not indexed:
            constants.setdefault((function, place), address)
    found = {}
    for function, own in stamped.items():
        # Only the most derived class stores them; its bases' constructors may be inlined.
        outermost = max(
            own, key=lambda s: (len(model.tables_of[model.vtables[s.vtable].class_id]), s.at)
        )
        table = model.vtables[
            own[-1].vtable if own[-1].root == outermost.root else outermost.vtable
        ]
        fixed = [
            s
            for s in own
            if s.offset is not None and model.vtables[s.vtable].class_id == table.class_id
        ]
        root, start = own[-1].root, 0
        if fixed:
            root, start = (
                fixed[-1].root,
                (fixed[-1].offset or 0) - model.vtables[fixed[-1].vtable].offset,
            )
        for vbptr in model.vbptrs[table.class_id]:
            address = constants.get((function, (root, start + vbptr)))
            if address and -vbptr <= evidence.image.i32(address) <= 0:
                found[table.class_id, vbptr] = address
    return found


def _virtual_starts(
    model: Model,
    evidence: Evidence,
    class_id: int,
    subobjects: list[Subobject],
    vbtables: dict[tuple[int, int], int],
) -> dict[tuple[int, int], int]:
    """Where each virtual base starts, by its vbptr and its entry in that vbtable."""
    keys = sorted({(base.vbptr, base.vbtable_entry) for base in subobjects if base.vbptr >= 0})
    starts = {}
    for vbptr, entry in keys:
        if vbtable := vbtables.get((class_id, vbptr)):
            start = vbptr + evidence.image.i32(vbtable + entry)
            if 0 < start < MOST_OFFSET:
                starts[vbptr, entry] = start
    if len(keys) == 1 and not starts:
        # With no constructor to read, a lone virtual base is at the vtable that no other explains.
        explained = {0} | {base.offset for base in subobjects if base.vbptr < 0}
        beyond = [t.offset for t in model.tables_of[class_id] if t.offset > max(explained)]
        if beyond:
            starts[keys[0]] = min(beyond)
    return starts

"""Everything that one analysis found."""

from dataclasses import dataclass, field

from workbench import facts
from workbench.binary.image import Image


@dataclass
class Found:
    """Each list is named after the index table that it fills."""

    image: Image
    backend: str
    functions: list[facts.Function] = field(default_factory=list)
    chunks: list[facts.Chunk] = field(default_factory=list)
    refs: list[facts.Ref] = field(default_factory=list)
    symbols: list[facts.Symbol] = field(default_factory=list)
    strings: list[facts.String] = field(default_factory=list)
    globals: list[facts.Global] = field(default_factory=list)
    lua: list[facts.LuaBinding] = field(default_factory=list)
    classes: list[facts.Class] = field(default_factory=list)
    bases: list[facts.Base] = field(default_factory=list)
    vtables: list[facts.VTable] = field(default_factory=list)
    slots: list[facts.Slot] = field(default_factory=list)
    methods: list[facts.Method] = field(default_factory=list)
    constructions: list[facts.Construction] = field(default_factory=list)
    accesses: list[facts.FieldAccess] = field(default_factory=list)
    fields: list[facts.Field] = field(default_factory=list)
    virtual_calls: list[facts.VirtualCall] = field(default_factory=list)
    problems: list[facts.Problem] = field(default_factory=list)

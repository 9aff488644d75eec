"""Frozen records that every layer shares. Each is one row of the index table of the same shape.

Addresses are virtual addresses at the image's preferred base. A class is identified by its
`class_id`: the address of its type descriptor or, without RTTI, of its first vtable.
"""

from typing import Literal, NamedTuple

Access = Literal["read", "write", "address"]
RefKind = Literal["call", "jump", "read", "write", "address"]
Role = Literal["constructor", "destructor", "deleting destructor", "virtual", "method"]


class Section(NamedTuple):
    name: str
    address: int
    size: int
    file_offset: int
    file_size: int
    executable: bool
    writable: bool


class Import(NamedTuple):
    address: int  # of its cell in the import address table
    dll: str
    name: str  # as linked, so still mangled; "#12" for an ordinal


class Symbol(NamedTuple):
    """A name that analysis found. Of several for one address, the first is preferred."""

    address: int
    name: str
    source: str


class Function(NamedTuple):
    address: int
    size: int  # of all its chunks
    # A funclet is exception-handling glue that the compiler split off a function.
    kind: Literal["function", "thunk", "funclet"] = "function"
    thunk_target: int | None = None  # the real function, or an import's cell
    library: bool = False
    signature: str | None = None
    digest: str = ""  # of its bytes as they stand, addresses included


class Chunk(NamedTuple):
    """A run of a function's instructions. Most functions are one chunk."""

    address: int
    size: int
    function: int


class Ref(NamedTuple):
    """From an instruction. A jump is a tail call or a switch case; other branches are left out."""

    at: int
    to: int
    kind: RefKind
    function: int


class String(NamedTuple):
    address: int
    size: int  # in bytes, with the terminator
    text: str
    encoding: str


class Global(NamedTuple):
    address: int
    section: str
    reads: int
    writes: int
    taken: int  # how often code takes its address


class LuaBinding(NamedTuple):
    table_address: int
    position: int
    name: str
    function: int
    terminated: bool  # by a null pair, as Lua's tables are and THUG's is not


class Class(NamedTuple):
    class_id: int
    name: str
    mangled: str | None  # None without RTTI
    size: int | None = None
    size_evidence: str | None = None
    least_size: int = 0  # the end of the last thing known to be in it


class Base(NamedTuple):
    """One base subobject, direct or not, in the order of the RTTI base array."""

    class_id: int
    position: int
    base_id: int
    offset: int | None  # in a complete object of class_id; None if a virtual base's is unknown
    direct: bool
    virtual: bool  # it is a virtual base, or lies within one


class VTable(NamedTuple):
    address: int
    class_id: int
    offset: int  # of its pointer in the object
    length: int


class Slot(NamedTuple):
    vtable: int
    slot: int
    entry: int  # what the table holds, which may be a thunk
    function: int  # where that leads
    pure: bool
    introduced_by: int  # the class that first declared it
    inherited: bool  # the function is a base's, whether or not its table is in the binary
    defines: bool  # not inherited, or standing in for a base's table that the linker dropped


class Method(NamedTuple):
    """A function placed in a class. One that the linker folded across classes has no such row."""

    function: int
    class_id: int
    role: Role
    this_offset: int  # where in the object `this` points on entry
    evidence: str


class Construction(NamedTuple):
    """An object built inside another function, by an inlined constructor or by a call."""

    at: int
    function: int
    class_id: int
    inlined: bool


class FieldAccess(NamedTuple):
    """With a class, the offset is from that class's start; without, from the base register."""

    at: int
    function: int
    class_id: int | None
    offset: int
    width: int | None  # None where only the address is taken
    access: Access


class Field(NamedTuple):
    """A class's own field: none that lies in a base, and no vtable pointer."""

    class_id: int
    offset: int
    width: int | None
    type: Literal["int", "float", "double", "pointer", "object", "vbptr", "unknown"]
    type_class_id: int | None  # the embedded object's class, or the one pointed to
    evidence: str


class VirtualCall(NamedTuple):
    at: int
    function: int
    class_id: int | None  # the object's class as far as it is known
    vtable_offset: int
    slot: int


class Problem(NamedTuple):
    """Something in the binary that was skipped, such as a corrupt RTTI record."""

    address: int
    message: str

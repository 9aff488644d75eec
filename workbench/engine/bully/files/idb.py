"""`.idb` model definitions: GTA's IDE files, compiled."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from workbench.claims import original
from workbench.engine.core.binary import Reader, Writer
from workbench.engine.core.layout import (
    F32,
    I32,
    U32,
    VEC3,
    Bytes,
    Default,
    Layout,
    Number,
    Record,
    Repeat,
    Struct,
    When,
    before_nul,
)

PED_SIZES = ("Small", "Medium", "Large", "Fat", "Huge")
PED_TYPES = (
    *("PREFECT", "NERD", "JOCK", "DROPOUT", "GREASER", "PREPPY", "STUDENT", "COP", "TEACHER"),
    *("TOWNPERSON", "SHOPKEEP", "BULLY", "DEFAULT", "PLAYER1", "PLAYER2"),
)


class _Word(Layout):
    """Text in groups of four bytes, up to a group whose last byte is zero."""

    least = 4
    default = ""

    def decode(self, reader: Reader, scope: Record) -> str:
        start = reader.offset
        while reader.take(4)[3]:
            pass
        return before_nul(reader.data[start : reader.offset])

    def encode(self, writer: Writer, value: str, scope: Record) -> None:
        writer.put(value.encode("latin-1") + bytes(4 - len(value) % 4))


def _if_known_form(**fields: Layout) -> Struct:
    known = {name: When(lambda r: 0 <= r.form <= 5, field) for name, field in fields.items()}
    return Struct(**known)


STR = _Word()
_MODEL = Struct(id=I32, model=STR, txd=STR)
_OBJECT = Struct(
    Struct(form=I32),
    _if_known_form(
        **_MODEL.fields,
        meshes=Default(I32, 1),
        draw_distances=Repeat(F32, lambda r: r.form // 2 + 1),
        flags=U32,
        ignored=Bytes(12),
        a=Default(I32, 255),
        bcd=When(lambda r: r.form % 2 == 0, Number("i", 3)),
    ),
)
ENTRIES = {
    "objs": _OBJECT,
    "tobj": Struct(_OBJECT, _if_known_form(hour_on=I32, hour_off=I32)),
    "peds": Struct(
        _MODEL,
        female=I32,
        size=STR,
        type=STR,
        stat=STR,
        animation_groups=Default(Repeat(STR, 4), ["null"] * 4),
        unique=I32,
        action_root=STR,
        action_file=STR,
        ai_root=STR,
        ai_file=STR,
        name_key=STR,
    ),
    "cars": Struct(
        _MODEL,
        vehicle_kind=STR,
        handling=STR,
        game_name=STR,
        animation_groups=Default(Repeat(STR, 2), ["null"] * 2),
        vehicle_class=STR,
        frequency=I32,
        level=I32,
        component_rules=I32,
        wheel=I32,
        wheel_scale=F32,
    ),
    "weap": Struct(
        _MODEL,
        animation_groups=Default(Repeat(STR, 2), ["null"] * 2),
        ignored=I32,
        draw_distance=F32,
        unknown=Number("i", 2),
    ),
    "panm": Struct(
        _MODEL,
        animation_group=STR,
        ped_animation_group=STR,
        alpha_test=I32,
        secondary_collision=I32,
        manual_target_lock=I32,
    ),
    **dict.fromkeys(("item", "cash", "scnd", "accs", "clth"), _MODEL),
    "2dfx": Struct(
        id=I32,
        position=VEC3,
        colour=Number("i", 4),
        effect=I32,
        corona=STR,
        shadow=STR,
        view_distance=F32,
        range=F32,
        size=F32,
        shadow_size=F32,
        unknown=Bytes(36),
    ),
}
_RANGE = Struct(first=I32, last=I32)
SECTIONS = {tag: Struct(Struct(entries=Repeat(e, I32)), _RANGE) for tag, e in ENTRIES.items()}
SECTIONS["path"] = Struct(Struct(count=I32, entries=Repeat(_MODEL, 0)), _RANGE)

_MODEL_INFO_BITS = {
    **{0x1: 0x4, 0x2: 0x20, 0x4: 0x40, 0x8: 0xC0, 0x10: 0x40000, 0x40: 0x400, 0x80: 0x800},
    **{0x100: 0x1000, 0x200: 0x2000, 0x400: 0x4000, 0x1000: 0x10000, 0x2000: 0x20000},
    **{0x4000: 0x80000, 0x10000: 0x200000, 0x20000: 0x2000000},
}
_MARKED_IDS = (
    *((641, 1744), (1776, 1815), (3565, 9139), (9201, 9600)),
    *((10296, 10449), (10621, 10840), (10901, 11999)),
)
#: What the -1 of some night lights is taken to mean.
_DUSK = 19


@original("ConvertModelFlags", targets="bully")
@original("ConvertModelFlags", targets="demo", signature="unsigned __cdecl(unsigned file_flags)")
def model_info_flags(file_flags: int) -> int:
    flags = 0
    for file_bit, bits in _MODEL_INFO_BITS.items():
        if file_flags & file_bit:
            flags |= bits
    return flags


@original("IsMarkedModelId", targets="bully")
@original(
    "IsMarkedModelId",
    targets="demo",
    signature="bool __cdecl(int model_id)",
    inputs={"model_id": range(-10, 12200)},
)
def is_marked_id(model_id: int) -> bool:
    """Whether the loader sets bit 0x100, whose meaning is unknown."""
    return any(first <= model_id <= last for first, last in _MARKED_IDS)


@original(
    "IsHourInRange",
    targets="demo",
    signature="bool __cdecl(int hour, int start, int end)",
    inputs={"hour": range(24), "start": range(24), "end": range(24)},
)
def is_hour_in_range(hour: float, start: int, end: int) -> bool:
    """From `start` up to but not including `end`, past midnight if need be."""
    return start <= hour < end if start <= end else hour >= start or hour < end


@dataclass(frozen=True)
class Definition:
    #: Its section: a key of `ENTRIES`.
    kind: str
    id: int
    name: str
    txd: str
    #: Every field of the entry, by the names in `ENTRIES`.
    fields: Record

    @property
    def flags(self) -> int:
        """As the game keeps them in the model's info."""
        if self.kind not in ("objs", "tobj"):
            return 0x400000 if self.kind == "item" else 0
        barrier = self.name.lower().startswith(("nog_", "walkable_"))
        flags = model_info_flags(self.fields.flags)
        return flags | 0x1000000 * barrier | 0x100 * is_marked_id(self.id)

    def shows_at(self, hour: float) -> bool:
        if self.kind != "tobj":
            return True
        start = _DUSK if self.fields.hour_on < 0 else self.fields.hour_on
        return is_hour_in_range(hour, start, self.fields.hour_off)


@dataclass(frozen=True)
class Definitions:
    models: list[Definition]
    #: The `2dfx` entries.
    lights: list[Record]


def read_idb(data: bytes, name: str) -> Definitions:
    whole = Reader(data, name)
    reader = whole.window(U32.read(whole))
    found = Definitions([], [])
    while reader.left:
        tag = reader.take(4)[::-1].decode("latin-1")
        if tag not in SECTIONS:
            raise reader.error(f"unknown section {tag!r}", reader.offset - 4)
        for entry in SECTIONS[tag].read(reader).entries:
            if tag == "2dfx":
                found.lights.append(entry)
            elif entry.id is not None:
                found.models.append(Definition(tag, entry.id, entry.model, entry.txd, entry))
    return found


def write_idb(sections: Iterable[tuple[str, Sequence[Mapping[str, Any]]]]) -> bytes:
    body = b""
    for tag, entries in sections:
        ids = [entry["id"] for entry in entries if "id" in entry and tag != "2dfx"] or [-1]
        section = {"entries": entries, "first": min(ids), "last": max(ids)}
        body += tag[::-1].encode() + SECTIONS[tag].build(section)
    return Bytes(U32).build(body)

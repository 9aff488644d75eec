"""The points, paths, triggers and points of interest of a file in `Trigger.img`.

Each field names its keyword, and its default gives its type. Angles are in degrees.
"""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, fields
from typing import Any

from workbench.claims import original
from workbench.engine.bully.files.trigger_text import Node, block, read_nodes, spell
from workbench.engine.core.text import write_lines

ORIGIN = (0.0, 0.0, 0.0)
_WEATHER_LETTERS = b"FWPSRX"


def _key(keyword: str, default: Any) -> Any:
    return field(default=default, metadata={"keyword": keyword})


@dataclass
class PathAction:
    kind: int = _key("ACTIONTYPE", 0)
    orientation: tuple[float, float, float] = _key("ORIENTATION", ORIGIN)
    wait: float = _key("WAITTIME", 0.0)


@dataclass
class PathPoint:
    position: tuple[float, float, float] = _key("PATHPOINT", ORIGIN)
    yaw_pitch_roll: tuple[float, float, float] = _key("POINTYAWPITCHROLL", ORIGIN)
    wait: float = _key("WAITTIME", 0.0)
    unique_id: int = _key("UNID", 0)
    actions: list[PathAction] = field(default_factory=list)


@dataclass
class Path:
    name: str = _key("PATHNAME", "")
    area: int = _key("AREACODE", 0)
    points: list[PathPoint] = field(default_factory=list)
    patrol_type: int = _key("PATROLTYPE", -1)


@dataclass
class Point:
    position: tuple[float, float, float] = _key("POINTPOINT", ORIGIN)
    yaw_pitch_roll: tuple[float, float, float] = _key("POINTYAWPITCHROLL", ORIGIN)
    label: str = _key("POINTLABEL", "")
    pickup: str = _key("POINTPICKUPNAME", "")
    pickup_attributes: str = _key("PICKUPBUTES", "")
    mission: str = _key("MISSIONNAME", "")
    weather: str = _key("WEATHERMASK", "")
    sound: str = _key("POINTSFXID", "")
    sound_bank: str = _key("POINTSOUNDBANKID", "")
    volume: float = _key("POINTSFXVOLUME", 0.0)
    fade_in: int = _key("STREAMFADEINTIME", 0)
    fade_out: int = _key("STREAMFADEOUTTIME", 0)
    sound_size: int = _key("POINTSML", 0)
    start_hour: int = _key("STARTHOUR", 0)
    end_hour: int = _key("ENDHOUR", 0)
    tag: int = _key("POINTTAG", 0)
    use_occlusion: bool = _key("USEOCCLUSION", False)
    mission_specific: bool = _key("POINTMISSIONSPEC", False)
    permanent: bool = _key("POINTPERMANENT", False)

    @property
    def weather_mask(self) -> int:
        return weather_mask(self.weather.encode("latin-1", "replace"))


@dataclass
class PointList:
    name: str = _key("POINTNAME", "")
    area: int = _key("AREACODE", 0)
    points: list[Point] = field(default_factory=list)


@dataclass
class Corner:
    x: float = _key("PERIMETERPOINTX", 0.0)
    y: float = _key("PERIMETERPOINTY", 0.0)


@dataclass
class Perimeter:
    #: Relative to a trigger's position, and turned by its yaw.
    corners: list[Corner] = field(default_factory=list)
    is_door: bool = _key("ISDOOR", False)
    placement: str = _key("PLACEMENT", "")
    height: float = _key("HEIGHT", 0.0)
    depth: float = _key("DEPTH", 0.0)

    @staticmethod
    def rectangle(width: float, depth: float) -> "Perimeter":
        signs = ((-1, -1), (1, -1), (1, 1), (-1, 1))
        return Perimeter([Corner(x * width / 2, y * depth / 2) for x, y in signs])


@dataclass
class Trigger:
    name: str = _key("TRIGGERNAME", "")
    area: int = _key("AREACODE", 0)
    position: tuple[float, float, float] = _key("POSITION", ORIGIN)
    perimeter: Perimeter = field(default_factory=Perimeter)
    yaw: float = _key("YAW", 0.0)
    height: float = _key("ZHEIGHT", 0.0)
    mission_specific: bool = _key("ISMISSIONSPECIFIC", False)
    #: By time (`POPULATION_DAY`), then by type (`TOTAL`, `NERD`).
    population: dict[str, dict[str, int]] = field(default_factory=dict)
    vehicles: dict[str, dict[str, int]] = field(default_factory=dict)

    def contains(self, x: float, y: float, z: float) -> bool:
        if not 0 <= z - self.position[2] <= self.height:
            return False
        cos, sin = math.cos(math.radians(self.yaw)), math.sin(math.radians(self.yaw))
        dx, dy = x - self.position[0], y - self.position[1]
        x, y = dx * cos + dy * sin, dy * cos - dx * sin
        inside, corners = False, self.perimeter.corners
        for a, b in zip(corners, corners[1:] + corners[:1], strict=True):
            if (a.y > y) != (b.y > y) and x < a.x + (y - a.y) * (b.x - a.x) / (b.y - a.y):
                inside = not inside
        return inside


@dataclass
class Spot:
    gender: str = _key("GENDER", "Both")
    name: str = _key("NAME", "")
    type: str = _key("TYPE", "")
    ped_type: str = _key("PEDTYPE", "DEFAULT")
    maximum: int = _key("MAX", 1)
    position: tuple[float, float, float] = _key("POIPOINT", ORIGIN)
    yaw_pitch_roll: tuple[float, float, float] = _key("YAWPITCHROLL", ORIGIN)
    afternoon: bool = _key("AFTERNOON", False)
    more_tired: bool = _key("MORETIRED", False)
    slightly_tired: bool = _key("SLIGHTLYTIRED", False)
    tired: bool = _key("TIRED", False)
    too_tired: bool = _key("TOOTIRED", False)
    early_class: bool = _key("EARLYCLASS", False)
    evening: bool = _key("EVENING", False)
    late_class: bool = _key("LATECLASS", False)
    lunch: bool = _key("LUNCH", False)
    morning: bool = _key("MORNING", False)
    use_radius: bool = _key("USERADIUS", False)
    radius: float = _key("RADIUS", 0.0)
    ignore_population: bool = _key("IGNOREPOPULATION", False)
    override_limit: bool = _key("OVERRIDELIMIT", False)


@dataclass
class PointsOfInterest:
    name: str = _key("NAME", "")
    area: int = _key("AREACODE", 0)
    points: list[Spot] = field(default_factory=list)


@dataclass
class TriggerFile:
    paths: list[Path] = field(default_factory=list)
    point_lists: list[PointList] = field(default_factory=list)
    perimeters: list[Perimeter] = field(default_factory=list)
    triggers: list[Trigger] = field(default_factory=list)
    interests: list[PointsOfInterest] = field(default_factory=list)


#: What a class repeats: the list's attribute, the items' class, and the keyword of their count.
#: An item's first keyword starts a new one.
_ITEMS: dict[type, tuple[str, type, str]] = {
    Path: ("points", PathPoint, "NPATHPOINTS"),
    PathPoint: ("actions", PathAction, "NACTIONS"),
    PointList: ("points", Point, "NPOINTPOINTS"),
    Perimeter: ("corners", Corner, "NPERIMETERPOINTS"),
    PointsOfInterest: ("points", Spot, "NPOIPOINTS"),
}
_BLOCKS = {
    "PATH": ("paths", Path),
    "POINT": ("point_lists", PointList),
    "PERIMETER": ("perimeters", Perimeter),
    "TRIGGER": ("triggers", Trigger),
    "POI": ("interests", PointsOfInterest),
}
_CROWDS = {"POPULATIONDATA": "population", "AMBIENTVEHICLEDATA": "vehicles"}
_KEYWORDS = {
    kind: {f.metadata["keyword"]: f for f in fields(kind) if f.metadata}
    for kind in (Trigger, *_ITEMS, *(item for _, item, _ in _ITEMS.values()))
}


@original("WeatherMaskOf", targets="bully")
@original(
    "WeatherMaskOf",
    targets="demo",
    signature="int __cdecl(const char* letters)",
    inputs={"letters": [b"", b"all", b"ALL", b"PSF", b"R", b"x", b"psfrw", b"a?F", b"allw"]},
)
def weather_mask(letters: bytes) -> int:
    if letters.lower() in (b"", b"all"):
        return (1 << len(_WEATHER_LETTERS)) - 1
    return sum(1 << bit for bit, letter in enumerate(_WEATHER_LETTERS) if letter in letters.upper())


def _take(record: Any, node: Node) -> bool:
    """Give a line to the latest item that knows its keyword, or else to the record itself."""
    if type(record) in _ITEMS:
        attribute, kind, _ = _ITEMS[type(record)]
        items = getattr(record, attribute)
        if node.keyword == next(iter(_KEYWORDS[kind])):
            items.append(kind())
        if items and _take(items[-1], node):
            return True
    known = _KEYWORDS[type(record)].get(node.keyword)
    if known:
        if node.keyword == "ORIENTATION" and len(node.line.words()) == 2:
            node.text += ", 0, 0"
        setattr(record, known.name, node.value(known.default))
    return bool(known)


def _collect(nodes: Iterable[Node], file: TriggerFile, record: Any = None) -> None:
    for node in nodes:
        if node.children is None:
            if record is not None:
                _take(record, node)
        elif node.keyword in _BLOCKS:
            attribute, kind = _BLOCKS[node.keyword]
            inner = kind()
            getattr(file, attribute).append(inner)
            if isinstance(inner, Trigger) and file.perimeters:
                inner.perimeter = file.perimeters[-1]
            _collect(node.children, file, inner)
        elif node.keyword in _CROWDS and isinstance(record, Trigger):
            for time in node.children:
                counts = {count.keyword: count.value(0) for count in time.children or ()}
                getattr(record, _CROWDS[node.keyword])[time.keyword] = counts


def read_triggers(data: bytes, name: str) -> TriggerFile:
    """The blocks are trusted over the counts, some of which are wrong in the game's files."""
    file = TriggerFile()
    _collect(read_nodes(data, name), file)
    return file


def _lines(record: Any) -> list[str]:
    lines = [spell(key, getattr(record, f.name)) for key, f in _KEYWORDS[type(record)].items()]
    if type(record) in _ITEMS:
        attribute, _, count = _ITEMS[type(record)]
        items = getattr(record, attribute)
        lines += [spell(count, len(items)), *(line for item in items for line in _lines(item))]
    return lines


def _crowd_lines(trigger: Trigger) -> Iterator[str]:
    for keyword, attribute in _CROWDS.items():
        times = getattr(trigger, attribute)
        yield spell(f"HAS{keyword}", int(bool(times)))
        if times:
            blocks = [block(t, [spell(*pair) for pair in n.items()]) for t, n in times.items()]
            yield from block(keyword, [line for some in blocks for line in some])


def write_triggers(file: TriggerFile) -> bytes:
    """Each trigger is written after its own perimeter; `file.perimeters` is not used."""
    lists = {keyword: getattr(file, attribute) for keyword, (attribute, _) in _BLOCKS.items()}
    lists["PERIMETER"] = file.triggers
    lines = [spell(f"N{keyword}S", len(records)) for keyword, records in lists.items()]
    for keyword in ("PATH", "POINT", "TRIGGER", "POI"):
        for record in lists[keyword]:
            own = _lines(record)
            if isinstance(record, Trigger):
                lines += [*block("PERIMETER", _lines(record.perimeter)), spell("NTRIGGERS", 1)]
                own += _crowd_lines(record)
            lines += block(keyword, own)
    return write_lines(lines)

"""Prints a stored tree in the text form that `source` reads."""

import re
import struct
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass

from workbench.engine.bully.actions.catalogue import CONDITIONS, TRACKS
from workbench.engine.bully.actions.class_names import class_name
from workbench.engine.bully.actions.fields import Fields, Float, Hash, segment_hash
from workbench.engine.bully.actions.records import Record, Reference, StoredNode, Value
from workbench.engine.bully.hashes import name_hash

_PLAIN_WORD = re.compile(r'(?!--)[^\s(),="]+')


@dataclass(frozen=True)
class ListedNode:
    depth: int
    kind: str
    name: str
    path: str
    conditions: tuple[str, ...] = ()
    tracks: tuple[str, ...] = ()
    missing: tuple[str, ...] = ()

    def lines(self) -> Iterator[str]:
        indent = "  " * self.depth
        yield f"{indent}{self.kind} {_quoted(self.name)}"
        if self.conditions:
            yield f"{indent}  if {', '.join(self.conditions)}"
        for track in self.tracks:
            yield f"{indent}  {track}"


def _quoted(word: str) -> str:
    return word if _PLAIN_WORD.fullmatch(word) else f'"{word}"'


def _guessed_names(root: StoredNode) -> dict[int, str]:
    """Most names are stored as hashes, but the paths that lead to them are text."""
    names = {node.name for node in root.walk() if node.name}
    for node in root.walk():
        for track in node.tracks:
            texts = (value for value in track.resolved().values() if isinstance(value, str))
            names.update(word for text in texts for word in re.split(r"[/\\]", text))
    return {name_hash(name): name for name in sorted(names) if name}


class Listing:
    def __init__(self, root: StoredNode, names: Iterable[str] = ()) -> None:
        self.root = root
        self.names = {name_hash(name): name for name in names} | _guessed_names(root)
        self._missing: list[str] = []

    def nodes(self, path: str = "") -> Iterator[ListedNode]:
        """Those at and below a path, which starts at the root's children or at `/Global`."""
        node, above = self.root, "/Global"
        segments = [segment for segment in re.split(r"[/\\]", path) if segment]
        for segment in segments[2 if path.startswith(("/", "\\")) else 0 :]:
            children = (child for child in node.children if isinstance(child, StoredNode))
            named = (c for c in children if segment_hash(segment) == c.name_hash)
            if (child := next(named, None)) is None:
                return iter(())
            node, above = child, f"{above}/{self._name(node.name_hash)}"
        return self._listed(node, 0, above)

    def _name(self, hashed: int) -> str:
        return self.names.get(hashed, f"#{hashed:08x}")

    def _listed(self, node: StoredNode | Reference, depth: int, above: str) -> Iterator[ListedNode]:
        if isinstance(node, Reference):
            file = f"{node.folder}/{node.file}".removeprefix("/")
            yield ListedNode(depth, "reference" if node.shared else "include", file, above)
            return
        name = node.name or self._name(node.name_hash)
        self._missing = []
        conditions = tuple(map(self._condition, node.conditions))
        tracks = tuple(map(self._track, node.tracks))
        missing = tuple(dict.fromkeys(self._missing))
        path = f"{above}/{name}"
        yield ListedNode(depth, node.kind.value, name, path, conditions, tracks, missing)
        for child in node.children:
            yield from self._listed(child, depth + 1, path)

    def _condition(self, record: Record) -> str:
        known = CONDITIONS.get(record.class_hash)
        return self._record(record, known.fields if known else None)

    def _track(self, record: Record) -> str:
        known = TRACKS.get(record.class_hash)
        return self._record(record, known.fields if known else None)

    def _record(self, record: Record, fields: Fields | None) -> str:
        name = class_name(record.class_hash)
        if fields is None:
            self._missing.append(name)
        return " ".join([name, *self._settings(record.resolved(), fields or {})])

    def _settings(self, values: Mapping[int, Value], fields: Fields) -> Iterator[str]:
        """Named fields that differ from their default, then the other values that are not 0."""
        for key, field in fields.items():
            stored, value = field.stored(values), field.read(values)
            if isinstance(stored, tuple):
                yield f"{key}={self._raw(stored)}"
            elif isinstance(field, Hash) and value:
                yield f"{key}={_quoted(stored if isinstance(stored, str) else self._name(value))}"
            elif value != field.default:
                yield f"{key}={_quoted(field.show(value))}"
        named = {field.offset - field.offset % 4 for field in fields.values()}
        for offset, other in sorted(values.items()):
            is_zero = isinstance(other, bytes) and not any(other)
            if offset - offset % 4 not in named and not is_zero:
                yield f"@{offset}={self._raw(other)}"

    def _raw(self, value: Value) -> str:
        if isinstance(value, str):
            return f'"{value}"'
        if isinstance(value, tuple):
            return f"({', '.join(map(self._condition, value))})"
        if len(value) == 4 and 1e-4 < abs(number := struct.unpack("<f", value)[0]) < 1e6:
            text = Float(0).show(number)
            return text if "." in text else text + ".0"
        return str(int.from_bytes(value, "little", signed=True))

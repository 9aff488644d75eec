"""Writes a `.cat` file, for the demo game and for fixtures."""

import struct
from collections import Counter
from collections.abc import Iterable

from workbench.engine.bully.actions import cat_layout as layout
from workbench.engine.bully.actions.cat_layout import U8, U16, U32
from workbench.engine.bully.actions.records import (
    ActionTreeError,
    Kind,
    Record,
    Reference,
    StoredNode,
    Value,
)

_FIXED_UP = bytes(4)


def write_cat(root: StoredNode, file: str = "tree") -> bytes:
    """A track's `base` is kept if a later node uses it too; else the track is written whole."""
    try:
        return _CatWriter().write(root)
    except struct.error:
        cause = "more than 65,535 children of a node, uses of a string, or bytes to a base"
        raise ActionTreeError(f"{file}: the format has no room for {cause}") from None


def _offset_list(offsets: Iterable[int]) -> bytes:
    packed = list(map(U32.pack, offsets))
    return U8.pack(len(packed)) + b"".join(packed)


def _fix_up_table(uses: dict[int, list[int]]) -> bytes:
    entries = (
        U32.pack(target) + U16.pack(len(fields)) + b"".join(map(U32.pack, fields))
        for target, fields in uses.items()
    )
    return U32.pack(len(uses)) + b"".join(entries)


class _CatWriter:
    def __init__(self) -> None:
        self.data = bytearray()
        self.lists = bytearray()
        self.strings = bytearray()
        self.offsets: dict[Record, int] = {}
        self.string_offsets: dict[str, int] = {}
        self.string_uses: dict[int, list[int]] = {}
        self.list_fields: list[tuple[int, tuple[Record, ...]]] = []
        self.counts: Counter[int] = Counter()

    def write(self, root: StoredNode) -> bytes:
        nodes = list(root.walk())
        tracks = list(dict.fromkeys(track for node in nodes for track in node.tracks))
        for node in nodes:
            self._conditions(node.conditions)
        for track in tracks:
            self._conditions_within(track)
        self._tracks(tracks)
        list_uses = {self._list(items): [field] for field, items in self.list_fields}
        tree = self._node(root)
        front = _fix_up_table(self.string_uses) + _fix_up_table(list_uses) + tree
        lists = layout.HEADER.size + len(front)
        data = lists + len(self.lists)
        strings = data + len(self.data)
        counts = self.counts
        header = layout.Header(
            size=strings + len(self.strings),
            data=data,
            strings=strings,
            lists=lists,
            banks=counts[layout.BANK] - 1,
            playables=counts[layout.PLAYABLE] + counts[layout.LEAF],
            references=counts[layout.INCLUDE] + counts[layout.REFERENCE],
            leaves=counts[layout.LEAF],
        )
        return layout.HEADER.pack(*header) + front + self.lists + self.data + self.strings

    def _string(self, text: str) -> int:
        if text not in self.string_offsets:
            self.string_offsets[text] = len(self.strings)
            self.strings += text.encode("latin-1") + b"\0"
        return self.string_offsets[text]

    def _list(self, items: tuple[Record, ...]) -> int:
        offset = len(self.lists)
        self.lists += _offset_list(self.offsets[item] for item in items)
        return offset

    def _content(self, value: Value, position: int) -> bytes:
        if isinstance(value, bytes):
            return value
        if isinstance(value, str):
            self.string_uses.setdefault(self._string(value), []).append(position)
        else:
            self.list_fields.append((position, value))
        return _FIXED_UP

    def _conditions(self, records: tuple[Record, ...]) -> None:
        for record in records:
            if record in self.offsets:
                continue
            self.offsets[record] = len(self.data)
            self.data += U32.pack(record.class_hash)
            origin = len(self.data)
            image = bytearray(layout.CONDITION_FIELDS)
            for offset, value in sorted(record.values.items()):
                content = self._content(value, origin + offset)
                image += bytes(max(0, offset + len(content) - len(image)))
                image[offset : offset + len(content)] = content
            self.data += image + bytes(-len(image) % 4)
            self._conditions_within(record)

    def _conditions_within(self, record: Record) -> None:
        for value in record.resolved().values():
            if isinstance(value, tuple):
                self._conditions(value)

    def _tracks(self, tracks: list[Record]) -> None:
        ranks = {track: rank for rank, track in enumerate(tracks)}
        inheriting = []
        for track in tracks:
            self.offsets[track] = len(self.data)
            self.data += U16.pack(0)
            base = track.base
            if base is not None and track.values and ranks.get(base, -1) > ranks[track]:
                inheriting.append((track, base))
                self._attributes(track.values)
            else:
                class_name = {layout.CLASS_OFFSET: U32.pack(track.class_hash)}
                self._attributes({**class_name, **track.resolved()})
        for track, base in inheriting:
            U16.pack_into(self.data, self.offsets[track], self.offsets[base] - self.offsets[track])

    def _attributes(self, values: dict[int, Value]) -> None:
        for number, (offset, value) in enumerate(sorted(values.items()), 1):
            content = self._content(value, len(self.data) + U16.size)
            word = offset << layout.OFFSET_SHIFT
            word |= len(content).bit_length() - 1 << layout.SIZE_SHIFT
            word |= layout.ANOTHER_FOLLOWS if number < len(values) else 0
            self.data += U16.pack(word) + content

    def _node(self, node: StoredNode | Reference) -> bytes:
        if isinstance(node, Reference):
            letter = layout.REFERENCE if node.shared else layout.INCLUDE
            self.counts[letter] += 1
            names = U32.pack(self._string(node.file)) + U32.pack(self._string(node.folder))
            return U8.pack(letter) + names
        playable = layout.PLAYABLE if node.children else layout.LEAF
        letter = layout.BANK if node.kind is Kind.BANK else playable
        self.counts[letter] += 1
        name = node.name_hash | layout.NAME_IS_HASH if not node.name else self._string(node.name)
        parts = [U8.pack(letter), U32.pack(name)]
        parts.append(_offset_list(self.offsets[record] for record in node.conditions))
        if node.kind is Kind.PLAYABLE:
            parts.append(_offset_list(self.offsets[record] for record in node.tracks))
        parts.append(U16.pack(len(node.children)))
        return b"".join([*parts, *map(self._node, node.children)])

"""The .qb token stream: a type byte each, and for some an operand."""

import struct
from dataclasses import dataclass, field
from typing import Any, Final, NamedTuple

from workbench.engine.thug.script.errors import ScriptError

# Plain integers, since the loader compares millions of them and an enum's members are slower.
END_OF_FILE: Final = 0x00
END_OF_LINE: Final = 0x01
NUMBERED_LINE: Final = 0x02
OPEN_STRUCT: Final = 0x03
CLOSE_STRUCT: Final = 0x04
OPEN_ARRAY: Final = 0x05
CLOSE_ARRAY: Final = 0x06
EQUALS: Final = 0x07
DOT: Final = 0x08
COMMA: Final = 0x09
MINUS: Final = 0x0A
PLUS: Final = 0x0B
DIVIDE: Final = 0x0C
TIMES: Final = 0x0D
OPEN: Final = 0x0E
CLOSE: Final = 0x0F
SAME: Final = 0x11
LESS: Final = 0x12
AT_MOST: Final = 0x13
GREATER: Final = 0x14
AT_LEAST: Final = 0x15
NAME: Final = 0x16
INTEGER: Final = 0x17
HEX_INTEGER: Final = 0x18
FLOAT: Final = 0x1A
STRING: Final = 0x1B
LOCAL_STRING: Final = 0x1C
VECTOR: Final = 0x1E
PAIR: Final = 0x1F
BEGIN: Final = 0x20
REPEAT: Final = 0x21
BREAK: Final = 0x22
SCRIPT: Final = 0x23
ENDSCRIPT: Final = 0x24
IF: Final = 0x25
ELSE: Final = 0x26
ELSEIF: Final = 0x27
ENDIF: Final = 0x28
RETURN: Final = 0x29
NAME_ENTRY: Final = 0x2B
ALL_LOCALS: Final = 0x2C
LOCAL: Final = 0x2D
JUMP: Final = 0x2E
RANDOM: Final = 0x2F
RANDOM_RANGE: Final = 0x30
OR: Final = 0x32
AND: Final = 0x33
XOR: Final = 0x34
SHIFT_LEFT: Final = 0x35
SHIFT_RIGHT: Final = 0x36
RANDOM_2: Final = 0x37
RANDOM_RANGE_2: Final = 0x38
NOT: Final = 0x39
AND_WORD: Final = 0x3A
OR_WORD: Final = 0x3B
SWITCH: Final = 0x3C
ENDSWITCH: Final = 0x3D
CASE: Final = 0x3E
DEFAULT: Final = 0x3F
RANDOM_NO_REPEAT: Final = 0x40
RANDOM_PERMUTE: Final = 0x41
COLON: Final = 0x42
JUMPING_IF: Final = 0x47
JUMPING_ELSE: Final = 0x48
SHORT_JUMP: Final = 0x49

RANDOM_WORDS: Final = {
    RANDOM: "Random",
    RANDOM_2: "Random2",
    RANDOM_NO_REPEAT: "RandomNoRepeat",
    RANDOM_PERMUTE: "RandomPermute",
}
STATEMENT_WORDS: Final = {
    BEGIN: "begin",
    REPEAT: "repeat",
    BREAK: "break",
    SCRIPT: "script",
    ENDSCRIPT: "endscript",
    IF: "if",
    ELSE: "else",
    ELSEIF: "elseif",
    ENDIF: "endif",
    RETURN: "return",
    SWITCH: "switch",
    ENDSWITCH: "endswitch",
    CASE: "case",
    DEFAULT: "default",
}
# Every token that has no operand and one spelling.
SPELLING: Final = STATEMENT_WORDS | {
    OPEN_STRUCT: "{",
    CLOSE_STRUCT: "}",
    OPEN_ARRAY: "[",
    CLOSE_ARRAY: "]",
    EQUALS: "=",
    DOT: ".",
    COMMA: ",",
    MINUS: "-",
    PLUS: "+",
    DIVIDE: "/",
    TIMES: "*",
    OPEN: "(",
    CLOSE: ")",
    SAME: "==",
    LESS: "<",
    AT_MOST: "<=",
    GREATER: ">",
    AT_LEAST: ">=",
    ALL_LOCALS: "<...>",
    RANDOM_RANGE: "RandomRange",
    RANDOM_RANGE_2: "RandomRange2",
    OR: "|",
    AND: "&",
    XOR: "^",
    SHIFT_LEFT: "<<",
    SHIFT_RIGHT: ">>",
    NOT: "NOT",
    AND_WORD: "AND",
    OR_WORD: "OR",
    COLON: ":",
}
OPENERS: Final = frozenset({OPEN, OPEN_ARRAY, OPEN_STRUCT})
CLOSERS: Final = frozenset({CLOSE, CLOSE_ARRAY, CLOSE_STRUCT})

U16: Final = struct.Struct("<H")
U32: Final = struct.Struct("<I")
S32: Final = struct.Struct("<i")
F32: Final = struct.Struct("<f")
SCALAR_OPERANDS: Final = {NAME: U32, INTEGER: S32, HEX_INTEGER: S32, FLOAT: F32, NUMBERED_LINE: U32}
TUPLE_OPERANDS: Final = {PAIR: struct.Struct("<2f"), VECTOR: struct.Struct("<3f")}

_BARE: Final = frozenset({*SPELLING, END_OF_LINE}) - {IF, ELSE}
_PLAIN_KIND: Final = {
    HEX_INTEGER: INTEGER,
    NUMBERED_LINE: END_OF_LINE,
    JUMPING_IF: IF,
    JUMPING_ELSE: ELSE,
}


class RandomHeader(NamedTuple):
    weights: tuple[int, ...]
    targets: tuple[int, ...]


@dataclass
class Tokens:
    """A file's tokens in columns, with both dialects' `if` and `else` under the plain kinds.

    The operand of a jump is the byte offset it leads to. `<name>` is one LOCAL token.
    """

    kinds: list[int] = field(default_factory=list)
    operands: list[Any] = field(default_factory=list)
    offsets: list[int] = field(default_factory=list)
    names: dict[int, str] = field(default_factory=dict)
    has_plain_branches: bool = False
    has_jumping_branches: bool = False


def read_tokens(data: bytes, source: str) -> Tokens:
    tokens = Tokens()
    add_kind, add_operand = tokens.kinds.append, tokens.operands.append
    add_offset, read_u32 = tokens.offsets.append, U32.unpack_from
    at = start = 0
    operand: Any
    try:
        while True:
            start = at
            kind = data[at]
            at += 1
            if kind == NAME:
                (operand,) = read_u32(data, at)
                at += 4
            elif kind in _BARE:
                operand = None
            elif kind == NAME_ENTRY:
                if len(data) - at == 1 and not tokens.names:
                    # Mod tools that strip the name table leave this stump, and no end mark.
                    at += 1
                    break
                end = data.index(0, at + 4)
                tokens.names[read_u32(data, at)[0]] = data[at + 4 : end].decode("latin-1")
                at = end + 1
                continue
            elif kind == END_OF_FILE:
                break
            else:
                operand, at = _read_operand(data, at, kind, tokens, source)
                kind = _PLAIN_KIND.get(kind, kind)
            add_kind(kind)
            add_operand(operand)
            add_offset(start)
    except (IndexError, ValueError, struct.error):
        raise ScriptError(
            f"{source}: cut short at byte {start:#x}: the file ends before its end mark"
        ) from None
    if data[at:].strip(b"\0"):
        raise ScriptError(f"{source}: not a .qb file: data follows the end mark at byte {start:#x}")
    add_kind(END_OF_FILE)
    add_operand(None)
    add_offset(start)
    return tokens


def _read_operand(data: bytes, at: int, kind: int, tokens: Tokens, source: str) -> tuple[Any, int]:
    """The operand that starts at `at`, and where the next token starts."""
    if layout := SCALAR_OPERANDS.get(kind):
        return layout.unpack_from(data, at)[0], at + 4
    if kind == LOCAL and data[at] == NAME:
        return U32.unpack_from(data, at + 1)[0], at + 5
    if kind in (STRING, LOCAL_STRING):
        end = at + 4 + U32.unpack_from(data, at)[0]
        if end > len(data):
            raise IndexError
        return data[at + 4 : end].partition(b"\0")[0].decode("latin-1"), end
    if layout := TUPLE_OPERANDS.get(kind):
        return layout.unpack_from(data, at), at + layout.size
    if kind in (IF, ELSE):
        tokens.has_plain_branches = True
        return None, at
    if kind in (JUMPING_IF, JUMPING_ELSE, SHORT_JUMP):
        tokens.has_jumping_branches = True
        return at + U16.unpack_from(data, at)[0], at + 2
    if kind == JUMP:
        return at + 4 + S32.unpack_from(data, at)[0], at + 4
    if kind in RANDOM_WORDS:
        return _read_random_header(data, at)
    cause = "a local's mark without a name" if kind == LOCAL else f"unknown token {kind:#04x}"
    raise ScriptError(f"{source}: not a .qb file: {cause} at byte {at - 1:#x}")


def _read_random_header(data: bytes, at: int) -> tuple[RandomHeader, int]:
    (count,) = U32.unpack_from(data, at)
    table = at + 4 + 2 * count
    weights = struct.unpack_from(f"<{count}H", data, at + 4)
    distances = struct.unpack_from(f"<{count}i", data, table)
    targets = tuple(table + 4 * n + distance for n, distance in enumerate(distances, 1))
    return RandomHeader(weights, targets), table + 4 * count

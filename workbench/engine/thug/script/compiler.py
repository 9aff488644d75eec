"""Script text to a .qb file of either dialect."""

import re
import struct
from dataclasses import dataclass, field

from workbench.engine.thug.checksum import checksum
from workbench.engine.thug.profile import Profile
from workbench.engine.thug.script import tokens as t
from workbench.engine.thug.script.code import Code
from workbench.engine.thug.script.errors import Fault, ScriptError
from workbench.engine.thug.script.notation import IDENTIFIER, KEYWORDS, unquote
from workbench.engine.thug.script.values import single, wrapped

_SIGNS = {text: kind for kind, text in t.SPELLING.items() if not text[0].isalpha()}
_QUOTED = r'"(?:[^"\\\n]|\\.)*"'
_NUMBER = r"(?:-?(?:\d+(?:\.\d+)?|\.\d+)(?:[eE][-+]?\d+)?|\#nan|\#-?inf)"
_NAME = rf"(?:{IDENTIFIER}|\#0[xX][0-9a-fA-F]{{1,8}}|\#{_QUOTED})"
_LEXEME = re.compile(
    rf"""
      (?P<blank> [^\S\n]+ | \xa0 | (?://|;)[^\n]* )
    | (?P<line> \n )
    | (?P<string> {_QUOTED} | '(?:[^'\\\n]|\\.)*' )
    | (?P<vector> \( [ \t]* {_NUMBER} (?: [ \t]* , [ \t]* {_NUMBER} ){{1,2}} [ \t]* \) )
    | (?P<hex> 0[xX][0-9a-fA-F]+ )
    | (?P<number> {_NUMBER} (?!\w) )
    | (?P<random> (?i:{"|".join(t.RANDOM_WORDS.values())}) [ \t]* \( )
    | (?P<branch> @ (?:\*\d{{1,5}})? )
    | (?P<local> < {_NAME} > )
    | (?P<name> {_NAME} )
    | (?P<sign> {"|".join(map(re.escape, sorted(_SIGNS, key=len, reverse=True)))} )
    | (?P<stray> . )
    """,
    re.VERBOSE | re.ASCII,
)


@dataclass
class _OpenRandom:
    start: int
    kind: int
    weights: list[int] = field(default_factory=list)
    branches: list[int] = field(default_factory=list)


class _Compiler:
    """Writes plain tokens. Each `on_` method takes one kind of lexeme."""

    def __init__(self) -> None:
        self.out = bytearray()
        self.names: dict[int, str] = {}
        self.brackets: list[_OpenRandom | None] = []

    def on_blank(self, text: str) -> None:
        pass

    def on_line(self, text: str) -> None:
        self.out.append(t.END_OF_LINE)

    def on_string(self, text: str) -> None:
        data = _encoded(unquote(text)) + b"\0"
        self.out.append(t.STRING if text[0] == '"' else t.LOCAL_STRING)
        self.out += t.U32.pack(len(data)) + data

    def on_vector(self, text: str) -> None:
        members = [_float(member) for member in text[1:-1].split(",")]
        kind = t.PAIR if len(members) == 2 else t.VECTOR
        self.out += bytes([kind]) + t.TUPLE_OPERANDS[kind].pack(*members)

    def on_hex(self, text: str) -> None:
        if int(text, 16) >> 32:
            raise Fault(f"{text} does not fit in 32 bits")
        self.out += bytes([t.INTEGER]) + t.S32.pack(wrapped(int(text, 16)))

    def on_number(self, text: str) -> None:
        if not text.removeprefix("-").isdigit():
            self.out += bytes([t.FLOAT]) + t.F32.pack(_float(text))
        elif len(text) > 20 or wrapped(int(text)) != int(text):
            raise Fault(f"{text} does not fit in 32 bits")
        else:
            self.out += bytes([t.INTEGER]) + t.S32.pack(int(text))

    def on_random(self, text: str) -> None:
        self.brackets.append(_OpenRandom(len(self.out), KEYWORDS[text[:-1].strip().lower()]))

    def on_branch(self, text: str) -> None:
        block = self.brackets[-1] if self.brackets else None
        weight = int(text[2:] or 1)
        if block is None or weight > 0xFFFF:
            raise Fault("'@' belongs right inside Random( ), with a weight of at most 65535")
        if block.branches:
            self.out += bytes([t.JUMP]) + t.S32.pack(0)
        block.weights.append(weight)
        block.branches.append(len(self.out))

    def on_local(self, text: str) -> None:
        self.out.append(t.LOCAL)
        self._name(text[1:-1])

    def on_name(self, text: str) -> None:
        kind = KEYWORDS.get(text.lower())
        if kind is None:
            self._name(text)
        elif kind in t.RANDOM_WORDS:
            raise Fault(f"expected '(' after {text}")
        else:
            self._keyword(kind)

    def on_sign(self, text: str) -> None:
        if text == "(":
            self.brackets.append(None)
        elif text == ")" and self.brackets and (block := self.brackets.pop()):
            self._close_random(block)
            return
        self.out.append(_SIGNS[text])

    def on_stray(self, text: str) -> None:
        raise Fault("a string is not closed" if text in "\"'" else f"unexpected {text!r}")

    def _keyword(self, kind: int) -> None:
        self.out.append(kind)

    def _name(self, text: str) -> None:
        if text[:2] == "#0":
            name = int(text[1:], 16)
        else:
            spelling = unquote(text[1:]) if text[0] == "#" else text
            _encoded(spelling)
            name = checksum(spelling)
            self.names.setdefault(name, spelling)
        self.out += bytes([t.NAME]) + t.U32.pack(name)

    def _close_random(self, block: _OpenRandom) -> None:
        count = len(block.branches)
        if not count:
            raise Fault("a random block needs at least one '@'")
        for branch in block.branches[1:]:
            t.S32.pack_into(self.out, branch - 4, len(self.out) - branch)
        distances = [
            branch - block.start + 4 * (count - n) for n, branch in enumerate(block.branches, 1)
        ]
        header = struct.pack(f"<BI{count}H{count}i", block.kind, count, *block.weights, *distances)
        self.out[block.start : block.start] = header


class _JumpingCompiler(_Compiler):
    """Leaves room for THUG2's jumps, which are filled in once all else has its place."""

    def __init__(self) -> None:
        super().__init__()
        self._labels_seen: list[int] = []

    def _keyword(self, kind: int) -> None:
        short_jump = bytes([t.SHORT_JUMP, 0, 0])
        if kind in (t.IF, t.ELSE):
            self.out += bytes([t.JUMPING_IF if kind == t.IF else t.JUMPING_ELSE, 0, 0])
        elif kind in (t.CASE, t.DEFAULT) and self._labels_seen:
            self.out += (short_jump if self._labels_seen[-1] else b"") + bytes([kind]) + short_jump
            self._labels_seen[-1] += 1
        else:
            self.out.append(kind)
        if kind == t.SWITCH:
            self._labels_seen.append(0)
        elif kind == t.ENDSWITCH and self._labels_seen:
            self._labels_seen.pop()


def compile_text(text: str, source: str, profile: Profile) -> bytes:
    compiler = _JumpingCompiler() if profile.branches_carry_jumps else _Compiler()
    text = re.sub(r"\r\n?", "\n", text)
    for lexeme in _LEXEME.finditer(text):
        try:
            getattr(compiler, f"on_{lexeme.lastgroup}")(lexeme[0])
        except Fault as fault:
            line = text.count("\n", 0, lexeme.start()) + 1
            raise ScriptError(f"{source}:{line}: {fault}") from None
    if any(compiler.brackets):
        raise ScriptError(f"{source}: a random block is never closed")
    out = compiler.out
    code = Code(bytes(out) + b"\0", source)
    if code.flaws:
        raise code.error(*min(code.flaws))
    for at, target in code.expected_jumps():
        operand = code.offsets[at] + 1
        if target - operand > 0xFFFF:
            raise code.error(at, f"this branch is too long for {profile.title}'s 16-bit jumps")
        t.U16.pack_into(out, operand, target - operand)
    for name, spelling in compiler.names.items():
        out += bytes([t.NAME_ENTRY]) + t.U32.pack(name) + _encoded(spelling) + b"\0"
    return bytes(out) + b"\0"


def _float(text: str) -> float:
    return single(float(text.strip().removeprefix("#")))


def _encoded(text: str) -> bytes:
    if foreign := re.search(r"[^\x01-\xff]", text):
        raise Fault(f"{foreign[0]!r} cannot be stored: the games' text is Latin-1")
    return text.encode("latin-1")

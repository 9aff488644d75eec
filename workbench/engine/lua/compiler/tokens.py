"""Splits source text into tokens."""

import re
from collections.abc import Iterator
from typing import NamedTuple, NoReturn

from workbench.engine.lua.bytecode.prototype import chunk_name
from workbench.engine.lua.errors import LoadError
from workbench.engine.lua.numbers import parse_number

NAME, NUMBER, STRING, END_OF_FILE = "<name>", "<number>", "<string>", "<eof>"
KEYWORDS = frozenset(
    {
        *("and", "break", "do", "else", "elseif", "end", "false", "for", "function", "if", "in"),
        *("local", "nil", "not", "or", "repeat", "return", "then", "true", "until", "while"),
    }
)

_TOKEN = re.compile(
    r"""(?P<blank>   \s+ | --(?!\[\[)[^\n]* | \A\#[^\n]* )
      | (?P<word>    [A-Za-z_]\w* )
      | (?P<number>  \d+\.\. | (?: \d+(?:\.\d*)? | \.\d+ ) (?:[eE][-+]?\d*)? )
      | (?P<long>    (?:--)? \[\[ )
      | (?P<quoted>  " (?:[^"\\\n]++|\\.)*+ | ' (?:[^'\\\n]++|\\.)*+ )
      | (?P<symbol>  \.\.\.? | [=~<>]= | . )""",
    re.ASCII | re.DOTALL | re.VERBOSE,
)
_LONG_BRACKET = re.compile(r"\[\[|\]\]")
_ESCAPE = re.compile(r"\\([0-9]{1,3}|.)", re.DOTALL)
_ESCAPED = dict(zip("abfnrtv", "\a\b\f\n\r\t\v", strict=True))
_LONGEST_QUOTE = 200


class Token(NamedTuple):
    """`kind` is the text itself for a keyword or a symbol. `line` is where the token ends."""

    kind: str
    text: str
    line: int
    value: float | str = ""


def syntax_error(source: str, line: int, message: str, near: str | None = None) -> NoReturn:
    if near is not None:
        message += f" near `{near.partition(chr(0))[0][:_LONGEST_QUOTE]}'"
    raise LoadError(f"{chunk_name(source, room=80)}:{line}: {message}")


class Scanner:
    def __init__(self, text: str, source: str) -> None:
        self._text = text
        self._source = source
        self._at = 0
        self._line = 1

    def tokens(self) -> Iterator[Token]:
        """Lazily, so that the first mistake in the file is the one reported."""
        while found := _TOKEN.match(self._text, self._at):
            self._at = found.end()
            group, text = found.lastgroup, found[0]
            if group == "blank":
                self._line += text.count("\n")
            elif group == "word":
                yield Token(text if text in KEYWORDS else NAME, text, self._line)
            elif group == "symbol":
                if text < " " or text == "\x7f":
                    self._fail("invalid control char", f"char({ord(text)})")
                yield Token(text, text, self._line)
            elif group == "number":
                yield self._number(text)
            elif group == "quoted":
                yield self._quoted(text[0], text[1:])
            elif text == "[[":
                value = self._long("string")
                yield Token(STRING, f"[[{value}]]", self._line, value)
            else:
                self._long("comment")
        while True:
            yield Token(END_OF_FILE, END_OF_FILE, self._line)

    def _fail(self, message: str, near: str) -> NoReturn:
        syntax_error(self._source, self._line, message, near)

    def _number(self, text: str) -> Token:
        if text.endswith(".."):
            self._fail("ambiguous syntax (decimal point x string concatenation)", text)
        if (value := parse_number(text)) is None:
            self._fail("malformed number", text)
        return Token(NUMBER, text, self._line, value)

    def _quoted(self, quote: str, body: str) -> Token:
        def unescape(escape: re.Match[str]) -> str:
            what = escape[1]
            self._line += what == "\n"
            if not "0" <= what[0] <= "9":
                return _ESCAPED.get(what, what)
            if int(what) > 255:
                before = _ESCAPE.sub(lambda e: _ESCAPED.get(e[1], e[0]), body[: escape.start()])
                self._fail("escape sequence too large", quote + before)
            return chr(int(what))

        value = _ESCAPE.sub(unescape, body)
        closer = self._text[self._at : self._at + 1]
        if closer != quote:
            self._fail("unfinished string", quote + value if closer == "\n" else END_OF_FILE)
        self._at += 1
        return Token(STRING, quote + value + quote, self._line, value)

    def _long(self, what: str) -> str:
        """The text up to the matching `]]`; such brackets nest."""
        start, depth = self._at, 1
        for bracket in _LONG_BRACKET.finditer(self._text, start):
            depth += 1 if bracket[0] == "[[" else -1
            if depth == 0:
                self._at = bracket.end()
                self._line += self._text.count("\n", start, self._at)
                return self._text[start : bracket.start()].removeprefix("\n")
        self._line += self._text.count("\n", start)
        self._fail(f"unfinished long {what}", END_OF_FILE)

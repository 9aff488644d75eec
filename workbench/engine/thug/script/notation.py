"""How names, numbers and strings are spelled in script text."""

import math
import re

from workbench.engine.thug.checksum import checksum
from workbench.engine.thug.script import tokens as t
from workbench.engine.thug.script.values import single

IDENTIFIER = r"[A-Za-z_][A-Za-z0-9_]*"
KEYWORDS = {
    word.lower(): kind for kind, word in (t.SPELLING | t.RANDOM_WORDS).items() if word[0].isalpha()
}

_IDENTIFIER = re.compile(IDENTIFIER)
_INVISIBLE = r"\x00-\x1f\x7f-\xa0\xad"
# Strings keep their backslashes (`\n`, `\c1`, paths), so one is doubled only where it must be.
_TO_ESCAPE = re.compile(rf"""\\(?=[\\"'{_INVISIBLE}]|x\{{|\Z)|["'{_INVISIBLE}]""")
_ESCAPE = re.compile(r"""\\([\\"']|x\{[0-9a-fA-F]{2}\})""")


def quote(text: str, mark: str = '"') -> str:
    def escape(match: re.Match[str]) -> str:
        found = match[0]
        if found in ("\\", mark):
            return "\\" + found
        return found if found in "\"'" else f"\\x{{{ord(found):02x}}}"

    return mark + _TO_ESCAPE.sub(escape, text) + mark


def unquote(quoted: str) -> str:
    def unescape(match: re.Match[str]) -> str:
        return match[1] if len(match[1]) == 1 else chr(int(match[1][2:4], 16))

    return _ESCAPE.sub(unescape, quoted[1:-1])


def name_text(name: int, spellings: dict[int, str]) -> str:
    """A table entry that does not hash to its checksum is not trusted."""
    spelling = spellings.get(name)
    if spelling is None or checksum(spelling) != name:
        return f"#{name:#010x}"
    if _IDENTIFIER.fullmatch(spelling) and spelling.lower() not in KEYWORDS:
        return spelling
    return "#" + quote(spelling)


def float_text(number: float) -> str:
    """The fewest digits that give the same 32-bit float back."""
    if not math.isfinite(number):
        return "#nan" if math.isnan(number) else "#inf" if number > 0 else "#-inf"
    candidates = (float(f"{number:.{digits}g}") for digits in range(1, 10))
    return repr(next((short for short in candidates if single(short) == number), number))


def vector_text(members: tuple[float, ...]) -> str:
    return "(" + ", ".join(float_text(member).removesuffix(".0") for member in members) + ")"

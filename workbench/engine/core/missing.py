"""What a game asked for that the engine does not have yet."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass

from workbench.engine.core.errors import EngineError


class MissingError(EngineError):
    """A strict run met something that is not recreated."""

    exit_code = 1


@dataclass(frozen=True)
class MissingUse:
    """One line of the to-do list."""

    kind: str
    name: str
    count: int
    first_use: str


class MissingRegistry:
    """Counts the uses of missing functions, conditions and tracks, and reports each once."""

    def __init__(self, *, strict: bool = False, report: Callable[[str], None] | None = None):
        self.strict = strict
        self._report = report
        self._counts: Counter[tuple[str, str]] = Counter()
        self._first_uses: dict[tuple[str, str], str] = {}

    def record(self, kind: str, name: str, where: str = "") -> None:
        """Count one use. A strict registry then raises, so its list holds that one entry."""
        key = (kind, name)
        self._counts[key] += 1
        is_new = key not in self._first_uses
        if is_new:
            self._first_uses[key] = where
        if self.strict:
            raise MissingError(_describe(kind, name, where))
        if is_new and self._report:
            self._report(_describe(kind, name, where))

    def ranked(self) -> list[MissingUse]:
        """The most used first; ties go by kind and name, so that runs can be compared."""
        uses = [
            MissingUse(kind, name, count, self._first_uses[kind, name])
            for (kind, name), count in self._counts.items()
        ]
        return sorted(uses, key=lambda use: (-use.count, use.kind, use.name))


def _describe(kind: str, name: str, where: str) -> str:
    return f"{where + ': ' if where else ''}{kind} {name} is not recreated"

"""Collects natives, and claims each in the executable's function table."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Generic, TypeVar

from workbench.claims import original
from workbench.engine.thug.script.native import Invocation, Native

Host = TypeVar("Host")
Function = TypeVar("Function", bound=Callable[..., bool | None])

GAMES = ("demo", "thug1", "thug2")
#: For a native whose name and arguments no description of the games vouches for.
DEMO_ONLY = ("demo",)


class Library(Generic[Host]):
    """A function takes its Invocation; one that works on the game takes that `Host` first."""

    def __init__(self) -> None:
        self.functions: dict[str, Callable[..., bool | None]] = {}

    def native(
        self, *names: str, targets: tuple[str, ...] = GAMES
    ) -> Callable[[Function], Function]:
        def register(function: Function) -> Function:
            for name in names:
                original(name, script=True, targets=targets)(function)
            return self.member(*names)(function)

        return register

    def member(self, *names: str) -> Callable[[Function], Function]:
        """A function of an object. The table does not hold those, so nothing is claimed."""

        def register(function: Function) -> Function:
            self.functions |= dict.fromkeys(names, function)
            return function

        return register

    def natives(self, *host: Host) -> Iterator[Native]:
        for name, function in self.functions.items():
            run: Callable[[Invocation], bool | None] = partial(function, *host)
            yield Native(name, run)

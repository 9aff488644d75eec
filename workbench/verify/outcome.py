"""What checking one claim came to."""

from dataclasses import dataclass, field
from typing import Literal, NamedTuple

Status = Literal["verified", "ok", "stub", "not verified", "mismatch", "unknown"]


class Difference(NamedTuple):
    where: str
    original: str
    recreation: str


@dataclass
class Outcome:
    name: str
    kind: str
    file: str
    line: int
    status: Status = "ok"
    address: int | None = None
    detail: str = ""
    cases: int | None = None
    blocks_reached: int | None = None
    blocks: int | None = None
    unreached: list[int] = field(default_factory=list)
    inputs: dict[str, str] = field(default_factory=dict)  # of the counterexample
    differences: list[Difference] = field(default_factory=list)

    @property
    def failed(self) -> bool:
        return self.status in ("mismatch", "unknown")

    def explanation(self) -> list[str]:
        """The counterexample and both results, a line each."""
        lines = [f"given {name} = {value}" for name, value in self.inputs.items()]
        return lines + [
            f"{each.where}: original {each.original}, recreation {each.recreation}"
            for each in self.differences
        ]

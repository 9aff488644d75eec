from typing import Any

import click

from workbench.cli.lazy import LazyGroup
from workbench.engine.core.errors import EngineError
from workbench.errors import CheckFailed, WorkbenchError


class _EngineGroup(LazyGroup):
    """The engines know nothing of the workbench's errors, so theirs are translated here."""

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except EngineError as error:
            kind = CheckFailed if error.exit_code == CheckFailed.exit_code else WorkbenchError
            raise kind(str(error)) from error


@click.group("engine", cls=_EngineGroup, package="workbench.cli.engine")
def command() -> None:
    """Run the recreated Bully and THUG engines."""

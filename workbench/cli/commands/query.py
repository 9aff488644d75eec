import click

from workbench.cli.lazy import LazyGroup
from workbench.cli.options import target_option


@click.group("query", cls=LazyGroup, package="workbench.cli.query")
@target_option
def command() -> None:
    """Ask the index a question."""

import click

from workbench.cli.lazy import LazyGroup
from workbench.cli.options import target_option


@click.group("list", cls=LazyGroup, package="workbench.cli.listing")
@target_option
def command() -> None:
    """List everything of one kind."""

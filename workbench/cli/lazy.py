"""A command group that imports only the command being run: start-up is most of a query."""

import importlib
import os
from typing import Any

import click


class LazyGroup(click.Group):
    """Each module of `package` is a command. `list_.py` is `list`, `a_b.py` is `a-b`."""

    def __init__(self, *args: Any, package: str, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.package = package

    def _modules(self) -> dict[str, str]:
        folder = importlib.import_module(self.package).__path__[0]
        stems = [
            name.removesuffix(".py")
            for name in os.listdir(folder)
            if name.endswith(".py") and not name.startswith("_")
        ]
        return {stem.rstrip("_").replace("_", "-"): stem for stem in stems}

    def list_commands(self, ctx: click.Context) -> list[str]:
        return sorted(self._modules())

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        stem = self._modules().get(cmd_name)
        if stem is None:
            return None
        command: click.Command = importlib.import_module(f"{self.package}.{stem}").command
        return command

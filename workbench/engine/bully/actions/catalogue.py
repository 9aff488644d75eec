"""Every condition and track that is recreated. Importing their modules registers them."""

from importlib import import_module
from pkgutil import iter_modules

from workbench.engine.bully.actions import conditions, tracks
from workbench.engine.bully.actions.classes import CONDITIONS, TRACKS

__all__ = ["CONDITIONS", "TRACKS"]

for _package in (conditions, tracks):
    for _module in iter_modules(_package.__path__):
        import_module(f"{_package.__name__}.{_module.name}")

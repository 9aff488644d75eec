"""Finds what sub-packages add to their parent, so that the parent need not list them."""

import importlib
import importlib.util
import pkgutil
from collections.abc import Iterator
from typing import Any


def contributions(package: str, module: str, attribute: str) -> Iterator[Any]:
    """`attribute` of every `package.*.module` that exists, in order of name."""
    for child in pkgutil.iter_modules(importlib.import_module(package).__path__):
        name = f"{package}.{child.name}.{module}"
        if child.ispkg and importlib.util.find_spec(name):
            yield getattr(importlib.import_module(name), attribute)

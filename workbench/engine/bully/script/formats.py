"""Offers `.lur` files to `engine inspect` and `engine doctor`."""

from collections.abc import Iterator

from workbench.engine.core.formats import Format, Row
from workbench.engine.lua.bytecode.prototype import Prototype
from workbench.engine.lua.loading import read_file


def _describe(main: Prototype) -> Iterator[Row]:
    for function in main.walk():
        yield {
            "kind": "function",
            "line": function.line_defined,
            "parameters": function.parameter_count,
            "instructions": len(function.code),
            "constants": len(function.constants),
        }


FORMATS = (
    Format("script", ("*.lur",), lambda asset: read_file(asset.data, asset.name), _describe),
)

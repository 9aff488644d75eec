"""Offers `.cat` files to `engine inspect` and `engine doctor`."""

from collections.abc import Iterator

from workbench.engine.bully.actions.cat_reader import read_cat
from workbench.engine.bully.actions.records import StoredNode
from workbench.engine.core.formats import Format, Row


def _describe(root: StoredNode) -> Iterator[Row]:
    from workbench.engine.bully.actions.listing import Listing

    for node in Listing(root).nodes():
        yield {
            "kind": "node",
            "path": node.path,
            "type": node.kind,
            "conditions": len(node.conditions),
            "tracks": len(node.tracks),
            "missing": list(node.missing),
        }


FORMATS = (
    Format("action tree", ("*.cat",), lambda asset: read_cat(asset.data, asset.name), _describe),
)

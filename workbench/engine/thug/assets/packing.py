"""Three numbers in one word, as skins hold weights and normals: 11, 11 and 10 bits."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from workbench.engine.core.transform import Floats

_SHIFTS = np.array([0, 11, 22])
_SPANS = np.array([2048, 2048, 1024])
_ONE = np.array([1023, 1023, 511])


def _fields(words: ArrayLike) -> NDArray[np.int64]:
    fields: NDArray[np.int64] = (np.asarray(words, np.int64)[..., None] >> _SHIFTS) % _SPANS
    return fields


def unpack_weights(words: ArrayLike) -> Floats:
    """As stored: their sums show whether this scale, on which tools disagree, is right."""
    weights: Floats = _fields(words) / _ONE
    return weights


def unpack_normals(words: ArrayLike) -> Floats:
    signed: Floats = ((_fields(words) + _SPANS // 2) % _SPANS - _SPANS // 2) / _ONE
    return signed


def pack(triples: ArrayLike) -> NDArray[np.uint32]:
    fields = np.rint(np.asarray(triples) * _ONE).astype(np.int64) % _SPANS
    words: NDArray[np.uint32] = (fields << _SHIFTS).sum(-1).astype(np.uint32)
    return words

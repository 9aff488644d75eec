"""How the renderer's inner loops are compiled."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba

_Function = TypeVar("_Function", bound=Callable[..., Any])

# No fastmath for geometry: two triangles must compute the very same crossing on a shared edge.
# The kernels allocate nothing, and without numba's runtime they count no references either.
_OPTIONS: dict[str, Any] = {"nogil": True, "error_model": "numpy", "_nrt": False}


def kernel(function: _Function) -> _Function:
    try:
        return cast(_Function, numba.njit(cache=True, **_OPTIONS)(function))
    except RuntimeError:  # Nowhere to keep the compiled code.
        return cast(_Function, numba.njit(**_OPTIONS)(function))


def inlined(function: _Function) -> _Function:
    return cast(_Function, numba.njit(forceinline=True, **_OPTIONS)(function))


def inlined_loosely(function: _Function) -> _Function:
    """For colours, where the last bit of a float does not matter."""
    loose = {"contract", "reassoc", "arcp", "nsz"}
    return cast(_Function, numba.njit(forceinline=True, fastmath=loose, **_OPTIONS)(function))

"""How kernels are compiled."""

import os
from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba

from sapwood.model.folders import user_folder

Function = TypeVar("Function", bound=Callable[..., Any])


def kernel(function: Function) -> Function:
    """Free of the interpreter's lock, so blocks run on plain threads, and cached for the user."""
    config: Any = numba.config
    before = config.CACHE_DIR
    config.CACHE_DIR = os.environ.get("NUMBA_CACHE_DIR") or str(user_folder("cache"))
    try:
        # Fused multiply-add only: any other fast-math would break the tests for NaN.
        return cast(
            Function, numba.njit(nogil=True, cache=True, error_model="numpy", fastmath={"contract"})(function)
        )
    finally:
        config.CACHE_DIR = before


def inlined(function: Function) -> Function:
    return cast(Function, numba.njit(inline="always", error_model="numpy")(function))

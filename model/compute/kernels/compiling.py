"""How kernels are compiled."""

import os
from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba

from sapwood.model.common.folders import user_folder

Function = TypeVar("Function", bound=Callable[..., Any])
# Fused multiply-add only: any other fast-math would break the tests for NaN.
_OPTIONS: dict[str, Any] = {"error_model": "numpy", "fastmath": {"contract"}, "no_cfunc_wrapper": True}


def kernel(function: Function) -> Function:
    """Free of the interpreter's lock, so blocks run on plain threads, and cached for the user."""
    config: Any = numba.config
    before = config.CACHE_DIR
    config.CACHE_DIR = os.environ.get("NUMBA_CACHE_DIR") or str(user_folder("cache"))
    try:
        return cast(Function, numba.njit(nogil=True, cache=True, **_OPTIONS)(function))
    finally:
        config.CACHE_DIR = before


def inlined(function: Function) -> Function:
    """A part of a kernel. It cannot allocate, and so counts no references to the arrays that it is given.

    Counting them is an atomic call at every use, which makes a walk down a tree three or four times slower.
    """
    options: dict[str, Any] = {**_OPTIONS, "forceinline": True, "_nrt": False}
    return cast(Function, numba.njit(**options)(function))

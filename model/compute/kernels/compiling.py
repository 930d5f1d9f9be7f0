"""How kernels are compiled."""

import os
from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar, cast

import numba
from numba.core.compiler_lock import global_compiler_lock

from sapwood.model.common.folders import kernel_folder
from sapwood.model.compute.kernels.caching import KernelCache

Function = TypeVar("Function", bound=Callable[..., Any])
# Fused multiply-add only: any other fast-math would break the tests for NaN.
_OPTIONS: dict[str, Any] = {"error_model": "numpy", "fastmath": {"contract"}, "no_cfunc_wrapper": True}

if hasattr(os, "register_at_fork"):
    # A child that was forked while another thread compiled would find the lock held for ever.
    os.register_at_fork(
        before=global_compiler_lock.acquire,
        after_in_parent=global_compiler_lock.release,
        after_in_child=global_compiler_lock.release,
    )


def kernel(function: Function) -> Function:
    """Free of the interpreter's lock, so blocks run on plain threads, and cached for the user."""
    compiled: Any = numba.njit(nogil=True, **_OPTIONS)(function)
    config: Any = numba.config
    before = config.CACHE_DIR
    config.CACHE_DIR = str(kernel_folder())
    try:
        with suppress(RuntimeError, OSError):  # no folder can be written
            compiled._cache = KernelCache(function)
    finally:
        config.CACHE_DIR = before
    return cast(Function, compiled)


def inlined(function: Function) -> Function:
    """A part of a kernel. It cannot allocate, and so counts no references to the arrays that it is given.

    Counting them is an atomic call at every use, which makes a walk down a tree three or four times slower.
    """
    options: dict[str, Any] = {**_OPTIONS, "forceinline": True, "_nrt": False}
    return cast(Function, numba.njit(**options)(function))

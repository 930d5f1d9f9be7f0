"""Compiling the kernels in a process of low priority, while the user is still looking at the window."""

import atexit
import hashlib
import os
import subprocess
import sys
from contextlib import suppress
from dataclasses import replace
from functools import cache
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path

from sapwood.model.common.folders import kernel_folder
from sapwood.model.compute import kernels
from sapwood.model.loading import fit
from sapwood.resources import SAMPLES_FOLDER

_CODE = "from sapwood.warming import compile_kernels; compile_kernels()"


@cache  # once in a process, however many windows it opens
def warm_kernels() -> "subprocess.Popen[bytes] | None":
    """Start the process, unless it has finished before. What it has compiled by our exit is kept."""
    with suppress(OSError):  # with no folder to write to, its work would be lost
        if _receipt().exists():
            return None
        kernel_folder().mkdir(parents=True, exist_ok=True)
        if not os.access(kernel_folder(), os.W_OK):
            return None
        # -P keeps the working folder, which may hold anyone's files, off the path of imports.
        process = subprocess.Popen(
            [sys.executable, "-P", "-c", _CODE],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            creationflags=_creation_flags(),
        )
        atexit.register(process.kill)
        return process
    return None


def _creation_flags() -> int:
    if sys.platform == "win32":
        return subprocess.IDLE_PRIORITY_CLASS | subprocess.CREATE_NO_WINDOW
    return 0


def _receipt() -> Path:
    """Named after what numba's cache goes by, which is found without importing numba."""
    numba = find_spec("numba")
    assert numba and numba.origin
    sources = [Path(numba.origin), *sorted(Path(kernels.__file__).parent.glob("*.py"))]
    stamp = repr([sys.version, *((path, path.stat().st_mtime_ns) for path in sources)])
    return kernel_folder() / f"warmed-{hashlib.sha256(stamp.encode()).hexdigest()[:16]}"


def _use_every_kernel() -> None:
    """By real work, so that each is compiled for the types that it will meet. The soonest needed is first."""
    import polars as pl

    for table, target in (("customers.csv", "churn"), ("houses.csv", "price")):
        model = fit(SAMPLES_FOLDER / table, target, depth=3)
        model.score()
        model.shap()
        model.importance("permutation")
        model.audit()
        model.dependence()
        model.interactions()
    forest = fit(SAMPLES_FOLDER / "customers.csv", "churn", "forest", trees=60, depth=4)
    many = pl.concat([pl.read_csv(SAMPLES_FOLDER / "customers.csv")] * 10)
    forest.predict_raw(many)  # many rows in many trees have kernels of their own
    forest.importance("permutation", many, "churn")
    import_module("matplotlib.font_manager")  # which lists the system's fonts on first use
    _sweep_many_rows()


def _sweep_many_rows() -> None:
    """Only a large job uses these kernels, so a small tree stands in a thousand times."""
    import numpy as np
    import polars as pl

    X, heldout = np.random.default_rng(0).normal(size=(2, 2000, 2))
    model = fit(pl.DataFrame(X, ["x", "y"], orient="row"), "y", depth=2)
    forest = model.with_ensemble(replace(model.ensemble, trees=model.ensemble.trees * 1000))
    forest.predict_raw(heldout[:, :1])
    forest.importance("permutation", heldout[:, :1], heldout[:, 1])


def compile_kernels() -> None:
    """All that the process does."""
    if sys.platform != "win32":
        os.nice(19)
    _use_every_kernel()
    _receipt().touch()

"""Whatever holds the user's rows, as a table or an array of numbers."""

import os
from numbers import Real
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from sapwood.model.common.arrays import Array
from sapwood.model.common.errors import SapwoodError
from sapwood.model.common.forking import require_table_threads
from sapwood.model.tree.ensemble import Ensemble
from sapwood.model.tree.features import Fill

if TYPE_CHECKING:
    from sapwood.model.tables.table import Table


class FromSparse(np.ndarray[Any, Any]):
    """The dense copy of a sparse matrix, which a pipeline's steps treat in a way of their own."""


def _dense(sparse: Any, ensemble: Ensemble | None) -> Array:
    array: Array = sparse.toarray()
    if ensemble is None or ensemble.origin is None or not ensemble.origin.gaps_are_missing:
        return array.view(FromSparse)
    stored = sparse.tocoo()
    if not ensemble.inputs or ensemble.origin.intake.dummies:
        gaps = np.ones(array.shape, bool)
        gaps[stored.coords] = False
        return np.where(gaps, np.nan, array).view(FromSparse)
    fills = [step for feature in ensemble.features for step in feature.transforms if isinstance(step, Fill)]
    fills_in_zeros = np.isnan(stored.data).any() and any(fill.value == 0 for fill in fills)
    if fills_in_zeros or (stored.data == 0).any():
        raise SapwoodError(
            "XGBoost tells the zeros that a sparse matrix stores from its gaps, and Sapwood cannot follow "
            "that through a pipeline. Open the last step alone, and give it the transformed matrix."
        )
    return array.view(FromSparse)


def as_table(data: Any, ensemble: Ensemble | None = None) -> "Table | Array":
    """A table for whatever has column names or text, and otherwise a plain array."""
    is_path = isinstance(data, str | os.PathLike)
    if not is_path and not _is_frame(data):
        data = array = _as_array(data, ensemble)
        if array.dtype.kind in "biuf":
            return array
    require_table_threads()
    # polars, which these load, is not needed for an array of numbers.
    from sapwood.model.tables.files import read_table, reading_for
    from sapwood.model.tables.frames import table_of
    from sapwood.model.tables.table import Table

    if isinstance(data, Table):
        return data
    if is_path:
        path = Path(data).expanduser()
        return read_table(path, reading_for(path, ensemble.attachment if ensemble else None))
    return table_of(data)


def _is_frame(data: object) -> bool:
    return hasattr(type(data), "lazy") or hasattr(data, "columns")


def _as_array(data: Any, ensemble: Ensemble | None) -> Array:
    if hasattr(data, "tocoo"):
        data = _dense(data, ensemble)
    if isinstance(data, np.ma.MaskedArray) and np.ma.is_masked(data):
        raise SapwoodError(
            "X is a masked array, and the libraries ignore masks. Put NaN in the masked cells."
        )
    array: Array = data
    if not isinstance(data, FromSparse):
        array = np.asarray(data) if isinstance(data, np.ndarray) else np.array(data, object)
    if array.ndim != 2 or not len(array):
        raise SapwoodError(f"X must have rows and columns, and its shape is {array.shape}.")
    if not isinstance(data, np.ndarray) and all(isinstance(cell, Real) for cell in array.flat):
        return np.array(data)
    return array

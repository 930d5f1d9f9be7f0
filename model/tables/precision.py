"""Which of a pipeline's steps compute in float32. That follows from the types of the rows, step by step."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from sapwood.model.common.errors import SapwoodError
from sapwood.model.tree.curves import Named
from sapwood.model.tree.ensemble import Ensemble
from sapwood.model.tree.features import Curve, Feature, Lookup, Values
from sapwood.model.tree.intake import Block

if TYPE_CHECKING:
    from sapwood.model.tables.table import FrameColumn

_WIDE = np.dtype(float)
_NARROW = np.dtype(np.float32)
_NEUTRAL = np.dtype(bool)  # joined with any other type, it gives that type


class ColumnType(NamedTuple):
    dtype: np.dtype[Any]
    is_numpy: bool = True
    is_large: bool = False  # it holds whole numbers that float32 would round

    @classmethod
    def of(cls, held: "FrameColumn", from_file: bool, column: Values) -> "ColumnType":
        dtype = np.dtype(held.dtype)
        is_numpy = held.is_numpy or from_file
        is_large = not is_numpy and dtype.kind in "iu" and bool((np.abs(column.numbers()) > 2**24).any())
        return cls(dtype if dtype.kind in "biuf" else _WIDE, is_numpy, is_large)


def with_precision(
    ensemble: Ensemble, features: Sequence[Feature], types: Mapping[str, ColumnType]
) -> tuple[Feature, ...]:
    """The features with the rounding that rows of these types get. A column that is absent has no type."""
    origin = ensemble.origin
    if origin is None or not origin.intake.blocks:
        return tuple(features)
    given = [types.get(name) for name in ensemble.inputs]
    outcomes = []
    for widens in (False, True):
        dtypes = _block_types(origin.intake.blocks, given, widens)
        rounds = origin.rounds_integers and dtypes[-1].kind in "iu" and not origin.intake.passes_frames
        outcomes.append(tuple(_rounded(feature, dtypes, rounds) for feature in features))
    narrowest, widest = outcomes
    may_round = any(each and (each.dtype.kind == "f" or each.is_large) for each in given)
    if narrowest != widest and (may_round or any(feature.is_curved for feature in features)):
        raise SapwoodError(
            "The rows have columns of narrow types, such as float32, and the model does not record "
            "how its steps round those. Give the numbers as float64."
        )
    return widest


def _rounded(feature: Feature, dtypes: Sequence[np.dtype[Any]], rounds_integers: bool) -> Feature:
    steps = []
    for step in feature.transforms:
        if not isinstance(step, Lookup) and step.block is not None:
            if dtypes[step.block] == np.float16:
                raise SapwoodError("A step would compute in float16. Give the numbers as float64.")
            if isinstance(step, Curve) and _wraps_around(step, dtypes[step.block]):
                raise SapwoodError(
                    f"A step would compute “{feature.input_name}” in whole numbers. "
                    "Give it as float64, or with decimals in a text file."
                )
            if dtypes[step.block] == _NARROW:
                step = step.in_float32()
        steps.append(step)
    return replace(feature, transforms=tuple(steps), float32=feature.float32 or rounds_integers)


def takes_reciprocal(feature: Feature) -> bool:
    return any(
        isinstance(step, Curve) and step.function == Named("reciprocal") for step in feature.transforms
    )


def _wraps_around(step: Curve, dtype: np.dtype[Any]) -> bool:
    """Whether numpy's arithmetic on whole numbers of this type overflows or drops the fraction."""
    if dtype.kind not in "biu":
        return False
    if step.function == Named("negative"):
        return dtype.kind != "i"
    return step.function == Named("reciprocal") or (step.function == Named("square") and dtype != np.int64)


def _block_types(
    blocks: Sequence[Block], given: Sequence[ColumnType | None], widens: bool
) -> list[np.dtype[Any]]:
    """Where the libraries' versions and containers differ, `widens` says which way to take."""
    dtypes: list[np.dtype[Any]] = []
    has_float32: list[bool] = []  # anywhere on the way to the block
    for block in blocks:
        columns = [given[position] for position in block.columns]
        known = [column for column in columns if column]
        parts = {column.dtype for column in known} | {dtypes[position] for position in block.blocks}
        if block.dtype:
            parts.add(np.dtype(block.dtype))
        dtype = np.result_type(_NEUTRAL, *parts)
        has_float32.append(_NARROW in parts or any(has_float32[position] for position in block.blocks))
        is_foreign = not all(column.is_numpy for column in known)
        mixes_booleans = len(parts) > 1 and any(column.dtype == _NEUTRAL for column in known)
        is_doubtful = block.vague or len(known) < len(columns)
        if not block.to_float:
            is_doubtful = is_doubtful or is_foreign or mixes_booleans
        if is_doubtful and widens:
            dtype = _WIDE
        elif block.vague and has_float32[-1]:
            dtype = _NARROW
        elif block.to_float and (dtype.kind != "f" or is_foreign):
            dtype = _WIDE
        dtypes.append(dtype)
    return dtypes

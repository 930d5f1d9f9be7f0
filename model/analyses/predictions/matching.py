"""Matching rows to a model for prediction, which needs only the columns that its splits use."""

from dataclasses import replace

import numpy as np
import polars as pl

from sapwood.model.common.arrays import Array
from sapwood.model.tables.columns import Column
from sapwood.model.tables.inputs import Inputs, adapted, match_inputs, match_names, reshaped
from sapwood.model.tables.passing.sampling import PartColumn
from sapwood.model.tables.table import FrameColumn, Table
from sapwood.model.tree.ensemble import Ensemble
from sapwood.model.tree.features import Feature, Numbers, Values

_BLANK = Feature("\0")  # stands for a feature that no split uses


def _used_inputs(ensemble: Ensemble) -> set[str]:
    return {ensemble.features[position].input_name for position in ensemble.used_features}


def _with_gaps_for(table: Table, names: list[str]) -> Table:
    """With empty columns of these names. They take the table's own precision, so as not to change it."""
    held = table.frame_columns
    floats = next((each for each in held if each.dtype.startswith("float")), FrameColumn("object"))
    gap = pl.repeat(None, len(table), dtype=pl.String, eager=True)
    return replace(
        table,
        names=(*table.names, *names),
        cells=(*table.cells, *(gap for _ in names)),
        frame_columns=(*held, *(floats for _ in names)) if held else (),
    )


def matched(ensemble: Ensemble, rows: Table | Array, others: list[str]) -> tuple[Ensemble, Inputs]:
    """The model as the rows complete it, and its inputs. `others` are columns that are never inputs."""
    ensemble = reshaped(ensemble, rows, others)
    used = _used_inputs(ensemble)
    if isinstance(rows, Table) and any(rows.names):
        found = match_names(ensemble.input_names, rows.columns)
        wanted = {feature.input_name for feature in ensemble.features}
        absent = [name for name in ensemble.input_names if name in wanted - used and name not in found]
        is_by_position = ensemble.origin and ensemble.origin.unnamed and not used <= found.keys()
        if absent and not is_by_position:
            rows = _with_gaps_for(rows, absent)
        others = [name for name in others if name not in found.values()]
        ensemble = adapted(ensemble, rows, others)
        used = _used_inputs(ensemble)
    inputs = match_inputs(ensemble, rows, others)
    is_used = [
        all(ensemble.features[part].input_name in used for part in ensemble.parts_of(position))
        for position in range(len(ensemble.features))
    ]
    features = tuple(
        each if counts else _BLANK for each, counts in zip(inputs.features, is_used, strict=True)
    )
    read = {feature.input_name for feature in features}
    columns = {name: column for name, column in inputs.columns.items() if name in read}
    return ensemble, replace(inputs, features=features, columns=columns | _blank(inputs.count))


def _blank(count: int) -> dict[str, Values]:
    return {_BLANK.name: Numbers(np.broadcast_to(np.nan, count))}


def own_names(inputs: Inputs) -> dict[str, str]:
    """The table's name for each of the model's columns."""
    return {
        name: each.name for name, each in inputs.columns.items() if isinstance(each, Column) and each.name
    }


def for_part(inputs: Inputs, part: Table) -> Inputs:
    """Other rows of the table, read by all the decisions that were made for these."""
    columns = {
        name: PartColumn.of(part.columns[whole.name], whole)
        for name, whole in inputs.columns.items()
        if isinstance(whole, Column)
    }
    return replace(inputs, columns={**columns, **_blank(len(part))}, count=len(part), table=part)

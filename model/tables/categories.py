"""Whether a booster reads a category column by its labels or by its codes, which depends on the container."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from sapwood.model.common.errors import SapwoodError, TransformedRowsNeeded
from sapwood.model.common.labels import MISSING, match_rows
from sapwood.model.tree.ensemble import Ensemble
from sapwood.model.tree.features import Feature, Lookup, Swap
from sapwood.model.tree.intake import Intake, may_hold_codes, only_assignment

if TYPE_CHECKING:
    from sapwood.model.tables.columns import Column
    from sapwood.model.tables.table import FrameColumn

Columns = Mapping[str, "Column"]
Held = Mapping[str, "FrameColumn"]  # empty for a file


def _sees_columns(ensemble: Ensemble) -> bool:
    """Whether XGBoost or LightGBM gets the columns as the user holds them."""
    origin = ensemble.origin
    if origin is None or origin.library not in ("XGBoost", "LightGBM"):
        return False
    return not ensemble.inputs or origin.intake.passes_frames


def _is_untouched(feature: Feature) -> bool:
    """Whether it has no step but the booster's own, for what counts as missing."""
    return all(isinstance(step, Swap) and step.block is None for step in feature.transforms)


def _as_codes(feature: Feature) -> Feature:
    return feature if feature.labels is None else replace(feature, labels=None, coded=True)


def _coded_by(feature: Feature, labels: Sequence[str], codes: Sequence[float]) -> Feature:
    lookup = Lookup(tuple(labels), tuple(map(float, codes)))
    return replace(feature, labels=None, transforms=(lookup, *feature.transforms))


def with_labels(features: Sequence[Feature], labels: Mapping[int, tuple[str, ...]]) -> list[Feature]:
    """With these labels in place of any that were assumed. Labels cannot go before a feature's steps."""
    result = list(map(_as_codes, features))
    for position, own in labels.items():
        if not result[position].transforms:
            result[position] = replace(result[position], labels=own, coded=False)
    return result


def for_array(ensemble: Ensemble) -> tuple[Feature, ...]:
    """In an array of numbers, both libraries read codes."""
    if _sees_columns(ensemble) and not ensemble.inputs:
        return tuple(map(_as_codes, ensemble.features))
    return ensemble.features


def for_table(ensemble: Ensemble, columns: Columns, held: Held) -> tuple[Feature, ...]:
    if not _sees_columns(ensemble):
        return ensemble.features
    assert ensemble.origin
    features = list(ensemble.features)
    if lists := ensemble.origin.intake.label_lists:
        features = list(map(_as_codes, features))
        for position, labels in zip(label_owners(ensemble, columns, held), lists, strict=False):
            features[position] = _coded_by(features[position], labels, range(len(labels)))
    for position, feature in enumerate(features):
        if _is_untouched(feature):
            name = feature.input_name
            features[position] = _as_held(ensemble, feature, columns[name], held.get(name))
    return tuple(features)


def _as_held(ensemble: Ensemble, feature: Feature, column: "Column", held: "FrameColumn | None") -> Feature:
    origin = ensemble.origin
    assert origin
    is_xgboost = origin.library == "XGBoost"
    if feature.labels is not None:
        are_codes = feature.labels == tuple(map(str, range(len(feature.labels))))
        if is_xgboost and held and not held.is_category and not column.is_text and not are_codes:
            raise SapwoodError(
                f"Column “{column.name}” holds plain numbers, which XGBoost would take for codes. "
                "If they are labels, give it the type category; if they are codes, give an array."
            )
        return feature
    if held and held.codes is not None and origin.intake.own_codes:
        if is_xgboost and not feature.coded:
            raise SapwoodError(
                f"Column “{column.name}” is a category, where the model was fitted on numbers."
            )
        rows, labels = column.labels()
        present, first = np.unique(rows, return_index=True)
        codes = held.codes[first[present >= 0]].tolist()
        return _coded_by(feature, [labels[row] for row in present[present >= 0].tolist()], codes)
    is_unsure = is_xgboost and feature.coded and not held and not origin.unnamed
    if is_unsure and not origin.rows_transformed and not _counts_from_zero(column):
        raise TransformedRowsNeeded(
            f"This XGBoost model knows the categories of “{column.name}” only by their codes, 0, 1, 2 and "
            "so on, which a file does not give. Give a data frame with the categories of training, "
            "or rows that hold the codes."
        )
    return feature


def _counts_from_zero(column: "Column") -> bool:
    """Whole numbers from 0 without a gap are their own codes."""
    if column.doubt("number"):
        return False
    numbers = column.numbers()
    present = np.unique(numbers[~np.isnan(numbers)])
    return np.array_equal(present, np.arange(len(present)))


def label_owners(ensemble: Ensemble, columns: Columns, held: Held) -> list[int]:
    """The feature of each of LightGBM's lists of labels, or none if the rows hold codes."""
    assert ensemble.origin
    intake, features = ensemble.origin.intake, ensemble.features
    categories = [
        position
        for position, feature in enumerate(features)
        if _is_untouched(feature) and held and held[feature.input_name].is_category
    ]
    if len(categories) == len(intake.label_lists):
        return categories  # LightGBM's own rule
    if ensemble.origin.rows_transformed and not ensemble.origin.untraced:
        return []
    owners = _owners_by_values(intake, features, columns) if len(intake.ranges) == len(features) else None
    if owners is None:
        raise TransformedRowsNeeded(
            "LightGBM does not record which columns its category labels belong to, and these rows do not "
            "settle it. Give a data frame with the category columns of training, or rows that hold the codes."
        )
    return owners


def _owners_by_values(intake: Intake, features: Sequence[Feature], columns: Columns) -> list[int] | None:
    """A column can own a list if its values are those labels at least as often as they are in its range."""
    fits = [[False] * len(features) for _ in intake.label_lists]
    texts = []
    for position, (feature, span) in enumerate(zip(features, intake.ranges, strict=True)):
        possible = [row for row, labels in enumerate(intake.label_lists) if may_hold_codes(span, labels)]
        if not possible or not _is_untouched(feature):
            continue
        column = columns[feature.input_name]
        is_text = bool(column.doubt("number"))
        if is_text:
            texts.append(position)
        in_range = 0
        if span and not is_text:
            in_range = int(((column.numbers() >= span[0]) & (column.numbers() <= span[1])).sum())
        for row in possible:
            found = match_rows(*column.labels(), intake.label_lists[row])
            known = int((found >= 0).sum())
            fits[row][position] = known >= max(1, in_range) or bool((found == MISSING).all())
    for position in texts:  # text cannot have been numbers, so the one list that fits it is no other's
        own = [row for row, fitting in enumerate(fits) if fitting[position]]
        if len(own) == 1:
            fits[own[0]] = [fit and other in texts for other, fit in enumerate(fits[own[0]])]
    return only_assignment(fits)

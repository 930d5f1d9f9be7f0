"""The labels that a column gives its feature."""

import re
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from sapwood.model.common.labels import label_key
from sapwood.model.tables.inputs import find_column
from sapwood.model.tree.ensemble import Ensemble
from sapwood.model.tree.listing import with_labels_of

if TYPE_CHECKING:
    from sapwood.model.tables.columns import Column
    from sapwood.model.tables.table import Table


def _category_key(label: str) -> str:
    """1 and 1.0 are one category, but codes such as 01 and 1, or 1.1 and 1.10, are two."""
    return (
        label.strip()
        if re.fullmatch(r"0\d+|\d+\.\d*[1-9]0+", label.strip())
        else label_key(label, any_case=True)
    )


def categories_of(column: "Column") -> tuple[str, ...]:
    """Each category once, in its commonest spelling: numbers by size, then text by alphabet."""
    codes, labels = column.labels()
    uses = np.bincount(codes + 1, minlength=len(labels) + 1)[1:]
    spellings: dict[str, str] = {}
    for code in np.argsort(-uses, kind="stable").tolist():
        if uses[code] and labels[code].strip().lower() not in column.missing_words:
            spellings.setdefault(_category_key(labels[code]), labels[code])

    def place(key: str) -> tuple[float, str]:
        return (float(key) if re.fullmatch(r"-?\d+(\.\d+)?", key) else np.inf, key)

    return tuple(spellings[key] for key in sorted(spellings, key=place))


def with_all_labels(ensemble: Ensemble, table: "Table") -> Ensemble:
    """With the labels that its document left out, taken from the training table."""
    whole = []
    for feature in ensemble.features:
        if feature.trimmed:
            found = categories_of(table.columns[find_column(table, feature.input_name)])
            listed = {_category_key(label): label for label in feature.labels or ()}
            labels = [listed.pop(_category_key(label), label) for label in found]
            whole.append(replace(feature, labels=(*labels, *listed.values()), trimmed=False))
    return with_labels_of(ensemble, whole)

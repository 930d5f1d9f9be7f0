"""The values at which a column's effect is measured. Each is some row's own cell, and is encoded as that."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from sapwood.model.common.arrays import Array, Floats, Ints
from sapwood.model.common.labels import MISSING, match_labels
from sapwood.model.tables.rows import Rows
from sapwood.model.tree.ensemble import Ensemble
from sapwood.model.tree.features import Feature, FrameText, Notation, Swap, Values, first_lookups


@dataclass(frozen=True, eq=False)
class Grid:
    name: str
    values: Array  # numbers in rising order, or labels
    notation: Notation
    left_out: int  # categories beyond the commonest
    has_missing: bool  # then one more point stands for a missing value
    features: Ints  # those that are made from the column
    encoded: Floats  # (features, points)

    def __len__(self) -> int:
        return int(self.encoded.shape[1])


def features_by_column(ensemble: Ensemble) -> dict[str, list[int]]:
    """The input columns that reach the trees, in the model's order."""
    made: dict[str, list[int]] = {name: [] for name in ensemble.input_names}
    for position, feature in enumerate(ensemble.column_features):
        made[feature.input_name].append(position)
    return {name: positions for name, positions in made.items() if positions}


def grid_of(name: str, positions: Sequence[int], rows: Rows, points: int) -> Grid:
    features = [rows.inputs.features[position] for position in positions]
    column, left_out = rows.inputs.column(name, rows.index), 0
    if _holds_labels(name, features, rows):
        values, chosen, missing, left_out = _label_points(
            column, _known_labels(name, features, column), points
        )
    else:
        values, chosen, missing = _number_points(_unmarked(column, features), points)
    cells = rows.inputs.column(name, rows.index[np.concatenate([chosen, missing[:1]])])
    encoded = np.array([feature.encode(cells) for feature in features])
    return Grid(name, values, features[0].notation, left_out, len(missing) > 0, np.array(positions), encoded)


def _holds_labels(name: str, features: Sequence[Feature], rows: Rows) -> bool:
    kind = getattr(rows.inputs.columns[name], "kind", "number")  # an array's column has none
    return kind == "category" or all(feature.is_categorical for feature in features)


def _known_labels(name: str, features: Sequence[Feature], column: Values) -> list[str]:
    if hashing := features[0].hashing:
        labels = column.labels()[1]
        hashes, _ = hashing.known.read(labels, isinstance(column, FrameText))
        return [label for label, code in zip(labels, hashes, strict=True) if not np.isnan(code)]
    return [label for lookup in first_lookups(features, [name]).get(name, ()) for label in lookup.labels]


def _label_points(column: Values, known: Sequence[str], most: int) -> tuple[Array, Ints, Ints, int]:
    codes, labels = column.labels()
    is_missing = np.append(match_labels(labels, known) == MISSING, True)[codes]
    present = np.flatnonzero(~is_missing)
    distinct, firsts, counts = np.unique(codes[present], return_index=True, return_counts=True)
    kept = np.sort(np.argsort(-counts, kind="stable")[:most])
    values = np.array([labels[code] for code in distinct[kept].tolist()], object)
    return values, present[firsts[kept]], np.flatnonzero(is_missing), len(distinct) - len(kept)


def _unmarked(column: Values, features: Sequence[Feature]) -> Floats:
    """The numbers, with NaN for any that the model reads as missing, such as -999."""
    numbers = column.numbers()
    for step in {step for feature in features for step in feature.transforms[:1] if isinstance(step, Swap)}:
        numbers = np.where(np.isnan(replace(step, becomes=None).apply(column)), np.nan, numbers)
    return numbers


def _number_points(numbers: Floats, most: int) -> tuple[Array, Ints, Ints]:
    """All values if they are few. Otherwise quantiles, and where those tie, values from between them."""
    finite = np.flatnonzero(np.isfinite(numbers))
    order = finite[np.argsort(numbers[finite])]
    rising = numbers[order]
    firsts = np.flatnonzero(np.diff(rising, prepend=-np.inf))
    if len(firsts) > most:
        kept = np.zeros(len(firsts), bool)
        kept[np.searchsorted(firsts, _spread(len(rising), most), "right") - 1] = True
        rest = np.flatnonzero(~kept)
        kept[rest[_spread(len(rest), most - int(kept.sum()))]] = True
        firsts = firsts[kept]
    return rising[firsts], order[firsts], np.flatnonzero(np.isnan(numbers))


def _spread(size: int, count: int) -> Ints:
    """The middles of `count` equal parts, so that a lone outlier does not stretch the curve."""
    return (2 * np.arange(count) + 1) * size // max(1, 2 * count)

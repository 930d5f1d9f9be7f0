"""Whether rows fit a model, told from how they divide at its splits. No training table is needed."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from sapwood.model.common.arrays import Floats, Ints, Mask, ratio
from sapwood.model.common.errors import SapwoodError, quoted
from sapwood.model.common.labels import NEW, match_rows
from sapwood.model.common.notices import Caution, Notice
from sapwood.model.common.numerals import percent
from sapwood.model.compute.prediction import PackedTrees, packed_trees
from sapwood.model.tables.rows import Rows
from sapwood.model.tree.derived import Statistic
from sapwood.model.tree.ensemble import Ensemble
from sapwood.model.tree.features import FrameText, first_lookups
from sapwood.model.tree.hashing import Hashing

_SAMPLE_ROWS, _TREES_CHECKED = 2000, 20
_LEAST_ARRIVAL = 0.02  # of the training weight; how a smaller node divided is mostly chance
_LEAST_EXPECTED = 12  # rows on a side, for their absence to mean something
# A side is deserted if it gets under this part of its expected rows. Weights and hessians make
# the stored shares differ from shares of rows, so with those only a far larger gap counts.
_DESERTED_BY_COUNTS, _DESERTED_BY_WEIGHTS = 0.3, 0.02
_LEAST_Z = 3.0
_MISFIT = 0.5  # of the traffic through a column's splits
_MANY_UNKNOWN = 0.2
_MOST_LABELS_KEPT = 100_000


class RowsDiffer(Caution):
    """The rows divide at the splits on these columns quite unlike the training rows."""


class UnknownLabels(Notice):
    """Some rows hold labels that the model never saw."""


class ManyUnknownLabels(UnknownLabels, Caution):
    """So many that the column is probably spelled or coded in another way than in training."""


@dataclass(frozen=True, eq=False)
class Drift:
    names: tuple[str, ...]  # the input columns
    gap: Floats  # the mean difference from training in the share that goes left; NaN without a split to tell
    misfit: Mask


class _Splits(NamedTuple):
    """The large splits of some trees. A branch is a run of positions among the packed nodes."""

    roots: Ints
    bounds: Ints  # (splits, 3): where the left branch starts, where the right one does, and its end
    column: Ints
    left_share: Floats
    deserted_below: Floats


def _large_splits(ensemble: Ensemble, packed: PackedTrees) -> _Splits:
    place = {name: position for position, name in enumerate(ensemble.input_names)}
    column_of = np.array([place[feature.input_name] for feature in ensemble.features], int)
    # Training divided its rows by running statistics, so its shares at those splits are not the model's.
    tells = np.array([not isinstance(feature.derived, Statistic) for feature in ensemble.features], bool)
    chosen = np.arange(0, len(packed.trees), -(-len(packed.trees) // _TREES_CHECKED))
    parts = []
    for tree, root in zip((packed.trees[k] for k in chosen), packed.roots[chosen], strict=True):
        counts_rows = not np.isnan(tree.rows[0])
        held, end, splits = tree.rows if counts_rows else tree.weight, tree.shape.end, tree.shape.splits
        splits = splits[(held[splits] >= _LEAST_ARRIVAL * held[0]) & tells[tree.feature[splits]]]
        parts.append(
            (
                root + np.column_stack([splits + 1, end[splits + 1], end[splits]]),
                column_of[tree.feature[splits]],
                ratio(held[splits + 1], held[splits]),
                np.full(len(splits), _DESERTED_BY_COUNTS if counts_rows else _DESERTED_BY_WEIGHTS),
            )
        )
    return _Splits(packed.roots[chosen], *map(np.concatenate, zip(*parts, strict=True)))


_known_splits: WeakKeyDictionary[Ensemble, _Splits] = WeakKeyDictionary()


def drift(ensemble: Ensemble, rows: Rows) -> Drift:
    from sapwood.model.compute.kernels import routing

    packed, columns = packed_trees(ensemble), _sample(rows).columns
    if ensemble not in _known_splits:
        _known_splits[ensemble] = _large_splits(ensemble, packed)
    splits = _known_splits[ensemble]
    leaves = np.empty((len(splits.roots), columns.shape[1]), np.int32)
    for root, own in zip(splits.roots.tolist(), leaves, strict=True):
        own[:] = root
        routing.walk_down(packed.nodes, packed.codes, columns, 0, own)
    sides = np.diff(np.searchsorted(np.sort(leaves, axis=None), splits.bounds), axis=1)
    arrived = sides.sum(axis=1)
    expected = arrived[:, None] * np.column_stack([splits.left_share, 1 - splits.left_share])
    spread = np.sqrt(arrived * splits.left_share * (1 - splits.left_share))[:, None]
    deserted = (sides < splits.deserted_below[:, None] * expected) & (expected - sides > _LEAST_Z * spread)
    is_deserted = (deserted & (expected >= _LEAST_EXPECTED)).any(axis=1)
    # Where few rows are expected on one side, rows that all take the other prove nothing either way.
    tells = is_deserted | (expected.min(axis=1) >= _LEAST_EXPECTED)

    def by_column(values: Floats) -> Floats:
        return np.bincount(splits.column, values * tells, len(ensemble.input_names)).astype(float)

    traffic = by_column(arrived)
    gap = np.where(traffic > 0, ratio(by_column(np.abs(sides - expected)[:, 0]), traffic), np.nan)
    return Drift(tuple(ensemble.input_names), gap, by_column(arrived * is_deserted) > _MISFIT * traffic)


def _sample(rows: Rows) -> Rows:
    return rows.sample(min(_SAMPLE_ROWS, rows.inputs.chunk_rows))


class LabelTally:
    """Counts the labels that a model does not list, in rows that may come a part at a time."""

    def __init__(self, ensemble: Ensemble) -> None:
        self._features = ensemble.features
        self._rows = 0
        self._counts: Counter[str] = Counter()
        self._new: dict[str, dict[str, None]] = {}
        self._known: dict[str, list[str]] = {}

    def add(self, rows: Rows) -> None:
        self._rows += len(rows)
        for name, lookups in first_lookups(self._features, rows.inputs.columns).items():
            known = list(dict.fromkeys(label for each in lookups if each.complete for label in each.labels))
            if not known:
                continue
            codes, labels = rows.inputs.column(name, rows.index).labels()
            is_new = match_rows(codes, labels, known, lookups[0].any_case) == NEW
            self._note(name, known, codes[is_new], labels)
        for feature in self._features:
            if feature.hashing and feature.input_name in rows.inputs.columns:
                self._add_hashed(feature.input_name, feature.hashing, rows)

    def _add_hashed(self, name: str, hashing: Hashing, rows: Rows) -> None:
        column = rows.inputs.column(name, rows.index)
        codes, labels = column.labels()
        is_known = np.append(hashing.known.read(labels, isinstance(column, FrameText))[1], True)
        known = [labels[code] for code in np.flatnonzero(is_known[:-1]).tolist()]
        # A one-hot column lists only the labels that are asked about, of which one should be among several.
        is_foreign = hashing.known.hashes and not hashing.known.partial and not known and len(labels) > 1
        if hashing.known.complete or is_foreign:
            listed = [label for code, label in hashing.names.items() if code in hashing.known.hashes]
            self._note(name, listed or known, codes[~is_known[codes]], labels)

    def _note(self, name: str, known: list[str], new_codes: Ints, labels: Sequence[str]) -> None:
        if not len(new_codes):
            return
        self._known[name] = known
        self._counts[name] += len(new_codes)
        new = self._new.setdefault(name, {})
        if len(new) < _MOST_LABELS_KEPT:
            new |= dict.fromkeys(labels[code] for code in np.unique(new_codes).tolist())

    def notices(self) -> list[UnknownLabels]:
        notices = []
        for name, count in self._counts.items():
            share = count / self._rows
            kind = ManyUnknownLabels if share >= _MANY_UNKNOWN else UnknownLabels
            known = self._known[name]
            listing = f"It lists {quoted(known, 3)}." if known else "Spell them as training did."
            words = (
                f"In “{name}”, {percent(share)} of the rows hold a label that the model does not list: "
                f"{quoted(list(self._new[name]), 3)}. {listing}"
            )
            notices.append(kind(words, [name]))
        return notices


def fit_notices(ensemble: Ensemble, rows: Rows) -> tuple[Notice, ...]:
    """What about the rows does not fit. Columns that were matched in order and seem swapped are refused."""
    tally = LabelTally(ensemble)
    tally.add(rows)
    return (*tally.notices(), *drift_notices(ensemble, rows))


def drift_notices(ensemble: Ensemble, rows: Rows) -> tuple[Notice, ...]:
    notices: list[Notice] = []
    if len(rows) < _LEAST_EXPECTED:
        return tuple(notices)
    found = drift(ensemble, rows)
    names = [name for name, misfit in zip(found.names, found.misfit, strict=True) if misfit]
    if rows.inputs.by_position and len(names) > 1:
        raise SapwoodError(
            "The model has no column names, so the table's columns were matched in order, and then "
            f"{quoted(names)} do not fit it. Put them in the order and units of training, "
            "or if they are, give them the model's names."
        )
    if names:
        words = (
            f"The rows divide at the splits on {quoted(names)} quite unlike the training rows. "
            "Check the units and the order of the columns. Rows from a later time can also do this."
        )
        notices.append(RowsDiffer(words, names))
    return tuple(notices)

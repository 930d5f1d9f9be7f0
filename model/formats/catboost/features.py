"""A CatBoost model's columns, the features that it derives from them, and what each split number asks."""

from typing import NamedTuple

import numpy as np

from sapwood.model.common import limits
from sapwood.model.common.arrays import Floats, Ints, Mask
from sapwood.model.formats.assembly import distinct
from sapwood.model.formats.catboost.known_labels import known_hashes
from sapwood.model.formats.catboost.saved import Counts, LabelColumn, NumberColumn, Saved, SavedStatistic
from sapwood.model.formats.containers.damage import require
from sapwood.model.tree.derived import Combination, Cut, Derived, Match, Statistic, Tally
from sapwood.model.tree.derived_words import derived_name
from sapwood.model.tree.features import Feature
from sapwood.model.tree.hashing import Hashing, hash_of

_MOST_PARTS = 64
_BETWEEN_FLAGS = 0.5


class SplitList(NamedTuple):
    """By split number."""

    feature: Ints
    threshold: Floats
    missing_left: Mask


def features_of(saved: Saved) -> tuple[tuple[Feature, ...], SplitList]:
    columns: list[NumberColumn | LabelColumn] = [*saved.numbers, *saved.labelled]
    columns.sort(key=lambda column: column.place)
    require(columns, "it has no features")
    require([column.place for column in columns] == list(range(len(columns))), "its columns have gaps")
    names = distinct([column.name or str(column.place) for column in columns])
    matches = [Match(_label_place(saved, column), code) for column, code in saved.one_hot]
    all_counts = dict.fromkeys(each.counts for each in saved.statistics)
    tallies = {counts: _tally(saved, counts) for counts in all_counts}
    limits.require_within(len(names) + len(matches) + len(saved.statistics), limits.FEATURES, "features")
    figures = sum(each.counts.counts.size for each in saved.statistics)
    limits.require_within(figures, limits.NODE_FIGURES, "figures")
    statistics = [_statistic(each, tallies[each.counts]) for each in saved.statistics]

    features = [Feature(name, float32=True) for name in names]
    places = [column.place for column in saved.labelled]
    named = {hash_of(label): label for label in saved.labels}
    for place, known in known_hashes(places, list(tallies.values()), matches).items():
        labels = tuple(sorted(named[code] for code in known.hashes if code in named))
        features[place] = Feature(names[place], hashing=Hashing(known, labels))
    derived: list[Derived] = [*matches, *statistics]
    titles = distinct([*names, *(derived_name(each, features) for each in derived)])[len(names) :]
    for title, each in zip(titles, derived, strict=True):
        features.append(Feature(title, names[each.labelled[0]], derived=each))

    borders = [column.borders for column in saved.numbers]
    borders += [np.array([_BETWEEN_FLAGS])] * len(matches)
    borders += map(_thresholds, saved.statistics, statistics)
    owners = [*(column.place for column in saved.numbers), *range(len(names), len(features))]
    missing_left = [*(not column.missing_right for column in saved.numbers), *[True] * len(derived)]
    sizes = np.array(list(map(len, borders)), np.int64)
    thresholds = np.concatenate([np.zeros(0), *borders])
    require(not np.isnan(thresholds).any(), "a border is not a number")
    return tuple(features), SplitList(np.repeat(owners, sizes), thresholds, np.repeat(missing_left, sizes))


def _label_place(saved: Saved, column: int) -> int:
    require(0 <= column < len(saved.labelled), "it asks about a column that it does not have")
    return saved.labelled[column].place


def _cut(saved: Saved, column: int, border: float) -> Cut:
    require(0 <= column < len(saved.numbers), "it asks about a column that it does not have")
    return Cut(saved.numbers[column].place, border, saved.numbers[column].missing_right)


def _tally(saved: Saved, counts: Counts) -> Tally:
    parts, order = counts.parts, np.argsort(counts.keys)
    require(sum(map(len, parts)) <= _MOST_PARTS, "a combination has too many parts")
    combination = Combination(
        tuple(_label_place(saved, column) for column in parts.labelled),
        tuple(_cut(saved, column, border) for column, border in parts.cuts),
        tuple(Match(_label_place(saved, column), code) for column, code in parts.matches),
    )
    return Tally(combination, counts.kind, counts.keys[order], counts.counts[order], counts.denominator)


def _statistic(saved: SavedStatistic, tally: Tally) -> Statistic:
    prior, weight = np.array([saved.prior, saved.prior_weight], np.float32).tolist()
    statistic = Statistic(tally, saved.target_class, prior, weight)
    fault = statistic.fault()
    require(not fault, f"a statistic {fault}")
    return statistic


def _thresholds(saved: SavedStatistic, statistic: Statistic) -> Floats:
    """The borders as rates. Each parts the rates that can occur exactly as CatBoost's rounding does."""
    shift, scale = np.float32(saved.shift), np.float32(saved.scale)
    require(0 < scale < np.inf and np.isfinite(shift), "a statistic's scale is not a positive number")
    rates = np.unique(statistic.rates[~np.isnan(statistic.rates)])
    going_left = np.searchsorted(((rates + shift) * scale).astype(float), saved.borders, "right")
    edges = np.concatenate([[-np.inf], rates, [np.inf]])
    nominal = saved.borders / float(scale) - float(shift)
    thresholds: Floats = np.clip(nominal, edges[going_left], np.nextafter(edges[going_left + 1], -np.inf))
    return thresholds

"""A model that was fitted on `pandas.get_dummies`, made to take the columns that the dummies came from.

Only names say which column and level a dummy stands for, so whatever leaves doubt is refused.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import product
from typing import TYPE_CHECKING

import numpy as np

from sapwood.model.common.errors import SapwoodError, quoted
from sapwood.model.common.labels import MISSING, NEW, label_key, match_labels, mistakable_labels, name_key
from sapwood.model.tables.flag_splits import ever_all_zero, flag_splits
from sapwood.model.tree.ensemble import Ensemble
from sapwood.model.tree.features import Lookup

if TYPE_CHECKING:
    from sapwood.model.tables.columns import Column

SEPARATOR = re.compile(r"[_=.:\- ]")
_MISSING_LEVELS = ("nan", "<NA>")  # as `dummy_na` names them
# Levels that people put in place of missing or rare values before they make the dummies.
_STAND_INS = ("", "missing", "unknown", "unk", "none", "na", "null", "other", "others", "rare", "infrequent")
_ABOUT_MISSING = re.compile("missing|null|blank|empty|is_?na", re.IGNORECASE)  # in the name of a flag
_USUAL_CUTS = (0, 0.5, 1)  # where LightGBM, scikit-learn and XGBoost part 0 from 1
_MOST_BARE_LEVELS = 1000
_MOST_UNDERSCORES = 8
_RARE_LAST_SHARE = 0.01  # the last place is also that of a flag that was added
_LEAST_MISSED = 5  # overlaps with other levels, of which a flag would hardly ever show none
_RARE_SHARE, _FEW_ROWS = 0.05, 5  # a level may be absent by chance if it is rare, and few rows should have it


@dataclass(frozen=True)
class _Dummy:
    position: int  # among the features
    column: str
    prefix: str  # with the separator
    level: str
    labels: tuple[str, ...]  # the table's spellings of the level

    @property
    def flags_missing(self) -> bool:
        return self.level in _MISSING_LEVELS


def may_have_dummies(ensemble: Ensemble) -> bool:
    origin = ensemble.origin
    if origin is None or origin.library == "Sapwood" or ensemble.inputs or ensemble.has_derived:
        return False
    return not (origin.unnamed or origin.untraced or origin.rows_transformed)


def dummy_names(ensemble: Ensemble) -> tuple[str, ...]:
    """For each feature, the dummy that it was before it was matched to a variable, or ""."""
    return ensemble.origin.intake.dummies if ensemble.origin else ()


def on_dummies(ensemble: Ensemble) -> Ensemble:
    """The model as it was fitted."""
    assert ensemble.origin
    features = list(ensemble.features)
    for position, (feature, name) in enumerate(zip(features, dummy_names(ensemble), strict=False)):
        if name:
            column = "" if name == feature.name else name
            features[position] = replace(feature, column=column, transforms=feature.transforms[1:])
    intake = replace(ensemble.origin.intake, dummies=(), passes_frames=False)
    origin = replace(ensemble.origin, intake=intake)
    return replace(ensemble, features=tuple(features), inputs=(), groups=None, origin=origin)


def on_variables(ensemble: Ensemble, columns: Mapping[str, "Column"], absent: set[str]) -> Ensemble:
    """With those of its `absent` columns that are dummies of these `columns` made from them."""
    assert ensemble.origin
    cuts = _cuts(ensemble)
    finder = _Finder(columns, underscores=ensemble.origin.library == "LightGBM")
    candidates = {
        position: list(finder.readings(position, feature.input_name))
        for position, feature in enumerate(ensemble.features)
        if feature.input_name in absent and _may_be_flag(ensemble, position, cuts.get(position, []))
    }
    features = list(ensemble.features)
    names = [""] * len(features)
    for column, dummies in _variables(ensemble, candidates).items():
        _refuse_doubtful(ensemble, dummies, columns[column], cuts)
        _refuse_own_flags(ensemble, dummies, columns[column], cuts)
        for dummy, lookup in zip(
            dummies, _lookups(dummies, columns[column], finder.underscores), strict=True
        ):
            feature = features[dummy.position]
            names[dummy.position] = feature.input_name
            features[dummy.position] = replace(
                feature, column=column, transforms=(lookup, *feature.transforms)
            )
    if not any(names):
        return ensemble
    made_from = {old.input_name: new.input_name for old, new in zip(ensemble.features, features, strict=True)}
    intake = replace(ensemble.origin.intake, dummies=tuple(names), passes_frames=True)
    return replace(
        ensemble,
        features=tuple(features),
        inputs=tuple(dict.fromkeys(made_from.values())),
        origin=replace(ensemble.origin, intake=intake),
        groups=ensemble.groups and _regrouped(ensemble.groups, made_from),
        had_missing=frozenset(made_from.get(name, name) for name in ensemble.had_missing),
    )


def prefix_keys(name: str) -> set[str]:
    """The key of each column that a dummy of this name could be made from."""
    return {name_key(name[: mark.start()]) for mark in SEPARATOR.finditer(name)}


def prefix_for(name: str, column: "Column") -> str:
    """The start of the name, if its end is a level of this column and the column is no dummy itself."""
    if "_" not in name or column.distinct > _MOST_BARE_LEVELS:
        return ""
    levels = {label_key(label.strip().replace(" ", "_")) for label in column.labels()[1]}
    for mark in () if levels <= {"0", "1"} else re.finditer("_", name):
        if label_key(name[mark.end() :].replace(" ", "_")) in levels:
            return name[: mark.start()]
    return ""


def _regrouped(groups: Sequence[Sequence[str]], made_from: Mapping[str, str]) -> tuple[tuple[str, ...], ...]:
    """A variable joins the first group that held one of its dummies."""
    taken: set[str] = set()
    result = []
    for group in groups:
        names = [
            name for name in dict.fromkeys(made_from.get(name, name) for name in group) if name not in taken
        ]
        taken.update(names)
        if len(names) > 1:
            result.append(tuple(names))
    return tuple(result)


def _cuts(ensemble: Ensemble) -> dict[int, list[float]]:
    features = np.concatenate([tree.feature[tree.shape.splits] for tree in ensemble.trees])
    thresholds = np.concatenate([tree.threshold[tree.shape.splits] for tree in ensemble.trees])
    cuts: dict[int, list[float]] = {}
    for position, threshold in set(zip(features.tolist(), thresholds.tolist(), strict=True)):
        cuts.setdefault(position, []).append(threshold)
    return cuts


def _may_be_flag(ensemble: Ensemble, position: int, cuts: Sequence[float]) -> bool:
    feature = ensemble.features[position]
    if feature.is_categorical:
        return False
    # A booster that takes zero for missing parts the two with a cut anywhere.
    return bool(feature.transforms) or all(0 <= cut < 1 for cut in cuts)


class _Finder:
    def __init__(self, columns: Mapping[str, "Column"], underscores: bool) -> None:
        self.underscores = underscores  # LightGBM puts them in place of spaces
        self._columns = columns
        self._by_key: dict[str, list[str]] = {}
        for name in columns:
            self._by_key.setdefault(name_key(name), []).append(name)
        self._spellings: dict[str, dict[str, list[str]]] = {}

    def readings(self, position: int, name: str) -> Iterator[_Dummy]:
        has_prefix = False
        for mark in SEPARATOR.finditer(name):
            alike = self._by_key.get(name_key(name[: mark.start()]), [])
            for column in [name[: mark.start()]] if name[: mark.start()] in alike else alike:
                has_prefix = True
                level = name[mark.end() :]
                yield _Dummy(position, column, name[: mark.end()], level, self._labels(column, level))
        if has_prefix or _is_number(name):
            return
        for column, cells in self._columns.items():  # the dummies of a Series have no prefix
            if (
                cells.is_text
                and cells.distinct <= _MOST_BARE_LEVELS
                and (labels := self._labels(column, name))
            ):
                yield _Dummy(position, column, "", name, labels)

    def _labels(self, column: str, level: str) -> tuple[str, ...]:
        if column not in self._spellings:
            self._spellings[column] = {}
            for label in self._columns[column].labels()[1]:
                for key in {label_key(label), label_key(self._written(label))}:
                    self._spellings[column].setdefault(key, []).append(label)
        spellings = self._spellings[column]
        alike = spellings.get(label_key(level), [])
        if not alike and self.underscores:  # a file's cells have lost their padding
            alike = spellings.get(label_key(level.strip("_")), [])
        return tuple([label for label in alike if self._written(label) == level] or alike)

    def _written(self, label: str) -> str:
        return label.replace(" ", "_") if self.underscores else label


def _variables(ensemble: Ensemble, candidates: Mapping[int, list[_Dummy]]) -> dict[str, list[_Dummy]]:
    """A column is a variable once it holds a level that a dummy names. Its other dummies share the prefix."""
    chosen: dict[int, _Dummy] = {}
    for position, readings in candidates.items():
        seen = [each for each in readings if each.labels]
        if len(columns := list(dict.fromkeys(each.column for each in seen))) > 1:
            raise SapwoodError(
                f"“{ensemble.features[position].input_name}” could be a dummy of any of {quoted(columns)}. "
                "Give the dummies themselves."
            )
        if seen:
            chosen[position] = seen[0]
    prefixes = {(each.column, each.prefix) for each in chosen.values()}
    for position in candidates.keys() - chosen.keys():
        unseen = [each for each in candidates[position] if (each.column, each.prefix) in prefixes]
        unseen = unseen or [each for each in candidates[position][-1:] if each.flags_missing]
        if unseen:
            chosen[position] = unseen[-1]
    variables: dict[str, list[_Dummy]] = {}
    for _, dummy in sorted(chosen.items()):
        variables.setdefault(dummy.column, []).append(dummy)
    return variables


def _is_number(label: str) -> bool:
    return re.fullmatch(r"[-+]?\d+(\.\d+)?(e[-+]?\d+)?", label_key(label)) is not None


def _letters(label: str) -> str:
    return re.sub(r"[\W_]+", "", label.casefold())


def _unnamed_labels(dummies: Sequence[_Dummy], column: "Column") -> tuple[list[str], bool]:
    """The column's labels that no dummy stands for, and whether it has missing values."""
    codes, labels = column.labels()
    found = match_labels(labels, [label for dummy in dummies for label in dummy.labels])
    has_missing = bool((codes < 0).any() or (found == MISSING).any())
    return [labels[place] for place in np.flatnonzero(found == NEW).tolist()], has_missing


def _refuse_doubtful(
    ensemble: Ensemble, dummies: Sequence[_Dummy], column: "Column", cuts: Mapping[int, list[float]]
) -> None:
    """A level that no row has may just be absent, or be something else under a like name."""
    assert ensemble.origin
    unnamed, has_missing = _unnamed_labels(dummies, column)
    near = {_letters(label): label for label in unnamed}
    holds_numbers = all(map(_is_number, unnamed)) and all(
        _is_number(label) for dummy in dummies for label in dummy.labels
    )
    is_together = dummies[-1].position - dummies[0].position == len(dummies) - 1
    cuts_anywhere = "Extra" in ensemble.origin.estimator
    for dummy in dummies:
        feature, letters = ensemble.features[dummy.position], _letters(dummy.level)
        is_cut_as_flag = all(
            np.isclose(cut, _USUAL_CUTS, rtol=0, atol=1e-5).any() for cut in cuts.get(dummy.position, [])
        )
        if dummy.flags_missing:
            continue
        if holds_numbers and len(unnamed) > len(dummies):
            doubt = "most of its numbers have no dummy"
        elif dummy.labels:
            continue
        elif letters in near and not holds_numbers:
            doubt = f"the table spells the level “{near[letters]}”"
        elif letters in _STAND_INS and (unnamed or has_missing):
            doubt = "no row has that level, which may have replaced missing or rare values"
        elif holds_numbers and not _is_number(dummy.level):
            doubt = "that column holds numbers"
        elif not is_together or not (is_cut_as_flag or cuts_anywhere or feature.transforms):
            doubt = "no row has that level, and the model does not treat it as one of them"
        elif ensemble.origin.library == "LightGBM" and dummy.level.count("_") > _MOST_UNDERSCORES:
            doubt = "no row shows how that level is spelled"
        else:
            continue
        raise SapwoodError(
            f"“{feature.input_name}” looks like a dummy of “{column.name}”, but {doubt}. "
            "Give the column as it was when the dummies were made, or the dummies themselves."
        )


def _refuse_own_flags(
    ensemble: Ensemble, dummies: Sequence[_Dummy], column: "Column", cuts: Mapping[int, list[float]]
) -> None:
    """A flag made by hand can share the prefix, so the model must show that an absent level is one."""
    levels = [dummy for dummy in dummies if not dummy.flags_missing]
    absent = [dummy for dummy in levels if not dummy.labels and dummy.position in cuts]
    if not absent:
        return
    positions = [dummy.position for dummy in dummies]
    splits = flag_splits(ensemble.trees, [dummy.position for dummy in absent], positions)
    seen = [dummy for dummy in levels if dummy.labels]
    rare_share = min(_RARE_SHARE, _FEW_ROWS / len(column.cells))
    is_seen_sorted, is_all_sorted = _is_sorted(seen), _is_sorted(levels)
    unnamed, has_missing = _unnamed_labels(dummies, column)
    # A flag that excludes every level, such as one for missing values, can only be 1 on such rows.
    has_rows_without_dummy = bool(unnamed) or (has_missing and len(levels) == len(dummies))
    for dummy in absent:
        own = splits[dummy.position]
        most = min(rare_share, _RARE_LAST_SHARE) if dummy is levels[-1] else rare_share
        is_rare_level = is_all_sorted and own.least_share < most
        if own.overlaps:
            doubt = "training rows had it together with another level"
        elif is_seen_sorted and not is_all_sorted and not _is_sorted([*seen, dummy]):
            doubt = "it is out of order among the levels"
        elif own.missed < _LEAST_MISSED and not is_rare_level:
            doubt = "the trees do not show that it is one"
        elif (
            has_rows_without_dummy
            and own.least_share >= most
            and not ever_all_zero(ensemble.trees, positions)
        ):
            doubt = "it may mark the rows that have no dummy"
        elif has_missing and _ABOUT_MISSING.search(dummy.level):
            doubt = "it may mark the missing values"
        else:
            continue
        raise SapwoodError(
            f"“{ensemble.features[dummy.position].input_name}” looks like a dummy of “{column.name}”, "
            f"but no row has that level, and {doubt}. If it is a flag of your own, add it as a column. "
            "Otherwise first attach a table that has the level."
        )


def _is_sorted(dummies: Sequence[_Dummy]) -> bool:
    """Whether they stand in the model as pandas orders levels, before or after LightGBM replaced spaces."""
    levels = [dummy.level for dummy in sorted(dummies, key=lambda dummy: dummy.position)]
    orders = [sorted(levels), sorted(levels, key=lambda level: level.replace("_", " "))]
    if all(map(_is_number, levels)):
        orders.append(sorted(levels, key=lambda level: float(label_key(level))))
    return levels in orders


def _spellings_of(dummy: _Dummy, column: "Column", underscores: bool) -> tuple[str, ...]:
    """The table's, and those that another table may have."""
    if dummy.flags_missing:
        return dummy.labels
    if not column.is_text:
        return dummy.labels or (label_key(dummy.level),)
    if not underscores:
        return tuple(dict.fromkeys((*dummy.labels, dummy.level)))
    if dummy.labels:
        return dummy.labels
    choices = [" _" if letter == "_" else letter for letter in dummy.level]
    return tuple(map("".join, product(*choices)))


def _lookups(dummies: Sequence[_Dummy], column: "Column", underscores: bool) -> Iterator[Lookup]:
    """A label without a dummy gives zeros, as it does after `reindex`. The first lookup lists them all."""
    own = [_spellings_of(dummy, column, underscores) for dummy in dummies]
    known = [label for labels in own for label in labels]
    unnamed, _ = _unnamed_labels(dummies, column)
    dropped = _dropped_first(unnamed, known)
    known = [*dropped, *known]
    mistakable = mistakable_labels(known)
    for dummy, labels in zip(dummies, own, strict=True):
        is_first = dummy is dummies[0]
        listed = tuple(dict.fromkeys(known if is_first else [*labels, *mistakable]))
        values = tuple(float(label in labels) for label in listed)
        is_complete = is_first and any(own)
        yield Lookup(listed, values, other=0.0, missing=float(dummy.flags_missing), complete=is_complete)


def _dropped_first(unnamed: Sequence[str], known: Sequence[str]) -> list[str]:
    """The label that `drop_first` would have left without a dummy, if the table has it."""
    labels = [*unnamed, *known]
    if not (unnamed and known):
        return []
    first = (
        min(labels, key=lambda label: float(label_key(label)))
        if all(map(_is_number, labels))
        else min(labels)
    )
    return [first] if first in unnamed else []

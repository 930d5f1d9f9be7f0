"""Splitting training rows by what is typed: a feature's name, or a threshold."""

from sapwood.model.common.errors import SapwoodError, quoted, refuse_if
from sapwood.model.common.numerals import counted
from sapwood.model.common.progress import silent
from sapwood.model.tables.rows import Rows
from sapwood.model.training.growing import apply_split, why_not_grow
from sapwood.model.training.ranking import splits_at
from sapwood.model.tree.edits.core import Place
from sapwood.model.tree.edits.thresholds import moved_cut, split_above
from sapwood.model.tree.ensemble import Ensemble
from sapwood.model.tree.features import Feature
from sapwood.model.tree.settings import GrowingLimits


def _key(name: str) -> str:
    return " ".join(name.split()).casefold()


def _shown_name(ensemble: Ensemble, feature: Feature) -> str:
    return feature.input_name if ensemble.inputs else feature.name


def is_feature(ensemble: Ensemble, text: str) -> bool:
    return any(_key(text) == _key(_shown_name(ensemble, feature)) for feature in ensemble.features)


def _name_meant(ensemble: Ensemble, text: str) -> str:
    """The name as it was typed, in any case, or the only one that starts so."""
    names = list(dict.fromkeys(_shown_name(ensemble, feature) for feature in ensemble.features))
    if text in names:
        return text
    same = [name for name in names if _key(name) == _key(text)]
    found = same or [name for name in names if _key(name).startswith(_key(text))]
    if not found:
        raise SapwoodError(f"No feature is named “{text.strip()}”. There are {quoted(names)}.")
    if len(found) > 1:
        raise SapwoodError(f"That could be {quoted(found)}. Type more of the name.")
    return found[0]


def split_on(
    ensemble: Ensemble, place: Place, text: str, rows: Rows | None, limits: GrowingLimits
) -> Ensemble:
    """Give the node the best split of the feature that the text names."""
    refuse_if(why_not_grow(ensemble, rows))
    assert rows
    name = _name_meant(ensemble, text)
    for candidate in splits_at(ensemble, place, rows, limits, silent).candidates:
        if _shown_name(ensemble, ensemble.features[candidate.condition.feature]) == name:
            return apply_split(ensemble, place, candidate.condition, rows)
    least = counted(limits.leaf_rows, "row")
    raise SapwoodError(f"“{name}” does not part the rows here into leaves of {least} or more.")


def with_threshold(ensemble: Ensemble, child: Place, text: str, rows: Rows | None) -> Ensemble:
    """Move the threshold of the split above a node, and count the rows again."""
    refuse_if(why_not_grow(ensemble, rows))
    assert rows
    return apply_split(ensemble, split_above(ensemble, child), moved_cut(ensemble, child, text), rows)

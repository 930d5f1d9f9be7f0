"""Why one row gets its prediction."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from sapwood.model.analyses.importance.methods import SHAP
from sapwood.model.analyses.importance.shap import explainer_of, merged
from sapwood.model.common.arrays import Floats, Ints
from sapwood.model.common.errors import SapwoodError, quoted, refuse_if
from sapwood.model.common.labels import MISSING_WORDS, NEW, label_of, match_labels
from sapwood.model.compute.prediction import apply_link, find_leaves, packed_trees, why_not_predict
from sapwood.model.tables.inputs import Inputs, require_traced
from sapwood.model.tree.ensemble import Ensemble
from sapwood.model.tree.features import Lookup, Notation, Values, first_lookups
from sapwood.model.tree.questions import in_user_units, parse_value, value_text


@dataclass(frozen=True)
class Typed:
    """One cell that a person typed."""

    text: str
    notation: Notation
    distinct = 1

    def numbers(self) -> Floats:
        if self.text.strip().lower() in MISSING_WORDS:
            return np.array([np.nan])
        return np.array([parse_value(self.text, self.notation)])

    def labels(self) -> tuple[Ints, Sequence[str]]:
        return np.array([0]), [self.text.strip()]


@dataclass(frozen=True, eq=False)
class Explanation:
    route: list[int]  # through the open tree
    predicted: Floats  # after the link, if that is known
    base: Floats
    values: Floats | None  # (input columns, outputs)
    remark: str


def used_inputs(ensemble: Ensemble) -> list[str]:
    used = {feature.input_name for feature in ensemble.features}
    return [name for name in ensemble.input_names if name in used]


def starting_texts(ensemble: Ensemble) -> dict[str, str]:
    """A row to start typing from: a known label, or a value that the trees ask about."""
    features = np.concatenate([tree.feature for tree in ensemble.trees[:20]])
    thresholds = np.concatenate([tree.threshold for tree in ensemble.trees[:20]])
    first_cut = dict(
        zip(
            features[np.isfinite(thresholds)][::-1].tolist(),
            thresholds[np.isfinite(thresholds)][::-1].tolist(),
            strict=True,
        )
    )
    texts: dict[str, str] = {}
    for position, feature in enumerate(ensemble.features):
        labels = [label for step in feature.chain if isinstance(step, Lookup) for label in step.labels[:1]]
        number = value_text(
            in_user_units(feature, first_cut[position]) if position in first_cut else 0, feature.notation
        )
        texts.setdefault(feature.input_name, labels[0] if labels else number)
    return texts


def row_texts(inputs: Inputs, row: int) -> dict[str, str]:
    if inputs.table is None:
        return {name: label_of(column.numbers()[row]) for name, column in inputs.columns.items()}
    return {
        name: column.cell_text(row) if hasattr(column, "cell_text") else label_of(column.numbers()[row])
        for name, column in inputs.columns.items()
    }


def _on_new_labels(ensemble: Ensemble, typed: Mapping[str, str]) -> str:
    for name, own in first_lookups(ensemble.features, typed).items():
        labels = list(dict.fromkeys(label for lookup in own for label in lookup.labels))
        if labels and match_labels([typed[name].strip()], labels, own[0].any_case)[0] == NEW:
            return f"“{typed[name].strip()}” is none of the labels that the trees know: {quoted(labels)}."
    return ""


def explain_row(
    ensemble: Ensemble, tree_index: int, typed: Mapping[str, str], source: tuple[Inputs, int] | None
) -> Explanation:
    """The row is the source's, but for the cells that were typed."""
    names = used_inputs(ensemble)
    notations = {feature.input_name: feature.notation for feature in ensemble.features}
    cells: dict[str, Values] = {
        name: Typed(text, notations.get(name, "number")) for name, text in typed.items()
    }
    if unknown := [name for name in typed if name not in ensemble.input_names]:
        raise SapwoodError(f"The model has no column {quoted(unknown)}.")
    if not source and (absent := [name for name in names if name not in typed]):
        raise SapwoodError(f"The row needs a value for {quoted(absent)}.")
    if source:
        cells = {name: source[0].column(name, slice(source[1], source[1] + 1)) for name in names} | cells
    require_traced(ensemble)
    refuse_if(why_not_predict(ensemble))
    features = source[0].features if source else ensemble.features
    columns, tree = Inputs(features, cells, 1).encode(slice(None)), ensemble.trees[tree_index]
    raw = packed_trees(ensemble).predict(columns)[0]
    predicted = raw if ensemble.link == "unknown" else apply_link(ensemble, raw)
    route = tree.shape.path(int(find_leaves(tree, columns)[0]))
    remark = _on_new_labels(ensemble, typed)
    if SHAP.why_not(ensemble):
        return Explanation(route, predicted, ensemble.start, None, remark)
    explainer, place = explainer_of(ensemble), {name: position for position, name in enumerate(names)}
    values = merged(
        explainer.explain(columns), np.array([place[f.input_name] for f in ensemble.features]), len(names)
    )
    return Explanation(route, predicted, explainer.base, values[0], remark)

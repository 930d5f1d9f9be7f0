"""Why one row gets its prediction."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from sapwood.model.analyses.analysis import Columns, Result, output_named
from sapwood.model.analyses.effects.naming import predicted_names, subjects_of
from sapwood.model.analyses.importance.methods import SHAP
from sapwood.model.analyses.importance.one_hot import one_hot_bars
from sapwood.model.analyses.importance.shap import explainer_of, merged, shap_units
from sapwood.model.analyses.predictions.outcomes import predicted
from sapwood.model.analyses.predictions.reasons import towards
from sapwood.model.analyses.what_if import (
    asked_columns,
    on_unknown_labels,
    starting_texts,
    typed_cells,
    typed_texts,
)
from sapwood.model.common.arrays import Floats
from sapwood.model.common.errors import SapwoodError, quoted, refuse_if
from sapwood.model.common.labels import short_names
from sapwood.model.common.notices import Notice
from sapwood.model.common.numerals import brief, percent
from sapwood.model.compute.prediction import find_leaves, packed_trees, why_not_predict
from sapwood.model.tables.finding import cell_text, identifier_columns, row_number
from sapwood.model.tables.inputs import Inputs, require_traced
from sapwood.model.tree.edge_words import arrival
from sapwood.model.tree.ensemble import Ensemble

Source = tuple[Inputs, int]  # a table, and the position of a row in it


@dataclass(frozen=True, eq=False, repr=False)
class Explanation(Result):
    """One row's prediction, and how far each of its columns pushes it. Every figure is of `output`.

    Attributes
    ----------
    row : int or None
        Its number, or None for a typed row. `identifier` is its name in the table, or "".
    output : str
        The class or target that is explained.
    prediction, baseline : float
        The probability or predicted value of this row, and of a row of which nothing is known.
    names, texts : tuple of str
        The columns that splits use, strongest first, and what the row holds in them.
    values : ndarray of shape (columns,)
        Their SHAP values, in `units`. With `base` they add up to the raw prediction.
    changes : dict of str to str
        The cells that were put in place of the row's own, and `unchanged` the prediction without them.
    path : tuple of str
        The conditions that the row meets in one tree, and `route` the nodes that it passes.
    predicted : ndarray of shape (outputs,)
        The predictions for all classes or targets.
    """

    row: int | None
    identifier: str
    identifier_column: str
    output: str
    subject: str  # the output, as it stands in a sentence
    is_probability: bool
    prediction: float
    baseline: float | None
    unchanged: float | None
    predicted: Floats
    names: tuple[str, ...]
    texts: tuple[str, ...]
    values: Floats
    base: float | None
    units: str
    cells: dict[str, str]  # by the model's input columns, before one-hot ones are merged
    changes: dict[str, str]
    route: list[int]
    path: tuple[str, ...]
    notes: tuple[str, ...] = ()

    def headline(self) -> str:
        return f"{self.title}. {self.sentence}"

    def words(self, prediction: float) -> str:
        return percent(prediction) if self.is_probability else brief(prediction)

    @property
    def title(self) -> str:
        if self.row is None:
            return "A typed row"
        if self.identifier.isdigit():  # alone, it would pass for the row's number
            return f"{self.identifier_column} {self.identifier}, row {self.row}"
        return f"{self.identifier}, row {self.row}" if self.identifier else f"Row {self.row}"

    @property
    def sentence(self) -> str:
        said = f"{self.subject[:1].upper()}{self.subject[1:]}"
        if self.unchanged is not None:
            return f"{said} would be {self.words(self.prediction)}, in place of {self.words(self.unchanged)}."
        start = "" if self.baseline is None else f", from a baseline of {self.words(self.baseline)}"
        return f"{said} is {self.words(self.prediction)}{start}."

    def columns(self) -> Columns:
        return {"feature": self.names, "value": self.texts, "shap": self.values}

    def as_json(self) -> dict[str, Any]:
        kept = ("row", "identifier", "output", "prediction", "baseline", "unchanged", "changes", "base")
        header, *lines = self.table()
        features = [dict(zip(header, line, strict=True)) for line in lines]
        rest = {"units": self.units, "features": features, "path": self.path, "notes": self.notes}
        return {name: getattr(self, name) for name in kept} | rest


def explained_outputs(ensemble: Ensemble) -> tuple[str, ...]:
    return tuple(ensemble.output_names) if ensemble.link == "unknown" else predicted_names(ensemble)


def _after_link(ensemble: Ensemble, raw: Floats) -> Floats:
    return raw if ensemble.link == "unknown" else predicted(ensemble, raw[None])[0]


def _output_of(ensemble: Ensemble, wanted: int | str | None, outcome: Floats) -> int:
    """The event class, or among many classes the predicted one, unless another is asked for."""
    names = explained_outputs(ensemble)
    if wanted is not None:
        return output_named(names, wanted)
    if names != ensemble.classes:
        return 0
    event = ensemble.event_class
    return int(ensemble.chosen_classes(outcome[None])[0]) if event is None else event


def _encoded(ensemble: Ensemble, source: Source | None, typed: Mapping[str, str]) -> Floats:
    if source and not typed:
        return source[0].encode(slice(source[1], source[1] + 1))
    if source:
        inputs, position = source
        features = inputs.features
        cells = {name: inputs.column(name, slice(position, position + 1)) for name in inputs.columns}
    else:  # the columns that no split uses need not be typed
        features = ensemble.features
        cells = typed_cells(ensemble, starting_texts(ensemble))
    lenient = tuple(replace(each, refuse_missing=False) for each in features)  # its refusal would name row 1
    encoded = Inputs(lenient, cells | typed_cells(ensemble, typed), 1).encode(slice(None))
    for feature, value in zip(features, encoded[:, 0], strict=True):
        if feature.refuse_missing and np.isnan(value):
            raise SapwoodError(f"This model has no rule for missing values. Fill in “{feature.input_name}”.")
    return encoded


def _bar_text(bar: str, members: Sequence[str], texts: Mapping[str, str]) -> str:
    """Of one-hot columns, the label of the one that is set."""
    if bar in texts:
        return texts[bar]
    chosen = [name for name in members if texts.get(name, "").lower() in ("1", "1.0", "true")]
    return ", ".join(name[len(bar) :].lstrip("_=") for name in chosen) or "another"


def _pushes(
    ensemble: Ensemble, encoded: Floats, output: int, texts: Mapping[str, str], asked: set[str]
) -> list[tuple[str, str, float]]:
    """The name, cell and SHAP value of each column, strongest first."""
    bars, bar_of_feature = one_hot_bars(ensemble)
    values = towards(
        ensemble, merged(explainer_of(ensemble).explain(encoded), bar_of_feature, len(bars)), output
    )
    members: list[list[str]] = [[] for _ in bars]
    for feature, bar in zip(ensemble.features, bar_of_feature.tolist(), strict=True):
        members[bar].append(feature.input_name)
    pushes = [
        (title, _bar_text(bar, columns, texts), value)
        for title, bar, columns, value in zip(
            short_names(bars), bars, members, values[0].tolist(), strict=True
        )
        if asked.intersection(columns)
    ]
    return sorted(pushes, key=lambda push: -abs(push[2]))


def explain_row(
    ensemble: Ensemble,
    tree_index: int,
    changes: Mapping[str, object],
    source: Source | None,
    wanted: int | str | None,
) -> Explanation:
    """The row is the source's, but for the cells that were typed."""
    require_traced(ensemble)
    refuse_if(why_not_predict(ensemble))
    typed, asked = typed_texts(ensemble, changes), asked_columns(ensemble)
    if not source and (absent := [name for name in asked if name not in typed]):
        raise SapwoodError(f"The row needs a value for {quoted(absent, 12)}.")
    texts = {name: cell_text(source[0], name, source[1]) for name in source[0].columns} if source else {}
    texts |= typed

    def outcome_of(encoded: Floats) -> Floats:
        return _after_link(ensemble, packed_trees(ensemble).predict(encoded)[0])

    encoded = _encoded(ensemble, source, typed)
    outcome = outcome_of(encoded)
    unchanged = outcome_of(_encoded(ensemble, source, {})) if source and typed else None
    output = _output_of(ensemble, wanted, outcome if unchanged is None else unchanged)
    names, has_link = explained_outputs(ensemble), ensemble.link != "unknown"
    notes: tuple[str, ...] = (*ensemble.notices, *on_unknown_labels(ensemble, typed))
    pushes, base, baseline = [], None, None
    if reason := SHAP.why_not(ensemble):
        notes += (Notice(reason),)
    else:
        pushes = _pushes(ensemble, encoded, output, texts, set(asked))
        start = explainer_of(ensemble).base
        base = float(towards(ensemble, start, output))
        baseline = float(_after_link(ensemble, start)[output])
    tree = ensemble.trees[tree_index]
    route = tree.shape.path(int(find_leaves(tree, encoded)[0]))
    naming = identifier_columns(source[0]) if source else []
    return Explanation(
        row=row_number(*source) if source else None,
        identifier=naming[0].cell_text(source[1]) if source and naming else "",
        identifier_column=naming[0].name if naming else "",
        output=names[output],
        subject=subjects_of(ensemble)[output] if has_link else "the raw output",
        is_probability=has_link and names == ensemble.classes,
        prediction=float(outcome[output]),
        baseline=baseline,
        unchanged=None if unchanged is None else float(unchanged[output]),
        predicted=outcome,
        names=tuple(name for name, _, _ in pushes),
        texts=tuple(text for _, text, _ in pushes),
        values=np.array([value for _, _, value in pushes], float),
        base=base,
        units=f"{shap_units(ensemble)}, reversed" if ensemble.target_falls else shap_units(ensemble),
        cells={name: texts[name] for name in asked},
        changes=typed if source else {},
        route=route,
        path=tuple(arrival(ensemble, tree, node) for node in route[1:]),
        notes=notes,
    )

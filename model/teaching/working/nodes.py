"""The working of one node."""

import math

import numpy as np

from sapwood.model.analyses.importance.attribution import Attribution
from sapwood.model.common.arrays import ratio
from sapwood.model.common.numerals import amount, percent
from sapwood.model.compute import impurity
from sapwood.model.compute.criteria import GainRatio, criterion_named
from sapwood.model.compute.expressions import (
    Expression,
    Number,
    Product,
    Ratio,
    Square,
    Sum,
    over,
)
from sapwood.model.teaching.working.boosters import booster_steps
from sapwood.model.teaching.working.features import ensemble_step
from sapwood.model.teaching.working.steps import Line, Math, Step, Working
from sapwood.model.tree.edge_words import edge_labels
from sapwood.model.tree.edits.core import Place
from sapwood.model.tree.edits.structure import values_below
from sapwood.model.tree.ensemble import Ensemble
from sapwood.model.tree.questions import question
from sapwood.model.tree.tree import Tree
from sapwood.model.tree.wording import prediction_text, predicts_classes, target_units, weight_name

_MOST_VALUES_SHOWN = 16
_SMALL_COUNT = 200


def node_working(attribution: Attribution, place: Place) -> Working:
    ensemble = attribution.ensemble
    tree = ensemble.trees[place.tree]
    node = place.node
    if tree.statistics.has_gains:
        steps = booster_steps(attribution, place)
    elif tree.shape.is_split[node]:
        steps = _NodeWorking(ensemble, tree, node).split_steps()
    else:
        steps = _NodeWorking(ensemble, tree, node).leaf_steps()
    if not tree.shape.is_split[node]:
        title = prediction_text(ensemble, tree, node)
        if _predicts(ensemble, tree, node):
            title = f"Leaf: {title}"
        return Working(title, _arrivals(ensemble, tree, node), steps)
    if len(ensemble.trees) > 1 and attribution.method == "mdi":
        steps = (*steps, ensemble_step(attribution, place))
    asked = question(ensemble, tree, node)
    title = f"Split: {asked.text()}" if asked.test in ("in", "missing") else f"Split on {asked.text()}"
    arrivals = _arrivals(ensemble, tree, node)
    is_imported = ensemble.origin is not None and not (ensemble.attachment and ensemble.attachment.training)
    feature = ensemble.features[tree.feature[node]]
    accepts_missing = not (feature.refuse_missing or feature.derived)
    if is_imported and accepts_missing and asked.test in ("≤", "<", "in") and not asked.says_missing:
        branch = asked.yes if asked.missing_passes else 1 - asked.yes
        label = edge_labels(ensemble, tree, node)[branch]
        arrivals = f"{arrivals.rstrip('.')}. A missing value would take the “{label}” branch."
    return Working(title, arrivals, steps)


def _arrivals(ensemble: Ensemble, tree: Tree, node: int) -> str:
    here = amount(tree.weight[node])
    everywhere = amount(tree.weight[0])
    name = weight_name(ensemble, tree)
    if name == "samples":
        return f"{here} of {everywhere} samples arrive here" if tree.weight[0] else "No samples yet"
    if name == "cover":
        return f"Cover {here} of {everywhere} arrives here"
    rows = amount(tree.rows[node])
    return f"Weight {here} of {everywhere} arrives here, from {rows} distinct rows. Nₜ is the weight."


def _predicts(ensemble: Ensemble, tree: Tree, node: int) -> bool:
    is_empty = ensemble.typed and not tree.weight[node]
    return tree.predictions.shape[1] > 0 and not is_empty


class _NodeWorking:
    def __init__(self, ensemble: Ensemble, tree: Tree, node: int) -> None:
        self.ensemble = ensemble
        self.tree = tree
        self.node = node
        self.criterion = criterion_named(ensemble.criterion)
        self.impurities = impurity.impurities(tree, self.criterion.name)
        weights = tree.weight[[0, node]]
        self.small = bool(weights[0] <= _SMALL_COUNT and (weights == np.round(weights)).all())
        self.rational = self.small and self.criterion.is_rational and not tree.statistics.is_stated

    def leaf_steps(self) -> tuple[Step, ...]:
        tree = self.tree
        node = self.node
        steps = [self._own_impurity()] if np.isfinite(self.impurities[node]) else []
        outputs = tree.predictions[node]
        if len(outputs) and tree.weight[node]:
            steps.append(self._prediction())
        remark = "A leaf asks no question, so it adds nothing to any feature's importance."
        return (*steps, self._arrival(remark))

    def split_steps(self) -> tuple[Step, ...]:
        tree = self.tree
        node = self.node
        decrease = float(impurity.decreases(tree, self.criterion.name)[node])
        symbol = Math("Δi", r"\Delta i")
        why = "what the split cleaned up"
        if math.isnan(tree.decrease[node]):
            weighted = float(impurity.child_impurities(tree, self.impurities)[node])
            difference = Sum((Number(self.impurities[node]),), (Number(weighted),))
            line = Line(symbol, decrease, Math("i(t) − ī", r"i(t) - \bar{i}"), difference, self.rational)
            steps = [
                self._own_impurity(),
                *self._children(weighted),
                Step("decrease", self.criterion.decrease_title, why, (line,)),
            ]
            if isinstance(self.criterion, GainRatio) and tree.weight[node]:
                steps += self._gain_ratio(self.criterion, decrease)
        else:
            remark = "It is stated, so there are no impurities to work it out from."
            steps = [Step("decrease", self.criterion.decrease_title, why, (Line(symbol, decrease),), remark)]
        return (*steps, self._arrival(), self._contribution(decrease))

    def _gain_ratio(self, criterion: GainRatio, gain: float) -> list[Step]:
        sizes = self.tree.weight[self.tree.shape.children(self.node)]
        total = float(self.tree.weight[self.node])
        information = criterion.split_information(sizes)
        formula = Math("−Σ (N_c/Nₜ) log₂(N_c/Nₜ)", r"-\sum{\frac{N_c}{N_t} \log_2 \frac{N_c}{N_t}}")
        shares = criterion.written_out([over(size, total) for size in sizes if size])
        spread = Line(Math("s", "s"), information, formula, shares)
        quotient = Line(
            Math("Δi/s", r"\frac{\Delta i}{s}"),
            criterion.score(gain, sizes),
            None,
            over(gain, information) if information else None,
        )
        remark = "It chooses the split. Importance still adds up the information gain."
        return [
            Step("split_information", "Split information", "the entropy of the branch sizes", (spread,)),
            Step("gain_ratio", "Gain ratio", "many small branches count for less", (quotient,), remark),
        ]

    def _own_impurity(self) -> Step:
        formula = Math(*self.criterion.formula) if self.criterion.formula else None
        lines = self._impurity(self.node, "t", formula=formula)
        stated = self.tree.statistics.is_stated
        remark = "As stated; the samples behind it are not stored." if stated else ""
        title = f"Impurity of this node ({self.criterion.impurity_title})"
        return Step("impurity", title, "how mixed it is", lines, remark)

    def _impurity(
        self, node: int, name: str, label: str = "", formula: Math | None = None
    ) -> tuple[Line, ...]:
        tree = self.tree
        total = float(tree.weight[node])
        lines = []
        numbers: Expression | None = None
        if tree.statistics.has_counts and total:
            shares = [over(count, total) for count in tree.counts[node] if count]
            numbers = self.criterion.written_out(shares)
        elif 0 < total <= _MOST_VALUES_SHOWN and (values := values_below(tree, node)):
            mean = Line(
                Math("ȳ", r"\bar{y}"),
                float(tree.mean[node, 0]),
                None,
                _mean_of(values),
                label=label,
                name="Mean",
            )
            squares = tuple(Square(Sum((Number(value),), (Number(mean.result),))) for value in values)
            # One fraction bar cannot wrap, so a longer list is divided term by term.
            parts = [Sum(squares)] if len(values) <= 4 else list(squares)
            numbers = Sum(tuple(Ratio(part, Number(total)) for part in parts))
            lines.append(mean)
            label = ""
        symbol = Math(f"i({name})", f"i({name})")
        return (
            *lines,
            Line(
                symbol, float(self.impurities[node]), formula, numbers, self.rational, label, impurity_of=node
            ),
        )

    def _children(self, weighted: float) -> tuple[Step, Step]:
        tree = self.tree
        total = float(self.tree.weight[self.node])
        children = tree.shape.children(self.node)
        names = "LR" if len(children) == 2 else [str(position + 1) for position in range(len(children))]
        labels = edge_labels(self.ensemble, tree, self.node)
        lines = [line for each in zip(children, names, labels, strict=True) for line in self._impurity(*each)]
        terms = tuple(Product(over(tree.weight[c], total), Number(self.impurities[c])) for c in children)
        formula = Math("Σ (N_c/Nₜ) i(c)", r"\sum{\frac{N_c}{N_t}\, i(c)}")
        mean = Line(Math("ī", r"\bar{i}"), weighted, formula, Sum(terms) if total else None, self.rational)
        return (
            Step("children", "Impurity of each child", "how clean each side became", tuple(lines)),
            Step("weighted", "Weighted child impurity", "a larger child counts more", (mean,)),
        )

    def _arrival(self, remark: str = "") -> Step:
        weight = self.tree.weight
        result = float(impurity.arrival_weights(self.tree)[self.node])
        numbers = over(weight[self.node], weight[0]) if weight[0] else None
        line = Line(Math("w", "w"), result, Math("Nₜ/N", r"\frac{N_t}{N}"), numbers)
        return Step("arrival", "Arrival weight", "the share of all samples that get here", (line,), remark)

    def _contribution(self, decrease: float) -> Step:
        tree = self.tree
        node = self.node
        contributions = impurity.contributions(tree, self.criterion.name)
        numbers = Product(Number(impurity.arrival_weights(tree)[node]), Number(decrease))
        line = Line(
            Math("w × Δi", r"w \times \Delta i"), float(contributions[node]), None, numbers, self.rational
        )
        share = percent(float(ratio(contributions[node], contributions.sum())))
        why = f"{share} of {'total' if len(self.ensemble.trees) == 1 else 'this tree'}"
        name = self.ensemble.feature_titles[tree.feature[node]]
        return Step("contribution", f"Contribution to {name}", why, (line,), conclusion=True)

    def _prediction(self) -> Step:
        ensemble = self.ensemble
        tree = self.tree
        node = self.node
        outputs = tree.predictions[node]
        names = ensemble.output_names[tree.first_output :] if ensemble.outputs > 1 else [""]
        shown = np.sort(np.argsort(-np.abs(outputs), kind="stable")[:8])
        if tree.output.shape[1]:
            lines = [Line(Math("v", "v"), float(outputs[k]), label=names[k]) for k in shown]
            why = (
                "what this leaf adds to the prediction"
                if ensemble.combine == "sum"
                else "as the model stores it"
            )
        elif tree.statistics.has_counts:
            shares = {k: over(tree.counts[node, k], tree.weight[node]) for k in shown if outputs[k]}
            lines = [Line(Math("p", "p"), float(outputs[k]), None, shares[k], label=names[k]) for k in shares]
            why = "the class with the largest share"
        else:
            values = tree.values[node]
            numbers = _mean_of(values) if values and len(values) <= _MOST_VALUES_SHOWN else None
            lines = [
                Line(Math("ȳ", r"\bar{y}"), float(outputs[k]), None, numbers, label=names[k], name="Mean")
                for k in shown
            ]
            why = "the mean of its targets"
        if ensemble.cutoff and predicts_classes(ensemble):
            positive = ensemble.classes[ensemble.cutoff.positive]
            why = f"{positive} from a share of {percent(ensemble.cutoff.probability)}, the model's cut-off"
        elif ensemble.target_steps:
            why += f", in {target_units(ensemble)}"
        title = f"Prediction: {prediction_text(ensemble, tree, node)}"
        return Step("prediction", title, why, tuple(lines), neutral_title="Prediction")


def _mean_of(values: tuple[float, ...]) -> Expression:
    total = Sum(tuple(map(Number, values))) if len(values) <= 8 else Number(math.fsum(values))
    return Ratio(total, Number(len(values)))

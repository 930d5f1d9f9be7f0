"""The working of one bar: the sum of its splits, the mean over trees, and the normalisation."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from sapwood.model.analyses.importance.attribution import Attribution, has_conventions
from sapwood.model.analyses.importance.methods import METHODS
from sapwood.model.analyses.importance.result import Importance
from sapwood.model.common.numerals import counted, percent
from sapwood.model.compute.expressions import Expression, Number, Product, Ratio, Sum, over
from sapwood.model.teaching.working.steps import Line, Math, Step, Working
from sapwood.model.tree.edits.core import Place

_MOST_TERMS = 8
_RAW = Math("I(f)", "I(f)")


def _sum_of(terms: Sequence[Expression], values: Sequence[float], what: str) -> tuple[Sum, str]:
    """A sum that stays short: past the first terms, the last one stands for all the rest."""
    if len(values) <= _MOST_TERMS:
        return Sum(tuple(terms) or (Number(0),)), ""
    rest = values[_MOST_TERMS - 1 :]
    remark = f"The last term is the other {len(rest):,} {what} together."
    return Sum((*terms[: _MOST_TERMS - 1], Number(float(np.sum(rest))))), remark


def _plain_sum(values: Sequence[float], what: str) -> tuple[Sum, str]:
    return _sum_of([Number(value) for value in values[:_MOST_TERMS]], values, what)


def ensemble_step(attribution: Attribution, place: Place) -> Step:
    """How one split's contribution enters the ensemble's bar."""
    score = float(attribution.scores[place.tree][place.node])
    weight = float(attribution.tree_weights[place.tree])
    trees = int(np.count_nonzero(attribution.tree_weights))
    own: Expression = Number(score)
    why = "textbook: its contribution over the number of trees"
    if attribution.normalises_trees:
        own = over(score, attribution.tree_totals[place.tree])
        why = "library: its share of this tree, then the mean over trees"
    numbers = Product(own, over(1, trees) if np.isclose(weight * trees, 1) else Number(weight))
    line = Line(
        Math("adds", r"\mathrm{adds}"), score * float(attribution.tree_factors[place.tree]), None, numbers
    )
    return Step("ensemble", "In the ensemble", why, (line,))


def feature_working(attribution: Attribution, bar: int) -> Working:
    result = attribution.importance
    count = int(attribution.split_counts[bar])
    if attribution.averages_trees and len(attribution.scores) > 1:
        step = _mean_over_trees(attribution, bar)
    else:
        step = _sum_over_splits(attribution, bar)
    subtitle = f"{result.label}, from {counted(count, 'split')}"
    return Working(result.titles[bar], subtitle, (step, *normalisation(result, bar)))


def _sum_over_splits(attribution: Attribution, bar: int) -> Step:
    values = attribution.splits_of(bar).value
    raw = float(attribution.importance.values[bar])
    if METHODS[attribution.method].averaged and len(values):
        total, remark = _plain_sum((values * len(values)).tolist(), "splits")
        lines = (
            Line(Math("sum", r"\mathrm{sum}"), raw * len(values), None, total),
            Line(_RAW, raw, None, over(raw * len(values), len(values))),
        )
        return Step("raw", "Raw importance", "the mean over its splits", lines, remark)
    total, remark = _plain_sum(values.tolist(), "splits")
    if attribution.method == "prediction_values_change":
        remark += " Each is scaled so that all features total 100."
    return Step(
        "raw", "Raw importance", "the sum over its splits", (Line(_RAW, raw, None, total),), remark.strip()
    )


def _mean_over_trees(attribution: Attribution, bar: int) -> Step:
    trees = np.flatnonzero(attribution.tree_weights)
    sums = attribution.by_tree(bar)[trees]
    weights = attribution.tree_weights[trees]
    terms: list[Expression] = [Number(value) for value in sums[:_MOST_TERMS]]
    why = "its sum in each tree, then the mean"
    values = sums
    if attribution.normalises_trees:
        terms = [
            over(*pair) for pair in zip(sums[:_MOST_TERMS], attribution.tree_totals[trees], strict=False)
        ]
        why = "its share of each tree, then the mean"
        values = attribution.tree_shares(bar)[trees]
    raw = float(attribution.importance.values[bar])
    if len(trees) and np.ptp(weights) > 1e-12:
        terms = [Product(Number(weight), term) for weight, term in zip(weights, terms, strict=False)]
        total, remark = _sum_of(terms, (values * weights).tolist(), "trees")
        lines: tuple[Line, ...] = (Line(_RAW, raw, None, total),)
        why += ", weighted by vote"
    else:
        total, remark = _sum_of(terms, values.tolist(), "trees")
        added = Line(Math("sum", r"\mathrm{sum}"), float(values.sum()), None, total, label="all trees")
        mean = Math("sum / trees", r"\frac{\mathrm{sum}}{\mathrm{trees}}")
        lines = (added, Line(_RAW, raw, mean, Ratio(Number(added.result), Number(len(trees)))))
    if attribution.method == "mdi" and has_conventions(attribution.ensemble):
        remark = f"{remark} {_other_convention(attribution, bar)}".strip()
    return Step("raw", "Raw importance", why, lines, remark)


def _other_convention(attribution: Attribution, bar: int) -> str:
    convention = "textbook" if attribution.normalises_trees else "library"
    options = replace(attribution.options, convention=convention)
    share = percent(replace(attribution, options=options).importance.share_values[bar])
    how = "averages the raw sums" if convention == "textbook" else "scales each tree to 1 first"
    return f"The {convention} convention {how}, and gives a share of {share}."


def normalisation(result: Importance, bar: int) -> tuple[Step, ...]:
    if result.signed:
        return (
            Step("signed", "No share", "", (), "These values can be negative, so they are not scaled to 1."),
        )
    values = result.values[result.ranking]
    total, remark = _plain_sum(values[values != 0].tolist(), "features")
    added = Line(Math("Σ I", r"\sum{I}"), result.total, None, total)
    share = float(result.share_values[bar])
    numbers = over(result.values[bar], result.total) if result.total else None
    line = Line(Math("share", r"\mathrm{share}"), share, Math("I(f)/Σ I", r"\frac{I(f)}{\sum{I}}"), numbers)
    return (
        Step("total", "Total", "the raw importance of all features", (added,), remark),
        Step("share", f"Share of {result.titles[bar]}", percent(share), (line,), conclusion=True),
    )


def measured_working(result: Importance, bar: int) -> Working:
    """For a method that is measured on rows and is no sum over splits."""
    lines = [Line(_RAW, float(result.values[bar]))]
    remark = " ".join(result.notes)
    if result.low is not None and result.high is not None:
        lines += [
            Line(Math(end, f"\\mathrm{{{end}}}"), float(ends[bar]))
            for end, ends in (("low", result.low), ("high", result.high))
        ]
        side = (
            "is above zero, so the effect is unlikely to be chance"
            if result.low[bar] > 0
            else "reaches zero, so this may be chance"
        )
        remark = f"The 95% interval {side}. {remark}"
    step = Step("raw", "Raw importance", METHODS[result.method].measures, tuple(lines), remark)
    return Working(result.titles[bar], result.label, (step, *normalisation(result, bar)))

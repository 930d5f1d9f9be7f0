"""Every kind of matplotlib plot. A result's first kind is its default."""

from typing import Any

from sapwood.gui.plots import (
    effect_plots,
    importance_plots,
    matrices,
    profile_plots,
    pruning_plots,
    rule_plots,
    score_plots,
    segment_plots,
    shap_plots,
    waterfall,
)
from sapwood.gui.plots.plot import Plot, PlotKind
from sapwood.model.analyses.analysis import Result
from sapwood.model.common.errors import SapwoodError, quoted

KINDS: tuple[PlotKind[Any], ...] = (
    *importance_plots.KINDS,
    *shap_plots.KINDS,
    *waterfall.KINDS,
    *rule_plots.KINDS,
    *score_plots.KINDS,
    *segment_plots.KINDS,
    *pruning_plots.KINDS,
    *effect_plots.KINDS,
    *matrices.KINDS,
    *profile_plots.KINDS,
)


def kinds_of(result: object) -> dict[str, PlotKind[Any]]:
    return {
        kind.name: kind for kind in KINDS if isinstance(result, kind.result_types) and kind.applies(result)
    }


def plot_of(result: Result, kind: str | None = None) -> Plot:
    if not (kinds := kinds_of(result)):
        raise SapwoodError(f"There is no plot of this {type(result).__name__}.")
    if kind is not None and kind not in kinds:
        raise SapwoodError(f"This result has no plot “{kind}”. It has {quoted(list(kinds), 12)}.")
    return Plot(kinds[kind or next(iter(kinds))], result)

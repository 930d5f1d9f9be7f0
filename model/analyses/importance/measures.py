"""The measures of importance, each as an analysis with its own options."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import ClassVar, Literal

from sapwood.model.analyses.analysis import Analysis, Needs
from sapwood.model.analyses.importance import methods
from sapwood.model.analyses.importance.attribution import Options, attribute
from sapwood.model.analyses.importance.groups import groups_of, with_singles
from sapwood.model.analyses.importance.heldout import heldout_mdi
from sapwood.model.analyses.importance.methods import Method, available_methods, method_named
from sapwood.model.analyses.importance.permutation import REPEATS, permutation_importance
from sapwood.model.analyses.importance.result import Importance
from sapwood.model.analyses.importance.shap import quick_shap_rows, shap_importance
from sapwood.model.common.progress import Progress
from sapwood.model.compute.criteria import set_criterion
from sapwood.model.tables.rows import Rows
from sapwood.model.tree.ensemble import CriterionName, Ensemble


@dataclass(frozen=True)
class Measure(Analysis[Importance]):
    method: ClassVar[Method]

    def __init_subclass__(cls, method: Method | None = None) -> None:
        if method:
            cls.method, cls.name = method, method.name

    @classmethod
    def why_not(cls, ensemble: Ensemble) -> str:
        reason = cls.method.why_not(ensemble)
        if reason and not cls.method.needs_rows:
            return f"{reason} Use one of {', '.join(available_methods(ensemble))}."
        return reason


@dataclass(frozen=True)
class SumOverSplits(Measure):
    """From the figures that the trees store."""

    needs = Needs.TREES
    output: int | None = None
    merge_one_hot: bool = False

    def run(self, ensemble: Ensemble, rows: Rows | None, progress: Progress) -> Importance:
        options = Options(output=self.output, merge_one_hot=self.merge_one_hot)
        return attribute(ensemble, self.method.key, options).importance


@dataclass(frozen=True)
class Mdi(SumOverSplits, method=methods.MDI):
    criterion: CriterionName | None = None
    convention: str = "library"

    def run(self, ensemble: Ensemble, rows: Rows | None, progress: Progress) -> Importance:
        if self.criterion:
            ensemble = set_criterion(ensemble, self.criterion)
        options = Options(self.convention, self.output, self.merge_one_hot)
        return attribute(ensemble, self.method.key, options).importance


class TotalGain(SumOverSplits, method=methods.TOTAL_GAIN):
    pass


class Gain(SumOverSplits, method=methods.GAIN):
    pass


class TotalCover(SumOverSplits, method=methods.TOTAL_COVER):
    pass


class Cover(SumOverSplits, method=methods.COVER):
    pass


class Frequency(SumOverSplits, method=methods.FREQUENCY):
    pass


class PredictionValuesChange(SumOverSplits, method=methods.PREDICTION_VALUES_CHANGE):
    pass


def quick_routed_rows(ensemble: Ensemble) -> int:
    """How many rows can be routed and shuffled in about a second."""
    return max(5000, min(50_000, 6_000_000 // len(ensemble.trees)))


@dataclass(frozen=True)
class HeldOutMdi(Measure, method=methods.HELDOUT_MDI):
    needs = Needs.HELD_OUT_ROWS
    merge_one_hot: bool = False
    quick: bool = False

    def run(self, ensemble: Ensemble, rows: Rows | None, progress: Progress) -> Importance:
        assert rows
        sample = rows.sample(quick_routed_rows(ensemble)) if self.quick else rows
        result = heldout_mdi(ensemble, sample, Options(merge_one_hot=self.merge_one_hot), progress).importance
        return replace(result, notes=(*result.notes, *sample.notes_as_sample_of(rows)))


@dataclass(frozen=True)
class Permutation(Measure, method=methods.PERMUTATION):
    needs = Needs.HELD_OUT_ROWS
    repeats: int = REPEATS
    seed: int = 0
    metric: str | None = None
    groups: Mapping[str, Sequence[str]] | Literal["related"] | None = None
    quick: bool = False

    def run(self, ensemble: Ensemble, rows: Rows | None, progress: Progress) -> Importance:
        assert rows
        groups = (
            with_singles(ensemble, groups_of(ensemble, rows)) if self.groups == "related" else self.groups
        )
        sample = rows.sample(quick_routed_rows(ensemble)) if self.quick else rows
        result = permutation_importance(
            ensemble, sample, self.repeats, self.seed, self.metric, groups, progress
        )
        return replace(result, notes=(*result.notes, *sample.notes_as_sample_of(rows)))


@dataclass(frozen=True)
class MeanShap(Measure, method=methods.SHAP):
    needs = Needs.ROWS
    output: int | None = None
    merge_one_hot: bool = False
    quick: bool = False

    def run(self, ensemble: Ensemble, rows: Rows | None, progress: Progress) -> Importance:
        assert rows
        sample = rows.sample(quick_shap_rows(ensemble)) if self.quick else rows
        options = Options(output=self.output, merge_one_hot=self.merge_one_hot)
        result = shap_importance(ensemble, sample, options, progress)
        return replace(result, notes=(*result.notes, *sample.notes_as_sample_of(rows)))


MEASURES: tuple[type[Measure], ...] = (
    Mdi,
    TotalGain,
    Gain,
    TotalCover,
    Cover,
    Frequency,
    PredictionValuesChange,
    HeldOutMdi,
    Permutation,
    MeanShap,
)


def measure_named(key: str) -> type[Measure]:
    method = method_named(key)
    return next(measure for measure in MEASURES if measure.method is method)

"""What the Features page shows, and its report."""

from typing import Self

from sapwood.model.analyses.audit.audit import FeatureAudit
from sapwood.model.analyses.effects.comparison import Comparison
from sapwood.model.analyses.effects.dependence import PartialDependence
from sapwood.model.analyses.effects.naming import columns_named
from sapwood.model.analyses.features.briefing import Briefing, briefing_of
from sapwood.model.analyses.features.overview import Overview
from sapwood.model.analyses.features.profile import Profile, profile_of
from sapwood.model.analyses.features.splits import TrainingShares
from sapwood.model.analyses.importance.measures import MeanShap
from sapwood.model.analyses.importance.result import Importance
from sapwood.model.application.explaining import EffectMethods
from sapwood.model.common.errors import refuse_if
from sapwood.model.common.progress import Progress, part, silent
from sapwood.model.compute.prediction import why_not_route
from sapwood.model.tables.attaching import require_own_columns
from sapwood.model.tree.attachment import HELD_OUT, TRAINING

_GIVEN = "given rows"


class SurveyMethods(EffectMethods):
    def overview(
        self,
        X: object = None,
        y: object = None,
        *,
        weight: object = None,
        repeats: int | None = None,
        seed: int | None = None,
        metric: str | None = None,
        surely_held_out: bool = False,
        progress: Progress = silent,
    ) -> Overview:
        """Each input column's verdict, direction and measures, as the Features page lists them.

        Parameters
        ----------
        X, y, weight
            Rows that the model was not trained on. Without a target there are no verdicts, and without
            any rows only training shares.
        repeats, seed, metric, surely_held_out
            As for `audit`.

        Returns
        -------
        Overview
        """
        model = self.on_rows(X, y, weight)
        dependence = audit = shap = None
        if table := model.judging_table():
            is_given = X is not None and y is not False and y is not None
            judge, rows = (self, (X, y)) if is_given else (model.using(table), ())
            audit = judge.audit(
                *rows,
                weight=weight if is_given else None,
                repeats=repeats,
                seed=seed,
                metric=metric,
                surely_held_out=surely_held_out,
                progress=part(progress, 0, 0.8),
            )
        elif not model.why_not(MeanShap):
            shap = model.column_shap(part(progress, 0, 0.8))
        if not model.why_not(PartialDependence):
            dependence = model.dependence(quick=True, progress=part(progress, 0.8, 1))
        return Overview(TrainingShares(model.ensemble), dependence, audit, shap)

    def profile(self, column: str, X: object = None, *, progress: Progress = silent) -> Profile:
        """One input column's partners, its SHAP value by row, and how the rows differ from training.

        Parameters
        ----------
        column : str
        X
            The rows. They are compared with the training rows if those are attached, and otherwise with
            the shares that the splits store.

        Returns
        -------
        Profile
        """
        refuse_if(why_not_route(self.ensemble))
        model = self.on_rows(X, False).with_attached_rows()
        dataset, (name,) = model._own_dataset(), columns_named(model.ensemble, [column])
        return profile_of(TrainingShares(model.ensemble), name, dataset.any_rows, dataset.training, progress)

    def on_rows(self, X: object, y: object = None, weight: object = None) -> Self:
        """The model that takes these rows wherever a call gives none, or else any of its own."""
        if X is None:
            model = self._with_rows_if_found()
            if model.ensemble.attachment:
                require_own_columns(model.ensemble.attachment, None if y is False else y, weight)
            return model
        if y is None or y is False:
            return self.attach(X, y, weight=weight, name=_GIVEN).using(_GIVEN)
        return self.attach(X, y, weight=weight).using(HELD_OUT)

    def judging_table(self) -> str:
        """The rows that verdicts rest on: those in use if they can judge, else the held-out ones, or ""."""
        if self.dataset is None or FeatureAudit.why_not(self.ensemble):
            return ""
        name = self.dataset.usual_name
        if name != TRAINING and self.dataset.named[name].scored:
            return name
        return HELD_OUT if self.dataset.heldout else ""

    def column_shap(self, progress: Progress = silent) -> Importance:
        """Mean |SHAP| as the audit measures it."""
        return self.run(MeanShap(merge_one_hot=bool(self.ensemble.inputs), quick=True), progress=progress)

    def briefing(
        self, overview: Overview, comparison: Comparison | None = None, progress: Progress = silent
    ) -> Briefing:
        """What a report on this overview of its rows holds."""
        dataset = self.dataset
        if dataset is None:
            return briefing_of(overview, comparison, None, None, progress)
        return briefing_of(overview, comparison, dataset.any_rows, dataset.training, progress)

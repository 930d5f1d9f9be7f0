"""What can be asked of a model."""

from collections.abc import Collection, Mapping, Sequence
from typing import TYPE_CHECKING, Any, Literal, TypeVar

import numpy as np

from sapwood.model.analyses.analysis import Analysis, Needs, Result
from sapwood.model.analyses.audit import leakage
from sapwood.model.analyses.audit.audit import Audit, FeatureAudit
from sapwood.model.analyses.drift import fit_notices
from sapwood.model.analyses.importance.groups import Associations, RelatedColumns
from sapwood.model.analyses.importance.measures import measure_named
from sapwood.model.analyses.importance.methods import default_method
from sapwood.model.analyses.importance.result import Importance
from sapwood.model.analyses.importance.shap import Shap, ShapValues
from sapwood.model.analyses.refit import Refit, refit_without
from sapwood.model.analyses.rules.rules import Rules, rules_of
from sapwood.model.application.rows import RowMethods
from sapwood.model.common.arrays import Floats
from sapwood.model.common.errors import SapwoodError, refuse_if
from sapwood.model.common.parallel import runs
from sapwood.model.common.progress import Progress, silent
from sapwood.model.compute.prediction import packed_trees, why_not_predict
from sapwood.model.formats.graphs import plain_graph
from sapwood.model.tables.attaching import (
    adapted_to,
    rows_to_explain,
)
from sapwood.model.tables.containers import as_table
from sapwood.model.tables.dataset import WITHHELD
from sapwood.model.tables.inputs import match_inputs, may_adapt, reshaped
from sapwood.model.tree.ensemble import CriterionName

if TYPE_CHECKING:
    from networkx import DiGraph


Found = TypeVar("Found", bound=Result)


class AnalysisMethods(RowMethods):
    def predict_raw(self, X: object) -> Floats:
        """The trees' own output, before any link function.

        Returns
        -------
        ndarray of shape (rows, outputs)
            Class shares, values, or a booster's margin.
        """
        refuse_if(why_not_predict(self.ensemble))
        table = as_table(X, self.ensemble)
        packed, inputs = packed_trees(self.ensemble), match_inputs(reshaped(self.ensemble, table), table)
        chunks = runs(inputs.count, inputs.chunk_rows)
        return np.concatenate([packed.predict(inputs.encode(run)) for run in chunks])

    def importance(
        self,
        method: str | None = None,
        X: object = None,
        y: object = None,
        *,
        criterion: CriterionName | None = None,
        convention: str | None = None,
        output: int | None = None,
        merge_one_hot: bool = False,
        weight: object = None,
        repeats: int | None = None,
        seed: int | None = None,
        metric: str | None = None,
        groups: Mapping[str, Sequence[str]] | Literal["related"] | None = None,
        quick: bool = False,
        progress: Progress = silent,
    ) -> Importance:
        """How much each feature matters. An option that the method does not have is refused.

        Parameters
        ----------
        method : str, optional
            "mdi", "gain", "total_gain", "cover", "total_cover", "frequency" or "prediction_values_change",
            which need no rows; "shap", which needs `X`; "heldout_mdi" or "permutation", which need `y` too.
            By default, the one that the model's library reports.
        X, y, weight
            Rows that the model was not trained on.
        criterion : str, optional
            For MDI from class counts, another impurity than the model's own.
        convention : {"library", "textbook"}
            For MDI, whether to average trees as the model's library does, or their raw values.
            By default, the one saved in the document, and otherwise "library".
        output : int, optional
            The position of one class, for SHAP and for boosters with a tree for each class.
        merge_one_hot : bool
            One value for each one-hot variable. Permutation always shuffles whole input columns.
        repeats, seed, metric
            For permutation: 5 shuffles, seed 0, and the Brier score or squared error by default.
        groups : mapping of str to column names, or "related"
            For permutation, columns to shuffle together. "related" takes the audit's groups.
        quick : bool
            Measure a sample where all rows would take long, as the window does.

        Returns
        -------
        Importance
        """
        kind = measure_named(method or default_method(self.ensemble))
        if convention is None and "convention" in kind.option_names():
            convention = self.ensemble.settings.convention
        measure = kind.with_options(
            criterion=criterion,
            convention=convention,
            output=output,
            merge_one_hot=merge_one_hot or None,
            repeats=repeats,
            seed=seed,
            metric=metric,
            groups=groups,
            quick=quick or None,
        )
        return self.run(measure, X, y, weight, progress)

    def shap(self, X: object = None, *, quick: bool = False, progress: Progress = silent) -> Shap:
        """Exact path-dependent SHAP values of the raw prediction.

        Parameters
        ----------
        X
            The rows to explain.
        quick : bool
            Explain a sample where all rows would take long, as the window does.

        Returns
        -------
        Shap
            `values` has the shape (rows, features, outputs).
        """
        return self.run(ShapValues(quick), X, progress=progress)

    def audit(
        self,
        X: object = None,
        y: object = None,
        *,
        weight: object = None,
        repeats: int | None = None,
        seed: int | None = None,
        metric: str | None = None,
        training: object = None,
        surely_held_out: bool = False,
        progress: Progress = silent,
    ) -> Audit:
        """A verdict for each input column.

        Parameters
        ----------
        X, y, weight
            Rows that the model was not trained on.
        repeats, seed
            As for permutation importance.
        metric : str, optional
            For the permutation importances that are reported. Verdicts always rest on the default, which
            is "calibrated_brier" or "calibrated_squared_error".
        training : table, or a pair of X and y
            The rows that trained the model, which are then left out of `X`. A table has the target
            under the same name as `X` has.
        surely_held_out : bool
            Vouch for new rows that look like the training rows, as a repeated experiment's do.

        Returns
        -------
        Audit
        """
        audit = FeatureAudit.with_options(
            repeats=repeats, seed=seed, metric=metric, surely_held_out=surely_held_out
        )
        model = self if training is None else self._trained_on(training, y)
        return model.run(audit, X, y, weight, progress)

    def associations(self, X: object = None, *, progress: Progress = silent) -> Associations:
        """How closely each pair of input columns goes together, and the groups that they form.

        Returns
        -------
        Associations
            `strength` has the shape (columns, columns), with values from 0 to 1.
        """
        return self.run(RelatedColumns(), X, progress=progress)

    def why_not(self, analysis: type[Analysis[Any]]) -> str:
        """Why an analysis cannot run on the rows at hand, or ""."""
        if reason := analysis.why_not(self.ensemble):
            return reason
        if analysis.needs is Needs.ROWS and not self.dataset:
            return "This needs rows."
        if analysis.needs is Needs.HELD_OUT_ROWS and not (self.dataset and self.dataset.heldout):
            return WITHHELD if self.dataset and self.dataset.withheld else "This needs held-out rows."
        return ""

    def run(
        self,
        analysis: Analysis[Found],
        X: object = None,
        y: object = None,
        weight: object = None,
        progress: Progress = silent,
    ) -> Found:
        """Find the rows that an analysis needs, run it, and add what is known of those rows to its notes."""
        ensemble = self.ensemble
        refuse_if(analysis.why_not(ensemble))
        if weight is not None and analysis.needs is not Needs.HELD_OUT_ROWS:
            raise SapwoodError(f"{analysis.name} does not weight rows. Leave the weight out.")
        if analysis.needs is Needs.TREES:
            return analysis.run(ensemble, None, progress).with_notes(*ensemble.notices)
        model = self._with_all_labels()
        if model is not self:
            return model.run(analysis, X, y, weight, progress)
        if X is not None and may_adapt(ensemble):
            X = table = as_table(X, ensemble)
            ensemble = adapted_to(ensemble, table, y, weight, once=True)
        if analysis.needs is Needs.ROWS:
            dataset = self._own_dataset() if X is None else rows_to_explain(ensemble, X, y)
            notices = (*ensemble.notices, *fit_notices(ensemble, dataset.any_rows))
            return analysis.run(ensemble, dataset.any_rows, progress).with_notes(*dataset.notes, *notices)
        dataset = self.with_ensemble(ensemble)._scored_dataset(X, y, weight)
        assert dataset.heldout
        notices = (*ensemble.notices, *fit_notices(ensemble, dataset.heldout))
        result = analysis.run(ensemble, dataset.heldout, progress)
        return result.with_notes(*dataset.notes, *notices, *leakage.warnings(ensemble, dataset.heldout))

    def rules(self, tree: int = 0) -> Rules:
        """The rule that leads to each leaf of one tree.

        Parameters
        ----------
        tree : int
            Its position, counting from 0.

        Returns
        -------
        Rules
            With `text()`, `sql()` and `to_frame()`. Attached rows add held-out figures.
        """
        model = self._with_rows_if_found()
        return rules_of(model.ensemble, model._tree(tree), model.dataset)

    def graph(self, tree: int = 0) -> "DiGraph":
        """One tree as a networkx graph, which `sapwood.load` takes back.

        Parameters
        ----------
        tree : int, default 0
            The position of the tree.

        Returns
        -------
        networkx.DiGraph
            A new graph, so changing it leaves the model as it is. Nodes have `feature`, `counts`,
            `weight`, `impurity`, `decrease`, `arrival_weight` and `contribution`, and edges have
            `branch` and `label`. docs/api.md lists the other attributes.
        """
        return plain_graph(self.ensemble, self._tree(tree))

    def refit_without(self, columns: Collection[str], *, progress: Progress = silent) -> Refit:
        """Train a model that Sapwood trained again, with these columns and without.

        Returns
        -------
        Refit
            `before` and `after` are importances, and `scores` the two held-out scores.
        """
        names = [columns] if isinstance(columns, str) else columns
        model = self.with_attached_rows()
        return refit_without(model.ensemble, model._own_dataset(), names, progress)

"""The application layer: what the window, the command line and scripts all work through.

Defaults, seeds and sampling are settled here or below, never in a front end.
"""

import os
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, TypeVar

import numpy as np

from sapwood.model.analyses.analysis import Analysis, Needs, Result
from sapwood.model.analyses.audit import leakage
from sapwood.model.analyses.audit.audit import Audit, FeatureAudit
from sapwood.model.analyses.drift import fit_notices
from sapwood.model.analyses.explanation import Explanation, explain_row
from sapwood.model.analyses.importance.groups import Associations, RelatedColumns
from sapwood.model.analyses.importance.measures import measure_named
from sapwood.model.analyses.importance.methods import default_method
from sapwood.model.analyses.importance.result import Importance
from sapwood.model.analyses.importance.shap import Shap, ShapValues
from sapwood.model.analyses.pruning import PruningPath, pruning_path
from sapwood.model.analyses.refit import Refit, refit_without
from sapwood.model.analyses.rules.rules import Rules, rules_of
from sapwood.model.analyses.scores import Headline, headline
from sapwood.model.common.arrays import Floats
from sapwood.model.common.errors import RowsNeeded, SapwoodError, refuse_if
from sapwood.model.common.files import protect, write_file
from sapwood.model.common.forking import require_table_threads
from sapwood.model.common.labels import label_of
from sapwood.model.common.parallel import runs
from sapwood.model.common.progress import Progress, part, silent
from sapwood.model.compute.prediction import packed_trees, why_not_predict
from sapwood.model.formats.document import document_bytes
from sapwood.model.formats.document.paths import relative_to
from sapwood.model.formats.graphs import plain_graph
from sapwood.model.tables.attaching import (
    adapted_to,
    given_rows,
    require_own_columns,
    rows_to_explain,
    why_not_keep_rows,
    with_rows,
    with_rows_kept,
)
from sapwood.model.tables.containers import as_table
from sapwood.model.tables.dataset import WITHHELD, Dataset, TableLost, attached_dataset, released, with_table
from sapwood.model.tables.gaps import with_missing_noted
from sapwood.model.tables.inputs import match_inputs, may_adapt
from sapwood.model.tables.rows import Rows
from sapwood.model.training.growing import apply_split, grow, why_not_grow
from sapwood.model.training.ranking import NodeSplits, splits_at
from sapwood.model.training.reopening import with_linked_rows
from sapwood.model.training.search import sorted_orders
from sapwood.model.tree.attachment import Source
from sapwood.model.tree.conditions import Condition
from sapwood.model.tree.edits.core import Place
from sapwood.model.tree.edits.names import name_classes
from sapwood.model.tree.edits.structure import stop_early
from sapwood.model.tree.ensemble import CriterionName, Ensemble
from sapwood.model.tree.listing import with_labels_of, with_needed_labels
from sapwood.model.tree.tree import Tree

if TYPE_CHECKING:
    from networkx import DiGraph

    from sapwood.model.tables.table import Table

Found = TypeVar("Found", bound=Result)


@dataclass(frozen=True, eq=False, repr=False)
class Model:
    """A tree or an ensemble, with any rows that are attached to it.

    `sapwood.load` and `sapwood.fit` make one. It never changes: methods that edit it return another.

    Wherever a method takes rows, `X` is an array, a data frame or the path of a table, and frames and
    tables are matched by column name. `y` and `weight` are values, or names of columns of `X`. Without
    `X`, a model uses the rows held out of its own table. Slow methods take `progress`, a function that
    receives numbers from 0 to 1.

    Examples
    --------
    >>> import sapwood
    >>> from sklearn.tree import DecisionTreeClassifier
    >>> model = sapwood.load(DecisionTreeClassifier().fit([[0], [1], [2], [3]], [0, 0, 1, 1]))
    >>> model.importance().raw
    {'x0': 0.5}
    """

    ensemble: Ensemble
    path: Path | None = None  # the document that it came from; never another library's file
    imported_from: Path | None = None
    dataset: Dataset | None = None  # the attached rows, once they have been read
    file_digest: str = ""  # of the document at `path`, as it was read

    def __repr__(self) -> str:
        return f"<sapwood.Model: {len(self.ensemble.trees)} trees, {len(self.ensemble.features)} features>"

    def __reduce__(self) -> tuple[Any, ...]:
        """A copy for another process reads its rows again."""
        return Model, (self.ensemble, self.path, self.imported_from, None, self.file_digest)

    @property
    def feature_names(self) -> list[str]:
        """The columns that the trees split on."""
        return self.ensemble.feature_names

    @property
    def input_names(self) -> list[str]:
        """The columns of `X`, which differ from the features for a pipeline."""
        return self.ensemble.input_names

    @property
    def classes(self) -> list[str]:
        """The class labels, as text. Empty for regression."""
        return list(self.ensemble.classes)

    # Rows

    def attach(
        self,
        X: object,
        y: object = None,
        *,
        weight: object = None,
        training: bool = False,
        progress: Progress = silent,
    ) -> "Model":
        """The model with rows that later calls use when they are given none.

        Parameters
        ----------
        X, y, weight
            The rows. A saved document finds them again if `X` is a file.
        training : bool
            Whether they are the rows that trained the model, in place of held-out ones. Trees grow on
            them, and any of them among the held-out rows are left out.

        Returns
        -------
        Model
        """
        model = self._with_rows_if_found()
        ensemble, dataset = with_rows(model.ensemble, model.dataset, X, y, weight, training, progress)
        return replace(self, ensemble=ensemble, dataset=dataset)

    def with_attached_rows(self, progress: Progress = silent) -> "Model":
        """With the tables that its document refers to, read. Raises `TableLost` if one moved or changed."""
        if self.dataset:
            return self
        ensemble, dataset = with_linked_rows(self.ensemble, progress)
        return replace(self, ensemble=ensemble, dataset=dataset)

    def with_changed_table(self, table: object, progress: Progress = silent) -> "Model":
        """The model with a later version of its training table.

        Rows keep their side, and a single tree is counted again with its splits kept.

        Parameters
        ----------
        table : path or data frame

        Returns
        -------
        Model
        """
        attachment = self.ensemble.attachment
        if not (attachment and attachment.training):
            raise RowsNeeded("This model has no training table to replace.")
        changed = as_table(table, self.ensemble)
        if isinstance(changed, np.ndarray):
            raise SapwoodError("An array has no column names. Give a data frame or the path of a table.")
        return self.with_table_for(attachment.training, changed.identified(), progress)

    def with_table_for(self, lost: Source, table: "Table", progress: Progress = silent) -> "Model":
        """With a table in the role of one that has moved or changed."""
        at_hand = {**(self.dataset.tables if self.dataset else {}), table.source.digest: table}
        trimmed = with_needed_labels(self.ensemble)  # so that the table's new labels are listed too
        ensemble, dataset = with_linked_rows(with_table(trimmed, lost, table), progress, at_hand)
        return replace(self, ensemble=ensemble, dataset=dataset)

    def with_dataset(self, dataset: Dataset) -> "Model":
        """With its own rows, which were read in the background and may bring labels back."""
        ensemble = with_labels_of(self.ensemble, dataset.any_rows.inputs.features)
        ensemble = with_missing_noted(ensemble, dataset.training, dataset.heldout)
        return replace(self, ensemble=ensemble, dataset=dataset)

    @property
    def keeps_rows(self) -> bool:
        """Whether its document holds the cells of all its tables."""
        attachment = self.ensemble.attachment
        return bool(attachment and all(source.kept for source in attachment.sources))

    def why_not_keep_rows(self) -> str:
        """Why its document cannot hold the cells of its tables, or ""."""
        return why_not_keep_rows(self.ensemble, self.dataset)

    def keeping_rows(self, keep: bool = True) -> "Model":
        """The model whose document holds the cells of its tables, or only links to them."""
        if not (keep or self.ensemble.attachment):
            return self
        model = self.with_attached_rows() if keep else self
        return replace(model, ensemble=with_rows_kept(model.ensemble, model.dataset, keep))

    def prepared(self, progress: Progress = silent) -> "Model":
        """With kernels compiled, training rows sorted and held-out rows checked, so that edits never wait."""
        ensemble, dataset = self.ensemble, self._own_dataset()
        packed_trees(ensemble).predict(dataset.any_rows.take(slice(1)).columns)
        if dataset.training and not why_not_grow(ensemble, dataset.training):
            sorted_orders(dataset.training, progress)
        cautions = fit_notices(ensemble, dataset.any_rows)
        if dataset.heldout:
            cautions += leakage.warnings(ensemble, dataset.heldout)
        return replace(self, dataset=replace(dataset, cautions=cautions))

    # Analyses

    def predict_raw(self, X: object) -> Floats:
        """The trees' own output, before any link function.

        Returns
        -------
        ndarray of shape (rows, outputs)
            Class shares, values, or a booster's margin.
        """
        refuse_if(why_not_predict(self.ensemble))
        packed, inputs = packed_trees(self.ensemble), match_inputs(self.ensemble, X)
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
            return analysis.run(ensemble, None, progress)
        model = self._with_all_labels()
        if model is not self:
            return model.run(analysis, X, y, weight, progress)
        if X is not None and may_adapt(ensemble):
            X = table = as_table(X, ensemble)
            ensemble = adapted_to(ensemble, table, y, weight)
        if analysis.needs is Needs.ROWS:
            dataset = self._own_dataset() if X is None else rows_to_explain(ensemble, X, y)
            notices = fit_notices(ensemble, dataset.any_rows)
            return analysis.run(ensemble, dataset.any_rows, progress).with_notes(*dataset.notes, *notices)
        dataset = self.with_ensemble(ensemble)._scored_dataset(X, y, weight)
        assert dataset.heldout
        notices = fit_notices(ensemble, dataset.heldout)
        result = analysis.run(ensemble, dataset.heldout, progress)
        return result.with_notes(*dataset.notes, *notices, *leakage.warnings(ensemble, dataset.heldout))

    def headlines(self, progress: Progress = silent) -> list[Headline]:
        """Accuracy or R² on the held-out rows and on the training rows, as far as it has them."""
        dataset = self._own_dataset()
        if not (dataset.training and dataset.heldout):
            return [self.headline(progress)]
        training = headline(self.ensemble, dataset.training, "Training", part(progress, 0, 0.7))
        return [self.headline(part(progress, 0.7, 1)), training]

    def headline(self, progress: Progress = silent) -> Headline:
        """Accuracy or R² on the held-out rows, or without any on the training rows."""
        dataset = self._own_dataset()
        return headline(
            self.ensemble, dataset.any_rows, "Held-out" if dataset.heldout else "Training", progress
        )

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

    def pruning_path(self, tree: int = 0) -> PruningPath:
        """The score of one tree at each size that cost-complexity pruning gives it.

        Returns
        -------
        PruningPath
            `leaves`, `costs`, `training` and `heldout` have a value for each size, the root alone first.
        """
        training = self._training_rows()
        return pruning_path(self.ensemble, self._tree(tree), training, self._own_dataset().heldout)

    def explain_row(
        self, row: int | None = None, changes: Mapping[str, str] | None = None, tree: int = 0
    ) -> Explanation:
        """Why one row gets its prediction.

        Parameters
        ----------
        row : int, optional
            Its position among the attached rows. Without it, `changes` must give every column.
        changes : mapping of str to str
            Cells to put in place of the row's own, as a person would type them.
        tree : int
            The tree whose path is traced.

        Returns
        -------
        Explanation
        """
        self._tree(tree)
        model = self._with_all_labels()
        if model is not self:
            return model.explain_row(row, changes, tree)
        rows = None if row is None else self._own_dataset().any_rows
        if rows and row not in range(len(rows)):
            raise SapwoodError(f"The attached rows are numbered 0 to {len(rows) - 1:,}.")
        source = (rows.inputs, int(rows.index[row])) if rows else None
        return explain_row(self.ensemble, tree, changes or {}, source)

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

    # Edits

    def with_ensemble(self, ensemble: Ensemble) -> "Model":
        """After an edit. The rows stay for as long as the attachment does."""
        keeps_rows = ensemble.attachment is self.ensemble.attachment
        if not (keeps_rows and self.dataset):
            return replace(self, ensemble=ensemble, dataset=None)
        return replace(self, ensemble=ensemble).with_dataset(self.dataset)

    def splits_at(self, place: Place, progress: Progress = silent) -> NodeSplits:
        """Each feature's best split of the training rows at a node."""
        model = self.with_attached_rows()
        return splits_at(model.ensemble, place, model._training_rows(), progress)

    def split(self, place: Place, condition: Condition) -> "Model":
        """With this split at a node, and the tree counted again."""
        model = self._ready_to_grow()
        return model.with_ensemble(apply_split(model.ensemble, place, condition, model._training_rows()))

    def grow(self, place: Place, depth: int, leaf_rows: int = 1, progress: Progress = silent) -> "Model":
        """With up to `depth` levels of the best splits under each leaf at or below a node."""
        model = self._ready_to_grow()
        return model.with_ensemble(
            grow(model.ensemble, place, model._training_rows(), depth, leaf_rows, progress)
        )

    def with_classes(self, names: Sequence[object]) -> "Model":
        """For a model trained on coded labels: the model with their names, in the order of the codes."""
        return self.with_ensemble(name_classes(self.ensemble, list(map(label_of, names))))

    def with_transformed_rows(self) -> "Model":
        """The model for rows that are transformed already, as they reach the trees.

        Behind a pipeline step that Sapwood does not know, rows are refused until you say this.
        The same holds where a booster needs the codes of categories and a file cannot give them.

        Returns
        -------
        Model
            A copy that takes such rows. It keeps this setting when it is saved.

        Examples
        --------
        >>> import sapwood
        >>> from sklearn import decomposition, pipeline, tree
        >>> X, y = [[0, 1], [1, 3], [4, 2]], [5, 7, 9]
        >>> fitted = pipeline.make_pipeline(decomposition.PCA(), tree.DecisionTreeRegressor()).fit(X, y)
        >>> model = sapwood.load(fitted).with_transformed_rows()
        >>> model.predict_raw(fitted[:-1].transform(X)).tolist()
        [[5.0], [7.0], [9.0]]
        """
        origin = self.ensemble.origin
        if origin is None or origin.rows_transformed:
            return self
        if self.ensemble.inputs and not (origin.untraced or origin.intake.passes_frames):
            raise SapwoodError("Sapwood knows every step of this pipeline, so give it the original rows.")
        return self.with_ensemble(replace(self.ensemble, origin=replace(origin, rows_transformed=True)))

    def stopped_early(self) -> "Model":
        """Without the trees that an XGBoost Booster kept past its early-stopping point."""
        origin = self.ensemble.origin
        if origin and origin.best_trees == len(self.ensemble.trees):
            return self  # a wrapper has stopped there already
        return self.with_ensemble(stop_early(self.ensemble))

    # Files

    def protect_inputs(self, output: Path) -> None:
        """Refuse to write over the file that the model was imported from, or a table that is attached."""
        protect(output, self.imported_from)
        if attachment := self.ensemble.attachment:
            protect(output, *(source.path for source in attachment.sources))

    def save(
        self, path: str | os.PathLike[str], progress: Progress = silent, *, with_rows: bool | None = None
    ) -> None:
        """Write a `.sapwood` document, though never over a file that the model was made from.

        Parameters
        ----------
        path : path
        with_rows : bool, optional
            Whether the document holds its tables, of up to a million cells each, or only links to them.
            By default it holds pasted rows, and those that it held when it was opened.
        """
        model = self if with_rows is None else self.keeping_rows(with_rows)
        target = Path(path).expanduser()
        write_file(target, model.document_for(target, progress))

    def document_for(self, target: Path, progress: Progress = silent) -> bytes:
        """What `save` writes at this path."""
        self.protect_inputs(target)
        ensemble = with_needed_labels(self.ensemble)
        return document_bytes(relative_to(ensemble, target.resolve().parent), progress)

    def _tree(self, position: int) -> Tree:
        if position not in range(len(self.ensemble.trees)):
            raise SapwoodError(f"The trees are numbered 0 to {len(self.ensemble.trees) - 1:,}.")
        return self.ensemble.trees[position]

    def _own_dataset(self) -> Dataset:
        if self.ensemble.attachment:
            require_table_threads()
        return self.dataset or attached_dataset(self.ensemble)

    def _dataset_if_found(self) -> Dataset | None:
        try:
            return self._own_dataset()
        except (RowsNeeded, TableLost):
            return None

    def _with_rows_if_found(self) -> "Model":
        try:
            return self.with_attached_rows()
        except (RowsNeeded, TableLost):
            return self

    def _ready_to_grow(self) -> "Model":
        """A tree that starts again from its root has seen none of the rows that were withheld."""
        model = self.with_attached_rows()
        attachment = model.ensemble.attachment
        if not (attachment and attachment.withheld and model.dataset and model.ensemble.node_count == 1):
            return model
        ensemble, dataset = released(model.ensemble, model.dataset)
        return replace(model, ensemble=ensemble, dataset=dataset)

    def _with_all_labels(self) -> "Model":
        """Until the table is read, the labels that a document left out pass for missing values."""
        is_trimmed = any(feature.trimmed for feature in self.ensemble.features)
        return self._with_rows_if_found() if is_trimmed else self

    def _trained_on(self, training: object, y: object) -> "Model":
        if isinstance(training, tuple) and len(training) == 2:
            return self.attach(*training, training=True)
        is_name = isinstance(y, str) or (isinstance(y, list) and len(y) == self.ensemble.targets)
        if y is not None and not is_name:
            raise SapwoodError("The target is given as values, so give the training rows as a pair: (X, y).")
        return self.attach(training, y, training=True)

    def _training_rows(self) -> Rows:
        training = self._own_dataset().training
        refuse_if(why_not_grow(self.ensemble, training))
        assert training
        return training

    def _scored_dataset(self, X: object, y: object, weight: object) -> Dataset:
        if X is None:
            dataset = self._own_dataset()
            assert self.ensemble.attachment
            require_own_columns(self.ensemble.attachment, y, weight)
        else:
            has_training = self.ensemble.attachment and self.ensemble.attachment.training
            known = self._dataset_if_found() if has_training else None
            dataset = given_rows(self.ensemble, known, X, y, weight)
        if dataset.withheld:
            raise RowsNeeded(WITHHELD)
        if dataset.heldout is None:
            raise RowsNeeded("This model holds no rows out. Give a table of fresh ones.")
        return dataset

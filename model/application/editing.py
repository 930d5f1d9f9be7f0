"""Edits that return another model."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Self

from sapwood.model.application.rows import RowMethods
from sapwood.model.common.errors import SapwoodError, refuse_if
from sapwood.model.common.labels import label_of
from sapwood.model.common.progress import Progress, silent
from sapwood.model.training.growing import apply_split, grow
from sapwood.model.training.ranking import NodeSplits, splits_at
from sapwood.model.tree.attachment import Branches
from sapwood.model.tree.conditions import Condition
from sapwood.model.tree.edits.columns import map_columns, why_not_map_columns
from sapwood.model.tree.edits.core import Place
from sapwood.model.tree.edits.names import name_classes
from sapwood.model.tree.edits.structure import stop_early
from sapwood.model.tree.settings import GrowingLimits


class EditMethods(RowMethods):
    def splits_at(
        self, place: Place, limits: GrowingLimits | None = None, progress: Progress = silent
    ) -> NodeSplits:
        """Each feature's best split of the training rows at a node, by default within the saved limits."""
        model = self.with_attached_rows()
        limits = limits or model.ensemble.settings.growing
        return splits_at(model.ensemble, place, model._training_rows(), limits, progress)

    def split(self, place: Place, condition: Condition) -> Self:
        """With this split at a node, and the tree counted again."""
        model = self._ready_to_grow()
        return model.with_ensemble(apply_split(model.ensemble, place, condition, model._training_rows()))

    def grow(
        self,
        place: Place,
        depth: int,
        leaf_rows: int = 1,
        progress: Progress = silent,
        branches: Branches = "two",
    ) -> Self:
        """With up to `depth` levels of the best splits under each leaf at or below a node."""
        model = self._ready_to_grow()
        return model.with_ensemble(
            grow(model.ensemble, place, model._training_rows(), depth, leaf_rows, progress, branches)
        )

    def with_classes(self, names: Sequence[object]) -> Self:
        """For a model trained on coded labels: the model with their names, in the order of the codes."""
        return self.with_ensemble(name_classes(self.ensemble, list(map(label_of, names))))

    def with_columns(self, mapping: Mapping[str, str]) -> Self:
        """The model for a table that has other names for its columns.

        Parameters
        ----------
        mapping : mapping of str to str
            From the model's name to the table's. The prefix of dummies, such as "plan" for "plan_pro"
            and "plan_free", stands for them all.

        Returns
        -------
        Model
            A copy that goes by the table's names, and keeps them when it is saved.

        Raises
        ------
        SapwoodError
            If the model has no such column, or has tables attached under the present names.

        Examples
        --------
        >>> import sapwood
        >>> from sklearn.tree import DecisionTreeRegressor
        >>> model = sapwood.load(DecisionTreeRegressor().fit([[20], [50]], [5, 7]))
        >>> model.with_columns({"x0": "age"}).input_names
        ['age']
        """
        refuse_if(why_not_map_columns(self.ensemble))
        return self.with_ensemble(map_columns(self.ensemble, mapping))

    def with_transformed_rows(self) -> Self:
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

    def stopped_early(self) -> Self:
        """Without the trees that an XGBoost Booster kept past its early-stopping point."""
        origin = self.ensemble.origin
        if origin and origin.best_trees == len(self.ensemble.trees):
            return self  # a wrapper has stopped there already
        return self.with_ensemble(stop_early(self.ensemble))

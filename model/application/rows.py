"""Attaching rows to a model, and finding them again."""

from dataclasses import replace
from typing import TYPE_CHECKING, Self

import numpy as np

from sapwood.model.analyses.audit import leakage
from sapwood.model.analyses.drift import fit_notices
from sapwood.model.application.base import ModelBase
from sapwood.model.common.errors import RowsNeeded, SapwoodError, refuse_if
from sapwood.model.common.forking import require_table_threads
from sapwood.model.common.progress import Progress, silent
from sapwood.model.compute.prediction import packed_trees
from sapwood.model.tables.attaching import (
    given_rows,
    require_own_columns,
    why_not_keep_rows,
    with_rows,
    with_rows_kept,
)
from sapwood.model.tables.containers import as_table
from sapwood.model.tables.dataset import WITHHELD, Dataset, TableLost, attached_dataset, released, with_table
from sapwood.model.tables.named import (
    free_name,
    has_own_target,
    with_named_rows,
    with_others_of,
    with_others_read,
    without_table,
)
from sapwood.model.tables.rows import Rows, target_names
from sapwood.model.training.growing import why_not_grow
from sapwood.model.training.reopening import with_linked_rows
from sapwood.model.training.search import sorted_orders
from sapwood.model.tree.attachment import HELD_OUT, TRAINING, Source
from sapwood.model.tree.listing import with_needed_labels

if TYPE_CHECKING:
    from sapwood.model.tables.table import Table


class RowMethods(ModelBase):
    def attach(
        self,
        X: object,
        y: object = None,
        *,
        weight: object = None,
        training: bool = False,
        name: str | None = None,
        progress: Progress = silent,
    ) -> Self:
        """The model with rows that later calls use when they are given none.

        Parameters
        ----------
        X, y, weight
            The rows. A saved document finds them again if `X` is a file. Without `y`, the target is the
            model's own column if `X` has it filled in. Otherwise, or with `y=False`, the rows have no
            target, and are attached under `name` or the name of their file.
        training : bool
            Whether they are the rows that trained the model, in place of held-out ones. Trees grow on
            them, and any of them among the held-out rows are left out.
        name : str, optional
            Keep them beside the "training" and "held out" rows under this name, such as "next month",
            in place of any rows that have it.

        Returns
        -------
        Model
        """
        model = self._with_rows_if_found()
        ensemble, known = model.ensemble, model.dataset
        name = " ".join((name or "").split())
        if name.lower() in (TRAINING, HELD_OUT):
            name = name.lower()
        if training and name not in ("", TRAINING):
            raise SapwoodError(f"The training rows are named “{TRAINING}”. Leave the name out.")
        table = as_table(X, ensemble)
        training = training or name == TRAINING
        is_side = training or name == HELD_OUT
        has_target = y is not False and (y is not None or has_own_target(ensemble, table))
        if is_side and y is False:
            raise RowsNeeded("Training and held-out rows need each row's true target.")
        if is_side or (has_target and not name):
            found = with_rows(ensemble, known, table, y, weight, training, progress)
            ensemble, dataset = with_others_of(known, ensemble.attachment, *found)
            return replace(self, ensemble=ensemble, dataset=dataset)
        if known is None and ensemble.attachment and ensemble.attachment.sides:
            self.with_attached_rows()  # raises, since a named table is checked against the training rows
        if y is None and has_target:
            y = list(target_names(ensemble, table, None))
        name = name or free_name(ensemble, table)
        ensemble, dataset = with_named_rows(ensemble, known, name, table, y if has_target else None, weight)
        return replace(self, ensemble=ensemble, dataset=dataset)

    def detach(self, name: str) -> Self:
        """The model without one of its tables.

        Parameters
        ----------
        name : str
            One of `table_names`.

        Returns
        -------
        Model
        """
        ensemble, dataset = without_table(self.ensemble, self.dataset, name)
        return replace(self, ensemble=ensemble, dataset=dataset)._with_rows_if_found()

    @property
    def table_names(self) -> list[str]:
        """The names of the attached rows: "training", "held out", and those given to `attach`."""
        dataset = self._dataset_if_found()
        return list(dataset.named) if dataset else []

    def using(self, name: str) -> Self:
        """The model that takes one of its tables wherever a call gives no rows.

        Parameters
        ----------
        name : str
            One of `table_names`.

        Returns
        -------
        Model
        """
        model = self.with_attached_rows()
        dataset = model._own_dataset()
        dataset.rows_named(name)  # refuses a name that it lacks
        return replace(model, dataset=replace(dataset, chosen=name))

    def with_attached_rows(self, progress: Progress = silent) -> Self:
        """With the tables that its document refers to, read. Raises `TableLost` if one moved or changed."""
        if self.dataset:
            return self
        ensemble, dataset = with_linked_rows(self.ensemble, progress)
        return replace(self, ensemble=ensemble, dataset=with_others_read(ensemble, dataset))

    def with_changed_table(self, table: object, progress: Progress = silent) -> Self:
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

    def with_table_for(self, lost: Source, table: "Table", progress: Progress = silent) -> Self:
        """With a table in the role of one that has moved or changed."""
        at_hand = {**(self.dataset.tables if self.dataset else {}), table.source.digest: table}
        trimmed = with_needed_labels(self.ensemble)  # so that the table's new labels are listed too
        ensemble, dataset = with_linked_rows(with_table(trimmed, lost, table), progress, at_hand)
        return replace(self, ensemble=ensemble, dataset=with_others_read(ensemble, dataset, at_hand=at_hand))

    @property
    def keeps_rows(self) -> bool:
        """Whether its document holds the cells of all its tables."""
        attachment = self.ensemble.attachment
        return bool(attachment and all(source.kept for source in attachment.sources))

    def why_not_keep_rows(self) -> str:
        """Why its document cannot hold the cells of its tables, or ""."""
        return why_not_keep_rows(self.ensemble, self.dataset)

    def keeping_rows(self, keep: bool = True) -> Self:
        """The model whose document holds the cells of its tables, or only links to them."""
        if not (keep or self.ensemble.attachment):
            return self
        model = self.with_attached_rows() if keep else self
        return replace(model, ensemble=with_rows_kept(model.ensemble, model.dataset, keep))

    def prepared(self, progress: Progress = silent) -> Self:
        """With kernels compiled, training rows sorted and held-out rows checked, so that edits never wait."""
        ensemble, dataset = self.ensemble, self._own_dataset()
        packed_trees(ensemble).predict(dataset.any_rows.take(slice(1)).columns)
        if dataset.training and not why_not_grow(ensemble, dataset.training):
            sorted_orders(dataset.training, progress)
        cautions = fit_notices(ensemble, dataset.any_rows)
        if dataset.heldout:
            cautions += leakage.warnings(ensemble, dataset.heldout)
        return replace(self, dataset=replace(dataset, cautions=cautions))

    def _own_dataset(self) -> Dataset:
        if self.ensemble.attachment:
            require_table_threads()
        return self.dataset or with_others_read(self.ensemble, attached_dataset(self.ensemble))

    def _dataset_if_found(self) -> Dataset | None:
        try:
            return self._own_dataset()
        except (RowsNeeded, TableLost):
            return None

    def _with_rows_if_found(self) -> Self:
        try:
            return self.with_attached_rows()
        except (RowsNeeded, TableLost):
            return self

    def _ready_to_grow(self) -> Self:
        """A tree that starts again from its root has seen none of the rows that were withheld."""
        model = self.with_attached_rows()
        attachment = model.ensemble.attachment
        if not (attachment and attachment.withheld and model.dataset and model.ensemble.node_count == 1):
            return model
        ensemble, dataset = released(model.ensemble, model.dataset)
        return replace(model, ensemble=ensemble, dataset=dataset)

    def _with_all_labels(self) -> Self:
        """Until the table is read, the labels that a document left out pass for missing values."""
        is_trimmed = any(feature.trimmed for feature in self.ensemble.features)
        return self._with_rows_if_found() if is_trimmed else self

    def _trained_on(self, training: object, y: object) -> Self:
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
            if dataset.chosen not in ("", HELD_OUT):
                return _as_held_out(dataset)
        else:
            has_training = self.ensemble.attachment and self.ensemble.attachment.training
            known = self._dataset_if_found() if has_training else None
            dataset = given_rows(self.ensemble, known, X, y, weight)
        if dataset.withheld:
            raise RowsNeeded(WITHHELD)
        if dataset.heldout is None:
            raise RowsNeeded("This model holds no rows out. Give a table of fresh ones.")
        return dataset


def _as_held_out(dataset: Dataset) -> Dataset:
    """With the chosen table in the role of the held-out rows."""
    named = dataset.named[dataset.chosen]
    if not named.rows.has_target:
        raise RowsNeeded(f"This needs each row's true target, and “{dataset.chosen}” has none.")
    if dataset.chosen == TRAINING or named.scored is None:
        raise RowsNeeded(f"This needs rows that the model never saw, and “{dataset.chosen}” trained it.")
    return Dataset(dataset.training, named.scored, named.notes)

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
from sapwood.model.tables.rows import Rows
from sapwood.model.training.growing import why_not_grow
from sapwood.model.training.reopening import with_linked_rows
from sapwood.model.training.search import sorted_orders
from sapwood.model.tree.attachment import Source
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
        progress: Progress = silent,
    ) -> Self:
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

    def with_attached_rows(self, progress: Progress = silent) -> Self:
        """With the tables that its document refers to, read. Raises `TableLost` if one moved or changed."""
        if self.dataset:
            return self
        ensemble, dataset = with_linked_rows(self.ensemble, progress)
        return replace(self, ensemble=ensemble, dataset=dataset)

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
        return replace(self, ensemble=ensemble, dataset=dataset)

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
        return self.dataset or attached_dataset(self.ensemble)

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
        else:
            has_training = self.ensemble.attachment and self.ensemble.attachment.training
            known = self._dataset_if_found() if has_training else None
            dataset = given_rows(self.ensemble, known, X, y, weight)
        if dataset.withheld:
            raise RowsNeeded(WITHHELD)
        if dataset.heldout is None:
            raise RowsNeeded("This model holds no rows out. Give a table of fresh ones.")
        return dataset

"""Explaining one row."""

from collections.abc import Mapping
from contextlib import suppress

from sapwood.model.analyses.explanation import Explanation, Source, explain_row
from sapwood.model.application.rows import RowMethods
from sapwood.model.common.errors import SapwoodError
from sapwood.model.tables.containers import as_table
from sapwood.model.tables.dataset import Dataset
from sapwood.model.tables.finding import NoSuchRow, find_row


class SingleRowMethods(RowMethods):
    def explain_row(
        self,
        row: int | str | None = None,
        changes: Mapping[str, object] | None = None,
        tree: int = 0,
        *,
        X: object = None,
        output: int | str | None = None,
    ) -> Explanation:
        """Why one row gets its prediction, and what it would get with other values.

        Parameters
        ----------
        row : int or str, optional
            Its number as its spreadsheet shows it, or its position from 1 in a frame or an array. Text is
            an identifier, such as "7590-VHVEG". Without it, `X` is one row or `changes` gives the row.
        changes : mapping, optional
            Values to put in place of the row's own, by column. None is a missing value.
        tree : int, default 0
            The tree whose path is traced.
        X : optional
            The rows to look in, which need no target. By default the attached ones: see `using`.
        output : int or str, optional
            The class or target to explain, by position or by name. By default the event class, or among
            many classes the predicted one.

        Returns
        -------
        Explanation
            `prediction`, and the SHAP `values` of the columns in `names`. `sapwood.plot` draws its waterfall.
        """
        self._tree(tree)
        model = self._with_all_labels()
        ensemble, source = model.ensemble, None
        if X is not None:
            from sapwood.model.analyses.predictions.matching import matched  # it loads polars

            attachment = ensemble.attachment
            others = [name for name in (*attachment.targets, attachment.weight) if name] if attachment else []
            ensemble, inputs = matched(ensemble, as_table(X, ensemble), others)
            if row is None and inputs.count != 1:
                raise SapwoodError(f"There are {inputs.count:,} rows. Give the number or identifier of one.")
            source = inputs, 0 if row is None else find_row(inputs, row)
        elif row is not None:
            source = _attached_row(model._own_dataset(), row)
        return explain_row(ensemble, tree, changes or {}, source, output)


def _attached_row(dataset: Dataset, row: int | str) -> Source:
    """A number is of the usual table. An identifier that it lacks may be in another."""
    usual = dataset.any_rows.inputs
    try:
        return usual, find_row(usual, row)
    except NoSuchRow:
        if isinstance(row, str) and not dataset.chosen:
            for each in dataset.named.values():
                with suppress(NoSuchRow):
                    return each.rows.inputs, find_row(each.rows.inputs, row)
        raise

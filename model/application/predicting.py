"""Giving the user's rows back with predictions."""

import os
import warnings
from collections.abc import Iterable
from numbers import Integral
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, NamedTuple

from sapwood.model.analyses.predictions.reasons import why_no_reasons
from sapwood.model.application.saving import FileMethods
from sapwood.model.common.errors import SapwoodError, refuse_if
from sapwood.model.common.files import protect, replacing
from sapwood.model.common.forking import require_table_threads
from sapwood.model.common.notices import Notice, SapwoodWarning
from sapwood.model.common.progress import Progress, part, silent
from sapwood.model.compute.prediction import why_not_predict, why_not_score
from sapwood.model.tree.attachment import Reading

if TYPE_CHECKING:
    import polars as pl

    from sapwood.model.analyses.predictions.scoring import Scoring

TABLE_SUFFIXES = ("xlsx", "csv", "parquet")


class Written(NamedTuple):
    rows: int  # that got a prediction
    notes: tuple[str, ...]


def pressing(notes: Iterable[str]) -> list[Notice]:
    """The notices that are more than background."""
    return [note for note in notes if isinstance(note, Notice) and type(note) is not Notice]


def _warn(notes: Iterable[str]) -> None:
    for notice in pressing(notes):
        warnings.warn(SapwoodWarning(notice), stacklevel=3)


class PredictMethods(FileMethods):
    def why_not_predict(self) -> str:
        """Why `predict` cannot work for this model, or ""."""
        return why_not_predict(self.ensemble) or why_not_score(self.ensemble)

    def predict(self, X: object, reasons: int = 0, *, progress: Progress = silent) -> "pl.DataFrame":
        """The rows as they were given, with the model's predictions after their columns.

        Parameters
        ----------
        X
            The rows. They need no target, and only the columns that splits use.
        reasons : int, default 0
            How many columns to name for each row: those whose SHAP values push it most towards the event
            class, or among many classes the predicted one. For a number, the largest in either direction.

        Returns
        -------
        polars.DataFrame
            `sapwood_prediction`; `sapwood_probability` of the event class, or among many classes a
            `sapwood_probability_CLASS` for each; for one tree `sapwood_leaf` and `sapwood_leaf_name`;
            and `sapwood_reason_1`, `sapwood_reason_1_size` and so on.

        Warns
        -----
        SapwoodWarning
            For rows that do not fit the model, such as those with labels that it never saw.
        """
        scoring = self._scoring(X, reasons, None, part(progress, 0, 0.2))
        import polars as pl

        sheet = scoring.sheet(part(progress, 0.2, 1))
        frame = pl.concat(list(sheet.parts))
        frame.columns = sheet.names
        _warn(scoring.notes)
        return frame

    def write_predictions(
        self,
        X: object,
        path: str | os.PathLike[str],
        reasons: int = 0,
        *,
        reading: Reading | None = None,
        warn: bool = True,
        progress: Progress = silent,
    ) -> Written:
        """Write what `predict` gives. A CSV or Parquet file of any length passes through in bounded memory.

        Parameters
        ----------
        X, reasons
            As for `predict`.
        path : path
            Ending in .csv, .xlsx or .parquet. It appears only once it is whole, and is never an input.
        reading : Reading, optional
            How to read `X`, if it is a file. By default, as the model's own table was read.
        warn : bool, default True
            Whether notices about the rows are also given as warnings.

        Returns
        -------
        Written
            With `rows`, the number that got a prediction, and `notes`.
        """
        target = Path(path).expanduser()
        suffix = target.suffix.lower().lstrip(".")
        if suffix not in TABLE_SUFFIXES:
            raise SapwoodError("Predictions are written as a table. End the name in .csv, .xlsx or .parquet.")
        self.protect_inputs(target)
        protect(target, self.path, Path(X).expanduser() if isinstance(X, str | os.PathLike) else None)
        middle = 0.05 if suffix == "xlsx" else 0.3
        scoring = self._scoring(X, reasons, reading, part(progress, 0, middle))
        _write(scoring, target, suffix, part(progress, middle, 1))
        if warn:
            _warn(scoring.notes)
        return Written(scoring.scored, scoring.notes)

    def _scoring(self, X: object, reasons: int, reading: Reading | None, progress: Progress) -> "Scoring":
        refuse_if(self.why_not_predict())
        if not isinstance(reasons, Integral) or reasons < 0:
            raise SapwoodError("The number of reasons must be a whole number, 0 or more.")
        if reasons:
            refuse_if(why_no_reasons(self.ensemble))
        require_table_threads()
        from sapwood.model.analyses.predictions.scoring import Scoring
        from sapwood.model.tables.passing.sources import source_of

        ensemble = self._with_all_labels().ensemble
        return Scoring(ensemble, source_of(X, ensemble, reading, progress), reasons)


def _write(scoring: "Scoring", target: Path, suffix: str, progress: Progress) -> None:
    from sapwood.model.tables.passing.workbook import write_workbook
    from sapwood.model.tables.passing.writing import write_csv, write_parquet

    furthest = 0.0

    def onward(done: float) -> None:
        """Predicting runs ahead of writing, and both report."""
        nonlocal furthest
        furthest = max(furthest, done)
        progress(furthest)

    sheet = scoring.sheet(onward)
    # Beside the target, since the system's temporary folder may be in memory or open to others.
    folder = target.resolve().parent
    with replacing(target) as stream, TemporaryDirectory(prefix=".sapwood-", dir=folder) as scratch:
        if suffix == "xlsx":
            write_workbook(sheet, stream, Path(scratch), onward)
        elif suffix == "parquet":
            write_parquet(sheet, stream, Path(scratch))
        else:
            write_csv(sheet, stream)
        onward(1)  # the last chance to cancel

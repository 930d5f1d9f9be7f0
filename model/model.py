"""What the window, the command line and scripts all work through."""

import os
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from sapwood.model.analyses.audit import leakage
from sapwood.model.analyses.audit.audit import Audit, audit
from sapwood.model.analyses.importance.attribution import Options, attribute
from sapwood.model.analyses.importance.heldout import heldout_mdi
from sapwood.model.analyses.importance.methods import default_method, method_named, why_not_method
from sapwood.model.analyses.importance.permutation import REPEATS, permutation_importance
from sapwood.model.analyses.importance.result import Importance
from sapwood.model.analyses.importance.shap import Shap, shap_importance, shap_values
from sapwood.model.analyses.refit import Refit, refit_without
from sapwood.model.common.arrays import Floats
from sapwood.model.common.errors import refuse_if
from sapwood.model.common.files import protect, write_file
from sapwood.model.common.labels import label_of
from sapwood.model.common.parallel import runs
from sapwood.model.common.progress import Progress, silent
from sapwood.model.compute.prediction import packed_trees
from sapwood.model.formats.document import document_bytes
from sapwood.model.formats.document.paths import relative_to
from sapwood.model.tables.dataset import attached_dataset, rows_to_score
from sapwood.model.tables.inputs import match_inputs
from sapwood.model.tree.edits.figures import set_criterion
from sapwood.model.tree.edits.names import name_classes
from sapwood.model.tree.edits.structure import stop_early
from sapwood.model.tree.ensemble import Criterion, Ensemble


@dataclass(frozen=True, eq=False, repr=False)
class Model:
    """A tree or an ensemble.

    `X` is an array, a pandas or polars frame, or the path of a table. `y` and `weight` are values, or
    names of columns of `X`. Without `X`, a model that links to a table uses its held-out rows.
    """

    ensemble: Ensemble
    path: Path | None = None  # the document that it came from; never another library's file
    imported_from: Path | None = None

    def __repr__(self) -> str:
        return f"<sapwood.Model: {len(self.ensemble.trees)} trees, {len(self.ensemble.features)} features>"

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
        return list(self.ensemble.classes)

    def predict_raw(self, X: object) -> Floats:
        """(rows, outputs): class shares, values, or a booster's margin."""
        packed, inputs = packed_trees(self.ensemble), match_inputs(self.ensemble, X)
        return np.concatenate(
            [packed.predict(inputs.encode(run)) for run in runs(inputs.count, inputs.chunk_rows)]
        )

    def shap(self, X: object, *, progress: Progress = silent) -> Shap:
        """Exact path-dependent SHAP values of the raw prediction."""
        refuse_if(why_not_method(self.ensemble, "shap"))
        return shap_values(self.ensemble, match_inputs(self.ensemble, X), progress=progress)

    def importance(
        self,
        method: str | None = None,
        X: object = None,
        y: object = None,
        *,
        criterion: Criterion | None = None,
        convention: str = "library",
        output: int | None = None,
        merge_one_hot: bool = False,
        weight: object = None,
        repeats: int = REPEATS,
        seed: int = 0,
        metric: str | None = None,
        groups: Mapping[str, Sequence[str]] | None = None,
        progress: Progress = silent,
    ) -> Importance:
        """By the model's own method, unless another is named. docs/api.md lists the options."""
        ensemble = set_criterion(self.ensemble, criterion) if criterion else self.ensemble
        chosen, options = (
            method_named(method or default_method(ensemble)),
            Options(convention, output, merge_one_hot),
        )
        options.check(ensemble)
        if not chosen.needs_rows:
            return attribute(ensemble, chosen.key, options).importance
        refuse_if(why_not_method(ensemble, chosen.key))
        if chosen.key == "shap" and X is not None:
            inputs = match_inputs(
                ensemble,
                X,
                [y]
                if isinstance(y, str)
                else y
                if isinstance(y, list) and len(y) <= ensemble.targets
                else (),
            )
            return shap_importance(ensemble, inputs, None, options, progress)
        rows, notes = rows_to_score(ensemble, X, y, weight)
        if chosen.key == "shap":
            return shap_importance(ensemble, rows.inputs, rows.index, options, progress)
        if chosen.key == "heldout_mdi":
            result = heldout_mdi(ensemble, rows, options, progress).importance
        else:
            result = permutation_importance(ensemble, rows, repeats, seed, metric, groups, progress)
        return replace(result, notes=(*result.notes, *notes, *leakage.warnings(ensemble, rows)))

    def audit(
        self,
        X: object = None,
        y: object = None,
        *,
        weight: object = None,
        repeats: int = REPEATS,
        seed: int = 0,
        metric: str | None = None,
        surely_held_out: bool = False,
        progress: Progress = silent,
    ) -> Audit:
        """A verdict for each input column, from rows that the model was not trained on."""
        refuse_if(why_not_method(self.ensemble, "permutation"))
        rows, notes = rows_to_score(self.ensemble, X, y, weight)
        return audit(self.ensemble, rows, seed, metric, repeats, notes, progress, surely_held_out)

    def refit_without(self, columns: Collection[str], *, progress: Progress = silent) -> Refit:
        """Train a model that Sapwood trained again, without these columns."""
        return refit_without(
            self.ensemble,
            attached_dataset(self.ensemble),
            [columns] if isinstance(columns, str) else columns,
            progress,
        )

    def with_classes(self, names: Sequence[object]) -> "Model":
        """For a model trained on coded labels: their names, in the order of the codes."""
        return replace(self, ensemble=name_classes(self.ensemble, list(map(label_of, names))))

    def stopped_early(self) -> "Model":
        """Without the trees that XGBoost kept past its early-stopping point."""
        return replace(self, ensemble=stop_early(self.ensemble))

    def protect_inputs(self, output: Path) -> None:
        """Refuse to write over the file that the model was imported from, or a table that it links to."""
        attachment = self.ensemble.attachment
        tables = (
            [source.path for source in (attachment.training, attachment.heldout) if source]
            if attachment
            else []
        )
        protect(output, self.imported_from, *tables)

    def save(self, path: str | os.PathLike[str], progress: Progress = silent) -> None:
        """Write a `.sapwood` document."""
        target = Path(path).expanduser()
        self.protect_inputs(target)
        write_file(target, document_bytes(relative_to(self.ensemble, target.resolve().parent), progress))

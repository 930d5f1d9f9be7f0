"""What the window, the command line and scripts all work through."""

import os
from dataclasses import dataclass
from pathlib import Path

from sapwood.model.document import document_bytes
from sapwood.model.edits.figures import set_criterion
from sapwood.model.ensemble import Criterion, Ensemble
from sapwood.model.files import write_file
from sapwood.model.importance.attribution import Options, attribute
from sapwood.model.importance.methods import default_method, method_named
from sapwood.model.importance.result import Importance
from sapwood.model.progress import Progress, silent


@dataclass(frozen=True, eq=False, repr=False)
class Model:
    ensemble: Ensemble
    path: Path | None = None  # the document that it came from; never another library's file

    def __repr__(self) -> str:
        return f"<sapwood.Model: {len(self.ensemble.trees)} trees, {len(self.ensemble.features)} features>"

    @property
    def feature_names(self) -> list[str]:
        return self.ensemble.feature_names

    @property
    def input_names(self) -> list[str]:
        return self.ensemble.input_names

    def importance(
        self, method: str | None = None, *, criterion: Criterion | None = None, convention: str = "library"
    ) -> Importance:
        ensemble = set_criterion(self.ensemble, criterion) if criterion else self.ensemble
        return attribute(
            ensemble, method_named(method or default_method(ensemble)).key, Options(convention)
        ).importance

    def save(self, path: str | os.PathLike[str], progress: Progress = silent) -> None:
        write_file(Path(path), document_bytes(self.ensemble, progress))

"""What a model is made of."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from sapwood.model.common.errors import SapwoodError
from sapwood.model.common.numerals import counted
from sapwood.model.tables.dataset import Dataset
from sapwood.model.tables.gaps import with_missing_noted
from sapwood.model.tables.naming import with_hashes_named
from sapwood.model.tree.ensemble import Ensemble
from sapwood.model.tree.listing import with_labels_of
from sapwood.model.tree.tree import Tree

if TYPE_CHECKING:
    pass


@dataclass(frozen=True, eq=False, repr=False)
class ModelBase:
    ensemble: Ensemble
    path: Path | None = None  # the document that it came from; never another library's file
    imported_from: Path | None = None
    dataset: Dataset | None = None  # the attached rows, once they have been read
    file_digest: str = ""  # of the document at `path`, as it was read

    def __repr__(self) -> str:
        trees, features = len(self.ensemble.trees), len(self.ensemble.column_features)
        return f"<sapwood.Model: {counted(trees, 'tree')}, {counted(features, 'feature')}>"

    def __reduce__(self) -> tuple[Any, ...]:
        """A copy for another process reads its rows again."""
        return type(self), (self.ensemble, self.path, self.imported_from, None, self.file_digest)

    @property
    def feature_names(self) -> list[str]:
        """The columns that the trees split on."""
        return [feature.name for feature in self.ensemble.column_features]

    @property
    def input_names(self) -> list[str]:
        """The columns of `X`, which differ from the features for a pipeline."""
        return self.ensemble.input_names

    @property
    def classes(self) -> list[str]:
        """The class labels, as text. Empty for regression."""
        return list(self.ensemble.classes)

    def with_ensemble(self, ensemble: Ensemble) -> Self:
        """After an edit. The rows stay for as long as the attachment does."""
        keeps_rows = ensemble.attachment is self.ensemble.attachment
        if not (keeps_rows and self.dataset):
            return replace(self, ensemble=ensemble, dataset=None)
        return replace(self, ensemble=ensemble).with_dataset(self.dataset)

    def with_dataset(self, dataset: Dataset) -> Self:
        """With its own rows, which were read in the background and may bring labels back."""
        ensemble = with_labels_of(self.ensemble, dataset.any_rows.inputs.features)
        ensemble = with_missing_noted(ensemble, dataset.training, dataset.heldout)
        others = (named.rows for named in dataset.others.values())
        ensemble = with_hashes_named(ensemble, dataset.training, dataset.heldout, *others)
        return replace(self, ensemble=ensemble, dataset=dataset)

    def _tree(self, position: int) -> Tree:
        if position not in range(len(self.ensemble.trees)):
            raise SapwoodError(f"The trees are numbered 0 to {len(self.ensemble.trees) - 1:,}.")
        return self.ensemble.trees[position]

"""Giving a saved model its rows back, and counting it again if they have changed."""

from collections.abc import Mapping
from dataclasses import replace
from typing import TYPE_CHECKING

from sapwood.model.common.progress import Progress, part, silent
from sapwood.model.tables.dataset import Dataset, linked_tables, settled
from sapwood.model.tables.labelling import with_all_labels
from sapwood.model.training.growing import recounted, why_not_grow
from sapwood.model.tree.ensemble import Ensemble
from sapwood.model.tree.validation import validate

if TYPE_CHECKING:
    from sapwood.model.tables.table import Table


def with_linked_rows(
    ensemble: Ensemble, progress: Progress = silent, at_hand: Mapping[str, "Table"] | None = None
) -> tuple[Ensemble, Dataset]:
    attachment = ensemble.attachment
    tables = linked_tables(attachment, part(progress, 0, 0.6), at_hand)
    assert attachment
    if attachment.recipe and attachment.training and (training := tables.get(attachment.training.digest)):
        ensemble = with_all_labels(ensemble, training.read_as(attachment.reading))
    ensemble, dataset = settled(ensemble, tables, part(progress, 0.6, 1))
    assert ensemble.attachment
    if not attachment.changed:
        return ensemble, dataset
    ensemble = replace(ensemble, attachment=replace(ensemble.attachment, changed=False))
    if (
        dataset.training
        and _has_its_counts_from_rows(ensemble)
        and not why_not_grow(ensemble, dataset.training)
    ):
        ensemble = validate(recounted(ensemble, 0, dataset.training))
    return ensemble, dataset


def _has_its_counts_from_rows(ensemble: Ensemble) -> bool:
    """A forest's trees count their own resamples, and an imported tree the rows that its library saw."""
    origin = ensemble.origin
    return len(ensemble.trees) == 1 and bool(
        origin and (origin.library == "Sapwood" or origin.recounted_from)
    )

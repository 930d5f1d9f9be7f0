"""Getting rows ready for the window, so that the interface thread never waits for a compiler or a sort."""

from dataclasses import replace

from sapwood.gui.state.document import Document
from sapwood.model.analyses.audit import leakage
from sapwood.model.common.progress import Progress
from sapwood.model.compute.prediction import packed_trees
from sapwood.model.tables.dataset import Dataset
from sapwood.model.training.growing import why_not_grow
from sapwood.model.training.search import sorted_orders
from sapwood.model.tree.ensemble import Ensemble


def prepared(ensemble: Ensemble, dataset: Dataset, progress: Progress) -> Dataset:
    """The dataset, with a note if its held-out rows are really training rows."""
    packed_trees(ensemble).predict(dataset.any_rows.take(slice(1)).columns)
    if dataset.training and not why_not_grow(ensemble, dataset.training):
        sorted_orders(dataset.training, progress)
    warnings = leakage.warnings(ensemble, dataset.heldout) if dataset.heldout else ()
    return replace(dataset, notes=(*warnings, *dataset.notes))


def attach_to(document: Document, ensemble: Ensemble, dataset: Dataset) -> None:
    """Give the open model, as it is by now, the link that `ensemble` was given."""
    document.supply(ensemble.attachment, dataset)
    origin = document.ensemble.origin or ensemble.origin
    document.edit("Attach table", replace(document.ensemble, attachment=ensemble.attachment, origin=origin))

"""Getting rows ready for the window, so that the interface thread never waits for a compiler or a sort."""

from dataclasses import replace

from sapwood.gui.session import Session
from sapwood.model.data.dataset import Dataset
from sapwood.model.data.forest import forest_of
from sapwood.model.data.growing import why_not_grow
from sapwood.model.data.search import sorted_orders
from sapwood.model.ensemble import Ensemble
from sapwood.model.importance import leakage
from sapwood.model.progress import Progress


def prepared(ensemble: Ensemble, dataset: Dataset, progress: Progress) -> Dataset:
    """The dataset, with a note if its held-out rows are really training rows."""
    forest_of(ensemble).predict(dataset.any_rows.take(slice(1)).columns)
    if dataset.training and not why_not_grow(ensemble, dataset.training):
        sorted_orders(dataset.training, progress)
    warnings = leakage.warnings(ensemble, dataset.heldout) if dataset.heldout else ()
    return replace(dataset, notes=(*warnings, *dataset.notes))


def attach_to(session: Session, ensemble: Ensemble, dataset: Dataset) -> None:
    """Give the open model, as it is by now, the link that `ensemble` was given."""
    session.supply(ensemble.data, dataset)
    session.edit(
        "Attach table",
        replace(session.ensemble, data=ensemble.data, origin=session.ensemble.origin or ensemble.origin),
    )

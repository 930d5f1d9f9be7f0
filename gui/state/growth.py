"""Edits that are worked out from training rows, off the interface thread."""

from collections.abc import Callable

from sapwood.gui.state.session import Session
from sapwood.model.analyses.pruning import weakest_split
from sapwood.model.common.progress import Progress
from sapwood.model.tables.rows import Rows
from sapwood.model.training.growing import apply_split, grow, why_not_grow
from sapwood.model.training.search import Split
from sapwood.model.tree.edits.core import Place
from sapwood.model.tree.edits.structure import prune
from sapwood.model.tree.ensemble import Ensemble

_PATIENCE = 0.03


class Growth:
    def __init__(self, session: Session) -> None:
        self._session = session

    def why_not(self) -> str:
        return why_not_grow(self._session.ensemble, self._session.training)

    def why_no_splits(self) -> str:
        return "" if len(self._session.tree) > 1 else "This tree has no splits."

    def grow(self, depth: int, least_rows: int = 1, failed: Callable[[str], object] | None = None) -> None:
        text = "Split" if depth == 1 else "Grow"
        self._edit(
            text,
            "Growing",
            lambda ensemble, place, rows, progress: grow(ensemble, place, rows, depth, least_rows, progress),
            failed,
        )

    def split(self, split: Split, failed: Callable[[str], object] | None = None) -> None:
        self._edit(
            "Split", "", lambda ensemble, place, rows, _: apply_split(ensemble, place, split, rows), failed
        )

    def prune_weakest(self) -> None:
        session = self._session
        place = Place(session.tree_index, weakest_split(session.ensemble, session.tree))
        session.edit("Prune the weakest split", prune(session.ensemble, place), place)

    @property
    def busy(self) -> bool:
        return self._session.jobs.is_running("grow")

    def finish(self) -> None:
        self._session.jobs.finish("grow")

    def _edit(
        self,
        text: str,
        label: str,
        work: Callable[[Ensemble, Place, Rows, Progress], Ensemble],
        failed: Callable[[str], object] | None,
    ) -> None:
        session = self._session
        ensemble, place, rows = session.ensemble, session.place, session.training
        index = session.tree_index

        def done(edited: Ensemble) -> None:
            if session.ensemble is ensemble:
                session.edit(text, edited)
                if len(edited.trees[index]) < len(ensemble.trees[index]):
                    session.said.emit("That replaced the branches below. Undo brings them back.")
            else:
                session.said.emit("The tree was edited meanwhile, so that result was dropped.")

        if place and rows:
            session.jobs.start(
                "grow", label, lambda progress: work(ensemble, place, rows, progress), done, failed, _PATIENCE
            )

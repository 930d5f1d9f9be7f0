"""Edits that are worked out from training rows, off the interface thread."""

from collections.abc import Callable
from functools import partial

from sapwood.gui.state.workspace import Workspace
from sapwood.model.analyses.pruning import weakest_split
from sapwood.model.common.progress import Progress
from sapwood.model.model import Model
from sapwood.model.training.growing import why_not_grow
from sapwood.model.tree.conditions import Condition
from sapwood.model.tree.edits.core import Place
from sapwood.model.tree.edits.structure import prune
from sapwood.model.tree.settings import GrowingLimits

GROWING_JOB = "grow"
_PATIENCE = 0.03


class Growth:
    def __init__(self, workspace: Workspace) -> None:
        self._document = workspace.document
        self._selection = workspace.selection
        self._jobs = workspace.jobs
        self._messages = workspace.messages
        self._view_options = workspace.view_options

    @property
    def limits(self) -> GrowingLimits:
        return self._view_options.settings.growing

    def why_not(self) -> str:
        return why_not_grow(self._document.ensemble, self._document.training)

    def why_no_splits(self) -> str:
        return "" if len(self._selection.tree) > 1 else "This tree has no splits."

    def grow(self, depth: int, failed: Callable[[Exception], object] | None = None) -> None:
        limits = self.limits
        text = "Split" if depth == 1 else "Grow"
        self._edit(
            text,
            "Growing",
            lambda model, place, progress: model.grow(
                place, depth, limits.leaf_rows, progress, limits.branches
            ),
            failed,
        )

    def split(self, condition: Condition, failed: Callable[[Exception], object] | None = None) -> None:
        self._edit(
            "Split",
            "",
            lambda model, place, _: model.split(place, condition),
            failed,
        )

    def prune_weakest(self) -> None:
        place = Place(
            self._selection.tree_index, weakest_split(self._document.ensemble, self._selection.tree)
        )
        self._document.edit("Prune the weakest split", prune(self._document.ensemble, place), place)

    @property
    def busy(self) -> bool:
        return self._jobs.is_running(GROWING_JOB)

    def finish(self) -> None:
        self._jobs.finish(GROWING_JOB)

    def _edit(
        self,
        text: str,
        label: str,
        work: Callable[[Model, Place, Progress], Model],
        failed: Callable[[Exception], object] | None,
    ) -> None:
        model = self._document.model
        place = self._selection.place
        if place is None or self.why_not():
            return

        def done(edited: Model) -> None:
            if self._document.ensemble is not model.ensemble:
                self._messages.say("The tree was edited meanwhile, so that result was dropped.")
                return
            self._document.edit(text, edited)
            if len(edited.ensemble.trees[place.tree]) < len(model.ensemble.trees[place.tree]):
                self._messages.say("That replaced the branches below. Undo brings them back.")

        self._jobs.start(GROWING_JOB, label, partial(work, model, place), done, failed, _PATIENCE)

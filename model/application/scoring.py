"""Judging a model on its tables, and choosing the size of a tree."""

from dataclasses import replace
from typing import Self

from sapwood.model.analyses.audit import leakage
from sapwood.model.analyses.cross_validation import fold_scores
from sapwood.model.analyses.pruning import PruningPath, pruning_path
from sapwood.model.analyses.scores import Headline, headline
from sapwood.model.analyses.scoring.score import Score, Scores, Scoring
from sapwood.model.analyses.scoring.segments import Segments, segments_of, why_no_segments
from sapwood.model.application.analysing import AnalysisMethods
from sapwood.model.common.errors import RowsNeeded, SapwoodError, quoted, refuse_if
from sapwood.model.common.labels import label_key, label_of
from sapwood.model.common.notices import Caution, EncodingAssumed, Notice, cautions
from sapwood.model.common.progress import Progress, part, silent
from sapwood.model.tables.dataset import Dataset
from sapwood.model.tables.rows import Rows
from sapwood.model.tree.attachment import HELD_OUT, TRAINING
from sapwood.model.tree.edits.core import Place
from sapwood.model.tree.edits.names import choose_cutoff, choose_event_class, name_leaf, rename_class

_NO_TARGET = "No attached table has a target, so there is nothing to score."
_FLATTERS = Caution("These rows trained the model, so their score flatters it.")


class ScoreMethods(AnalysisMethods):
    def score(
        self, X: object = None, y: object = None, *, weight: object = None, progress: Progress = silent
    ) -> Score:
        """How well the model predicts some rows.

        Parameters
        ----------
        X, y, weight
            Rows that the model was not trained on. Any that are known to have trained it are left out.

        Returns
        -------
        Score
            With `metrics`, the curves in `rankings`, and `confusion()`.
        """
        if X is not None:
            return self.run(Scoring("these rows"), X, y, weight, progress)
        dataset = self._own_dataset()
        if dataset.chosen == TRAINING:
            refuse_if(Scoring.why_not(self.ensemble))
            return (
                Scoring(TRAINING)
                .run(self.ensemble, dataset.training, progress)
                .with_notes(_FLATTERS, *self.ensemble.notices)
            )
        name = dataset.chosen or next((each for each in _scored(dataset) if each != TRAINING), HELD_OUT)
        model = self if name == HELD_OUT else self.using(name)
        return model.run(Scoring(name), None, y, weight, progress)

    def scores(self, progress: Progress = silent) -> Scores:
        """The scores on all attached tables that have a target, side by side.

        Returns
        -------
        Scores
        """
        model = self.with_attached_rows()
        refuse_if(Scoring.why_not(model.ensemble))
        dataset = model._own_dataset()
        if not (tables := _scored(dataset)):
            raise RowsNeeded(_NO_TARGET)
        found = [
            Scoring(name).run(model.ensemble, rows, part(progress, k / len(tables), (k + 1) / len(tables)))
            for k, (name, rows) in enumerate(tables.items())
        ]
        own = [Caution(f"{each.name}: {note}") for each in found for note in each.notes]
        for name, rows in tables.items():
            leaks = () if name == TRAINING else leakage.warnings(model.ensemble, rows)
            own += [leak if name == HELD_OUT else Caution(f"{name}: {leak}") for leak in leaks]
        bare = [name for name, each in dataset.named.items() if not each.rows.has_target]
        unscored = [Notice(f"Not scored, for want of a target: {quoted(bare)}.")] if bare else []
        return Scores(
            tuple(found),
            tuple(dict.fromkeys((*self.ensemble.notices, *_cautions_of(dataset), *own, *unscored))),
        )

    def segments(self, event: object = None) -> Segments:
        """The leaves of a single tree, with their figures on every attached table.

        Parameters
        ----------
        event : class label, optional
            Whose rate to give. By default the event class, or the rarest of many.

        Returns
        -------
        Segments
            With `psi`, which tells how far each table's shares are from the first table's.
        """
        refuse_if(why_no_segments(self.ensemble))
        model = self.with_attached_rows()
        dataset = model._own_dataset()
        tables = {name: each.scored or each.rows for name, each in dataset.named.items()}
        position = None if event is None else self._class_position(event)
        return segments_of(model.ensemble, tables, position).with_notes(
            *self.ensemble.notices, *_cautions_of(dataset)
        )

    def headlines(self, progress: Progress = silent) -> list[Headline]:
        """AUC or R² on each table that has a target, the training rows last."""
        tables = _headline_order(self._own_dataset())
        return [
            headline(self.ensemble, rows, name, part(progress, k / len(tables), (k + 1) / len(tables)))
            for k, (name, rows) in enumerate(tables)
        ]

    def headline(self, progress: Progress = silent) -> Headline:
        """AUC or R² on the held-out rows, or without any on other rows that have a target."""
        name, rows = _headline_order(self._own_dataset())[0]
        return headline(self.ensemble, rows, name, progress)

    def pruning_path(
        self, tree: int = 0, *, cross_validate: bool = False, progress: Progress = silent
    ) -> PruningPath:
        """The AUC or R² of one tree at each size that cost-complexity pruning gives it.

        Parameters
        ----------
        tree : int
            Its position, counting from 0.
        cross_validate : bool
            Also score each size in five folds of the training rows, which gives `validated` and `best`.

        Returns
        -------
        PruningPath
            `leaves`, `costs`, `training` and `heldout` have a value for each size, the root alone first.
        """
        model = self.with_attached_rows()
        training = model._training_rows()
        path = pruning_path(model.ensemble, model._tree(tree), training, model._own_dataset().heldout)
        if not cross_validate:
            return path
        return replace(path, folds=fold_scores(model.ensemble, path, training, progress))

    def pruned(self, progress: Progress = silent) -> Self:
        """The single tree, pruned to the size that cross-validation on its training rows finds best.

        The held-out rows play no part, so their score stays a fair one.

        Returns
        -------
        Model
        """
        if len(self.ensemble.trees) > 1:
            raise SapwoodError("Only a model of one tree can be pruned to its best size.")
        model = self.with_attached_rows()
        if model.ensemble.node_count == 1:
            return model
        path = model.pruning_path(cross_validate=True, progress=progress)
        assert path.best is not None
        return model.with_ensemble(model.ensemble.with_tree(0, path.at(path.best)))

    def with_event(self, label: object) -> Self:
        """The model with one of its two classes as the event, whose rate and probability are reported.

        Parameters
        ----------
        label : class label

        Returns
        -------
        Model
        """
        return self.with_ensemble(choose_event_class(self.ensemble, self._class_position(label)))

    def with_cutoff(self, probability: float) -> Self:
        """The model that predicts its event class above a probability, in scores, predictions, rules and SQL.

        Parameters
        ----------
        probability : float
            From 0 to 1. Without a cut-off, the likelier of the two classes is predicted.

        Returns
        -------
        Model
        """
        return self.with_ensemble(choose_cutoff(self.ensemble, probability))

    def with_class_name(self, label: object, name: str) -> Self:
        """The model with a class shown under another name. Tables still spell it as they did.

        Parameters
        ----------
        label : class label
        name : str

        Returns
        -------
        Model
        """
        return self.with_ensemble(rename_class(self.ensemble, self._class_position(label), name))

    def with_leaf_name(self, leaf: int, name: str, tree: int = 0) -> Self:
        """The model with a name on one leaf.

        Parameters
        ----------
        leaf : int
            Its number, counting from 1 as rules and segments do.
        name : str
            An empty one removes the name.
        tree : int
            The position of the tree, counting from 0.

        Returns
        -------
        Model
        """
        leaves = self._tree(tree).shape.leaves
        if leaf not in range(1, len(leaves) + 1):
            raise SapwoodError(f"The leaves are numbered 1 to {len(leaves):,}.")
        return self.with_ensemble(name_leaf(self.ensemble, Place(tree, int(leaves[leaf - 1])), name))

    def _class_position(self, label: object) -> int:
        """By its name, or as tables spell it."""
        origin = self.ensemble.origin
        for any_case in (False, True):
            for names in (self.ensemble.classes, origin.class_labels if origin else ()):
                keys = [label_key(name, any_case=any_case) for name in names]
                if (key := label_key(label_of(label), any_case=any_case)) in keys:
                    return keys.index(key)
        known = f"Its classes are {quoted(self.classes, 12)}." if self.classes else "It predicts a number."
        raise SapwoodError(f"The model has no class “{label_of(label)}”. {known}")


def _scored(dataset: Dataset) -> dict[str, Rows]:
    return {name: each.scored for name, each in dataset.named.items() if each.scored}


def _headline_order(dataset: Dataset) -> list[tuple[str, Rows]]:
    if not (tables := _scored(dataset)):
        raise RowsNeeded(_NO_TARGET)
    return sorted(tables.items(), key=lambda pair: pair[0] == TRAINING)


def _of_table(name: str, note: Caution) -> Caution:
    return note if isinstance(note, EncodingAssumed) else Caution(f"{name}: {note}")  # that names its file


def _cautions_of(dataset: Dataset) -> list[Caution]:
    named = [_of_table(name, note) for name, each in dataset.others.items() for note in cautions(each.notes)]
    return [*cautions((*dataset.cautions, *dataset.notes)), *dataset.lost.values(), *named]

"""What can be typed on a node, and the edit that each text stands for. No widgets."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum, auto
from functools import partial

from sapwood.model.common.errors import SapwoodError
from sapwood.model.common.numerals import typed
from sapwood.model.common.parsing import parse_counts, parse_number, parse_numbers
from sapwood.model.model import Model
from sapwood.model.training import by_name
from sapwood.model.training.growing import why_not_grow
from sapwood.model.tree.edge_words import branch_label
from sapwood.model.tree.edits import figures, names, structure
from sapwood.model.tree.edits.core import Place
from sapwood.model.tree.edits.filling import Blanks, Filled, fill_in
from sapwood.model.tree.edits.quantities import Count, Samples, TargetValues
from sapwood.model.tree.edits.thresholds import feature_or_question, label_or_threshold, threshold_text
from sapwood.model.tree.ensemble import Ensemble
from sapwood.model.tree.questions import question
from sapwood.model.tree.settings import GrowingLimits

_MOST_FITTED_CLASSES = 40


class Kind(Enum):
    BRANCH = auto()  # what the edge into the node says: a label or a threshold
    FEATURE = auto()
    NAME = auto()
    COUNT = auto()
    VALUES = auto()
    SAMPLES = auto()
    MEAN = auto()
    IMPURITY = auto()
    DECREASE = auto()
    CLASS = auto()

    @property
    def is_figure(self) -> bool:
        return self not in (Kind.BRANCH, Kind.FEATURE, Kind.NAME, Kind.CLASS)


@dataclass(frozen=True)
class Entry:
    """One field. `write` always starts from the model that the entry was made for."""

    kind: Kind
    caption: str
    text: str
    write: Callable[[str], Filled]
    index: int = 0  # of the class
    is_slow: bool = False  # it goes through the training rows


def class_entries(ensemble: Ensemble, blanks: Blanks) -> list[Entry]:
    def rename(position: int, text: str) -> Filled:
        return Filled(names.rename_class(ensemble, position, text), blanks)

    return [
        Entry(Kind.CLASS, "Class name", name, partial(rename, position), position)
        for position, name in enumerate(ensemble.classes)
    ]


class NodeEntries:
    def __init__(self, model: Model, place: Place, blanks: Blanks, limits: GrowingLimits) -> None:
        self._limits = limits
        self._ensemble = model.ensemble
        self._place = place
        self._blanks = blanks
        self._tree = model.ensemble.trees[place.tree]
        self._is_split = bool(self._tree.shape.is_split[place.node])
        rows = model.dataset.training if model.dataset else None
        self._rows = None if why_not_grow(model.ensemble, rows) else rows

    def all(self) -> list[Entry]:
        """In the order of Tab, which is from the top of the card down."""
        return [*self._branch(), self._feature() if self._is_split else self._name(), *self._figures()]

    def _plain(self, ensemble: Ensemble, remark: str = "") -> Filled:
        return Filled(ensemble, self._blanks, remark)

    def _branch(self) -> list[Entry]:
        ensemble = self._ensemble
        place = self._place
        if place.node == 0:
            return []
        test = threshold_text(ensemble, place)
        if ensemble.typed:
            text = test or branch_label(ensemble, self._tree, place.node)
            caption = "Threshold" if test else "Branch label"
            write = partial(label_or_threshold, ensemble, place)
            return [Entry(Kind.BRANCH, caption, text, lambda text: self._plain(write(text)))]
        return [Entry(Kind.BRANCH, "Threshold", test, self._recount, is_slow=True)] if test else []

    def _recount(self, text: str) -> Filled:
        return self._plain(by_name.with_threshold(self._ensemble, self._place, text, self._rows))

    def _feature(self) -> Entry:
        subject = question(self._ensemble, self._tree, self._place.node).subject
        return Entry(Kind.FEATURE, "Feature", subject, self._choose_feature, is_slow=bool(self._rows))

    def _choose_feature(self, text: str) -> Filled:
        if self._ensemble.typed and not self._rows:
            return self._plain(feature_or_question(self._ensemble, self._place, text))
        edited = by_name.split_on(self._ensemble, self._place, text, self._rows, self._limits)
        has_lost = len(edited.trees[self._place.tree]) < len(self._tree)
        return self._plain(
            edited, "That replaces the branches below. Undo brings them back." if has_lost else ""
        )

    def _name(self) -> Entry:
        caption = "Leaf name, or a feature to split on" if self._rows else "Leaf name"
        return Entry(
            Kind.NAME,
            caption,
            self._tree.name[self._place.node] or "",
            self._name_or_split,
            is_slow=bool(self._rows),
        )

    def _name_or_split(self, text: str) -> Filled:
        if self._rows and by_name.is_feature(self._ensemble, text):
            return self._choose_feature(text)
        return self._plain(names.name_leaf(self._ensemble, self._place, text))

    def _figures(self) -> list[Entry]:
        ensemble = self._ensemble
        tree = self._tree
        node = self._place.node
        is_too_wide = not ensemble.typed and len(ensemble.classes) > _MOST_FITTED_CLASSES
        if figures.why_not_change_figures(ensemble) or is_too_wide or (self._is_split and not ensemble.typed):
            return []
        if tree.statistics.has_counts:
            return [
                Entry(Kind.COUNT, f"Count of {name}", typed(tree.counts[node, k]), partial(self._count, k), k)
                for k, name in enumerate(ensemble.classes)
            ]
        samples = Entry(Kind.SAMPLES, "Samples", typed(tree.weight[node]), self._samples)
        if tree.statistics.is_stated:
            stated = [samples, self._stored(Kind.IMPURITY, "Impurity", "impurity")]
            if self._is_split:
                stated.append(self._stored(Kind.DECREASE, "Decrease", "decrease"))
            return stated
        if (values := structure.values_below(tree, node)) is not None:
            listed = ", ".join(map(typed, values))
            return [Entry(Kind.VALUES, "Target values, such as {1, 3, 5}", listed, self._values)]
        if self._is_split:
            return [samples]
        mean = self._stored(Kind.MEAN, "Mean", "mean")
        return [samples, mean, self._stored(Kind.IMPURITY, "Variance", "impurity")]

    def _count(self, class_index: int, text: str) -> Filled:
        counts = parse_counts(text) or (0.0,)
        ensemble = self._ensemble
        if ensemble.node_count == 1 and not figures.why_not_change_classes(ensemble):
            for _ in counts[len(ensemble.classes) :]:  # the first counts say how many classes there are
                ensemble = figures.add_class(ensemble)
        classes = len(ensemble.classes)
        if len(counts) not in (1, classes):
            raise SapwoodError(
                f"Type one count, or one for each of the {classes:,} classes. Edit › Classes changes them."
            )
        filled = self._plain(ensemble)
        remarks = []
        if len(counts) == 1 and text.count(",") == classes - 1 and text.strip()[-1:] != ",":
            remarks.append(f"Read as one count. For one of each class, type {text.replace(',', ', ')}.")
        for k, count in enumerate(counts, class_index if len(counts) == 1 else 0):
            filled = fill_in(filled.ensemble, self._place, Count(k), count, filled.blanks)
            remarks.append(filled.remark)
        return filled._replace(remark=" ".join(filter(None, remarks)))

    def _samples(self, text: str) -> Filled:
        return fill_in(
            self._ensemble, self._place, Samples(), parse_number(text.strip() or "0"), self._blanks
        )

    def _values(self, text: str) -> Filled:
        return fill_in(self._ensemble, self._place, TargetValues(), parse_numbers(text), self._blanks)

    def _stored(self, kind: Kind, caption: str, figure: figures.Figure) -> Entry:
        def write(text: str) -> Filled:
            is_withdrawn = self._tree.statistics.is_stated and not text.strip()
            value = math.nan if is_withdrawn else parse_number(text)
            return self._plain(figures.set_figure(self._ensemble, self._place, figure, value))

        return Entry(kind, caption, typed(getattr(self._tree, figure)[self._place.node].item()), write)

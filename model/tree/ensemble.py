"""Everything that a document holds: trees, and what is needed to read and combine them."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Literal

import numpy as np

from sapwood.model.common.arrays import Floats, Ints
from sapwood.model.common.labels import class_title, label_key, short_names
from sapwood.model.common.notices import PartOnly
from sapwood.model.tree.attachment import Attachment
from sapwood.model.tree.curves import Named
from sapwood.model.tree.cutoff import Cutoff, likeliest
from sapwood.model.tree.derived_words import derived_subject
from sapwood.model.tree.features import Curve, Feature, Transform, undone
from sapwood.model.tree.intake import Intake
from sapwood.model.tree.settings import Settings
from sapwood.model.tree.statistics import Statistics
from sapwood.model.tree.tree import Tree

# compute/criteria.py has an object for each.
CriterionName = Literal[
    "gini", "entropy", "gain_ratio", "error", "variance", "absolute_error", "poisson", "gain"
]
Combine = Literal["mean", "sum", "median"]
Link = Literal["identity", "logistic", "softmax", "exp", "square", "softplus", "unknown"]


@dataclass(frozen=True)
class Origin:
    """The library that fitted a model, and what of its habits matters here."""

    library: str
    estimator: str
    version: str = ""
    normalises_trees: bool = False  # its MDI scales each tree to 1 before averaging
    calls: dict[str, str] = field(
        default_factory=dict
    )  # method: the library's call that gives the same numbers
    best_trees: int = 0  # how many trees early stopping would keep
    unnamed: bool = False  # fitted on a bare array, so columns match by position
    rounds_integers: bool = False  # it casts an array of integers, though not a frame, to float32
    intake: Intake = field(default_factory=Intake)
    untraced: str = ""  # why only rows that are transformed already can be routed
    rows_transformed: bool = False  # the user's word that they are
    objective: str = ""
    start_is_known: bool = True  # under an unknown objective, the stored start value may be on any scale
    class_weights: tuple[float, ...] | Literal["balanced"] = ()
    class_labels: tuple[str, ...] = ()  # as the data spells them, once a class is renamed
    notes: tuple[str, ...] = ()
    edited: bool = False
    recounted_from: str = ""  # the table that gave re-split trees their counts
    part: str = ""  # its name among the several models of a file or wrapper
    whole: str = ""  # what holds those

    @property
    def gaps_are_missing(self) -> bool:
        """Whether the zeros that a sparse matrix leaves out count as missing values."""
        return self.library == "XGBoost"


@dataclass(frozen=True, eq=False)
class Ensemble:
    """One tree is an ensemble of one. Immutable: an edit makes a new one that shares the other trees."""

    trees: tuple[Tree, ...]
    features: tuple[Feature, ...]
    criterion: CriterionName
    classes: tuple[str, ...] = ()
    title: str = ""
    guide: str = ""  # shown when the document opens
    inputs: tuple[str, ...] = ()  # a pipeline's columns
    targets: int = 1
    combine: Combine = "mean"
    base: tuple[float, ...] = ()  # a booster's start value for each output
    link: Link = "identity"
    slope: float = 1.0  # the margin is multiplied by it before the link
    origin: Origin | None = None
    attachment: Attachment | None = None
    groups: tuple[tuple[str, ...], ...] | None = None  # the user's own groups of input columns
    settings: Settings = field(default_factory=Settings)
    chosen_event: int | None = None  # the event class, once the user has picked one
    had_missing: frozenset[str] = frozenset()  # the inputs known to have had missing values in training
    target_steps: tuple[tuple[Transform, ...], ...] = ()  # for each output, what made the trees' target
    cutoff: Cutoff | None = None

    @property
    def notices(self) -> tuple[PartOnly, ...]:
        """What every result of this model must say."""
        if not (self.origin and self.origin.part):
            return ()
        text = f"This is only the part “{self.origin.part}” of {self.origin.whole}, and not the whole."
        return (PartOnly(text),)

    def in_target_units(self, values: Floats) -> Floats:
        """Predictions, with the outputs in the last axis, once any transform of the target is undone."""
        if not self.target_steps:
            return values
        outputs = [undone(steps, values[..., output]) for output, steps in enumerate(self.target_steps)]
        return np.stack(outputs, axis=-1)

    @property
    def target_falls(self) -> bool:
        """Whether a higher output of the trees is a lower prediction."""
        functions = [
            step.function for steps in self.target_steps[:1] for step in steps if isinstance(step, Curve)
        ]
        return sum(function in (Named("negative"), Named("reciprocal")) for function in functions) % 2 == 1

    def chosen_classes(self, shares: Floats) -> Ints:
        """The class that goes with the shares in the last axis: by its cut-off, or else the likeliest."""
        return self.cutoff.choose(shares, len(self.trees)) if self.cutoff else likeliest(shares)

    @property
    def feature_names(self) -> list[str]:
        return [feature.name for feature in self.features]

    @cached_property
    def column_features(self) -> tuple[Feature, ...]:
        """Those that are made from one column each. Derived ones follow them, and results go by these."""
        return tuple(feature for feature in self.features if not feature.derived)

    @property
    def has_derived(self) -> bool:
        return len(self.column_features) < len(self.features)

    def parts_of(self, position: int) -> tuple[int, ...]:
        """The column features that a feature depends on, as often as each is a part of it."""
        derived = self.features[position].derived
        return derived.parts if derived else (position,)

    @cached_property
    def used_features(self) -> list[int]:
        """The column features that some split depends on."""
        split_on = np.unique(np.concatenate([tree.feature for tree in self.trees]))
        return sorted({part for each in split_on[split_on >= 0].tolist() for part in self.parts_of(each)})

    @cached_property
    def feature_titles(self) -> tuple[str, ...]:
        """The names as people see them."""
        titles = short_names([feature.name for feature in self.column_features])
        derived = (feature.derived for feature in self.features if feature.derived)
        return (*titles, *(derived_subject(each, self.features) for each in derived))

    @property
    def input_names(self) -> list[str]:
        return list(self.inputs or dict.fromkeys(feature.input_name for feature in self.column_features))

    @property
    def boosted(self) -> bool:
        return self.combine != "mean"

    @property
    def typed(self) -> bool:
        """Whether a person wrote the trees, rather than rows of data."""
        return self.origin is None

    @cached_property
    def event_class(self) -> int | None:
        """The class whose rate matters, if there are two: by default 1, yes, true, or else the rarer."""
        if len(self.classes) != 2 or self.targets != 1:
            return None
        if self.chosen_event is not None:
            return self.chosen_event
        labels = (self.origin and self.origin.class_labels) or self.classes
        affirms = [label_key(label, any_case=True) in ("1", "yes") for label in labels]
        if sum(affirms) == 1:
            return affirms.index(True)
        first = self.trees[0]
        if self.boosted and not first.statistics.has_counts:  # its start value is the second's log odds
            return 0 if self.link == "logistic" and self._favours_second_class else 1
        shares = first.predictions[0]
        return 0 if len(shares) == 2 and shares[0] < shares[1] else 1

    @property
    def _favours_second_class(self) -> bool:
        if self.start[0] or not (self.origin and self.origin.library == "LightGBM"):
            return bool(self.start[0] > 0)
        # LightGBM adds its start value to the first tree, whose own mean is near 0.
        first = self.trees[0]
        weights, outputs = first.weight[first.shape.leaves], first.predictions[first.shape.leaves, 0]
        return bool(weights @ outputs > 0.1 * weights.sum())

    @property
    def statistics(self) -> Statistics:
        return self.trees[0].statistics

    @property
    def outputs(self) -> int:
        return len(self.base) or self.trees[0].predictions.shape[1]

    @property
    def output_names(self) -> list[str]:
        if len(self.classes) == self.outputs:
            return list(self.classes)
        if self.outputs == 1:
            return [self.classes[-1] if self.classes else "prediction"]
        return [f"output {position + 1}" for position in range(self.outputs)]

    @property
    def output_titles(self) -> list[str]:
        return list(map(class_title, self.output_names))

    @property
    def start(self) -> Floats:
        return np.array(self.base) if self.base else np.zeros(self.outputs)

    @property
    def node_count(self) -> int:
        return sum(map(len, self.trees))

    def with_tree(self, index: int, tree: Tree) -> "Ensemble":
        return self.with_trees((*self.trees[:index], tree, *self.trees[index + 1 :]))

    def with_trees(self, trees: tuple[Tree, ...]) -> "Ensemble":
        origin = self.origin and replace(self.origin, edited=True)
        return replace(self, trees=trees, origin=origin)

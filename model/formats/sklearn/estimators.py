"""scikit-learn's estimators that are built on its `Tree`."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from sapwood.model.common.arrays import Floats
from sapwood.model.common.errors import SapwoodError
from sapwood.model.common.labels import label_of
from sapwood.model.common.progress import Progress, tracked
from sapwood.model.formats.assembly import collect, start_values, with_mean_outputs
from sapwood.model.formats.containers.damage import require
from sapwood.model.formats.containers.fields import as_floats, as_integers
from sapwood.model.formats.containers.records import Record
from sapwood.model.formats.sklearn.columns import classes_of, features_of, minding_age, origin_of, version_of
from sapwood.model.formats.sklearn.trees import TREES, FittedTree
from sapwood.model.tree.ensemble import Ensemble, Link
from sapwood.model.tree.statistics import Statistics
from sapwood.model.tree.tree import Tree

_MDI = {"mdi": "feature_importances_"}
_CLASS_LOSSES = (
    "log_loss",
    "deviance",
    "exponential",
    "auto",
    "binary_crossentropy",
    "categorical_crossentropy",
)
_VALUE_LINKS: dict[str, Link] = {
    **dict.fromkeys(("squared_error", "least_squares", "ls", "huber", "quantile"), "identity"),
    **dict.fromkeys(("absolute_error", "least_absolute_deviation", "lad"), "identity"),
    **dict.fromkeys(("poisson", "gamma"), "exp"),
}
# Up to 0.20: where each kind of start keeps its value, which is added as it is.
_OLD_STARTS = {
    "LogOddsEstimator": "prior",
    "ScaledLogOddsEstimator": "prior",
    "MeanEstimator": "mean",
    "QuantileEstimator": "quantile",
    "PriorProbabilityEstimator": "priors",
}
_ROUNDED = (
    "scikit-learn's feature_importances_ differs: the variances that it stored are off, as they are "
    "for a target far from zero. These figures come from the nodes' means."
)


def _members(estimator: Record) -> Sequence[object]:
    if estimator.name in TREES:
        return [estimator]
    members = estimator.sequence("estimators_")
    require(len(members), "it has no trees")
    return members


@minding_age
def read_averaged(estimator: Record, progress: Progress) -> Ensemble:
    """A single tree, a forest, or bagging."""
    members = _members(estimator)
    first, classes = FittedTree.of(members[0]), classes_of(estimator)
    routes_missing = first.routes_missing and (
        "Extra" not in first.estimator.name or version_of(estimator) >= (1, 6)
    )
    features = features_of(estimator, float32=True, refuse_missing=not routes_missing)
    subsets = None
    if "estimators_features_" in estimator:
        subsets = estimator.sequence("estimators_features_", len(members))
    rounded = []

    def trees() -> Iterator[Tree]:
        for position, member in enumerate(tracked(members, progress)):
            fitted = FittedTree.of(member)
            subset = None if subsets is None else as_integers(subsets[position], "a tree's columns")
            tree = fitted.build(
                features, first.statistics(), _for_all_classes(fitted, classes), subset=subset
            )
            rounded.append(fitted.disagrees_with(tree))
            yield tree

    built = collect(trees())
    origin = origin_of(
        estimator,
        normalises_trees=subsets is None and estimator.name not in TREES,
        calls=_MDI if subsets is None and not any(rounded) else {},
        notes=(_ROUNDED,) if subsets is None and any(rounded) else (),
    )
    targets = first.values.shape[1]
    return Ensemble(built, tuple(features), first.criterion, classes, targets=targets, origin=origin)


def _for_all_classes(fitted: FittedTree, classes: tuple[str, ...]) -> Floats:
    """A bagged tree lists only the classes that its sample held."""
    outputs = fitted.outputs
    if outputs.shape[1] >= len(classes):
        return outputs
    widened = np.zeros((len(outputs), len(classes)))
    widened[:, fitted.estimator.integers("classes_", outputs.shape[1], below=len(classes))] = outputs
    return widened


@minding_age
def read_gradient_boosting(estimator: Record, progress: Progress) -> Ensemble:
    stages, rate = estimator.array("estimators_", 2, "O"), estimator.number("learning_rate")
    features, classes = features_of(estimator, float32=True, refuse_missing=True), classes_of(estimator)
    loss = loss_of(estimator)
    slope = 2.0 if loss == "exponential" else 1.0

    def trees() -> Iterator[Tree]:
        for position, member in enumerate(tracked(list(stages.ravel()), progress)):
            fitted, first_output = FittedTree.of(member), position % stages.shape[1]
            yield with_mean_outputs(
                fitted.build(features, Statistics.STATED, fitted.outputs * rate, first_output=first_output)
            )

    return Ensemble(
        collect(trees()),
        tuple(features),
        "variance",
        classes,
        combine="sum",
        base=start_values(_start(estimator, stages.shape[1], slope), stages.shape[1]),
        link=link_of_loss(loss, classes),
        slope=slope,
        origin=origin_of(
            estimator, calls=_MDI, objective=loss, normalises_trees=version_of(estimator) < (0, 20)
        ),
    )


def loss_of(estimator: Record) -> str:
    loss = estimator.value("loss")
    return label_of(loss) if isinstance(loss, str) else "custom"


def link_of_loss(loss: str, classes: tuple[str, ...]) -> Link:
    if classes:
        return link_for(classes) if loss in _CLASS_LOSSES else "unknown"
    return _VALUE_LINKS.get(loss, "unknown")


def link_for(classes: tuple[str, ...]) -> Link:
    if len(classes) > 2:
        return "softmax"
    return "logistic" if classes else "identity"


def _start(estimator: Record, outputs: int, slope: float) -> Floats:
    if isinstance(estimator.value("init_"), str):
        return np.zeros(outputs)
    start = estimator.record("init_")
    if start.library == "sklearn" and start.name == "ZeroEstimator":
        return np.zeros(outputs)
    if start.library == "sklearn" and start.name in _OLD_STARTS:
        value = start.value(_OLD_STARTS[start.name])
        return as_floats(value if isinstance(value, np.ndarray) else [value], "the start value")
    if start.library == "sklearn" and start.name == "DummyRegressor":
        return start.array("constant_", 2).ravel().astype(float)
    if (start.library, start.name) != ("sklearn", "DummyClassifier") or start.text("strategy") != "prior":
        raise SapwoodError(
            f"This booster starts from a {start.name} model, not from a constant. Fit it without “init”."
        )
    logs = np.log(start.floats("class_prior_"))
    if outputs == 1:
        return np.diff(logs) / slope
    return logs - logs.mean() if version_of(estimator) >= (1, 4) else logs


@minding_age
def read_adaboost(estimator: Record, progress: Progress) -> Ensemble:
    members, classes = _members(estimator), classes_of(estimator)
    votes, first = estimator.floats("estimator_weights_"), FittedTree.of(members[0])
    features = features_of(estimator, float32=True, refuse_missing=True)

    def trees() -> Iterator[Tree]:
        for member, vote in zip(tracked(members, progress), votes, strict=False):
            fitted = FittedTree.of(member)
            tree = fitted.build(features, first.statistics(), fitted.outputs, vote=vote)
            if classes:
                require(fitted.outputs.shape[1] == len(classes), "a tree's classes are not the model's")
                cast = _votes(fitted.outputs[tree.id], vote, estimator) / votes.sum()
                if len(classes) == 2:
                    cast = cast[:, 1:] - cast[:, :1]
                tree = with_mean_outputs(replace(tree, output=cast))
            yield tree

    built = collect(trees())
    # Before 0.22, SAMME's probabilities did not come from its votes.
    has_link = not classes or version_of(estimator) >= (0, 22) or estimator.text("algorithm", "") != "SAMME"
    return Ensemble(
        built,
        tuple(features),
        first.criterion,
        classes,
        combine="sum" if classes else "median",
        base=(0.0,) * built[0].predictions.shape[1],
        link=link_for(classes) if has_link else "unknown",
        slope=1 / max(1, len(classes) - 1),
        origin=origin_of(
            estimator, normalises_trees=True, calls=_MDI, objective="" if has_link else "SAMME before 0.22"
        ),
    )


def _votes(shares: Floats, vote: float, estimator: Record) -> Floats:
    others = shares.shape[1] - 1
    if estimator.text("algorithm", "") == "SAMME.R":
        logs = np.log(np.maximum(shares, np.finfo(float).eps))
        centred: Floats = others * (logs - logs.mean(axis=1, keepdims=True))
        return centred
    against = -vote / max(1, others) if version_of(estimator, parts=3) >= (1, 3, 1) else 0.0
    return np.where(np.arange(others + 1) == shares.argmax(axis=1)[:, None], vote, against)

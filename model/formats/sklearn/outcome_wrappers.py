"""The wrappers that change what a model predicts: a transformed target, and a cut-off."""

import inspect
from dataclasses import replace

import numpy as np

from sapwood.model.common.labels import label_key
from sapwood.model.formats.containers.damage import require
from sapwood.model.formats.containers.fields import as_label
from sapwood.model.formats.containers.records import Global, Record
from sapwood.model.formats.sklearn.curved_steps import function_name, has_arguments
from sapwood.model.formats.sklearn.flows import Flow, Holder, UnknownStep
from sapwood.model.formats.sklearn.tracing import Tracer, flattened
from sapwood.model.formats.sklearn.wrappers import Held
from sapwood.model.tree.curves import INVERSES, Named
from sapwood.model.tree.cutoff import Cutoff
from sapwood.model.tree.ensemble import Ensemble
from sapwood.model.tree.features import Arithmetic, Curve, Transform

_INVERTIBLE = (
    *("StandardScaler", "RobustScaler", "MinMaxScaler", "MaxAbsScaler"),
    *("PowerTransformer", "QuantileTransformer"),
)
# scikit-learn's scores that take the label 1 for the positive class, and those that name none.
_SCORES_OF_ONE = (
    *("f1_score", "fbeta_score", "precision_score", "recall_score", "jaccard_score"),
    "average_precision_score",
)
_SCORES_OF_BOTH = (
    *("accuracy_score", "balanced_accuracy_score", "matthews_corrcoef", "cohen_kappa_score", "roc_auc_score"),
    *("zero_one_loss", "hamming_loss"),
)


class UnknownOutcome(Exception):
    """What a wrapper makes of its model's prediction cannot be repeated."""

    def __init__(self, wrapper: Record, what: str) -> None:
        super().__init__(f"Sapwood does not know the {what} of this {wrapper.name}.")
        self.wrapper = wrapper.name


def with_outcome(ensemble: Ensemble, held: Held) -> Ensemble:
    if held.classes and ensemble.classes == tuple(map(str, range(len(held.classes)))):
        ensemble = replace(ensemble, classes=held.classes)
    if held.cutoff:
        ensemble = _with_cutoff(ensemble, held.cutoff)
    steps: list[tuple[Transform, ...]] = [()] * ensemble.outputs
    for wrapper in held.targets:
        own = _target_steps(wrapper, ensemble.outputs, held.output)
        steps = [(*before, *after) for before, after in zip(steps, own, strict=True)]
    return replace(ensemble, target_steps=tuple(steps)) if any(steps) else ensemble


def _target_steps(wrapper: Record, outputs: int, output: int | None) -> list[tuple[Transform, ...]]:
    steps: list[tuple[Transform, ...]] = [()] * outputs
    for step in flattened([wrapper.value("transformer_")], keeps_inverses=True):
        own = _one_transformer(wrapper, step, outputs, output)
        steps = [(*before, *after) for before, after in zip(steps, own, strict=True)]
    return steps


def _one_transformer(
    wrapper: Record, step: Record, outputs: int, output: int | None
) -> list[tuple[Transform, ...]]:
    """The steps whose undoing is its inverse transform, which is all that predicting uses."""
    if (step.library, step.name) == ("sklearn", "FunctionTransformer"):
        if "inverse_func" not in step:
            return [()] * outputs
        inverse = function_name(step.get("inverse_func"))
        if inverse not in INVERSES or has_arguments(step, "inv_kw_args"):
            raise UnknownOutcome(wrapper, "inverse function")
        return [(Curve(Named(INVERSES[inverse])),)] * outputs
    if step.library != "sklearn" or step.name not in _INVERTIBLE:
        raise UnknownOutcome(wrapper, f"transformer {step.name}")
    width = step.integer("n_features_in_", outputs)
    require(
        width <= 10_000 and (width == outputs or (output is not None and output < width)),
        "its targets differ",
    )
    tracer = Tracer()
    try:
        flows = tracer.chain([step], [Flow("", "", Holder(0))] * width, width)
    except UnknownStep:
        flows = []
    if tracer.unknown or len(flows) != width:
        raise UnknownOutcome(wrapper, f"options of the transformer {step.name}")
    chosen = flows if width == outputs else [flows[output or 0]] * outputs
    return [
        tuple(replace(each, block=None) for each in flow.transforms if isinstance(each, Arithmetic | Curve))
        for flow in chosen
    ]


def _with_cutoff(ensemble: Ensemble, wrapper: Record) -> Ensemble:
    require(len(ensemble.classes) == 2, "a cut-off is set on a model without two classes")
    is_tuned = wrapper.name == "TunedThresholdClassifierCV"
    label = _tuned_label(wrapper) if is_tuned else wrapper.get("pos_label")
    positive = 1
    if label is not None:
        keys = [label_key(each) for each in ensemble.classes]
        key = label_key(as_label(label, "the positive class"))
        if keys.count(key) != 1:
            raise UnknownOutcome(wrapper, "positive class")
        positive = keys.index(key)
    method = wrapper.text("response_method")
    is_margin = method == "decision_function" and ensemble.link == "logistic"
    if ensemble.link == "unknown" or not (is_margin or method in ("auto", "predict_proba")):
        raise UnknownOutcome(wrapper, "response")
    gives_chances = ensemble.link != "identity" or not ensemble.boosted
    if not gives_chances:
        raise UnknownOutcome(wrapper, "response")
    if not is_tuned and isinstance(wrapper.get("threshold"), str):
        probability = 0.5
    else:
        probability = wrapper.number("best_threshold_" if is_tuned else "threshold")
        require(np.isfinite(probability), "its cut-off is not a number")
        if is_margin:
            probability = float(1 / (1 + np.exp(-probability * ensemble.slope)))
    event = ensemble.chosen_event if label is None else positive
    return replace(ensemble, cutoff=Cutoff(positive, probability), chosen_event=event)


def _tuned_label(wrapper: Record) -> object:
    """The positive class is an argument of the score that was tuned, or else that argument's default."""
    scorer = wrapper.record("_curve_scorer")
    arguments = scorer.fields("_kwargs", {})
    if isinstance(arguments.state, dict) and "pos_label" in arguments.state:
        return arguments.get("pos_label")
    function = scorer.value("_score_func")
    if inspect.isfunction(function):
        parameter = inspect.signature(function).parameters.get("pos_label")
        return parameter.default if parameter else None
    is_own = isinstance(function, Global) and function.module.startswith("sklearn.metrics")
    name = function.name if isinstance(function, Global) and is_own else ""
    if name not in (*_SCORES_OF_ONE, *_SCORES_OF_BOTH):
        raise UnknownOutcome(wrapper, "positive class, which its scoring function decides,")
    return 1 if name in _SCORES_OF_ONE else None

"""scikit-learn's pipelines: each column that reaches the trees, traced back to one column of the table."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from sapwood.model.common import limits
from sapwood.model.formats.assembly import distinct, numbered
from sapwood.model.formats.containers.damage import require
from sapwood.model.formats.containers.fields import as_integers, as_label, as_sequence
from sapwood.model.formats.containers.records import Record, view
from sapwood.model.formats.sklearn.columns import column_count, column_names
from sapwood.model.formats.sklearn.pipeline_steps import STEPS, Flow, UnknownStep
from sapwood.model.tree.ensemble import Ensemble
from sapwood.model.tree.features import Arithmetic, Feature, Swap

_MOST_STEPS = 10_000


def is_pipeline(record: Record) -> bool:
    return record.name == "Pipeline" and record.library in ("sklearn", "imblearn")


def steps_of(pipeline: Record) -> list[object]:
    steps = [as_sequence(entry, "a pipeline's step", 2)[1] for entry in pipeline.sequence("steps")]
    require(steps, "a pipeline has no steps")
    return steps


def behind_steps(ensemble: Ensemble, steps: Sequence[Any]) -> Ensemble:
    """The ensemble as one that takes the pipeline's own input."""
    assert ensemble.origin
    steps = [step for step in steps if not _does_nothing(step)]
    if not steps:
        return ensemble
    first = view(steps[0])
    while is_pipeline(first):
        first = view(steps_of(first)[0])
        steps.append("passthrough")
        limits.require_within(len(steps), _MOST_STEPS, "pipeline steps")
    names = column_names(first)
    try:
        if names is None and "n_features_in_" not in first:
            raise UnknownStep(first.name)
        inputs = names or numbered("x{}", column_count(first))
        flows = _Tracer().chain(steps, [Flow(name, name) for name in inputs])
        if len(flows) != len(ensemble.features) or any(flow.fill_label for flow in flows):
            raise UnknownStep(view(steps[-1]).name)
    except UnknownStep as step:
        reason = f"Sapwood does not know the pipeline's step {step}"
        origin = replace(ensemble.origin, coded_rows=reason, raw_inputs=tuple(names or ()), unnamed=True)
        return replace(ensemble, origin=origin)
    gaps = (Swap(0.0),) if ensemble.origin.gaps_are_missing and flows[0].sparse else ()
    features = map(
        _joined, distinct([flow.name for flow in flows]), flows, ensemble.features, [gaps] * len(flows)
    )
    origin = replace(ensemble.origin, unnamed=names is None, rounds_integers=False)
    return replace(ensemble, features=tuple(features), inputs=tuple(inputs), origin=origin)


def _joined(name: str, flow: Flow, feature: Feature, between: tuple[Swap, ...]) -> Feature:
    return replace(
        feature,
        name=name,
        column=flow.column,
        transforms=(*flow.transforms, *between, *feature.transforms),
    )


def _does_nothing(step: Any) -> bool:
    if step is None or isinstance(step, str):
        return True
    record = view(step)
    # imbalanced-learn's samplers act on training rows only.
    is_sampler = record.kind.module.startswith("imblearn.") and record.name not in (
        "Pipeline",
        "FunctionSampler",
    )
    return is_sampler or (record.name == "FunctionTransformer" and "func" not in record)


class _Tracer:
    def __init__(self) -> None:
        self._steps = 0

    def chain(self, steps: Sequence[Any], flows: list[Flow]) -> list[Flow]:
        for step in steps:
            self._steps += 1
            limits.require_within(self._steps, _MOST_STEPS, "pipeline steps")
            if not _does_nothing(step):
                flows = self._apply(view(step), flows)
                limits.require_within(len(flows), limits.FEATURES, "features")
        return flows

    def _apply(self, step: Record, flows: list[Flow]) -> list[Flow]:
        known: dict[str, Callable[[Record, list[Flow]], list[Flow]]] = STEPS | {
            "Pipeline": lambda step, flows: self.chain(steps_of(step), flows),
            "ColumnTransformer": self._by_column,
        }
        if step.name not in known or not step.kind.module.startswith(("sklearn", "imblearn")):
            raise UnknownStep(step.name)
        return known[step.name](step, flows)

    def _by_column(self, step: Record, flows: list[Flow]) -> list[Flow]:
        result: list[Flow] = []
        naming = step.value("verbose_feature_names_out", True) is not False
        indices, weights = (
            step.fields("_transformer_to_input_indices", {}),
            step.fields("transformer_weights", {}),
        )
        for branch in step.sequence("transformers_"):
            name, transformer, selection = as_sequence(branch, "a ColumnTransformer's branch", 3)
            label = as_label(name, "the name of a branch")
            positions = indices.value(label) if label in indices else _positions(selection, flows)
            chosen = [flows[p] for p in as_integers(positions, "a branch's columns", below=len(flows))]
            if not chosen or (isinstance(transformer, str) and transformer == "drop"):
                continue
            weight = weights.number(label) if label in weights else None
            for flow in self.chain([transformer], chosen):
                flow = flow if weight is None else flow.then(Arithmetic("mul", float(weight)))
                name = f"{label}__{flow.name}" if naming else flow.name
                result.append(replace(flow, name=name, sparse=step.flag("sparse_output_")))
            limits.require_within(len(result), limits.FEATURES, "features")
        return result


def _positions(selection: Any, flows: list[Flow]) -> object:
    """Before 1.0 a ColumnTransformer keeps only the user's own selection."""
    if not isinstance(selection, list | tuple | np.ndarray):
        raise UnknownStep("ColumnTransformer with a slice or an index")
    keys, names = as_sequence(selection, "a branch's columns"), [flow.name for flow in flows]
    if len(keys) and isinstance(keys[0], bool | np.bool_):
        return np.flatnonzero(as_integers(keys, "a branch's columns")).tolist()
    require(all(key in names for key in keys if isinstance(key, str)), "a branch takes an unknown column")
    return [names.index(key) if isinstance(key, str) else key for key in keys]

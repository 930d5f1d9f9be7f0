"""A model behind a pipeline's steps: each column that reaches the trees, traced back to one of the table."""

from collections.abc import Sequence
from dataclasses import replace

from sapwood.model.formats.assembly import distinct, numbered
from sapwood.model.formats.containers.records import Record
from sapwood.model.formats.sklearn.columns import column_names, step_width
from sapwood.model.formats.sklearn.flows import Flow, Holder, Sparse, UnknownStep
from sapwood.model.formats.sklearn.missing import flags_missing
from sapwood.model.formats.sklearn.tracing import Tracer, flattened
from sapwood.model.tree.curves import Bins
from sapwood.model.tree.ensemble import Ensemble
from sapwood.model.tree.features import Curve, Lookup, Swap, Transform


def behind_steps(ensemble: Ensemble, listed: Sequence[object]) -> Ensemble:
    """The ensemble as one that takes the pipeline's own input, or if a step is unknown, its output."""
    assert ensemble.origin
    steps = flattened(listed)
    if not steps:
        return ensemble
    inputs = _input_names(steps[0])
    tracer = Tracer()
    given = [Flow(name, name, Holder(position)) for position, name in enumerate(inputs)]
    try:
        flows = tracer.chain(steps, given, len(ensemble.column_features))
    except UnknownStep:
        flows = []
    unknown = tracer.unknown or _why_not_joined(ensemble, steps[-1], flows)
    if unknown:
        return _behind_unknown(ensemble, unknown, [flow.name for flow in flows])
    flows = _with_labels_shared(_completed(tracer.blocks.join(flows)))
    features = []
    names = distinct([flow.name for flow in flows])
    for name, flow, feature in zip(names, flows, ensemble.features, strict=True):
        if flow.sparse is Sparse.ALWAYS and ensemble.origin.gaps_are_missing:
            flow = flow.then(Swap(0.0))
        transforms = (*flow.transforms, *feature.transforms)
        features.append(replace(feature, name=name, column=flow.column, transforms=transforms))
    intake = replace(
        ensemble.origin.intake,
        blocks=tuple(tracer.blocks.made),
        keeps_sparse=flows[0].sparse is Sparse.AS_GIVEN,
        passes_frames=not ensemble.origin.unnamed,
    )
    origin = replace(ensemble.origin, unnamed=_given_names(steps[0]) is None, intake=intake)
    had_missing = frozenset(
        feature.input_name
        for feature, inner in zip(features, ensemble.features, strict=True)
        if inner.input_name in ensemble.had_missing or flags_missing(feature)
    )
    return replace(
        ensemble, features=tuple(features), inputs=tuple(inputs), origin=origin, had_missing=had_missing
    )


def _given_names(first: Record) -> list[str] | None:
    """category_encoders names an array's columns by their numbers."""
    are_texts = all(isinstance(name, str) for name in first.sequence("feature_names_in_", default=()))
    return column_names(first) if are_texts else None


def _input_names(first: Record) -> list[str]:
    """None where the first step keeps no record of its input, which only an unknown one does."""
    return _given_names(first) or numbered("x{}", step_width(first) or 0)


def _why_not_joined(ensemble: Ensemble, last: Record, flows: list[Flow]) -> str:
    assert ensemble.origin
    if ensemble.has_derived:
        return f"{last.name} with categorical features"
    if ensemble.inputs or len(flows) != len(ensemble.features) or not flows:
        return last.name
    if any(flow.text_fill for flow in flows):
        return "SimpleImputer on text that no encoder follows"
    for flow, feature in zip(flows, ensemble.features, strict=True):
        if reason := _why_not_in_own_units((*flow.transforms, *feature.chain), feature.coded):
            return reason
    is_sparse = flows[0].sparse is Sparse.ALWAYS
    if ensemble.origin.gaps_are_missing and is_sparse and any(flow.stores_zeros for flow in flows):
        return "SimpleImputer filling a sparse matrix with zeros"
    return ""


def _why_not_in_own_units(steps: Sequence[Transform], is_coded: bool) -> str:
    """Every split must come to a threshold, a band or some bins of the user's column."""
    lookups = (place for place, step in enumerate(steps) if isinstance(step, Lookup) and step.labels)
    first_lookup = next(lookups, len(steps))
    functions = [step.function for step in steps[:first_lookup] if isinstance(step, Curve)]
    folds = sum(function.folds for function in functions)
    if folds > 1:
        return "FunctionTransformer with a second function that turns back on itself"
    if not functions or not (is_coded or first_lookup < len(steps)):
        return ""
    is_binned = any(isinstance(function, Bins) for function in functions)
    return "" if is_binned and not folds else "that takes computed numbers for labels"


def _behind_unknown(ensemble: Ensemble, step: str, names: list[str]) -> Ensemble:
    assert ensemble.origin
    features = ensemble.features
    if ensemble.origin.unnamed and not ensemble.inputs and len(names) == len(features):
        features = tuple(
            replace(feature, name=name) for feature, name in zip(features, distinct(names), strict=True)
        )
    reason = f"Sapwood does not know the pipeline's step {step}"
    return replace(ensemble, features=features, origin=replace(ensemble.origin, untraced=reason))


def _completed(flows: list[Flow]) -> list[Flow]:
    """Of each one-hot encoding, the first column to survive lists all the labels, and refuses new ones."""
    done = set()
    result = []
    for flow in flows:
        if flow.encoding and id(flow.encoding.codes) not in done:
            done.add(id(flow.encoding.codes))
            steps = list(flow.transforms)
            steps[flow.encoding.position] = flow.encoding.whole()
            flow = replace(flow, transforms=tuple(steps))
        result.append(flow)
    return result


def _with_labels_shared(flows: list[Flow]) -> list[Flow]:
    """A missing-value flag lists its column's labels, so that one spelled "NA" is not taken for missing."""
    known: dict[str, tuple[str, ...]] = {}
    for flow in flows:
        if flow.transforms and isinstance(step := flow.transforms[0], Lookup) and step.complete:
            known[flow.column] = step.labels
    result = []
    for flow in flows:
        first = flow.transforms[0] if flow.transforms else None
        if isinstance(first, Lookup) and not first.labels and flow.column in known:
            labels = known[flow.column]
            listing = replace(first, labels=labels, values=(first.other,) * len(labels))
            flow = replace(flow, transforms=(listing, *flow.transforms[1:]))
        result.append(flow)
    return result

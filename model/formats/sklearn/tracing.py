"""Following each column through a pipeline's steps. Past an unknown step only the names are followed."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from sapwood.model.common import limits
from sapwood.model.formats.assembly import numbered
from sapwood.model.formats.containers.damage import require
from sapwood.model.formats.containers.fields import as_integer, as_integers, as_kind, as_label, as_sequence
from sapwood.model.formats.containers.records import Global, Record, view
from sapwood.model.formats.sklearn.category_encoders import ENCODERS
from sapwood.model.formats.sklearn.columns import column_names
from sapwood.model.formats.sklearn.flows import Blocks, Flow, Holder, Sparse, UnknownStep, keeps_frames
from sapwood.model.formats.sklearn.pipeline_steps import STEPS
from sapwood.model.tree.features import Arithmetic

MOST_STEPS = 10_000
_MOST_NESTING = 50
_SAMPLERS = ("imblearn.over_sampling", "imblearn.under_sampling", "imblearn.combine")
_BRANCH_OPTIONS = (
    "transformers remainder sparse_threshold n_jobs transformer_weights verbose verbose_feature_names_out "
    "force_int_remainder_cols"
)
# Unknown steps that are known to leave each column in its place.
_ONE_TO_ONE = (
    *("PowerTransformer", "QuantileTransformer", "Normalizer", "Binarizer", "KBinsDiscretizer"),
    *("KNNImputer", "IterativeImputer", "StandardScaler", "RobustScaler", "MinMaxScaler", "MaxAbsScaler"),
    *("SimpleImputer", "OrdinalEncoder", "TargetEncoder"),
)


def is_pipeline(record: Record) -> bool:
    return record.name == "Pipeline" and record.library in ("sklearn", "imblearn")


def is_frozen(record: Record) -> bool:
    return (record.library, record.name) == ("sklearn", "FrozenEstimator")


def steps_of(pipeline: Record) -> list[object]:
    steps = [as_sequence(entry, "a pipeline's step", 2)[1] for entry in pipeline.sequence("steps")]
    require(steps, "a pipeline has no steps")
    return steps


def flattened(steps: Sequence[object], keeps_inverses: bool = False) -> list[Record]:
    """The steps that act on new rows, with those of inner pipelines in their place."""
    acting = []
    waiting = list(reversed(steps))
    seen = 0
    while waiting:
        seen += 1
        limits.require_within(seen + len(waiting), MOST_STEPS, "pipeline steps")
        step = waiting.pop()
        if step is None or (isinstance(step, str) and step == "passthrough"):
            continue
        record = view(step)
        if is_pipeline(record):
            waiting += reversed(steps_of(record))
        elif is_frozen(record):
            waiting.append(record.value("estimator"))
        elif not _does_nothing(record) or (keeps_inverses and "inverse_func" in record):
            acting.append(record)
    return acting


def _does_nothing(step: Record) -> bool:
    """imbalanced-learn's samplers act on training rows only."""
    if step.kind.module.startswith(_SAMPLERS) or (step.library, step.name) == ("imblearn", "FunctionSampler"):
        return True
    is_function = (step.library, step.name) == ("sklearn", "FunctionTransformer")
    return is_function and "func" not in step and not step.flag("validate")


class Tracer:
    def __init__(self) -> None:
        self.blocks = Blocks()
        self.unknown = ""  # the first step that could not be followed
        self._steps = 0
        self._depth = 0

    def chain(self, steps: Sequence[Record], flows: list[Flow], width: int | None) -> list[Flow]:
        """`width` is how many columns come out, if that is known. Raises if even the names are lost."""
        for position, step in enumerate(steps):
            self._steps += 1
            limits.require_within(self._steps, MOST_STEPS, "pipeline steps")
            try:
                flows = self._apply(step, flows)
            except UnknownStep as error:
                self.unknown = self.unknown or error.step
                following = steps[position + 1] if position + 1 < len(steps) else None
                flows = [Flow(name, "", Holder(0)) for name in _names_after(step, flows, following, width)]
            limits.require_within(len(flows), limits.FEATURES, "features")
        return flows

    def _apply(self, step: Record, flows: list[Flow]) -> list[Flow]:
        if step.library == "sklearn" and step.name == "ColumnTransformer" and flows:
            _require_known_options(step, _BRANCH_OPTIONS)
            return self._by_column(step, flows)
        if step.library == "category_encoders" and step.name in ENCODERS and flows:
            encode, options = ENCODERS[step.name]
            _require_known_options(step, options)
            return encode(step, flows, self.blocks)
        if step.library != "sklearn" or step.name not in STEPS:
            raise UnknownStep(step.name)
        if not flows or step.integer("n_features_in_", len(flows)) != len(flows):
            raise UnknownStep(f"{step.name} without a record of its columns")
        _require_known_options(step, STEPS[step.name].options)
        return STEPS[step.name].apply(step, flows, self.blocks)

    def _by_column(self, step: Record, flows: list[Flow]) -> list[Flow]:
        result: list[Flow] = []
        self._depth += 1
        limits.require_within(self._depth, _MOST_NESTING, "ColumnTransformers inside one another")
        try:
            for branch in step.sequence("transformers_"):
                result += self._branch(step, branch, flows)
                limits.require_within(len(result), limits.FEATURES, "features")
        finally:
            self._depth -= 1
        sparse = Sparse.ALWAYS if step.flag("sparse_output_") else Sparse.NEVER
        result = [replace(flow, sparse=sparse) for flow in result]
        return result if keeps_frames(step) else self.blocks.join(result)

    def _branch(self, step: Record, branch: object, flows: list[Flow]) -> list[Flow]:
        name, transformer, selection = as_sequence(branch, "a ColumnTransformer's branch", 3)
        if isinstance(transformer, str) and transformer == "drop":
            return []
        label = as_label(name, "the name of a branch")
        indices = step.fields("_transformer_to_input_indices", {})
        positions = indices.value(label) if label in indices else _positions(selection, flows)
        chosen = [flows[p] for p in as_integers(positions, "a branch's columns", below=len(flows))]
        if not chosen:
            return []
        made = self.chain(flattened([transformer]), chosen, _branch_width(step, label))
        if not keeps_frames(step):
            made = self.blocks.join(made)
        weights = step.fields("transformer_weights", {})
        if label in weights:
            made = self._weighted(made, weights.number(label))
        return [replace(flow, name=_prefixed(step, label, flow.name)) for flow in made]

    def _weighted(self, flows: list[Flow], weight: float) -> list[Flow]:
        if not 0 < weight < np.inf or any(flow.text_fill for flow in flows):
            self.unknown = self.unknown or "ColumnTransformer with these weights"
            return flows
        flows = self.blocks.join(flows, to_float=True, vague=True)
        times = Arithmetic("mul", weight, rounds_operand=True, block=self.blocks.latest)
        return [flow.then(times) for flow in flows]


def _require_known_options(step: Record, known: str) -> None:
    """Fitting sets names that end in an underscore. Any other public one is an option."""
    for name in as_kind(step.state, dict, step.name):
        is_option = isinstance(name, str) and not name.startswith("_") and not name.endswith("_")
        if is_option and name not in known.split():
            raise UnknownStep(f"{step.name} with the option {as_label(name, 'an option')[:40]}")


def _prefixed(step: Record, label: str, name: str) -> str:
    naming = step.value("verbose_feature_names_out", True)
    if isinstance(naming, str):
        return (
            as_label(naming, "a pattern").replace("{transformer_name}", label).replace("{feature_name}", name)
        )
    return name if naming is False else f"{label}__{name}"


def _branch_width(step: Record, label: str) -> int | None:
    span = step.fields("output_indices_", {}).get(label)
    if isinstance(span, slice):
        span = Record(Global("builtins", "slice"), (span.start, span.stop))
    if not isinstance(span, Record) or len(span.arguments) < 2:
        return None
    start, stop = (as_integer(end, "a branch's place") for end in span.arguments[:2])
    return stop - start


def _names_after(step: Record, flows: list[Flow], following: Record | None, width: int | None) -> list[str]:
    """The names of an unknown step's columns, from whatever records them."""
    if following is not None:
        if names := column_names(following):
            return names
        width = following.integer("n_features_in_") if "n_features_in_" in following else None
    if "feature_names_out_" in step:  # category_encoders
        return list(step.labels("feature_names_out_"))
    if flows and _is_one_to_one(step) and width in (None, len(flows)):
        return [flow.name for flow in flows]
    if width is None:
        raise UnknownStep(step.name)
    if len(flows) == width == 1:
        return [flows[0].name]
    return [step.name.lower() + number for number in numbered("{}", width)]


def _is_one_to_one(step: Record) -> bool:
    if step.library != "sklearn":
        return False
    if step.name != "FunctionTransformer":
        return step.name in _ONE_TO_ONE
    function, naming = step.get("func"), step.get("feature_names_out")
    if isinstance(function, Global) and function.module.startswith("numpy"):
        function = vars(np).get(function.name)  # only to see what kind of function it is
    return isinstance(function, np.ufunc) or (isinstance(naming, str) and naming == "one-to-one")


def _positions(selection: object, flows: list[Flow]) -> object:
    """Before 1.0 a ColumnTransformer keeps only the user's own selection."""
    if not isinstance(selection, list | tuple | np.ndarray):
        raise UnknownStep("ColumnTransformer with a slice or an index")
    keys, names = as_sequence(selection, "a branch's columns"), [flow.name for flow in flows]
    if len(keys) and isinstance(keys[0], bool | np.bool_):
        return np.flatnonzero(as_integers(keys, "a branch's columns")).tolist()
    if not all(key in names for key in keys if isinstance(key, str)):
        raise UnknownStep("ColumnTransformer on columns that an earlier step names")
    return [names.index(key) if isinstance(key, str) else key for key in keys]

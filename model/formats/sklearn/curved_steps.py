"""The transformers that bend a column: functions, power and quantile transforms, and bins."""

from dataclasses import replace

import numpy as np

from sapwood.model.formats.containers.damage import require
from sapwood.model.formats.containers.fields import as_floats
from sapwood.model.formats.containers.records import Global, Record
from sapwood.model.formats.sklearn.columns import version_of
from sapwood.model.formats.sklearn.encoders import choice, dtype_of, one_hot
from sapwood.model.formats.sklearn.flows import Blocks, Flow, Sparse, UnknownStep
from sapwood.model.tree.curves import IN_SCIPY, NAMES, Bins, Function, Named, Power, PowerMethod, Quantiles
from sapwood.model.tree.features import Curve

_KEEP_WHOLE_NUMBERS = ("negative", "reciprocal", "square", "absolute", "floor", "ceil")
_TAKES_SCIPYS_FORM = (1, 9)


def function_name(function: object) -> str:
    """Which of the known functions of numpy and SciPy this is, or ""."""
    if isinstance(function, np.ufunc):
        name = function.__name__
        return name if name in NAMES and (name in IN_SCIPY or function is vars(np).get(name)) else ""
    if isinstance(function, Record) and function.library == "numpy" and function.name == "_ufunc_reconstruct":
        names = [each for each in function.arguments if isinstance(each, str)]
        function = Global(*names) if len(names) == 2 else None
    if not isinstance(function, Global) or function.name not in NAMES:
        return ""
    home = "scipy.special." if function.name in IN_SCIPY else "numpy."
    return function.name if f"{function.module}.".startswith(home) else ""


def has_arguments(step: Record, option: str) -> bool:
    given = step.get(option)
    return not (given is None or (isinstance(given, dict) and not given))


def _curved(step: Record, flow: Flow, function: Function, block: int) -> Flow:
    curve = Curve(function, block=block)
    if flow.text_fill:
        raise UnknownStep(f"{step.name} on text")
    if flow.sparse is Sparse.ALWAYS and not curve.keeps_gaps:
        raise UnknownStep(f"{step.name} on a sparse matrix")
    return flow.then(curve)


def apply_function(step: Record, flows: list[Flow], blocks: Blocks) -> list[Flow]:
    if step.flag("validate"):
        flows = blocks.take(step, flows)
    if "func" not in step:
        return flows
    name = function_name(step.get("func"))
    if not name or has_arguments(step, "kw_args"):
        raise UnknownStep(step.name)
    # numpy takes the narrowest float that holds the column, and each column of a frame by itself.
    least = "" if name in _KEEP_WHOLE_NUMBERS else "float16"
    result = []
    for flow in flows:
        (own,) = blocks.join([flow], least, to_float=name in IN_SCIPY)
        in_frame = flow.in_frame or not flow.holder.is_block
        result.append(_curved(step, replace(own, in_frame=in_frame), Named(name), blocks.latest))
    return result


def power(step: Record, flows: list[Flow], blocks: Blocks) -> list[Flow]:
    """Without the scaling that follows."""
    method: PowerMethod = "box-cox"
    if choice(step, "method", ("yeo-johnson", "box-cox")) == "yeo-johnson":
        method = "yeo-johnson" if version_of(step) >= _TAKES_SCIPYS_FORM else "yeo-johnson-by-power"
    exponents = step.floats("lambdas_", len(flows))
    if not np.isfinite(exponents).all():
        raise UnknownStep(f"{step.name} on a column without values")
    is_narrow = step.array("lambdas_", 1, "f").dtype == np.float32
    flows = blocks.take(step, flows, to_float=True)
    return [
        _curved(step, flow, Power(method, exponent, is_narrow), blocks.latest)
        for flow, exponent in zip(flows, exponents.tolist(), strict=True)
    ]


def quantile(step: Record, flows: list[Flow], blocks: Blocks) -> list[Flow]:
    is_normal = choice(step, "output_distribution", ("uniform", "normal")) == "normal"
    references, quantiles = step.floats("references_"), step.array("quantiles_", 2, "f")
    require(len(references) and quantiles.shape == (len(references), len(flows)), "its quantiles do not fit")
    blocks.hold(quantiles.size)
    rising = np.column_stack([quantiles, references])
    if quantiles.dtype != float or not (np.isfinite(rising).all() and (np.diff(rising, axis=0) >= 0).all()):
        raise UnknownStep(f"{step.name} with these quantiles")
    flows = blocks.take(step, flows, to_float=True)
    shares = tuple(references.tolist())
    return [
        _curved(step, flow, Quantiles(tuple(own), shares, is_normal), blocks.latest)
        for flow, own in zip(flows, quantiles.T.tolist(), strict=True)
    ]


def bins(step: Record, flows: list[Flow], blocks: Blocks) -> list[Flow]:
    encoding = choice(step, "encode", ("onehot", "onehot-dense", "ordinal"))
    if version_of(step) < (1, 1):  # which moved values that were close to an edge
        raise UnknownStep(f"{step.name} from before scikit-learn 1.1")
    flows = blocks.take(step, flows, to_float=True)
    if "dtype" in step:
        holder = blocks.new(dtype_of(step))
        flows = [replace(flow, holder=holder) for flow in flows]
    binned = []
    for flow, listed in zip(flows, step.sequence("bin_edges_", len(flows)), strict=True):
        edges = as_floats(listed, "the edges of bins")[1:-1]
        blocks.hold(len(edges))
        require(np.isfinite(edges).all() and (np.diff(edges) >= 0).all(), "the edges of bins do not rise")
        own = _curved(step, flow, Bins(tuple(edges.tolist())), blocks.latest)
        binned.append(replace(own, sparse=Sparse.NEVER))
    if encoding == "ordinal":
        return binned
    holder = binned[0].holder
    flags = one_hot(step.record("_encoder"), binned, blocks)
    return [replace(flow, holder=holder) for flow in flags]

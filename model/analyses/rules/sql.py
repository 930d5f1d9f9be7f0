"""A tree as an SQL query."""

import datetime
import re

import numpy as np

from sapwood.model.analyses.rules.words import turns
from sapwood.model.common.errors import SapwoodError
from sapwood.model.common.labels import label_key
from sapwood.model.common.progress import Progress, silent, tracked
from sapwood.model.tree.ensemble import Ensemble
from sapwood.model.tree.features import Arithmetic, Feature, Lookup, Numbers, Swap
from sapwood.model.tree.questions import EPOCH, clock_text, question
from sapwood.model.tree.tree import Tree


def _quoted(text: str, mark: str) -> str:
    return mark + text.replace(mark, mark * 2) + mark


def _largest_left(feature: Feature, threshold: float) -> float:
    """The largest input that goes left, by bisection through the stored transform and rounding."""
    steps = [step for step in feature.transforms if not isinstance(step, Swap)]
    if not steps and not feature.float32:
        return threshold

    def value(rank: int) -> float:
        """Doubles in order of size, numbered through their bits."""
        return float(np.copysign(np.int64(abs(rank)).view(np.float64), rank))

    high = int(np.float64(np.finfo(float).max).view(np.int64))
    low = -high
    while high - low > 1:
        middle = (low + high) // 2
        low, high = (
            (middle, high)
            if feature.run(steps, Numbers(np.array([value(middle)])))[0] <= threshold
            else (low, middle)
        )
    return value(low)


def _sql_marked(name: str, swap: Swap) -> str:
    if np.isfinite(swap.value):
        return f"ABS({name} - ({swap.value!r})) <= {swap.within!r}"
    largest = float(np.finfo(float).max)  # SQL has no word for infinity
    return f"{name} > {largest!r}" if swap.value > 0 else f"{name} < {-largest!r}"


def _sql_members(feature: Feature, name: str, labels: tuple[str, ...]) -> tuple[str, str]:
    """The two sides of IN."""
    known = feature.labels or labels
    if all(re.fullmatch(r"-?\d+(\.\d+)?", label) and label_key(label) == label for label in known):
        return name, ", ".join(labels)
    if all(label.lower() in ("true", "false") for label in known):  # databases spell these either way
        return f"LOWER(CAST({name} AS CHAR(5)))", ", ".join(
            f"'{each.lower()}', '{label_key(each)}'" for each in labels
        )
    literals = [_quoted(label, "'") for label in labels]
    if feature.any_case:
        return f"LOWER(TRIM({name}))", ", ".join(f"LOWER(TRIM({each}))" for each in literals)
    return name, ", ".join(literals)


def _sql_value(feature: Feature, value: float) -> str:
    if feature.time:
        return f"'{clock_text(np.floor(value * 1e6) / 1e6)}'"
    if feature.date:
        return f"'{(EPOCH + datetime.timedelta(seconds=np.floor(value * 86_400))).isoformat(' ')}'"
    return repr(value)


def _sql_test(ensemble: Ensemble, tree: Tree, node: int) -> tuple[str, str]:
    """Conditions for the left and the right branch, neither of which is ever NULL when it should hold."""
    feature, asked = ensemble.features[tree.feature[node]], question(ensemble, tree, node)
    name, kinds = _quoted(feature.input_name, '"'), [type(step) for step in feature.chain]
    if Arithmetic in kinds and any(kind in (Swap, Lookup) for kind in kinds[kinds.index(Arithmetic) :]):
        raise SapwoodError(f"“{feature.name}” is recoded after scaling, which SQL cannot repeat exactly.")
    if asked.test == "missing":
        yes, no = f"{name} IS NULL", f"{name} IS NOT NULL"
        return (no, yes) if asked.yes else (yes, no)
    if asked.test == "in":
        subject, listed = _sql_members(feature, name, asked.labels)
        yes, no = (
            (f"{subject} IN ({listed})", f"{subject} NOT IN ({listed})")
            if listed
            else ("1 = 0", f"{name} IS NOT NULL")
        )
    else:
        limit = min(_largest_left(feature, float(tree.threshold[node])), float(np.finfo(float).max))
        literal = _sql_value(feature, limit)
        yes, no = f"{name} <= {literal}", f"{name} > {literal}"
        for swap in (step for step in feature.transforms if isinstance(step, Swap)):
            marked = _sql_marked(name, swap)
            condition = tree.condition(node)
            encoded = feature.run(feature.chain, Numbers(np.array([swap.value])))
            if condition and condition.route(encoded)[0] == 0:
                yes, no = f"({yes} OR {marked})", f"({no} AND NOT {marked})"
            else:
                yes, no = f"({yes} AND NOT {marked})", f"({no} OR {marked})"
    yes, no = (
        (f"({yes} OR {name} IS NULL)", no) if asked.missing_passes else (yes, f"({no} OR {name} IS NULL)")
    )
    return (no, yes) if asked.yes else (yes, no)


def rules_sql(ensemble: Ensemble, tree: Tree, progress: Progress = silent) -> str:
    """A query in standard SQL that adds each row's leaf and prediction."""
    if not tree.has_conditions or not tree.predictions.shape[1]:
        raise SapwoodError("SQL needs a threshold on every split, and a prediction in every leaf.")
    tests = {
        split: _sql_test(ensemble, tree, split) for split in tracked(tree.shape.splits.tolist(), progress)
    }
    leaves, predicted = tree.shape.leaves.tolist(), tree.predictions[tree.shape.leaves]
    if ensemble.classes and not ensemble.boosted and ensemble.targets == 1:
        outputs = [[_quoted(ensemble.classes[k], "'") for k in predicted.argmax(axis=1)]]
    else:
        outputs = [list(map(repr, column)) for column in predicted.T.tolist()]
    lines = ["SELECT routed.*"]
    for position, values in enumerate(outputs, 1):
        lines[-1] += ","
        lines += ["  CASE sapwood_leaf", *(f"    WHEN {n} THEN {value}" for n, value in enumerate(values, 1))]
        suffix = f"_{position}" if len(outputs) > 1 else ""
        lines.append(f"  END AS sapwood_prediction{suffix}")
    lines += ["FROM (", "  SELECT data.*,", "    CASE"]
    for number, leaf in enumerate(leaves, 1):
        rule = " AND ".join(tests[split][child != split + 1] for split, child in turns(tree, leaf))
        lines.append(f"      WHEN {rule or '1 = 1'} THEN {number}")
    return "\n".join([*lines, "    END AS sapwood_leaf", "  FROM data", ") AS routed;", ""])

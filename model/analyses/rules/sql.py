"""A tree as an SQL query, with a nested CASE for each column that it adds.

A split's deepest branch carries on in the same CASE, as further WHENs. So the nesting grows with the
logarithm of the leaves, however deep the tree is. Each CASE stands alone, and names no column but the
user's, so the query also works on a table that was scored before.
"""

from collections.abc import Iterator
from functools import cache
from typing import Any

import numpy as np

from sapwood.model.analyses.predictions.outcomes import (
    LEAF_NAME,
    leaf_columns,
    outcome_columns,
    value_columns,
)
from sapwood.model.analyses.rules.sql_branches import BranchTests, number_text, quoted_text
from sapwood.model.common.arrays import Array
from sapwood.model.common.errors import SapwoodError
from sapwood.model.common.progress import Progress, silent, tracked
from sapwood.model.compute.prediction import packed_trees, why_not_predict, why_not_score
from sapwood.model.tree.ensemble import Ensemble
from sapwood.model.tree.tree import Tree

_MOST_NESTING = 14  # SQLite's parser holds about 18 CASEs, and a test needs some of that room

Line = tuple[str, int | None]  # text, and the node of the leaf whose value follows it


def _columns(ensemble: Ensemble, tree: Tree) -> dict[str, Array]:
    """What each leaf gives. A booster's tree among others gives only its part of the margin."""
    leaves = tree.shape.leaves
    if not ensemble.boosted:
        outcomes = outcome_columns(ensemble, tree.predictions[leaves])
    elif len(ensemble.trees) == 1 and not (why_not_predict(ensemble) or why_not_score(ensemble)):
        outcomes = outcome_columns(ensemble, ensemble.start + packed_trees(ensemble).values[leaves])
    else:
        outcomes = value_columns(tree.predictions[leaves])
    columns = outcomes | leaf_columns(tree, leaves)
    if not tree.has_names:
        del columns[LEAF_NAME]
    return columns


def _literal(value: Any) -> str:
    if isinstance(value, str):
        return quoted_text(value)
    if isinstance(value, float):
        return "NULL" if np.isnan(value) else number_text(value)
    return str(value).upper()


def _last_branches(tree: Tree) -> dict[int, int]:
    """For each split, the child that needs the most nesting, which therefore goes last."""
    nesting = [0] * len(tree)
    last = {}
    for split in tree.shape.splits[::-1].tolist():
        *others, last[split] = sorted(tree.shape.children(split), key=nesting.__getitem__)
        nesting[split] = max(nesting[last[split]], 1 + nesting[others[-1]])
    if nesting[0] > _MOST_NESTING:
        raise SapwoodError(
            f"This tree needs {nesting[0]} levels of CASE, and databases take {_MOST_NESTING}. Prune it."
        )
    return last


def _case_lines(
    tree: Tree, tests: dict[int, list[str]], last: dict[int, int], node: int, indent: str
) -> Iterator[Line]:
    """What stands between CASE and END."""
    while node in last:
        for child, test in zip(tree.shape.children(node), tests[node], strict=True):
            if child == last[node]:
                continue
            if child in last:
                yield f"{indent}WHEN {test} THEN CASE", None
                yield from _case_lines(tree, tests, last, child, indent + "  ")
                yield f"{indent}END", None
            else:
                yield f"{indent}WHEN {test} THEN ", child
        node = last[node]
    yield f"{indent}ELSE ", node


def rules_sql(ensemble: Ensemble, tree: Tree, progress: Progress = silent) -> str:
    if not tree.has_conditions or not tree.predictions.shape[1]:
        raise SapwoodError("SQL needs a threshold on every split, and a prediction in every leaf.")
    if any(ensemble.features[feature].derived for feature in tree.feature[tree.shape.splits].tolist()):
        raise SapwoodError(
            "This tree asks about CatBoost's categories, which it knows only by hashes that SQL cannot work "
            "out. Score the table with Sapwood instead."
        )
    last = _last_branches(tree)
    tests_of = cache(lambda feature: BranchTests(ensemble.features[feature]))
    tests = {}
    for split in tracked(tree.shape.splits.tolist(), progress):
        condition = tree.condition(split)
        assert condition
        tests[split] = tests_of(condition.feature).of(condition)
    lines = list(_case_lines(tree, tests, last, 0, "    "))
    selected = ["data.*"]
    for name, values in _columns(ensemble, tree).items():
        literals = dict(zip(tree.shape.leaves.tolist(), map(_literal, values.tolist()), strict=True))
        body = "\n".join(text if leaf is None else text + literals[leaf] for text, leaf in lines)
        expression = f"CASE\n{body}\n  END" if last else literals[0]
        is_plain = name.isascii() and name.isidentifier()
        selected.append(f"{expression} AS " + (name if is_plain else quoted_text(name, '"')))
    comments = "".join(f"-- {' '.join(notice.split())}\n" for notice in ensemble.notices)
    return comments + "SELECT " + ",\n  ".join(selected) + "\nFROM data;\n"

"""Fresh problems with friendly numbers. A level and a seed always give the same one."""

import json
import random
from dataclasses import replace
from typing import Any

import numpy as np

from sapwood.model.compute.impurity import contributions
from sapwood.model.formats.document import parse_document
from sapwood.model.teaching.practice.exercises import Exercise, Task, whole_tree
from sapwood.model.teaching.working.expressions import is_short
from sapwood.model.tree.ensemble import Ensemble

LEVELS = {
    1: "Recognise the quantities",
    2: "Compute one split",
    3: "Compare splits and normalise",
    4: "Total a tree and a forest",
    5: "Diagnose a ranking",
}
MOST_PROBLEMS = 200
_FEATURES = ("sunny", "weekend", "student", "member", "urban", "online", "large", "new")
_SIZES = {8: [(4, 4), (2, 6)], 10: [(5, 5), (2, 8), (4, 6)], 16: [(8, 8)], 20: [(10, 10), (4, 16)]}
_VERDICTS = (
    "It matters",
    "It is masked by a related column",
    "It is inflated",
    "There is no evidence either way",
)

Nodes = list[dict[str, Any]]


def _leaves(draw: random.Random, sizes: tuple[int, ...], regresses: bool) -> Nodes:
    if regresses:
        return [{"values": sorted(draw.randint(1, 9) for _ in range(size))} for size in sizes]
    return [{"counts": [first := draw.randint(0, size), size - first]} for size in sizes]


def _numbered(nodes: Nodes) -> dict[str, Nodes]:
    return {"nodes": [{"id": position, **node} for position, node in enumerate(nodes)]}


def _stump(draw: random.Random, feature: str, total: int, regresses: bool = False) -> dict[str, Nodes]:
    sizes = draw.choice([(2, 2), (2, 3), (3, 2)]) if regresses else draw.choice(_SIZES[total])
    return _numbered([{"feature": feature, "children": [1, 2]}, *_leaves(draw, sizes, regresses)])


def _two_levels(draw: random.Random, features: list[str], total: int) -> dict[str, Nodes]:
    first, second, other = _leaves(draw, (*draw.choice(_SIZES[total // 2]), total // 2), False)
    return _numbered(
        [
            {"feature": features[0], "children": [1, 2]},
            {"feature": features[1], "children": [3, 4]},
            other,
            first,
            second,
        ]
    )


def _is_friendly(ensemble: Ensemble) -> bool:
    """Every split helps, all trees hold the same samples, and results end within a few decimals."""
    added = np.concatenate(
        [contributions(tree, ensemble.criterion)[tree.shape.splits] for tree in ensemble.trees]
    )
    means = np.concatenate([tree.mean.ravel() for tree in ensemble.trees])
    is_even = ensemble.criterion == "entropy" or all(map(is_short, added))
    return bool(
        (added > 0.01).all()
        and is_even
        and (means % 1 == 0).all()
        and len({tuple(t.counts[0]) for t in ensemble.trees}) == 1
    )


def _trees(draw: random.Random, level: int) -> Ensemble:
    features = draw.sample(_FEATURES, 2)
    criterion = draw.choice(["gini", "entropy", "variance"]) if level == 2 else "gini"
    while True:
        total = draw.choice([16, 20] if level > 2 else [8, 10, 20])
        trees = [
            _two_levels(draw, features, total)
            if level > 2
            else _stump(draw, features[0], total, criterion == "variance")
        ]
        trees += [_stump(draw, features[1], total)] * (level == 4)
        classes = [] if criterion == "variance" else ["A", "B"]
        ensemble = parse_document(
            json.dumps({"sapwood": 1, "criterion": criterion, "classes": classes, "trees": trees}).encode()
        )
        if _is_friendly(ensemble):
            return ensemble


def _diagnosis(draw: random.Random, ensemble: Ensemble) -> tuple[Task, ...]:
    name, verdict, drop = draw.choice(ensemble.feature_names), draw.randrange(3), draw.randint(9, 20)
    alone = (
        f"{drop} points (95% interval {drop - 4} to {drop + 4})"
        if verdict == 0
        else "0 points (95% interval −1 to 1)"
    )
    group = (
        f"Shuffling it together with a column that nearly copies it costs {drop} points."
        if verdict == 1
        else "No other column resembles it."
    )
    why = (
        "The whole interval lies above zero, so the model needs the column on new rows.",
        "Alone it can be spared because its twin stands in, yet together they clearly matter.",
        "It earned a share on the training rows, and new rows show no use for it.",
    )[verdict]
    question = (
        f"On 2,000 held-out rows, shuffling “{name}” lowers a larger model's accuracy by {alone}. "
        f"{group} Its share of MDI there is {draw.randint(12, 35)}%. What do you conclude?"
    )
    return (
        Task(
            feature=name,
            steps=("raw", "total", "share"),
            say=f"First find the share of “{name}” in this tree.",
        ),
        Task(question=question, options=_VERDICTS, answer=verdict, why=why),
    )


def new_problem(level: int, seed: int) -> Exercise:
    draw = random.Random(f"{level} {seed}")
    ensemble = _trees(draw, level)
    tasks = whole_tree(ensemble, range(len(ensemble.trees)))
    if level == 1:
        tasks = (Task(node=0, steps=("impurity",)), Task(node=1, steps=("impurity", "arrival")))
    elif level == 2:
        tasks = tasks[:1]
    elif level == 5:
        tasks = _diagnosis(draw, ensemble)
    title = f"{LEVELS[level]} (level {level}, seed {seed})"
    return Exercise(title, replace(ensemble, title=title), tasks)

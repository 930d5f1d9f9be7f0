"""Fresh problems with friendly numbers. A level and a seed always give the same one."""

import random
from dataclasses import replace

import numpy as np

from sapwood.model.compute.criteria import criterion_named
from sapwood.model.compute.expressions import is_short
from sapwood.model.compute.impurity import contributions
from sapwood.model.teaching.practice.exercises import Exercise, Task, whole_tree
from sapwood.model.tree import graph as graphs
from sapwood.model.tree.ensemble import Ensemble
from sapwood.model.tree.features import Feature
from sapwood.model.tree.statistics import Figures, Statistics, moments_of
from sapwood.model.tree.tree import Node, Tree
from sapwood.model.tree.validation import validate

LEVELS = {
    1: "Recognise the quantities",
    2: "Compute one split",
    3: "Compare splits and normalise",
    4: "Total a tree and a forest",
    5: "Diagnose a ranking",
}
MOST_PROBLEMS = 200
_FEATURES = ("sunny", "weekend", "student", "member", "urban", "online", "large", "new")
_CLASSES = ("A", "B")
_SIZES = {8: [(4, 4), (2, 6)], 10: [(5, 5), (2, 8), (4, 6)], 16: [(8, 8)], 20: [(10, 10), (4, 16)]}
_VERDICTS = (
    "It matters",
    "It is masked by a related column",
    "It is inflated",
    "There is no evidence either way",
)


class _Sketch:
    """One tree being drawn at random, as a graph. Nodes are numbered as they are added."""

    def __init__(self, draw: random.Random, statistics: Statistics) -> None:
        self._draw = draw
        self._statistics = statistics
        self.graph = graphs.new_graph(statistics)
        self.graph.add_node(0, node=Node(0, **statistics.empty_leaf(len(_CLASSES))))

    def leaves(self, sizes: tuple[int, ...]) -> list[Figures]:
        return [self._leaf(size) for size in sizes]

    def _leaf(self, size: int) -> Figures:
        if self._statistics.has_means:
            return moments_of(sorted(float(self._draw.randint(1, 9)) for _ in range(size)))
        first = self._draw.randint(0, size)
        return {"counts": (first, size - first)}

    def split(self, node: int, feature: int, leaves: list[Figures]) -> None:
        for leaf in leaves:
            graphs.add_leaf(self.graph, node, **leaf)
        graphs.update(self.graph, node, feature=feature, **self._statistics.new_split())


def _stump(draw: random.Random, statistics: Statistics, feature: int, total: int) -> Tree:
    sizes = draw.choice([(2, 2), (2, 3), (3, 2)] if statistics.has_means else _SIZES[total])
    sketch = _Sketch(draw, statistics)
    sketch.split(0, feature, sketch.leaves(sizes))
    return Tree.from_graph(sketch.graph)


def _two_levels(draw: random.Random, total: int) -> Tree:
    sketch = _Sketch(draw, Statistics.COUNTS)
    first, second, other = sketch.leaves((*draw.choice(_SIZES[total // 2]), total // 2))
    sketch.split(0, 0, [{}, other])
    sketch.split(1, 1, [first, second])
    return Tree.from_graph(sketch.graph)


def _is_friendly(ensemble: Ensemble) -> bool:
    """Every split helps, all trees hold the same samples, and results end within a few decimals."""
    added = np.concatenate(
        [contributions(tree, ensemble.criterion)[tree.shape.splits] for tree in ensemble.trees]
    )
    means = np.concatenate([tree.mean.ravel() for tree in ensemble.trees])
    is_even = not criterion_named(ensemble.criterion).is_rational or all(map(is_short, added))
    return bool(
        (added > 0.01).all()
        and is_even
        and (means % 1 == 0).all()
        and len({tuple(t.counts[0]) for t in ensemble.trees}) == 1
    )


def _trees(draw: random.Random, level: int) -> Ensemble:
    features = draw.sample(_FEATURES, 2)
    criterion = criterion_named(draw.choice(["gini", "entropy", "variance"]) if level == 2 else "gini")
    statistics = criterion.statistics
    classes = _CLASSES if statistics.has_counts else ()
    names = features if level > 2 else features[:1]
    while True:
        total = draw.choice([16, 20] if level > 2 else [8, 10, 20])
        trees = [_two_levels(draw, total) if level > 2 else _stump(draw, statistics, 0, total)]
        # Drawn at every level, so that a seed on a printed worksheet keeps its problem.
        second = _stump(draw, Statistics.COUNTS, 1, total)
        if level == 4:
            trees.append(second)
        ensemble = validate(Ensemble(tuple(trees), tuple(map(Feature, names)), criterion.name, classes))
        if _is_friendly(ensemble):
            return ensemble


def _diagnosis(draw: random.Random, ensemble: Ensemble) -> tuple[Task, ...]:
    name = draw.choice(ensemble.feature_names)
    verdict = draw.randrange(3)
    drop = draw.randint(9, 20)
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
            say=f"First find the share of “{name}” in this tree. Work out its splits on paper.",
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
    return Exercise(title, replace(ensemble, title=title), tasks, level=level)

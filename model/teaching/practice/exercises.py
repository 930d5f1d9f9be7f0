"""An exercise: a tree, and tasks whose questions are the lines of its working."""

import math
from dataclasses import dataclass

from msgspec import Struct

from sapwood.model.analyses.importance.attribution import Attribution
from sapwood.model.common.numerals import amount, counted
from sapwood.model.compute.criteria import criterion_named
from sapwood.model.compute.impurity import arrival_weights, decreases, impurities
from sapwood.model.teaching.working.features import feature_working
from sapwood.model.teaching.working.nodes import node_working
from sapwood.model.teaching.working.steps import Line, Step, Working
from sapwood.model.tree.edits.core import Place
from sapwood.model.tree.edits.structure import values_below
from sapwood.model.tree.ensemble import Ensemble
from sapwood.model.tree.questions import branch_label

UNWEIGHTED = "You averaged the children without weights. Each counts by its share of the samples."
NO_ARRIVAL = "You left out the arrival weight. A split counts only for the share of samples that reach it."
NATURAL_LOG = "You used the natural logarithm. Entropy here is in bits, so take log base 2."
SAMPLE_VARIANCE = "You divided by n − 1. A node's variance divides by n."
RAW_FOR_SHARE = "That is the raw value. Divide it by the total of all features to get the share."


class Task(Struct, frozen=True, forbid_unknown_fields=True):
    """Steps of a node's or a feature's working to fill in, or a question with options."""

    say: str = ""
    tree: int = 0
    node: int | None = None  # an id
    feature: str | None = None
    steps: tuple[str, ...] = ()  # empty for all
    method: str = ""  # what the chart should show meanwhile
    question: str = ""
    options: tuple[str, ...] = ()
    answer: int = 0
    why: str = ""


@dataclass(frozen=True, eq=False)
class Exercise:
    title: str
    ensemble: Ensemble
    tasks: tuple[Task, ...]
    conceals: bool = True
    lesson: str = ""  # the name under which progress is remembered


@dataclass(frozen=True, eq=False)
class Blank:
    step: Step
    line: Line
    slips: dict[str, float]

    @property
    def title(self) -> str:
        title = self.line.name or self.step.neutral_title or self.step.title
        return f"{title}, {self.line.label}" if self.line.label else title

    @property
    def prompt(self) -> str:
        return f"{self.title}: {self.line.symbol.text}"

    @property
    def is_given(self) -> bool:
        """A stated or stored figure, which cannot be worked out from the tree."""
        return self.line.numbers is None


def whole_tree(ensemble: Ensemble, trees: range) -> tuple[Task, ...]:
    splits = [(tree, node) for tree in trees for node in ensemble.trees[tree].shape.splits.tolist()]
    used = dict.fromkeys(ensemble.trees[tree].feature.item(node) for tree, node in splits)
    nodes = (Task(tree=tree, node=ensemble.trees[tree].id.item(node)) for tree, node in splits)
    return (*nodes, *(Task(feature=ensemble.features[feature].name) for feature in used))


def place_of(ensemble: Ensemble, task: Task) -> Place | None:
    node = None if task.node is None else ensemble.trees[task.tree].find(task.node)
    return None if node is None else Place(task.tree, node)


def working_of(attribution: Attribution, task: Task) -> Working:
    if place := place_of(attribution.ensemble, task):
        working = node_working(attribution, place)
    elif task.feature in attribution.names:
        working = feature_working(attribution, attribution.names.index(task.feature))
    else:
        return Working("", "", ())
    steps = tuple(step for step in working.steps if not task.steps or step.key in task.steps)
    return Working(working.title, working.subtitle, steps)


def blanks_of(attribution: Attribution, task: Task) -> list[Blank]:
    return [
        Blank(step, line, _slips(attribution, task, step, line))
        for step in working_of(attribution, task).steps
        for line in step.lines
    ]


def _slips(attribution: Attribution, task: Task, step: Step, line: Line) -> dict[str, float]:
    """What the line comes to after each common slip, as a change to the true figures."""
    ensemble = attribution.ensemble
    slips = {}
    if criterion_named(ensemble.criterion).in_bits and step.key not in ("arrival", "share", "prediction"):
        slips[NATURAL_LOG] = line.result * math.log(2)
    if task.feature is not None:
        bar = attribution.names.index(task.feature)
        if step.key == "share":
            slips[RAW_FOR_SHARE] = float(attribution.importance.values[bar])
        elif step.key == "raw" and len(ensemble.trees) == 1 and attribution.method == "mdi":
            slips[NO_ARRIVAL] = float(
                decreases(ensemble.trees[0], ensemble.criterion)[attribution.splits_of(bar).node].sum()
            )
    if not (place := place_of(ensemble, task)):
        return slips
    tree = ensemble.trees[place.tree]
    node = place.node
    impurity = impurities(tree, ensemble.criterion)
    children = tree.shape.children(node)
    if ensemble.statistics.has_means and line.impurity_of is not None:
        count = float(tree.weight[line.impurity_of])
        slips[SAMPLE_VARIANCE] = line.result * count / (count - 1) if count > 1 else math.nan
    if children:
        plain_mean = float(impurity[children].mean())
        drop = float(impurity[node]) - plain_mean
        unweighted = {
            "weighted": plain_mean,
            "decrease": drop,
            "contribution": drop * arrival_weights(tree)[node],
        }
        slips[UNWEIGHTED] = unweighted.get(step.key, math.nan)
    if step.key == "contribution" and attribution.method == "mdi":
        slips[NO_ARRIVAL] = float(decreases(tree, ensemble.criterion)[node])
    return slips


def givens_of(ensemble: Ensemble, place: Place) -> str:
    """The figures that the task needs, which a crowded card may have no room for."""
    tree = ensemble.trees[place.tree]

    def holds(node: int) -> str:
        if tree.counts.shape[1]:
            return " | ".join(map(amount, tree.counts[node]))
        values = values_below(tree, node) if tree.weight[node] <= 30 else None
        return ", ".join(map(amount, values)) if values else counted(tree.weight[node], "sample")

    sides = (
        f" Branch “{branch_label(ensemble, tree, child)}” holds {holds(child)}."
        for child in tree.shape.children(place.node)
    )
    whole = counted(tree.weight[0], "sample")
    return f"This node holds {holds(place.node)}.{''.join(sides)} The whole tree has {whole}."

"""An exercise: a tree, and tasks whose questions are the lines of its working."""

import math
from dataclasses import dataclass

from msgspec import Struct

from sapwood.model.analyses.importance.attribution import Attribution
from sapwood.model.compute.criteria import Gini, criterion_named
from sapwood.model.compute.impurity import arrival_weights, decreases, impurities
from sapwood.model.teaching.practice.solved import NOTHING_SOLVED, Solved
from sapwood.model.teaching.practice.wording import (
    feature_blank_title,
    node_blank_title,
    node_heading,
    subject_node,
)
from sapwood.model.teaching.working.features import feature_working
from sapwood.model.teaching.working.nodes import node_working
from sapwood.model.teaching.working.steps import Line, Math, Step, Working
from sapwood.model.tree.edits.core import Place
from sapwood.model.tree.ensemble import Ensemble

UNWEIGHTED = "You averaged the children without weights. Each counts by its share of the samples."
NO_ARRIVAL = "You left out the arrival weight. A split counts only for the share of samples that reach it."
NATURAL_LOG = "You used the natural logarithm. Entropy here is in bits, so take log base 2."
SAMPLE_VARIANCE = "You divided by n − 1. A node's variance divides by n."
NO_ONE_MINUS = "You forgot the “1 −”. That is the sum of the squared shares, and Gini is 1 minus it."
NO_MINUS = "You forgot the minus sign. Logarithms of shares are negative, and entropy is minus their sum."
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
    level: int = 0  # of a generated problem


@dataclass(frozen=True, eq=False)
class Blank:
    step: Step
    line: Line
    title: str
    slips: dict[str, float]
    solves: Solved

    @property
    def asked(self) -> list[Math]:
        """The line up to where its numbers begin."""
        return [*self.line.pieces[: 2 if self.line.formula else 1], Math("=", r"\mathrm{} = \mathrm{}")]

    @property
    def answered(self) -> list[Math]:
        """The line without its numbers, which may be the answers to other blanks."""
        return [*self.asked[:-1], self.line.pieces[-1]]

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


def heading_of(ensemble: Ensemble, task: Task) -> str:
    place = place_of(ensemble, task)
    return node_heading(ensemble, place) if place else f"The importance of “{task.feature}”"


def blanks_of(attribution: Attribution, task: Task) -> list[Blank]:
    return [
        _blank(attribution, task, step, position)
        for step in working_of(attribution, task).steps
        for position in range(len(step.lines))
    ]


def _blank(attribution: Attribution, task: Task, step: Step, position: int) -> Blank:
    ensemble = attribution.ensemble
    line = step.lines[position]
    place = place_of(ensemble, task)
    solves = NOTHING_SOLVED
    if place:
        title = node_blank_title(ensemble, place, step, position)
    else:
        title = feature_blank_title(ensemble, task.feature or "", step, line)
    if place and (node := subject_node(step, position)) is not None:
        figure = "prediction" if line.impurity_of is None else "impurity"
        solves = Solved(frozenset({(Place(place.tree, node), figure)}))
    elif place and line is step.lines[-1]:
        solves = Solved(frozenset({(place, step.key)}))
    elif task.feature is not None and line is step.lines[-1]:
        solves = Solved(of_features=frozenset({(task.feature, step.key)}))
    return Blank(step, line, title, _slips(attribution, task, step, line), solves)


def _slips(attribution: Attribution, task: Task, step: Step, line: Line) -> dict[str, float]:
    """What the line comes to after each common slip, as a change to the true figures."""
    ensemble = attribution.ensemble
    slips = {}
    criterion = criterion_named(ensemble.criterion)
    if line.impurity_of is not None and isinstance(criterion, Gini):
        slips[NO_ONE_MINUS] = 1 - line.result
    if line.impurity_of is not None and criterion.in_bits:
        slips[NO_MINUS] = -line.result
    if criterion.in_bits and step.key not in ("arrival", "share", "prediction", "gain_ratio"):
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

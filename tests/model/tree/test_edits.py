import pytest

import sapwood
from helpers.editing import set_count
from helpers.trees import stump
from sapwood.model.compute.criteria import name_criterion
from sapwood.model.tree.edits import figures, names, structure
from sapwood.model.tree.edits.core import Place
from sapwood.model.tree.statistics import Statistics
from sapwood.resources import example_path


def example(name):
    return sapwood.load(example_path(name)).ensemble


def raw(ensemble):
    return sapwood.Model(ensemble).importance().raw


def test_splitting_and_pruning_leave_the_parent_as_it_was():
    split = structure.split_leaf(example("two-levels"), Place(0, 4))
    assert split.trees[0].counts[4:].tolist() == [[1, 7], [1, 4], [0, 3]]
    pruned = structure.prune(split, Place(0, 1))
    assert pruned.trees[0].counts[:2].tolist() == [[8, 8], [7, 1]]
    assert pruned.feature_names == ["F1", "F3"]


def test_a_pruned_regression_leaf_keeps_its_values():
    assert structure.prune(example("variance"), Place(0, 0)).trees[0].values[0] == (2, 4, 6, 8)


def test_moving_samples_keeps_the_parent_fixed():
    moved = figures.move_samples(example("one-split"), Place(0, 1), 5, class_index=0)
    assert moved.trees[0].counts.tolist() == [[5, 5], [5, 0], [0, 5]]
    moved = figures.move_samples(example("variance"), Place(0, 1), 1)
    assert raw(moved)["X"] == pytest.approx(1 / 4 * 3 / 4 * 4**2)


def test_a_pasted_branch_brings_its_features_and_matches_classes_by_name():
    copied = stump([3, 0], [1, 2], feature="new", classes=["class 1", "class 0"]).ensemble
    pasted = structure.paste_branch(example("two-levels"), Place(0, 1), copied)
    assert pasted.feature_names == ["F1", "new"]
    assert pasted.trees[0].counts[:4].tolist() == [[3, 11], [2, 4], [0, 3], [2, 1]]


def test_branches_and_classes_come_and_go():
    wider = figures.add_class(structure.add_branch(example("one-split"), Place(0, 0)))
    wider = set_count(wider, Place(0, 3), 2, 10)
    assert wider.trees[0].counts[0].tolist() == [5, 5, 10]
    assert raw(figures.remove_class(structure.remove_branch(wider, Place(0, 3)), 2)) == pytest.approx(
        {"X1": 1 / 3}
    )


@pytest.mark.parametrize(
    "impossible",
    [
        lambda: set_count(example("one-split"), Place(0, 1), 0, -1),
        lambda: set_count(example("one-split"), Place(0, 0), 0, 1),
        lambda: figures.set_figure(example("arrival-weight"), Place(0, 0), "decrease", 1.5),
        lambda: names.rename_feature(example("two-levels"), 0, "F2"),
        lambda: names.rename_class(example("two-levels"), 0, "  "),
        lambda: structure.paste_branch(example("two-levels"), Place(0, 1), example("variance")),
        lambda: structure.remove_tree(example("one-split"), 0),
    ],
)
def test_impossible_edits_are_refused(impossible):
    with pytest.raises(sapwood.SapwoodError):
        impossible()


def test_typed_impurities_take_over_from_a_new_splits_decrease():
    ensemble = name_criterion(structure.new_document(Statistics.STATED), "entropy")
    ensemble = structure.split_leaf(ensemble, Place(0, 0))
    for node, figure, value in [
        (0, "impurity", 1.5),
        (1, "weight", 60),
        (1, "impurity", 0.3),
        (2, "weight", 40),
        (2, "impurity", 0.2),
    ]:
        ensemble = figures.set_figure(ensemble, Place(0, node), figure, value)
    assert sapwood.Model(ensemble).importance().raw["F1"] == pytest.approx(1.5 - 0.6 * 0.3 - 0.4 * 0.2)

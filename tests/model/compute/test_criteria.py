import copy
from dataclasses import replace
from typing import get_args

import numpy as np
import pytest

import sapwood
from helpers.trees import stump
from sapwood.model.compute.criteria import CRITERIA, criterion_named, set_criterion
from sapwood.model.compute.expressions import over
from sapwood.model.compute.impurity import contributions
from sapwood.model.tree.ensemble import CriterionName


def test_every_name_has_its_criterion():
    assert [criterion.name for criterion in CRITERIA] == list(get_args(CriterionName))


@pytest.mark.parametrize(("name", "impurity"), [("gini", 0.625), ("entropy", 1.5)])
def test_the_impurity_and_its_working_agree_with_hand_arithmetic(name, impurity):
    criterion = criterion_named(name)
    assert criterion.of_counts(np.array([[2.0, 1, 1, 0], [0, 0, 0, 0]])).tolist() == [impurity, 0]
    assert criterion.written_out([over(2, 4), over(1, 4), over(1, 4)]).written(0).value == impurity


@pytest.mark.parametrize("name", ["gain_ration", "variance", "poisson", "gain"])
def test_a_criterion_that_is_unknown_or_does_not_fit_is_never_computed(name):
    ensemble = stump([3, 0], [1, 2]).ensemble
    with pytest.raises(sapwood.SapwoodError):
        set_criterion(ensemble, name)
    with pytest.raises(sapwood.SapwoodError):
        contributions(ensemble.trees[0], name)
    with pytest.raises(sapwood.SapwoodError):
        sapwood.Model(replace(ensemble, criterion=name)).importance()


def test_a_criterion_without_a_score_is_never_searched_by():
    with pytest.raises(sapwood.SapwoodError, match="poisson"):
        _ = criterion_named("poisson").search_score


def test_a_copied_model_still_fits_its_criterion():
    assert copy.deepcopy(stump([2, 0], [0, 2])).importance().raw == {"x": 0.5}

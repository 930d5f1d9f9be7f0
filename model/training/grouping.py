"""Which categories go down which branch."""

import numpy as np

from sapwood.model.common.arrays import Ints
from sapwood.model.training.tally import Tally
from sapwood.model.tree.conditions import Categories


def branch_for_each(
    feature: int, labels: int, codes: Ints, cells: Tally, least_rows: int
) -> Categories | None:
    """A branch for each category, and for missing values, that has enough rows. None if they are too few.

    `cells` has a line for each of the codes, and a last one for missing values. The rare categories share
    a branch, or if that is too small as well, join the category that is most like them.
    """
    is_large = cells.rows >= least_rows
    is_rare = ~is_large & (cells.rows > 0)
    shares_one = bool(cells.rows[is_rare].sum() >= least_rows)
    own = np.flatnonzero(is_large[:-1])
    value_branches = len(own) + shares_one
    if not value_branches or value_branches + is_large[-1] < 2:
        return None
    branch_of = np.full(len(cells), len(own))
    branch_of[own] = np.arange(len(own))
    if shares_one:
        usual = len(own)
    else:
        usual = int(cells.rows[own].argmax())
        if is_rare.any():
            rare = cells.merged(is_rare.astype(int)).outcomes[1]
            branch_of[is_rare] = ((cells.outcomes[own] - rare) ** 2).sum(axis=1).argmin()
    if is_large[-1]:
        branch_of[-1] = value_branches
    elif not is_rare[-1]:
        branch_of[-1] = usual
    by_code = np.full(labels, usual)  # for categories that no row here has
    by_code[codes] = branch_of[:-1]
    return categories_by_branch(feature, by_code, value_branches, int(branch_of[-1]))


def categories_by_branch(feature: int, by_code: Ints, value_branches: int, missing_branch: int) -> Categories:
    order = np.argsort(by_code, kind="stable")
    groups = np.split(order, np.searchsorted(by_code[order], np.arange(1, value_branches)))
    listed = groups[:-1] or groups  # a lone branch of values is parted from missing ones by listing them all
    return Categories(
        feature, tuple(tuple(group.tolist()) for group in listed), missing_branch=missing_branch
    )


def regrouped(condition: Categories, labels: int, here: Ints, code: int, branch: int) -> Categories:
    """With one category moved to another branch, or to a new one past the last.

    A branch that is left with none of the categories `here` goes.
    """
    by_code = condition.route(np.arange(labels, dtype=float))
    is_missing_alone = condition.missing_branch not in by_code[here]
    by_code[code] = branch
    kept = np.unique(by_code[here])
    place = np.full(max(condition.branch_count, branch + 1), -1)
    place[kept] = np.arange(len(kept))
    missing_branch = int(place[condition.missing_branch])
    if condition.parts_missing or missing_branch < 0:
        missing_branch = len(kept) if is_missing_alone else int(place[branch])
    by_code = np.where(place[by_code] < 0, place[branch], place[by_code])
    if len(kept) == 1:
        return Categories(condition.feature, (tuple(range(labels)),), missing_branch=missing_branch)
    return categories_by_branch(condition.feature, by_code, len(kept), missing_branch)

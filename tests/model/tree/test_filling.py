import contextlib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sapwood import SapwoodError
from sapwood.model.tree.edits import structure
from sapwood.model.tree.edits.core import Place
from sapwood.model.tree.edits.filling import Blanks, fill_in
from sapwood.model.tree.edits.quantities import Count, Samples, TargetValues
from sapwood.model.tree.statistics import Statistics

FIRST_CLASS = Count(0)


class Draft:
    def __init__(self, statistics=Statistics.COUNTS, quantity=FIRST_CLASS):
        self.ensemble = structure.new_document(statistics)
        self.quantity = quantity
        self.blanks = Blanks.of_opened(self.tree)

    @property
    def tree(self):
        return self.ensemble.trees[0]

    @property
    def held(self):
        return [self.quantity.at(self.tree, node) for node in range(len(self.tree))]

    def branch(self, node):
        before = self.tree
        edit = structure.add_branch if before.shape.is_split[node] else structure.split_leaf
        self.ensemble = edit(self.ensemble, Place(0, node))
        self.blanks = self.blanks.with_branches(before, self.tree, node)

    def type(self, node, value):
        value = value if isinstance(value, tuple) else float(value)
        self.ensemble, self.blanks, remark = fill_in(
            self.ensemble, Place(0, node), self.quantity, value, self.blanks
        )
        return remark


@pytest.mark.parametrize("kind", [(Statistics.COUNTS, Count(1)), (Statistics.STATED, Samples())])
def test_the_last_branch_not_yet_typed_takes_the_rest(kind):
    draft = Draft(*kind)
    draft.type(0, 12)
    draft.branch(0)
    draft.branch(0)
    draft.type(1, 2)
    assert draft.held == [12, 2, 6, 4]
    draft.type(3, 7)
    assert draft.held == [12, 2, 3, 7]


def test_a_total_changes_only_with_a_remark():
    draft = Draft()
    draft.type(0, 0.3)
    draft.branch(0)
    assert (draft.type(1, 0.1), draft.held[2]) == ("", 0.2)
    assert draft.type(2, 0.2) == ""
    assert draft.type(2, 1) == "The total above goes from 0.3 to 1.1."


def test_a_parent_typed_late_is_handed_down():
    draft = Draft()
    draft.branch(0)
    draft.type(2, 5)
    draft.type(0, 12)
    assert draft.held == [12, 7, 5]
    with pytest.raises(SapwoodError, match="come to 5"):
        draft.type(0, 4)


def test_a_branch_cannot_take_what_its_parent_lacks():
    draft = Draft(Statistics.MOMENTS, TargetValues())
    draft.type(0, (1.0, 3.0, 3.0, 5.0))
    draft.branch(0)
    draft.type(2, (3.0, 1.0))
    assert draft.held[1] == (3, 5)
    with pytest.raises(SapwoodError, match=r"only \{1, 3, 3, 5\}"):
        draft.type(2, (4.0,))


@given(st.lists(st.tuples(st.integers(0, 99), st.none() | st.integers(0, 20)), max_size=20))
def test_no_typed_number_changes_silently(steps):
    draft = Draft()
    typed = {}
    for where, number in steps:
        node = where % len(draft.tree)
        remark = ""
        if number is None:
            draft.branch(node)
        else:
            with contextlib.suppress(SapwoodError):
                remark = draft.type(node, number)
                typed[draft.tree.id.item(node)] = number
        now = {node_id: draft.held[draft.tree.find(node_id)] for node_id in typed}
        changed = {draft.tree.find(node_id) for node_id in typed if now[node_id] != typed[node_id]}
        assert changed <= set(draft.tree.shape.path(node)[:-1] if remark else ())
        typed = now

import math
from unittest.mock import patch

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import sapwood
from helpers.editing import set_count, set_values
from helpers.trees import chain, models, stump
from sapwood.model.tree import graph as graphs
from sapwood.model.tree.edits import figures, names, structure
from sapwood.model.tree.edits.core import Place
from sapwood.model.tree.errors import NodeError
from sapwood.model.tree.statistics import Statistics
from sapwood.model.tree.tree import Node, Tree


def contents(tree):
    return tree.shape.depth.tolist(), repr(tree.nodes())


@given(models)
def test_the_graph_is_the_whole_tree_and_gives_it_back(model):
    (tree,) = model.ensemble.trees
    graph = tree.graph
    assert nx.is_arborescence(graph)
    assert list(nx.dfs_preorder_nodes(graph, tree.id[0])) == tree.id.tolist()
    assert [graph.nodes[each]["node"].weight for each in tree.id] == tree.weight.tolist()
    assert contents(Tree.from_graph(graph)) == contents(tree)


def test_networkx_can_rearrange_a_tree():
    graph = stump([3, 0], [1, 2]).ensemble.trees[0].graph
    graph.remove_edge(0, 1)
    graph.add_edge(0, 1)
    graphs.update(graph, 2, counts=(5, 5))
    assert Tree.from_graph(graph).counts.tolist() == [[8, 5], [5, 5], [3, 0]]


@pytest.mark.parametrize(
    ("edges", "at_fault"),
    [
        ([(0, 1)], {0}),
        ([(0, 1), (0, 2), (1, 2)], {2}),
        ([(0, 1), (0, 2), (3, 4), (4, 3)], {3, 4}),
        ([(0, 1), (0, 2), (3, 4), (3, 5)], {3}),
    ],
)
def test_a_graph_that_is_no_tree_is_refused_by_a_node_at_fault(edges, at_fault):
    graph = graphs.new_graph(Statistics.COUNTS)
    graph.add_edges_from(edges)
    nx.set_node_attributes(graph, {each: Node(each, counts=(1, 1)) for each in graph}, "node")
    with pytest.raises(NodeError) as caught:
        Tree.from_graph(graph)
    assert caught.value.node in at_fault


def refill(ensemble, place):
    if ensemble.classes:
        return set_count(ensemble, place, 1, 7)
    return set_values(ensemble, place, [1.0, 4.0])


def move(ensemble, place):
    children = ensemble.trees[0].shape.children(place.node)
    return figures.move_samples(ensemble, Place(place.tree, children[0]), 0) if children else ensemble


EDITS = [
    structure.split_leaf,
    structure.prune,
    structure.add_branch,
    structure.remove_branch,
    refill,
    move,
    lambda ensemble, place: structure.paste_branch(ensemble, place, ensemble),
]
EDITS_OF_SPLITS = [
    lambda ensemble, place: names.choose_feature(ensemble, place, "z"),
    lambda ensemble, place: figures.set_threshold(ensemble, place, 1.5),
]


@given(models, st.integers(0, 99))
def test_a_folded_graph_and_the_complete_one_give_equal_edits(model, choice):
    (tree,) = model.ensemble.trees
    place = Place(0, choice % len(tree))

    def outcome(edit, most_unfolded):
        with patch.object(graphs, "MOST_UNFOLDED", most_unfolded):
            try:
                edited = edit(model.ensemble, place)
            except sapwood.SapwoodError as error:
                return str(error)
        assert len(np.unique(edited.trees[0].id)) == len(edited.trees[0])
        return edited.features, contents(edited.trees[0])

    for edit in EDITS + EDITS_OF_SPLITS if tree.shape.is_split[place.node] else EDITS:
        assert outcome(edit, 0) == outcome(edit, math.inf)


def test_a_chain_3000_deep_is_edited_at_its_end_and_travels_as_a_graph():
    ensemble = chain(3000).ensemble
    assert len(graphs.graph_around(ensemble.trees[0], 0)) == 3
    edited = set_count(ensemble, Place(0, 6000), 0, 11)
    assert edited.trees[0].counts[0].tolist() == [1511, 1501]
    assert sapwood.load(sapwood.Model(edited).graph()).ensemble.trees[0].shape.depth.max() == 3000

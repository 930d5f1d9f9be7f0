"""Documents for tests."""

import json
from pathlib import Path

from hypothesis import strategies as st

from sapwood import Model
from sapwood.model.formats.document import parse_document

CORPUS = Path(__file__).parents[1] / "corpus"


def text_of(nodes, **header):
    return json.dumps({"sapwood": 1, **header, "trees": [{"nodes": nodes}]}).encode()


def model_of(nodes, **header):
    return Model(parse_document(text_of(nodes, **header)))


def stump(left, right, key="counts", feature="x", **header):
    nodes = [{"id": 0, "feature": feature, "children": [1, 2]}, {"id": 1, key: left}, {"id": 2, key: right}]
    return model_of(nodes, **header)


def chain(depth):
    nodes = []
    for level in range(depth):
        split = {
            "id": 2 * level,
            "feature": f"x{level % 5}",
            "threshold": level,
            "children": [2 * level + 1, 2 * level + 2],
        }
        nodes += [split, {"id": 2 * level + 1, "counts": [level % 2, 1 - level % 2]}]
    return model_of([*nodes, {"id": 2 * depth, "counts": [1, 1]}])


counts = st.lists(st.integers(0, 40), min_size=3, max_size=3).map(lambda each: {"counts": each})
values = st.lists(st.integers(-50, 50).map(lambda n: n / 4), min_size=1, max_size=5).map(
    lambda each: {"values": each}
)


@st.composite
def node_lists(draw, leaf=counts, most_children=3):
    nodes, leaves = [{"id": 0}], [0]
    for _ in range(draw(st.integers(1, 8))):
        parent = nodes[leaves.pop(draw(st.integers(0, len(leaves) - 1)))]
        children = list(range(len(nodes), len(nodes) + draw(st.integers(2, most_children))))
        parent.update(feature=draw(st.sampled_from("abcd")), children=children)
        nodes += [{"id": child} for child in children]
        leaves += children
    for position in leaves:
        nodes[position].update(draw(leaf))
    return nodes


models = st.one_of(
    st.builds(model_of, node_lists(), criterion=st.sampled_from(["gini", "entropy"])),
    st.builds(model_of, node_lists(values)),
)

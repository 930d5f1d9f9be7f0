import json
import math
import subprocess
import sys

import pytest
from hypothesis import given

import sapwood
from helpers.trees import model_of, models, text_of
from sapwood.model.formats.document import document_bytes, parse_document
from sapwood.resources import example_path

ROOT = {"id": 0, "feature": "x", "children": [1, 7]}
LEAF = {"id": 1, "counts": [1, 0]}


@given(models)
def test_a_document_survives_saving(model):
    reopened = sapwood.Model(parse_document(document_bytes(model.ensemble)))
    assert reopened.importance().raw == model.importance().raw
    assert document_bytes(reopened.ensemble) == document_bytes(model.ensemble)


@given(models)
def test_graphs_and_arrays_build_the_same_tree(model):
    text = document_bytes(model.ensemble)
    (as_graph,) = parse_document(text).trees
    (as_arrays,) = parse_document(text, as_graphs=False).trees
    assert repr(as_graph.nodes()) == repr(as_arrays.nodes())
    assert as_graph.shape.depth.tolist() == as_arrays.shape.depth.tolist()


def test_the_opening_example_does_not_wait_for_networkx():
    code = "import sys, sapwood.cli, sapwood.model.loading as l; l.opening_example(); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True)
    assert "networkx" not in loaded.stdout.split()


def test_an_infinite_threshold_survives_saving():
    model = model_of([ROOT | {"threshold": "inf"}, LEAF, LEAF | {"id": 7}])
    assert parse_document(document_bytes(model.ensemble)).trees[0].threshold[0] == math.inf


@pytest.mark.parametrize(
    ("nodes", "message"),
    [
        ([ROOT, LEAF], "Node 0 has the child 7, but no node"),
        ([ROOT, LEAF, {"id": 7}], "Node 7 is a leaf and needs “counts”"),
        (
            [ROOT, LEAF, {"id": 7, "counts": [1, -2]}],
            "Node 7: in “counts”, expected a number that is not negative",
        ),
        ([ROOT, LEAF, {"id": 7, "counts": [1, 2, 3]}], "Node 7 has 3 numbers"),
        ([ROOT, LEAF, {"id": 7, "cuonts": [1, 2]}], "Node 7: it has the unknown field “cuonts”"),
        ([ROOT, LEAF, {"id": 7, "values": [1]}], "Node 7 has “values”, which cannot stand"),
        ([ROOT | {"children": [1, 1]}, LEAF], "Node 1 is reached twice"),
        ([ROOT | {"children": [0, 1]}, LEAF], "Node 0 (is reached twice|lies on a cycle)"),
        ([LEAF, ROOT, LEAF | {"id": 7}], "Node [07] cannot be reached from the root, node 1"),
        ([ROOT, LEAF, LEAF], "Node 1 is listed twice"),
        ([ROOT, LEAF, {"id": 7, "feature": "y", "children": [0, 1]}], "is reached twice"),
        ([ROOT, LEAF, LEAF | {"id": 7}, LEAF | {"id": 9}], "Node 9 cannot be reached"),
        (
            [ROOT | {"counts": [5, 0]}, LEAF, LEAF | {"id": 7}],
            r"Node 0 has 5 \| 0 in “counts”.*adds up to 2 \| 0",
        ),
        ([ROOT, {"id": 1, "samples": 1}, {"id": 7, "samples": 1}], "Node 0 needs a “decrease”"),
        ([{"id": 0, "feature": "x", "children": [1]}, LEAF], "Node 0 has one child"),
    ],
)
@pytest.mark.parametrize("as_graphs", [True, False])
def test_a_damaged_document_names_the_node(nodes, message, as_graphs):
    with pytest.raises(sapwood.SapwoodError, match=message):
        parse_document(text_of(nodes), as_graphs=as_graphs)


def test_broken_json_names_the_line(tmp_path):
    (tmp_path / "a.sapwood").write_text(example_path("one-split").read_text().replace("[4, 0]", "[4 0]"))
    with pytest.raises(sapwood.SapwoodError, match=r"a\.sapwood: Line 9 "):
        sapwood.load(tmp_path / "a.sapwood")


def test_a_later_format_is_refused_by_its_version():
    with pytest.raises(sapwood.SapwoodError, match="format 99"):
        parse_document(json.dumps({"sapwood": 99, "new": 1}).encode())


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_document_saved_by_notepad_opens(tmp_path, encoding):
    text = example_path("one-split").read_text().replace("X1", "größe")
    (tmp_path / "a.txt").write_text(text, encoding, newline="\r\n")
    assert sapwood.load(tmp_path / "a.txt").importance().raw == pytest.approx({"größe": 1 / 3})

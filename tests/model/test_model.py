"""The application layer."""

import doctest
import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.ensemble import RandomForestRegressor

import sapwood
from helpers.tables import numeric
from sapwood.model import loading
from sapwood.model import model as application
from sapwood.model.application import editing
from sapwood.model.common import errors
from sapwood.model.common.notices import IdentifiersLeftOut, Sampled


@pytest.fixture
def rows():
    X, y = numeric(rows=400)
    return pd.DataFrame(X, columns=list("abcde")).assign(y=y)


@pytest.mark.parametrize("module", [loading, application, editing])
def test_the_examples_in_docstrings_run(module):
    failed, tried = doctest.testmod(module)
    assert (failed, tried > 0) == (0, True)


@pytest.mark.parametrize(
    ("method", "option"),
    [
        ("mdi", {"metric": "nonsense"}),
        ("mdi", {"seed": 0}),
        ("mdi", {"weight": "a"}),
        ("frequency", {"convention": "textbook"}),
        ("permutation", {"criterion": "gini"}),
        ("permutation", {"merge_one_hot": True}),
        ("heldout_mdi", {"output": 0}),
        ("shap", {"repeats": 3}),
        ("shap", {"groups": {"both": ["a", "b"]}}),
    ],
)
def test_an_option_that_the_method_lacks_is_refused_by_name(rows, method, option):
    with pytest.raises(sapwood.SapwoodError, match=next(iter(option))):
        sapwood.fit(rows, "y").importance(method, **option)


@pytest.mark.parametrize("setting", [{"trees": 5}, {"depth": -1}, {"seed": 0.5}, {"kind": "bush"}])
def test_a_setting_that_cannot_apply_is_refused(rows, setting):
    with pytest.raises(sapwood.SapwoodError):
        sapwood.fit(rows, "y", **setting)


def test_a_numeric_identifier_is_left_out_unless_it_is_kept(rows):
    rows, notes = rows.assign(customer_no=np.arange(len(rows))), []
    assert "customer_no" not in sapwood.fit(rows, "y", report=notes.append).input_names
    assert [note.columns for note in notes if isinstance(note, IdentifiersLeftOut)] == [("customer_no",)]
    assert "customer_no" in sapwood.fit(rows, "y", keep="customer_no").input_names


def test_the_audit_and_the_chart_explain_the_same_sample_and_say_so():
    X, y = numeric(rows=6500)
    model = sapwood.load(RandomForestRegressor(2, max_depth=4, random_state=0).fit(X[:500], y[:500]))
    model = model.attach(X[500:], y[500:])
    quick = model.importance("shap", quick=True)
    assert {finding.name: finding.shap for finding in model.audit().features} == quick.raw
    assert [note for note in quick.notes if isinstance(note, Sampled)] == [
        "A sample of 5,000 of the 6,000 rows."
    ]
    np.testing.assert_allclose(np.abs(model.shap(quick=True).values).mean(axis=(0, 2)), quick.values)


def test_rules_hold_numbers_that_are_not_rounded():
    table = pd.DataFrame({"x": [0, 0, 0, 1, 1], "y": ["no", "no", "yes", "yes", "yes"]})
    assert sapwood.fit(table, "y", heldout=0).rules().to_frame().rows() == [
        (1, "x ≤ 0", "no", 3, 2 / 3, 1 / 3, "Leaf 1"),
        (2, "x > 0", "yes", 2, 1, 1, "Leaf 2"),
    ]


def test_every_result_is_a_frame(rows):
    model = sapwood.fit(rows, "y")
    assert model.importance().to_frame().shape == (5, 3)
    assert model.shap().to_pandas().shape == (100, 5)
    assert model.audit().to_frame()["name"].sort().to_list() == list("abcde")
    assert len(model.associations().to_frame()) == 10
    assert model.pruning_path().to_frame()["leaves"][0] == 1


def test_a_row_is_explained_with_a_changed_cell(rows):
    model = sapwood.fit(rows, "y", heldout=0)
    explanation = model.explain_row(4, {"a": "2.5"})
    want = model.predict_raw(rows[3:4].assign(a=2.5))[0]
    np.testing.assert_allclose(explanation.base + explanation.values.sum(), want[-1])
    with pytest.raises(sapwood.SapwoodError, match="no column “z”"):
        model.explain_row(3, {"z": "1"})


def test_a_model_with_rows_can_go_to_another_process(rows):
    model = sapwood.fit(rows, "y")
    np.testing.assert_array_equal(
        pickle.loads(pickle.dumps(model)).predict_raw(rows), model.predict_raw(rows)
    )


@pytest.mark.parametrize(
    ("cells", "kind"),
    [
        (["1.234", "2.345"], errors.UnclearDecimalMark),
        (["01/02/2024", "03/04/2024"], errors.UnclearDateOrder),
        (["1", "2", "3", "about 6"], errors.StrayCells),
    ],
)
def test_a_refusal_keeps_its_type_and_column_on_the_way_out(tmp_path, cells, kind):
    lines = [f"{cell};{number % 2}" for number, cell in enumerate(cells * 4)]
    (tmp_path / "t.csv").write_text("\n".join(["size;y", *lines]))
    with pytest.raises(kind, match="Column “size”") as caught:
        sapwood.fit(tmp_path / "t.csv", "y")
    assert caught.value.column == "size"

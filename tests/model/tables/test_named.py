import numpy as np
import pandas as pd
import pytest

import sapwood
from sapwood.model.common.errors import RowsNeeded


def rows(seed, count=400):
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame({"a": rng.normal(size=count).round(6), "b": rng.normal(size=count).round(6)})
    return frame.assign(y=(frame.a + rng.normal(size=count) > 1).astype(int))


@pytest.fixture
def model(tmp_path):
    rows(0).to_csv(tmp_path / "all.csv", index=False)
    rows(1, 90).to_csv(tmp_path / "may.csv", index=False)
    rows(2, 70).drop(columns="y").to_csv(tmp_path / "june.csv", index=False)
    fitted = sapwood.fit(tmp_path / "all.csv", "y", depth=2)
    return fitted.attach(tmp_path / "may.csv", name="last month").attach(tmp_path / "june.csv")


def sizes(model):
    return {name: len(each.rows) for name, each in model.with_attached_rows().dataset.named.items()}


@pytest.mark.parametrize("with_rows", [False, True])
def test_named_tables_are_saved_and_removed(model, tmp_path, with_rows):
    model.save(tmp_path / "m.sapwood", with_rows=with_rows)
    if with_rows:
        (tmp_path / "june.csv").unlink()
    opened = sapwood.load(tmp_path / "m.sapwood")
    assert sizes(opened) == {"training": 300, "held out": 100, "last month": 90, "june": 70}
    assert opened.detach("last month").table_names == ["training", "held out", "june"]
    with pytest.raises(sapwood.SapwoodError, match="grown from"):
        opened.detach("training")


def test_rows_without_a_target_are_explained_but_not_scored(model):
    june = model.using("june")
    assert june.shap().values.shape[0] == 70
    assert june.explain_row(69)
    with pytest.raises(RowsNeeded, match="has none"):
        june.importance("permutation")


def test_a_lost_table_holds_no_other_back(model, tmp_path):
    model.save(tmp_path / "m.sapwood")
    (tmp_path / "may.csv").unlink()
    opened = sapwood.load(tmp_path / "m.sapwood")
    assert opened.table_names == ["training", "held out", "june"]
    with pytest.raises(RowsNeeded, match=r"may\.csv is no longer"):
        opened.using("last month")


def test_training_rows_in_a_named_table_are_shown_but_not_scored(model):
    trained = rows(0).iloc[model.dataset.training.index[:50]]
    mixed = model.attach(pd.concat([trained, rows(5, 60)]), name="mixed").dataset.others["mixed"]
    assert (len(mixed.rows), len(mixed.scored)) == (110, 60)


def test_an_imported_model_takes_rows_without_a_target_first():
    from sklearn.tree import DecisionTreeClassifier

    frame = rows(0)
    model = sapwood.load(DecisionTreeClassifier(max_depth=2).fit(frame[["a", "b"]], frame.y))
    model = model.attach(rows(1, 30)[["a", "b"]].to_numpy()).prepared().attach(rows(2, 50), "y")
    assert sizes(model) == {"held out": 50, "new rows": 30}
    assert model.detach("held out").detach("new rows").ensemble.attachment is None

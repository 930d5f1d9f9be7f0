"""What a document holds of its table: the rows if asked, and no more labels than its trees need."""

import datetime
import json

import numpy as np
import pandas as pd
import polars as pl
import pytest
import xgboost

import sapwood
from sapwood.cli import main
from sapwood.model.analyses.drift import UnknownLabels
from sapwood.model.common import limits
from sapwood.model.tables.files import pasted_table
from sapwood.model.tree.edits.core import Place


def customers(seed, rows=400):
    rng = np.random.default_rng(seed)
    shop = rng.choice(["oak", "elm", "ash", "01", "1", "fir", None], rows)
    x = rng.normal(size=rows)
    y = 3 * x + np.isin(shop, ["oak", "01"]) + rng.normal() * pd.isna(shop) + rng.normal(size=rows) > 0
    owner = [f"u{k}@example.com" for k in rng.integers(0, 30, rows)]
    return pd.DataFrame({"x": x, "shop": shop, "owner": owner, "y": y})


def test_pasted_rows_are_kept(tmp_path):
    model = sapwood.fit(pasted_table("size\tkind\n1,5\ta\n2,5\ta\n3,5\tb\n4,5\tb\n"), "kind", heldout=0)
    model.save(tmp_path / "d.sapwood")
    rows = sapwood.load(tmp_path / "d.sapwood").with_attached_rows().dataset.training
    assert rows.columns.tolist() == [[1.5, 2.5, 3.5, 4.5]]


def test_kept_cells_of_every_type_come_back(tmp_path):
    frame = pl.DataFrame(
        {
            "long": [2**62 + 1, None, 3],
            "single": pl.Series([0.1, None, 1e30], dtype=pl.Float32),
            "double": [0.1 + 0.2, float("nan"), float("inf")],
            "flag": [True, None, False],
            "day": [datetime.date(2024, 2, 1), None, datetime.date(1900, 1, 1)],
            "moment": [datetime.datetime(2024, 2, 1, 3, 4), None, None],
            "word": ['"é"', None, "NA"],
            "y": ["a", "b", "a"],
        }
    )
    model = sapwood.fit(frame, "y", heldout=0, grown=False, leave_out="double")
    model.save(tmp_path / "d.sapwood", with_rows=True)
    (table,) = sapwood.load(tmp_path / "d.sapwood").with_attached_rows().dataset.tables.values()
    assert pl.DataFrame(dict(zip(table.names, table.cells, strict=True))).equals(frame)


def test_one_file_can_be_handed_out(tmp_path):
    customers(0).to_csv(tmp_path / "t.csv", index=False)
    want = sapwood.fit(tmp_path / "t.csv", "y").audit().features
    main(["fit", str(tmp_path / "t.csv"), "--target", "y", "--with-rows", "-o", str(tmp_path / "d.sapwood")])
    (tmp_path / "t.csv").unlink()
    sapwood.load(tmp_path / "d.sapwood").save(tmp_path / "again.sapwood")
    assert sapwood.load(tmp_path / "again.sapwood").audit().features == want
    sapwood.load(tmp_path / "d.sapwood").save(tmp_path / "bare.sapwood", with_rows=False)
    assert '"lines"' not in (tmp_path / "bare.sapwood").read_text()


def test_a_large_table_and_damaged_rows_are_refused(tmp_path, monkeypatch):
    model, path = sapwood.fit(customers(0), "y"), tmp_path / "d.sapwood"
    model.save(path, with_rows=True)
    document = json.loads(path.read_text())
    document["data"]["training"]["rows"]["columns"][0]["cells"][0] = "many"
    path.write_text(json.dumps(document))
    with pytest.raises(sapwood.SapwoodError, match="“x” has a cell"):
        sapwood.load(path).with_attached_rows()
    monkeypatch.setattr(limits, "KEPT_CELLS", 1000)
    with pytest.raises(sapwood.SapwoodError, match="1,600 cells, and a document keeps at most 1,000"):
        model.save(path, with_rows=True)


def test_a_document_lists_no_label_that_no_split_uses(tmp_path):
    sapwood.fit(customers(0), "y", depth=1).save(tmp_path / "d.sapwood")
    assert "example.com" not in (tmp_path / "d.sapwood").read_text()
    notes = sapwood.load(tmp_path / "d.sapwood").audit(customers(1)).notes
    assert not any(isinstance(note, UnknownLabels) for note in notes)


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("kind", ["tree", "forest", "boosting"])
def test_fewer_labels_change_no_prediction_and_the_table_brings_them_back(kind, seed, tmp_path):
    customers(seed).to_csv(tmp_path / "t.csv", index=False)
    model = sapwood.fit(tmp_path / "t.csv", "y", kind, depth=3, trees=1 if kind == "tree" else 2)
    model.save(tmp_path / "d.sapwood")
    reopened = sapwood.load(tmp_path / "d.sapwood")
    fresh = customers(seed + 10).replace({"fir": "yew"})
    for each in (reopened, reopened.with_attached_rows()):
        np.testing.assert_array_equal(each.predict_raw(fresh), model.predict_raw(fresh))
        assert each.rules().text() == model.rules().text()
    assert reopened.with_attached_rows().ensemble.features == model.ensemble.features
    if kind == "tree":
        assert reopened.grow(Place(0, 0), 6).rules().text() == model.grow(Place(0, 0), 6).rules().text()


def test_an_imported_booster_lists_no_label_of_a_column_that_it_never_uses(tmp_path):
    frame = customers(0).astype({"shop": "category", "owner": "category"})
    y = frame.pop("y")
    fitted = xgboost.XGBClassifier(n_estimators=2, max_depth=1, enable_categorical=True).fit(frame, y)
    sapwood.load(fitted).save(tmp_path / "d.sapwood")
    assert "example.com" not in (tmp_path / "d.sapwood").read_text()
    model = sapwood.load(tmp_path / "d.sapwood").attach(frame, y, training=True)
    want = fitted.predict(frame, output_margin=True)
    np.testing.assert_allclose(model.predict_raw(frame)[:, 0], want, atol=1e-6)

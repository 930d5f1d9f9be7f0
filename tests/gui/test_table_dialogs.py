import joblib
import numpy as np
import pandas as pd
import pytest
from sklearn.decomposition import PCA
from sklearn.pipeline import make_pipeline

import sapwood
from helpers.libraries import as_file, forest, sample, xgb

ROWS = [("Łódź" if k % 2 else "Kraków", k % 7, "yes" if k % 2 else "no") for k in range(40)]


def write(path, header, rows, encoding="utf-8"):
    lines = [header] if header else []
    lines += [";".join(map(str, row)) for row in rows]
    path.write_text("\n".join(lines), encoding)
    return path


def choose(app, name, text):
    app.widget(name).setCurrentText(text)
    app.settle()


def test_the_settings_are_folded_until_asked_for(app, tmp_path):
    app.do("table", write(tmp_path / "t.csv", "city;n;y", ROWS))
    with pytest.raises(ValueError, match="not enough values"):
        app.widget("Separator")
    app.click("Reading settings")
    assert app.widget("Separator").currentText() == "Automatic: Semicolon"
    app.type("Missing", "0, 1")
    choose(app, "Last rows", "Totals")
    assert app.widget("Columns").item(1, 2).text() == "12"
    app.click("Start")
    assert len(app.document.training) == 39


def test_an_assumed_encoding_is_shown_changed_and_saved(app, tmp_path):
    app.do("table", write(tmp_path / "t.csv", "city;n;y", ROWS, "cp1250"))
    assert "not Unicode" in app.widget("table_heading").text()
    choose(app, "Encoding", "Central European (Windows-1250)")
    choose(app, "Target", "city")
    app.click("Start")
    assert app.document.model.classes == ["Kraków", "Łódź"]
    app.document.model.save(tmp_path / "t.sapwood")
    assert sapwood.load(tmp_path / "t.sapwood").ensemble.attachment.training.reading.encoding == "cp1250"


def test_a_table_that_cannot_be_read_still_offers_its_settings(app, tmp_path):
    app.do("table", write(tmp_path / "t.csv", "", [(k % 7 + 0.5, k % 2) for k in range(40)]))
    assert "holds numbers" in app.widget("table_problem").text()
    assert not app.widget("Start").isEnabled()
    app.type("Header row", "0")
    app.click("Start")
    assert app.document.ensemble.input_names == ["column 1"]
    assert len(app.document.training) == 40


def test_an_identifier_is_never_the_default_target(app, tmp_path):
    app.do("table", write(tmp_path / "t.csv", "city;n;late;id", [(*row, k) for k, row in enumerate(ROWS)]))
    assert app.widget("Target").currentText() == "late"
    app.click("Start")
    app.activate(app.window)
    app.do("attach", write(tmp_path / "u.csv", "city;id", [(row[0], k) for k, row in enumerate(ROWS)]))
    assert "Absent from this table: “n”" in app.widget("columns_found").text()
    assert app.widget("Target").currentIndex() == -1
    assert not app.widget("Attach").isEnabled()
    app.click("Cancel")


def test_rows_behind_an_unknown_step_are_attached_once_the_user_vouches_for_them(app, tmp_path):
    X, y = sample()
    fitted = make_pipeline(PCA(), forest()).fit(X[:200], y[:200])
    joblib.dump(fitted, tmp_path / "m.joblib")
    rows = pd.DataFrame(fitted[0].transform(X[200:]), columns=list("pqrs")).assign(y=y[200:].to_numpy())
    app.do("open", tmp_path / "m.joblib")
    app.do("attach", as_file(rows, tmp_path))
    choose(app, "Target", "y")
    app.click("Attach")
    assert "step PCA" in app.widget("table_problem").text()
    app.click("These rows are transformed already")
    app.click("Attach")
    assert app.document.model.feature_names == list("pqrs")
    assert app.document.model.headline().value == pytest.approx(fitted.score(X[200:], y[200:]))
    app.document.model.save(tmp_path / "m.sapwood")
    assert len(sapwood.load(tmp_path / "m.sapwood").with_attached_rows().dataset.heldout) == 200


def test_rows_attach_to_a_model_that_cannot_be_scored(app, tmp_path):
    X, y = sample()
    joblib.dump(xgb(objective="survival:cox").fit(X[:200], np.exp(y[:200])), tmp_path / "m.joblib")
    app.do("open", tmp_path / "m.joblib")
    app.do("attach", as_file(X[200:].assign(y=np.exp(y)), tmp_path))
    app.click("Attach")
    assert app.widget("score").text() == "No score for this objective"
    assert "survival:cox" in app.widget("score").toolTip()

"""Tables that change, and tables that a document holds."""

import numpy as np
import pandas as pd
from PySide6.QtGui import QGuiApplication
from sklearn.tree import DecisionTreeRegressor

import sapwood


def saved_tree(folder):
    rng = np.random.default_rng(0)
    rows = pd.DataFrame({"x": rng.normal(size=240), "shop": rng.choice(["oak", "elm", "ash"], 240)})
    rows["y"] = rows.x + rng.normal(size=240) > 0
    rows[:200].to_csv(folder / "t.csv", index=False)
    model = sapwood.fit(folder / "t.csv", "y", depth=1)
    model.save(folder / "d.sapwood")
    return rows, model


def test_a_changed_table_recounts_the_tree_and_can_be_undone(start, tmp_path):
    rows, model = saved_tree(tmp_path)
    rows.to_csv(tmp_path / "t.csv", index=False)
    app = start(tmp_path / "d.sapwood")
    app.answers["path"].append(tmp_path / "t.csv")
    app.click("Use a changed table")
    assert set(model.dataset.training.index) < set(app.document.training.index)
    assert app.selection.tree.weight[0] == len(app.document.training)
    assert app.selection.tree.threshold[0] == model.ensemble.trees[0].threshold[0]
    app.do("undo")
    assert app.selection.tree.weight[0] == 150


def test_the_file_menu_keeps_the_rows_and_opening_brings_labels_back(start, tmp_path):
    saved_tree(tmp_path)
    app = start(tmp_path / "d.sapwood")
    assert app.document.ensemble.features[1].labels == ("ash", "elm", "oak")
    assert app.document.is_clean
    app.do("keep_rows")
    app.do("save")
    (tmp_path / "t.csv").unlink()
    app.do("open", tmp_path / "d.sapwood")
    assert len(app.document.training) == 150


def test_the_recovery_copy_holds_pasted_rows(app):
    QGuiApplication.clipboard().setText("size\tkind\n" + "".join(f"{k}\t{'ab'[k > 3]}\n" for k in range(8)))
    app.do("paste")
    app.click("Start")
    app.do("split")
    app.window.recovery.keep()
    app.settle()
    rows = sapwood.load(app.window.recovery.draft).with_attached_rows().dataset.training
    assert len(rows) == len(app.document.training) > 0


def test_rewritten_cells_withhold_the_held_out_rows_until_the_tree_is_regrown(start, tmp_path):
    rows, _ = saved_tree(tmp_path)
    rows.round(2).to_csv(tmp_path / "t.csv", index=False)
    app = start(tmp_path / "d.sapwood")
    app.answers["path"].append(tmp_path / "t.csv")
    app.click("Use a changed table")
    assert "cannot know" in app.window.banner.text
    app.do("prune")
    assert app.document.heldout is None
    app.do("split")
    assert len(app.document.heldout) + len(app.document.training) == 240
    assert "cannot know" not in app.window.banner.text


def test_the_attach_dialog_leaves_training_rows_out(start, tmp_path):
    rows = pd.DataFrame(np.random.default_rng(0).normal(size=(300, 3)), columns=["a", "b", "y"])
    fitted = DecisionTreeRegressor(max_depth=3).fit(rows[["a", "b"]][:200], rows.y[:200])
    sapwood.load(fitted).save(tmp_path / "d.sapwood")
    rows[:200].to_csv(tmp_path / "training.csv", index=False)
    rows[50:].to_csv(tmp_path / "held.csv", index=False)
    app = start(tmp_path / "d.sapwood")
    app.do("attach", tmp_path / "held.csv")
    app.click("Attach")
    app.do("attach", tmp_path / "training.csv")
    app.click("Training rows")
    app.click("Attach")
    assert (len(app.document.heldout), app.document.dataset.cautions) == (100, ())
    assert "Left out 150 of the 250" in app.window.banner.text

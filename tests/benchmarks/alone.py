"""The jobs without a peer, through the API, the command line and the window."""

import os
import subprocess
import sys
import tempfile
import time
from functools import partial
from unittest.mock import patch

import numpy as np

import sapwood
import workloads
from measuring import Stage, measured
from sapwood.resources import SAMPLES_FOLDER, example_path


def _command(*words, **variables):
    line = [
        sys.executable,
        "-c",
        "import sys; from sapwood.cli import main; sys.exit(main())",
        *map(str, words),
    ]
    return {
        "seconds": measured(
            lambda: subprocess.run(line, env=os.environ | variables, capture_output=True, check=True),
            1 if variables else 2,
        )["seconds"]
    }


def _api(model, call, count, **shape):
    ours, (X, y) = sapwood.load(model()), workloads.rows(count, seed=1, **shape)
    call(ours, X[:40], y[:40])
    return measured(lambda: call(ours, X, y) is None, 1)


def _shap(model, X, _):
    return model.shap(X)


def _permutation(model, X, y):
    return model.importance("permutation", X, y)


def _audit(model, X, y):
    return model.audit(X, y)


def _saved():
    path = workloads.folder() / "forest.sapwood"
    if not path.exists():
        sapwood.load(workloads.forest()).save(path)
    return path


def _load(source):
    path = source()
    return measured(lambda: sapwood.load(path) is None)


def _blank():
    return Stage(example_path("two-levels"))


def _edits(model):
    stage, times = Stage(model()), []
    stage.run(stage.do("unfold_all"))
    twigs = np.flatnonzero(
        stage.workspace.selection.tree.shape.end - np.arange(len(stage.workspace.selection.tree)) == 3
    )
    for node in twigs[:: len(twigs) // 9][::-1]:
        stage.run(partial(stage.workspace.selection.select_node, int(node)))
        times.append(stage.repainted(stage.do("prune")))
    return {"seconds": np.median(times), "stall": max(times)}


def _growing(count):
    stage = _blank()
    opening = stage.run(
        partial(stage.window.data.preview, workloads.table(count)), lambda: stage.widget("Start").click()
    )
    return stage, opening


def _drag():
    stage = _growing(133_334)[0]
    stage.run(stage.widget("Grow").click)
    histogram = stage.widget("Threshold")
    histogram.grabbed.emit()
    times = [
        stage.repainted(partial(histogram.moved.emit, threshold)) for threshold in np.linspace(-1, 1, 21)
    ]
    return {"seconds": np.median(times), "stall": max(times)}


def _grow_a_million():
    stage = _growing(1_000_000)[0]
    return stage.run(
        stage.widget("Grow").click,
        partial(stage.workspace.selection.select_node, 1),
        stage.widget("Grow").click,
        stage.do("prune_weakest"),
    )


def _open(path):
    stage = _blank()
    return stage.run(partial(stage.window.documents.open_path, path()))


def _save():
    stage = Stage(_saved())
    return stage.run(stage.do("save"))


def _switch():
    stage = Stage(workloads.forest())
    result = stage.run(*[stage.do("next_tree")] * 10)
    return result | {"seconds": result["seconds"] / 10}


def _with_rows(model, action, count=5000, **shape):
    stage = Stage(model(), *workloads.rows(count, seed=1, **shape))
    stage.run(stage.do("page_tree"))
    if action in ("shap", "permutation"):
        return stage.run(
            partial(stage.workspace.view_options.measure_by, action, stage.workspace.measures.options)
        )
    return stage.run(stage.do(action))


def _features(model, **shape):
    """From opening a model with its rows until the page is complete, once its libraries are imported."""
    from PySide6.QtWidgets import QPushButton

    stage, found = Stage(example_path("twin")), sapwood.load(model())
    stage.run(stage.do("page_features"))
    X, y = workloads.rows(5000, seed=1, **shape)
    found = found.attach(X, y)

    def confirm():
        for each in stage.window.findChildren(QPushButton):
            if each.text() == "Yes, they are held out" and each.isVisible():
                each.click()

    def show():
        stage.workspace.open(found)
        confirm()

    before = time.process_time()
    result = measured(partial(stage.run, show), 1)
    assert stage.window.pages.currentWidget().listing.findings.overview.audit
    return result.pop("answer") | result | {"cpu": time.process_time() - before}


def _first_showing(page):
    """With the imports that the page needs."""
    stage = Stage(sapwood.fit(SAMPLES_FOLDER / "customers.csv", "churn", depth=3))
    return stage.run(stage.do(f"page_{page}"))


def _first_table():
    stage = _blank()
    return stage.run(stage.do("sample customers.csv"), lambda: stage.widget("Start").click())


def _frames():
    """Each frame, over pans across the whole tree at zooms from the least to 200%."""
    stage, times = Stage(workloads.tree_of_100_000()), []
    stage.run(stage.do("unfold_all"))
    canvas = stage.window.canvas
    layout = canvas.scene.layout
    for zoom in np.geomspace(canvas.view.zoom, 2, 20):
        canvas.zoom_by(zoom / canvas.view.zoom)
        for slot in np.linspace(0, len(layout.x) - 1, 7).astype(int):
            times.append(stage.repainted(partial(canvas.centre_on, layout.x[slot], layout.y[slot])))
    return {"seconds": np.median(times), "stall": max(times)}


def _score_file():
    stage, output = Stage(workloads.xgboost()), workloads.folder() / "scored.csv"
    output.unlink(missing_ok=True)
    table = workloads.table(100_000, 1)
    with (
        patch("sapwood.gui.shell.commands.data.ask_open_path", return_value=table),
        patch("sapwood.gui.shell.tables.score_dialog.ask_save_path", return_value=output),
    ):
        result = stage.run(
            stage.do("score_file"),
            lambda: stage.widget("Write as").setCurrentText("CSV"),
            lambda: stage.widget("Score and save").click(),
        )
    assert output.exists()
    return result


def _cold_window():
    with tempfile.TemporaryDirectory() as os.environ["NUMBA_CACHE_DIR"]:
        stage = _blank()
        return stage.run(stage.do("example twin"), stage.do("page_features"))


def _cold_command():
    with tempfile.TemporaryDirectory() as cache:
        return _command("audit", example_path("twin"), NUMBA_CACHE_DIR=cache)


forest, five, wide = workloads.forest, workloads.five_class_forest, workloads.wide_forest
JOBS = {
    "Window: edit, 1,000 nodes (goal 50 ms)": partial(_edits, workloads.tree_of_1023),
    "Window: edit, 100,000 nodes (goal 170 ms)": partial(_edits, workloads.tree_of_100_000),
    "Window: frame, 100,000 nodes unfolded": _frames,
    "Window: first table": _first_table,
    "Window: first showing of Features": partial(_first_showing, "features"),
    "Window: first showing of Rows": partial(_first_showing, "rows"),
    "Window: first showing of Score": partial(_first_showing, "score"),
    "Window: drag step, 100,000 rows (goal 50 ms)": _drag,
    "Window: open and index 1,000,000 rows by 30": lambda: _growing(1_000_000)[1],
    "Window: grow twice and prune, 1,000,000 rows": _grow_a_million,
    "Window: open the forest's joblib file": partial(_open, forest),
    "Window: open the forest's document": partial(_open, _saved),
    "Window: save the forest": _save,
    "Window: switch trees": _switch,
    "Window: Rows, forest, 5,000 rows": partial(_with_rows, forest, "page_rows"),
    "Window: Score, forest, 5,000 rows": partial(_with_rows, forest, "page_score"),
    "Window: score a file, XGBoost, 100,000 rows": _score_file,
    "Window: mean SHAP, five classes": partial(_with_rows, five, "shap", classes=5),
    "Window: permutation, 2,000 columns, 500 rows": partial(
        _with_rows, wide, "permutation", 500, columns=2000
    ),
    "Window: Features, 300 trees, 5,000 rows (goal 2 s)": partial(_features, workloads.xgboost),
    "Window: Features, forest, 5,000 rows": partial(_features, forest),
    "Window: Features, 2,000 columns, 5,000 rows (goal 500 MB)": partial(_features, wide, columns=2000),
    "Window: first example and audit, cold kernel cache": _cold_window,
    "API: open the forest's joblib file": partial(_load, forest),
    "API: open the forest's document": partial(_load, _saved),
    "API: save the forest": lambda: measured(partial(sapwood.load(forest()).save, _saved())),
    "API: SHAP, forest, 1 row": partial(_api, forest, _shap, 1),
    "API: SHAP, forest, 1,280 rows": partial(_api, forest, _shap, 1280),
    "API: SHAP, XGBoost, 100,000 rows": partial(_api, workloads.xgboost, _shap, 100_000),
    "API: SHAP, LightGBM, 20,000 rows": partial(_api, workloads.lightgbm, _shap, 20_000),
    "API: SHAP, five classes, 128 rows": partial(_api, five, _shap, 128, classes=5),
    "API: SHAP, 2,000 columns, 128 rows": partial(_api, wide, _shap, 128, columns=2000),
    "API: SHAP, 31 nodes, 10 rows": partial(_api, workloads.tree_of_31, _shap, 10),
    "API: permutation, forest, 50,000 rows": partial(_api, forest, _permutation, 50_000),
    "API: permutation, XGBoost, 50,000 rows": partial(_api, workloads.xgboost, _permutation, 50_000),
    "API: permutation, 31 nodes, 2,000,000 rows": partial(
        _api, workloads.tree_of_31, _permutation, 2_000_000
    ),
    "API: audit, forest, 5,000 rows": partial(_api, forest, _audit, 5000),
    "API: audit, 2,000 columns, 500 rows": partial(_api, wide, _audit, 500, columns=2000),
    "Command: importance, 5 nodes": lambda: _command("importance", example_path("two-levels")),
    "Command: importance, forest": lambda: _command("importance", forest()),
    "Command: draw, 1,023 nodes": lambda: _command(
        "draw", workloads.tree_of_1023(), "-o", workloads.folder() / "tree.svg"
    ),
    "Command: fit a tree, 1,000,000 rows by 30": lambda: _command(
        "fit", workloads.table(1_000_000), "--target", "target", "-o", workloads.folder() / "fit.sapwood"
    ),
    "Command: audit, forest, 5,000 rows": lambda: _command(
        "audit", forest(), "--data", workloads.table(5000, 1), "--target", "target"
    ),
    "Command: predict, XGBoost, 100,000 rows": lambda: _command(
        "predict",
        workloads.xgboost(),
        "--data",
        workloads.table(100_000, 1),
        "-o",
        workloads.folder() / "scored.csv",
    ),
    "Command: first audit, cold kernel cache": _cold_command,
}

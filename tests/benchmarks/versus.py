"""The jobs that have a peer. Each function is one contender; the first of a job is Sapwood."""

import subprocess
import sys
import time
from dataclasses import replace
from functools import partial

import numpy as np

import sapwood
import workloads
from measuring import Stage, measured


def _warmed(explain, count):
    """One small call first, so that no contender is timed while it imports or compiles."""
    X = workloads.rows(count, seed=1)[0]
    explain(X[:2])
    return measured(lambda: np.asarray(explain(X))[:200])


def _predicting(predict):
    """The first call has all the rows too, since many rows have kernels of their own."""
    X = workloads.rows(100_000, seed=1)[0]
    predict(X)
    return measured(lambda: predict(X)[::100])


def sapwood_prediction(model):
    ours = sapwood.load(model.load())
    return _predicting(lambda X: ours.predict_raw(X)[:, -1])


def xgboost_prediction(model):
    return _predicting(partial(model.load().get_booster().inplace_predict, predict_type="margin"))


def lightgbm_prediction(model):
    return _predicting(partial(model.load().booster_.predict, raw_score=True))


def sklearn_prediction(model):
    fitted = model.load()
    return _predicting(lambda X: fitted.predict_proba(X)[:, -1])


def sapwood_shap(model, count):
    fitted = model.load()
    ours = sapwood.load(fitted)
    return _warmed(lambda X: ours.shap(X).values[:, :, -1], count)


def shap_shap(model, count):
    import shap

    explainer = shap.TreeExplainer(model.load())
    return _warmed(lambda X: np.atleast_3d(explainer.shap_values(X, check_additivity=False))[:, :, -1], count)


def shapiq_shap(model, count):
    import shapiq

    explainer = shapiq.TreeExplainer(model.load(), max_order=1, index="SV", class_index=1)
    return _warmed(lambda X: [each.get_n_order_values(1) for each in explainer.explain_X(X)], count)


def woodelf_shap(model, count):
    import pandas as pd
    from woodelf import WoodelfExplainer

    explainer = WoodelfExplainer(model.load())
    return _warmed(lambda X: explainer.shap_values(pd.DataFrame(X), verbose=False), count)


def xgboost_shap(model, count):
    import xgboost

    booster = model.load().get_booster()
    return _warmed(lambda X: booster.predict(xgboost.DMatrix(X), pred_contribs=True)[:, :-1], count)


def lightgbm_shap(model, count):
    booster = model.load().booster_
    return _warmed(lambda X: booster.predict(X, pred_contrib=True)[:, :-1], count)


def sapwood_interactions(model, count):
    ours = sapwood.load(model.load())
    return _warmed(lambda X: ours.interactions(X).values[..., -1], count)


def xgboost_interactions(model, count):
    import xgboost

    booster = model.load().get_booster()
    return _warmed(lambda X: booster.predict(xgboost.DMatrix(X), pred_interactions=True)[:, :-1, :-1], count)


def shapiq_interactions(model, count):
    import shapiq

    explainer = shapiq.TreeExplainer(model.load(), max_order=2, min_order=1, index="SII", class_index=1)

    def square(found):
        """It gives a pair's whole value, and a feature's SHAP value in place of what is left of it."""
        pairs = found.get_n_order_values(2) / 2
        return pairs + np.diag(found.get_n_order_values(1) - pairs.sum(axis=1))

    X = workloads.rows(count, seed=1)[0]
    explainer.explain_X(X[:2])
    result = measured(lambda: explainer.explain_X(X))
    return result | {"answer": np.array([square(each) for each in result["answer"]])}


def _grids(model):
    """The rows, and the 50 points of each column that every contender is asked about."""
    X = workloads.rows(2000, seed=1)[0]
    return X, np.column_stack(list(sapwood.load(model.load()).dependence(X).grid.values()))


def sapwood_dependence(model, compared):
    """Timed on probabilities, which take longer than the margins that a booster's peer gives."""
    ours, X = sapwood.load(model.load()), workloads.rows(2000, seed=1)[0]
    ours.dependence(X[:2])
    result = measured(lambda: ours.dependence(X).values)
    margins = ours.with_ensemble(replace(ours.ensemble, link="identity", classes=())).dependence(X).values
    return result | {"answer": _centred([curve[:, -1] for curve in margins.values()])[:compared]}


def _centred(curves):
    return np.array(curves) - np.mean(curves, axis=1, keepdims=True)


def woodelf_dependence(model, compared):
    import pandas as pd
    from woodelf.pdp import woodelf_fast_pdp

    fitted, (X, grids) = model.load(), map(pd.DataFrame, _grids(model))
    results = []
    for use_woodelfhd in (True, False):
        run = partial(woodelf_fast_pdp, fitted, grids, use_woodelfhd=use_woodelfhd, verbose=False)
        run(X[:2])
        results.append(measured(partial(run, X), 1))
    result = min(results, key=lambda each: each["seconds"])
    return result | {"answer": _centred([result["answer"][name] for name in X])[:compared]}


def sklearn_dependence(model, compared):
    """It predicts all rows afresh for each point, so every column takes it as long as another."""
    from sklearn.inspection import partial_dependence

    fitted, (X, grids) = model.load(), _grids(model)

    def curve(column):
        return partial_dependence(fitted, X, [column], custom_values={column: grids[:, column]}).average[0]

    result = measured(lambda: _centred([curve(column) for column in range(compared)]), 1)
    seconds = result["seconds"] * X.shape[1] / compared
    return result | {"seconds": seconds, "note": f"scaled up from {compared} columns"}


def sapwood_permutation(model):
    ours, (X, y) = sapwood.load(model.load()), workloads.rows(5000, seed=1)
    run = partial(ours.importance, "permutation", X, y, repeats=5, metric="accuracy")
    run()
    return measured(lambda: run().values)


def sklearn_permutation(model, by_column):
    """Its cores go either to the columns or to the model's own predictions."""
    from joblib.externals.loky import get_reusable_executor
    from sklearn.inspection import permutation_importance

    fitted, (X, y) = model.load().set_params(n_jobs=1 if by_column else -1), workloads.rows(5000, seed=1)
    run = partial(
        permutation_importance, fitted, n_repeats=5, random_state=0, n_jobs=-1 if by_column else None
    )
    run(X[:9], y[:9])
    result = measured(lambda: run(X, y).importances_mean, 2)
    get_reusable_executor().shutdown()  # idle workers would keep the run waiting for minutes
    return result


def sapwood_ranking():
    import polars as pl

    from sapwood.model.tables.rows import rows_from
    from sapwood.model.training.search import Search, sorted_orders

    X, y = workloads.rows(1_000_000)
    ensemble = sapwood.fit(pl.DataFrame(X[:500], orient="row").with_columns(y=y[:500]), "y", depth=1).ensemble
    rows = rows_from(ensemble, X, y)
    indexing = measured(lambda: sorted_orders(rows).shape, 1)

    def rank():
        search = Search(ensemble, rows)
        return [search.candidates(search.root)[0].decrease]

    return measured(rank) | {"note": f"after {indexing['seconds']:.2f} s of one-off indexing"}


def sklearn_ranking():
    from sklearn.tree import DecisionTreeClassifier

    X, y = workloads.rows(1_000_000)
    X = np.asfortranarray(X, np.float32)
    return measured(
        lambda: [
            DecisionTreeClassifier(max_depth=1)
            .fit(X, y)
            .tree_.compute_feature_importances(normalize=False)
            .sum()
        ],
        1,
    )


def _launch(code):
    """The whole process, which is given a model and the name of the picture to save."""
    line = [sys.executable, "-c", code, workloads.tree_of_31(), workloads.folder() / "launch.png"]
    return {"seconds": measured(lambda: subprocess.run(line, check=True), 7)["seconds"]}


def sapwood_launch():
    return _launch(
        "import sys\nfrom sapwood.cli import main\nsys.argv.insert(2, '--screenshot')\nsys.exit(main())"
    )


def plot_tree_launch():
    return _launch(
        "import sys, joblib, matplotlib\n"
        "matplotlib.use('Agg')\n"
        "from matplotlib import pyplot\n"
        "from sklearn.tree import plot_tree\n"
        "figure = pyplot.figure(figsize=(14.4, 9))\n"
        "plot_tree(joblib.load(sys.argv[1]), filled=True)\n"
        "figure.savefig(sys.argv[2])"
    )


def sapwood_svg():
    from sapwood.gui.canvas.export import tree_picture
    from sapwood.gui.canvas.layout import Folding
    from sapwood.gui.widgets.drawing.svg import svg_text
    from sapwood.qt_setup import application

    application(needs_display=False)
    fitted = workloads.tree_of_1023.load()
    return measured(
        lambda: [
            svg_text(tree_picture(sapwood.load(fitted).importance().attribution, 0, Folding())).count(" row")
        ],
        7,
    )


def graphviz_svg():
    from sklearn.tree import export_graphviz

    fitted = workloads.tree_of_1023.load()
    return measured(
        lambda: [
            subprocess.run(
                ["dot", "-Tsvg"],
                input=export_graphviz(fitted, filled=True),
                text=True,
                capture_output=True,
                check=True,
            ).stdout.count("samples =")
        ],
        7,
    )


def _frames(stage, draw, zooms=28, pans=9):
    """The slowest zoom's median frame, over pans across the whole tree at zooms from the least to 200%."""
    canvas, medians = stage.window.canvas, []
    stage.run(stage.do("unfold_all"))
    layout = canvas.scene.layout
    for zoom in np.geomspace(canvas.view.zoom, 2, zooms):
        canvas.zoom_by(zoom / canvas.view.zoom)
        times = []
        for slot in np.linspace(0, len(layout.x) - 1, pans).astype(int):
            start = time.perf_counter()
            canvas.centre_on(layout.x[slot], layout.y[slot])
            draw(zoom, slot)
            times.append(time.perf_counter() - start)
        medians.append(np.median(times))
    return {"seconds": max(medians)}


def sapwood_frame():
    stage = Stage(workloads.tree_of_100_000())
    return _frames(stage, lambda *_: stage.window.canvas.repaint())


def scene_frame():
    """A box and a line for each node and no text, which flatters it."""
    from PySide6.QtWidgets import QGraphicsScene, QGraphicsView

    stage = Stage(workloads.tree_of_100_000())
    stage.run(stage.do("unfold_all"))
    layout, scene = stage.window.canvas.scene.layout, QGraphicsScene()
    for x, y, above in zip(layout.x.tolist(), layout.y.tolist(), layout.parent_x.tolist(), strict=True):
        scene.addRect(x - 78, y, 156, 72)
        scene.addLine(above, y - 44, x, y)
    scene.setItemIndexMethod(
        scene.ItemIndexMethod.NoIndex
    )  # its index takes minutes to build, and the slowest frame shows all
    view = QGraphicsView(scene)
    view.setRenderHint(view.renderHints().Antialiasing)
    view.resize(stage.window.canvas.size())

    def draw(zoom, slot):
        view.setTransform(view.transform().fromScale(zoom, stage.window.canvas.view.zoom_y))
        view.centerOn(layout.x[slot], layout.y[slot])
        view.grab()

    return _frames(stage, draw, zooms=2, pans=3)


def _shap_job(model, count, **peers):
    return _job({"Sapwood": sapwood_shap, **peers}, model, count)


def _job(contenders, *arguments):
    return {name: partial(run, *arguments) for name, run in contenders.items()}


def _permutation_job(model):
    return {
        "Sapwood": partial(sapwood_permutation, model),
        "scikit-learn, parallel model": partial(sklearn_permutation, model, False),
        "scikit-learn, parallel columns": partial(sklearn_permutation, model, True),
    }


# Each job's contenders, the ratio to reach, and how far answers may differ. Shuffles differ by chance.
JOBS = {
    "Prediction, XGBoost, 100,000 rows": (
        _job({"Sapwood": sapwood_prediction, "XGBoost": xgboost_prediction}, workloads.xgboost),
        3,
        1e-4,
    ),
    "Prediction, LightGBM, 100,000 rows": (
        _job({"Sapwood": sapwood_prediction, "LightGBM": lightgbm_prediction}, workloads.lightgbm),
        3,
        1e-9,
    ),
    "Prediction, forest, 100,000 rows": (
        _job({"Sapwood": sapwood_prediction, "scikit-learn": sklearn_prediction}, workloads.forest),
        2,
        1e-9,
    ),
    "SHAP, forest, 128 rows": (
        _shap_job(workloads.forest, 128, shapiq=shapiq_shap, shap=shap_shap),
        25,
        1e-6,
    ),
    "SHAP, XGBoost, 10,000 rows": (
        _shap_job(workloads.xgboost, 10_000, Woodelf=woodelf_shap, XGBoost=xgboost_shap),
        25,
        1e-4,
    ),
    "SHAP, LightGBM, 2,000 rows": (
        _shap_job(workloads.lightgbm, 2000, LightGBM=lightgbm_shap, Woodelf=woodelf_shap, shapiq=shapiq_shap),
        25,
        1e-4,
    ),
    "Interactions, XGBoost, 2,000 rows": (
        _job({"Sapwood": sapwood_interactions, "XGBoost": xgboost_interactions}, workloads.xgboost, 2000),
        20,
        1e-4,
    ),
    "Interactions, forest, 128 rows": (
        _job({"Sapwood": sapwood_interactions, "shapiq": shapiq_interactions}, workloads.forest, 128),
        15,
        1e-6,
    ),
    "Partial dependence, XGBoost, 2,000 rows": (
        _job({"Sapwood": sapwood_dependence, "Woodelf": woodelf_dependence}, workloads.xgboost, 30),
        30,
        1e-4,
    ),
    "Partial dependence, forest, 2,000 rows": (
        _job({"Sapwood": sapwood_dependence, "scikit-learn": sklearn_dependence}, workloads.forest, 5),
        200,
        1e-9,
    ),
    "Permutation, forest, 5,000 rows": (_permutation_job(workloads.forest), 12, 0.015),
    "Permutation, XGBoost, 5,000 rows": (_permutation_job(workloads.xgboost), 20, 0.015),
    "Rank splits, 1,000,000 rows by 30": (
        {"Sapwood": sapwood_ranking, "scikit-learn": sklearn_ranking},
        10,
        1e-9,
    ),
    "Launch to a saved picture, 31 nodes": (
        {"Sapwood": sapwood_launch, "plot_tree": plot_tree_launch},
        2.5,
        None,
    ),
    "1,023 nodes to SVG": ({"Sapwood": sapwood_svg, "Graphviz": graphviz_svg}, 2, 0),
    "Frame at 100,000 nodes, slowest zoom": (
        {"Sapwood": sapwood_frame, "QGraphicsScene": scene_frame},
        30,
        None,
    ),
}

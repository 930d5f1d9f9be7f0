"""Seeded data and models, trained once and kept in a folder for the run."""

import os
from functools import wraps
from pathlib import Path

import joblib
import numpy as np

TRAINING_ROWS = 20_000


def folder():
    return Path(os.environ["SAPWOOD_BENCHMARK_FOLDER"])


def rows(count, columns=30, seed=0, classes=2):
    generator = np.random.default_rng(seed)
    X = generator.standard_normal((count, columns), np.float32).astype(float)
    signal = X[:, :8] @ np.linspace(1.5, 0.3, 8) + X[:, 0] * X[:, 1] + np.sin(3 * X[:, 2])
    signal += generator.normal(0, 0.8, count)
    return X, np.searchsorted(np.quantile(signal, np.linspace(0, 1, classes + 1)[1:-1]), signal)


def kept(train):
    """The function's model as a joblib file. `load` gives the model itself."""

    @wraps(train)
    def path():
        file = folder() / f"{train.__name__}.joblib"
        if not file.exists():
            joblib.dump(train(), file)
        return file

    path.load = lambda: joblib.load(path())
    return path


def _forest(X, y, trees=100, **options):
    from sklearn.ensemble import RandomForestClassifier

    return RandomForestClassifier(trees, n_jobs=-1, random_state=0, **options).fit(X, y)


def _tree(leaves, count):
    """Random labels, so that any number of leaves can be reached."""
    from sklearn.tree import DecisionTreeClassifier

    X, y = rows(count)
    y = np.where(np.random.default_rng(1).random(count) < 0.3, 1 - y, y)
    return DecisionTreeClassifier(max_leaf_nodes=leaves, max_features=4, random_state=0).fit(X, y)


@kept
def forest():
    return _forest(*rows(TRAINING_ROWS))


@kept
def five_class_forest():
    return _forest(*rows(TRAINING_ROWS // 4, classes=5))


@kept
def wide_forest():
    return _forest(*rows(2000, columns=2000))


@kept
def xgboost():
    from xgboost import XGBClassifier

    return XGBClassifier(n_estimators=300, max_depth=6, learning_rate=0.1).fit(*rows(TRAINING_ROWS))


@kept
def lightgbm():
    from lightgbm import LGBMClassifier

    return LGBMClassifier(n_estimators=300, num_leaves=63, verbose=-1).fit(*rows(TRAINING_ROWS))


@kept
def tree_of_31():
    return _tree(16, 2000)


@kept
def tree_of_1023():
    return _tree(512, TRAINING_ROWS)


@kept
def tree_of_100_000():
    return _tree(50_000, 250_000)


def table(count, seed=0):
    import polars as pl

    file = folder() / f"rows-{count}-{seed}.csv"
    if not file.exists():
        X, y = rows(count, seed=seed)
        pl.DataFrame(X, [f"x{k}" for k in range(30)], orient="row").with_columns(target=y).write_csv(
            file, float_precision=5
        )
    return file

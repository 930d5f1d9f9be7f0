"""The simulation behind the audit's error rates. Run it to print them: uv run tests/helpers/simulation.py"""

from collections import Counter

import numpy as np
import pandas as pd
from sklearn.ensemble import HistGradientBoostingRegressor, RandomForestClassifier
from sklearn.tree import DecisionTreeRegressor

import sapwood

MODELS = {
    "forest": lambda seed: RandomForestClassifier(20, random_state=seed),
    "tree": lambda seed: DecisionTreeRegressor(max_depth=6, random_state=seed),
    "booster": lambda seed: HistGradientBoostingRegressor(max_iter=20, random_state=seed),
}


def draw(rng, rows):
    driver, second = rng.normal(size=(2, rows))
    X = pd.DataFrame({"driver": driver, "second": second, "twin": second + rng.normal(0, 0.1, rows)})
    X = X.assign(noise=rng.normal(size=rows), coin=rng.integers(0, 2, rows), id=rng.permutation(rows))
    return X, driver + 0.8 * second + rng.normal(size=rows)


def verdicts(kind, seeds=50):
    counts = Counter()
    for seed in range(seeds):
        rng = np.random.default_rng(seed)
        (X, y), (fresh, truth) = draw(rng, 600), draw(rng, 400)
        y, truth = (y > 0, truth > 0) if kind == "forest" else (y, truth)
        # Constant in training, so that the model is sure to leave the twin unused.
        model = sapwood.load(MODELS[kind](seed).fit(X.assign(twin=0.0), y))
        counts.update(
            (finding.name, finding.verdict) for finding in model.audit(fresh, truth, seed=seed).features
        )
    return counts


if __name__ == "__main__":
    for kind in MODELS:
        print(kind, sorted(verdicts(kind).items()))

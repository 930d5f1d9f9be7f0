"""The simulation behind the audit's error rates. Run it to print them: uv run tests/helpers/simulation.py"""

import sys
from collections import Counter

import numpy as np
import pandas as pd
from sklearn import ensemble, tree

import sapwood

NOISE = ("noise", "coin", "id")
MODELS = {
    "tree": (tree.DecisionTreeClassifier, tree.DecisionTreeRegressor, {"max_depth": 6}),
    "forest": (ensemble.RandomForestClassifier, ensemble.RandomForestRegressor, {"n_estimators": 20}),
    "boosting": (
        ensemble.HistGradientBoostingClassifier,
        ensemble.HistGradientBoostingRegressor,
        {"max_iter": 30},
    ),
}


def draw(rng, rows):
    driver, second = rng.normal(size=(2, rows))
    X = pd.DataFrame({"driver": driver, "second": second, "twin": second + rng.normal(0, 0.1, rows)})
    X = X.assign(noise=rng.normal(size=rows), coin=rng.integers(0, 2, rows), id=rng.permutation(rows))
    return X, driver + 0.8 * second + rng.normal(size=rows)


def audit_of(kind, X, y, training, seed, weight=None):
    classifier, regressor, options = MODELS[kind]
    estimator = (classifier if y.dtype == bool else regressor)(random_state=seed, **options)
    # The twin is constant in training, so that the model is sure to leave it unused.
    estimator.fit(X[:training].assign(twin=0.0), y[:training], sample_weight=weight)
    return sapwood.load(estimator).audit(X[training:], y[training:], seed=seed, surely_held_out=True)


def plain(kind, rng, seed):
    X, y = draw(rng, 1000)
    return audit_of(kind, X, y > 0, 600, seed)


def class_weights(kind, rng, seed):
    X, y = draw(rng, 1000)
    return audit_of(kind, X, y > 1, 600, seed, np.where(y[:600] > 1, 20, 1))


def rare_events(kind, rng, seed):
    X, y = draw(rng, 7000)
    return audit_of(kind, X, y > np.quantile(y, 0.99), 4000, seed)


def heavy_tails(kind, rng, seed):
    X, y = draw(rng, 1000)
    return audit_of(kind, X, np.exp(y), 600, seed)


def copies(kind, rng, seed):
    X, y = draw(rng, 1200)
    rows = X.drop(columns="twin").assign(y=y > 0)
    rows = pd.concat([rows, rows.sample(frac=0.3, random_state=rng)])
    size = {"depth": 6} if kind == "tree" else {"trees": 20}
    return sapwood.fit(rows, "y", kind, seed=seed, keep="id", **size).audit(seed=seed)


def drift(kind, rng, seed):
    X, y = draw(rng, 1000)
    later = np.arange(1000) >= 600
    X = X.assign(driver=X.driver + 1.5 * later, noise=X.noise + 1.5 * later, id=np.arange(1000))
    return audit_of(kind, X, y + 3.5 * later, 600, seed)


def leak(kind, rng, seed):
    X, y = draw(rng, 1000)
    is_filled = (y > 0) ^ (rng.random(1000) < 0.005)
    return audit_of(kind, X.assign(leak=is_filled * rng.integers(1, 90, 1000)), y > 0, 600, seed)


SCENARIOS = (plain, class_weights, rare_events, heavy_tails, copies, drift, leak)


def verdicts(scenario, kind, seeds):
    counts = Counter()
    for seed in range(seeds):
        audit = scenario(kind, np.random.default_rng(seed), seed)
        counts.update((finding.name, finding.verdict) for finding in audit.features)
    return counts


if __name__ == "__main__":
    seeds = int(sys.argv[1]) if sys.argv[1:] else 200
    print("| Data | Model | Noise `matters` | Driver `inflated` | Driver `matters` |\n|---|---|---|---|---|")
    for scenario in SCENARIOS:
        for kind in MODELS:
            found = verdicts(scenario, kind, seeds)
            noise = sum(found[name, "matters"] for name in NOISE) / len(NOISE)
            counts = (noise, found["driver", "inflated"], found["driver", "matters"])
            cells = " | ".join(f"{count / seeds:.1%}" for count in counts)
            print(f"| {scenario.__name__.replace('_', ' ').capitalize()} | {kind} | {cells} |", flush=True)
            print({key: count for key, count in found.items() if key[1] == "suspect"}, file=sys.stderr)

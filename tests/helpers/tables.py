"""Seeded data for tests."""

import numpy as np
import pandas as pd


def mixed(rows=400, seed=0, missing=True):
    """Numbers, a whole-number column and two text columns, with a numeric signal."""
    rng = np.random.default_rng(seed)
    X = pd.DataFrame(
        {
            "age": rng.integers(18, 80, rows).astype(float),
            "net income": rng.lognormal(10, 0.5, rows),
            "plan": rng.choice(["pro", "free", "team", "rare"], rows, p=[0.4, 0.3, 0.28, 0.02]),
            "visits": rng.poisson(1.5, rows).astype(float),
            "city": rng.choice(["Oslo", "Lima", "O'Hare", "Perth", "Accra"], rows),
        }
    )
    signal = (X.age - 50) / 15 + 1.5 * (X.plan == "pro") - X.city.isin(["Lima", "Perth"]) + X.visits / 2
    if missing:
        for name in ("age", "plan"):
            X.loc[rng.random(rows) < 0.1, name] = np.nan
    return X, (signal + rng.normal(0, 0.5, rows)).to_numpy()


def classes_of(signal, count=2):
    return np.searchsorted(np.quantile(signal, np.linspace(0, 1, count + 1)[1:-1]), signal)


def numeric(rows=300, columns=5, seed=0):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(rows, columns)).astype(np.float32).astype(float)
    return X, X[:, 0] + X[:, 1] * X[:, 2] + rng.normal(0, 0.5, rows)


def tennis():
    """Rows with the counts of Quinlan's 14 days, under a header."""
    days = {
        "Yes": "OHHW OCNS OMHS OHNW RMHW RCNW RMNW SCNW SMNS",
        "No": "SHHW SHHS SMHW RCNS RMHS",
    }
    words = (
        {"S": "Sunny", "O": "Overcast", "R": "Rain"},
        {"H": "Hot", "M": "Mild", "C": "Cool"},
        {"H": "High", "N": "Normal"},
        {"W": "Weak", "S": "Strong"},
    )
    rows = [[*map(dict.get, words, day), played] for played, each in days.items() for day in each.split()]
    header = ["Day", "Outlook", "Temperature", "Humidity", "Wind", "Play"]
    return [header, *([f"D{number}", *row] for number, row in enumerate(rows, 1))]

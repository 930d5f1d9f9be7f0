"""Write the sample tables and the two guided examples: uv run scripts/make_samples.py"""

from dataclasses import replace
from pathlib import Path

import numpy as np
import polars as pl
from sklearn.datasets import load_wine

import sapwood

RESOURCES = Path(__file__).parents[1] / "resources"


def customers(generator: np.random.Generator, count: int = 4000) -> pl.DataFrame:
    contract = generator.choice(["monthly", "yearly", "two years"], count, p=[0.5, 0.3, 0.2])
    complained = generator.random(count) < 0.25
    leaves = 0.12 + 0.27 * (contract == "monthly") + 0.3 * complained
    return pl.DataFrame(
        {
            "customer_id": generator.permutation(count) + 10_000,
            "contract": contract,
            "complained": np.where(complained, "yes", "no"),
            "region": generator.choice(["north", "south", "east", "west"], count),
            "devices": pl.Series(generator.integers(1, 5, count)).scatter(np.arange(7, count, 31), None),
            "churn": np.where(generator.random(count) < leaves, "left", "stayed"),
        }
    )


def houses(generator: np.random.Generator, count: int = 1200) -> pl.DataFrame:
    area, age = np.round(generator.lognormal(4.6, 0.3, count)), generator.integers(0, 90, count)
    district = generator.choice(["harbour", "old town", "suburb", "hills"], count)
    premium = np.select([district == "harbour", district == "hills"], [70, 40], 0)
    return pl.DataFrame(
        {
            "area_m2": area.astype(int),
            "area_sqft": np.round(area * 10.764).astype(int),
            "age": age,
            "district": district,
            "sold": np.datetime64("2023-01-01") + generator.integers(0, 730, count),
            "price": np.round(60 + 2.2 * area - 0.9 * age + premium + generator.normal(0, 20, count)),
        }
    )


def wine() -> pl.DataFrame:
    bundled = load_wine()
    table = pl.DataFrame(bundled.data, list(bundled.feature_names), orient="row")
    return table.with_columns(grower=pl.Series(np.array(["A", "B", "C"])[bundled.target]))


def guided(name: str, table: str, target: str, depth: int, title: str, guide: str) -> None:
    model = sapwood.fit(RESOURCES / "samples" / table, target, depth=depth)
    sapwood.Model(replace(model.ensemble, title=title, guide=guide)).save(
        RESOURCES / "examples" / f"{name}.sapwood"
    )


if __name__ == "__main__":
    generator = np.random.default_rng(0)
    for name, table in (("customers", customers(generator)), ("houses", houses(generator)), ("wine", wine())):
        table.write_csv(RESOURCES / "samples" / f"{name}.csv")
    guided(
        "identifier",
        "customers.csv",
        "churn",
        11,
        "An identifier that tops MDI",
        "customer_id is a random number, yet it has the longest bar: with a value for every row, "
        "it can always "
        "part a few of them. Switch the chart to Held-out MDI and watch it fall, then open Features.",
    )
    guided(
        "twin",
        "houses.csv",
        "price",
        6,
        "A twin that gets none",
        "area_sqft says all that area_m2 does, yet its bar is empty: "
        "the tree took the first twin and never needed "
        "the second. Open the Features page, then try Refit without… on area_m2.",
    )

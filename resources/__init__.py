"""The files that ship with Sapwood."""

from pathlib import Path

FOLDER = Path(__file__).parent
SAMPLES_FOLDER = FOLDER / "samples"
GUIDED_EXAMPLES = ("identifier", "twin")
SAMPLES = {
    "customers.csv": "Customers: who leaves?",
    "houses.csv": "Houses: what price?",
    "wine.csv": "Wine: which grower?",
}
EXAMPLES = (
    *("one-split", "weak-split", "two-levels", "three-way", "arrival-weight", "root-against-deep"),
    *("variance", "perfect-regression", "two-trees"),
)


def example_path(name: str) -> Path:
    return FOLDER / "examples" / f"{name}.sapwood"

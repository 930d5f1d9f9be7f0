"""The files that ship with Sapwood."""

from pathlib import Path

FOLDER = Path(__file__).parent
EXAMPLES = (
    *("one-split", "weak-split", "two-levels", "three-way", "arrival-weight", "root-against-deep"),
    *("variance", "perfect-regression", "two-trees"),
)


def example_path(name: str) -> Path:
    return FOLDER / "examples" / f"{name}.sapwood"

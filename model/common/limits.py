"""Sizes past which input is refused. docs/models.md and docs/tables.md state them for users."""

from sapwood.model.common.errors import SapwoodError

FILE_BYTES = 2**31
UNPACKED_BYTES = 2**32
NODES = 20_000_000
NODE_FIGURES = 400_000_000  # nodes times classes or outputs
FEATURES = 1_000_000
CATEGORY_CODE = 2**24
NESTING = 200
MAGNITUDE = 1e100  # the square of a typed number must stay finite
TABLE_CELLS = 500_000_000
TABLE_COLUMNS = 100_000
ROW_BYTES = 2**25
SPARSE_SHEET_CELLS = 10_000_000  # the rectangle around the cells of a sheet that is nearly empty
KEPT_CELLS = 1_000_000  # of a table that a document holds itself
CLASSES = 1_000
GRID_POINTS = 1_000
INTERACTION_FIGURES = 250_000_000  # rows times columns squared times outputs
PAIRED_COLUMNS = 5_000


def require_within(amount: float, limit: float, what: str) -> None:
    if amount > limit:
        raise SapwoodError(f"Too many {what}: {amount:,.0f}, where Sapwood's limit is {limit:,.0f}.")

"""What a model's library does to rows that depends on how they are held: their types and their container."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Block:
    """Columns that a pipeline joins into one array, and that so come to have one type."""

    columns: tuple[int, ...] = ()  # positions among the model's inputs
    blocks: tuple[int, ...] = ()  # positions of earlier blocks
    dtype: str = ""  # of the values that the step makes itself
    to_float: bool = False  # the step turns whatever is not a float into float64
    vague: bool = False  # the model does not record enough to tell whether float32 survives


@dataclass(frozen=True)
class Intake:
    blocks: tuple[Block, ...] = ()  # the last one reaches the trees
    keeps_sparse: bool = False  # rows that enter the pipeline sparse leave it sparse
    passes_frames: bool = False  # the pipeline hands the trees' library a data frame
    own_codes: bool = True  # a category column without known labels is read by the frame's own codes
    # LightGBM lists the labels of each category column without naming the columns. Where that leaves
    # doubt, the lists are kept, with the least and the greatest value that each feature had in training.
    label_lists: tuple[tuple[str, ...], ...] = ()
    ranges: tuple[tuple[float, float] | None, ...] = ()
    dummies: tuple[str, ...] = ()  # once they are made from a table's variables: each feature's, or ""


def only_assignment(fits: list[list[bool]]) -> list[int] | None:
    """A column for each list, in order, if there is just one way. `fits` is (lists, columns)."""
    earliest = _earliest(fits)
    latest = _earliest([row[::-1] for row in reversed(fits)])
    if earliest is None or latest is None:
        return None
    return earliest if earliest == [len(fits[0]) - 1 - column for column in reversed(latest)] else None


def _earliest(fits: list[list[bool]]) -> list[int] | None:
    chosen: list[int] = []
    for row in fits:
        start = chosen[-1] + 1 if chosen else 0
        if True not in row[start:]:
            return None
        chosen.append(row.index(True, start))
    return chosen


def may_hold_codes(span: tuple[float, float] | None, labels: tuple[str, ...]) -> bool:
    """Whether a feature with this range in training can have been the codes of these labels."""
    return span is None or all(end % 1 == 0 and 0 <= end < len(labels) for end in span)

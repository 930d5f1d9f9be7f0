"""A column on its way through a pipeline, and the record of which columns share an array."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from enum import Enum, auto
from typing import NamedTuple

from sapwood.model.common import limits
from sapwood.model.formats.containers.damage import require
from sapwood.model.formats.containers.records import Record
from sapwood.model.formats.sklearn.columns import column_names
from sapwood.model.tree.features import Lookup, Transform
from sapwood.model.tree.intake import Block

_MOST_BLOCK_ENTRIES = 20 * limits.FEATURES


class UnknownStep(Exception):
    """Rows cannot be followed through a step."""

    def __init__(self, step: str) -> None:
        super().__init__(step)
        self.step = step


class Sparse(Enum):
    AS_GIVEN = auto()
    ALWAYS = auto()
    NEVER = auto()


class Holder(NamedTuple):
    """What gives a column its type: one of the model's inputs, or a block."""

    position: int
    is_block: bool = False


@dataclass(frozen=True)
class TextFill:
    """Text that an imputer puts in, which the next encoder must code."""

    label: str
    marker: str | None  # the text that it replaces
    fills_nan: bool
    fills_none: bool


@dataclass(frozen=True, eq=False)
class Encoding:
    """The one-hot lookup among a column's steps, which lists only the labels that it must."""

    codes: dict[str, int]  # the same object for all the columns that were made of one
    position: int
    whole: Callable[[], Lookup]  # the lookup with every label, and with the encoder's refusals


@dataclass(frozen=True)
class Flow:
    name: str
    column: str
    holder: Holder
    transforms: tuple[Transform, ...] = ()
    text_fill: TextFill | None = None
    encoding: Encoding | None = None
    sparse: Sparse = Sparse.AS_GIVEN
    stores_zeros: bool = False  # so that in a sparse matrix a zero need not be a gap
    in_frame: bool = False  # a step passed it on in the frame that it came in, whatever the global setting

    def then(self, *steps: Transform) -> "Flow":
        return replace(self, transforms=(*self.transforms, *steps))


class Blocks:
    """Gathers the blocks of a pipeline as it is traced."""

    def __init__(self) -> None:
        self.made: list[Block] = []
        self._entries = 0
        self._numbers = 0

    def hold(self, count: int) -> None:
        """A small file can name one large step many times."""
        self._numbers += count
        limits.require_within(self._numbers, _MOST_BLOCK_ENTRIES, "numbers and labels in a pipeline's steps")

    def join(
        self, flows: Sequence[Flow], dtype: str = "", to_float: bool = False, vague: bool = False
    ) -> list[Flow]:
        """The flows as columns of one array, which is the latest block."""
        self._entries += len(flows)
        limits.require_within(self._entries, _MOST_BLOCK_ENTRIES, "columns in a pipeline's steps")
        holders = sorted({flow.holder for flow in flows})
        columns = tuple(holder.position for holder in holders if not holder.is_block)
        blocks = tuple(holder.position for holder in holders if holder.is_block)
        self.made.append(Block(columns, blocks, dtype, to_float, vague))
        return [replace(flow, holder=Holder(self.latest, is_block=True), in_frame=False) for flow in flows]

    def take(
        self, step: Record, flows: Sequence[Flow], dtype: str = "", to_float: bool = False
    ) -> list[Flow]:
        """`join` for a step that checks its input into an array."""
        # An earlier step gave it a frame by a global setting, which is not saved: of pandas or of polars.
        was_remade = any(flow.holder.is_block and not flow.in_frame for flow in flows)
        got_frame = column_names(step) is not None and was_remade
        return self.join(flows, dtype, to_float, vague=got_frame and not keeps_frames(step))

    def new(self, dtype: str) -> Holder:
        self.made.append(Block(dtype=dtype))
        return Holder(self.latest, is_block=True)

    @property
    def latest(self) -> int:
        return len(self.made) - 1


def keeps_frames(step: Record) -> bool:
    """Whether it gives a pandas frame, in which each column keeps a type of its own."""
    return step.fields("_sklearn_output_config", {}).text("transform", "") == "pandas"


def entry(step: Record, name: str, position: int) -> object:
    entries = step.sequence(name)
    require(position < len(entries), f"{step.place(name)} is too short")
    return entries[position]

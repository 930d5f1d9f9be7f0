"""What every analysis and every result has in common."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from copy import copy
from dataclasses import dataclass, fields
from enum import Enum, auto
from typing import TYPE_CHECKING, Any, ClassVar, Generic, Self, TypeVar

from sapwood.model.analyses import display
from sapwood.model.common.arrays import Array
from sapwood.model.common.errors import SapwoodError, quoted
from sapwood.model.common.forking import require_table_threads
from sapwood.model.common.labels import label_key
from sapwood.model.common.progress import Progress
from sapwood.model.tables.rows import Rows
from sapwood.model.tree.ensemble import Ensemble

if TYPE_CHECKING:
    import polars as pl

Columns = dict[str, Sequence[Any] | Array]


class Result(ABC):
    """What an analysis found. `notes` holds what a reader should know about it.

    Every result also has `names`: the columns, leaves or figures that it speaks of.
    """

    notes: tuple[str, ...]

    @abstractmethod
    def columns(self) -> Columns:
        """The result as a table, in numbers that are not rounded."""

    def __init_subclass__(cls) -> None:
        if "__repr__" not in vars(cls):  # or `dataclass` would write one that prints every array
            cls.__repr__ = Result.__repr__  # type: ignore[method-assign]

    def __repr__(self) -> str:
        return f"<sapwood.{type(self).__name__}: {' '.join(self.headline().split())}>"

    def _repr_html_(self) -> str:
        return display.as_html(type(self).__name__, self.headline(), self.shown_columns(), self.notes)

    def headline(self) -> str:
        """The result in one line."""
        return ", ".join(self.columns())

    def shown_columns(self) -> Columns:
        """The table that a notebook shows."""
        return self.columns()

    def focused(self, column: str | None = None, output: int | str | None = None) -> "Result":
        """The result for a plot of one column, or of one class or target."""
        raise SapwoodError(f"A plot of this {type(self).__name__} takes no column and no output.")

    def with_notes(self, *notes: str) -> Self:
        result = copy(self)
        object.__setattr__(result, "notes", tuple(dict.fromkeys((*self.notes, *notes))))  # results are frozen
        return result

    def to_frame(self) -> "pl.DataFrame":
        """The result as a polars frame."""
        import polars as pl

        require_table_threads()
        return pl.DataFrame(self.columns(), nan_to_null=True)

    def to_pandas(self) -> Any:
        """The result as a pandas frame. pandas must be installed."""
        import pandas as pd

        return pd.DataFrame(self.columns())

    def table(self) -> list[Sequence[object]]:
        """A header, then the rows, for a CSV file."""
        columns = self.columns()
        cells = [each if isinstance(each, Sequence) else each.tolist() for each in columns.values()]
        return [list(columns), *zip(*cells, strict=True)]


def output_named(outputs: Sequence[str], output: int | str) -> int:
    """The position of an output that is given by its position or by its name."""
    if isinstance(output, str):
        keys = list(map(label_key, outputs))
        if label_key(output) in keys:
            return keys.index(label_key(output))
    elif output in range(len(outputs)):
        return int(output)
    raise SapwoodError(f"There is no output “{output}”. The outputs are {quoted(outputs, 12)}.")


Found = TypeVar("Found", bound=Result, covariant=True)


class Needs(Enum):
    TREES = auto()
    ROWS = auto()  # any rows, with a target or without
    HELD_OUT_ROWS = auto()  # with their targets


@dataclass(frozen=True)
class Analysis(ABC, Generic[Found]):
    """A question to ask of a model. The fields of a subclass are its options, with their defaults."""

    name: ClassVar[str]
    needs: ClassVar[Needs]

    @classmethod
    def with_options(cls, **options: Any) -> Self:
        """An option that is None keeps its default, and one that this analysis lacks is refused."""
        given = {name: value for name, value in options.items() if value is not None}
        if foreign := [name for name in given if name not in cls.option_names()]:
            raise SapwoodError(
                f"{cls.name} has no option {quoted(foreign)}. It has {quoted(cls.option_names(), 12)}."
            )
        return cls(**given)

    @classmethod
    def option_names(cls) -> list[str]:
        return [each.name for each in fields(cls)]

    @classmethod
    @abstractmethod
    def why_not(cls, ensemble: Ensemble) -> str:
        """Why no rows and no options could make it apply to this model, or ""."""

    @abstractmethod
    def run(self, ensemble: Ensemble, rows: Rows | None, progress: Progress) -> Found:
        """`rows` is None only if the analysis needs none."""

"""The rows on which two models disagree most."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from sapwood.model.analyses.analysis import Columns, Result
from sapwood.model.analyses.effects.naming import class_titles, predicted_names
from sapwood.model.analyses.predictions.outcomes import predicted
from sapwood.model.common.arrays import Floats, Ints
from sapwood.model.common.numerals import counted
from sapwood.model.common.parallel import runs
from sapwood.model.compute.prediction import packed_trees
from sapwood.model.tables.rows import Rows
from sapwood.model.tree.ensemble import Ensemble

_MOST = 100


@dataclass(frozen=True, eq=False, repr=False)
class Disagreements(Result):
    """The rows whose two predictions are furthest apart, furthest first.

    Attributes
    ----------
    positions : ndarray of shape (rows,)
        In the table, counting from 0. `numbers` has them as Sapwood shows them.
    outputs : tuple of str
        The class or target that each row's figures are of: the event class, or else where they differ most.
    first, second : ndarray of shape (rows,)
        The two probabilities or predictions.
    actual : list
        Each row's true class or value.
    mean_gap : float
        How far apart the models are on average, over all rows.
    """

    titles: tuple[str, ...]
    positions: Ints
    numbers: Ints
    outputs: tuple[str, ...]
    first: Floats
    second: Floats
    actual: list[Any]
    cells: Columns  # the rows' own
    is_probability: bool
    mean_gap: float
    other_outputs: Ints = field(repr=False)  # where the first model's outputs stand among the second's
    event: str  # what the event class is called in a sentence, if there is one
    notes: tuple[str, ...] = ()

    def headline(self) -> str:
        return f"The {counted(len(self.positions), 'row')} on which {' and '.join(self.titles)} disagree most"

    @property
    def names(self) -> tuple[str, ...]:
        """The columns of the rows."""
        return tuple(self.cells)

    def _figures(self) -> Columns:
        return {
            "row": self.numbers.tolist(),
            "output": self.outputs,
            "first": self.first.tolist(),
            "other": self.second.tolist(),
            "difference": (self.second - self.first).tolist(),
            "actual": self.actual,
        }

    def columns(self) -> Columns:
        own: Columns = {f"sapwood_{name}": values for name, values in self._figures().items()}
        return own | {name: cells for name, cells in self.cells.items() if name not in own}

    def as_json(self) -> list[dict[str, Any]]:
        figures = self._figures()
        return [dict(zip(figures, row, strict=True)) for row in zip(*figures.values(), strict=True)]


def disagreements_of(
    ensembles: Sequence[Ensemble],
    rows: Sequence[Rows],
    other_outputs: Ints,
    titles: tuple[str, ...],
    targets: Sequence[str],
) -> Disagreements:
    ensemble, own = ensembles[0], rows[0]
    first, second = _predictions(ensemble, own), _predictions(ensembles[1], rows[1])[:, other_outputs]
    gaps = np.abs(second - first)
    chosen = np.argsort(-gaps.max(axis=1), kind="stable")[:_MOST]
    event = ensemble.event_class
    outputs = gaps[chosen].argmax(axis=1) if event is None else np.full(len(chosen), event)
    if ensemble.classes:
        actual = [", ".join(ensemble.classes[int(code)] for code in row) for row in own.target[chosen]]
    else:
        actual = own.target[chosen, outputs].tolist()
    positions, table, names = own.index[chosen], own.inputs.table, predicted_names(ensemble)
    cells: Columns
    if table:
        cells = {name: column.cells.gather(positions).to_list() for name, column in table.columns.items()}
    else:
        cells = {name: column.numbers()[positions] for name, column in own.inputs.columns.items()}
    return Disagreements(
        titles=titles,
        positions=positions,
        numbers=table.lines[positions] if table else positions + 1,
        outputs=tuple(names[output] for output in outputs),
        first=first[chosen, outputs],
        second=second[chosen, outputs],
        actual=actual,
        cells=cells,
        is_probability=bool(ensemble.classes),
        mean_gap=float(np.average(gaps.max(axis=1), weights=own.weight)),
        other_outputs=other_outputs,
        event="" if event is None else class_titles(ensemble, targets)[event],
    )


def _predictions(ensemble: Ensemble, rows: Rows) -> Floats:
    chunks = (rows.inputs.encode(rows.index[run]) for run in runs(len(rows), rows.inputs.chunk_rows))
    return np.concatenate([predicted(ensemble, packed_trees(ensemble).predict(chunk)) for chunk in chunks])

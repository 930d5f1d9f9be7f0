"""How some rows differ from the training rows in one column."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from sapwood.model.analyses.analysis import Columns, Result
from sapwood.model.analyses.features.bands import bands_of
from sapwood.model.analyses.features.splits import StrongSplit, TrainingShares
from sapwood.model.common.arrays import Floats, ratio
from sapwood.model.common.numerals import percent
from sapwood.model.compute.prediction import find_leaves
from sapwood.model.tables.rows import Rows
from sapwood.model.tree.ensemble import Ensemble

_BANDS, _SPLITS, _SPLITS_TRIED = 8, 8, 40
_LEAST_ARRIVALS = 30
_SAMPLE_ROWS = 20_000
_CLEAR_Z, _CLEAR_GAP = 3.5, 0.02

Basis = Literal["rows", "counts", "weights"]
_BASES: dict[Basis, str] = {
    "rows": "",
    "counts": " The training shares are those that the splits store.",
    "weights": " The splits store weights and not rows, so some gap is usual. The training rows would tell.",
}


@dataclass(frozen=True, eq=False)
class Shift(Result):
    """Shares of the rows in each band of a column, or without training rows, down a branch of its splits."""

    name: str
    basis: Basis
    labels: tuple[str, ...]
    training: Floats
    these: Floats
    errors: Floats  # the standard error of each difference
    notes: tuple[str, ...] = ()

    @property
    def _is_clear(self) -> Floats:
        gaps = np.abs(self.these - self.training)
        return ((gaps > _CLEAR_Z * self.errors) & (gaps >= _CLEAR_GAP)).astype(float)

    @property
    def differs(self) -> bool | None:
        """Whether a gap is clearly more than chance. None where that cannot be told."""
        return None if self.basis == "weights" or not self.labels else bool(self._is_clear.any())

    @property
    def sentence(self) -> str:
        if not self.labels:
            return f"Too few of these rows reach a split on {self.name} to tell. The training rows would."
        gaps = np.abs(self.these - self.training)
        widest = int((gaps * self._is_clear if self.differs else gaps).argmax())
        opening = {
            True: "These rows differ from training. ",
            False: "These rows do not clearly differ from training. ",
            None: "",
        }[self.differs]
        return (
            f"{opening}The widest gap is at “{self.labels[widest]}”: {percent(self.these[widest], 0)} here, "
            f"and {percent(self.training[widest], 0)} in training.{_BASES[self.basis]}"
        )

    @property
    def names(self) -> tuple[str, ...]:
        return (self.name,)

    def headline(self) -> str:
        return self.sentence

    def columns(self) -> Columns:
        return {"band": self.labels, "training": self.training, "these_rows": self.these}


def _errors(first: Floats, firsts: Floats | int, second: Floats, seconds: Floats | int) -> Floats:
    pooled = (first * firsts + second * seconds) / (firsts + seconds)
    return np.sqrt(pooled * (1 - pooled) * (1 / firsts + 1 / seconds))


def shift_from_rows(ensemble: Ensemble, name: str, training: Rows, rows: Rows, least_rows: int) -> Shift:
    tables = [each.sample(_SAMPLE_ROWS) for each in (training, rows)]
    bands = bands_of(ensemble, name, tables, _BANDS, least_rows)
    first, second = (bands.counts(each) / len(each) for each in tables)
    kept = np.flatnonzero(first + second)
    errors = _errors(first, len(tables[0]), second, len(tables[1]))
    return Shift(name, "rows", tuple(bands.labels[k] for k in kept), first[kept], second[kept], errors[kept])


def shift_from_splits(shares: TrainingShares, name: str, rows: Rows, named: frozenset[str] | None) -> Shift:
    """`named` are the only labels that may be named, if there is such a limit."""
    ensemble = shares.ensemble
    columns = rows.inputs.encode(rows.sample(min(_SAMPLE_ROWS, rows.inputs.chunk_rows // 2)).index)
    counts_rows = not np.isnan(ensemble.trees[0].rows[0])
    labels: list[str] = []
    figures = []
    asked = set()
    for split in shares.strongest_splits(name, _SPLITS_TRIED):
        words = split.question.answer(split.branch, 2)
        if words in asked or len(labels) == _SPLITS or not may_name(split, named):
            continue
        tree, node = ensemble.trees[split.tree], split.node
        end, held = tree.shape.end, tree.rows if counts_rows else tree.weight
        child = end[node + 1] if split.branch else node + 1
        leaves = find_leaves(tree, columns)
        arrived, went = (np.count_nonzero((leaves >= each) & (leaves < end[each])) for each in (node, child))
        if arrived >= _LEAST_ARRIVALS and held[node] > 0:
            asked.add(words)
            labels.append(f"{words} (tree {split.tree + 1:,})")
            figures.append((held[child], held[node], went, arrived))
    stored, stored_totals, gone, totals = np.array(figures, float).reshape(-1, 4).T
    first, second = ratio(stored, stored_totals), ratio(gone, totals)
    errors = _errors(first, stored_totals, second, totals)
    return Shift(name, "counts" if counts_rows else "weights", tuple(labels), first, second, errors)


def may_name(split: StrongSplit, named: frozenset[str] | None) -> bool:
    asked = split.question.parts[0] if split.question.parts else split.question
    return named is None or named.issuperset(asked.labels)

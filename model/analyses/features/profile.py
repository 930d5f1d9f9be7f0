"""One column at close range: its partners, its SHAP value in each row, and how it differs from training."""

from dataclasses import dataclass, replace

import numpy as np

from sapwood.model.analyses.analysis import Columns, Result
from sapwood.model.analyses.effects.grids import features_by_column
from sapwood.model.analyses.effects.interactions import PairStrengths
from sapwood.model.analyses.features.shift import Shift, shift_from_rows, shift_from_splits
from sapwood.model.analyses.features.splits import TrainingShares
from sapwood.model.analyses.importance.one_hot import one_hot_bars
from sapwood.model.analyses.importance.shap import Shap, ShapValues, quick_shap_rows
from sapwood.model.common.progress import Progress, part
from sapwood.model.tables.rows import Rows

_DOTS, _MOST_FIGURES = 1000, 2**20


@dataclass(frozen=True, eq=False, repr=False)
class Profile(Result):
    """What the Features page shows of the selected column.

    Attributes
    ----------
    name : str
    partners : dict of str to float
        The columns that act together with it, by their mean |SHAP interaction|, strongest first.
    shap : Shap or None
        For up to 1,000 rows. None for a model that has no SHAP values.
    shift : Shift
        How the rows differ from training, with a `sentence`.
    """

    name: str
    partners: dict[str, float]
    shap: Shap | None
    shift: Shift
    notes: tuple[str, ...] = ()

    def headline(self) -> str:
        return f"{self.name}. {self.shift.sentence}"

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(self.partners)

    def columns(self) -> Columns:
        return {"partner": list(self.partners), "strength": list(self.partners.values())}


def profile_of(
    shares: TrainingShares,
    name: str,
    rows: Rows,
    training: Rows | None,
    progress: Progress,
    least_rows: int = 1,
    output: int | None = None,
) -> Profile:
    """A category that fewer than `least_rows` rows hold is not named.

    Of many classes, SHAP values are of `output`, or else of the one that the column moves most.
    """
    ensemble = shares.ensemble
    if training:
        shift = shift_from_rows(ensemble, name, training, rows, least_rows)
    else:
        named = common_labels(name, rows, least_rows) if least_rows > 1 else None
        shift = shift_from_splits(shares, name, rows, named)
    if ShapValues.why_not(ensemble):
        return Profile(name, {}, None, shift)
    affordable = min(
        quick_shap_rows(ensemble) // 2, _MOST_FIGURES // (len(ensemble.features) * ensemble.outputs)
    )
    sample = rows.sample(min(_DOTS, max(100, affordable)))
    shap = (
        ShapValues()
        .run(ensemble, sample, part(progress, 0, 0.4))
        .with_notes(*sample.notes_as_sample_of(rows))
    )
    partners = PairStrengths(name, quick=True).run(ensemble, rows, part(progress, 0.4, 1)).of(name)
    titles, bar_of_feature = one_hot_bars(ensemble)  # the plot merges flags that came as columns of their own
    title_of = {each: titles[bar_of_feature[made[0]]] for each, made in features_by_column(ensemble).items()}
    partner = next((title_of[each] for each in partners if title_of[each] != title_of[name]), None)
    shap = shap.focused(title_of[name])
    if output is None and ensemble.event_class is None:
        output = int(np.abs(shap.values[:, shap.names.index(title_of[name])]).sum(axis=0).argmax())
    return Profile(name, partners, replace(shap, partner=partner, chosen_output=output), shift)


def common_labels(name: str, rows: Rows, least_rows: int) -> frozenset[str]:
    codes, labels = rows.inputs.column(name, rows.index).labels()
    return frozenset(
        labels[code] for code in np.flatnonzero(np.bincount(codes[codes >= 0]) >= least_rows).tolist()
    )

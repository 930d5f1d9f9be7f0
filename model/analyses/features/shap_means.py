"""A column's SHAP values averaged over bands of rows, so that no single row shows."""

from dataclasses import dataclass

import numpy as np

from sapwood.model.analyses.analysis import Columns, Result
from sapwood.model.analyses.features.bands import Bands, bands_of
from sapwood.model.analyses.features.profile import Profile
from sapwood.model.analyses.importance.shap import Shap, shap_units
from sapwood.model.common.arrays import Floats, Ints

_CATEGORIES, _RANGES, _PARTNER_CATEGORIES, _PARTNER_RANGES = 12, 8, 5, 3


@dataclass(frozen=True, eq=False)
class ShapMeans(Result):
    """A mean for each band of the column and band of its partner that enough rows share."""

    bands: Bands
    partner: Bands | None
    codes: Ints
    partner_codes: Ints
    means: Floats
    subject: str
    units: str
    notes: tuple[str, ...] = ()

    @property
    def names(self) -> tuple[str, ...]:
        return (self.bands.name,)

    def columns(self) -> Columns:
        others = self.partner.labels if self.partner else ("",)
        return {
            "value": [self.bands.labels[code] for code in self.codes],
            "partner": [others[code] for code in self.partner_codes],
            "mean_shap": self.means,
        }


def _bands(shap: Shap, name: str, categories: int, ranges: int, least_rows: int) -> Bands:
    bands = bands_of(shap.ensemble, name, [shap.rows], ranges, least_rows)
    return (
        bands_of(shap.ensemble, name, [shap.rows], categories, least_rows) if bands.edges is None else bands
    )


def shap_means(profile: Profile, least_rows: int) -> ShapMeans | None:
    shap = profile.shap
    if shap is None or shap.column is None:
        return None
    bands, partner = _bands(shap, profile.name, _CATEGORIES, _RANGES, least_rows), None
    others = np.zeros(len(shap.rows), int)
    if profile.partners:
        partner = _bands(shap, profile.names[0], _PARTNER_CATEGORIES, _PARTNER_RANGES, least_rows)
        others = partner.codes(shap.rows)
    both = np.column_stack([bands.codes(shap.rows), others])
    pairs, places, counts = np.unique(both, axis=0, return_inverse=True, return_counts=True)
    means = np.bincount(places.ravel(), shap.plotted[:, shap.names.index(shap.column)]) / counts
    kept = counts >= least_rows
    if not kept.any():
        return None
    return ShapMeans(
        bands, partner, pairs[kept, 0], pairs[kept, 1], means[kept], shap.subject, shap_units(shap.ensemble)
    )

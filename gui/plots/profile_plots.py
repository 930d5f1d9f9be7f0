"""One column's mean SHAP values, and its rows against the training rows."""

from typing import TYPE_CHECKING, Any

import numpy as np

from sapwood.gui.plots.plot import PlotKind, as_percent, literal
from sapwood.gui.widgets.drawing.theme import Theme, class_colour, mix
from sapwood.model.analyses.features.briefing import LEAST_ROWS
from sapwood.model.analyses.features.profile import Profile
from sapwood.model.analyses.features.shap_means import ShapMeans
from sapwood.model.analyses.features.shift import Shift

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_LOW, _HIGH = "#1f78d1", "#e8336d"


def _shift(result: Profile | Shift) -> Shift:
    return result.shift if isinstance(result, Profile) else result


def _colours(shap: ShapMeans, theme: Theme) -> list[str]:
    """For each band of the partner."""
    if shap.partner is None:
        return [theme.accent]
    count = len(shap.partner.named)
    if shap.partner.edges is None:
        named = list(map(class_colour, range(count)))
    else:
        named = [mix(_LOW, _HIGH, band / max(1, count - 1)) for band in range(count)]
    return [*named, theme.bar, theme.muted]


def _name_partner(shap: ShapMeans, ax: "Axes", bands: list[int], theme: Theme) -> None:
    if shap.partner and bands:
        colours = _colours(shap, theme)
        for band in bands:
            ax.plot(
                [], [], "o", markersize=5, color=colours[band], label=literal(shap.partner.labels[band], 24)
            )
        legend = ax.legend(
            title=literal(shap.partner.name),
            loc="upper left",
            bbox_to_anchor=(1, 1),
            frameon=False,
            alignment="left",
            handletextpad=0,
            borderaxespad=0,
        )
        legend.get_title().set(color=theme.muted, fontsize=9)


def _draw_means(shap: ShapMeans, ax: "Axes", theme: Theme) -> None:
    bands, places = np.unique(shap.codes, return_inverse=True)
    colours = np.array(_colours(shap, theme))[shap.partner_codes]
    ax.axvline(0, color=theme.muted, linewidth=0.8)
    ax.scatter(shap.means, places, 36, colours, alpha=0.85, linewidths=0)
    ax.set_yticks(range(len(bands)), [literal(shap.bands.labels[band], 30) for band in bands])
    subject = f" for {shap.subject}" if shap.subject else ""
    ax.set(ylim=(len(bands) - 0.4, -0.6), xlabel=literal(f"Mean SHAP value{subject}, in {shap.units}", 80))
    ax.grid(True, axis="x", alpha=0.4)
    _name_partner(shap, ax, np.unique(shap.partner_codes).tolist(), theme)


def _draw_shift(result: Profile | Shift, ax: "Axes", theme: Theme) -> None:
    shift = _shift(result)
    places = np.arange(len(shift.labels))
    ax.barh(places - 0.19, shift.training, 0.36, color=mix(theme.muted, theme.panel, 0.55), label="training")
    ax.barh(places + 0.19, shift.these, 0.36, color=theme.accent, label="these rows")
    ax.set_yticks(places, [literal(label, 40) for label in shift.labels])
    ax.set(ylim=(max(3, len(places)) - 0.4, -0.6), xlim=(0, None))
    ax.set_xlabel("Share of the rows" if shift.basis == "rows" else "Share of the rows at that split")
    as_percent(ax, up=False)
    ax.grid(True, axis="x", alpha=0.4)
    ax.legend(frameon=False, ncols=2, loc="lower left", bbox_to_anchor=(0, 1), borderaxespad=0)


MEANS = PlotKind(
    "means",
    (ShapMeans,),
    _draw_means,
    lambda shap: f"Mean SHAP values of {shap.bands.name}",
    lambda shap: (
        f"What {shap.bands.name} adds to the prediction. Each dot is the mean of {LEAST_ROWS} or more rows."
    ),
)
SHIFT: PlotKind[Any] = PlotKind(
    "training",
    (Profile, Shift),
    _draw_shift,
    lambda result: f"{_shift(result).name} in training and in these rows",
    lambda result: _shift(result).sentence,
    table=lambda result: _shift(result).table(),
)
KINDS: tuple[PlotKind[Any], ...] = (MEANS, SHIFT)

"""The rate, or the mean, of some rows in a few characters."""

from sapwood.gui.widgets.drawing.text import BODY, elide
from sapwood.model.common.numerals import brief
from sapwood.model.training.tally import Tally
from sapwood.model.tree.ensemble import Ensemble
from sapwood.model.tree.wording import rate_words

_WIDEST_NAME = 90


def outcome_title(ensemble: Ensemble) -> str:
    if not ensemble.classes:
        return "mean"
    if ensemble.event_class is None:
        return "main class"
    return f"% {rate_words(ensemble, [0.5, 0.5])[1]}"


def outcome_texts(ensemble: Ensemble, tally: Tally, most: int | None = None) -> list[str]:
    outcomes: list[list[float]] = tally.outcomes[:most].tolist()
    if not ensemble.classes:
        return [brief(mean) for (mean,) in outcomes]
    rates = [rate_words(ensemble, shares) for shares in outcomes]
    if ensemble.event_class is not None:
        return [rate for rate, _ in rates]
    return [f"{rate} {elide(name, BODY, _WIDEST_NAME)}" for rate, name in rates]

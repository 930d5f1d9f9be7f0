"""ROC, gains, lift, calibration, the confusion matrix, and predicted against actual."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from sapwood.gui.plots.plot import PlotKind, Table, as_percent, literal
from sapwood.gui.widgets.drawing.theme import Theme, class_colour, mix
from sapwood.model.analyses.ranking import Ranking
from sapwood.model.analyses.scoring.score import Score, Scores, metric_text
from sapwood.model.common.arrays import Floats
from sapwood.model.common.labels import class_title
from sapwood.model.common.numerals import amount, counted, figure, percent
from sapwood.model.tree.attachment import HELD_OUT, TRAINING

if TYPE_CHECKING:
    from matplotlib.axes import Axes

Scored = Score | Scores
Points = Callable[[Ranking], tuple[Floats, Floats]]
_MOST_POINTS = 2000
_MOST_CLASSES = 10  # curves, and rows of a matrix with numbers in it
_LIFT_DEPTHS = np.arange(1, 101) / 100


class _Curve(NamedTuple):
    name: str
    ranking: Ranking


def _tables(result: Scored) -> tuple[Score, ...]:
    return result.tables if isinstance(result, Scores) else (result,)


def _main(result: Scored) -> Score:
    """For a plot that has room for one table only."""
    return min(_tables(result), key=lambda each: each.name == TRAINING)


def table_colour(name: str, names: list[str], theme: Theme) -> str:
    if len(names) == 1 or name == HELD_OUT:
        return theme.accent
    if name == TRAINING:
        return mix(theme.muted, theme.panel, 0.35)
    return class_colour(1 + [each for each in names if each not in (TRAINING, HELD_OUT)].index(name))


def _curves(result: Scored) -> list[_Curve]:
    """One for each table, or with many classes one for each class."""
    main = _main(result)
    if main.event is None:
        curves = [_Curve(class_title(name), ranking) for name, ranking in main.rankings.items()]
    else:
        curves = [_Curve(each.name, each.rankings[main.classes[main.event]]) for each in _tables(result)]
    return [each for each in curves if each.ranking.has_both]


def _thinned(x: Floats, y: Floats) -> tuple[Floats, Floats]:
    """Evenly along a rising curve, with both ends of every long step."""
    if len(x) <= _MOST_POINTS:
        return x, y
    after = np.searchsorted(x + y, np.linspace(0, 2, _MOST_POINTS // 2)).clip(1, len(x) - 1)
    kept = np.union1d(after - 1, after)
    return x[kept], y[kept]


def _roc(ranking: Ranking) -> tuple[Floats, Floats]:
    return _thinned(ranking.false_rate, ranking.true_rate)


def _gains(ranking: Ranking) -> tuple[Floats, Floats]:
    return _thinned(ranking.depth, ranking.true_rate)


def _lift(ranking: Ranking) -> tuple[Floats, Floats]:
    return _LIFT_DEPTHS, ranking.gains_at(_LIFT_DEPTHS) / _LIFT_DEPTHS


def _calibration(ranking: Ranking) -> tuple[Floats, Floats]:
    return ranking.calibration()[:2]


def _draw_curves(
    result: Scored,
    ax: "Axes",
    theme: Theme,
    points: Points,
    remark: Callable[[Ranking], str],
    marker: str = "",
) -> None:
    curves = _curves(result)[:_MOST_CLASSES]
    names = [each.name for each in curves]
    for position, (name, ranking) in enumerate(curves):
        by_class = _main(result).event is None
        colour = class_colour(position) if by_class else table_colour(name, names, theme)
        label = literal(name, 28) + remark(ranking)
        ax.plot(*points(ranking), color=colour, linewidth=1.8, marker=marker, markersize=4, label=label)
    ax.grid(True, alpha=0.4)
    if curves:
        ax.legend(frameon=False, loc="best" if points in (_lift, _calibration) else "lower right")


def _chance_line(ax: "Axes", theme: Theme, x: list[float], y: list[float]) -> None:
    ax.plot(x, y, color=theme.muted, linewidth=0.8, linestyle=(0, (4, 4)), zorder=1.8)


def _event(result: Scored) -> str:
    return _main(result).event_title or "the class"


def _draw_roc(result: Scored, ax: "Axes", theme: Theme) -> None:
    _draw_curves(result, ax, theme, _roc, lambda each: f": AUC {each.auc:.3f}, KS {each.ks:.3f}")
    _chance_line(ax, theme, [0, 1], [0, 1])
    ax.set(xlabel="False positive rate", ylabel="True positive rate")
    as_percent(ax)


def _top_tenth(ranking: Ranking) -> float:
    return float(ranking.gains_at(np.array([0.1]))[0])


def _draw_gains(result: Scored, ax: "Axes", theme: Theme) -> None:
    _draw_curves(result, ax, theme, _gains, lambda each: f": {percent(_top_tenth(each), 0)} in the top 10%")
    _chance_line(ax, theme, [0, 1], [0, 1])
    ax.set(
        xlabel="Share of rows, the likeliest first", ylabel=f"Share of {literal(_event(result), 28)} found"
    )
    as_percent(ax)


def _draw_lift(result: Scored, ax: "Axes", theme: Theme) -> None:
    _draw_curves(result, ax, theme, _lift, lambda each: f": {_top_tenth(each) * 10:.1f}× in the top 10%")
    _chance_line(ax, theme, [0, 1], [1, 1])
    ax.set(xlabel="Share of rows, the likeliest first", ylabel="Cumulative lift")
    ax.set_ylim(bottom=0)
    ax.yaxis.set_major_formatter("{x:g}×")
    as_percent(ax, up=False)


def _draw_calibration(result: Scored, ax: "Axes", theme: Theme) -> None:
    _draw_curves(result, ax, theme, _calibration, lambda _: "", "o")
    top = max((float(np.max(_calibration(each.ranking))) for each in _curves(result)), default=1)
    _chance_line(ax, theme, [0, top], [0, top])
    ax.set(xlabel="Predicted probability", ylabel=f"Actual rate of {literal(_event(result), 28)}")
    as_percent(ax)


def _curve_table(points: Points, across: str, up: str, result: Scored) -> Table:
    header = ["class" if _main(result).event is None else "table", across, up]
    return [
        header,
        *(
            [name, x, y]
            for name, ranking in _curves(result)
            for x, y in np.column_stack(points(ranking)).tolist()
        ),
    ]


def _draw_confusion(result: Scored, ax: "Axes", theme: Theme) -> None:
    from matplotlib.colors import LinearSegmentedColormap

    score = _main(result)
    matrix = score.confusion()
    shares = matrix / np.maximum(matrix.sum(axis=1, keepdims=True), np.finfo(float).tiny)
    colours = LinearSegmentedColormap.from_list("", [theme.ground, theme.bar])
    ax.imshow(shares, cmap=colours, vmin=0, vmax=1, aspect="auto", interpolation="nearest")
    is_small = len(matrix) <= _MOST_CLASSES
    places = range(0, len(matrix), 1 + len(matrix) // 25)
    names = [literal(score.classes[place], 16) for place in places]
    ax.set_xticks(places, names, rotation=0 if len(matrix) <= 5 else 90)
    ax.set_yticks(places, names)
    ax.set(xlabel="Predicted", ylabel="Actual")
    ax.grid(False)
    for (actual, predicted), count in np.ndenumerate(matrix) if is_small else ():
        ax.text(predicted, actual, amount(float(count)), ha="center", va="center", color=theme.text)


def confusion_table(score: Score, cutoff: float | None = None) -> Table:
    rows = zip(score.classes, score.confusion(cutoff).tolist(), strict=True)
    return [
        ["actual", *(f"predicted {name}" for name in score.classes)],
        *([name, *row] for name, row in rows),
    ]


def _draw_predicted(result: Scored, ax: "Axes", theme: Theme) -> None:
    score = _main(result)
    label = f"{literal(score.name, 28)}: R² {figure(score.metrics['r2'])}"
    alpha = 0.7 if len(score.actual) < 300 else 0.3
    ax.scatter(
        score.predicted, score.actual, s=10, color=theme.accent, alpha=alpha, linewidths=0, label=label
    )
    ends = [float(score.predicted.min()), float(score.predicted.max())]
    _chance_line(ax, theme, ends, ends)
    ax.set(xlabel="Predicted", ylabel="Actual")
    ax.grid(True, alpha=0.4)
    ax.legend(frameon=False, loc="upper left")


def _predicted_caption(words: str, result: Scored) -> str:
    score = _main(result)
    errors = (
        f"MAE {metric_text('mae', score.metrics['mae'])}, RMSE {metric_text('rmse', score.metrics['rmse'])}"
    )
    sample = f" The plot shows a sample of {len(score.actual):,}." if len(score.actual) < score.rows else ""
    return f"{words} {errors}. {_rows_words([score])}{sample}"


def _predicted_table(result: Scored) -> Table:
    score = _main(result)
    return [
        ["predicted", "actual"],
        *np.column_stack([score.predicted.ravel(), score.actual.ravel()]).tolist(),
    ]


def _draw_errors(result: Scored, ax: "Axes", theme: Theme) -> None:
    score = _main(result)
    errors = (score.predicted - score.actual).ravel()
    ax.hist(errors, bins=30, weights=np.full(len(errors), 1 / len(errors)), color=theme.bar, rwidth=0.92)
    ax.axvline(0, color=theme.muted, linewidth=0.8, linestyle=(0, (4, 4)))
    ax.set(xlabel="Predicted minus actual", ylabel="Share of rows")
    ax.grid(True, axis="y", alpha=0.4)
    as_percent(ax, across=False)


def _rows_words(tables: list[Score]) -> str:
    return f"Rows: {', '.join(f'{each.rows:,} {each.name}' for each in tables)}."


def _title(what: str, result: Scored) -> str:
    return ": ".join(filter(None, (what, _main(result).title)))


def _caption(words: str, result: Scored) -> str:
    main = _main(result)
    if main.event is not None:
        return f"{words.format(event=main.event_title)} {_rows_words(list(_tables(result)))}"
    classes = counted(len(_curves(result)), "class", "classes")
    some = f" The first {_MOST_CLASSES} of {classes}." if len(_curves(result)) > _MOST_CLASSES else ""
    return (
        f"{words.format(event='the class')} Each class is set against the rest.{some} {_rows_words([main])}"
    )


def _ranks(result: Scored) -> bool:
    return bool(_main(result).rankings)


def _curve_kind(
    name: str,
    title: str,
    draw: Callable[[Scored, "Axes", Theme], None],
    words: str,
    table: Callable[[Scored], Table],
) -> PlotKind[Scored]:
    return PlotKind(
        name, (Score, Scores), draw, partial(_title, title), partial(_caption, words), _ranks, table
    )


KINDS: tuple[PlotKind[Scored], ...] = (
    _curve_kind(
        "roc",
        "ROC curve",
        _draw_roc,
        "How much of {event} is found against how many other rows are flagged, as the cut-off falls.",
        partial(_curve_table, _roc, "false_positive_rate", "true_positive_rate"),
    ),
    _curve_kind(
        "gains",
        "Gains",
        _draw_gains,
        "How much of {event} lies among the rows that are predicted likeliest. The dashed line is chance.",
        partial(_curve_table, _gains, "share_of_rows", "share_of_events"),
    ),
    _curve_kind(
        "lift",
        "Lift",
        _draw_lift,
        "The rate of {event} among the rows that are predicted likeliest, as a multiple of the overall rate.",
        partial(_curve_table, _lift, "share_of_rows", "lift"),
    ),
    _curve_kind(
        "calibration",
        "Calibration",
        _draw_calibration,
        "The actual rate of {event} in up to ten groups of rows. On the dashed line it is as predicted.",
        partial(_curve_table, _calibration, "predicted", "actual"),
    ),
    PlotKind(
        "confusion",
        (Score, Scores),
        _draw_confusion,
        partial(_title, "Confusion matrix"),
        lambda result: f"Each row is given its likeliest class. {_rows_words([_main(result)])}",
        _ranks,
        lambda result: confusion_table(_main(result)),
    ),
    PlotKind(
        "predicted",
        (Score, Scores),
        _draw_predicted,
        partial(_title, "Predicted against actual"),
        partial(_predicted_caption, "A dot on the dashed line is predicted exactly."),
        lambda result: not _main(result).classes,
        _predicted_table,
    ),
    PlotKind(
        "errors",
        (Score, Scores),
        _draw_errors,
        partial(_title, "Errors"),
        partial(_predicted_caption, "Each row counts once, whatever its weight."),
        lambda result: not _main(result).classes,
        _predicted_table,
    ),
)

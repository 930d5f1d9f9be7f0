"""What each command of the command line does. Qt is imported only by those that draw."""

import json
from argparse import Namespace
from typing import TYPE_CHECKING

from sapwood.model.errors import SapwoodError
from sapwood.model.files import write_file
from sapwood.model.importance.attribution import attribute
from sapwood.model.importance.methods import default_method
from sapwood.model.importance.result import Importance
from sapwood.model.loading import load
from sapwood.model.model import Model
from sapwood.model.numerals import figure, percent
from sapwood.model.spreadsheet import csv_bytes
from sapwood.qt_setup import application
from sapwood.resources import example_path
from sapwood.terminal import printable, progress_line
from sapwood.viewer import open_window, save_screenshot, wait_until_closed

if TYPE_CHECKING:
    from sapwood.gui.drawing.figure import Figure

_MOST_PNG_LEAVES = 64  # side by side, before the picture is too wide to open comfortably
_QUICK_BYTES = 2_000_000  # a smaller file loads before anyone could miss the window


def _load(arguments: Namespace) -> Model:
    output = getattr(arguments, "output", None)
    if output and output.resolve() == arguments.file.resolve():
        raise SapwoodError(f"{output} is the input, which Sapwood never overwrites. Choose another name.")
    with progress_line("Opening") as progress:
        return load(arguments.file, progress)


def window(arguments: Namespace) -> None:
    path, screenshot = arguments.file, arguments.screenshot
    later = path and not screenshot and path.is_file() and path.stat().st_size > _QUICK_BYTES
    model = _load(arguments) if path and not later else Model(load(example_path("two-levels")).ensemble)
    shown = open_window(model, needs_display=not screenshot)
    if later:
        shown.documents.open_path(path)
    elif path:
        shown.documents.note_source(path, model)
    if screenshot:
        save_screenshot(shown, screenshot)
    else:
        wait_until_closed(shown)


def _export(figure: "Figure", arguments: Namespace) -> None:
    from sapwood.gui.drawing.output import export_figure
    from sapwood.gui.drawing.theme import DARK, LIGHT

    export_figure(figure, arguments.output, DARK if arguments.dark else LIGHT, arguments.width)


def importance(arguments: Namespace) -> None:
    model = _load(arguments)
    result = model.importance(
        arguments.method, criterion=arguments.criterion, convention=arguments.convention
    )
    if arguments.output and arguments.output.suffix.lower() == ".csv":
        write_file(arguments.output, csv_bytes(result.table()))
    elif arguments.output:
        application(needs_display=False)
        from sapwood.gui.charts.bars import Bars, importance_figure

        _export(importance_figure(Bars(result), model.ensemble.title, arguments.top), arguments)
    if arguments.json:
        print(json.dumps({"method": result.method, "raw": result.raw, "shares": result.shares}))
    elif not arguments.output:
        print(printable(_importance_table(result)))


def _importance_table(result: Importance) -> str:
    lines = [result.label, f"{'share' * (not result.signed):>7} {'raw':>12}  feature"]
    for bar in result.ranking:
        share = "" if result.signed else percent(result.share_values[bar])
        interval = ""
        if result.low is not None and result.high is not None:
            interval = f"  (95%: {figure(result.low[bar])} to {figure(result.high[bar])})"
        lines.append(
            f"{share:>7} {figure(result.values[bar]):>12}  {' '.join(result.names[bar].split())}{interval}"
        )
    return "\n".join([*lines, *result.notes])


def draw(arguments: Namespace) -> None:
    ensemble = _load(arguments).ensemble
    if not 1 <= arguments.tree <= len(ensemble.trees):
        raise SapwoodError(
            f"There is no tree {arguments.tree}. The trees are numbered 1 to {len(ensemble.trees)}."
        )
    application(needs_display=False)
    from sapwood.gui.canvas.export import tree_figure
    from sapwood.gui.canvas.layout import UNLIMITED, Folding, readable_depth

    depth, shape = arguments.depth, ensemble.trees[arguments.tree - 1].shape
    if depth is None:
        is_png = arguments.output.suffix.lower() == ".png"
        depth = readable_depth(shape, _MOST_PNG_LEAVES, most_levels=60) if is_png else UNLIMITED
    _export(
        tree_figure(attribute(ensemble, default_method(ensemble)), arguments.tree - 1, Folding(depth)),
        arguments,
    )

"""What each command of the command line does. Qt is imported only by those that draw."""

import json
import re
import sys
from argparse import Namespace
from typing import TYPE_CHECKING, Any, get_args

from sapwood.model import loading
from sapwood.model.analyses.audit import leakage
from sapwood.model.analyses.importance.attribution import attribute
from sapwood.model.analyses.importance.methods import default_method
from sapwood.model.analyses.importance.result import Importance
from sapwood.model.common.errors import NotAModel, SapwoodError
from sapwood.model.common.files import protect, write_file
from sapwood.model.common.numerals import figure, percent
from sapwood.model.common.progress import Progress
from sapwood.model.common.spreadsheet import csv_bytes
from sapwood.model.model import Model
from sapwood.model.tables.dataset import Dataset, attached
from sapwood.model.tree.attachment import Kind, Reading
from sapwood.model.tree.ensemble import Ensemble
from sapwood.qt_setup import application
from sapwood.resources import example_path
from sapwood.terminal import confirmed, printable, progress_line
from sapwood.viewer import open_window, save_screenshot, wait_until_closed

if TYPE_CHECKING:
    from sapwood.gui.widgets.drawing.picture import Picture
    from sapwood.model.tables.table import Table

_MOST_PNG_LEAVES = 64  # side by side, before the picture is too wide to open comfortably
_QUICK_BYTES = 2_000_000
_TABLE_SUFFIXES = (".csv", ".tsv", ".xlsx", ".xls", ".parquet")


def _load(arguments: Namespace) -> Model:
    output = getattr(arguments, "output", None) or getattr(arguments, "screenshot", None)
    if output:  # before loading, which a table to grow from does not get past
        protect(output, arguments.file, getattr(arguments, "data", None))
    with progress_line("Opening") as progress:
        model = loading.load(arguments.file, progress)
    if output:
        model.protect_inputs(output)
    return model.with_classes(arguments.classes) if getattr(arguments, "classes", None) else model


def _reading(arguments: Namespace, known: Reading = Reading()) -> Reading:
    day_first = known.day_first if arguments.dates is None else arguments.dates == "day-first"
    return Reading(arguments.decimal or known.decimal, day_first, arguments.sheet or known.sheet, known.kinds)


def _table(arguments: Namespace, ensemble: Ensemble) -> "Table | None":
    if arguments.data is None:
        return None
    from sapwood.model.tables.files import read_table

    with progress_line("Reading") as progress:
        return read_table(
            arguments.data,
            _reading(arguments, ensemble.attachment.reading if ensemble.attachment else Reading()),
            progress,
        )


def window(arguments: Namespace) -> None:
    path, screenshot, model = arguments.file, arguments.screenshot, None
    # A small file loads before anyone could miss the window, and its refusal belongs in the terminal.
    if path and (screenshot or not path.is_file() or path.stat().st_size <= _QUICK_BYTES):
        try:
            model = _load(arguments)
        except NotAModel:
            if path.suffix.lower() not in _TABLE_SUFFIXES:
                raise
    shown = open_window(model or Model(loading.load(example_path("two-levels")).ensemble), not screenshot)

    def match(ensemble: Ensemble, progress: Progress) -> tuple[Ensemble, Dataset]:
        table = _table(arguments, ensemble)
        targets = arguments.target or (ensemble.attachment.targets if ensemble.attachment else ())
        if table is None or not targets:
            raise SapwoodError("--data needs --target COLUMN, which names the true values.")
        return attached(ensemble, None, table, tuple(targets), arguments.weight, progress=progress)

    def attach() -> None:
        if arguments.data:
            shown.data.attach_in_background(match)

    if model:
        shown.documents.remember(path)
        attach()
    elif path and path.suffix.lower() not in _TABLE_SUFFIXES:
        shown.documents.open_path(path, attach)
    elif path or arguments.data:
        shown.data.preview(path or arguments.data, arguments.sheet, (arguments.target or [""])[0])
    if screenshot:
        save_screenshot(shown, screenshot)
    else:
        wait_until_closed(shown)


def _suffix(arguments: Namespace) -> str:
    return str(arguments.output.suffix).lower().lstrip(".")


def _export(picture: "Picture", arguments: Namespace) -> None:
    from sapwood.gui.widgets.drawing.output import picture_bytes
    from sapwood.gui.widgets.drawing.theme import DARK, LIGHT

    write_file(
        arguments.output,
        picture_bytes(picture, _suffix(arguments), DARK if arguments.dark else LIGHT, arguments.width),
    )


def importance(arguments: Namespace) -> None:
    model = _load(arguments)
    table = _table(arguments, model.ensemble)
    with progress_line("Measuring") as progress:
        result = model.importance(
            arguments.method,
            table,
            arguments.target,
            criterion=arguments.criterion,
            convention=arguments.convention,
            **_measuring(arguments),
            progress=progress,
        )
    if arguments.output and _suffix(arguments) == "csv":
        write_file(arguments.output, csv_bytes(result.table()))
    elif arguments.output:
        application(needs_display=False)
        from sapwood.gui.chart.bars import Bars, importance_picture

        _export(importance_picture(Bars(result), model.ensemble.title, arguments.top), arguments)
    if arguments.json:
        print(json.dumps({"method": result.method, "raw": result.raw, "shares": result.shares}))
    if not arguments.json and not arguments.output:
        print(printable(_importance_table(result)))
        return
    for warning in set(leakage.WARNINGS).intersection(result.notes):
        print(warning, file=sys.stderr)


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
    from sapwood.gui.canvas.export import tree_picture
    from sapwood.gui.canvas.layout import UNLIMITED, Folding, readable_depth

    depth, shape = arguments.depth, ensemble.trees[arguments.tree - 1].shape
    if depth is None:
        is_png = _suffix(arguments) == "png"
        depth = readable_depth(shape, _MOST_PNG_LEAVES, most_levels=60) if is_png else UNLIMITED
    _export(
        tree_picture(attribute(ensemble, default_method(ensemble)), arguments.tree - 1, Folding(depth)),
        arguments,
    )


def fit(arguments: Namespace) -> None:
    protect(arguments.output, arguments.file, arguments.held_out)
    if _suffix(arguments) != "sapwood":
        raise SapwoodError("The model is written as a Sapwood document. End the name in .sapwood.")
    kinds = {
        name: kind.strip().lower() for name, _, kind in (each.rpartition("=") for each in arguments.type)
    }
    if "" in kinds or not set(kinds.values()) <= set(get_args(Kind)):
        raise SapwoodError(f"--type takes COLUMN=TYPE, where TYPE is one of {', '.join(get_args(Kind))}.")
    heldout = arguments.held_out
    if re.fullmatch(r"\d*\.?\d+%?", heldout):
        heldout = float(heldout.rstrip("%"))
        heldout = heldout if heldout < 1 and "%" not in arguments.held_out else heldout / 100
    notes: list[str] = []
    with progress_line("Training") as progress:
        model = loading.fit(
            arguments.file,
            arguments.target,
            arguments.kind,
            seed=arguments.seed,
            heldout=heldout,
            weight=arguments.weight,
            leave_out=arguments.leave_out,
            trees=arguments.trees,
            depth=arguments.depth,
            leaf_rows=arguments.leaf_rows,
            reading=_reading(arguments, Reading(kinds=kinds)),
            progress=progress,
            report=notes.append,
        )
        model.save(arguments.output)
    print(printable("\n".join(notes)))


def audit(arguments: Namespace) -> None:
    if arguments.output and _suffix(arguments) not in ("html", "pdf"):
        raise SapwoodError("A report is written as HTML or PDF. End the name in .html or .pdf.")
    model = _load(arguments)
    table = _table(arguments, model.ensemble)
    is_sure = arguments.surely_held_out
    if (
        not is_sure
        and not leakage.can_check(model.ensemble)
        and not confirmed(f"{leakage.UNCHECKED} Were they?")
    ):
        raise SapwoodError(leakage.TRAINING_ROWS)
    with progress_line("Auditing") as progress:
        result = model.audit(
            table, arguments.target, **_measuring(arguments), surely_held_out=is_sure, progress=progress
        )
    if arguments.output:
        application(needs_display=False)
        from sapwood.gui.pages.features.audit_report import audit_report
        from sapwood.gui.plots.report import report_bytes

        write_file(arguments.output, report_bytes(audit_report(result), _suffix(arguments)))
    if arguments.json:
        print(json.dumps(result.as_json()))
    else:
        lines = [f"{finding.verdict:<12} {finding.name}: {finding.reason}" for finding in result.features]
        print(
            printable(
                "\n".join([*lines, f"Held-out {result.score}, on {result.rows:,} rows.", *result.notes])
            )
        )


def _measuring(arguments: Namespace) -> dict[str, Any]:
    return {
        "weight": arguments.weight or None,
        "repeats": arguments.repeats,
        "seed": arguments.seed,
        "metric": arguments.metric,
    }


def worksheet(arguments: Namespace) -> None:
    if _suffix(arguments) != "pdf":
        raise SapwoodError("A worksheet is written as a PDF. End the name in .pdf.")
    application(needs_display=False)
    from sapwood.gui.pages.practice.worksheet import Worksheet

    with progress_line("Typesetting") as progress:
        sheet = Worksheet.generated(arguments.count, arguments.seed, arguments.level, arguments.solutions)
        write_file(arguments.output, sheet.pdf(progress))

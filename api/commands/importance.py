"""Print or chart a model's feature importance."""

import json
from argparse import ArgumentParser, Namespace
from pathlib import Path

from sapwood.commands.arguments import (
    export_picture,
    load_model,
    measuring,
    print_cautions,
    suffix_of,
    table_of,
)
from sapwood.commands.options import (
    MODEL_FILE,
    data_options,
    part_option,
    picture_options,
    shuffling_options,
    whole,
)
from sapwood.model.analyses.importance.methods import METHODS
from sapwood.model.analyses.importance.result import Importance
from sapwood.model.common.files import write_file
from sapwood.model.common.numerals import figure, percent
from sapwood.model.common.spreadsheet import csv_bytes
from sapwood.qt_setup import application
from sapwood.terminal import printable, progress_line


def declare(parser: ArgumentParser) -> None:
    parser.add_argument("file", type=Path, metavar="FILE", help=MODEL_FILE)
    part_option(parser)
    parser.add_argument(
        "--method",
        type=str.lower,
        choices=METHODS,
        metavar="M",
        help=f"{', '.join(METHODS)} (default: the model's own)",
    )
    parser.add_argument(
        "--criterion",
        type=str.lower,
        metavar="C",
        help="gini, entropy or variance (default: the model's own)",
    )
    parser.add_argument(
        "--convention",
        choices=("library", "textbook"),
        help="how MDI is averaged over trees (default: the document's own, or library)",
    )
    data_options(parser)
    shuffling_options(parser)
    parser.add_argument("--json", action="store_true", help="print JSON in place of a table")
    parser.add_argument(
        "--top", type=whole(1), default=25, metavar="N", help="the most bars in a picture (default: 25)"
    )
    picture_options(parser, "png|svg|pdf|csv", required=False)


def run(arguments: Namespace) -> None:
    model = load_model(arguments)
    table = table_of(arguments, model.ensemble)
    with progress_line("Measuring") as progress:
        result = model.importance(
            arguments.method,
            table,
            arguments.target,
            criterion=arguments.criterion,
            convention=arguments.convention,
            **measuring(arguments),
            progress=progress,
        )
    shown = result.by_column if result.merged else result  # sums over splits stay the library's own
    if arguments.output and suffix_of(arguments) == "csv":
        write_file(arguments.output, csv_bytes(result.table()))
    elif arguments.output:
        application(needs_display=False)
        from sapwood.gui.plots.bar_picture import importance_picture
        from sapwood.gui.plots.bars import Bars

        export_picture(importance_picture(Bars(shown), model.ensemble.title, arguments.top), arguments)
    if arguments.json:
        print(
            json.dumps(
                {"method": result.method, "raw": result.raw, "shares": result.shares, "notes": result.notes}
            )
        )
    if not arguments.json and not arguments.output:
        print(printable(_importance_table(shown)))
        return
    print_cautions(result.notes)


def _importance_table(result: Importance) -> str:
    heading = "" if result.signed else "share"
    lines = [result.label, f"{heading:>7} {'raw':>12}  feature"]
    for bar in result.ranking:
        share = "" if result.signed else percent(result.share_values[bar])
        interval = ""
        if result.low is not None and result.high is not None:
            interval = f"  (95%: {figure(result.low[bar])} to {figure(result.high[bar])})"
        lines.append(
            f"{share:>7} {figure(result.values[bar]):>12}  {' '.join(result.names[bar].split())}{interval}"
        )
    return "\n".join([*lines, *result.notes])

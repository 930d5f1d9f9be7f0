"""Say why one row gets its prediction, and what it would get with other values."""

import json
from argparse import ArgumentParser, Namespace
from pathlib import Path

from sapwood.commands.arguments import (
    export_picture,
    load_model,
    print_cautions,
    suffix_of,
    table_of,
    tree_of,
)
from sapwood.commands.options import (
    MODEL_FILE,
    meaning_options,
    part_option,
    picture_options,
    reading_options,
    tree_option,
    whole,
)
from sapwood.model.analyses.explanation import Explanation
from sapwood.model.analyses.importance.methods import SHAP
from sapwood.model.common.errors import SapwoodError, refuse_if
from sapwood.model.common.files import write_file
from sapwood.model.common.numerals import figure
from sapwood.model.common.spreadsheet import csv_bytes
from sapwood.qt_setup import application
from sapwood.terminal import printable


def declare(parser: ArgumentParser) -> None:
    parser.add_argument("file", type=Path, metavar="FILE", help=MODEL_FILE)
    part_option(parser)
    parser.add_argument(
        "--data",
        type=Path,
        metavar="TABLE",
        help="the rows, which need no target (default: those that the document links to)",
    )
    which = parser.add_mutually_exclusive_group()
    which.add_argument("--row", type=whole(0), metavar="N", help="its number, as a spreadsheet shows it")
    which.add_argument("--id", metavar="VALUE", help="its identifier")
    parser.add_argument(
        "--set",
        action="append",
        default=[],
        metavar="COLUMN=VALUE",
        help="a value in place of the row's own; repeat it, for every column if there is no row",
    )
    parser.add_argument("--event", metavar="CLASS", help="the class to explain (default: the event class)")
    tree_option(parser)
    parser.add_argument("--json", action="store_true", help="print JSON in place of a table")
    picture_options(parser, "csv|png|svg|pdf", required=False)
    meaning_options(parser)
    reading_options(parser, weighs=False)


def run(arguments: Namespace) -> None:
    if arguments.output and suffix_of(arguments) not in ("csv", "png", "svg", "pdf"):
        raise SapwoodError("End the name in .csv, .png, .svg or .pdf.")
    row = arguments.row if arguments.id is None else arguments.id
    if row is None and not (arguments.set or arguments.data):
        raise SapwoodError("Say which row with --row or --id, or give its values with --set.")
    model = load_model(arguments)
    changes = dict(_change(each, model.input_names) for each in arguments.set)
    tree = tree_of(arguments, model)
    explanation = model.explain_row(
        row, changes, tree, X=table_of(arguments, model.ensemble), output=arguments.event
    )
    if arguments.output:
        refuse_if(SHAP.why_not(model.ensemble))
        _write(explanation, arguments)
    if arguments.json:
        print(json.dumps(explanation.as_json()))
    elif arguments.output:
        print_cautions(explanation.notes)
    else:
        print(printable("\n".join(_lines(explanation, tree))))


def _change(setting: str, names: list[str]) -> tuple[str, str]:
    """A column's name may hold an equals sign too."""
    if "=" not in setting:
        raise SapwoodError("--set takes COLUMN=VALUE, such as --set tenure=24.")
    fitting = [name for name in names if setting.startswith(f"{name}=")]
    name = max(fitting, key=len, default=setting.partition("=")[0])
    return name, setting[len(name) + 1 :]


def _write(explanation: Explanation, arguments: Namespace) -> None:
    from sapwood.gui.plots.catalogue import plot_of

    plot = plot_of(explanation)
    if suffix_of(arguments) == "csv":
        write_file(arguments.output, csv_bytes(plot.table()))
        return
    application(needs_display=False)
    from sapwood.gui.plots.figure_picture import figure_picture

    export_picture(figure_picture(plot), arguments)


def _lines(explanation: Explanation, tree: int) -> list[str]:
    lines = [explanation.headline()]
    if explanation.base is not None:
        cells = zip(explanation.names, explanation.texts, strict=True)
        names = ["Baseline", *(f"{name} = {text or 'missing'}" for name, text in cells)]
        sizes = [figure(each) for each in (explanation.base, *explanation.values)]
        left, right = max(map(len, names)), max(map(len, sizes))
        lines += ["", f"SHAP values, in {explanation.units}"]
        lines += [f"  {name:<{left}}  {size:>{right}}" for name, size in zip(names, sizes, strict=True)]
    if explanation.path:
        lines += ["", f"Path through tree {tree + 1}", *(f"  {step}" for step in explanation.path)]
    return [*lines, *explanation.notes]

"""Print, write or plot each row's SHAP values, by the table's own columns."""

import json
from argparse import ArgumentParser, Namespace
from dataclasses import replace
from pathlib import Path

from sapwood.commands.arguments import load_model, print_cautions, suffix_of, table_of
from sapwood.commands.options import MODEL_FILE, data_options, part_option, picture_options
from sapwood.commands.results import aligned, check_output, write_result
from sapwood.model.analyses.importance.shap import Shap, ShapValues
from sapwood.model.common.errors import SapwoodError
from sapwood.model.common.files import write_file
from sapwood.model.common.numerals import figure
from sapwood.model.common.spreadsheet import csv_bytes
from sapwood.terminal import printable, progress_line


def declare(parser: ArgumentParser) -> None:
    parser.add_argument("file", type=Path, metavar="FILE", help=MODEL_FILE)
    part_option(parser)
    data_options(parser)
    parser.add_argument("--feature", metavar="COLUMN", help="plot or write this column's values, row by row")
    parser.add_argument(
        "--event",
        metavar="CLASS",
        help="the class or output to plot (default: the event class, or the first)",
    )
    parser.add_argument(
        "--quick", action="store_true", help="explain a sample of many rows, as the window does"
    )
    parser.add_argument("--plot", choices=("beeswarm", "rows", "bars"), help="the kind of plot")
    parser.add_argument("--json", action="store_true", help="print every value as JSON")
    picture_options(parser, "csv|png|svg|pdf", required=False)


def run(arguments: Namespace) -> None:
    check_output(arguments)
    if arguments.feature is not None and not arguments.output:
        raise SapwoodError("One column's values are written to a file. Give its name with -o.")
    model = load_model(arguments)
    table = table_of(arguments, model.ensemble)
    with progress_line("Explaining") as progress:
        shap = model.run(
            ShapValues(arguments.quick), table, arguments.target, arguments.weight or None, progress
        )
    shap = replace(shap, targets=tuple(arguments.target or ())).focused(arguments.feature, arguments.event)
    if arguments.output and suffix_of(arguments) == "csv" and not arguments.plot:
        write_file(arguments.output, csv_bytes(_numbered(shap)))
    elif arguments.output:
        write_result(shap, arguments)
    if arguments.json:
        facts = {"names": shap.names, "outputs": shap.outputs, "rows": _row_numbers(shap)}
        numbers = {"base": shap.base.tolist(), "values": shap.values.tolist()}
        print(json.dumps(facts | numbers | {"notes": shap.notes}))
    elif arguments.output:
        print_cautions(shap.notes)
    else:
        print(printable("\n".join([*_lines(shap), f"{shap.headline()}.", *shap.notes])))


def _row_numbers(shap: Shap) -> list[int]:
    from sapwood.model.tables.finding import row_numbers

    return list(row_numbers(shap.rows.inputs)[shap.rows.index].tolist())


def _numbered(shap: Shap) -> list[list[object]]:
    """Held-out rows are only some of a table's, so each line says which one it is."""
    from sapwood.gui.plots.catalogue import plot_of

    header, *lines = plot_of(shap).table()
    numbered = zip(_row_numbers(shap), lines, strict=True)
    return [["sapwood_row", *header], *([number, *line] for number, line in numbered)]


def _lines(shap: Shap) -> list[str]:
    columns = shap.shown_columns()
    rows = zip(*columns.values(), strict=True)
    return aligned([list(columns), *([" ".join(name.split()), *map(figure, rest)] for name, *rest in rows)])

"""Printing a result, and writing it as a table or a plot."""

from argparse import Namespace

from sapwood.commands.arguments import export_picture, suffix_of
from sapwood.model.analyses.analysis import Result
from sapwood.model.common.errors import SapwoodError
from sapwood.model.common.files import write_file
from sapwood.model.common.spreadsheet import csv_bytes
from sapwood.qt_setup import application


def check_output(arguments: Namespace) -> None:
    """Before any slow work."""
    if arguments.output and suffix_of(arguments) not in ("csv", "png", "svg", "pdf"):
        raise SapwoodError("End the name in .csv, .png, .svg or .pdf.")
    if arguments.plot and not arguments.output:
        raise SapwoodError("A plot is written to a file. Give its name with -o.")


def write_result(result: Result, arguments: Namespace) -> None:
    if suffix_of(arguments) == "csv" and not arguments.plot:
        write_file(arguments.output, csv_bytes(result.table()))
        return
    application(needs_display=False)
    from sapwood.gui.plots.catalogue import plot_of
    from sapwood.gui.plots.figure_picture import figure_picture

    export_picture(figure_picture(plot_of(result, arguments.plot)), arguments)


def aligned(rows: list[list[str]]) -> list[str]:
    """Names to the left, figures to the right."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return ["  ".join([row[0].ljust(widths[0]), *map(str.rjust, row[1:], widths[1:])]) for row in rows]

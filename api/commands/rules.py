"""Print or write the rule of each leaf."""

import json
from argparse import ArgumentParser, Namespace
from collections.abc import Callable
from pathlib import Path

from sapwood.commands.arguments import load_model, suffix_of, tree_of
from sapwood.commands.options import MODEL_FILE, part_option, tree_option
from sapwood.model.common.errors import SapwoodError
from sapwood.model.common.files import write_file
from sapwood.model.common.spreadsheet import csv_bytes
from sapwood.terminal import printable


def declare(parser: ArgumentParser) -> None:
    parser.add_argument("file", type=Path, metavar="FILE", help=MODEL_FILE)
    part_option(parser)
    tree_option(parser)
    parser.add_argument("--json", action="store_true", help="print JSON in place of sentences")
    parser.add_argument("-o", "--output", type=Path, metavar="OUT.txt|csv|sql", help="the file to write")


def run(arguments: Namespace) -> None:
    model = load_model(arguments)
    rules = model.rules(tree_of(arguments, model))
    writers: dict[str, Callable[[], bytes]] = {
        "txt": lambda: rules.text().encode(),
        "csv": lambda: csv_bytes(rules.table()),
        "sql": lambda: rules.sql().encode(),
    }
    if arguments.output:
        if suffix_of(arguments) not in writers:
            raise SapwoodError("Rules are written as text, CSV or SQL. End the name in .txt, .csv or .sql.")
        write_file(arguments.output, writers[suffix_of(arguments)]())
    if arguments.json:
        print(json.dumps({"leaves": rules.to_frame().to_dicts(), "notes": rules.notes}))
    elif not arguments.output:
        print(printable(rules.text()), end="")

"""Write a table's rows back with their predictions."""

import json
import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path

from sapwood.commands.arguments import load_model, reading_of
from sapwood.commands.options import MODEL_FILE, meaning_options, part_option, reading_options, whole
from sapwood.model.common.numerals import counted
from sapwood.terminal import printable, progress_line


def declare(parser: ArgumentParser) -> None:
    parser.add_argument("file", type=Path, metavar="FILE", help=MODEL_FILE)
    part_option(parser)
    parser.add_argument(
        "--data",
        type=Path,
        required=True,
        metavar="TABLE",
        help="the rows, which need no target: CSV, TSV, Excel or Parquet",
    )
    parser.add_argument(
        "-o", "--output", type=Path, required=True, metavar="OUT.csv|xlsx|parquet", help="the file to write"
    )
    parser.add_argument(
        "--reasons", type=whole(0), default=0, metavar="K", help="name the K columns that push each row most"
    )
    parser.add_argument("--json", action="store_true", help="print JSON in place of sentences")
    meaning_options(parser)
    reading_options(parser, weighs=False)


def run(arguments: Namespace) -> None:
    from sapwood.model.tables.files import reading_for

    model = load_model(arguments)
    reading = reading_of(arguments, reading_for(arguments.data, model.ensemble.attachment))
    with progress_line("Predicting") as progress:
        written = model.write_predictions(
            arguments.data,
            arguments.output,
            arguments.reasons,
            reading=reading,
            warn=False,
            progress=progress,
        )
    if arguments.json:
        print(json.dumps({"output": str(arguments.output), "rows": written.rows, "notes": written.notes}))
        return
    for note in written.notes:
        print(printable(note), file=sys.stderr)
    print(printable(f"Wrote predictions for {counted(written.rows, 'row')} to {arguments.output}."))

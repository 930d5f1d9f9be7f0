"""Say which features to believe, from held-out rows."""

import json
from argparse import ArgumentParser, Namespace
from pathlib import Path

from sapwood.commands.arguments import load_model, measuring, suffix_of, table_of
from sapwood.commands.options import (
    MODEL_FILE,
    data_options,
    shuffling_options,
)
from sapwood.model.analyses.audit import leakage
from sapwood.model.common.errors import NotHeldOut, SapwoodError
from sapwood.model.common.files import write_file
from sapwood.qt_setup import application
from sapwood.terminal import confirmed, printable, progress_line


def declare(parser: ArgumentParser) -> None:
    parser.add_argument("file", type=Path, metavar="FILE", help=MODEL_FILE)
    data_options(parser)
    shuffling_options(parser)
    parser.add_argument(
        "--surely-held-out",
        action="store_true",
        help="audit new rows that look like the training rows, as a repeated experiment's do",
    )
    parser.add_argument("--json", action="store_true", help="print JSON in place of sentences")
    parser.add_argument("-o", "--output", type=Path, metavar="OUT.html|pdf", help="write a report")


def run(arguments: Namespace) -> None:
    if arguments.output and suffix_of(arguments) not in ("html", "pdf"):
        raise SapwoodError("A report is written as HTML or PDF. End the name in .html or .pdf.")
    model = load_model(arguments)
    table = table_of(arguments, model.ensemble)
    is_sure = arguments.surely_held_out
    if (
        not is_sure
        and not (model.ensemble.attachment and model.ensemble.attachment.training)
        and not leakage.can_check(model.ensemble)
        and not confirmed(f"{leakage.UNCHECKED} Were they?")
    ):
        raise NotHeldOut(leakage.TRAINING_ROWS)
    with progress_line("Auditing") as progress:
        result = model.audit(
            table, arguments.target, **measuring(arguments), surely_held_out=is_sure, progress=progress
        )
    if arguments.output:
        application(needs_display=False)
        from sapwood.gui.plots.audit_report import audit_report
        from sapwood.gui.plots.report import report_bytes

        write_file(arguments.output, report_bytes(audit_report(result), suffix_of(arguments)))
    if arguments.json:
        print(json.dumps(result.as_json()))
    else:
        lines = [f"{finding.label:<12} {finding.name}: {finding.reason}" for finding in result.features]
        print(
            printable(
                "\n".join([*lines, f"Held-out {result.score}, on {result.rows:,} rows.", *result.notes])
            )
        )

"""Say which features to believe, from held-out rows."""

import json
from argparse import ArgumentParser, Namespace
from pathlib import Path

from sapwood.commands.arguments import load_model, measuring, suffix_of, table_of
from sapwood.commands.options import (
    MODEL_FILE,
    data_options,
    part_option,
    shuffling_options,
)
from sapwood.model.analyses.audit import leakage
from sapwood.model.analyses.audit.audit import Audit
from sapwood.model.common.errors import NotHeldOut, SapwoodError
from sapwood.model.common.files import write_file
from sapwood.model.common.progress import Progress, part
from sapwood.model.comparing import compare
from sapwood.model.loading import load
from sapwood.model.model import Model
from sapwood.qt_setup import application
from sapwood.terminal import confirmed, printable, progress_line


def declare(parser: ArgumentParser) -> None:
    parser.add_argument("file", type=Path, metavar="FILE", help=MODEL_FILE)
    part_option(parser)
    data_options(parser)
    shuffling_options(parser)
    parser.add_argument(
        "--surely-held-out",
        action="store_true",
        help="audit new rows that look like the training rows, as a repeated experiment's do",
    )
    parser.add_argument("--json", action="store_true", help="print JSON in place of sentences")
    parser.add_argument("-o", "--output", type=Path, metavar="OUT.html|pdf", help="write a report")
    parser.add_argument(
        "--compare", type=Path, metavar="OTHER", help="set a second model beside it in the report"
    )


def _report(model: Model, table: object, arguments: Namespace, progress: Progress) -> Audit:
    """Write all that the Features page shows of the model's rows."""
    options = {**measuring(arguments), "surely_held_out": arguments.surely_held_out}
    overview = model.overview(table, arguments.target, **options, progress=part(progress, 0, 0.5))
    audit = overview.audit or model.audit(table, arguments.target, **options)  # which says why there is none
    model = model.on_rows(table, arguments.target, options["weight"])
    comparison = None
    if arguments.compare:
        other, stage = load(arguments.compare), part(progress, 0.5, 0.8)
        comparison = compare(
            model, other, surely_held_out=arguments.surely_held_out, quick=True, progress=stage
        )
    application(needs_display=False)
    from sapwood.gui.plots.audit_report import audit_report
    from sapwood.gui.plots.report import report_bytes

    briefing = model.briefing(overview, comparison, part(progress, 0.8, 1))
    write_file(arguments.output, report_bytes(audit_report(briefing), suffix_of(arguments)))
    return audit


def run(arguments: Namespace) -> None:
    if arguments.output and suffix_of(arguments) not in ("html", "pdf"):
        raise SapwoodError("A report is written as HTML or PDF. End the name in .html or .pdf.")
    if arguments.compare and not arguments.output:
        raise SapwoodError("--compare adds to a report. Give -o too, or use `sapwood compare`.")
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
        if arguments.output:
            result = _report(model, table, arguments, progress)
        else:
            result = model.audit(
                table, arguments.target, **measuring(arguments), surely_held_out=is_sure, progress=progress
            )
    if arguments.json:
        print(json.dumps(result.as_json()))
    else:
        lines = [f"{finding.label:<12} {finding.name}: {finding.reason}" for finding in result.features]
        print(
            printable(
                "\n".join([*lines, f"Held-out {result.score}, on {result.rows:,} rows.", *result.notes])
            )
        )

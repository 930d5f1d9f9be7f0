"""Say how well a model predicts, table beside table, and list a tree's segments."""

import json
from argparse import ArgumentParser, Namespace
from dataclasses import replace
from pathlib import Path
from typing import Any

from sapwood.commands.arguments import (
    load_model,
    print_cautions,
    table_of,
    with_further_tables,
)
from sapwood.commands.options import MODEL_FILE, attach_option, data_options, part_option, picture_options
from sapwood.commands.results import aligned, check_output, write_result
from sapwood.model.analyses.scoring.score import METRIC_TITLES, Scores, metric_text
from sapwood.model.analyses.scoring.segments import Segments
from sapwood.model.common.errors import SapwoodError
from sapwood.model.common.numerals import amount, counted, figure, percent
from sapwood.model.model import Model
from sapwood.terminal import printable, progress_line


def declare(parser: ArgumentParser) -> None:
    parser.add_argument("file", type=Path, metavar="FILE", help=MODEL_FILE)
    part_option(parser)
    data_options(parser)
    attach_option(parser)
    parser.add_argument("--event", metavar="CLASS", help="the class whose rate matters")
    parser.add_argument(
        "--cutoff",
        type=float,
        metavar="P",
        help="predict the event above this probability, in the confusion matrix",
    )
    parser.add_argument("--segments", action="store_true", help="list the leaves of a single tree, with PSI")
    parser.add_argument(
        "--plot",
        metavar="KIND",
        help="roc, gains, lift, calibration, confusion, predicted, errors; of segments, rates or shares",
    )
    parser.add_argument("--json", action="store_true", help="print JSON in place of a table")
    picture_options(parser, "csv|png|svg|pdf", required=False)


def run(arguments: Namespace) -> None:
    check_output(arguments)
    if arguments.cutoff is not None and (arguments.output or arguments.segments):
        raise SapwoodError("--cutoff is for the printed confusion matrix. Leave out -o and --segments.")
    model = _with_tables(load_model(arguments), arguments)
    result: Scores | Segments
    if arguments.segments:
        result = model.segments(arguments.event)
    else:
        model = model if arguments.event is None else model.with_event(arguments.event)
        with progress_line("Scoring") as progress:
            result = model.scores(progress)
    if arguments.output:
        write_result(result, arguments)
    if arguments.json:
        print(json.dumps(_as_json(result, arguments.cutoff)))
    elif arguments.output:
        print_cautions(result.notes)
    else:
        lines = (
            _score_lines(result, arguments.cutoff) if isinstance(result, Scores) else _segment_lines(result)
        )
        print(printable("\n".join([*lines, *result.notes])))


def _with_tables(model: Model, arguments: Namespace) -> Model:
    weight = arguments.weight or None
    if (table := table_of(arguments, model.ensemble)) is not None:
        model = model.attach(table, arguments.target, weight=weight)
    elif weight or (arguments.target and not (arguments.training or arguments.attach)):
        raise SapwoodError("--target and --weight name columns of --data. Give that table too.")
    model = with_further_tables(model, arguments)
    return model.with_attached_rows().prepared()


def _as_json(result: Scores | Segments, cutoff: float | None) -> dict[str, Any]:
    notes = list(result.notes)
    if isinstance(result, Scores):
        return {"tables": [replace(each, notes=()).as_json(cutoff) for each in result.tables], "notes": notes}
    return {
        "event": result.event,
        "segments": result.to_frame().to_dicts(),
        "psi": result.psi,
        "notes": notes,
    }


def _score_lines(scores: Scores, cutoff: float | None) -> list[str]:
    tables = scores.tables
    rows = [["", *(each.name for each in tables)], ["Rows", *(f"{each.rows:,}" for each in tables)]]
    rows += [
        [METRIC_TITLES[key], *(metric_text(key, each.metrics[key]) for each in tables)]
        for key in tables[0].metrics
    ]
    lines = aligned(rows)
    if cutoff is None:
        return lines
    for each in tables:
        matrix = [["actual", *(f"predicted {name}" for name in each.classes)]]
        matrix += [
            [name, *map(amount, row)] for name, row in zip(each.classes, each.confusion(cutoff), strict=True)
        ]
        lines += ["", f"{each.name}, with the cut-off at {percent(cutoff)}", *aligned(matrix)]
    return lines


def _segment_lines(segments: Segments) -> list[str]:
    lines = []
    for leaf in range(len(segments)):
        name = f" ({segments.name(leaf)})" if segments.name(leaf) else ""
        lines.append(f"Leaf {leaf + 1}{name}: {segments.rule(leaf)}")
        for table, each in segments.tables.items():
            parts = [f"{counted(int(each.rows[leaf]), 'row')} ({percent(each.share[leaf])})"]
            if each.rate is not None and each.lift is not None and each.rows[leaf]:
                if each.events is None:
                    parts.append(f"mean {figure(each.rate[leaf])}")
                else:
                    parts.append(f"{amount(each.events[leaf])} {segments.event} ({percent(each.rate[leaf])})")
                parts.append(f"lift {each.lift[leaf]:.2f}")
            lines.append(f"  {table}: {', '.join(parts)}")
    return lines + [
        f"PSI of {name}: {index:.3f}, {segments.stability[name]}" for name, index in segments.psi.items()
    ]

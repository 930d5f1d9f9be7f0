"""Say in which direction each column moves the prediction, or which columns act together."""

import json
from argparse import ArgumentParser, Namespace
from pathlib import Path

from sapwood.commands.arguments import load_model, print_cautions, table_of
from sapwood.commands.options import MODEL_FILE, data_options, part_option, picture_options, whole
from sapwood.commands.results import aligned, check_output, write_result
from sapwood.model.analyses.analysis import Analysis
from sapwood.model.analyses.effects.dependence import POINTS, Dependence, PartialDependence
from sapwood.model.analyses.effects.interactions import PairStrengths, Partners
from sapwood.model.common import limits
from sapwood.model.common.errors import SapwoodError
from sapwood.model.common.numerals import counted, figure
from sapwood.terminal import printable, progress_line

_MOST_PAIRS = 30


def declare(parser: ArgumentParser) -> None:
    parser.add_argument("file", type=Path, metavar="FILE", help=MODEL_FILE)
    part_option(parser)
    data_options(parser)
    parser.add_argument(
        "--feature", action="append", metavar="COLUMN", help="only this input column; may be repeated"
    )
    parser.add_argument(
        "--points", type=whole(2, limits.GRID_POINTS), metavar="N", help=f"on a curve (default: {POINTS})"
    )
    parser.add_argument("--event", metavar="CLASS", help="the class to speak of, of two")
    parser.add_argument("--pairs", action="store_true", help="list the columns that act together")
    parser.add_argument(
        "--quick", action="store_true", help="measure a sample of many rows, as the window does"
    )
    parser.add_argument("--plot", metavar="KIND", help="ranges, or effect for one column's curve")
    parser.add_argument("--json", action="store_true", help="print JSON in place of sentences")
    picture_options(parser, "csv|png|svg|pdf", required=False)


def run(arguments: Namespace) -> None:
    check_output(arguments)
    analysis = _analysis(arguments)
    model = load_model(arguments)
    if arguments.event is not None:
        model = model.with_event(arguments.event)
    table = table_of(arguments, model.ensemble)
    with progress_line("Measuring") as progress:
        result = model.run(analysis, table, arguments.target, arguments.weight or None, progress)
    if arguments.output:
        write_result(result, arguments)
    if arguments.json:
        print(json.dumps(result.as_json()))
    elif arguments.output:
        print_cautions(result.notes)
    else:
        print(printable("\n".join([*_lines(result), *result.notes])))


def _analysis(arguments: Namespace) -> Analysis[Dependence | Partners]:
    if not arguments.pairs:
        points = arguments.points or POINTS
        return PartialDependence(arguments.feature, points, arguments.quick, arguments.target or ())
    names = arguments.feature or [None]
    if len(names) > 1 or arguments.points:
        raise SapwoodError("--pairs takes at most one --feature, and no --points.")
    return PairStrengths(names[0], arguments.quick)


def _lines(result: Dependence | Partners) -> list[str]:
    if isinstance(result, Dependence):
        return [
            *(effect.sentence for effect in result.ranked),
            f"Averaged over {counted(result.rows, 'row')}.",
        ]
    if not len(result.strength):
        return ["No columns act together on these rows."]
    pairs = zip(result.first[:_MOST_PAIRS], result.second, result.strength, strict=False)
    lines = aligned([[f"{result.names[a]} × {result.names[b]}", figure(value)] for a, b, value in pairs])
    if len(result.strength) > _MOST_PAIRS:
        lines.append(f"and {len(result.strength) - _MOST_PAIRS:,} weaker pairs, which --json and -o include")
    return [*lines, f"Mean |SHAP interaction| on {counted(result.rows, 'row')}, in {result.units}."]

"""Put two models side by side on the same rows."""

import json
from argparse import ArgumentParser, Namespace
from pathlib import Path

from sapwood.commands.arguments import load_model, print_cautions, table_of, with_training
from sapwood.commands.options import MODEL_FILE, data_options, part_option, picture_options
from sapwood.commands.results import aligned, check_output, write_result
from sapwood.model.analyses.effects.comparison import Comparison
from sapwood.model.analyses.scoring.score import METRIC_TITLES, metric_text
from sapwood.model.common.errors import PartNeeded, SapwoodError
from sapwood.model.common.labels import label_key
from sapwood.model.common.numerals import brief, percent
from sapwood.model.comparing import compare
from sapwood.model.model import Model
from sapwood.terminal import printable, progress_line

_MOST_EFFECTS = 3
_MOST_ROWS = 10


def declare(parser: ArgumentParser) -> None:
    parser.add_argument("file", type=Path, metavar="FILE", help=MODEL_FILE)
    part_option(parser)
    parser.add_argument("other", type=Path, metavar="OTHER", help="another model of the same target")
    parser.add_argument("--other-part", metavar="NAME", help="as --part, for OTHER")
    data_options(parser)
    parser.add_argument("--event", metavar="CLASS", help="the class to speak of, of two")
    parser.add_argument("--feature", metavar="COLUMN", help="only this input column")
    parser.add_argument(
        "--surely-held-out", action="store_true", help="vouch for new rows that look like the training rows"
    )
    parser.add_argument(
        "--plot", metavar="KIND", help="ranks, effect or disagreements; a CSV gets its numbers"
    )
    parser.add_argument("--json", action="store_true", help="print JSON in place of tables")
    picture_options(parser, "csv|png|svg|pdf", required=False)


def run(arguments: Namespace) -> None:
    check_output(arguments)
    model = _load(arguments.file, arguments.part, arguments)
    try:
        other = _load(arguments.other, arguments.other_part, arguments)
    except PartNeeded as error:
        raise SapwoodError(f"{error} Use --other-part NAME.") from error
    if arguments.event is not None:
        model = model.with_event(arguments.event)
    table = table_of(arguments, model.ensemble)
    with progress_line("Comparing") as progress:
        result = compare(
            model,
            other,
            table,
            arguments.target,
            weight=arguments.weight or None,
            surely_held_out=arguments.surely_held_out,
            progress=progress,
        )
    if arguments.feature is not None:
        result = result.focused(arguments.feature)
    if arguments.output:
        write_result(result, arguments)
    if arguments.json:
        print(json.dumps(result.as_json()))
    elif arguments.output:
        print_cautions(result.notes)
    else:
        parts = [_scores(result), _ranks(result), _effects(result), _rows(result), result.notes]
        print(printable("\n\n".join("\n".join(lines) for lines in parts if lines)))


def _load(path: Path, part: str | None, arguments: Namespace) -> Model:
    """--class is for whichever of the two knows its classes only by number."""
    model = load_model(
        Namespace(**vars(arguments) | {"file": path, "part": part, "classes": None, "training": None})
    )
    if arguments.classes and all(label_key(name).isdecimal() for name in model.classes):
        model = model.with_classes(arguments.classes)
    return with_training(model, arguments)


def _scores(result: Comparison) -> list[str]:
    rows = [
        [METRIC_TITLES[key], *(metric_text(key, score.metrics[key]) for score in result.scores)]
        for key in result.scores[0].metrics
    ]
    return aligned([[f"On {result.rows:,} rows", *result.titles], *rows])


def _standing(rank: int | None, label: str) -> str:
    return label if rank is None else f"{label} {rank:>3}"


def _ranks(result: Comparison) -> list[str]:
    rows = [[column.name, *map(_standing, column.ranks, column.labels)] for column in result.features]
    return aligned([["Verdict and rank", *result.titles], *rows])


def _effects(result: Comparison) -> list[str]:
    return [
        f"{title}: {effect.sentence}"
        for name in result.names[:_MOST_EFFECTS]
        for title, effect in zip(result.titles, result.effects_of(name), strict=True)
        if effect
    ]


def _rows(result: Comparison) -> list[str]:
    found = result.disagreements
    text = percent if found.is_probability else brief
    figures = zip(
        found.numbers[:_MOST_ROWS], found.outputs, found.first, found.second, found.actual, strict=False
    )
    rows = [
        [
            f"row {number:,}",
            output,
            text(first),
            text(second),
            actual if found.is_probability else brief(actual),
        ]
        for number, output, first, second, actual in figures
    ]
    return aligned([["Furthest apart", "of", *result.titles, "actual"], *rows])

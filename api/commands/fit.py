"""Train a tree, a forest or a booster on a table."""

import re
from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import get_args

from sapwood.commands.arguments import reading_of, suffix_of, with_further_tables
from sapwood.commands.options import attach_option, reading_options, whole
from sapwood.model import loading
from sapwood.model.common.errors import SapwoodError
from sapwood.model.common.files import protect
from sapwood.model.common.notices import EncodingAssumed, IdentifiersLeftOut, TotalsGuessed
from sapwood.model.tree.attachment import Kind, Reading
from sapwood.terminal import printable, progress_line

_REMEDIES: dict[type[str], str] = {
    EncodingAssumed: " Use --encoding.",
    IdentifiersLeftOut: " Use --keep to split on one.",
    TotalsGuessed: " Use --totals if that is wrong.",
}


def declare(parser: ArgumentParser) -> None:
    parser.add_argument("file", type=Path, metavar="TABLE", help="CSV, TSV, Excel or Parquet")
    parser.add_argument("--target", required=True, metavar="COLUMN", help="the column to predict")
    parser.add_argument(
        "--kind", choices=("tree", "forest", "boosting"), default="tree", help="default: tree"
    )
    parser.add_argument(
        "--criterion",
        choices=("gini", "entropy", "gain_ratio", "error"),
        help="what chooses the splits for classes (default: gini)",
    )
    parser.add_argument(
        "--branches",
        choices=("two", "many"),
        default="two",
        help="many gives each category a branch, and missing values theirs (default: two)",
    )
    parser.add_argument(
        "--seed",
        type=whole(0),
        default=0,
        metavar="S",
        help="for the held-out rows and the training (default: 0)",
    )
    parser.add_argument(
        "--held-out",
        default="",
        metavar="PERCENT|TABLE",
        help="a share of the rows, or another table (default: 25, or 0 for up to 50 rows)",
    )
    parser.add_argument(
        "--leave-out",
        action="append",
        default=[],
        metavar="COLUMN",
        help="a column not to split on; may be repeated",
    )
    parser.add_argument(
        "--keep",
        action="append",
        default=[],
        metavar="COLUMN",
        help="split on it though it looks like an identifier; may be repeated",
    )
    parser.add_argument(
        "--type",
        action="append",
        default=[],
        metavar="COLUMN=TYPE",
        help="number, category, date, time, or loose_number, which takes text as missing; may be repeated",
    )
    parser.add_argument(
        "--trees",
        type=whole(1, 100_000),
        default=0,
        metavar="N",
        help="trees or boosting rounds (default: 100)",
    )
    parser.add_argument(
        "--depth",
        type=whole(1, 100_000),
        default=0,
        metavar="D",
        help="the most levels (default: 4 for one tree of over 50 rows, otherwise any)",
    )
    parser.add_argument(
        "--leaf-rows", type=whole(1), default=0, metavar="N", help="the fewest rows in a leaf"
    )
    parser.add_argument(
        "--with-rows",
        action="store_true",
        help="keep the table, of up to a million cells, in the document",
    )
    parser.add_argument(
        "--prune", action="store_true", help="prune a tree to the size that cross-validation finds best"
    )
    parser.add_argument("--event", metavar="CLASS", help="of two classes, the one whose rate matters")
    parser.add_argument(
        "--cutoff", type=float, metavar="P", help="predict the event above this probability (default: 0.5)"
    )
    attach_option(parser)
    reading_options(parser)
    parser.add_argument(
        "-o", "--output", type=Path, required=True, metavar="OUT.sapwood", help="the document to write"
    )


def run(arguments: Namespace) -> None:
    protect(arguments.output, arguments.file, arguments.held_out)
    if suffix_of(arguments) != "sapwood":
        raise SapwoodError("The model is written as a Sapwood document. End the name in .sapwood.")
    kinds = {
        name: kind.strip().lower() for name, _, kind in (each.rpartition("=") for each in arguments.type)
    }
    if "" in kinds or not set(kinds.values()) <= set(get_args(Kind)):
        raise SapwoodError(f"--type takes COLUMN=TYPE, where TYPE is one of {', '.join(get_args(Kind))}.")
    heldout = arguments.held_out
    if re.fullmatch(r"\d*\.?\d+%?", heldout):
        heldout = float(heldout.rstrip("%"))
        heldout = heldout if heldout < 1 and "%" not in arguments.held_out else heldout / 100
    notes: list[str] = []
    with progress_line("Training") as progress:
        model = loading.fit(
            arguments.file,
            arguments.target,
            arguments.kind,
            seed=arguments.seed,
            criterion=arguments.criterion,
            branches=arguments.branches,
            heldout=None if heldout == "" else heldout,
            weight=arguments.weight,
            leave_out=arguments.leave_out,
            keep=arguments.keep,
            trees=arguments.trees,
            depth=arguments.depth,
            leaf_rows=arguments.leaf_rows,
            reading=reading_of(arguments, Reading(kinds=kinds)),
            prune=arguments.prune,
            progress=progress,
            report=notes.append,
        )
        if arguments.event is not None:
            model = model.with_event(arguments.event)
        if arguments.cutoff is not None:
            model = model.with_cutoff(arguments.cutoff)
        model = with_further_tables(model, arguments)
        model.save(arguments.output, with_rows=arguments.with_rows)
    for note in notes:
        print(printable(note + _REMEDIES.get(type(note), "")))

"""Options that several commands have."""

from argparse import ArgumentParser, ArgumentTypeError
from collections.abc import Callable
from pathlib import Path

from sapwood.model.analyses.scores import METRICS

MODEL_FILE = "a .sapwood document, or a model saved by scikit-learn, XGBoost, LightGBM or CatBoost"


def whole(least: int, most: int = 2**31 - 1) -> Callable[[str], int]:
    def parse(text: str) -> int:
        if not text.isdecimal() or not least <= int(text) <= most:
            raise ArgumentTypeError(f"“{text}” is not a whole number from {least} to {most:,}")
        return int(text)

    return parse


def part_option(parser: ArgumentParser) -> None:
    parser.add_argument("--part", metavar="NAME", help="which model to open, where FILE holds several")


def picture_options(parser: ArgumentParser, formats: str, required: bool) -> None:
    parser.add_argument(
        "-o", "--output", type=Path, required=required, metavar=f"OUT.{formats}", help="the file to write"
    )
    parser.add_argument("--width", type=whole(1), metavar="PIXELS", help="the width of a PNG")
    parser.add_argument("--title", metavar="TEXT", help='the picture\'s title, or "" for none')
    parser.add_argument("--caption", metavar="TEXT", help='the picture\'s caption, or "" for none')
    parser.add_argument("--dark", action="store_true", help="use dark colours")


def data_options(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--data",
        type=Path,
        metavar="TABLE",
        help="held-out rows: CSV, TSV, Excel or Parquet (default: those that the document links to)",
    )
    parser.add_argument(
        "--training",
        type=Path,
        metavar="TABLE",
        help="the rows that trained the model, which are left out of the held-out ones",
    )
    parser.add_argument(
        "--target",
        action="append",
        metavar="COLUMN",
        help="the true values; repeat it for a model with several targets",
    )
    meaning_options(parser)
    reading_options(parser)


def meaning_options(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--class",
        action="append",
        dest="classes",
        metavar="NAME",
        help="for a model trained on coded labels: the name of class 0; repeat it for each class in turn",
    )
    parser.add_argument(
        "--column",
        action="append",
        dest="column_pairs",
        type=_column_pair,
        metavar="MODEL=TABLE",
        help="the table's name for a column of the model, or for the prefix of dummies; may be repeated",
    )
    parser.add_argument(
        "--transformed",
        action="store_true",
        help="for a pipeline with a step that Sapwood does not know: the rows have been through its steps",
    )


def reading_options(parser: ArgumentParser, weighs: bool = True) -> None:
    if weighs:
        parser.add_argument("--weight", default="", metavar="COLUMN", help="each row's weight")
    parser.add_argument(
        "--decimal",
        choices=(".", ","),
        default="",
        metavar="MARK",
        help="the decimal mark, . or , where the table leaves it open",
    )
    parser.add_argument(
        "--dates",
        choices=("day-first", "month-first"),
        help="the order in dates, where the table leaves it open",
    )
    parser.add_argument(
        "--sheet", default="", metavar="NAME", help="the sheet of a workbook (default: the largest)"
    )
    parser.add_argument("--encoding", metavar="NAME", help="of a text file, such as cp1250")
    parser.add_argument(
        "--separator", type=_separator, metavar="MARK", help="the character between cells, or “tab”"
    )
    parser.add_argument(
        "--header", type=_header, metavar="ROW", help="the row that names the columns, or “none”"
    )
    parser.add_argument(
        "--missing",
        action="append",
        metavar="TEXT",
        help='a text that means missing, in place of the usual ones; may be repeated, or be ""',
    )
    parser.add_argument("--totals", choices=("yes", "no"), help="whether the last rows are totals")


def _column_pair(text: str) -> tuple[str, str]:
    own, _, given = text.partition("=")
    if not (own and given):
        raise ArgumentTypeError(f"“{text}” is not the model's name, = and the table's name")
    return own, given


def _separator(text: str) -> str:
    return {"tab": "\t", "\\t": "\t", "space": " "}.get(text.lower(), text)


def _header(text: str) -> int:
    return 0 if text.lower() == "none" else int(whole(0)(text))


def shuffling_options(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--metric",
        choices=METRICS,
        metavar="NAME",
        help=f"for permutation: {', '.join(METRICS)} (default: brier or squared_error)",
    )
    parser.add_argument(
        "--repeats", type=whole(1, 1000), metavar="N", help="shuffles of each column (default: 5)"
    )
    parser.add_argument("--seed", type=whole(0), metavar="S", help="for the shuffles (default: 0)")


def tree_option(parser: ArgumentParser) -> None:
    parser.add_argument("--tree", type=whole(0), default=1, metavar="K", help="which tree, counting from 1")


def attach_option(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--attach",
        action="append",
        default=[],
        metavar="NAME=TABLE",
        help="a further table to show beside the others, with the target or without; may be repeated",
    )

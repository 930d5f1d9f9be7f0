"""The `sapwood` command: its arguments. `subcommands` does the work."""

import argparse
import sys
from collections.abc import Callable, Sequence
from difflib import get_close_matches
from pathlib import Path
from typing import Any, NoReturn

from sapwood import subcommands
from sapwood.model.analyses.importance.methods import METHODS
from sapwood.model.analyses.scores import METRICS
from sapwood.model.common.errors import SapwoodError
from sapwood.model.teaching.practice.problems import LEVELS, MOST_PROBLEMS
from sapwood.terminal import printable

_FILE = "a .sapwood document, or a model saved by scikit-learn, XGBoost, LightGBM or CatBoost"
_HINTS = {
    "Give rows that were held out": " If these repeat a design, use --surely-held-out.",
    "give the classes their names": " Use --class for each.",
    "Choose the decimal mark": " Use --decimal.",
    "Choose whether the day": " Use --dates.",
    "change the column's type": " In “sapwood fit”, use --type.",
}


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise SapwoodError(f"{message[0].upper()}{message[1:]}. See “{self.prog} --help”.")


class _Version(argparse.Action):
    """Looks the version up only when asked, which keeps it out of every launch."""

    def __call__(self, parser: argparse.ArgumentParser, *_: Any) -> None:
        from importlib.metadata import version

        print(f"sapwood {version('sapwood')}")
        parser.exit()


def _whole(least: int, most: int = 2**31 - 1) -> Callable[[str], int]:
    def parse(text: str) -> int:
        if not text.isdecimal() or not least <= int(text) <= most:
            raise argparse.ArgumentTypeError(f"“{text}” is not a whole number from {least} to {most:,}")
        return int(text)

    return parse


def _picture_options(parser: _Parser, formats: str, required: bool) -> None:
    parser.add_argument(
        "-o", "--output", type=Path, required=required, metavar=f"OUT.{formats}", help="the file to write"
    )
    parser.add_argument("--width", type=_whole(1), metavar="PIXELS", help="the width of a PNG")
    parser.add_argument("--dark", action="store_true", help="use dark colours")


def _data_options(parser: _Parser) -> None:
    parser.add_argument(
        "--data",
        type=Path,
        metavar="TABLE",
        help="held-out rows: CSV, TSV, Excel or Parquet (default: those that the document links to)",
    )
    parser.add_argument(
        "--target",
        action="append",
        metavar="COLUMN",
        help="the true values; repeat it for a model with several targets",
    )
    parser.add_argument(
        "--class",
        action="append",
        dest="classes",
        metavar="NAME",
        help="for a model trained on coded labels: the name of class 0; repeat it for each class in turn",
    )
    _reading_options(parser)


def _reading_options(parser: _Parser) -> None:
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


def _shuffling_options(parser: _Parser) -> None:
    parser.add_argument(
        "--metric",
        choices=METRICS,
        metavar="NAME",
        help=f"for permutation: {', '.join(METRICS)} (default: brier or squared_error)",
    )
    parser.add_argument(
        "--repeats", type=_whole(1, 1000), default=5, metavar="N", help="shuffles of each column (default: 5)"
    )
    parser.add_argument(
        "--seed", type=_whole(0), default=0, metavar="S", help="for the shuffles (default: 0)"
    )


def _fit(parser: _Parser) -> None:
    parser.add_argument("file", type=Path, metavar="TABLE", help="CSV, TSV, Excel or Parquet")
    parser.add_argument("--target", required=True, metavar="COLUMN", help="the column to predict")
    parser.add_argument(
        "--kind", choices=("tree", "forest", "boosting"), default="tree", help="default: tree"
    )
    parser.add_argument(
        "--seed",
        type=_whole(0),
        default=0,
        metavar="S",
        help="for the held-out rows and the training (default: 0)",
    )
    parser.add_argument(
        "--held-out",
        default="25",
        metavar="PERCENT|TABLE",
        help="a share of the rows, or another table (default: 25)",
    )
    parser.add_argument(
        "--leave-out",
        action="append",
        default=[],
        metavar="COLUMN",
        help="a column not to split on; may be repeated",
    )
    parser.add_argument(
        "--type",
        action="append",
        default=[],
        metavar="COLUMN=TYPE",
        help="number, category, date, or loose_number, which takes text as missing; may be repeated",
    )
    parser.add_argument(
        "--trees",
        type=_whole(1, 100_000),
        default=0,
        metavar="N",
        help="trees or boosting rounds (default: 100)",
    )
    parser.add_argument(
        "--depth",
        type=_whole(1, 100_000),
        default=0,
        metavar="D",
        help="the most levels (default: 4 for one tree, otherwise any)",
    )
    parser.add_argument(
        "--leaf-rows", type=_whole(1), default=0, metavar="N", help="the fewest rows in a leaf"
    )
    _reading_options(parser)
    parser.add_argument(
        "-o", "--output", type=Path, required=True, metavar="OUT.sapwood", help="the document to write"
    )


def _audit(parser: _Parser) -> None:
    parser.add_argument("file", type=Path, metavar="FILE", help=_FILE)
    _data_options(parser)
    _shuffling_options(parser)
    parser.add_argument(
        "--surely-held-out",
        action="store_true",
        help="audit new rows that look like the training rows, as a repeated experiment's do",
    )
    parser.add_argument("--json", action="store_true", help="print JSON in place of sentences")
    parser.add_argument("-o", "--output", type=Path, metavar="OUT.html|pdf", help="write a report")


def _worksheet(parser: _Parser) -> None:
    parser.add_argument(
        "--count",
        type=_whole(1, MOST_PROBLEMS),
        default=5,
        metavar="N",
        help="how many problems (default: 5)",
    )
    parser.add_argument(
        "--seed",
        type=_whole(0),
        default=0,
        metavar="S",
        help="the same seed gives the same problems (default: 0)",
    )
    parser.add_argument(
        "--level", type=_whole(1, len(LEVELS)), default=0, metavar="L", help="1 to 5 (default: each in turn)"
    )
    parser.add_argument("--solutions", action="store_true", help="include the full working")
    parser.add_argument(
        "-o", "--output", type=Path, required=True, metavar="OUT.pdf", help="the file to write"
    )


def _window(parser: _Parser) -> None:
    parser.add_argument(
        "file", nargs="?", type=Path, metavar="FILE", help=f"{_FILE}; or a table to grow from"
    )
    _data_options(parser)
    parser.add_argument(
        "--screenshot", type=Path, metavar="OUT.png", help="save a picture of the window and exit"
    )
    parser.add_argument("--version", action=_Version, nargs=0, help="print the version and exit")
    listed = "\n".join(f"  {name:<12}{summary}" for name, (summary, _, _) in _COMMANDS.items())
    parser.epilog = f"commands that need no display (see “sapwood COMMAND --help”):\n{listed}"


def _importance(parser: _Parser) -> None:
    parser.add_argument("file", type=Path, metavar="FILE", help=_FILE)
    parser.add_argument(
        "--method",
        type=str.lower,
        choices=METHODS,
        metavar="M",
        help=f"{', '.join(METHODS)} (default: the model's own)",
    )
    parser.add_argument(
        "--criterion",
        type=str.lower,
        metavar="C",
        help="gini, entropy or variance (default: the model's own)",
    )
    parser.add_argument(
        "--convention",
        choices=("library", "textbook"),
        default="library",
        help="how MDI is averaged over trees",
    )
    _data_options(parser)
    _shuffling_options(parser)
    parser.add_argument("--json", action="store_true", help="print JSON in place of a table")
    parser.add_argument(
        "--top", type=_whole(1), default=25, metavar="N", help="the most bars in a picture (default: 25)"
    )
    _picture_options(parser, "png|svg|pdf|csv", required=False)


def _draw(parser: _Parser) -> None:
    parser.add_argument("file", type=Path, metavar="FILE", help=_FILE)
    parser.add_argument("--tree", type=_whole(0), default=1, metavar="K", help="which tree, counting from 1")
    parser.add_argument(
        "--depth",
        type=_whole(0),
        metavar="D",
        help="fold below this depth (default: draw all that the format can hold)",
    )
    _picture_options(parser, "png|svg|pdf", required=True)


Command = tuple[str, Callable[[_Parser], None], Callable[[argparse.Namespace], None]]
_WINDOW: Command = ("Open the window, on FILE or on an example.", _window, subcommands.window)
_COMMANDS: dict[str, Command] = {
    "importance": ("Print or chart a model's feature importance.", _importance, subcommands.importance),
    "draw": ("Draw one tree.", _draw, subcommands.draw),
    "fit": ("Train a tree, a forest or a booster on a table.", _fit, subcommands.fit),
    "audit": ("Say which features to believe, from held-out rows.", _audit, subcommands.audit),
    "worksheet": (
        "Write practice problems, or their solutions, as a PDF.",
        _worksheet,
        subcommands.worksheet,
    ),
}


def main(arguments: Sequence[str] | None = None) -> int:
    words = list(sys.argv[1:] if arguments is None else arguments)
    name = words.pop(0) if words and words[0] in _COMMANDS else ""
    summary, declare, run = _COMMANDS.get(name, _WINDOW)
    parser = _Parser(
        f"sapwood {name}".strip(), description=summary, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    declare(parser)
    try:
        if not name and words and words[0].isalpha() and not Path(words[0][:100]).exists():
            for meant in get_close_matches(words[0], _COMMANDS, 1, 0.75):
                parser.error(f"there is no command or file “{words[0]}”: try “{meant}”")
        run(parser.parse_args(words))
    except SapwoodError as error:
        hints = "".join(hint for words, hint in _HINTS.items() if words in str(error))
        print(printable(f"sapwood: {error}{hints}"), file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:
        sys.stdout = None  # the reader has gone, so there is nobody to flush to
    return 0

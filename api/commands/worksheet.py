"""Write practice problems, or their solutions, as a PDF."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from sapwood.commands.arguments import suffix_of
from sapwood.commands.options import whole
from sapwood.model.common.errors import SapwoodError
from sapwood.model.common.files import write_file
from sapwood.model.teaching.practice.problems import LEVELS, MOST_PROBLEMS
from sapwood.qt_setup import application
from sapwood.terminal import progress_line


def declare(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--count",
        type=whole(1, MOST_PROBLEMS),
        default=5,
        metavar="N",
        help="how many problems (default: 5)",
    )
    parser.add_argument(
        "--seed",
        type=whole(0),
        default=0,
        metavar="S",
        help="the same seed gives the same problems (default: 0)",
    )
    parser.add_argument(
        "--level", type=whole(1, len(LEVELS)), default=0, metavar="L", help="1 to 5 (default: each in turn)"
    )
    parser.add_argument("--solutions", action="store_true", help="include the full working")
    parser.add_argument(
        "-o", "--output", type=Path, required=True, metavar="OUT.pdf", help="the file to write"
    )


def run(arguments: Namespace) -> None:
    if suffix_of(arguments) != "pdf":
        raise SapwoodError("A worksheet is written as a PDF. End the name in .pdf.")
    application(needs_display=False)
    from sapwood.gui.pages.practice.worksheet import Worksheet

    with progress_line("Typesetting") as progress:
        sheet = Worksheet.generated(arguments.count, arguments.seed, arguments.level, arguments.solutions)
        write_file(arguments.output, sheet.pdf(progress))

"""The `sapwood` command: its arguments. `subcommands` does the work."""

import argparse
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, NoReturn

from sapwood import subcommands
from sapwood.model.errors import SapwoodError
from sapwood.model.importance.methods import METHODS
from sapwood.terminal import printable

_FILE = "a .sapwood document, or a model saved by scikit-learn, XGBoost, LightGBM or CatBoost"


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


def _window(parser: _Parser) -> None:
    parser.add_argument("file", nargs="?", type=Path, metavar="FILE", help=_FILE)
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
        run(parser.parse_args(words))
    except SapwoodError as error:
        print(printable(f"sapwood: {error}"), file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:
        sys.stdout = None  # the reader has gone, so there is nobody to flush to
    return 0

"""The `sapwood` command: it picks one of `commands`, and reports refusals."""

import argparse
import atexit
import gc
import sys
from collections.abc import Sequence
from difflib import get_close_matches
from pathlib import Path
from typing import Any, NoReturn

from sapwood.commands import (
    audit,
    compare,
    draw,
    effects,
    explain,
    fit,
    importance,
    predict,
    rules,
    score,
    shap,
    window,
    working,
    worksheet,
)
from sapwood.model.common.errors import (
    BrokenRow,
    ColumnsAbsent,
    MixedCurrencies,
    NotHeldOut,
    PartNeeded,
    RowsNeeded,
    SapwoodError,
    StrayCells,
    TransformedRowsNeeded,
    UnclearDateOrder,
    UnclearDecimalMark,
    UnclearHeader,
    UnknownClasses,
    WrongEncoding,
)
from sapwood.terminal import prepare_streams, printable

_COMMANDS = {
    "importance": importance,
    "audit": audit,
    "shap": shap,
    "effects": effects,
    "compare": compare,
    "explain": explain,
    "predict": predict,
    "score": score,
    "rules": rules,
    "draw": draw,
    "working": working,
    "fit": fit,
    "worksheet": worksheet,
}
_REMEDIES: dict[type[SapwoodError], str] = {
    NotHeldOut: "If these repeat a design, use --surely-held-out.",
    PartNeeded: "Use --part NAME.",
    RowsNeeded: "Use --data TABLE and --target COLUMN.",
    StrayCells: "In “sapwood fit”, use --type.",
    BrokenRow: "If the separator or the header row was guessed wrong, use --separator or --header.",
    MixedCurrencies: "In “sapwood fit”, use --type.",
    ColumnsAbsent: "For one that has another name, use --column MODEL=TABLE.",
    UnclearHeader: "Use --header.",
    WrongEncoding: "Use --encoding.",
    TransformedRowsNeeded: "If they are such rows, use --transformed.",
    UnclearDateOrder: "Use --dates.",
    UnclearDecimalMark: "Use --decimal.",
    UnknownClasses: "Use --class for each.",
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


def _parser_of(name: str) -> _Parser:
    command = _COMMANDS.get(name, window)
    parser = _Parser(
        f"sapwood {name}".strip(),
        description=command.__doc__,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    command.declare(parser)
    parser.set_defaults(run=command.run)
    if command is window:
        parser.add_argument("--version", action=_Version, nargs=0, help="print the version and exit")
        listed = "\n".join(f"  {each:<12}{module.__doc__}" for each, module in _COMMANDS.items())
        parser.epilog = f"commands that need no display (see “sapwood COMMAND --help”):\n{listed}"
    return parser


def collect_less() -> None:
    """Imports make objects by the hundred thousand, and hardly any garbage.

    Searching them again and again takes a fifth of a launch, and each full search stalls the window.
    """
    gc.set_threshold(10_000, 2, 50)
    atexit.register(gc.freeze)


def main(arguments: Sequence[str] | None = None, *, has_console: bool = True) -> int:
    has_console = has_console and sys.stderr is not None
    prepare_streams()
    if arguments is None:  # the process is ours
        collect_less()
    words = list(sys.argv[1:] if arguments is None else arguments)
    name = words.pop(0) if words and words[0] in _COMMANDS else ""
    parser = _parser_of(name)
    try:
        if not name and words and words[0].isalpha() and not Path(words[0][:100]).exists():
            for meant in get_close_matches(words[0], _COMMANDS, 1, 0.75):
                parser.error(f"there is no command or file “{words[0]}”: try “{meant}”")
        parsed = parser.parse_args(words)
        parsed.run(parsed)
    except SapwoodError as error:
        remedies = [remedy for kind, remedy in _REMEDIES.items() if isinstance(error, kind)]
        print(printable(" ".join([f"sapwood: {error}", *remedies])), file=sys.stderr)
        if not (has_console or name or "--screenshot" in words):  # those run unattended
            window.show_refusal(error)
        return 2
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:
        sys.stdout = None  # the reader has gone, so there is nobody to flush to
    return 0


def main_without_console() -> int:
    """The `sapwood-window` launcher, for shortcuts and file associations."""
    return main(has_console=False)

"""Writing to a terminal."""

import codecs
import io
import os
import re
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from sapwood.model.common.progress import Progress

_QUIET_SECONDS = 0.7
_PLAIN_SIGNS = {
    "“": '"',
    "”": '"',
    "’": "'",
    "−": "-",
    "–": "-",
    "×": "*",
    "·": "*",
    "÷": "/",
    "≤": "<=",
    "≥": ">=",
    "≈": "~",
    "›": ">",
    "…": "...",
    "²": "^2",
    "₂": "2",
    "ₖ": "_k",
    "ₜ": "_t",
    "ȳ": "mean(y)",
    "ī": "mean(i)",
    "λ": "lambda",
    "η": "eta",
    "√": "sqrt",
    "∞": "inf",
    "Σ": "Sum",
    "Δ": "Delta ",
    "\ufffd": "?",
}


def prepare_streams() -> None:
    """Let anything be printed, whatever the console's encoding, and where there is no console."""
    codecs.register_error("sapwood", _spelled)
    for name in ("stdout", "stderr"):
        stream = getattr(sys, name)
        if stream is None:
            setattr(sys, name, Path(os.devnull).open("w", errors="sapwood"))  # noqa: SIM115
        elif isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="sapwood")


def _spelled(error: UnicodeError) -> tuple[str, int]:
    """Signs in ASCII, and other characters by their codes, so that two names never print alike."""
    assert isinstance(error, UnicodeEncodeError)
    lacking = error.object[error.start : error.end]
    return "".join(_PLAIN_SIGNS.get(each) or ascii(each)[1:-1] for each in lacking), error.end


def printable(text: str) -> str:
    """Without control codes, which a name could use to drive the terminal."""
    return re.sub(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]", "\ufffd", text)


@contextmanager
def progress_line(label: str) -> Iterator[Progress]:
    """Show a percentage on standard error once work has taken a while, and wipe it at the end."""
    start, shown = time.monotonic(), ""

    def report(done: float) -> None:
        nonlocal shown
        line = f"{label}: {done:4.0%}"
        if line != shown and sys.stderr.isatty() and time.monotonic() - start > _QUIET_SECONDS:
            shown = line
            print(f"\r{line}", end="", file=sys.stderr, flush=True)

    try:
        yield report
    finally:
        if shown:
            print(f"\r{' ' * len(shown)}\r", end="", file=sys.stderr, flush=True)


def confirmed(question: str) -> bool:
    """Ask, if a person is there to answer. A script is taken to mean yes."""
    if not (sys.stdin and sys.stdin.isatty() and sys.stderr.isatty()):
        return True
    print(f"{question} [y/n] ", end="", file=sys.stderr, flush=True)
    return sys.stdin.readline().strip().lower().startswith("y")

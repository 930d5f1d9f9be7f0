"""Writing to a terminal."""

import re
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager

from sapwood.model.common.progress import Progress

_QUIET_SECONDS = 0.7


def printable(text: str) -> str:
    """Without control codes, which a name could use to drive the terminal, and in its encoding."""
    encoding = sys.stdout.encoding or "utf-8"
    return (
        re.sub(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]", "\ufffd", text).encode(encoding, "replace").decode(encoding)
    )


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

"""How long work reports on itself. A callback cancels the work by raising `Cancelled`."""

from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

Progress = Callable[[float], None]
Item = TypeVar("Item")


def silent(done: float) -> None:
    """The callback for work that nobody watches."""


def part(progress: Progress, start: float, stop: float) -> Progress:
    """A callback for the stage that fills `start` to `stop` of the whole."""
    return lambda done: progress(start + done * (stop - start))


def tracked(items: Sequence[Item], progress: Progress) -> Iterator[Item]:
    for position, item in enumerate(items):
        progress(position / len(items))
        yield item

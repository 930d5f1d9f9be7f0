"""How readers say that a file is damaged. Any other exception from a reader is a bug, and is left to show."""

from collections.abc import Iterator
from contextlib import contextmanager

from sapwood.model.common.errors import DamagedFile


def damaged(problem: str) -> DamagedFile:
    return DamagedFile(
        f"The model is damaged or of a version that Sapwood does not know: {problem[:200]}. "
        "Save it again from its library.",
        problem,
    )


def require(holds: object, problem: str) -> None:
    if not holds:
        raise damaged(problem)


@contextmanager
def parsing(what: str, *errors: type[Exception]) -> Iterator[None]:
    """Goes around one call to another library's parser, with the errors by which that one rejects input."""
    try:
        yield
    except errors as error:
        raise damaged(f"{what} cannot be read ({error})") from error

"""Open the window, on FILE or on an example."""

from argparse import ArgumentParser, Namespace
from contextlib import suppress
from pathlib import Path

from sapwood.commands.arguments import (
    load_model,
    reading_of,
    table_of,
    with_columns,
    with_further_tables,
    with_training,
)
from sapwood.commands.options import (
    MODEL_FILE,
    attach_option,
    data_options,
    part_option,
)
from sapwood.model import loading
from sapwood.model.common.errors import NotAModel, PartNeeded, SapwoodError
from sapwood.model.common.progress import Progress
from sapwood.model.model import Model
from sapwood.qt_setup import import_qt_without_its_hook
from sapwood.viewer import open_window, prepare_when_idle, save_screenshot, wait_until_closed

_QUICK_BYTES = 2_000_000
_TABLE_SUFFIXES = (".csv", ".tsv", ".xlsx", ".xls", ".parquet")


def declare(parser: ArgumentParser) -> None:
    parser.add_argument(
        "file", nargs="?", type=Path, metavar="FILE", help=f"{MODEL_FILE}; or a table to grow from"
    )
    part_option(parser)
    data_options(parser)
    attach_option(parser)
    parser.add_argument(
        "--screenshot", type=Path, metavar="OUT.png", help="save a picture of the window and exit"
    )


def run(arguments: Namespace) -> None:
    path, screenshot, model = arguments.file, arguments.screenshot, None
    # A small file loads before anyone could miss the window, and its refusal belongs in the terminal.
    if path and (screenshot or not path.is_file() or path.stat().st_size <= _QUICK_BYTES):
        try:
            model = load_model(arguments)
        except PartNeeded:
            if screenshot or arguments.part is not None:  # otherwise the window asks
                raise
        except NotAModel:
            if path.suffix.lower() not in _TABLE_SUFFIXES:
                raise
    import_qt_without_its_hook()
    shown = open_window(model or loading.opening_example(), not screenshot)

    def match(opened: Model, progress: Progress) -> Model:
        if arguments.transformed:
            opened = opened.with_transformed_rows()
        if model is None:  # it was too large to load before the window showed
            opened = with_training(with_columns(opened, arguments), arguments)
        if (table := table_of(arguments, opened.ensemble)) is not None:
            opened = opened.attach(table, arguments.target, weight=arguments.weight, progress=progress)
        return with_further_tables(opened, arguments)

    def attach() -> None:
        if arguments.data or arguments.attach or (arguments.training and model is None):
            shown.attached_rows.attach_in_background(match)

    if model:
        shown.documents.remember(path)
        attach()
    elif path and path.suffix.lower() not in _TABLE_SUFFIXES:
        shown.documents.open_path(path, attach, arguments.part)
    elif path or arguments.data:
        shown.data.preview(path or arguments.data, reading_of(arguments), (arguments.target or [""])[0])
    if screenshot:
        try:
            save_screenshot(shown, screenshot)
        finally:
            shown.hide()  # a script that called `main` goes on running
    else:
        prepare_when_idle(shown)
        wait_until_closed(shown)


def show_refusal(error: SapwoodError) -> None:
    """For someone who has no terminal to read it in."""
    with suppress(SapwoodError):  # the refusal may be that no window can open
        shown = open_window(loading.opening_example())
        shown.banner.refuse(str(error))
        prepare_when_idle(shown)
        wait_until_closed(shown)

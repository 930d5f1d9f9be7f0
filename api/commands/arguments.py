"""From parsed options to what the application layer takes."""

import sys
from argparse import Namespace
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from sapwood.model import loading
from sapwood.model.common.errors import SapwoodError
from sapwood.model.common.files import protect, write_file
from sapwood.model.common.notices import cautions
from sapwood.model.model import Model
from sapwood.model.tables.named import has_target_columns
from sapwood.model.tree.attachment import Reading
from sapwood.model.tree.ensemble import Ensemble
from sapwood.terminal import printable, progress_line

if TYPE_CHECKING:
    from sapwood.gui.widgets.drawing.picture import Picture
    from sapwood.model.tables.table import Table


def load_model(arguments: Namespace) -> Model:
    output = getattr(arguments, "output", None) or getattr(arguments, "screenshot", None)
    if output:  # before loading, which a table to grow from does not get past
        protect(
            output, arguments.file, getattr(arguments, "data", None), getattr(arguments, "training", None)
        )
    with progress_line("Opening") as progress:
        model = loading.load(arguments.file, progress, part=arguments.part)
    if output:
        model.protect_inputs(output)
    if getattr(arguments, "transformed", False):
        model = model.with_transformed_rows()
    if getattr(arguments, "classes", None):
        model = model.with_classes(arguments.classes)
    return with_training(with_columns(model, arguments), arguments)


def with_columns(model: Model, arguments: Namespace) -> Model:
    pairs = getattr(arguments, "column_pairs", None)
    return model.with_columns(dict(pairs)) if pairs else model


def with_training(model: Model, arguments: Namespace) -> Model:
    if not getattr(arguments, "training", None):
        return model
    return model.attach(
        table_at(arguments.training, arguments, model.ensemble), arguments.target, training=True
    )


def with_further_tables(model: Model, arguments: Namespace) -> Model:
    """With those of --attach. One that lacks the target's column has no target."""
    targets = [arguments.target] if isinstance(arguments.target, str) else arguments.target
    for each in arguments.attach:
        name, _, path = each.partition("=")
        if not (name.strip() and path):
            raise SapwoodError("--attach takes NAME=TABLE, such as --attach june=june.csv.")
        if output := getattr(arguments, "output", None) or getattr(arguments, "screenshot", None):
            protect(output, path)
        table = table_at(Path(path), arguments, model.ensemble)
        has_target = bool(targets) and has_target_columns(table, targets)
        model = model.attach(table, targets if has_target else None, name=name)
    return model


def reading_of(arguments: Namespace, known: Reading = Reading()) -> Reading:
    """What is known of how to read a table, with the options that were given."""
    given = {
        "decimal": arguments.decimal or None,
        "day_first": None if arguments.dates is None else arguments.dates == "day-first",
        "sheet": arguments.sheet or None,
        "encoding": arguments.encoding,
        "separator": arguments.separator,
        "header": arguments.header,
        "missing": arguments.missing,
        "totals": None if arguments.totals is None else arguments.totals == "yes",
    }
    return replace(known, **{name: value for name, value in given.items() if value is not None})


def table_of(arguments: Namespace, ensemble: Ensemble) -> "Table | None":
    return None if arguments.data is None else table_at(arguments.data, arguments, ensemble)


def table_at(path: Path, arguments: Namespace, ensemble: Ensemble) -> "Table":
    from sapwood.model.tables.files import read_table, reading_for

    with progress_line("Reading") as progress:
        return read_table(
            path,
            reading_of(arguments, reading_for(path, ensemble.attachment)),
            progress,
        )


def suffix_of(arguments: Namespace) -> str:
    return str(arguments.output.suffix).lower().lstrip(".")


def export_picture(picture: "Picture", arguments: Namespace) -> None:
    from sapwood.gui.widgets.drawing.output import picture_bytes
    from sapwood.gui.widgets.drawing.theme import DARK, LIGHT

    picture = picture.worded(arguments.title, arguments.caption)
    write_file(
        arguments.output,
        picture_bytes(picture, suffix_of(arguments), DARK if arguments.dark else LIGHT, arguments.width),
    )


def measuring(arguments: Namespace) -> dict[str, Any]:
    return {
        "weight": arguments.weight or None,
        "repeats": arguments.repeats,
        "seed": arguments.seed,
        "metric": arguments.metric,
    }


def tree_of(arguments: Namespace, model: Model) -> int:
    count = len(model.ensemble.trees)
    if not 1 <= arguments.tree <= count:
        raise SapwoodError(f"There is no tree {arguments.tree}. The trees are numbered 1 to {count}.")
    return int(arguments.tree) - 1


def print_cautions(notes: Iterable[str]) -> None:
    """For output that has no room for notes."""
    for caution in cautions(notes):
        print(printable(caution), file=sys.stderr)

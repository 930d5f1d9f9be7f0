"""The ways in: a file, a fitted object or a table becomes a `Model`."""

import json
import operator
import os
import re
from collections.abc import Callable, Collection
from dataclasses import replace
from numbers import Real
from pathlib import Path
from typing import TYPE_CHECKING

import msgspec
import numpy as np

from sapwood.model.analyses.scores import scores_in_words
from sapwood.model.common.errors import SapwoodError, quoted
from sapwood.model.common.files import read_file
from sapwood.model.common.labels import label_of
from sapwood.model.common.progress import Progress, part, silent
from sapwood.model.formats.document import parse_document
from sapwood.model.formats.document.conversion import attachment_from, data_record
from sapwood.model.formats.document.paths import resolved_in
from sapwood.model.formats.document.records import DataRecord
from sapwood.model.formats.recognise import read_model_file, read_model_object
from sapwood.model.model import Model
from sapwood.model.tables.inputs import as_table, match_names
from sapwood.model.training.fitting import train
from sapwood.model.tree.attachment import Attachment, ModelKind, Reading, Recipe

if TYPE_CHECKING:
    from sapwood.model.tables.table import Table


def load(source: object, progress: Progress = silent) -> Model:
    """Open a document or a saved model by its path, or take a fitted estimator or booster.

    No code from a file is ever run, and the library that made it need not be installed.
    """
    if isinstance(source, Model):
        return source
    if not isinstance(source, str | os.PathLike):
        ensemble = read_model_object(source, progress)
        return Model(replace(ensemble, title=type(source).__name__))
    path = Path(source).expanduser()
    data = read_file(path)
    try:
        if _is_document(data, path):
            return Model(resolved_in(parse_document(data, progress), path.resolve().parent), path.resolve())
        return Model(
            replace(read_model_file(data, progress), title=label_of(path.name)), None, path.resolve()
        )
    except SapwoodError as error:
        raise type(error)(f"{path.name}: {error}") from error


def _is_document(data: bytes, path: Path) -> bool:
    """By content. The suffix only decides whose error message a broken text gets."""
    ends = (data[:4096] + data[-4096:]).decode(json.detect_encoding(data), errors="replace")
    if re.match(r'\s*\{\s*"(learner|features_info|Config)"|\{[LlIUi]', ends):
        return False
    if re.match(r"\s*\{", ends) and re.search(
        r"""["“']?sapwood["”']?\s*:|"nodes"\s*:""", ends, re.IGNORECASE
    ):
        return True
    return path.suffix.lower() == ".sapwood" and re.match(r"\s*[{\[/#]", ends) is not None


def _table_to_fit(source: object, reading: Reading) -> "Table":
    from sapwood.model.tables.files import read_table

    if isinstance(source, str | os.PathLike):
        return read_table(Path(source).expanduser(), reading)
    table = as_table(source)
    if isinstance(table, np.ndarray):
        raise SapwoodError("An array has no column names. Give a data frame or the path of a table.")
    return table.identified().read_as(reading)


def fit(
    table: object,
    target: str,
    kind: ModelKind = "tree",
    *,
    seed: int = 0,
    heldout: object = 0.25,
    weight: str = "",
    leave_out: Collection[str] = (),
    trees: int = 0,
    depth: int = 0,
    leaf_rows: int = 0,
    reading: Reading = Reading(),
    progress: Progress = silent,
    report: Callable[[str], object] = str,
) -> Model:
    """Train a model on a table or a data frame. `heldout` is a share of its rows, or another table.

    `report` is told what the user should know about the table, and the scores.
    """
    # polars, which these load, is not needed until there is a table.
    from sapwood.model.training.starting import looks_like_identifier, remark_on, start_tree

    if not isinstance(target, str) or not isinstance(weight, str):
        raise SapwoodError("The target and the weight are given by name. Make them columns of the table.")
    leave_out = [leave_out] if isinstance(leave_out, str) else leave_out
    main = _table_to_fit(table, reading)
    share, other = (
        (float(heldout), None) if isinstance(heldout, Real) else (0, _table_to_fit(heldout, reading))
    )
    if not 0 <= share < 1:
        raise SapwoodError(f"The held-out share is {share:.0%}. It must be from 0% to under 100%.")
    attachment = Attachment(
        (target,),
        main.source,
        other.source if other else None,
        share,
        seed,
        weight,
        reading,
        Recipe(kind, trees, depth, leaf_rows),
    )
    try:
        attachment = attachment_from(
            msgspec.convert(msgspec.to_builtins(data_record(attachment), enc_hook=operator.index), DataRecord)
        )
    except msgspec.ValidationError as error:
        raise SapwoodError(f"A setting is out of range: {error}.") from error
    tables = {each.source.digest: each for each in (main, other) if each}
    # A label that few rows share tells nothing about new rows, and would crowd out every real driver.
    decided = set(match_names([target, weight, *reading.kinds, *leave_out], main.columns).values())
    texts = [
        name
        for name, column in main.columns.items()
        if name not in decided and column.kind == "category" and looks_like_identifier(column)
    ]
    if texts:
        report(f"Left out as likely identifiers: {quoted(texts)}. To keep one, give it the type category.")
    start, dataset = start_tree(tables, attachment, [*leave_out, *texts], part(progress, 0, 0.1))
    assert dataset.training and attachment.recipe
    remarks = {name: remark_on(main.columns[name]) for name in start.input_names}
    for note in (*dataset.notes, *(f"“{name}”: {remark}." for name, remark in remarks.items() if remark)):
        report(note)
    trained = train(start, dataset.training, attachment.recipe, seed, part(progress, 0.1, 1))
    report(scores_in_words(trained, dataset.training, dataset.heldout))
    return Model(trained)

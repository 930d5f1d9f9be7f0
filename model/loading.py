"""The ways in: a file, a fitted object or a table becomes a `Model`."""

import json
import os
import re
from collections.abc import Callable, Collection
from dataclasses import replace
from numbers import Integral, Real
from pathlib import Path
from typing import TYPE_CHECKING, get_args

import numpy as np

from sapwood.model.common.errors import SapwoodError, located, quoted, refuse_if
from sapwood.model.common.files import digest_of, read_file
from sapwood.model.common.forking import require_table_threads
from sapwood.model.common.labels import label_of
from sapwood.model.common.notices import IdentifiersLeftOut
from sapwood.model.common.progress import Progress, silent
from sapwood.model.common.progress import part as stage
from sapwood.model.compute.criteria import criterion_named, why_not_criterion
from sapwood.model.formats.document import parse_document
from sapwood.model.formats.document.paths import resolved_in
from sapwood.model.formats.graphs import is_graph, read_graph
from sapwood.model.formats.mlflow import is_mlflow, read_mlflow
from sapwood.model.formats.naming import with_names
from sapwood.model.formats.parts import require_no_part
from sapwood.model.formats.recognise import read_model_file, read_model_object
from sapwood.model.model import Model
from sapwood.model.tables.containers import as_table
from sapwood.model.training.fitting import train
from sapwood.model.training.search import SMALL_TABLE
from sapwood.model.tree.attachment import Attachment, Branches, ModelKind, Reading, Recipe
from sapwood.model.tree.ensemble import CriterionName, Ensemble
from sapwood.model.tree.settings import GrowingLimits, Settings
from sapwood.resources import example_path

if TYPE_CHECKING:
    from sapwood.model.tables.table import Table

_HELD_OUT_SHARE = 0.25
_MOST_SAVED_LEAF_ROWS = 10**7


def default_share(rows: int) -> float:
    """How much of a table is held out, unless the user says."""
    return 0.0 if rows <= SMALL_TABLE else _HELD_OUT_SHARE


def load(source: object, progress: Progress = silent, *, part: str | int | None = None) -> Model:
    """Open a document or a saved model, or take a fitted one.

    No code from a file is ever run, and the library that made it need not be installed.

    Parameters
    ----------
    source : path or object
        A file, an MLflow model folder, a fitted estimator or booster, or a `networkx.DiGraph` with
        `feature` on its splits and `counts` on its leaves.
    progress : callable, optional
        Receives numbers from 0 to 1.
    part : str or int, optional
        Which model to open, where the source holds several. `PartNeeded` lists their names.

    Returns
    -------
    Model

    Raises
    ------
    PartNeeded
        If the source cannot be opened whole, and `part` names none of its models.
    SapwoodError
        If the source cannot be read exactly. The message names the cause.
    """
    part_name = None if part is None else str(part)
    if isinstance(source, Model) or is_graph(source):
        require_no_part(part_name)
    if isinstance(source, Model):
        return source
    if is_graph(source):
        return Model(read_graph(source))
    if not isinstance(source, str | os.PathLike):
        ensemble = read_model_object(source, progress, part_name)
        return Model(_titled(ensemble, type(source).__name__))
    path = Path(source).expanduser()
    if is_mlflow(path):
        with located(path.name):
            packaged = read_mlflow(path)
            ensemble = read_model_file(read_file(packaged.file), progress, part_name)
            ensemble = with_names(ensemble, packaged.names)
        return Model(_titled(ensemble, label_of(packaged.folder.name)), None, packaged.file)
    data = read_file(path)
    with located(path.name):
        if _is_document(data, path):
            require_no_part(part_name)
            ensemble = resolved_in(parse_document(data, progress), path.resolve().parent)
            return Model(ensemble, path.resolve(), file_digest=digest_of(data))
        return Model(
            _titled(read_model_file(data, progress, part_name), label_of(path.name)), None, path.resolve()
        )


def _titled(ensemble: Ensemble, source: str) -> Ensemble:
    name = ensemble.origin.part if ensemble.origin else ""
    return replace(ensemble, title=f"Part “{name}” of {source}" if name else source)


def opening_example() -> Model:
    """What the first window shows, read without networkx, whose import would double the wait for it."""
    return Model(parse_document(read_file(example_path("two-levels")), as_graphs=False))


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

    require_table_threads()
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
    criterion: CriterionName | None = None,
    branches: Branches = "two",
    heldout: object = None,
    weight: str = "",
    leave_out: Collection[str] = (),
    keep: Collection[str] = (),
    trees: int = 0,
    depth: int = 0,
    leaf_rows: int = 0,
    reading: Reading = Reading(),
    grown: bool = True,
    prune: bool = False,
    progress: Progress = silent,
    report: Callable[[str], object] | None = None,
) -> Model:
    """Train a model on a table.

    Parameters
    ----------
    table : path or data frame
    target : str
        The column to predict.
    kind : {"tree", "forest", "boosting"}
    seed : int
        For the held-out rows and the training.
    criterion : {"gini", "entropy", "gain_ratio", "error"}, optional
        What chooses the splits for classes; by default Gini. A forest takes the first two.
        A numeric target goes by variance.
    branches : {"two", "many"}
        With "many", one tree gives each category a branch, and missing values theirs.
    heldout : float, path or data frame, optional
        The share of the rows that is kept out of training, or a table of other rows.
        By default a quarter, and nothing of a table of up to 50 rows.
    weight : str
        The column that holds each row's weight.
    leave_out : collection of str
        Columns not to split on. Likely identifiers are left out too.
    keep : collection of str
        Columns to split on even if they look like identifiers.
    trees, depth, leaf_rows : int
        How many trees, their most levels, and the fewest rows in a leaf. 0 takes the kind's default.
    reading : Reading
        Settles cells that could be read in more than one way.
    grown : bool
        False gives a tree of one leaf, to be split by hand.
    prune : bool
        Prune one tree to the size that cross-validation on its training rows finds best.
    report : callable, optional
        Receives each thing to know about the table, and last the scores.

    Returns
    -------
    Model
        With its rows attached.

    Examples
    --------
    >>> import polars as pl
    >>> import sapwood
    >>> rows = pl.DataFrame({"age": [20, 30, 40, 50], "buys": ["no", "no", "yes", "yes"]})
    >>> print(sapwood.fit(rows, "buys", heldout=0).rules().rule(0))
    age ≤ 35
    """
    # polars, which this loads, is not needed until there is a table.
    from sapwood.model.training.starting import likely_identifiers, remarks_on_columns, start_tree

    if not isinstance(target, str) or not isinstance(weight, str):
        raise SapwoodError("The target and the weight are given by name. Make them columns of the table.")
    recipe = _checked_recipe(kind, trees, depth, leaf_rows, branches)
    _check_criterion(kind, criterion)
    if prune and (kind != "tree" or not grown):
        raise SapwoodError("Only a single, grown tree can be pruned to its best size.")
    if not grown and recipe != Recipe(branches=branches):
        raise SapwoodError("A tree that is not grown takes no kind, depth or leaf size.")
    main = _table_to_fit(table, reading)
    if heldout is None:
        heldout = default_share(len(main))
    other = None if isinstance(heldout, Real) else _table_to_fit(heldout, reading)
    share = float(heldout) if isinstance(heldout, Real) else 0.0
    if not 0 <= share < 1:
        raise SapwoodError(f"The held-out share is {share:.0%}. It must be from 0% to under 100%.")
    attachment = Attachment(
        targets=(target,),
        training=main.source,
        heldout=other.source if other else None,
        share=share,
        seed=_whole_number("seed", seed, 2**32 - 1),
        weight=weight,
        reading=reading,
        recipe=recipe,
    )
    left_out = _names(leave_out)
    identifiers = likely_identifiers(main, [target, weight, *reading.kinds, *left_out, *_names(keep)])
    tables = {each.source.digest: each for each in (main, other) if each}
    prepared_at = 0.1 if grown else 1
    grown_at = 0.3 if prune else 1
    ensemble, dataset = start_tree(
        tables, attachment, [*left_out, *identifiers], stage(progress, 0, prepared_at)
    )
    assert dataset.training
    if criterion:
        refuse_if(why_not_criterion(ensemble, criterion))
    limits = GrowingLimits(branches=branches)
    if len(main) <= SMALL_TABLE:  # a textbook's tree is grown to its end
        limits = replace(limits, levels=SMALL_TABLE)
    if kind == "tree" and (grown or len(main) <= SMALL_TABLE):
        limits = replace(limits, leaf_rows=min(recipe.leaf_rows or 1, _MOST_SAVED_LEAF_ROWS))
    ensemble = replace(ensemble, criterion=criterion or ensemble.criterion, settings=Settings(growing=limits))
    if grown:
        ensemble = train(
            ensemble, dataset.training, recipe, attachment.seed, stage(progress, prepared_at, grown_at)
        )
    model = Model(ensemble, dataset=dataset)
    if prune:
        model = model.pruned(stage(progress, grown_at, 1))
    if report:
        if identifiers:
            report(IdentifiersLeftOut(f"Left out as likely identifiers: {quoted(identifiers)}.", identifiers))
        for note in (*dataset.notes, *remarks_on_columns(main, ensemble.input_names)):
            report(note)
        report(" · ".join(map(str, model.headlines())))
    return model


def _names(given: Collection[str]) -> list[str]:
    return [given] if isinstance(given, str) else list(given)


def _whole_number(name: str, value: object, most: int) -> int:
    if not isinstance(value, Integral) or not 0 <= int(value) <= most:
        raise SapwoodError(f"“{name}” must be a whole number from 0 to {most:,}.")
    return int(value)


def _check_criterion(kind: ModelKind, criterion: CriterionName | None) -> None:
    if criterion is None:
        return
    title = criterion_named(criterion).title
    if kind == "boosting":
        raise SapwoodError("Boosting chooses its splits by its own gain, and takes no criterion.")
    if kind == "forest" and criterion in ("gain_ratio", "error"):
        raise SapwoodError(f"{title} grows one tree only. For a forest, use gini or entropy.")


def _checked_recipe(kind: ModelKind, trees: int, depth: int, leaf_rows: int, branches: Branches) -> Recipe:
    if branches not in get_args(Branches):
        raise SapwoodError(f"“branches” is “{branches}”. It must be two or many.")
    if branches == "many" and kind != "tree":
        raise SapwoodError("Only one tree can have many branches. Forests and boosters split two ways.")
    if kind not in get_args(ModelKind):
        raise SapwoodError(
            f"There is no kind of model “{kind}”. Use one of {', '.join(get_args(ModelKind))}."
        )
    if kind == "tree" and trees > 1:
        raise SapwoodError("A number of trees needs the kind forest or boosting.")
    return Recipe(
        kind,
        _whole_number("trees", trees, 100_000),
        _whole_number("depth", depth, 100_000),
        _whole_number("leaf_rows", leaf_rows, 2**31),
        branches,
    )

"""Which reader a file or an object needs, told from its content."""

from dataclasses import replace

import numpy as np

from sapwood.model.common.errors import NotAModel, SapwoodError
from sapwood.model.common.progress import Progress, part
from sapwood.model.formats import parts
from sapwood.model.formats.catboost.reader import CatBoostReader
from sapwood.model.formats.containers import pickles, skops
from sapwood.model.formats.containers.records import Record, view
from sapwood.model.formats.lightgbm.reader import LightGBMReader
from sapwood.model.formats.reader import Content, Reader
from sapwood.model.formats.sklearn.missing import inputs_with_missing
from sapwood.model.formats.sklearn.outcome_wrappers import UnknownOutcome, with_outcome
from sapwood.model.formats.sklearn.pipelines import behind_steps
from sapwood.model.formats.sklearn.reader import ScikitLearnReader
from sapwood.model.formats.sklearn.wrappers import Held, Search
from sapwood.model.formats.xgboost.reader import XGBoostReader
from sapwood.model.tree.ensemble import Ensemble
from sapwood.model.tree.validation import validate

READERS: tuple[Reader, ...] = (ScikitLearnReader(), XGBoostReader(), LightGBMReader(), CatBoostReader())


def read_model_file(data: bytes, progress: Progress, part_name: str | None = None) -> Ensemble:
    parsing, building = part(progress, 0, 0.5), part(progress, 0.5, 1)
    data = pickles.unpack(data, parsing)
    if pickles.is_pickle(data):
        return read_model_object(pickles.read_pickle(data, parsing), building, part_name)
    if skops.is_zip(data):
        return read_model_object(skops.read_skops(data, parsing), building, part_name)
    content = Content(data, progress)
    for reader in READERS:
        if reader.recognises_file(content):
            parts.require_no_part(part_name)
            with np.errstate(all="ignore"):  # validation refuses what is not finite
                return validate(reader.read_file(content, building))
    if content.members.state is not None:
        raise SapwoodError('This JSON holds no model. A Sapwood document starts with {"sapwood": 1, ...}.')
    *others, last = (reader.files for reader in READERS)
    raise NotAModel(
        f"This is not a Sapwood document or a saved model. Sapwood opens {', '.join(others)} and {last}."
    )


def read_model_object(source: object, progress: Progress, part_name: str | None = None) -> Ensemble:
    """From a live object, or from the records that a file describes."""
    with np.errstate(all="ignore"):
        ensemble = validate(_read_object(source, progress, part_name))
    if ensemble.origin and ensemble.origin.library == "scikit-learn":
        return replace(ensemble, had_missing=ensemble.had_missing | inputs_with_missing(ensemble))
    return ensemble


def _reader_of(record: Record) -> Reader | None:
    return next((reader for reader in READERS if reader.recognises_object(record)), None)


def _read_object(source: object, progress: Progress, part_name: str | None) -> Ensemble:
    search = Search(lambda record: _reader_of(record) is not None)
    search.visit(Held(source))
    if not search.found and search.other and not isinstance(source, dict | list | tuple):
        raise SapwoodError(
            f"{search.other} is not a tree model that Sapwood reads. "
            "Give it a decision tree, a forest or a booster; from a wrapper, the one inside."
        )
    if not search.found:
        raise SapwoodError("This holds no tree models. Save one fitted model on its own.")
    held = parts.chosen(search.found, part_name)
    record = view(held.model)
    reader = _reader_of(record)
    assert reader
    ensemble = behind_steps(reader.read_object(record, progress), held.steps)
    try:
        ensemble = with_outcome(ensemble, held)
    except UnknownOutcome as error:
        raise parts.only_inner(held, str(error)) from None
    assert ensemble.origin
    if not held.whole:
        return ensemble
    return replace(ensemble, origin=replace(ensemble.origin, part=held.name, whole=held.whole))

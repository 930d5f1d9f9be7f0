"""Which reader a file or an object needs, told from its content."""

from dataclasses import replace

import numpy as np

from sapwood.model.common import limits
from sapwood.model.common.errors import NotAModel, SapwoodError
from sapwood.model.common.progress import Progress, part
from sapwood.model.formats.catboost.reader import CatBoostReader
from sapwood.model.formats.containers import pickles, skops
from sapwood.model.formats.containers.records import Record, view
from sapwood.model.formats.lightgbm.reader import LightGBMReader
from sapwood.model.formats.reader import Content, Reader
from sapwood.model.formats.sklearn.missing import inputs_with_missing
from sapwood.model.formats.sklearn.reader import ScikitLearnReader
from sapwood.model.formats.xgboost.reader import XGBoostReader
from sapwood.model.tree.ensemble import Ensemble
from sapwood.model.tree.validation import validate

READERS: tuple[Reader, ...] = (ScikitLearnReader(), XGBoostReader(), LightGBMReader(), CatBoostReader())

_MOST_WRAPPERS = 20


def read_model_file(data: bytes, progress: Progress) -> Ensemble:
    parsing, building = part(progress, 0, 0.5), part(progress, 0.5, 1)
    data = pickles.unpack(data, parsing)
    if pickles.is_pickle(data):
        return read_model_object(pickles.read_pickle(data, parsing), building)
    if skops.is_zip(data):
        return read_model_object(skops.read_skops(data, parsing), building)
    content = Content(data, progress)
    for reader in READERS:
        if reader.recognises_file(content):
            with np.errstate(all="ignore"):  # validation refuses what is not finite
                return validate(reader.read_file(content, building))
    if content.members.state is not None:
        raise SapwoodError('This JSON holds no model. A Sapwood document starts with {"sapwood": 1, ...}.')
    *others, last = (reader.files for reader in READERS)
    raise NotAModel(
        f"This is not a Sapwood document or a saved model. Sapwood opens {', '.join(others)} and {last}."
    )


def read_model_object(source: object, progress: Progress) -> Ensemble:
    """From a live object, or from the records that a file describes."""
    with np.errstate(all="ignore"):
        ensemble = validate(_read_object(source, progress, 0))
    if ensemble.origin and ensemble.origin.library == "scikit-learn":
        return replace(ensemble, had_missing=ensemble.had_missing | inputs_with_missing(ensemble))
    return ensemble


def _reader_of(record: Record) -> Reader | None:
    return next((reader for reader in READERS if reader.recognises_object(record)), None)


def _read_object(source: object, progress: Progress, depth: int) -> Ensemble:
    limits.require_within(depth, _MOST_WRAPPERS, "wrappers around the model")
    if isinstance(source, dict):
        source = _only_model(list(source.values()))
    elif isinstance(source, list | tuple):
        source = _only_model(list(source))
    record = view(source)
    reader = _reader_of(record)
    if reader is None:
        raise SapwoodError(
            f"{record.name} is not a tree model that Sapwood reads. "
            "Give it a decision tree, a forest or a booster; from a wrapper, the one inside."
        )
    return reader.read_object(record, progress, lambda inner: _read_object(inner, progress, depth + 1))


def _only_model(bundle: list[object]) -> Record:
    """People often save a model together with its notes."""
    models = [record for record in map(view, bundle) if _reader_of(record)]
    if len(models) != 1:
        raise SapwoodError(f"This holds {len(models) or 'no'} tree models. Save one fitted model on its own.")
    return models[0]

"""Which reader a file or an object needs, told from its content."""

import json
import lzma
import pickle
import re
import struct
import tokenize
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

from sapwood.model.common import limits
from sapwood.model.common.errors import NotAModel, SapwoodError
from sapwood.model.common.progress import Progress, part
from sapwood.model.formats.catboost import reader as catboost
from sapwood.model.formats.containers import pickles
from sapwood.model.formats.containers.records import Record, view
from sapwood.model.formats.containers.skops import read_skops
from sapwood.model.formats.containers.ubjson import is_ubjson, parse_ubjson
from sapwood.model.formats.lightgbm import reader as lightgbm
from sapwood.model.formats.sklearn import estimators as sklearn
from sapwood.model.formats.sklearn.hist import read_hist
from sapwood.model.formats.sklearn.pipelines import behind_steps
from sapwood.model.formats.sklearn.trees import TREES
from sapwood.model.formats.xgboost import reader as xgboost
from sapwood.model.tree.ensemble import Ensemble
from sapwood.model.tree.validation import validate

Reader = Callable[[Record, Progress], Ensemble]

_SKLEARN: dict[str, tuple[Reader, str]] = {
    family + task: entry
    for family, entry in {
        "RandomForest": (sklearn.read_averaged, "estimators_"),
        "ExtraTrees": (sklearn.read_averaged, "estimators_"),
        "Bagging": (sklearn.read_averaged, "estimators_"),
        "GradientBoosting": (sklearn.read_gradient_boosting, "estimators_"),
        "HistGradientBoosting": (read_hist, "_predictors"),
        "AdaBoost": (sklearn.read_adaboost, "estimators_"),
    }.items()
    for task in ("Classifier", "Regressor")
} | dict.fromkeys(TREES, (sklearn.read_averaged, "tree_"))

_DUMP = "a printout that leaves out part of the model"
_REFUSED = {
    r"CBM1": catboost.BINARY,
    r"binf|CONFIG-offset": xgboost.LEGACY,
    r"\s*(strict\s+)?digraph": f"This is a Graphviz drawing, {_DUMP}. Save the model with joblib.dump.",
    r"\s*\|-+ ": f"This is export_text's output, {_DUMP}. Save the model with joblib.dump.",
    r'booster\[0\]|0:\[|\[\s*\{\s*"nodeid"': f'This is an XGBoost dump, {_DUMP}. Call save_model("m.json").',
    r'\{\s*"name":\s*"tree"': f'This is a LightGBM dump, {_DUMP}. Call save_model("model.txt").',
    r'\x04"M\x18': "This joblib file is compressed with LZ4. Save it again with compress=3.",
}
# What a damaged file makes its parser, or the reader that trusts its fields, raise.
_DAMAGE = (
    *(ArithmeticError, AttributeError, EOFError, LookupError, MemoryError, OSError, RuntimeError, TypeError),
    *(
        ValueError,
        SyntaxError,
        tokenize.TokenError,  # from the header of a .npy member
        lzma.LZMAError,
        pickle.UnpicklingError,
        struct.error,
        zipfile.BadZipFile,
        zlib.error,
    ),
)


@contextmanager
def _damage_explained(what: str) -> Iterator[None]:
    try:
        with np.errstate(all="ignore"):
            yield
    except _DAMAGE as error:
        cause = f"it lacks {error}" if isinstance(error, KeyError) else str(error) or "it stops short"
        raise SapwoodError(
            f"{what} is damaged or of a version that Sapwood does not know ({cause[:120]}). "
            "Save it again from its library."
        ) from error


def read_model_file(data: bytes, progress: Progress) -> Ensemble:
    for pattern, advice in _REFUSED.items():
        if re.match(pattern, data[:200].decode("latin1")):
            raise SapwoodError(advice)
    parsing, building = part(progress, 0, 0.5), part(progress, 0.5, 1)
    with _damage_explained("The file"):
        data = pickles.unpack(data, parsing)
        if pickles.is_pickle(data):
            return validate(_from_object(pickles.read_pickle(data, parsing), building))
        if data.startswith(b"PK\x03\x04"):
            return validate(_from_object(read_skops(data, parsing), building))
        if is_ubjson(data):
            return validate(_from_json(parse_ubjson(data, parsing), building))
        text = data.decode(json.detect_encoding(data), errors="replace")
        if lightgbm.is_lightgbm(text):
            return validate(lightgbm.read_lightgbm(text, progress))
        if re.match(r"\s*\{", text):
            return validate(_from_json(_parse_json(text, parsing), building))
    raise NotAModel(
        "This is not a Sapwood document or a saved model. Sapwood opens scikit-learn (joblib, pickle, "
        "skops), XGBoost (JSON, UBJSON), LightGBM (text) and CatBoost (JSON)."
    )


def read_model_object(source: object, progress: Progress) -> Ensemble:
    with _damage_explained("The model"):
        return validate(_from_object(source, progress))


def _parse_json(text: str, progress: Progress) -> Any:
    def breathe(members: dict[str, Any]) -> dict[str, Any]:
        """A call into Python lets other threads run during a long parse, and lets it be cancelled."""
        progress(0)
        return members

    return json.loads(text, object_hook=breathe)


def _from_json(saved: dict[str, Any], progress: Progress) -> Ensemble:
    saved = saved.get("Model", saved)
    if "learner" in saved:
        return xgboost.read_xgboost(saved, progress)
    if "features_info" in saved:
        return catboost.read_catboost(saved, progress)
    raise SapwoodError('This JSON holds no model. A Sapwood document starts with {"sapwood": 1, ...}.')


def _from_object(source: Any, progress: Progress, depth: int = 0) -> Ensemble:
    limits.require_within(depth, 20, "wrappers around the model")
    if isinstance(source, dict | list | tuple):
        return _from_object(_only_model(source), progress, depth + 1)
    record = view(source)
    library = record.kind.module.partition(".")[0]
    if library == "catboost":
        return catboost.read_catboost_object(source, progress)
    if record.name == "Pipeline":
        *front, last = (step for _, step in record["steps"])
        return behind_steps(_from_object(last, progress, depth + 1), front)
    if record.name.endswith("SearchCV"):
        _require_fitted(record, "best_estimator_", "Fit it with refit=True.")
        return _from_object(record["best_estimator_"], progress, depth + 1)
    if library in ("xgboost", "lightgbm"):
        if record.name != "Booster":
            _require_fitted(record, "_Booster")
        read = xgboost.read_xgboost_object if library == "xgboost" else lightgbm.read_lightgbm_object
        return read(record, progress)
    if record.name not in _SKLEARN or library != "sklearn":
        raise SapwoodError(
            f"{record.name[:80]} is not a tree model that Sapwood reads. "
            "Give it a decision tree, a forest or a booster; from a wrapper, the one inside."
        )
    reader, fitted = _SKLEARN[record.name]
    _require_fitted(record, fitted)
    return reader(record, progress)


def _require_fitted(record: Record, attribute: str, remedy: str = "Call fit first.") -> None:
    if attribute not in record:
        raise SapwoodError(f"This {record.name[:80]} is not fitted. {remedy}")


def _only_model(bundle: dict[Any, Any] | list[Any] | tuple[Any, ...]) -> Any:
    """People often save a model together with its notes."""

    def is_model(record: Record) -> bool:
        is_booster = record.kind.module.startswith(("xgboost", "lightgbm", "catboost"))
        return is_booster or record.name in _SKLEARN or record.name.endswith(("Pipeline", "SearchCV"))

    items = list(bundle.values() if isinstance(bundle, dict) else bundle)
    models = [item for item in items if is_model(view(item))]
    if len(models) != 1:
        raise SapwoodError(f"This holds {len(models) or 'no'} tree models. Save one fitted model on its own.")
    return models[0]

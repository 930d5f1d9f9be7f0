"""Damaged files give a sound model or a `SapwoodError`. SAPWOOD_FUZZ sets the number of trials for each."""

import gzip
import json
import os
import pickle
import random
import subprocess
import sys

import numpy as np
import pytest
from sklearn.tree import DecisionTreeClassifier

import sapwood
from helpers.fuzzing import VALUES, check_sound, damaged, refused_or
from helpers.tables import classes_of, numeric
from helpers.trees import CORPUS
from sapwood.model.common import limits
from sapwood.model.common.errors import DamagedFile
from sapwood.model.common.progress import silent
from sapwood.model.formats.containers.pickles import read_pickle, unpack
from sapwood.model.formats.containers.records import Record
from sapwood.model.formats.recognise import read_model_object
from sapwood.resources import example_path

TRIALS = int(os.environ.get("SAPWOOD_FUZZ", 25))
DOCUMENTS = CORPUS.parent / "documents"
SEEDS = [
    example_path("two-levels"),
    *sorted(DOCUMENTS.glob("*/*.sapwood")),
    *sorted(CORPUS.glob("*/model.skops")),
    *sorted(CORPUS.glob("*/model.ubj")),
    *sorted(CORPUS.glob("xgb*/model.bin")),
    *(CORPUS / name / "model.pkl" for name in ("xgb12_wrapper", "lgb20_binary", "sk019_gb_binary")),
    *(CORPUS / name / "model.pkl" for name in ("sk021_hist", "sk021_adaboost", "sk022_pipeline")),
    CORPUS / "lgb21_multiclass" / "model.txt",
    *(
        CORPUS / name / file
        for name in ("cat_combinations_binary", "cat_ctr_kinds", "cat_depthwise_categorical")
        for file in ("model.cbm", "model.json")
    ),
    CORPUS / "cat_ctr_binary" / "model.pkl",
    *(
        min((CORPUS / name).glob("model.*"))
        for name in (
            *("sk_tree_categorical", "sk_pipeline", "sk_hgb_categorical", "sk_gb_multiclass", "sk_adaboost"),
            *("sk_bagging_features", "sk_reg_multioutput", "xgb_wrapper_pickle", "xgb_categorical"),
            *("xgb_multiclass", "lgb_categorical", "lgb_multiclass", "cat_multiclass"),
        )
    ),
]


@pytest.mark.parametrize("seed", SEEDS, ids=lambda path: f"{path.parent.name}/{path.name}")
def test_a_damaged_file_is_refused_or_sound(seed, tmp_path):
    data, path = unpack(seed.read_bytes()), tmp_path / seed.name
    for trial in range(TRIALS):
        path.write_bytes(damaged(data, random.Random(trial)))
        if model := refused_or(lambda: sapwood.load(path)):
            check_sound(model, tmp_path)


@pytest.mark.parametrize(
    ("field", "value", "cause"),
    [
        ("left_child", 0, "reached twice"),
        ("right_child", 1, "reached twice"),
        ("right_child", 99, "does not exist"),
        ("right_child", -1, "does not exist"),
        ("feature", 5, "feature that the model does not have"),
        ("feature", -3, "feature that the model does not have"),
    ],
)
def test_a_bad_index_never_reaches_a_kernel(field, value, cause, tmp_path):
    X, signal = numeric()
    fitted = DecisionTreeClassifier(max_depth=2).fit(X, classes_of(signal))
    fitted.tree_.__getstate__()["nodes"][field][0] = value
    (tmp_path / "model").write_bytes(pickle.dumps(fitted))
    with pytest.raises(sapwood.SapwoodError, match=cause):
        sapwood.load(tmp_path / "model")


def test_unpacking_stops_at_the_limit(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "UNPACKED_BYTES", 2**20)
    (tmp_path / "model").write_bytes(gzip.compress(bytes(2**25), 1))
    with pytest.raises(sapwood.SapwoodError, match="bytes once unpacked"):
        sapwood.load(tmp_path / "model")


DEEP = 200_000
HOSTILE = {
    "nested JSON": b'{"learner":' + b"[" * DEEP,
    "nested document": b'{"sapwood": 1, "title":' + b"[" * DEEP + b"]" * DEEP + b"}",
    "nested UBJSON": b"{i\x01a" + b"[" * DEEP,
    "UBJSON that claims a huge array": b"{i\x01a[$D#L" + (2**60).to_bytes(8),
    "UBJSON that claims many items": b"{i\x01a[#L" + (2**60).to_bytes(8) + b"Z",
    "nested tuple as a key": b"\x80\x04})" + b"\x85" * DEEP + b"Ns.",
    "tuple that doubles as a key": b"\x80\x04})" + b"2\x86" * 100 + b"Ns.",
    "nested frozenset": b"\x80\x04" + b"(" * DEEP + b"\x91" * DEEP + b".",
    "nested list": b"\x80\x04" + b"]" * DEEP + b"a" * (DEEP - 1) + b".",
    "pickle that claims huge bytes": b"\x80\x05\x96" + (2**60).to_bytes(8, "little"),
    "pickle that claims a huge frame": b"\x80\x05\x95" + (2**60).to_bytes(8, "little") + b"N.",
    "LightGBM with a billion outputs": b"tree\nversion=v4\nnum_tree_per_iteration=1000000000\nend of trees",
}


@pytest.mark.skipif(sys.platform != "linux", reason="caps a process's memory as Linux does")
def test_hostile_files_are_refused_under_caps_on_time_and_memory(tmp_path):
    for name, data in HOSTILE.items():
        (tmp_path / name).write_bytes(data)
    script = """
import resource, sys, sapwood
resource.setrlimit(resource.RLIMIT_DATA, (2**31, 2**31))
resource.setrlimit(resource.RLIMIT_CPU, (60, 60))
for name in sys.argv[1:]:
    try:
        sapwood.load(name)
    except sapwood.SapwoodError:
        print(name, flush=True)
"""
    done = subprocess.run(
        [sys.executable, "-c", script, *HOSTILE], cwd=tmp_path, capture_output=True, text=True
    )
    assert done.stdout.splitlines() == list(HOSTILE), done.stderr


def test_a_damaged_file_says_what_is_wrong(tmp_path):
    saved = json.loads((CORPUS / "xgb_dart" / "model.json").read_text())
    del saved["learner"]["objective"]["name"]
    (tmp_path / "model.json").write_text(json.dumps(saved))
    with pytest.raises(DamagedFile, match="“objective” lacks “name”"):
        sapwood.load(tmp_path / "model.json")


@pytest.mark.parametrize("bug", [AttributeError, KeyError, TypeError])
@pytest.mark.parametrize("place", ["containers.pickles.build_array", "sklearn.estimators.collect"])
def test_a_readers_own_bug_is_not_blamed_on_the_file(place, bug, monkeypatch):
    def broken(*arguments):
        raise bug

    monkeypatch.setattr(f"sapwood.model.formats.{place}", broken)
    with pytest.raises(bug):
        sapwood.load(CORPUS / "sk12_forest" / "model.joblib")


def objects_within(root):
    found, waiting = [], [root]
    while waiting:
        value = waiting.pop()
        holder = value.state if isinstance(value, Record) else value
        if isinstance(holder, dict):
            found += [(holder, key) for key in holder]
            waiting += holder.values()
        elif isinstance(holder, list) or (isinstance(holder, np.ndarray) and holder.dtype == object):
            holder = holder.reshape(-1) if isinstance(holder, np.ndarray) else holder
            found += [(holder, position) for position in range(min(2, len(holder)))]
            waiting += list(holder[:2])
        elif isinstance(holder, tuple):
            waiting += holder
    return found


ARRAYS = [np.zeros(0), np.array(1), np.arange(3), np.ones((2, 2)), np.array(["a"]), np.array([None, 1])]


@pytest.mark.parametrize(
    "seed", [path for path in SEEDS if path.suffix in (".joblib", ".pkl")], ids=lambda path: path.parent.name
)
def test_an_object_with_a_wrong_attribute_is_refused_or_sound(seed, tmp_path):
    """Changed bytes seldom get past the unpickler, so these changes are made behind it."""
    recorded = read_pickle(unpack(seed.read_bytes()))
    places = objects_within(recorded)
    for trial in range(4 * TRIALS):
        chance = random.Random(trial)
        holder, key = chance.choice(places)
        before = holder[key]
        holder[key] = chance.choice([*VALUES, *ARRAYS])
        ensemble = refused_or(lambda: read_model_object(recorded, silent))
        if ensemble and trial % 4 == 0:
            check_sound(sapwood.Model(ensemble), tmp_path)
        holder[key] = before

"""Damaging a file, and checking that whatever still opens is sound."""

import io
import json
import re
import zipfile

import numpy as np
import pandas as pd

import sapwood
from sapwood.model.analyses.importance.methods import METHODS

NUMBERS = [0, 1, 2, -1, -2, 7, 255, 2**31 - 1, 2**31, 2**63, 10**30, 0.5, 1e-320, 1e308, -1e308]
VALUES = [
    *NUMBERS,
    None,
    True,
    "",
    "x",
    "\ud800",
    "1",
    "nan",
    [],
    {},
    [[]],
    [1],
    [0, 0],
    ["a", "a"],
    {"a": 1},
]


def with_changed_bytes(data, chance):
    data = bytearray(data)
    for _ in range(chance.choice([1, 1, 2, 6])):
        at, size = chance.randrange(len(data)), chance.choice([1, 1, 1, 4, 8, 60])
        source = chance.randrange(len(data))
        data[at : at + size] = chance.choice(
            [chance.randbytes(size), b"\xff" * size, bytes(size), data[source : source + size], b""]
        )
    return bytes(data)


def with_changed_word(data, chance):
    start, stop = chance.choice([found.span() for found in re.finditer(rb"-?\d[\d.e+-]*", data)])
    return data[:start] + str(chance.choice([*NUMBERS, "nan", "inf", ""])).encode() + data[stop:]


def with_changed_value(data, chance):
    holder = whole = json.loads(data)
    while True:
        key = chance.choice(list(holder) if isinstance(holder, dict) else range(len(holder)))
        if not holder[key] or not isinstance(holder[key], dict | list) or chance.random() < 0.12:
            break
        holder = holder[key]
    if chance.random() < 0.2:
        del holder[key]
    else:
        holder[key] = chance.choice(VALUES)
    return json.dumps(whole).encode()


def damaged(data, chance):
    if data.startswith(b"PK") and chance.random() < 0.9:
        result = io.BytesIO()
        with zipfile.ZipFile(io.BytesIO(data)) as before, zipfile.ZipFile(result, "w") as after:
            victim = chance.choice(["schema.json", chance.choice(before.namelist())])
            for name in before.namelist():
                after.writestr(
                    name, damaged(before.read(name), chance) if name == victim else before.read(name)
                )
        return result.getvalue()
    ways = [with_changed_bytes]
    if re.match(rb'\{\s*"|tree\n', data):
        ways += [with_changed_word, with_changed_value if data.startswith(b"{") else with_changed_word] * 2
    return chance.choice(ways)(data, chance)


def refused_or(compute):
    try:
        return compute()
    except sapwood.SapwoodError:
        return None


def check_sound(model, folder):
    for method in METHODS:
        if result := refused_or(lambda method=method: model.importance(method)):
            assert np.isfinite(result.values).all(), method
    rows = np.random.default_rng(0).integers(0, 3, (9, len(model.input_names))).astype(float)
    features = {feature.input_name: feature for feature in model.ensemble.column_features}
    rows = {
        name: [features[name].labels[0]] * 9 if name in features and features[name].labels else column
        for name, column in zip(model.input_names, rows.T, strict=True)
    }
    rows = pd.DataFrame(rows)
    raw, shap = refused_or(lambda: model.predict_raw(rows)), refused_or(lambda: model.shap(rows))
    if shap and raw is not None:  # an unknown objective has SHAP values but no prediction
        scale = max(np.abs(tree.predictions).max() for tree in model.ensemble.trees) + np.abs(raw).max()
        np.testing.assert_allclose(shap.base + shap.values.sum(axis=1), raw, atol=1e-9 * scale + 1e-300)
    model.save(folder / "saved.sapwood")
    assert sapwood.load(folder / "saved.sapwood").ensemble.node_count == model.ensemble.node_count

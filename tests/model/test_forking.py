import os
import subprocess
import sys

import pytest

SCRIPT = """
import multiprocessing, pandas as pd, sapwood
from sapwood.resources import SAMPLES_FOLDER

path = SAMPLES_FOLDER / "houses.csv"
frame = pd.read_csv(path)
model = sapwood.fit(path, "price", depth=2)
plain = sapwood.Model(model.ensemble)
calls = [
    lambda: sapwood.fit(path, "price"),
    lambda: model.predict_raw(path),
    lambda: model.predict_raw(frame),
    lambda: model.importance("permutation"),
    lambda: model.importance().to_frame(),
    lambda: plain.importance().raw,
]

def attempt(position):
    try:
        calls[position]()
    except sapwood.SapwoodError as error:
        return "refused" if "spawn" in str(error) else str(error)
    return "worked"

with multiprocessing.get_context("fork").Pool(1) as pool:
    print(*pool.map_async(attempt, range(len(calls))).get(20))
"""


@pytest.mark.skipif(not hasattr(os, "fork"), reason="This system does not fork.")
def test_a_forked_worker_works_or_is_told_to_spawn():
    done = subprocess.run([sys.executable, "-c", SCRIPT], capture_output=True, text=True, timeout=200)
    assert done.stdout.split() == 5 * ["refused"] + ["worked"], done.stderr

import os
import subprocess
import sys

import pytest

MODULE = """
from sapwood.model.compute.kernels.compiling import kernel

@kernel
def double(x):
    return 2 * x
"""
REPORT = "from doubling import double; print(double(21), sum(double.stats.cache_hits.values()))"


@pytest.fixture
def run(tmp_path):
    """Gives the kernel's answer, and how often the cache served it."""
    (tmp_path / "doubling.py").write_text(MODULE)
    environment = {**os.environ, "NUMBA_CACHE_DIR": "", "SAPWOOD_HOME": str(tmp_path / "home")}

    def in_a_new_process(before="pass"):
        command = [sys.executable, "-c", f"{before}\n{REPORT}"]
        done = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True)
        assert (done.returncode, done.stderr) == (0, "")
        return done.stdout.split()

    return in_a_new_process


def test_a_damaged_cache_is_passed_over_and_healed(run, tmp_path):
    assert run() == ["42", "0"]
    (index,) = tmp_path.rglob("*.nbi")
    index.write_bytes(b"")
    assert run() == ["42", "0"]
    (code,) = tmp_path.rglob("*.nbc")
    data = code.read_bytes()
    code.write_bytes(data[:200] + bytes(400) + data[600:])  # still a valid pickle
    assert run() == ["42", "0"]
    assert run() == ["42", "1"]


@pytest.mark.parametrize("call", ["os.replace", "os.makedirs"])
def test_a_cache_that_cannot_be_written_is_done_without(run, call):
    refuse = f"import os, numba\ndef refuse(*_, **__): raise OSError(28, 'Full')\n{call} = refuse"
    assert run(refuse) == ["42", "0"]

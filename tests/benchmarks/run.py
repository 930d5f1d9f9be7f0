"""Time Sapwood beside its peers, and print the tables of docs/performance.md.

    uv run --python 3.12 --group peers tests/benchmarks/run.py [WORD ...]

Only jobs whose names hold one of the words are run. Each contender has a process of its own.
"""

import os
import pickle
import subprocess
import sys
import tempfile

import numpy as np

import alone
import versus
import workloads
from sapwood.warming import warm_kernels

_ONE = "--one"


def in_own_process(*names):
    result = workloads.folder() / "result.pickle"
    done = subprocess.run([sys.executable, __file__, _ONE, *names], capture_output=True, text=True)
    if done.returncode:
        sys.exit(f"{names} failed:\n{done.stderr}")
    return pickle.loads(result.read_bytes())


def run_one(job, contender=None):
    result = versus.JOBS[job][0][contender]() if contender else alone.JOBS[job]()
    (workloads.folder() / "result.pickle").write_bytes(pickle.dumps(result))
    os._exit(0)  # open windows would ask about their unsaved edits


def duration(seconds):
    return f"{seconds:.2f} s" if seconds >= 1 else f"{seconds * 1000:.{0 if seconds >= 0.01 else 1}f} ms"


def cell(result):
    extras = [f"{result['megabytes']:.0f} MB"] if "megabytes" in result else []
    extras += [f"{duration(result['cpu'])} of CPU"] if "cpu" in result else []
    extras += [result["note"]] if "note" in result else []
    return duration(result["seconds"]) + (f" ({', '.join(extras)})" if extras else "")


def main(words):
    def chosen(jobs):
        return [name for name in jobs if not words or any(word.lower() in name.lower() for word in words)]

    for model in (
        each for each in vars(workloads).values() if hasattr(each, "load") and hasattr(each, "__wrapped__")
    ):
        model()
    if warming := warm_kernels():  # or each window would start it
        warming.wait()
    print("| Job | Sapwood | Peers | Ratio to the fastest | Goal |\n|---|---|---|---|---|")
    for job in chosen(versus.JOBS):
        contenders, goal, tolerance = versus.JOBS[job]
        peers = {name: in_own_process(job, name) for name in contenders}
        ours = peers.pop("Sapwood")
        for name, result in peers.items() if tolerance is not None else ():
            np.testing.assert_allclose(
                ours["answer"], result["answer"], rtol=0, atol=tolerance, err_msg=f"{job}: {name}"
            )
        ratio = min(result["seconds"] for result in peers.values()) / ours["seconds"]
        theirs = "; ".join(f"{name} {cell(result)}" for name, result in peers.items())
        verdict = ", missed" if ratio < goal else ""
        print(f"| {job} | {cell(ours)} | {theirs} | {ratio:.1f}× | {goal}×{verdict} |", flush=True)
    print("\n| Job | Time (peak memory) | Longest stall |\n|---|---|---|")
    for job in chosen(alone.JOBS):
        result = in_own_process(job)
        print(
            f"| {job} | {cell(result)} | {duration(result['stall']) if 'stall' in result else ''} |",
            flush=True,
        )


if __name__ == "__main__":
    if sys.argv[1:2] == [_ONE]:
        run_one(*sys.argv[2:])
    with tempfile.TemporaryDirectory() as scratch:
        os.environ.setdefault("SAPWOOD_BENCHMARK_FOLDER", scratch)
        os.environ.setdefault("SAPWOOD_HOME", scratch)
        os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # an installed program is compiled
        main(sys.argv[1:])

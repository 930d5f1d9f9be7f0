"""`Live` only ever holds the result of the inputs that were last asked about."""

import threading

import pytest

from sapwood.gui.state.live import Live
from sapwood.model.common.errors import SapwoodError


@pytest.fixture
def arrivals():
    return []


@pytest.fixture
def live(app, arrivals):
    def arrived():
        arrivals.append(live.result)

    live = Live(app.document, app.jobs, "Counting", arrived)
    return live


@pytest.fixture
def gate():
    """Holds work back until it is set."""
    gate = threading.Event()
    yield gate
    gate.set()


def held_back(gate, result):
    def work(progress):
        gate.wait()
        return result

    return work


def test_the_old_result_goes_as_soon_as_the_inputs_change(app, live, gate, arrivals):
    live.get((1,), lambda progress: "first")
    app.settle()
    assert live.result == "first"
    assert live.get((2,), held_back(gate, "second")) is None
    assert live.result is None
    gate.set()
    app.settle()
    assert live.result == arrivals[-1] == "second"


def test_a_slow_result_for_earlier_inputs_never_arrives(app, live, gate, arrivals):
    threads = set(threading.enumerate())
    live.get((1,), held_back(gate, "first"))
    (slow,) = set(threading.enumerate()) - threads
    live.get((2,), lambda progress: "second")
    app.settle()
    gate.set()
    slow.join()
    app.qtbot.wait(40)
    assert live.result == "second"
    assert "first" not in arrivals


def test_a_failure_does_not_bring_the_old_result_back(app, live):
    def refuse(progress):
        raise SapwoodError("No rows.")

    live.get((1,), lambda progress: "first")
    app.settle()
    live.get((2,), refuse)
    app.settle()
    assert (live.result, live.note) == (None, "No rows.")


def test_the_same_inputs_are_worked_out_once(app, live):
    live.get((1,), lambda progress: "first")
    app.settle()
    assert live.get((1,), lambda progress: "again") == "first"


def test_cancelled_work_leaves_no_result(app, live, gate):
    live.get((1,), held_back(gate, "first"))
    app.jobs.cancel_shown()
    gate.set()
    app.settle()
    assert live.is_cancelled
    assert live.result is None

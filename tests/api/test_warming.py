import pytest

import sapwood
from sapwood import warming
from sapwood.resources import example_path


@pytest.fixture
def start():
    """As a new process of Sapwood would."""
    return warming.warm_kernels.__wrapped__


def test_the_process_runs_until_it_has_finished_once(start, monkeypatch, tmp_path):
    (tmp_path / "numpy.py").write_text("raise SystemExit('imported from the working folder')")
    monkeypatch.chdir(tmp_path)
    warming._receipt().unlink(missing_ok=True)
    assert start().wait() == 0
    assert start() is None


def test_no_process_starts_where_nothing_can_be_kept(start, monkeypatch, tmp_path):
    (tmp_path / "file").touch()
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path / "file" / "cache"))
    assert start() is None


def test_an_idle_window_without_a_screen_starts_no_process(qtbot, monkeypatch):
    started = []
    monkeypatch.setattr("sapwood.viewer.warm_kernels", lambda: started.append("warming"))
    monkeypatch.setattr("sapwood.viewer.import_module", started.append)
    window = sapwood.show(example_path("two-levels"), block=False)
    qtbot.addWidget(window)
    qtbot.waitUntil(lambda: "sapwood.gui.pages.score.page" in started, timeout=30_000)
    assert "warming" not in started

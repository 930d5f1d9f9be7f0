"""Starting on any console, and on none."""

import io
import sys

import pytest
from PySide6.QtGui import QImage

from helpers.trees import CORPUS
from sapwood.cli import main, main_without_console
from sapwood.commands import window
from sapwood.resources import example_path
from sapwood.terminal import prepare_streams

MODEL = str(CORPUS / "sk_pipeline/model.joblib")


def console(monkeypatch, encoding):
    stream = io.TextIOWrapper(io.BytesIO(), encoding, write_through=True)
    monkeypatch.setattr(sys, "stdout", stream)
    return lambda: stream.buffer.getvalue().decode(encoding)


def without_streams(monkeypatch):
    for name in ("stdin", "stdout", "stderr"):
        monkeypatch.setattr(sys, name, None)


@pytest.fixture
def refusals(monkeypatch, qapp):
    """What each window's banner refused, in place of waiting for someone to close it."""
    seen = []

    def look(shown):
        seen.append(shown.banner.refusal)
        shown.close()

    monkeypatch.setattr(window, "wait_until_closed", look)
    return seen


@pytest.mark.parametrize("encoding", ["ascii", "cp437", "cp932"])
@pytest.mark.parametrize("command", [[], ["fit"], ["score"]])
def test_help_prints_on_any_console(monkeypatch, encoding, command):
    printed = console(monkeypatch, encoding)
    with pytest.raises(SystemExit, match="0"):
        main([*command, "--help"])
    assert printed().startswith("usage: sapwood")
    assert "\\u" not in printed()


def test_signs_keep_their_meaning_and_names_stay_apart(monkeypatch):
    printed = console(monkeypatch, "cp1252")
    prepare_streams()
    print("é ≤ −2, 東 ≥ 西", end="")
    assert printed() == "é <= -2, \\u6771 >= \\u897f"


def test_a_working_can_be_read_in_ascii(monkeypatch):
    printed = console(monkeypatch, "ascii")
    assert main(["working", str(example_path("two-levels"))]) == 0
    assert "^2" in printed()
    assert "\\" not in printed()


def test_commands_work_without_streams(monkeypatch, tmp_path, qapp):
    without_streams(monkeypatch)
    assert main(["importance", MODEL]) == 0
    assert main([MODEL, "--screenshot", str(tmp_path / "window.png")]) == 0
    assert not QImage(str(tmp_path / "window.png")).isNull()
    assert not [each for each in qapp.topLevelWidgets() if each.isVisible()]


def test_without_streams_a_refusal_is_shown_in_the_window(monkeypatch, tmp_path, refusals):
    without_streams(monkeypatch)
    assert main([str(tmp_path / "absent.joblib")]) == 2
    assert "absent.joblib" in refusals[0]


def test_the_launcher_shows_refusals_only_of_what_would_open_a_window(monkeypatch, refusals):
    for words in ([MODEL], ["--nonsense"], ["importance", "absent"], ["absent", "--screenshot", "a.png"]):
        monkeypatch.setattr(sys, "argv", ["sapwood-window", *words])
        main_without_console()
    opened, refused = refusals
    assert not opened
    assert "--nonsense" in refused

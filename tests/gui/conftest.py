import pytest
from PySide6.QtWidgets import QFileDialog, QMessageBox

import sapwood
from helpers.driver import Driver
from sapwood.resources import example_path


@pytest.fixture
def start(qtbot, monkeypatch):
    """Opens windows, and stands in for the system's file dialogs and questions."""
    drivers = []

    def answer(kind):
        return lambda *_: drivers[-1].answers[kind].pop(0)

    monkeypatch.setattr(QFileDialog, "getOpenFileName", lambda *_: (str(answer("path")()), ""))
    monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_: (str(answer("path")()), ""))
    monkeypatch.setattr(QMessageBox, "question", answer("question"))

    def open_window(source="two-levels", *rows):
        if isinstance(source, str):
            source = sapwood.Model(sapwood.load(example_path(source)).ensemble)
        drivers.append(Driver(qtbot, sapwood.show(source, *rows, block=False)))
        return drivers[-1]

    yield open_window
    for driver in drivers:
        driver.window.session.undo_stack.setClean()
        driver.window.close()
        driver.window.deleteLater()


@pytest.fixture
def app(start):
    return start()

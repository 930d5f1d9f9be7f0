import threading

import pytest
from PySide6.QtCore import QCoreApplication, QEvent
from PySide6.QtWidgets import QApplication, QFileDialog, QMessageBox

import sapwood
from helpers.driver import Driver
from sapwood.gui.state.selection import Page
from sapwood.resources import example_path


@pytest.fixture(autouse=True)
def no_leaks(qapp):
    """Fails a test that leaves a widget or a thread behind once its windows are closed."""
    widgets, threads = set(QApplication.allWidgets()), set(threading.enumerate())
    yield
    QCoreApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    leaked_widgets = [each for each in QApplication.topLevelWidgets() if each not in widgets]
    names = [f"{type(each).__name__} {each.objectName()}" for each in leaked_widgets]
    for widget in leaked_widgets:
        widget.deleteLater()
    QCoreApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    new_threads = set(threading.enumerate()) - threads
    for thread in new_threads:
        thread.join(30)  # a cancelled job stops when it next reports progress
    assert not names, f"Leaked widgets: {names}"
    assert not [thread.name for thread in new_threads if thread.is_alive()], "Leaked threads"


@pytest.fixture
def start(no_leaks, qtbot, monkeypatch):
    """Opens windows, and stands in for the system's file dialogs and questions."""
    drivers = []

    def answer(kind):
        return lambda *_: drivers[-1].answers[kind].pop(0)

    monkeypatch.setattr(QFileDialog, "getOpenFileName", lambda *_: (str(answer("path")()), ""))
    monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_: (str(answer("path")()), ""))
    monkeypatch.setattr(QMessageBox, "question", answer("question"))

    def open_window(source="two-levels", *rows, page=Page.TREE):
        """`page=None` leaves the window on the page that it opens on."""
        if isinstance(source, str):
            source = sapwood.Model(sapwood.load(example_path(source)).ensemble)
        window = sapwood.show(source, *rows, block=False)
        if page:
            window.workspace.selection.show_page(page)
        drivers.append(Driver(qtbot, window))
        return drivers[-1]

    yield open_window
    for driver in drivers:
        driver.document.mark_saved(driver.document.path, driver.document.snapshot, "")
        driver.window.close()
        driver.window.deleteLater()


@pytest.fixture
def app(start):
    return start()

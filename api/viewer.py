"""Opening the window from a script, a notebook or the command line."""

import os
import signal
import sys
import time
from collections.abc import Callable
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any

from sapwood.model.common.errors import SapwoodError
from sapwood.model.common.files import write_file
from sapwood.model.loading import load
from sapwood.model.model import Model
from sapwood.qt_setup import application
from sapwood.warming import warm_kernels

if TYPE_CHECKING:
    from sapwood.gui.shell.window import Window

# Left out of the launch. Importing one on top of building it would stall the window.
_LATER_PARTS = (
    "sapwood.gui.pages.tree.split_panel",
    "sapwood.gui.pages.tree.pruning_panel",
    "sapwood.gui.plots.catalogue",
    "sapwood.gui.pages.features.page",
    "sapwood.gui.pages.rows.page",
    "sapwood.gui.pages.score.page",
)
_open_windows: set["Window"] = set()  # a window that nothing refers to would be collected


def show(source: object, X: object = None, y: object = None, *, block: bool | None = None) -> "Window":
    """Open the window.

    Parameters
    ----------
    source : Model, path or object
        A model, or anything that `load` takes.
    X, y
        Held-out rows to attach.
    block : bool, optional
        Whether to wait until the window is closed. By default a script waits, and IPython and Jupyter
        carry on.

    Returns
    -------
    QMainWindow
    """
    model = load(source)
    window = open_window(model if X is None else model.attach(X, y))
    if isinstance(source, str | os.PathLike):
        window.documents.remember(Path(source))
    prepare_when_idle(window)
    shell = _ipython()
    if shell is not None and not block and not str(shell.active_eventloop).startswith("qt"):
        shell.enable_gui("qt")
    if block or (block is None and shell is None and not window.thread().loopLevel()):
        wait_until_closed(window)
    return window


def _ipython() -> Any:
    return sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None


def open_window(model: Model, needs_display: bool = True) -> "Window":
    application(needs_display)
    from sapwood.gui.shell.window import Window

    window = Window(model)
    _open_windows.difference_update([each for each in _open_windows if not _is_open(each)])
    _open_windows.add(window)
    _show(window)
    return window


def _show(window: "Window") -> None:
    """From Qt's own loop, where a fault in an event handler reaches `sys.excepthook`.

    Under a direct call PySide keeps the exception for the caller, and corrupts memory if more handlers run.
    """
    from PySide6.QtCore import QEventLoop, QMetaObject, Qt

    faults: list[BaseException] = []
    loop = QEventLoop()
    QMetaObject.invokeMethod(window, "show", Qt.ConnectionType.QueuedConnection)
    QMetaObject.invokeMethod(loop, "quit", Qt.ConnectionType.QueuedConnection)
    hook = sys.excepthook
    sys.excepthook = lambda kind, error, trace: faults.append(error)
    try:
        loop.exec(QEventLoop.ProcessEventsFlag.ExcludeUserInputEvents)
        if faults:
            window.close()
            raise faults[0]
    finally:
        sys.excepthook = hook


def _is_open(window: "Window") -> bool:
    from shiboken6 import isValid

    return isValid(window) and window.isVisible()


def prepare_when_idle(window: "Window") -> None:
    """Once the first picture is complete, get ready for the first edit, page and use of rows."""
    from PySide6.QtCore import QTimer
    from PySide6.QtGui import QGuiApplication

    def load_library(name: str) -> None:
        window.workspace.jobs.start(name, "", lambda _: import_module(name), behind_dialogs=True)

    steps: list[Callable[[], object]] = [partial(load_library, "networkx")]
    steps += [partial(import_module, each) for each in _LATER_PARTS]
    steps.append(partial(load_library, "matplotlib.figure"))
    if QGuiApplication.platformName() != "offscreen":  # where nobody is waiting
        steps.insert(0, warm_kernels)

    def take_step() -> None:
        if window.settled:
            steps.pop(0)()
        if not steps:
            timer.stop()

    timer = QTimer(window, interval=50)
    timer.timeout.connect(take_step)
    timer.start()


def wait_until_closed(window: "Window") -> None:
    from PySide6.QtCore import QEventLoop

    from sapwood.gui.shell.faults import show_fault

    if not _is_open(window):
        return
    loop = QEventLoop()
    window.closed.connect(loop.quit)
    window.recovery.offer()
    hook = sys.excepthook
    sys.excepthook = lambda kind, error, trace: show_fault(window, error)
    # Python cannot act on Ctrl+C inside Qt's loop. Unsaved work is offered again at the next start.
    interrupt = signal.signal(signal.SIGINT, signal.SIG_DFL)
    try:
        loop.exec()
    finally:
        sys.excepthook = hook
        signal.signal(signal.SIGINT, interrupt)


def settle(window: "Window") -> None:
    """Run the window until everything that was asked of it is on screen."""
    app, calm = application(needs_display=False), 0
    while calm < 10:
        app.processEvents()
        time.sleep(0 if window.workspace.jobs.idle and not calm else 0.001)
        calm = calm + 1 if window.settled else 0


def save_screenshot(window: "Window", path: Path) -> None:
    from sapwood.gui.widgets.drawing.output import png_bytes

    settle(window)
    if problem := window.banner.refusal:
        raise SapwoodError(problem)
    write_file(path, png_bytes(window.grab().toImage()))

"""Starting Qt. Qt aborts the process when it lacks a library or a display, so both are checked first."""

import builtins
import ctypes
import os
import sys
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

from sapwood.model.common.errors import SapwoodError

if TYPE_CHECKING:
    from PySide6.QtWidgets import QApplication

_BASE_PACKAGES = "libegl1 libgl1 libdbus-1-3 libfontconfig1 libglib2.0-0 libxkbcommon0 fonts-dejavu-core"
_WINDOW_PACKAGES = (
    "libxkbcommon-x11-0 libxcb-cursor0 libxcb-icccm4 libxcb-image0 libxcb-keysyms1 "
    "libxcb-render-util0 libxcb-shape0"
)


def _lacking(cause: object, packages: str) -> SapwoodError:
    return SapwoodError(f"Qt cannot start: {cause}.\nOn Debian or Ubuntu, run: sudo apt install {packages}")


def import_qt_without_its_hook() -> None:
    """PySide reads the source of every module that is imported after it, in search of `__feature__`.

    That makes imports a third slower. A user's script may rely on it, so only the command does without.
    """
    plain_import = builtins.__import__
    with suppress(ImportError):  # `application` names what is lacking
        import_module("PySide6.QtCore")
    builtins.__import__ = plain_import


def application(needs_display: bool) -> "QApplication":
    """The running application, or a new one."""
    try:
        from PySide6.QtCore import QLoggingCategory
        from PySide6.QtGui import QFontDatabase
        from PySide6.QtWidgets import QApplication
    except ImportError as error:
        raise _lacking(error, f"{_BASE_PACKAGES} {_WINDOW_PACKAGES}") from error
    if isinstance(running := QApplication.instance(), QApplication):
        return running
    arguments = ["sapwood"]
    if sys.platform == "linux" and not needs_display:
        # Elsewhere there is always a display, and the offscreen platform would have no fonts.
        arguments += ["-platform", "offscreen"]
        QLoggingCategory.setFilterRules("default.warning=false")  # it lists the features that it lacks
    elif sys.platform == "linux":
        _require_display()
    app = QApplication(arguments)
    app.setApplicationName("Sapwood")
    app.setStyle("Fusion")
    if not QFontDatabase.families():
        raise _lacking("no font is installed", "fonts-dejavu-core")
    return app


def _require_display() -> None:
    platform, wayland = os.environ.get("QT_QPA_PLATFORM", ""), os.environ.get("WAYLAND_DISPLAY")
    if platform not in ("", "xcb") or (wayland and not platform):
        return
    no_display = SapwoodError(
        "There is no display to open a window on. Run Sapwood on a desktop or under xvfb-run,\n"
        "or use a command that needs none, such as “sapwood importance FILE”."
    )
    if not os.environ.get("DISPLAY"):
        raise no_display
    from PySide6.QtCore import QLibraryInfo

    try:
        plugin = ctypes.CDLL(
            str(Path(QLibraryInfo.path(QLibraryInfo.LibraryPath.PluginsPath), "platforms/libqxcb.so"))
        )
    except OSError as error:
        raise _lacking(error, _WINDOW_PACKAGES) from error
    plugin.xcb_connect.restype = ctypes.c_void_p
    # The connection stays open, since a bare X server resets when its last client leaves.
    if plugin.xcb_connection_has_error(ctypes.c_void_p(plugin.xcb_connect(None, None))):
        raise no_display

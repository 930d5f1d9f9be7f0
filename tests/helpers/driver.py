"""Works the window through real clicks, keys and actions."""

from PySide6.QtCore import QCoreApplication, QEvent, QPoint, Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QTabBar, QWidget

from sapwood.gui.panels.export_dialog import ExportDialog

LEFT = Qt.MouseButton.LeftButton


class Driver:
    def __init__(self, qtbot, window):
        self.qtbot = qtbot
        self.window = window
        self.document = window.workspace.document
        self.selection = window.workspace.selection
        self.view_options = window.workspace.view_options
        self.measures = window.workspace.measures
        self.jobs = window.workspace.jobs
        self.answers = {"path": [], "question": []}
        qtbot.waitExposed(window)
        self.activate(window)
        self.settle()

    def activate(self, window):
        window.activateWindow()
        self.qtbot.waitUntil(window.isActiveWindow)

    def settle(self):
        self.qtbot.wait(1)
        self.qtbot.waitUntil(lambda: self.jobs.idle, timeout=120_000)
        # A result can show widgets, which have no size until each layout above them has run in turn.
        for _ in range(10):
            QCoreApplication.sendPostedEvents(None, QEvent.Type.LayoutRequest)

    def action(self, name):
        return self.window.findChild(QAction, name)

    def do(self, name, path=None):
        assert self.action(name).isEnabled(), self.action(name).toolTip()
        self.answers["path"] += [path] if path else []
        self.action(name).trigger()
        self.settle()

    def widget(self, name):
        """The visible widget with this accessible name or object name."""
        (found,) = [
            w
            for w in self.window.findChildren(QWidget)
            if name in (w.accessibleName(), w.objectName()) and w.isVisible()
        ]
        return found

    def click(self, name):
        widget = self.widget(name)
        assert widget.isEnabled(), widget.toolTip()
        self.qtbot.mouseClick(widget, LEFT, pos=QPoint(8, widget.height() // 2))
        self.settle()

    def type(self, name, text):
        field = self.widget(name)
        field.setFocus()
        field.selectAll()
        self.qtbot.keyClick(field, Qt.Key.Key_Delete)
        self.qtbot.keyClicks(field, text)
        self.qtbot.keyClick(field, Qt.Key.Key_Return)
        self.settle()

    def keys(self, *keys):
        for key in keys:
            target = self.window.focusWidget()
            self.qtbot.keyClicks(target, key) if isinstance(key, str) else self.qtbot.keyClick(target, key)
            self.settle()

    def drag(self, widget, *points):
        self.qtbot.mousePress(widget, LEFT, pos=points[0])
        for point in points[1:]:
            self.qtbot.mouseMove(widget, point)
        self.qtbot.mouseRelease(widget, LEFT, pos=points[-1])
        self.settle()

    def open_tab(self, title):
        """Click a tab, in the side panel or inside it."""
        for bar in self.window.findChildren(QTabBar):
            for tab in range(bar.count()):
                if bar.isVisible() and bar.isTabVisible(tab) and bar.tabText(tab) == title:
                    self.qtbot.mouseClick(bar, LEFT, pos=bar.tabRect(tab).center())
                    self.settle()
                    return
        raise AssertionError(f"No tab is called {title}")

    def click_node(self, node):
        canvas = self.window.canvas
        self.qtbot.mouseClick(canvas, LEFT, pos=canvas.position_of(node).toPoint())
        self.settle()

    def click_bar(self, name, segment=None):
        view = self.window.chart.view
        layout, bar = view.arrangement(), view.bars.importance.names.index(name)
        x = 4 if segment is None else sum(layout.segments(bar)[segment][1:]) / 2
        y = layout.middle_of(layout.order.tolist().index(bar))
        self.qtbot.mouseClick(view.viewport(), LEFT, pos=QPoint(round(x), round(y)))
        self.settle()

    def choose_method(self, text):
        menu = self.window.chart.method_menu
        menu.aboutToShow.emit()
        (action,) = [a for a in menu.findChildren(QAction) if a.text() == text]
        assert action.isEnabled(), action.toolTip()
        action.trigger()
        self.settle()

    def save_export(self, path):
        """Finish an export dialog that is open."""
        self.answers["path"].append(path)
        (dialog,) = [each for each in self.window.findChildren(ExportDialog) if each.isVisible()]
        self.qtbot.mouseClick(
            dialog.format.buttons[[".png", ".svg", ".pdf", ".csv", ".txt", ".tex"].index(path.suffix)], LEFT
        )
        self.qtbot.mouseClick(dialog.save_button, LEFT)
        self.settle()
        self.activate(self.window)
        return path

    def export(self, path, what="export_chart"):
        self.do(what)
        return self.save_export(path)

    @property
    def raw(self):
        return self.window.chart.view.bars.importance.raw

    @property
    def shares(self):
        return self.window.chart.view.bars.importance.shares

    @property
    def working(self):
        return self.window.inspector.calculation.working.as_text()

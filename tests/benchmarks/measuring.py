"""Timing and memory, taken inside the process that does one job."""

import threading
import time
from itertools import pairwise

import psutil


def measured(work, repeats=3):
    """The best time, the peak growth of memory during the first call, and the answer."""
    process, running = psutil.Process(), threading.Event()
    before = peak = process.memory_info().rss

    def watch():
        nonlocal peak
        while not running.wait(0.005):
            peak = max(peak, process.memory_info().rss)

    watcher = threading.Thread(target=watch, daemon=True)  # or a job that fails would hang the run
    times = []
    watcher.start()
    while len(times) < repeats and sum(times) < 5:
        start = time.perf_counter()
        answer = work()
        times.append(time.perf_counter() - start)
        running.set()
        watcher.join()
    return {"seconds": min(times), "megabytes": (peak - before) / 1e6, "answer": answer}


class Stage:
    """A real window, with a timer that notices how long the interface thread is kept from it."""

    def __init__(self, source, *rows):
        import sapwood
        from sapwood.cli import collect_less
        from sapwood.qt_setup import import_qt_without_its_hook

        collect_less()  # as the command does
        import_qt_without_its_hook()
        self.window = sapwood.show(source, *rows, block=False)
        self.workspace = self.window.workspace
        self.run(lambda: None)
        read_by = time.perf_counter() + 1  # nobody acts sooner, and the window prepares meanwhile
        while time.perf_counter() < read_by:
            self.run(lambda: None)

    def run(self, *steps):
        """Do each step and wait until it is on screen."""
        from PySide6.QtCore import QEventLoop, QTimer

        loop, timer, waiting, ticks = QEventLoop(), QTimer(interval=1), list(steps), [time.perf_counter()]
        calm = 0

        def tick():
            nonlocal calm
            ticks.append(time.perf_counter())
            calm = calm + 1 if self.window.settled else 0
            if calm > 5:
                calm = 0
                waiting.pop(0)() if waiting else loop.quit()

        timer.timeout.connect(tick)
        timer.start()
        loop.exec()
        timer.stop()
        return {"seconds": ticks[-1] - ticks[0], "stall": max(b - a for a, b in pairwise(ticks))}

    def widget(self, name):
        from PySide6.QtWidgets import QWidget

        return next(
            w for w in self.window.findChildren(QWidget) if w.accessibleName() == name and w.isVisible()
        )

    def do(self, name):
        return self.window.commands[name].trigger

    def repainted(self, change):
        """Seconds from a change until its result is worked out and canvas and chart are repainted."""
        start = time.perf_counter()
        change()
        self.workspace.jobs.finish("grow")
        self.window.canvas.repaint()
        self.window.chart.view.viewport().repaint()
        return time.perf_counter() - start

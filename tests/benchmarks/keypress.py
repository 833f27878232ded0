"""From the key that submits an item to the next item painted, with the durable save between.

The floor is the least that any tool could do: one committed row, then the same excerpt set as plain text in a
bare window of the same size and font, and painted. The two are timed in alternation.
"""

import sqlite3
import time
from contextlib import closing, contextmanager
from statistics import median, quantiles

from PySide6.QtCore import QEvent, QEventLoop, QObject, Qt, QTimer
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QTextEdit

from earwitness.ui.widgets.theme import font
from earwitness.ui.window.main_window import Window
from earwitness.workflows.user_settings import Settings

ROUNDS, WARM_UP = 300, 20


class Painted(QObject):
    def __init__(self, widget):
        super().__init__()
        self.seen = False
        widget.installEventFilter(self)

    def eventFilter(self, watched, event):
        self.seen |= event.type() is QEvent.Type.Paint
        return False

    def time(self, action, until=lambda: True):
        """In milliseconds, to the first paint after `until` holds."""
        QApplication.processEvents()
        self.seen = False
        start = time.perf_counter()
        action()
        while not (self.seen and until()):
            QApplication.processEvents(QEventLoop.ProcessEventsFlag.WaitForMoreEvents)
        QApplication.processEvents()  # whatever the paint left to do
        return (time.perf_counter() - start) * 1000


def idle(milliseconds):
    loop = QEventLoop()
    QTimer.singleShot(milliseconds, loop.quit)
    loop.exec()


def shown(widget, left=0):
    widget.setGeometry(left, 0, 1280, 800)
    widget.show()
    assert QTest.qWaitForWindowExposed(widget)
    return widget


@contextmanager
def window_on(path, study):
    window = shown(Window(Settings(last_study={str(path): study})))
    window.open_project(path, "Ana")
    window.backups.stop()
    try:
        yield window
    finally:
        window.close()


def submit(screen, painted, pause=0):
    for key in (Qt.Key.Key_3, Qt.Key.Key_1):
        QTest.keyClick(screen, key)
        idle(pause)
    done = screen.session.tally.done
    took = painted.time(lambda: QTest.keyClick(screen, Qt.Key.Key_Return))
    assert screen.session.tally.done == done + 1
    return took


def summary(times):
    return {"median": median(times), "p95": quantiles(times, n=20)[-1]}


def against_floor(path, study):
    with (
        window_on(path, study) as window,
        closing(sqlite3.connect(path.with_name("floor.db"), isolation_level=None)) as connection,
    ):
        connection.executescript(
            "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; CREATE TABLE IF NOT EXISTS t (v)"
        )
        screen, bare = window.workspace.page.rating, shown(QTextEdit(readOnly=True, font=font(16)), 1280)
        ours, floor = Painted(screen.reader.viewport()), Painted(bare.viewport())

        def least(text):
            connection.execute("INSERT INTO t VALUES (3)")
            bare.setPlainText(text)

        times = []
        for _ in range(WARM_UP + ROUNDS):
            took, text = submit(screen, ours), screen.reader.toPlainText()
            times.append((took, floor.time(lambda text=text: least(text))))
    submits, floors = zip(*times[WARM_UP:], strict=True)
    return summary(submits) | {"floor": median(floors)}


def beside(path, study, work):
    """While `work` runs in the window's background, from its start to its end or for 300 items, at 20 keys a second."""
    with window_on(path, study) as window:
        screen, times, failures = window.workspace.page.rating, [], []
        painted = Painted(screen.reader.viewport())
        for _ in range(WARM_UP):
            submit(screen, painted)
        if work:
            window.workspace.context.background("Working", work, id, failures.append)
        while (window.tasks.running or not work) and len(times) < ROUNDS:
            times.append(submit(screen, painted, pause=50))
    assert not failures, failures
    return summary(times)

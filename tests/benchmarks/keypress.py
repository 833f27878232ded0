"""From the key that submits an item to the next item painted, with the durable save between.

The floor is the least that any tool could do: one committed row, then the same excerpt set as plain text in a
bare window of the same size and font, and painted. The two are timed in alternation.
"""

import sqlite3
import time
from contextlib import closing
from statistics import median, quantiles

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QTextEdit

import samples
from earwitness.ui.theme import font
from earwitness.ui.window import Window
from earwitness.workflows.project import Project
from earwitness.workflows.settings import Settings

ITEMS, ROUNDS, WARM_UP, TARGET = 10_000, 400, 20, 2.0


class Painted(QObject):
    def __init__(self, widget):
        super().__init__()
        self.seen = False
        widget.installEventFilter(self)

    def eventFilter(self, watched, event):
        self.seen |= event.type() is QEvent.Type.Paint
        return False

    def time(self, action):
        QApplication.processEvents()
        self.seen = False
        start = time.perf_counter()
        action()
        while not self.seen:
            QApplication.processEvents()
        QApplication.processEvents()  # whatever the paint left to do
        return (time.perf_counter() - start) * 1000


def run(folder):
    path = folder / "bench.earwitness"
    with Project.create(path) as project:
        samples.add(project, samples.interviews(ITEMS // 8, exchanges=12, words=(35, 50)))
        samples.study(project, items=ITEMS, raters=("Ana", "Ben", "Cy"))

    application = QApplication()
    window, bare = Window(Settings()), QTextEdit(readOnly=True)
    bare.setFont(font(16))
    for widget, left in ((window, 0), (bare, 1280)):
        widget.setGeometry(left, 0, 1280, 800)
        widget.show()
        assert QTest.qWaitForWindowExposed(widget)
    window.open_project(path, "Ana")
    screen = window.workspace.page.rating
    ours, floor = Painted(screen.reader.viewport()), Painted(bare.viewport())

    with closing(sqlite3.connect(folder / "floor.db", isolation_level=None)) as connection:
        connection.executescript("PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; CREATE TABLE t (value)")

        def least(text):
            connection.execute("INSERT INTO t VALUES (3)")
            bare.setPlainText(text)

        times = []
        for _ in range(WARM_UP + ROUNDS):
            for key in (Qt.Key.Key_3, Qt.Key.Key_1):
                QTest.keyClick(screen, key)
                application.processEvents()
            submit = ours.time(lambda: QTest.keyClick(screen, Qt.Key.Key_Return))
            text = screen.reader.toPlainText()
            times.append((submit, floor.time(lambda text=text: least(text))))
    assert screen.session.tally.done == WARM_UP + ROUNDS
    window.close()

    submits, floors = zip(*times[WARM_UP:], strict=True)
    ratio = median(submits) / median(floors)
    print(f"Keypress to next item painted: {ITEMS:,} items, {ROUNDS} rounds, on {application.platformName()}")
    for name, found in (("Earwitness", submits), ("Floor", floors)):
        print(f"  {name:<11} median {median(found):5.2f} ms   p95 {quantiles(found, n=20)[-1]:5.2f} ms")
    print(f"  Ratio {ratio:.2f} (target {TARGET})")
    return ratio <= TARGET

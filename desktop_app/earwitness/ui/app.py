"""Starting the window."""

import logging
import os
import signal
import sys
from contextlib import suppress
from logging.handlers import RotatingFileHandler
from pathlib import Path

from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QApplication

from earwitness.bundled import resource
from earwitness.ui.messages import log_file, show_error
from earwitness.ui.window import Window
from earwitness.workflows.settings import Settings


def run(project: Path | None, person: str = "") -> int:
    with suppress(OSError):
        log_file().parent.mkdir(parents=True, exist_ok=True)
        handler = RotatingFileHandler(log_file(), maxBytes=1_000_000, backupCount=1, encoding="utf-8", delay=True)
        logging.basicConfig(handlers=[handler], format="%(asctime)s %(message)s")
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # Every answer is already on the disk.
    if sys.platform == "linux":
        # Told a project's type by its name, Qt's file chooser leaves the file, and so SQLite's locks, alone.
        known = os.environ.get("XDG_DATA_DIRS") or "/usr/local/share:/usr/share"
        os.environ["XDG_DATA_DIRS"] = f"{known}:{resource()}"
    app = QApplication(["earwitness"])
    app.setApplicationName("Earwitness")
    app.setWindowIcon(QIcon(str(resource("icons", "earwitness.svg"))))
    window = Window(Settings.load())
    sys.excepthook = lambda _kind, error, _trace: show_error(window, error)
    window.show()
    if project:
        window.open_project(project, person)
    return app.exec()

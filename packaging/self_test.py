"""Runs inside the stand-alone app, to show that nothing was left out of the bundle."""

import importlib
import pkgutil
import sqlite3
import sys
import time
import traceback
import wave
from collections.abc import Callable
from pathlib import Path

import keyring.backend
from PySide6.QtWidgets import QApplication, QMessageBox

import earwitness
import sqlite_version
from earwitness.simulation.sample import prepare
from earwitness.ui.actions import PAGES
from earwitness.ui.app import application
from earwitness.ui.verify.player import Player
from earwitness.ui.window.main_window import Window
from earwitness.workflows.datasets.deidentify import model_search
from earwitness.workflows.user_settings import Settings


def _wait(what: str, has_happened: Callable[[], object]) -> None:
    deadline = time.monotonic() + 120
    while not has_happened():
        if time.monotonic() > deadline:
            raise TimeoutError(what)
        QApplication.processEvents()
        time.sleep(0.01)


def _load_everything() -> None:
    for module in pkgutil.walk_packages(earwitness.__path__, "earwitness."):
        if not module.name.startswith(("earwitness.speech.", "earwitness.hub.routes")):  # It has neither's extra.
            importlib.import_module(module.name)
    model_search.downloaded()  # It raises without the names extra, and loads the hub's client.
    keyring.backend.get_all_keyring()
    if not {"keyring.backends.SecretService", "keyring.backends.Windows", "keyring.backends.macOS"} <= set(sys.modules):
        raise RuntimeError("the system keyrings were left out")


def _visit_pages(folder: Path) -> None:
    sample, window = prepare(), Window(Settings.load())
    window.show()
    window.open_project(sample.project, sample.person)
    if window.workspace is None or window.windowIcon().pixmap(32).isNull():
        raise RuntimeError("the sample did not open, or the icon cannot be drawn")
    for page in PAGES:
        window.workspace.context.go(page)
        _wait(f"loading {page}", lambda: not window.tasks.running)
        window.grab().save(str(folder / f"{page}.png"))
        if boxes := window.findChildren(QMessageBox):
            raise RuntimeError(f"{page}: {boxes[0].text()}")
    window.close()


def _play(folder: Path) -> None:
    with wave.open(str(folder / "silence.wav"), "wb") as sound:
        sound.setparams((1, 2, 8000, 0, "NONE", ""))
        sound.writeframes(bytes(2 * 8000 * 10))
    player, reached = Player(), list[float]()
    player.reached.connect(reached.append)
    player.offer(folder / "silence.wav")
    player.play(4)
    _wait("playing a recording", lambda: reached and reached[-1] > 4)
    player.release()


def main(folder: str) -> int:
    """Leaves SQLite's version, a picture of each page and any faults in `folder`: the app may have no terminal."""
    faults: list[str] = []
    sys.excepthook = lambda *raised: faults.extend(traceback.format_exception(*raised))
    try:
        Path(folder, "sqlite.txt").write_text(sqlite3.sqlite_version, "utf-8")
        sqlite_version.require_fixed(sqlite3.sqlite_version_info)
        application()
        _load_everything()
        _visit_pages(Path(folder))
        _play(Path(folder))
    except Exception:
        faults.append(traceback.format_exc())
    Path(folder, "faults.txt").write_text("".join(faults), "utf-8")
    return int(bool(faults))

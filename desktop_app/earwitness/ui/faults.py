"""Bugs: they are logged without anyone's words, told once, and leave the window usable."""

import logging
import sys
import threading
import traceback
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from earwitness.version import __version__
from earwitness.workflows.user_settings import user_folder


def log_file() -> Path:
    """Returns the file in which bugs are logged."""
    return user_folder() / "earwitness.log"


def log(error: BaseException) -> None:
    """Logs where an error happened, and not its message, which may quote a transcript or a key."""
    from logging.handlers import RotatingFileHandler  # It loads sockets, which starting should not wait for.

    parts: list[str] = []
    cause: BaseException | None = error
    while cause and len(parts) < 5:
        parts.append(f"{type(cause).__name__}\n{''.join(traceback.format_tb(cause.__traceback__))}")
        cause = cause.__cause__ or cause.__context__
    with suppress(OSError):
        log_file().parent.mkdir(parents=True, exist_ok=True)
        handler = RotatingFileHandler(log_file(), maxBytes=1_000_000, backupCount=1, encoding="utf-8")
        handler.setFormatter(logging.Formatter(f"%(asctime)s Earwitness {__version__}: %(message)s"))
        handler.emit(logging.makeLogRecord({"msg": "after ".join(parts)}))
        handler.close()


def catch_all(tell: Callable[[BaseException], object], is_telling: Callable[[], bool]) -> None:
    """Passes uncaught errors to `tell`, or to the log if they are on another thread.

    A fault in painting recurs for as long as its message is up, so one is told at a time.
    """

    def caught(_kind: object, error: BaseException, _trace: object) -> None:
        if is_telling():
            log(error)
        else:
            tell(error)

    sys.excepthook = caught
    threading.excepthook = lambda raised: log(raised.exc_value or raised.exc_type())
    logging.getLogger().addHandler(logging.NullHandler())  # Libraries' warnings quote what they were reading.

"""When the system refuses to read or change a file: whether to wait, and what to tell the user.

Windows lets no program rename, replace or delete a file that another has open. Virus scanners, indexers and sync
clients open every new file for a moment, and Excel holds one for as long as it shows it.
"""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TypeVar

from earwitness.domain.errors import StorageError

Result = TypeVar("Result")

_PAUSES = (0.01, 0.05, 0.1, 0.25, 0.5, 1.0)  # seconds
_IN_USE = (32, 33)  # Windows' sharing and lock violations
_LONGEST_WINDOWS_PATH = 259


def _may_be_in_use(error: OSError) -> bool:
    """Opening or replacing a file that is in use fails just as a lack of permission does."""
    return sys.platform == "win32" and isinstance(error, PermissionError)


def cause_of(error: OSError) -> str:
    """Says why the system refused, in one or two whole sentences."""
    if getattr(error, "winerror", None) in _IN_USE:
        return "Another program has it open. Close it there and try again."
    said = f"{(error.strerror or str(error)).rstrip('.')}."
    if _may_be_in_use(error):
        return f"{said} If another program has it open, close it there and try again."
    longest = max(len(str(name)) for name in (error.filename, error.filename2))
    if sys.platform == "win32" and isinstance(error, FileNotFoundError) and longest > _LONGEST_WINDOWS_PATH:
        return f"{said} Its path may be too long for Windows: use a shorter name, or a folder nearer the top."
    return said


@contextmanager
def explained(what: str) -> Iterator[None]:
    """Turns the system's refusal into a message. `what` says what could not be done, without a full stop."""
    try:
        yield
    except OSError as error:
        raise StorageError(f"{what}. {cause_of(error)}") from error


def patiently(change: Callable[[], Result]) -> Result:
    """Tries again for about two seconds, while another program may have the file open."""
    for pause in _PAUSES:
        try:
            return change()
        except OSError as error:
            if not _may_be_in_use(error):
                raise
        time.sleep(pause)
    return change()

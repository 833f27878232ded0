"""Keeps an open project locked, whatever else this process does with its files.

SQLite's locks on Linux and macOS belong to the process, and all vanish when any code in it closes the same file: a
file chooser that looks inside to pick an icon is enough. The next program to close the project would then take itself
for the last user and delete the write-ahead log, and later answers would be saved into a deleted file. So the two
locks that mean "in use" are taken a second time, in the kind that belongs to a descriptor.

On Windows every lock already belongs to a handle, so there the guard does nothing.
"""

import os
import struct
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

# From SQLite's file format: the log index's dead-man switch, and the database's shared range.
_RANGES = (("-shm", 128, 1), ("", 0x40000002, 510))
_MACOS_OFD_SETLK = 90  # Python's `fcntl` has the name only if it was built with a recent SDK.

_mutex = threading.RLock()
_guards: dict[str, "LockGuard"] = {}


class LockGuard:
    """One for each project file, shared by this process's connections to it."""

    def __init__(self, path: str) -> None:
        self._path = path
        self._users = 0
        self._descriptors: list[int] = []

    @classmethod
    def join(cls, path: Path) -> "LockGuard":
        """Returns the guard of a project file, and counts one more connection to it."""
        real = os.path.realpath(path)
        with _mutex:
            guard = _guards.setdefault(real, cls(real))
            guard._users += 1
            return guard

    def hold(self) -> None:
        """Takes the locks. It is called once a connection has read from the project, and so has SQLite's own."""
        with _mutex, suppress(OSError):  # A file system may not have such locks.
            if sys.platform in ("linux", "darwin") and not self._descriptors:
                for suffix, start, length in _RANGES:
                    self._descriptors.append(os.open(self._path + suffix, os.O_RDONLY))
                    _lock(self._descriptors[-1], True, start, length)

    def leave(self, close: Callable[[], None]) -> None:
        """Closes one connection by calling `close`, and with the last one gives the locks up."""
        with _mutex:
            self._users -= 1
            if self._users:
                close()
                return
            del _guards[self._path]
            for descriptor in self._descriptors:
                with suppress(OSError):
                    _lock(descriptor, False, 0, 0)  # so that SQLite can fold the log back into the file
            close()
            for descriptor in self._descriptors:
                os.close(descriptor)


def _lock(descriptor: int, hold: bool, start: int, length: int) -> None:
    if sys.platform != "win32":
        import fcntl

        # Each system orders the fields of `struct flock` in its own way.
        kind = fcntl.F_RDLCK if hold else fcntl.F_UNLCK
        if sys.platform == "darwin":
            fcntl.fcntl(descriptor, _MACOS_OFD_SETLK, struct.pack("qqihh", start, length, 0, kind, os.SEEK_SET))
        else:
            fcntl.fcntl(descriptor, fcntl.F_OFD_SETLK, struct.pack("hhqqi4x", kind, os.SEEK_SET, start, length, 0))

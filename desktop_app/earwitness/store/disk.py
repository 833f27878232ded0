"""Syncing, naming and deleting files that no connection has open."""

import os
import sys
from contextlib import suppress
from pathlib import Path

from earwitness.domain.errors import InputError
from earwitness.domain.file_errors import patiently


def sync(path: Path) -> None:
    with patiently(lambda: path.open("r+b")) as stream:  # Windows syncs only what is open for writing.
        if sys.platform == "darwin":
            import fcntl

            with suppress(OSError):  # Not every file system has it.
                fcntl.fcntl(stream, fcntl.F_FULLFSYNC)  # A plain fsync stops at the drive's cache.
                return
        os.fsync(stream.fileno())


def remove(path: Path) -> None:
    patiently(lambda: path.unlink(missing_ok=True))


def require_free(path: Path) -> None:
    if os.path.lexists(path):
        raise InputError("it already exists, and a project is never overwritten.", file=path.name)


def rename_to_free(scratch: Path, path: Path) -> None:
    """Never replaces anything. The old name may remain as well."""
    if sys.platform != "win32":  # Only on Windows does a rename refuse a name that is taken.
        with suppress(OSError):  # The name is taken, or the file system has no links.
            os.link(scratch, path)
            return
    require_free(path)
    patiently(lambda: scratch.rename(path))

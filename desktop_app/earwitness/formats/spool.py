"""Holding more records than fit in memory, until they are wanted."""

import pickle
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from tempfile import SpooledTemporaryFile
from typing import Generic, TypeVar

from earwitness.domain.file_errors import explained

Record = TypeVar("Record")
_IN_MEMORY = 8 << 20


class Spool(Generic[Record]):
    """Records in a temporary file. The system deletes it once it is closed, so no crash leaves it behind."""

    def __init__(self, folder: Path) -> None:
        self._failure = f"{folder}: a working file cannot be written"
        self._count = 0
        self._file = SpooledTemporaryFile(_IN_MEMORY, buffering=1 << 20, dir=str(folder))  # noqa: SIM115

    def add(self, record: Record) -> None:
        """Puts a record after the others."""
        with explained(self._failure):
            self._file.write(pickle.dumps(record))
        self._count += 1

    def __iter__(self) -> Iterator[Record]:
        with explained(self._failure):
            self._file.seek(0)
            for _ in range(self._count):
                yield pickle.load(self._file)

    def close(self) -> None:
        """Throws the records away."""
        with suppress(OSError):  # It could not write what nobody will now read.
            self._file.close()

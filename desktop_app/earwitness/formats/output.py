"""Writing a file whole or not at all."""

import io
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, BinaryIO

from earwitness.domain.file_errors import explained, patiently
from earwitness.domain.ids import new_id


@contextmanager
def replacing_bytes(path: Path) -> Iterator[BinaryIO]:
    scratch = path.parent / f".{new_id()}.part"
    with explained(f"{path}: it cannot be written"):
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            with scratch.open("wb") as stream:
                yield stream
                stream.flush()
                os.fsync(stream.fileno())
            patiently(lambda: scratch.replace(path))
        finally:
            patiently(lambda: scratch.unlink(missing_ok=True))


@contextmanager
def replacing(path: Path, encoding: str = "utf-8") -> Iterator[IO[str]]:
    with replacing_bytes(path) as stream:
        text = io.TextIOWrapper(stream, encoding, newline="")
        try:
            yield text
        finally:
            text.detach()  # This flushes it, and leaves the file open.

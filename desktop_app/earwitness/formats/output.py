"""Streams for the files that the program writes."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, BinaryIO

from earwitness import disk
from earwitness.domain.file_errors import explained


@contextmanager
def replacing_bytes(path: Path) -> Iterator[BinaryIO]:
    """Yields a stream for a file that replaces any other of its name, whole or not at all."""
    with explained(f"{path}: it cannot be written"):
        path.parent.mkdir(parents=True, exist_ok=True)
        with disk.whole_file(path) as scratch, scratch.open("wb") as stream:
            yield stream


@contextmanager
def replacing(path: Path, encoding: str = "utf-8") -> Iterator[IO[str]]:
    """As `replacing_bytes`, for text. Line ends are written as they are given."""
    with replacing_bytes(path) as stream:
        text = io.TextIOWrapper(stream, encoding, newline="")
        try:
            yield text
        finally:
            text.detach()  # This flushes it, and leaves the file open.

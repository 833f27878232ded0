"""Limits far above real use. Past one, a file is refused before it can exhaust the machine."""

from collections.abc import Iterator
from contextlib import contextmanager

from earwitness.domain.errors import EarwitnessError, InputError

MB = 1 << 20
STREAMED_BYTES = 4096 * MB  # CSV and JSON Lines
WHOLE_BYTES = 512 * MB  # JSON, Word, Excel and PDF, which are read whole; also once unpacked
DOCUMENT_BYTES = 64 * MB  # one transcript as text, HTML or subtitles; one line of JSON Lines
UNPACKED_BYTES = 8192 * MB
COMPRESSION = 200  # times, for a packed file of over 32 MB
FILES = 200_000
ZIP_DEPTH = 3
NESTING = 64
TURN_CHARACTERS = 1_000_000
TURNS = 200_000
COLUMNS = 2000


def check_size(size: int, limit: int, what: str = "it") -> None:
    """Refuses a size in bytes that is over its limit."""
    if size > limit:
        raise InputError(f"{what} is {size / MB:,.0f} MB, over the limit of {limit // MB:,} MB for its kind. Split it.")


@contextmanager
def parsing(kind: str) -> Iterator[None]:
    """Reports any failure inside as a damaged file, since libraries fail on one with every kind of exception."""
    try:
        yield
    except EarwitnessError:
        raise
    except Exception as error:
        raise InputError(f"it is damaged, or is not {kind} ({type(error).__name__}).") from error

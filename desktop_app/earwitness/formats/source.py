"""A file to read, and its bytes as text."""

import codecs
import io
import os
import stat
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path, PurePosixPath
from typing import IO

from earwitness.domain.errors import InputError
from earwitness.domain.words import quoted

PROJECT_SUFFIX = ".earwitness"
_HEAD = 1 << 16
_BOMS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF8, "utf-8-sig"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
_CONTROLS = bytes([*range(9), *range(14, 26), *range(28, 32)])


@dataclass(frozen=True)
class Source:
    name: str
    size: int
    open: Callable[[], IO[bytes]]
    chosen_encoding: str = ""

    @classmethod
    def of(cls, path: Path, encoding: str = "") -> "Source":
        def opened() -> IO[bytes]:
            try:
                return path.open("rb")
            except OSError as error:
                raise InputError(f"it cannot be read. {error.strerror}.", file=path.name) from error

        try:
            status = path.stat()
        except OSError as error:
            raise InputError(f"it cannot be read. {error.strerror}.", file=str(path)) from error
        name = os.fsencode(path.name).decode(errors="replace")
        if not stat.S_ISREG(status.st_mode):
            raise InputError("this is not a file.", file=name)
        if path.suffix.lower().startswith(PROJECT_SUFFIX):
            raise InputError("this is an Earwitness project. Open it instead.", file=name)
        return cls(name, status.st_size, opened, encoding)

    @property
    def stem(self) -> str:
        return PurePosixPath(self.name).stem

    @property
    def suffix(self) -> str:
        return PurePosixPath(self.name).suffix.lower()

    @cached_property
    def head(self) -> bytes:
        with self.open() as stream:
            return stream.read(_HEAD)

    def stream(self, newline: str | None = None) -> IO[str]:
        return io.TextIOWrapper(self.open(), self.encoding, newline=newline)

    def text(self, limit: int = -1) -> str:
        with self.stream() as stream:
            return stream.read(limit)

    @cached_property
    def encoding(self) -> str:
        """An encoding in which the whole file decodes."""
        if not self.head.strip():
            raise InputError("the file is empty.", file=self.name)
        certain = next((name for bom, name in _BOMS if self.head.startswith(bom)), self.chosen_encoding)
        certain = certain or _unmarked_utf16(self.head)
        if not certain and len(self.head.translate(None, _CONTROLS)) < len(self.head) * 0.99:
            raise InputError("this is a binary file, not text in a format that Earwitness reads.", file=self.name)
        line = self._undecodable_line(certain or "utf-8")
        if line is None:
            return certain or "utf-8"
        guess = None if certain else self._code_page()
        if guess is None or self._undecodable_line(guess) is not None:
            raise InputError(
                f"the text is not valid {(certain or 'utf-8').upper().removesuffix('-SIG')}. Save the file as UTF-8.",
                file=self.name,
                place=f"line {line}",
            )
        return guess

    @property
    def encoding_is_guess(self) -> bool:
        return not self.chosen_encoding and not self.encoding.startswith("utf")

    def _undecodable_line(self, encoding: str) -> int | None:
        try:
            io.TextIOWrapper(io.BytesIO(), encoding)
        except LookupError:
            raise InputError(f"{quoted(encoding)} is not a known text encoding.", file=self.name) from None
        decoder, line = codecs.getincrementaldecoder(encoding)(), 1
        with self.open() as stream:
            try:
                while chunk := stream.read(1 << 20):
                    line += decoder.decode(chunk).count("\n")
                decoder.decode(b"", final=True)
            except UnicodeError as error:
                return line + chunk[: getattr(error, "start", 0)].count(b"\n")
        return None

    def _code_page(self) -> str | None:
        from earwitness.formats.code_pages import guess_code_page

        sample = bytearray()
        with self.open() as stream:
            for line in stream:
                if not line.isascii():
                    sample += line
                    if len(sample) > _HEAD:
                        break
        return guess_code_page(bytes(sample))


def _unmarked_utf16(head: bytes) -> str:
    even, odd = head[0::2].count(0), head[1::2].count(0)
    if max(even, odd) < len(head) * 0.3 or min(even, odd) > len(head) * 0.02:
        return ""
    return "utf-16-be" if even > odd else "utf-16-le"

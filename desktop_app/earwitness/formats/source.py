"""A file to read, and its bytes as text."""

import codecs
import io
import lzma
import os
import stat
import unicodedata
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path, PurePosixPath
from typing import IO
from zipfile import BadZipFile

from earwitness.domain.errors import InputError
from earwitness.domain.file_errors import cause_of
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
    path: str = ""  # as the user gave it
    chosen_encoding: str = ""

    @classmethod
    def of(cls, path: Path, encoding: str = "") -> "Source":
        def opened() -> IO[bytes]:
            try:
                return path.open("rb")
            except OSError as error:
                raise InputError(f"it cannot be read. {cause_of(error)}", file=path.name) from error

        try:
            status = path.stat()
        except OSError as error:
            raise InputError(f"it cannot be read. {cause_of(error)}", file=str(path)) from error
        name = os.fsencode(path.name).decode(errors="replace")
        if not stat.S_ISREG(status.st_mode):
            raise InputError("this is not a file.", file=name)
        if path.suffix.lower().startswith(PROJECT_SUFFIX):
            raise InputError("this is an Earwitness project. Open it instead.", file=name)
        return cls(name, status.st_size, opened, str(path), encoding)

    @property
    def stem(self) -> str:
        """It may become an id, so its accents are spelt as they are typed. macOS often stores them apart."""
        return unicodedata.normalize("NFC", PurePosixPath(self.name).stem)

    @property
    def suffix(self) -> str:
        return PurePosixPath(self.name).suffix.lower()

    @property
    def head(self) -> bytes:
        return self.read(_HEAD)

    def read(self, limit: int = -1) -> bytes:
        with self.open() as stream:
            return stream.read(limit)

    def stream(self) -> IO[str]:
        encoding = self.encoding  # It may raise, so it is found before anything is opened.
        return io.TextIOWrapper(self.open(), encoding)

    def text(self, limit: int = -1) -> str:
        with self.stream() as stream:
            return stream.read(limit).lstrip("\ufeff").rstrip("\x1a\0")

    @cached_property
    def encoding(self) -> str:
        """An encoding in which the whole file decodes."""
        head = self.head
        if not head.strip() and self.size <= len(head):
            raise InputError("the file is empty.", file=self.name)
        certain = next((name for bom, name in _BOMS if head.startswith(bom)), self.chosen_encoding)
        certain = certain or _unmarked_utf16(head)
        if not certain and len(head.translate(None, _CONTROLS)) < len(head) * 0.99 - 1:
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

    def refuse_unreadable(self, office_kind: str) -> None:
        """Names the formats that people often have and Earwitness does not read."""
        if office_kind == "odf" or self.read(5) in (b"{\\rtf", b"\xd0\xcf\x11\xe0\xa1"):
            raise InputError(
                "this is an RTF, OpenDocument, old or password-protected Office file. Save it as .docx or .xlsx.",
                file=self.name,
            )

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
                while chunk := stream.read(_HEAD):
                    line += decoder.decode(chunk).count("\n")
                decoder.decode(b"", final=True)
            except UnicodeError as error:
                return line + chunk[: getattr(error, "start", 0)].count(b"\n")
        return None

    def _code_page(self) -> str | None:
        from earwitness.formats.code_pages import guess_code_page

        sample = bytearray()
        with self.open() as stream:
            while len(sample) < _HEAD and (line := stream.readline(_HEAD)):
                sample += b"" if line.isascii() else line
        return guess_code_page(bytes(sample))


@contextmanager
def located(source: Source) -> Iterator[None]:
    """Puts the file's name on whatever goes wrong while it is read."""
    try:
        yield
    except InputError as error:
        raise error.at(file=source.name) from None
    except (OSError, EOFError, UnicodeError, BadZipFile, zlib.error, lzma.LZMAError) as error:
        raise InputError(f"it is damaged, or changed while it was read ({error}).", file=source.name) from error


def _unmarked_utf16(head: bytes) -> str:
    even, odd = head[0::2].count(0), head[1::2].count(0)
    if max(even, odd) < max(4, len(head) * 0.04) or min(even, odd) * 20 > max(even, odd):
        return ""
    name = "utf-16-be" if even > odd else "utf-16-le"
    return name if "".join(head[:2000].decode(name, "ignore").split()).isprintable() else ""

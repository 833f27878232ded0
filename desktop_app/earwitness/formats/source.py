"""A file to read, and its bytes as text."""

import codecs
import io
import lzma
import os
import re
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
from earwitness.domain.speech.hearing import RECORDING_SUFFIXES
from earwitness.domain.transcripts.read_options import ENCODINGS
from earwitness.domain.words import quoted
from earwitness.formats import limits

PROJECT_SUFFIX = ".earwitness"
_HEAD = 1 << 16
_TERMINAL_COLOUR = re.compile(rb"\x1b\[[\d;]*m")
_CONTROL = re.compile(rb"[\x00-\x08\x0e-\x1f]")
_SEPARATOR = re.compile(rb"[,;\t|:]")  # of cells, or after a speaker's label
_MARKED = ("utf-8-sig", "utf-16", "utf-32")  # chardet's names for text that opens with a byte order mark
# What chardet may choose from. Left to itself, it takes some plain English for UTF-7, HZ or a mainframe's code page.
_CANDIDATES = (
    *ENCODINGS,
    *_MARKED,
    *("ascii", "utf-16-le", "utf-16-be", "iso8859_5", "iso8859_13", "cp866", "euc_jp"),
)


@dataclass(frozen=True)
class Source:
    """A file on disk or in a zip file, which can be opened any number of times."""

    name: str
    size: int
    open: Callable[[], IO[bytes]]
    path: str = ""  # as the user gave it
    chosen_encoding: str = ""

    @classmethod
    def of(cls, path: Path, encoding: str = "") -> "Source":
        """Makes the source for a path, and refuses anything but a readable file."""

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
        """The name without its extension.

        It may become an id, so its accents are spelt as they are typed. macOS often stores them apart.
        """
        return unicodedata.normalize("NFC", PurePosixPath(self.name).stem)

    @property
    def suffix(self) -> str:
        return PurePosixPath(self.name).suffix.lower()

    @property
    def head(self) -> bytes:
        return self.read(_HEAD)

    def read(self, limit: int = -1) -> bytes:
        """Returns the file's bytes, or the first `limit` of them."""
        with self.open() as stream:
            return stream.read(limit)

    def stream(self) -> IO[str]:
        """Opens the file as text."""
        encoding = self._checked_encoding  # It may raise, so it is found before anything is opened.
        return io.TextIOWrapper(self.open(), encoding)

    def text(self, *, most_bytes: int | None = None) -> str:
        """Returns the file's text. One over the limit, by default a document's, is refused before it is decoded."""
        limits.check_size(self.size, most_bytes or limits.DOCUMENT_BYTES)
        with self.stream() as stream:
            return _without_end_marks(stream.read())

    def start(self, characters: int) -> str:
        """Returns the first characters, from which to tell the file's kind. The rest is neither read nor checked."""
        encoding = self.encoding
        with io.TextIOWrapper(self.open(), encoding, errors="replace") as stream:
            return _without_end_marks(stream.read(characters))

    @cached_property
    def encoding(self) -> str:
        """The encoding that the user chose or chardet detected, from the start of the file."""
        import chardet

        limits.check_size(self.size, limits.STREAMED_BYTES)  # No kind of text may be larger.
        head = self.read(2 * chardet.DEFAULT_MAX_BYTES)  # More than it looks at, so that it knows the file goes on.
        if not head.strip() and self.size <= len(head):
            raise InputError("the file is empty.", file=self.name)
        sample = _without_controls(head)
        found = chardet.detect(sample, include_encodings=_CANDIDATES, compat_names=False, no_match_encoding=None)
        detected = found["encoding"]
        if self.chosen_encoding and detected not in _MARKED:  # One choice may cover many files, so a mark outranks it.
            encoding = self.chosen_encoding
        elif detected is None and self.suffix in RECORDING_SUFFIXES:
            raise InputError("this is a recording. Transcribe it, or import its transcript.", file=self.name)
        elif detected is None:
            raise InputError("this is a binary file, not text in a format that Earwitness reads.", file=self.name)
        else:
            encoding = _our_name(detected)
        try:
            io.TextIOWrapper(io.BytesIO(), encoding)
        except LookupError:
            raise InputError(f"{quoted(encoding)} is not a known text encoding.", file=self.name) from None
        return encoding

    @cached_property
    def _checked_encoding(self) -> str:
        """The encoding, once the whole file is known to decode in it."""
        encoding = self.encoding
        line = self._undecodable_line(encoding)
        if line is not None:
            raise InputError(
                f"the text is not valid {encoding.upper().removesuffix('-SIG')}. "
                "Save the file as UTF-8, or name its encoding (--encoding).",
                file=self.name,
                place=f"line {line}",
            )
        return encoding

    def refuse_unreadable(self, office_kind: str) -> None:
        """Refuses by name the formats that people often have and Earwitness does not read."""
        if office_kind == "odf" or self.read(5) in (b"{\\rtf", b"\xd0\xcf\x11\xe0\xa1"):
            raise InputError(
                "this is an RTF, OpenDocument, old or password-protected Office file. Save it as .docx or .xlsx.",
                file=self.name,
            )

    @property
    def encoding_is_guess(self) -> bool:
        """Whether the file is read in a legacy encoding that nobody chose."""
        return not self.chosen_encoding and not self.encoding.startswith("utf")

    def _undecodable_line(self, encoding: str) -> int | None:
        """Returns the number of the first line that is not valid in this encoding, if there is one."""
        decoder, line = codecs.getincrementaldecoder(encoding)(), 1
        with self.open() as stream:
            try:
                while chunk := stream.read(_HEAD):
                    line += decoder.decode(chunk).count("\n")
                decoder.decode(b"", final=True)
            except UnicodeError as error:
                return line + chunk[: getattr(error, "start", 0)].count(b"\n")
        return None


def _without_end_marks(text: str) -> str:
    return text.lstrip("\ufeff").rstrip("\x1a\0")


def _without_controls(head: bytes) -> bytes:
    """Takes out the control characters that text can hold, since chardet calls a file binary for a few of them.

    Any text may have a terminal's colours and a DOS end-of-file mark. One that opens with a clean header or labelled
    line may have any others further down, pasted into a note or a turn.
    """
    sample = _TERMINAL_COLOUR.sub(b"", head).rstrip(b"\x1a\0")
    clean_start = _CONTROL.split(sample, maxsplit=1)[0]
    clean_lines = clean_start.replace(b"\r", b"\n").rpartition(b"\n")[0]
    if _SEPARATOR.search(clean_lines) and not sample.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return _CONTROL.sub(b"", sample)
    return sample


def _our_name(detected: str) -> str:
    """Spells chardet's name for an encoding as `ENCODINGS` does."""
    if detected == "ascii":
        return "utf-8"  # chardet saw only the start of the file.
    return detected if detected.startswith("utf") else detected.replace("-", "_")


@contextmanager
def located(source: Source) -> Iterator[None]:
    """Puts the file's name on whatever goes wrong while it is read."""
    try:
        yield
    except InputError as error:
        raise error.at(file=source.name) from None
    except (OSError, EOFError, UnicodeError, BadZipFile, zlib.error, lzma.LZMAError) as error:
        raise InputError(f"it is damaged, or changed while it was read ({error}).", file=source.name) from error

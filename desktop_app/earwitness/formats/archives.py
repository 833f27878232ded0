"""Folders and zip files, as the files inside them."""

import io
import os
import re
import zipfile
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO

from earwitness.domain.errors import InputError
from earwitness.domain.file_errors import cause_of
from earwitness.domain.file_names import is_litter
from earwitness.domain.speech.hearing import RECORDING_SUFFIXES
from earwitness.domain.words import natural_order
from earwitness.formats import limits
from earwitness.formats.source import PROJECT_SUFFIX, Source

_OTHER_KINDS = ".png .jpg .jpeg .gif .svg .heic .css .js .pptx .yaml .yml .toml"
_NOT_TEXT = frozenset([*RECORDING_SUFFIXES, *_OTHER_KINDS.split()])
_BODY = re.compile(r"word/document\d*\.xml|content\.xml")
_NEW_LINE = re.compile(rb"<(?:w:p|w:br|text:p|text:h|text:line-break)[\s/>]")
_UTF8_NAME = 0x800  # a flag of a zip entry


@dataclass
class Gathered:
    """The files that can be read, those that cannot, and the names of those that are not text."""

    sources: list[Source] = field(default_factory=list)
    failed: list[tuple[str, InputError]] = field(default_factory=list)
    skipped: list[str] = field(default_factory=list)


def gather(paths: Sequence[Path]) -> Gathered:
    """Opens up folders and zip files.

    Every source has a name of its own: its path within the folder or zip file that was given.
    """
    found = Gathered()
    paths = list(dict.fromkeys(paths))
    several = Counter(path.name for path in paths)
    folders = sum(map(os.path.isdir, paths))
    for path in paths:
        if os.path.isdir(path):  # noqa: PTH112 (Path.is_dir raises on a name that is too long)
            before = len(found.sources) + len(found.failed)
            for file in _walk(path, found):
                inside = file.relative_to(path.parent if folders > 1 else path).as_posix()
                if _is_wanted(inside, found):
                    _add_path(file, inside, found)
            if len(found.sources) + len(found.failed) == before:
                found.failed.append((str(path), InputError("this folder holds no files to read.", file=str(path))))
        else:
            _add_path(path, path.as_posix() if several[path.name] > 1 else path.name, found)
    return found


def office_kind(source: Source) -> str:
    """Returns `docx`, `xlsx` or `odf` for a zip file that is really a document, and otherwise nothing."""
    if not source.head.startswith(b"PK\x03\x04"):
        return ""
    with limits.parsing("a zip, Word or Excel file"), source.open() as stream, zipfile.ZipFile(stream) as archive:
        kind = _kind_holding(set(archive.namelist()))
        if kind:
            check_unpacked(archive, limits.WHOLE_BYTES)
        return kind


def check_paragraphs(source: Source) -> None:
    """Refuses a Word or OpenDocument text with too many paragraphs, without holding its XML in memory."""
    count = 0
    with source.open() as stream, zipfile.ZipFile(stream) as archive:
        for name in filter(_BODY.fullmatch, archive.namelist()):
            with archive.open(name) as xml:
                while block := xml.read(limits.MB):
                    count += len(_NEW_LINE.findall(block))  # It misses a tag that two blocks share, which is harmless.
                    limits.check_pieces(count, "paragraphs")


def _kind_holding(names: set[str]) -> str:
    if "[Content_Types].xml" not in names:
        return "odf" if {"mimetype", "content.xml"} <= names else ""
    if any(name.startswith("word/") for name in names):
        return "docx"
    return "xlsx" if "xl/workbook.xml" in names else ""


def _walk(folder: Path, found: Gathered) -> Iterator[Path]:
    def unreadable(error: OSError) -> None:
        refusal = InputError(f"it cannot be read. {cause_of(error)}", file=error.filename)
        found.failed.append((error.filename, refusal))

    count = 0
    for parent, folders, files in os.walk(folder, onerror=unreadable):
        folders[:] = sorted((name for name in folders if not _is_hidden(name)), key=natural_order)
        count += len(files)
        if count > limits.FILES:
            raise InputError(f"it holds over {limits.FILES:,} files. Choose a smaller folder.", file=str(folder))
        yield from (Path(parent, name) for name in sorted(files, key=natural_order))


def _is_hidden(name: str) -> bool:
    return is_litter(name) or (name.startswith((".", "~$")) and name != "..")


def _is_wanted(name: str, found: Gathered) -> bool:
    path = PurePosixPath(name)
    if any(map(_is_hidden, path.parts)):
        return False
    if path.suffix.lower().startswith(PROJECT_SUFFIX):
        return False
    if path.suffix.lower() in _NOT_TEXT:
        found.skipped.append(os.fsencode(name).decode(errors="replace"))
        return False
    return True


def _add_path(path: Path, name: str, found: Gathered) -> None:
    try:
        _add(replace(Source.of(path), name=os.fsencode(name).decode(errors="replace")), found, 0)
    except InputError as error:
        found.failed.append((str(path), error.at(file=path.name)))


def _add(source: Source, found: Gathered, depth: int) -> None:
    if not source.head.startswith((b"PK\x03\x04", b"PK\x05\x06")) or office_kind(source):
        found.sources.append(source)
        return
    if depth >= limits.ZIP_DEPTH:
        raise InputError(f"zip files are nested more than {limits.ZIP_DEPTH} deep. Unpack it first.")
    with limits.parsing("a zip file"):
        if depth:
            limits.check_size(source.size, limits.WHOLE_BYTES)
        # It stays open for as long as a source refers to it. Nothing is unpacked to the disk.
        archive = zipfile.ZipFile(io.BytesIO(source.read()) if depth else source.path)
        check_unpacked(archive, limits.UNPACKED_BYTES)
    named = sorted(((name_of(entry), entry) for entry in archive.infolist()), key=lambda pair: natural_order(pair[0]))
    members = [(inside, entry) for inside, entry in named if not inside.endswith("/") and _is_wanted(inside, found)]
    if not members:
        raise InputError("this zip file holds no files to read.")
    for inside, entry in members:
        name = f"{source.name}/{inside}"
        try:
            if entry.flag_bits & 1:
                raise InputError("it is protected by a password. Unpack it first.")
            member = Source(name, entry.file_size, partial(_open, archive, entry), f"{source.path}/{inside}")
            with limits.parsing("readable in its zip file"):
                _add(member, found, depth + 1)
        except InputError as error:
            found.failed.append((name, error.at(file=name)))
    limits.check_size(sum(each.size for each in found.sources), limits.UNPACKED_BYTES, "unpacked, the import")


def name_of(entry: zipfile.ZipInfo) -> str:
    """Returns an entry's path.

    Windows PowerShell parts folders with a backslash, and macOS writes UTF-8 without saying so.
    """
    name = entry.filename.replace("\\", "/")
    if not entry.flag_bits & _UTF8_NAME:
        with suppress(UnicodeError):
            return name.encode("cp437").decode()
    return name


def _open(archive: zipfile.ZipFile, entry: zipfile.ZipInfo) -> IO[bytes]:
    return archive.open(entry)


def check_unpacked(archive: zipfile.ZipFile, limit: int) -> None:
    """Refuses a zip file that holds too many files, or that would unpack to too much."""
    entries = archive.infolist()
    if len(entries) > limits.FILES:
        raise InputError(f"it holds over {limits.FILES:,} files. Split it.")
    unpacked = sum(entry.file_size for entry in entries)
    packed = sum(entry.compress_size for entry in entries)
    limits.check_size(unpacked, limit, "unpacked, it")
    if unpacked > max(32 * limits.MB, limits.COMPRESSION * packed):
        raise InputError(
            f"it would unpack to {unpacked // limits.MB:,} MB, over the limit of {limits.COMPRESSION} times its size."
        )

"""The zip file of a REFI-QDA project, whose names vary in case from one program to another."""

import zipfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import PurePosixPath

from earwitness.domain.errors import InputError
from earwitness.domain.words import name_key, quoted
from earwitness.formats import limits
from earwitness.formats.archives import check_unpacked, name_of
from earwitness.formats.passages import refi_xml
from earwitness.formats.source import Source

SUFFIX = ".qdpx"
_KIND = "a REFI-QDA project"


class Archive:
    """A project's XML, and the files beside it. Nothing is unpacked to the disk, or looked for outside the archive."""

    def __init__(self, zipped: zipfile.ZipFile) -> None:
        self._zipped = zipped
        self._entries = {}
        self._read = 0
        for entry in zipped.infolist():
            name = PurePosixPath(name_of(entry)).name
            if not name.startswith("."):
                self._entries[name_key(name)] = entry
        projects = [name for name in self._entries if name.endswith(".qde")]
        if len(projects) != 1:
            raise InputError(f"it is not {_KIND}, which holds one .qde file. This has {len(projects) or 'none'}.")
        self.xml = self.read(projects[0]) or b""
        self.root = refi_xml.parsed(self.xml)
        if self.root.tag != "Project":
            raise InputError(f"its .qde file is not {_KIND}.")

    def read(self, path: str) -> bytes | None:
        """Returns the file that a path such as `internal://1.txt` names, or None if the archive does not have it."""
        name = path.replace("\\", "/").rpartition("/")[2]
        entry = self._entries.get(name_key(name))
        if entry is None:
            return None
        if entry.flag_bits & 1:
            raise InputError("it is protected by a password. Export it without one.")
        self._read += entry.file_size
        limits.check_size(entry.file_size, limits.DOCUMENT_BYTES, quoted(name))
        limits.check_size(self._read, limits.WHOLE_BYTES, "its text")
        with limits.parsing(_KIND), self._zipped.open(entry) as stream:
            return stream.read(entry.file_size + 1)


@contextmanager
def opened(source: Source) -> Iterator[Archive]:
    """Opens a `.qdpx`, or raises `InputError` if it is damaged or too large."""
    with ExitStack() as stack:
        with limits.parsing(_KIND):
            zipped = stack.enter_context(zipfile.ZipFile(stack.enter_context(source.open())))
        check_unpacked(zipped, limits.UNPACKED_BYTES)
        yield Archive(zipped)

"""Putting an export and its companions in place, only once all of them are whole."""

import hashlib
import json
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from earwitness.domain.errors import InputError, StorageError
from earwitness.domain.release import MANIFEST, SIDECARS


def companion(path: Path, ending: str) -> Path:
    return path.with_name(path.name + ending)


def _files(path: Path) -> list[Path]:
    return sorted(each for each in path.rglob("*") if not each.is_dir()) if path.is_dir() else [path]


def check_folder(path: Path) -> None:
    """A folder is replaced only if it is empty, or holds an earlier export and nothing else."""
    if not os.path.lexists(path):
        return
    if not path.is_dir() or path.is_symlink():
        raise InputError("this format needs a folder, and something else has that name.", file=path.name)
    listed = set()
    with suppress(OSError, ValueError, KeyError, TypeError):
        listed = {entry["path"] for entry in json.loads(companion(path, MANIFEST).read_text("utf-8"))["files"]}
    if any(file.relative_to(path.parent).as_posix() not in listed for file in _files(path)):
        raise InputError(
            "this folder holds other files, which an export would replace. Choose a new one.", file=path.name
        )


class Stage:
    def __init__(self, path: Path, folder: Path) -> None:
        self._path, self._folder, self.data = path, folder, folder / "new" / path.name
        self.data.parent.mkdir()

    def hashes(self) -> list[dict[str, Any]]:
        found = []
        for file in _files(self.data.parent):
            with file.open("rb") as stream:
                digest = hashlib.file_digest(stream, "sha256").hexdigest()
            found.append(
                {"path": file.relative_to(self.data.parent).as_posix(), "bytes": file.stat().st_size, "sha256": digest}
            )
        return found

    def publish(self) -> None:
        """The manifest goes first and comes last, so one that is there describes the files beside it."""
        endings = ["", *reversed(SIDECARS)]
        if any(companion(self._path, ending).is_dir() for ending in SIDECARS):
            raise InputError("a folder has the name of one of this export's files.", file=self._path.name)
        moved = []
        try:
            for ending in reversed(endings):
                old = companion(self._path, ending)
                if os.path.lexists(old) and (ending or old.is_dir()):  # A file is replaced in one step.
                    moved.append((old.rename(self._folder / f"old{ending}"), old))
            self.data.replace(self._path)
        except OSError:
            for aside, old in moved:
                aside.rename(old)
            raise
        for ending in endings[1:]:
            if (new := companion(self.data, ending)).exists():
                new.replace(companion(self._path, ending))


@contextmanager
def staged(path: Path) -> Iterator[Stage]:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(dir=path.parent, prefix=".export-") as folder:
            yield Stage(path, Path(folder))
    except OSError as error:
        raise StorageError(f"{path}: it cannot be written. {error.strerror}.") from error

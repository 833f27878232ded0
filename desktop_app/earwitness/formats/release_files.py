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


def _hash(file: Path) -> str:
    with file.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def _listed(path: Path) -> dict[Path, str]:
    """By the manifest of an earlier export to this place."""
    with suppress(OSError, ValueError, KeyError, TypeError):
        files = json.loads(companion(path, MANIFEST).read_text("utf-8"))["files"]
        return {path.parent / entry["path"]: entry["sha256"] for entry in files}
    return {}


def _is_ours(file: Path, listed: dict[Path, str]) -> bool:
    return file in listed and file.is_file() and _hash(file) == listed[file]


def check_folder(path: Path) -> None:
    """A folder is replaced only if it is empty, or holds an earlier export and nothing else."""
    if not os.path.lexists(path):
        return
    if not path.is_dir() or path.is_symlink():
        raise InputError("this format needs a folder, and something else has that name.", file=path.name)
    if not all(_is_ours(file, listed) for listed in [_listed(path)] for file in _files(path)):
        raise InputError(
            "this folder holds other files, or changed ones, which an export would replace. Choose a new one.",
            file=path.name,
        )


class Stage:
    def __init__(self, path: Path, folder: Path) -> None:
        self._path, self._folder, self.data = path, folder, folder / "new" / path.name
        self.data.parent.mkdir()

    def hashes(self) -> list[dict[str, Any]]:
        found = []
        for file in _files(self.data.parent):
            found.append(
                {
                    "path": file.relative_to(self.data.parent).as_posix(),
                    "bytes": file.stat().st_size,
                    "sha256": _hash(file),
                }
            )
        return found

    def publish(self) -> None:
        """The manifest goes first and comes last, so one that is there describes the files beside it."""
        endings = ["", *reversed(SIDECARS)]
        if any(companion(self._path, ending).is_dir() for ending in SIDECARS):
            raise InputError("a folder has the name of one of this export's files.", file=self._path.name)
        moved, listed = [], _listed(self._path)
        try:
            for ending in reversed(endings):
                old = companion(self._path, ending)
                is_outdated = old.exists() if ending == MANIFEST else _is_ours(old, listed) if ending else old.is_dir()
                if is_outdated:  # Any other file is replaced in one step, or left alone.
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

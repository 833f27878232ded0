"""Checked copies of a project, in a folder beside it."""

import os
import re
import shutil
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

from earwitness.domain.errors import DamagedError, StorageError
from earwitness.domain.ids import new_id
from earwitness.store.database import Database

_FOLDER, _STAMP = "-backups", "%Y-%m-%dT%H%M%S.%fZ"
_NAME = re.compile(r"(\d{4}-\d\d-\d\dT\d{6}\.\d{6}Z) (\w+)( before upgrade)?\.earwitness")
_PAGES_AT_A_TIME, _SPARE_BYTES = 2000, 50_000_000
_KEEP_NEWEST, _KEEP_DAYS = 3, 5


class Backup(NamedTuple):
    made: datetime
    path: Path
    project: str  # the start of its id: another project may once have had the same file name
    is_before_upgrade: bool


def folder_of(project: Path) -> Path:
    return project.with_name(project.name + _FOLDER)


def existing(project: Path) -> list[Backup]:
    """Newest first. The project itself need not be readable."""
    matches = ((path, _NAME.fullmatch(path.name)) for path in folder_of(project).glob("*"))
    found = (
        Backup(datetime.strptime(match[1], _STAMP).replace(tzinfo=UTC), path, match[2], bool(match[3]))
        for path, match in matches
        if match
    )
    return sorted(found, reverse=True)


def own(db: Database) -> list[Backup]:
    identity = _identity(db)
    return [backup for backup in existing(db.path) if backup.project == identity]


def _identity(db: Database) -> str:
    return re.sub(r"\W", "", str(db.value("SELECT value FROM project WHERE key = 'id'") or ""))[:8] or "packet"


@contextmanager
def _explained(what: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise StorageError(f"{what}. {error.strerror}.") from error


def make(db: Database, advance: Callable[[float], object] = float, is_before_upgrade: bool = False) -> Backup:
    """Of one moment, while others go on writing. A damaged project gives none, so it cannot push out a good one."""
    folder, identity, made = folder_of(db.path), _identity(db), datetime.now(UTC)
    path = folder / f"{made.strftime(_STAMP)} {identity}{' before upgrade' * is_before_upgrade}.earwitness"
    scratch = folder / f".{identity}.{new_id()}.part"
    with _explained(f"{db.path.name}: no backup could be made in {folder}"):
        folder.mkdir(exist_ok=True)
        if shutil.disk_usage(folder).free < db.path.stat().st_size + _SPARE_BYTES:
            raise StorageError(f"{db.path.name}: no backup was made, since it would fill the disk. Free some space.")
        try:
            scratch.touch(db.path.stat().st_mode & 0o666 | 0o600)
            copy_into(db, scratch, advance)
            scratch.replace(path)
        finally:
            scratch.unlink(missing_ok=True)
    return Backup(made, path, identity, is_before_upgrade)


def copy_into(db: Database, empty: Path, advance: Callable[[float], object]) -> None:
    with closing(Database(empty)) as copy, db.reading(), db.translated():
        db.value("SELECT count(*) FROM sqlite_schema")  # The first read fixes the moment.
        db.connection.backup(
            copy.connection, pages=_PAGES_AT_A_TIME, progress=lambda _, left, total: advance(1 - left / total)
        )
        if not _is_whole(copy.connection):
            raise DamagedError(f"{db.path.name}: the file is damaged, so no copy was made of it.")
    with empty.open("r+b") as stream:
        os.fsync(stream.fileno())


def _is_whole(connection: sqlite3.Connection) -> bool:
    return bool(connection.execute("PRAGMA quick_check(1)").fetchone()[0] == "ok")


def rotate(db: Database) -> None:
    """Keeps the newest few, the last of each recent working day, and those made before an upgrade."""
    usual = [backup for backup in own(db) if not backup.is_before_upgrade]
    last_of_day = {backup.made.astimezone().date(): backup for backup in reversed(usual)}
    kept = {*usual[:_KEEP_NEWEST], *list(last_of_day.values())[-_KEEP_DAYS:]}
    with _explained("An old backup could not be removed"):
        for backup in set(usual) - kept:
            backup.path.unlink(missing_ok=True)
        for left in folder_of(db.path).glob(".*.part*"):  # by a process that was killed
            if datetime.now(UTC).timestamp() - left.stat().st_mtime > 3600:
                left.unlink(missing_ok=True)


def remove_all(db: Database) -> None:
    """Also those under a name that the project once had, and any that is half made."""
    identity = _identity(db)
    with _explained("A backup that holds the erased text could not be removed"):
        for path in [path for folder in db.path.parent.glob(f"*{_FOLDER}") for path in folder.glob(f"*{identity}*")]:
            if _NAME.match(path.name) or path.name.startswith(f".{identity}."):
                path.unlink(missing_ok=True)

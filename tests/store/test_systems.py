"""What Windows and macOS need of the project file, as far as any system can show it."""

import os
import shutil
import struct
import sys
from pathlib import Path, PureWindowsPath
from types import SimpleNamespace
from urllib.parse import unquote, urlsplit

import pytest

import samples
from earwitness import disk
from earwitness.domain.errors import InputError, StorageError
from earwitness.store import backups, database, lock_guard
from earwitness.store.datasets import datasets
from earwitness.store.transcripts import transcripts
from earwitness.workflows.project import Project


@pytest.mark.parametrize(
    "name", [r"C:\My work\a#1%41.earwitness", r"\\server\share\a.earwitness", r"\\?\C:\deep\a.earwitness"]
)
def test_a_windows_path_reaches_sqlite_whole_and_with_no_host(name):
    parts = urlsplit(database.uri_of(PureWindowsPath(name)))
    assert (parts.netloc, unquote(parts.path), parts.query, parts.fragment) == ("", name, "mode=rw", "")


@pytest.mark.parametrize("name", ["a#b", "100%41", "é 语", "a&mode=ro", *["why?"] * (os.name == "posix")])
def test_a_project_opens_under_a_name_that_means_something_in_a_uri(name):
    with Project(samples.empty_project(Path(f"{name}.earwitness"))) as project:
        samples.add(project, samples.interviews(1))
    assert [path.name for path in Path().glob("*.earwitness*")] == [f"{name}.earwitness"]


def test_closing_lets_go_of_the_file_though_a_query_was_left_half_read(project):
    rows = project.db.each("SELECT 1 FROM sqlite_schema a, sqlite_schema b")
    next(rows)
    project.close()
    assert list(Path().glob("test.earwitness-*")) == []


@pytest.mark.skipif(os.name != "posix", reason="it replaces a file that is open")
@pytest.mark.parametrize(
    ("system", "renumbered", "lost"),
    [("linux", "-wal", True), ("darwin", "-wal", False), ("darwin", "-shm", True), ("win32", "", False)],
)
def test_a_new_file_number_counts_as_a_loss_only_where_numbers_are_steady(
    corpus, monkeypatch, system, renumbered, lost
):
    monkeypatch.setattr(database, "sys", SimpleNamespace(platform=system))
    corpus.db.watch()
    path = Path(f"{corpus.path}{renumbered}")
    shutil.copy(path.rename("original"), path)
    assert corpus.is_lost is lost
    path.unlink()
    assert corpus.is_lost
    Path("original").rename(path)


def test_the_guard_asks_macos_for_its_own_kind_of_lock(monkeypatch):
    asked = []
    fcntl = SimpleNamespace(F_RDLCK=1, F_UNLCK=2, fcntl=lambda *arguments: asked.append(arguments))
    monkeypatch.setitem(sys.modules, "fcntl", fcntl)
    monkeypatch.setattr(lock_guard, "sys", SimpleNamespace(platform="darwin"))
    lock_guard._lock(7, True, 128, 1)
    # From <sys/fcntl.h>: F_OFD_SETLK, and l_start, l_len, l_pid, l_type, l_whence.
    assert asked == [(7, 90, struct.pack("=QQIHH", 128, 1, 0, 1, 0))]


@pytest.mark.parametrize("system", ["linux", "win32"])
def test_a_finished_file_takes_a_free_name_and_never_a_taken_one(monkeypatch, system):
    monkeypatch.setattr(disk, "sys", SimpleNamespace(platform=system))
    Path("scratch").write_bytes(b"new")
    Path("taken").write_bytes(b"old")
    with pytest.raises(InputError, match="never overwritten"):
        disk.rename_to_free(Path("scratch"), Path("taken"))
    disk.rename_to_free(Path("scratch"), Path("free"))
    assert (Path("taken").read_bytes(), Path("free").read_bytes()) == (b"old", b"new")


@pytest.mark.skipif(sys.platform != "linux", reason="a link stands in for a file system that ignores case")
def test_backups_are_removed_though_the_project_was_opened_under_another_case(corpus, monkeypatch):
    made = backups.make(corpus.db)
    as_typed = corpus.path.with_name("TEST.EARWITNESS-BACKUPS")
    as_typed.symlink_to(made.path.parent)
    monkeypatch.setattr(backups, "folder_of", lambda _: as_typed)
    backups.remove_all(corpus.db)
    assert not made.path.exists()


def test_a_backup_that_another_program_holds_is_named_as_such(corpus, monkeypatch):
    def in_use(*_, **__):
        error = PermissionError(13, "The process cannot access the file")
        error.winerror = 32
        raise error

    backups.make(corpus.db)
    monkeypatch.setattr("earwitness.domain.file_errors._PAUSES", ())
    with monkeypatch.context() as patch:
        patch.setattr(Path, "unlink", in_use)
        with pytest.raises(StorageError, match=r"could not be removed\. Another program has it open"):
            backups.remove_all(corpus.db)


def test_an_imported_file_is_known_under_another_case_or_spelling_of_its_name(project):
    samples.add(project, samples.interviews(1), name="Cafe\u0301.jsonl")
    assert transcripts.count(project.db) == 2
    found = [datasets.holding_file(project.db, name) for name in ("CAF\u00c9.JSONL", "afe\u0301.jsonl")]
    assert found == ["Interviews", ""]

"""Files that come from Windows and macOS, and files written there."""

import zipfile
from pathlib import Path
from types import SimpleNamespace

import pytest

from earwitness.domain import file_errors
from earwitness.domain.errors import StorageError
from earwitness.domain.file_names import portable_stem
from earwitness.formats.archives import gather
from earwitness.formats.output import replacing
from earwitness.formats.release_files import check_folder, staged
from earwitness.formats.source import Source


@pytest.fixture
def held_open(monkeypatch):
    """Makes that many attempts to replace a file fail as they do on Windows."""
    monkeypatch.setattr(file_errors, "sys", SimpleNamespace(platform="win32"))
    monkeypatch.setattr(file_errors, "_PAUSES", (0, 0, 0))

    def hold(times):
        left, replace = iter(range(times)), Path.replace

        def refusing(old, new):
            if next(left, None) is not None:
                raise PermissionError(13, "Access is denied")
            return replace(old, new)

        monkeypatch.setattr(Path, "replace", refusing)

    return hold


def test_a_file_that_a_scanner_holds_for_a_moment_is_written(held_open):
    held_open(2)
    with replacing(Path("out.csv")) as stream:
        stream.write("new\n")
    assert Path("out.csv").read_bytes() == b"new\n"


def test_a_file_that_stays_open_elsewhere_is_kept_and_the_remedy_is_named(held_open):
    Path("out.csv").write_bytes(b"old")
    held_open(100)
    said = r"out\.csv: it cannot be written\. Access is denied\. If another program has it open, close it"
    with pytest.raises(StorageError, match=said), replacing(Path("out.csv")) as stream:
        stream.write("new")
    assert {path.name: path.read_bytes() for path in Path().iterdir()} == {"out.csv": b"old"}


def test_an_export_waits_for_a_scanner_and_leaves_no_working_folder(held_open, tmp_path):
    held_open(2)
    with staged(tmp_path / "out.jsonl") as stage:
        stage.data.write_bytes(b"{}")
        stage.publish()
    assert [path.name for path in Path().iterdir()] == ["out.jsonl"]


def test_a_path_too_long_for_windows_is_named_as_the_likely_cause(held_open):
    assert "too long for Windows" in file_errors.cause_of(FileNotFoundError(2, "No such file", "C:\\" + "a" * 260))
    assert file_errors.cause_of(FileNotFoundError(2, "No such file", "C:\\a")) == "No such file."


def test_an_error_with_no_number_still_says_what_happened():
    assert file_errors.cause_of(OSError("The drive went away.")) == "The drive went away."


def test_looking_into_an_exports_folder_does_not_stop_it_being_replaced(tmp_path):
    (folder := tmp_path / "out").mkdir()
    for name in (".DS_Store", "Thumbs.db", "desktop.ini"):
        (folder / name).touch()
    check_folder(folder)


def test_a_drives_own_folders_are_passed_over():
    for name in ("$RECYCLE.BIN/deleted.txt", "System Volume Information/IndexerVolumeGuid", "p1.txt"):
        (path := Path("stick", name)).parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(b"Q: Why?\nA: Because.")
    assert [source.name for source in gather([Path("stick")]).sources] == ["p1.txt"]


def test_names_in_zip_files_from_powershell_and_finder_are_read_as_meant():
    with zipfile.ZipFile("all.zip", "w") as archive:
        for name in ("wave 1\\", "wave 1\\p1.txt", "JosXX.txt"):
            archive.writestr(name, "Q: Why?\nA: Because.")
    Path("all.zip").write_bytes(Path("all.zip").read_bytes().replace(b"JosXX", "José".encode()))
    assert [source.name for source in gather([Path("all.zip")]).sources] == [
        "all.zip/José.txt",
        "all.zip/wave 1/p1.txt",
    ]


def test_an_id_from_a_macos_file_name_is_spelt_as_it_is_typed():
    (path := Path("Jose\u0301.txt")).touch()
    assert Source.of(path).stem == "Jos\u00e9"


@pytest.mark.parametrize(
    ("text", "stem"),
    [
        ("CON", "CON_"),
        ("nul.old", "nul_.old"),
        ("com¹", "com¹_"),
        ("Conrad", "Conrad"),
        ('a:b*?"c', "a-b-c"),
        ("Smith Jr. ", "Smith Jr"),
        ("..", "unnamed"),
        ("語" * 100, "語" * 60),
    ],
)
def test_a_name_made_from_users_text_suits_every_system(text, stem):
    assert portable_stem(text, "unnamed") == stem

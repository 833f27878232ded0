import pytest
from PySide6.QtWidgets import QMessageBox

from earwitness.ui.window import location
from earwitness.workflows import backing_up
from earwitness.workflows.project import Project
from earwitness.workflows.transcripts import browsing


def test_the_window_backs_up_and_offers_the_backup_when_the_file_is_damaged(app, corpus):
    corpus.close()
    app.open(corpus)
    app.window.backups.timeout.emit()
    app.settle()
    app.command("close_project")
    corpus.path.write_bytes(b"lost" * 2000)
    app.open(corpus)
    app.click("Restore the newest good backup", app.dialog(QMessageBox))
    assert "test.earwitness is unchanged" in app.dismiss()
    assert (browsing.count(app.window.workspace.context.project), corpus.path.read_bytes()[:4]) == (12, b"lost")


def test_a_chosen_backup_is_restored_as_a_new_project(app, corpus):
    app.open(corpus)
    app.command("backups")
    assert not app.dialog().confirm.isEnabled()
    app.click("Back up now")
    app.confirm()
    assert backing_up.when(backing_up.existing(corpus.path)[0]) in app.dismiss()
    assert app.window.workspace.context.project.path.name.startswith("test as of ")


def test_a_synced_folder_is_warned_of_once(app, tmp_path):
    with Project.create(tmp_path / "OneDrive - Lab" / "p.earwitness") as project:
        app.open(project)
        assert "synced folder" in app.dismiss()
        app.command("close_project")
        app.open(project)
        assert not [box for box in app.window.findChildren(QMessageBox) if box.isVisible()]


@pytest.mark.parametrize(
    ("file_system", "device", "is_remote"),
    [
        ("nfs4", "host:/home", True),
        ("NTFS", r"\\host\share", True),
        ("NTFS", r"\\?\Volume{1}", False),
        ("ext4", "/dev/sda", False),
    ],
)
def test_network_drives_are_told_from_local_ones(file_system, device, is_remote):
    assert location.is_remote(file_system, device) == is_remote

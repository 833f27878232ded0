"""Places where a project is not safe to work on."""

import os
import re
from pathlib import Path

from PySide6.QtCore import QStorageInfo

_SYNCED = re.compile(
    r"(?:Dropbox|OneDrive|Google ?Drive|My Drive|iCloud ?Drive|Mobile Documents|CloudStorage|Nextcloud"
    r"|ownCloud|Box Sync)"
    r"(?: ?[-(].*)?",
    re.IGNORECASE,
)
_SYNC_MARKS = (".dropbox.cache", ".stfolder", ".nextcloudsync.log", ".owncloudsync.log")
_REMOTE = re.compile(r"nfs\d?|cifs|smb\w*|afpfs|afs|webdav|davfs|9p|lustre|fuse\.(?:sshfs|rclone|gvfsd-fuse)")
_ADVICE = (
    "Keep the project on this computer's own disk, and copy it there only when it is closed. To work with others, "
    "send each of them a packet."
)


def is_remote(file_system: str, device: str) -> bool:
    """Tells whether a volume is a network drive, from its type or from a device such as //server/share."""
    return bool(_REMOTE.fullmatch(file_system.lower())) or bool(re.match(r"//|\\\\(?![?.]\\)", device))


def warning_for(path: Path) -> str:
    """Returns a warning for a project in a synced folder or on a network drive, and nothing for any other."""
    path = path.resolve()
    for folder in path.parents:
        if _SYNCED.fullmatch(folder.name) or any(os.path.lexists(folder / mark) for mark in _SYNC_MARKS):
            return (
                f"{path.name} seems to be in a synced folder, {folder}. Syncing it while it is open can damage "
                f"it. {_ADVICE}"
            )
    volume = QStorageInfo(str(path.parent))
    if is_remote(volume.fileSystemType().toStdString(), volume.device().toStdString()):
        return f"{path.name} is on a network drive, where two computers that open it can damage it. {_ADVICE}"
    return ""

"""Where the packets from links are kept. A window asks this as it starts, so it loads nothing for speaking to a hub."""

from pathlib import Path

from earwitness.store import project_file
from earwitness.workflows.project import Project
from earwitness.workflows.user_settings import user_folder

NOTE = "link.json"
EDITION = "hub edition"  # its key among a packet's own settings


def hub_folder() -> Path:
    """Returns the folder that has a folder for each link."""
    return user_folder().absolute() / "links"


def is_linked(project: Project) -> bool:
    """Says whether this is a link's packet. A copy of one, in another folder, is an ordinary packet."""
    return project.path.parent.parent == hub_folder() and bool(project_file.get_value(project.db, EDITION))

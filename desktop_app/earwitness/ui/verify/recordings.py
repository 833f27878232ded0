"""Linking recordings to transcripts."""

from typing import TYPE_CHECKING

from earwitness.domain.words import plural
from earwitness.ui.context import Context
from earwitness.ui.widgets import choosers, messages
from earwitness.workflows.verify import recordings

if TYPE_CHECKING:
    pass


def link_recordings(context: Context) -> None:
    def tell(count: int) -> None:
        context.announce()
        how = "A recording is matched by the transcript's id, or by the name of the file that it came from."
        messages.inform(context.window, f"Linked {plural(count, 'recording')}.", [how])

    if folder := choosers.folder_to_open(context.window, "The folder of recordings", context.folder):
        context.background(
            "Linking recordings", lambda project, progress: recordings.link_folder(project, folder, progress), tell
        )

"""Bringing the search index up to date after a large import."""

from earwitness.domain.progress import QUIETLY, Progress
from earwitness.store.long_job import LongJob
from earwitness.store.transcripts import search_index
from earwitness.workflows.project import Project


def waiting(project: Project) -> int:
    """Counts the transcripts that are not yet indexed."""
    return search_index.waiting(project.db)


def catch_up(project: Project, progress: Progress = QUIETLY) -> None:
    """Indexes all that is waiting.

    Whatever searches calls this first, so that no result is ever partial. Several may do so at once.
    """
    job = LongJob(project.db)
    total = waiting(project)
    while left := waiting(project):
        progress.report("Indexing transcripts for search", 1 - left / max(total, left))
        with job.turn():
            while search_index.add_next(project.db) and job.has_time:
                pass

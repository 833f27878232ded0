"""Correcting origin, person, date and other details. The text, and so any decision on it, is untouched."""

from collections.abc import Mapping, Sequence
from typing import Any

from earwitness.domain.errors import InputError
from earwitness.domain.transcripts.transcript import Details, TranscriptSummary
from earwitness.domain.verify.correction import detail, with_detail
from earwitness.domain.words import clean_name, listed
from earwitness.store.transcripts import transcripts
from earwitness.store.verify import batches, corrections
from earwitness.workflows.project import Project
from earwitness.workflows.studies.studies import enrol
from earwitness.workflows.verify.deciding import summary_of


def change(
    project: Project, key: str, values: Mapping[str, Any], person: str, batch: str | None = None
) -> dict[str, Any]:
    """Sets a transcript's details, and returns what the fields that changed held before."""
    db = project.db
    before: dict[str, Any] = {}
    with db.writing():
        summary = summary_of(project, key)
        reviewer = enrol(project, person)
        details = summary.details
        for name, value in values.items():
            field = clean_name(name, "field")
            was = detail(details, field)
            details = with_detail(details, field, value)
            if detail(details, field) != was:
                before[field] = was
                corrections.note_detail(db, key, reviewer.id, batch, field, was, detail(details, field))
        transcripts.set_details(db, key, details, summary.source)
    return before


def affected(project: Project, keys: Sequence[str], values: Mapping[str, Any]) -> list[TranscriptSummary]:
    """Returns those of these transcripts that the values would change."""

    def changed(details: Details) -> bool:
        return any(with_detail(details, field, value) != details for field, value in values.items())

    changed(Details())  # A bad value is refused even where nothing is chosen.
    summaries = [transcripts.by_key(project.db, key) for key in keys]
    return [summary for summary in summaries if summary and changed(summary.details)]


def change_many(project: Project, keys: Sequence[str], values: Mapping[str, Any], person: str) -> int:
    """Sets details on many transcripts as one batch, and returns how many changed."""
    project.require_whole()
    with project.db.writing():
        chosen = affected(project, keys, values)
        if not chosen:
            raise InputError("That would change nothing.")
        batch = batches.add(project.db, enrol(project, person).id, f"Set {listed(values)}", len(chosen))
        for summary in chosen:
            change(project, summary.key, values, person, batch)
    return len(chosen)


def undo_batch(project: Project, batch: str, person: str) -> int:
    """Restores the details that a batch set and that still stand, and returns how many transcripts that reached."""
    reached = set()
    for made in corrections.details_of_batch(project.db, batch):
        if detail(summary_of(project, made.transcript).details, made.field) == made.after:
            change(project, made.transcript, {made.field: made.before}, person)
            reached.add(made.transcript)
    return len(reached)

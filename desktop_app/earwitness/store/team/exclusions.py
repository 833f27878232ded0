"""Raters who are left out of a study's analysis. Each change is appended, and the last one stands."""

from earwitness.domain.ids import new_id
from earwitness.store.database import Database
from earwitness.store.project_file import now
from earwitness.store.tables.team import EXCLUSIONS, StoredExclusion


def add(db: Database, study: str, rater: str, reason: str, author: str) -> None:
    """Leaves a rater out of a study's analysis or, with no reason, takes them back in."""
    EXCLUSIONS.insert(db, StoredExclusion(new_id(), study, rater, reason, author, now()))


def standing(db: Database, study: str) -> dict[str, str]:
    """Returns the reason for each rater who is left out."""
    last = {row.rater_id: row.reason for row in EXCLUSIONS.select(db, "WHERE study_id = ? ORDER BY seq", study)}
    return {rater: reason for rater, reason in last.items() if reason}

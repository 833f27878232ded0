"""Raters who are left out of a study's analysis. Each change is appended, and the last one stands."""

from earwitness.domain.ids import new_id
from earwitness.store.database import Database
from earwitness.store.project_file import now


def add(db: Database, study: str, rater: str, reason: str, author: str) -> None:
    db.run("INSERT INTO exclusions VALUES (NULL, ?, ?, ?, ?, ?, ?)", new_id(), study, rater, reason, author, now())


def standing(db: Database, study: str) -> dict[str, str]:
    """The reason, by rater."""
    last: dict[str, str] = dict(
        db.all("SELECT rater_id, reason FROM exclusions WHERE study_id = ? ORDER BY seq", study)
    )
    return {rater: reason for rater, reason in last.items() if reason}

"""Judges, and how far each has got in a study."""

from earwitness.domain.json_text import from_json
from earwitness.domain.judges.judge import Judge, JudgeSettings
from earwitness.domain.rating.rating import Rater, RaterKind
from earwitness.store.database import Database
from earwitness.store.tables.rating import RATERS


def all_judges(db: Database) -> list[Judge]:
    """Returns the project's judges, oldest first. One whose answers were imported has no settings."""
    found = []
    for row in RATERS.select(db, "WHERE kind = 'judge' ORDER BY rowid"):
        settings = from_json(JudgeSettings, row.settings) if row.settings else None
        found.append(Judge(Rater(row.id, row.name, RaterKind.JUDGE), settings))
    return found


def attempts(db: Database, study: str, judge: str) -> dict[tuple[str, int], bool]:
    """Says, for each item and repeat that the judge has tried, whether it has a score."""
    rows = db.each(
        "SELECT item_id, repeat, max(status IN ('answered', 'not_applicable')) FROM items i CROSS JOIN ratings r "
        "ON r.study_id = i.study_id AND item_id = i.id WHERE i.study_id = ? AND rater_id = ? AND criterion != '' "
        "GROUP BY 1, 2",
        study,
        judge,
    )
    return {(item, repeat): bool(scored) for item, repeat, scored in rows}


def of_item(db: Database, study: str, item: str) -> list[Rater]:
    """Returns the judges that have tried the item, newest first; or only the one that the study was told to show."""
    rows = db.all(
        "SELECT j.id, j.name FROM raters j, studies s WHERE s.id = ?1 AND kind = 'judge' "
        "AND j.id = coalesce(shown_judge, j.id) "
        "AND EXISTS (SELECT 1 FROM ratings WHERE study_id = ?1 AND item_id = ?2 AND rater_id = j.id) "
        "ORDER BY j.rowid DESC",
        study,
        item,
    )
    return [Rater(id_, name, RaterKind.JUDGE) for id_, name in rows]


def any_in(db: Database, study: str) -> bool:
    """Says whether any judge has answered in the study."""
    return bool(
        db.value(
            "SELECT 1 FROM raters j CROSS JOIN steps ON rater_id = j.id WHERE kind = 'judge' AND study_id = ? LIMIT 1",
            study,
        )
    )


def shown(db: Database, study: str) -> str | None:
    """Returns the judge that the study was told to show its raters, if any."""
    found: str | None = db.value("SELECT shown_judge FROM studies WHERE id = ?", study)
    return found


def show(db: Database, study: str, judge: str | None) -> None:
    """Chooses the judge that raters are shown. With None, it is the newest that has tried each item."""
    db.run("UPDATE studies SET shown_judge = ? WHERE id = ?", judge, study)

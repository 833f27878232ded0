"""Judges, and how far each has got in a study."""

import json

from earwitness.domain.judges.judge import Judge, JudgeSettings
from earwitness.domain.rating.rating import Rater, RaterKind
from earwitness.store.database import Database


def all_judges(db: Database) -> list[Judge]:
    """Oldest first."""
    return [
        Judge(Rater(id_, name, RaterKind.JUDGE), JudgeSettings(**json.loads(settings)) if settings else None)
        for id_, name, settings in db.all("SELECT id, name, settings FROM raters WHERE kind = 'judge' ORDER BY rowid")
    ]


def attempts(db: Database, study: str, judge: str) -> dict[tuple[str, int], bool]:
    """For each item and repeat that the judge has tried, whether it has a score."""
    rows = db.each(
        "SELECT item_id, repeat, max(status IN ('answered', 'not_applicable')) FROM items i CROSS JOIN ratings r "
        "ON r.study_id = i.study_id AND item_id = i.id WHERE i.study_id = ? AND rater_id = ? AND criterion != '' "
        "GROUP BY 1, 2",
        study,
        judge,
    )
    return {(item, repeat): bool(scored) for item, repeat, scored in rows}


def of_item(db: Database, study: str, item: str) -> list[Rater]:
    """The judges that have tried the item, newest first; or only the one that the study shows, if one was chosen."""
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
    return bool(
        db.value(
            "SELECT 1 FROM raters j CROSS JOIN steps ON rater_id = j.id WHERE kind = 'judge' AND study_id = ? LIMIT 1",
            study,
        )
    )


def shown(db: Database, study: str) -> str | None:
    found: str | None = db.value("SELECT shown_judge FROM studies WHERE id = ?", study)
    return found


def show(db: Database, study: str, judge: str | None) -> None:
    db.run("UPDATE studies SET shown_judge = ? WHERE id = ?", judge, study)

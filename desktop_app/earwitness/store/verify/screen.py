"""The LLM screen's answers, by transcript."""

from earwitness.store.database import Database, Row

# A screen's item holds the revision's turns and the person that it was said to be with.
_CURRENT = (
    "FROM transcripts t JOIN item_sources s ON s.revision_id = t.revision_id AND s.group_name = t.person "
    "JOIN items i ON i.id = s.item_id WHERE i.study_id = ?1"
)


def current_items(db: Database, study: str) -> dict[str, str]:
    """Returns the screen's item for each transcript that has one as it now stands."""
    return dict(db.all(f"SELECT t.id, i.id {_CURRENT}", study))


def item_of(db: Database, study: str, key: str) -> str | None:
    """Returns the screen's item for a transcript as it now stands, if it has one."""
    found: str | None = db.value(f"SELECT i.id {_CURRENT} AND t.id = ?2", study, key)
    return found


def refusals(db: Database, study: str) -> list[Row]:
    """Returns each transcript and judge, with how many criteria it answered no to. The newest judge comes last."""
    return db.all(
        "SELECT key, j.id, sum(value = '0') FROM "
        f"(SELECT t.id AS key, i.id AS item {_CURRENT}) CROSS JOIN ratings r ON study_id = ?1 AND item_id = item "
        "JOIN raters j ON j.id = rater_id WHERE kind = 'judge' AND repeat = 1 AND status = 'answered' AND NOT EXISTS ("
        "SELECT 1 FROM ratings n WHERE n.study_id = ?1 AND n.item_id = item AND instr(n.supersedes, r.id)) "
        "GROUP BY 1, 2 ORDER BY j.rowid",
        study,
    )

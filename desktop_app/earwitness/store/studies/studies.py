"""Studies, their draws and their items."""

import json
from collections.abc import Iterable, Sequence

from earwitness.domain.errors import GoneError
from earwitness.domain.ids import new_id
from earwitness.domain.json_text import compact_json, from_json
from earwitness.domain.studies.item import BlindTurn, BlindView, Block, Item, ItemSource, Origins
from earwitness.domain.studies.rubric import Rubric
from earwitness.domain.studies.study import CHECKS, Drawn, Plan, Split, Study
from earwitness.domain.transcripts.transcript import Origin, Role
from earwitness.domain.words import name_key
from earwitness.store.database import Database, Row
from earwitness.store.project_file import now
from earwitness.store.studies.plan_json import HAS_PREPARED_ITEMS, decoded_plan, encoded_plan

_STUDIES = "SELECT s.id, name, definition, plan, version FROM studies s JOIN rubrics ON version = rubric_version"
_CRITERIA = (
    "SELECT json_extract(c.value, '$.name') FROM studies JOIN rubrics ON version = rubric_version, "
    "json_each(definition, '$.criteria') c WHERE studies.id = {}.study_id"
)


def add(db: Database, study: Study) -> None:
    version = study.rubric_version
    db.run("INSERT OR IGNORE INTO rubrics VALUES (?, ?)", version, study.rubric.to_json())
    row = (study.id, study.name, name_key(study.name), version, encoded_plan(study.plan), now())
    db.run("INSERT INTO studies VALUES (NULL, ?, ?, ?, ?, ?, ?, NULL)", *row)


def add_draw(
    db: Database, study: Study, kind: Drawn, warnings: Sequence[str], drawn: Sequence[tuple[Item, Origins]]
) -> None:
    draw = new_id()
    row = (draw, study.id, kind.value, study.plan.seed, compact_json(warnings), now())
    db.run("INSERT INTO draws VALUES (?, ?, ?, ?, ?, ?, (SELECT coalesce(max(seq), 0) FROM transcripts))", *row)
    db.run_many(
        "INSERT INTO items VALUES (NULL, ?, ?, ?, ?)",
        ((item.id, study.id, compact_json(item.view.blocks), kind is Drawn.PRACTICE) for item, _ in drawn),
    )
    db.run_many(
        "INSERT INTO item_sources VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)",
        ((item.id, draw, *origins) for item, origins in drawn),
    )


def all_studies(db: Database) -> list[Study]:
    return [_study(row) for row in db.all(f"{_STUDIES} ORDER BY seq")]


def find(db: Database, name: str) -> Study | None:
    row = db.one(f"{_STUDIES} WHERE name_key = ?", name_key(name))
    return _study(row) if row else None


def draw_warnings(db: Database, study: str) -> list[str]:
    rows = db.all("SELECT warnings FROM draws WHERE study_id = ? ORDER BY rowid", study)
    return [warning for (warnings,) in rows for warning in json.loads(warnings)]


def item(db: Database, item_id: str) -> Item:
    encoded = db.value("SELECT view FROM items WHERE id = ?", item_id)
    if encoded is None:
        raise GoneError
    return Item(item_id, _view(encoded))


def sources(db: Database, study: str, corpus_too: bool = False, checks_too: bool = False) -> dict[str, ItemSource]:
    """In a packet there are none to find, and every field is blank."""
    left_out = [*[Drawn.CORPUS] * (not corpus_too), *CHECKS * (not checks_too)]
    rows: Iterable[Row] = db.each(
        "SELECT i.id, coalesce(d.name, ''), coalesce(t.name, s.interview, ''), coalesce(origin, 'unknown'), r.id, "
        "coalesce(first_turn, 0), coalesce(last_turn, 0), coalesce(group_name, ''), coalesce(key, ''), "
        "coalesce(split, ''), coalesce(w.kind, iif(is_practice, 'practice', 'table')) AS drawn "
        "FROM items i LEFT JOIN item_sources s ON s.item_id = i.id LEFT JOIN draws w ON w.id = s.draw_id "
        "LEFT JOIN revisions r INDEXED BY revisions_without_text ON r.id = s.revision_id "
        "LEFT JOIN transcripts t ON t.id = r.transcript_id "
        "LEFT JOIN datasets d ON d.id = t.dataset_id "
        "WHERE i.study_id = ? AND drawn NOT IN (SELECT value FROM json_each(?)) ORDER BY i.seq",
        study,
        json.dumps(left_out),
    )
    return {
        id_: ItemSource(
            id_, dataset, name, Origin(origin), revision, first, last, group, key, Split(split), Drawn(kind)
        )
        for id_, dataset, name, origin, revision, first, last, group, key, split, kind in rows
    }


def is_sampled(db: Database, study: str, item: str) -> bool:
    sql = "SELECT kind FROM item_sources JOIN draws d ON d.id = draw_id WHERE item_id = ? AND study_id = ?"
    return db.value(sql, item, study) not in (None, Drawn.CORPUS, *CHECKS)


def practice_items(db: Database, study: str) -> set[str]:
    sql = "SELECT id FROM items INDEXED BY practice_items WHERE study_id = ? AND is_practice"
    return {item for (item,) in db.all(sql, study)}


def original(db: Database, item: str) -> str:
    """The item that this one repeats, or else itself."""
    sql = "SELECT key FROM item_sources JOIN draws d ON d.id = draw_id WHERE item_id = ? AND kind = 'repeat'"
    return str(db.value(sql, item) or item)


def set_plan(db: Database, study: str, plan: Plan) -> None:
    db.run("UPDATE studies SET plan = ? WHERE id = ?", encoded_plan(plan), study)


def set_rubric(db: Database, study: str, rubric: Rubric) -> None:
    db.run("INSERT OR IGNORE INTO rubrics VALUES (?, ?)", rubric.version, rubric.to_json())
    db.run("UPDATE studies SET rubric_version = ? WHERE id = ?", rubric.version, study)


def is_in_use(db: Database, study: str) -> bool:
    drafted = "SELECT 1 FROM drafts JOIN items i ON i.id = item_id WHERE study_id = ?1"
    others = " UNION ALL ".join(f"SELECT 1 FROM {table} WHERE study_id = ?1" for table in ("steps", "packets", "runs"))
    return bool(db.value(f"{others} UNION ALL {drafted} LIMIT 1", study))


def has_answered(db: Database, study: str, rater: str) -> bool:
    return bool(db.value("SELECT 1 FROM steps WHERE study_id = ? AND rater_id = ? LIMIT 1", study, rater))


def by_id(db: Database, study: str) -> Study | None:
    row = db.one(f"{_STUDIES} WHERE s.id = ?", study)
    return _study(row) if row else None


def twins(db: Database, item: str) -> list[Row]:
    """The study and id of each item with the same text in another study that shares a criterion."""
    return db.all(
        "SELECT j.study_id, j.id FROM item_sources a "
        "CROSS JOIN item_sources b USING (revision_id, first_turn, last_turn) "
        "JOIN items i ON i.id = a.item_id JOIN items j ON j.id = b.item_id "
        "JOIN studies s ON s.id = i.study_id "
        "WHERE a.item_id = ? AND i.study_id != j.study_id "
        f"AND (a.key = b.key OR NOT {HAS_PREPARED_ITEMS}) "
        f"AND EXISTS ({_CRITERIA.format('i')} INTERSECT {_CRITERIA.format('j')})",
        item,
    )


def shown_on_twins(db: Database, item: str) -> list[Row]:
    """Each rater who has seen others' answers to the same item in another study, and whose those were."""
    sql = "SELECT rater_id, shown FROM reveals WHERE study_id = ? AND item_id = ?"
    return sorted({row for twin in twins(db, item) for row in db.all(sql, *twin)})


def keyed(db: Database, study: str, wanted: Iterable[Origins]) -> dict[str, str]:
    """The items that the study has for these, by key."""
    sql = (
        "SELECT key, item_id FROM item_sources JOIN items i ON i.id = item_id WHERE revision_id = ? AND key = ? "
        "AND +study_id = ?"
    )
    return dict(row for each in wanted for row in db.all(sql, each.revision, each.key, study))


def edited_since(db: Database, study: str) -> dict[str, str]:
    """For each item cut from a revision that is no longer current, the one that is."""
    return dict(
        db.all(
            "SELECT i.id, t.revision_id FROM items i JOIN item_sources s ON s.item_id = i.id "
            "JOIN revisions r ON r.id = s.revision_id JOIN transcripts t ON t.id = r.transcript_id "
            "WHERE study_id = ? AND t.revision_id != r.id ORDER BY t.seq",
            study,
        )
    )


def has_corpus(db: Database, study: str) -> bool:
    return bool(db.value("SELECT 1 FROM draws WHERE study_id = ? AND kind = 'corpus'", study))


def imported_since(db: Database, study: str) -> set[str]:
    """The current revisions of transcripts that came after the study was drawn."""
    last = _last_transcript(db, study)
    return {revision for (revision,) in db.all("SELECT revision_id FROM transcripts WHERE seq > ?", last)}


def _view(encoded: str) -> BlindView:
    return BlindView(
        tuple(
            Block(name, tuple(BlindTurn(Role(role), said) for role, said in turns), text)
            for name, turns, text in json.loads(encoded)
        )
    )


def _study(row: Row) -> Study:
    id_, name, rubric, plan, version = row
    return Study(id_, name, from_json(Rubric, rubric), decoded_plan(plan), version)


def inherit_population(db: Database, study: str, earlier: str) -> None:
    """What had been imported when the earlier study was drawn is what this one is a sample of."""
    db.run("UPDATE draws SET last_transcript = ? WHERE study_id = ?", _last_transcript(db, earlier), study)


def _last_transcript(db: Database, study: str) -> int | None:
    found: int | None = db.value("SELECT min(last_transcript) FROM draws WHERE study_id = ?", study)
    return found

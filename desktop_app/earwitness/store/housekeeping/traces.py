"""What outlives a deleted study or judge, so that deleting makes no rater blind again and no test split unseen."""

import json
from collections.abc import Collection

from earwitness.domain.ids import content_hash
from earwitness.domain.json_text import compact_json
from earwitness.domain.rating.rating import Rater
from earwitness.domain.simulation.simulation import told_apart
from earwitness.domain.studies.item import Origins
from earwitness.domain.studies.study import Study, Unit
from earwitness.store.database import IN_LIST, Database, Row, json_list
from earwitness.store.studies import studies
from earwitness.store.tables.judges import PAST_TRIALS, StoredPastTrial
from earwitness.store.tables.rating import PAST_REVEALS, StoredPastReveal

_SHARES_A_CRITERION = f"EXISTS (SELECT 1 FROM json_each(criteria) WHERE value {IN_LIST})"


def keep_of_study(db: Database, study: Study) -> None:
    """Records what a study's raters were shown and which judges met its test split, before it is deleted."""
    criteria = compact_json(study.rubric.names)
    is_known_by_key = study.plan.kind.has_prepared_items and study.plan.unit is not Unit.PAIR
    sql = (
        "SELECT DISTINCT rater_id, shown, revision_id, first_turn, last_turn, key "
        f"FROM reveals JOIN {studies.ITEM_SPANS} USING (item_id) "
        f"WHERE study_id = ? AND item_id {studies.IS_NOT_SHUFFLED}"
    )
    for rater, shown, revision, first, last, key in db.all(sql, study.id):
        prepared = content_hash(key) if is_known_by_key else ""
        PAST_REVEALS.insert(db, StoredPastReveal(rater, shown, revision, first, last, prepared, criteria))
    PAST_TRIALS.insert_many(db, _trials(db, study))
    others = json_list(db.column("SELECT id FROM studies"))
    db.run("UPDATE past_trials SET outlived_by = ? WHERE study_id = ?", others, study.id)


def keep_of_judge(db: Database, judge: Rater) -> None:
    """Records the test splits that a judge has been tried on, before it is deleted."""
    for study in studies.all_studies(db):
        if studies.has_answered(db, study.id, judge.id):
            PAST_TRIALS.insert_many(db, [trial for trial in _trials(db, study) if trial.judge_id == judge.id])
    db.run("UPDATE past_trials SET judge = ? WHERE judge_id = ?", judge.name, judge.id)


def _trials(db: Database, study: Study) -> list[StoredPastTrial]:
    sql = (
        "SELECT DISTINCT j.id, j.name, coalesce(p.revision_id, o.revision_id) FROM ratings "
        "JOIN item_sources o USING (item_id) LEFT JOIN pair_sides p USING (item_id) "
        "JOIN raters j ON j.id = rater_id WHERE study_id = ? AND split = 'test' AND j.kind = 'judge'"
    )
    criteria = compact_json(study.rubric.names)
    return [
        StoredPastTrial(judge, name, study.id, revision, criteria) for judge, name, revision in db.all(sql, study.id)
    ]


def revealed_spans(db: Database, criteria: Collection[str]) -> list[Row]:
    """Returns what `ratings.revealed_spans` does, for the deleted studies that had any of these criteria."""
    sql = (
        "SELECT revision_id, first_turn, last_turn, name, shown FROM past_reveals JOIN raters r ON r.id = rater_id "
        f"WHERE prepared = '' AND {_SHARES_A_CRITERION}"
    )
    return db.all(sql, json_list(criteria))


def shown_on_prepared(db: Database, origins: Origins, criteria: Collection[str]) -> list[Row]:
    """Returns each rater who saw others' answers to a simulation's item in a deleted study, and whose those were."""
    sql = f"SELECT rater_id, shown FROM past_reveals WHERE revision_id = ? AND prepared = ? AND {_SHARES_A_CRITERION}"
    return db.all(sql, origins.revision, content_hash(origins.key), json_list(criteria))


def tried_on_test(db: Database, study: Study) -> list[str]:
    """Names the judges that met a study's test split, though its ratings no longer show it.

    They were deleted, or they were tried on the same interviews in a study that was deleted before this one was made,
    or in an earlier round.
    """
    held_back = (
        f"SELECT transcript_id FROM items i JOIN {studies.ITEM_SPANS} ON item_id = i.id "
        "JOIN revisions r ON r.id = revision_id WHERE i.study_id = ?1 AND split = 'test'"
    )
    sql = (
        "SELECT DISTINCT judge_id, coalesce(j.name, judge || ' (deleted)'), study_id, criteria, outlived_by "
        "FROM past_trials p LEFT JOIN raters j ON j.id = judge_id LEFT JOIN revisions r ON r.id = p.revision_id "
        f"WHERE study_id = ?1 OR outlived_by NOT NULL AND transcript_id IN ({held_back})"
    )
    names = {}
    for judge, name, tried_in, criteria, outlived_by in db.all(sql, study.id):
        asks_the_same = not set(study.rubric.names).isdisjoint(json.loads(criteria))
        if tried_in == study.id or (asks_the_same and study.id not in json.loads(outlived_by)):
            names[judge] = name
    earlier = studies.find(db, study.plan.follows) if study.plan.follows else None
    while earlier:
        sql = (
            f"SELECT DISTINCT j.id, j.name FROM ratings g JOIN {studies.ITEM_SPANS} USING (item_id) "
            "JOIN revisions v ON v.id = revision_id JOIN raters j ON j.id = rater_id "
            f"WHERE g.study_id = ?2 AND split = 'test' AND kind = 'judge' AND v.transcript_id IN ({held_back})"
        )
        names.update(db.all(sql, study.id, earlier.id))
        earlier = studies.find(db, earlier.plan.follows) if earlier.plan.follows else None
    return told_apart(sorted(names.values()))

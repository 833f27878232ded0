"""InterviewPlayground's settings, and its evaluation files."""

import json

from earwitness.domain.ids import new_id
from earwitness.domain.json_text import compact_json
from earwitness.domain.simulation.evaluation import Evaluation
from earwitness.domain.simulation.setting import Setting
from earwitness.domain.transcripts.transcript import Origin
from earwitness.domain.words import name_key
from earwitness.store.database import Database
from earwitness.store.tables.simulation import EVALUATIONS, SETTINGS, StoredEvaluation, StoredSetting
from earwitness.store.tables.table import IfKnown


def save_setting(db: Database, setting: Setting) -> None:
    """Lists a setting. It takes the name from any other version, which stays if a simulation was run on it."""
    unlist_setting(db, setting.name)
    row = StoredSetting(setting.version, setting.name, name_key(setting.name), setting.to_json())
    SETTINGS.insert(db, row, IfKnown.REPLACE)


def unlist_setting(db: Database, name: str) -> None:
    """Takes a setting off the list, and deletes it unless a simulation was run on it."""
    db.run("UPDATE settings SET name_key = NULL WHERE name_key = ?", name_key(name))
    db.run(
        "DELETE FROM settings WHERE name_key IS NULL AND NOT EXISTS "
        "(SELECT 1 FROM simulations WHERE json_extract(plan, '$.setting') = version)"
    )


def keep_setting(db: Database, setting: Setting) -> None:
    """Keeps a setting for a simulation. It is listed unless another has its name."""
    key = name_key(setting.name)
    listed_as = None if db.value("SELECT 1 FROM settings WHERE name_key = ?", key) else key
    SETTINGS.insert(db, StoredSetting(setting.version, setting.name, listed_as, setting.to_json()), IfKnown.SKIP)


def setting_names(db: Database) -> list[str]:
    """Returns the names of the listed settings."""
    return db.column("SELECT name FROM settings WHERE name_key IS NOT NULL ORDER BY name_key")


def setting_named(db: Database, name: str) -> Setting | None:
    """Returns the listed setting of this name."""
    content = db.value("SELECT content FROM settings WHERE name_key = ?", name_key(name))
    return Setting.from_json(content) if content else None


def setting_of(db: Database, version: str) -> Setting:
    """Returns the version of a setting that a simulation was run on."""
    return Setting.from_json(db.value("SELECT content FROM settings WHERE version = ?", version))


def save_evaluation(db: Database, found: Evaluation) -> None:
    """Keeps an evaluation, in place of any of the same origin, interviewer and topic."""
    row = StoredEvaluation(
        id=new_id(),
        key=_key(found),
        file=found.file,
        origin=found.origin.value,
        interviewer=found.interviewer,
        topic=found.topic,
        judge=found.judge,
        scores=compact_json(found.scores),
    )
    EVALUATIONS.insert(db, row, IfKnown.REPLACE)


def remove_evaluation(db: Database, found: Evaluation) -> None:
    """Deletes the evaluation of this origin, interviewer and topic."""
    db.run("DELETE FROM evaluations WHERE key = ?", _key(found))


def evaluations(db: Database) -> list[Evaluation]:
    """Returns every evaluation, by topic and then interviewer."""
    return [
        Evaluation(row.file, Origin(row.origin), row.interviewer, row.topic, row.judge, json.loads(row.scores))
        for row in EVALUATIONS.select(db, "ORDER BY key")
    ]


def _key(found: Evaluation) -> str:
    return compact_json([name_key(found.topic), name_key(found.interviewer), found.origin])

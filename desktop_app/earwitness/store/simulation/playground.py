"""InterviewPlayground's settings, and its evaluation files."""

import json

from earwitness.domain.ids import new_id
from earwitness.domain.json_text import compact_json
from earwitness.domain.simulation.measures import Evaluation
from earwitness.domain.simulation.setting import Setting
from earwitness.domain.transcripts.transcript import Origin
from earwitness.domain.words import name_key
from earwitness.store.database import Database


def save_setting(db: Database, setting: Setting) -> None:
    """It takes the name from any other version, which stays if a simulation was run on it."""
    unlist_setting(db, setting.name)
    row = (setting.version, setting.name, name_key(setting.name), setting.to_json())
    db.run("INSERT OR REPLACE INTO settings VALUES (?, ?, ?, ?)", *row)


def unlist_setting(db: Database, name: str) -> None:
    db.run("UPDATE settings SET name_key = NULL WHERE name_key = ?", name_key(name))
    db.run(
        "DELETE FROM settings WHERE name_key IS NULL AND NOT EXISTS "
        "(SELECT 1 FROM simulations WHERE json_extract(plan, '$.setting') = version)"
    )


def keep_setting(db: Database, setting: Setting) -> None:
    """For a simulation. It is listed unless another has its name."""
    key = name_key(setting.name)
    listed_as = None if db.value("SELECT 1 FROM settings WHERE name_key = ?", key) else key
    db.run(
        "INSERT OR IGNORE INTO settings VALUES (?, ?, ?, ?)",
        setting.version,
        setting.name,
        listed_as,
        setting.to_json(),
    )


def setting_names(db: Database) -> list[str]:
    return [name for (name,) in db.all("SELECT name FROM settings WHERE name_key IS NOT NULL ORDER BY name_key")]


def setting_named(db: Database, name: str) -> Setting | None:
    content = db.value("SELECT content FROM settings WHERE name_key = ?", name_key(name))
    return Setting.from_json(content) if content else None


def setting_of(db: Database, version: str) -> Setting:
    return Setting.from_json(db.value("SELECT content FROM settings WHERE version = ?", version))


def save_evaluation(db: Database, found: Evaluation) -> None:
    """In place of any of the same origin, interviewer and topic."""
    row = (_key(found), found.file, found.origin.value, found.interviewer, found.topic, found.judge)
    db.run(
        "INSERT OR REPLACE INTO evaluations VALUES (?, ?, ?, ?, ?, ?, ?, ?)", new_id(), *row, compact_json(found.scores)
    )


def remove_evaluation(db: Database, found: Evaluation) -> None:
    db.run("DELETE FROM evaluations WHERE key = ?", _key(found))


def evaluations(db: Database) -> list[Evaluation]:
    rows = db.all("SELECT file, origin, interviewer, topic, judge, scores FROM evaluations ORDER BY key")
    return [
        Evaluation(file, Origin(origin), asker, topic, judge, json.loads(scores))
        for file, origin, asker, topic, judge, scores in rows
    ]


def _key(found: Evaluation) -> str:
    return compact_json([name_key(found.topic), name_key(found.interviewer), found.origin])

"""Datasets and their interview guides."""

import json
from dataclasses import asdict

from earwitness.domain.ids import new_id
from earwitness.domain.json_text import compact_json
from earwitness.domain.transcripts.transcript import Dataset, Guide, Topic
from earwitness.domain.words import name_key
from earwitness.store.database import Database


def all_datasets(db: Database) -> list[Dataset]:
    rows = db.all(
        "SELECT id, name, guide, (SELECT count(*) FROM transcripts WHERE dataset_id = d.id) "
        "FROM datasets d ORDER BY name_key"
    )
    return [Dataset(id_, name, _guide(guide), count) for id_, name, guide, count in rows]


def find(db: Database, name: str) -> str | None:
    found: str | None = db.value("SELECT id FROM datasets WHERE name_key = ?", name_key(name))
    return found


def holding_file(db: Database, file_name: str) -> str:
    """The name of the dataset that a file of this name was last imported into, if any.

    Case and the spelling of accents are ignored, as Windows and macOS may ignore them.
    """
    rows = db.all(
        "SELECT source, d.name, max(t.seq) FROM transcripts t JOIN datasets d ON d.id = dataset_id "
        "GROUP BY source ORDER BY 3 DESC"
    )
    wanted = name_key(file_name)
    return next((name for source, name, _ in rows if name_key(source.rpartition("/")[2]) == wanted), "")


def ensure(db: Database, name: str) -> str:
    guide = compact_json(asdict(Guide()))
    db.run("INSERT OR IGNORE INTO datasets VALUES (?, ?, ?, ?)", new_id(), name, name_key(name), guide)
    return str(find(db, name))


def guide_of(db: Database, dataset: str) -> Guide:
    return _guide(db.value("SELECT guide FROM datasets WHERE id = ?", dataset))


def set_guide(db: Database, dataset: str, guide: Guide) -> None:
    db.run("UPDATE datasets SET guide = ? WHERE id = ?", compact_json(asdict(guide)), dataset)


def _guide(text: str) -> Guide:
    data = json.loads(text)
    topics = tuple(Topic(topic["name"], tuple(topic["subtopics"])) for topic in data["topics"])
    return Guide(topics, tuple(data["research_questions"]), tuple(data["insights"]))

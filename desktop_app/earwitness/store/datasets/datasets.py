"""Datasets and their interview guides."""

from dataclasses import asdict

from earwitness.domain.ids import new_id
from earwitness.domain.json_text import compact_json, from_json
from earwitness.domain.transcripts.transcript import Dataset, Guide
from earwitness.domain.words import name_key
from earwitness.store.database import Database
from earwitness.store.tables.datasets import DATASETS, StoredDataset
from earwitness.store.tables.table import IfKnown


def all_datasets(db: Database) -> list[Dataset]:
    """Returns every dataset with its number of transcripts, in the order of their names."""
    rows = db.all(
        "SELECT id, name, guide, (SELECT count(*) FROM transcripts WHERE dataset_id = d.id) "
        "FROM datasets d ORDER BY name_key"
    )
    return [Dataset(id_, name, from_json(Guide, guide), count) for id_, name, guide, count in rows]


def find(db: Database, name: str) -> str | None:
    """Returns the id of the dataset of this name, however it is capitalised."""
    found: str | None = db.value("SELECT id FROM datasets WHERE name_key = ?", name_key(name))
    return found


def holding_file(db: Database, file_name: str) -> str:
    """Returns the name of the dataset that a file of this name was last imported into, if any.

    Case and the spelling of accents are ignored, as Windows and macOS may ignore them.
    """
    rows = db.all(
        "SELECT source, d.name, max(t.seq) FROM transcripts t JOIN datasets d ON d.id = dataset_id "
        "GROUP BY source ORDER BY 3 DESC"
    )
    wanted = name_key(file_name)
    for source, dataset, _ in rows:
        _, _, name = source.rpartition("/")
        if name_key(name) == wanted:
            return str(dataset)
    return ""


def ensure(db: Database, name: str) -> str:
    """Returns the id of the dataset of this name, which is made if there is none."""
    DATASETS.insert(db, StoredDataset(new_id(), name, name_key(name), compact_json(asdict(Guide()))), IfKnown.SKIP)
    return str(find(db, name))


def guide_of(db: Database, dataset: str) -> Guide:
    """Returns a dataset's interview guide."""
    return from_json(Guide, db.value("SELECT guide FROM datasets WHERE id = ?", dataset))


def set_guide(db: Database, dataset: str, guide: Guide) -> None:
    """Replaces a dataset's interview guide."""
    db.run("UPDATE datasets SET guide = ? WHERE id = ?", compact_json(asdict(guide)), dataset)

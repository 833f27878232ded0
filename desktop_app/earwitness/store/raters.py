"""The people and judges of a project."""

from earwitness.domain.ids import new_id
from earwitness.domain.rating import Rater, RaterKind
from earwitness.domain.words import name_key
from earwitness.store.database import Database


def all_raters(db: Database) -> list[Rater]:
    rows = db.all("SELECT id, name, kind FROM raters ORDER BY name_key")
    return [Rater(id_, name, RaterKind(kind)) for id_, name, kind in rows]


def find(db: Database, name: str) -> Rater | None:
    row = db.one("SELECT id, name, kind FROM raters WHERE name_key = ?", name_key(name))
    return Rater(row[0], row[1], RaterKind(row[2])) if row else None


def by_id(db: Database, rater: str) -> Rater | None:
    row = db.one("SELECT id, name, kind FROM raters WHERE id = ?", rater)
    return Rater(row[0], row[1], RaterKind(row[2])) if row else None


def add(db: Database, name: str, kind: RaterKind, settings: str | None = None) -> Rater:
    rater = Rater(new_id(), name, kind)
    db.run("INSERT INTO raters VALUES (?, ?, ?, ?, ?)", rater.id, name, name_key(name), kind.value, settings)
    return rater

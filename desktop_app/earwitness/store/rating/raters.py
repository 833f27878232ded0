"""The people and judges of a project."""

from earwitness.domain.ids import new_id
from earwitness.domain.rating.rating import Rater, RaterKind
from earwitness.domain.words import name_key
from earwitness.store.database import Database


def _raters(db: Database, clause: str, *parameters: str) -> list[Rater]:
    rows = db.all(f"SELECT id, name, kind FROM raters {clause}", *parameters)
    return [Rater(id_, name, RaterKind(kind)) for id_, name, kind in rows]


def all_raters(db: Database) -> list[Rater]:
    return _raters(db, "ORDER BY name_key")


def find(db: Database, name: str) -> Rater | None:
    return next(iter(_raters(db, "WHERE name_key = ?", name_key(name))), None)


def by_id(db: Database, rater: str) -> Rater | None:
    return next(iter(_raters(db, "WHERE id = ?", rater)), None)


def add(db: Database, name: str, kind: RaterKind, settings: str | None = None) -> Rater:
    rater = Rater(new_id(), name, kind)
    db.run("INSERT INTO raters VALUES (?, ?, ?, ?, ?)", rater.id, name, name_key(name), kind.value, settings)
    return rater

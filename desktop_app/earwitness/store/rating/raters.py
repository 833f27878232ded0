"""The people and judges of a project."""

from earwitness.domain.ids import new_id
from earwitness.domain.rating.rating import Rater, RaterKind
from earwitness.domain.words import name_key
from earwitness.store.database import Database
from earwitness.store.tables.rating import RATERS, StoredRater


def _raters(db: Database, clause: str, *parameters: str) -> list[Rater]:
    rows = db.all(f"SELECT id, name, kind FROM raters {clause}", *parameters)
    return [Rater(id_, name, RaterKind(kind)) for id_, name, kind in rows]


def all_raters(db: Database) -> list[Rater]:
    """Returns every person and judge, in the order of their names."""
    return _raters(db, "ORDER BY name_key")


def find(db: Database, name: str) -> Rater | None:
    """Returns the rater of this name, however it is capitalised."""
    found = _raters(db, "WHERE name_key = ?", name_key(name))
    return found[0] if found else None


def by_id(db: Database, rater: str) -> Rater | None:
    """Returns the rater with this id."""
    found = _raters(db, "WHERE id = ?", rater)
    return found[0] if found else None


def add(db: Database, name: str, kind: RaterKind, settings: str | None = None) -> Rater:
    """Adds a person, or a judge with its settings as JSON."""
    rater = Rater(new_id(), name, kind)
    RATERS.insert(db, StoredRater(rater.id, name, name_key(name), kind.value, settings))
    return rater

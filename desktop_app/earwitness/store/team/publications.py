"""What a project has on hubs, and the links to it."""

from earwitness.domain.team.hub_messages import Role
from earwitness.domain.team.packet import PacketKind
from earwitness.domain.team.publication import Link, Publication
from earwitness.store.database import Database
from earwitness.store.datasets import erasures
from earwitness.store.tables.hub import HUB_LINKS, PUBLICATIONS, StoredLink, StoredPublication
from earwitness.store.tables.table import IfKnown


def _publications(db: Database, clause: str, *parameters: str) -> list[Publication]:
    found = []
    for row in PUBLICATIONS.select(db, clause, *parameters):
        found.append(Publication._make(row._replace(kind=PacketKind(row.kind), is_closed=bool(row.is_closed))))
    return found


def on_hubs(db: Database) -> list[Publication]:
    """Returns those that have not been taken down."""
    return _publications(db, "WHERE address != '' ORDER BY kind, id")


def by_id(db: Database, publication: str) -> Publication | None:
    """Returns a publication, even one that has been taken down."""
    return next(iter(_publications(db, "WHERE id = ?", publication)), None)


def save(db: Database, publication: Publication) -> None:
    """Adds a publication, or replaces the one of its id."""
    PUBLICATIONS.insert(db, StoredPublication._make(publication), IfKnown.REPLACE)


def removals(db: Database) -> int:
    """Counts the erasures and the deleted datasets, each of which may leave words on a hub that should not be there."""
    return erasures.latest(db) + int(db.value("SELECT count(*) FROM deletions WHERE kind = 'dataset'"))


def _links(db: Database, clause: str, *parameters: str) -> list[Link]:
    rows = HUB_LINKS.select(db, clause, *parameters)
    return [Link._make(row._replace(role=Role(row.role), is_revoked=bool(row.is_revoked))) for row in rows]


def links(db: Database, publication: str) -> dict[str, Link]:
    """Returns a publication's links, by their share."""
    return {link.share: link for link in _links(db, "WHERE publication_id = ? ORDER BY share", publication)}


def link(db: Database, share: str) -> Link | None:
    """Returns the link of a share."""
    return next(iter(_links(db, "WHERE share = ?", share)), None)


def save_link(db: Database, saved: Link) -> None:
    """Adds a link, or replaces the one of its share."""
    HUB_LINKS.insert(db, StoredLink._make(saved), IfKnown.REPLACE)


def count_records(db: Database, study: str, rater: str) -> int:
    """Counts a rater's steps in a study, and the times that they were shown others' answers."""
    own = "WHERE study_id = ?1 AND rater_id = ?2"
    return int(
        db.value(f"SELECT (SELECT count(*) FROM steps {own}) + (SELECT count(*) FROM reveals {own})", study, rater)
    )


def count_shown_steps(db: Database, study: str, judges_too: bool) -> int:
    """Counts the steps of the answer key, and of judges, since a packet may hold their answers."""
    sql = (
        "SELECT count(*) FROM raters r CROSS JOIN steps ON rater_id = r.id "
        "WHERE study_id = ? AND (kind = 'key' OR (kind = 'judge' AND ?))"
    )
    return int(db.value(sql, study, judges_too))

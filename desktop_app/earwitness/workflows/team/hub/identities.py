"""The ids and tokens of what is on a hub. They follow from the project's secret, so a backup has the same ones."""

from earwitness.domain.team.hub_links import derived_id, derived_token
from earwitness.domain.team.packet import PacketKind
from earwitness.domain.team.publication import Link
from earwitness.store.database import Database
from earwitness.store.project_file import get_value
from earwitness.store.rating import raters

CROWD = "crowd"  # stands for a rater's id, in the crowd's link


def of(db: Database, *about: object) -> str:
    """Returns an id or a fingerprint that tells a hub nothing of what it is made from."""
    return derived_id(get_value(db, "secret"), *about)


def publication(db: Database, kind: PacketKind, study: str | None) -> str:
    """Returns the id of a study's publication, or of that of a kind of reviewing."""
    return of(db, "publication", kind.value, study)


def share(db: Database, publication_id: str, rater: str) -> str:
    """Returns the id of a person's share."""
    return of(db, "share", publication_id, rater)


def token(db: Database, link: Link) -> str:
    """Returns the token in a link, as it now is."""
    return derived_token(get_value(db, "secret"), link.share, link.generation)


def holder(db: Database, link: Link) -> str:
    """Returns the id that a link's share was made from. Its person may since have been joined to another."""
    if link.rater is None:
        return CROWD
    former = [each for each in raters.former_ids(db, link.rater) if share(db, link.publication, each) == link.share]
    return former[0] if former else link.rater

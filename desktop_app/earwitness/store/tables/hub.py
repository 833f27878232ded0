"""The tables of what is on a hub, and of crowds."""

from typing import NamedTuple

from earwitness.store.tables.columns import Code, Id, Label
from earwitness.store.tables.table import WITH_RATER, WITH_STUDY, Blanked, GoesWith, Parent, Table


class StoredPublication(NamedTuple):
    id: Id
    kind: Code
    study_id: Id | None
    address: Label
    version: int
    is_closed: bool
    expires: int
    removals_reached: int
    dataset_id: Id | None
    batch: int


PUBLICATIONS = Table(
    "publications",
    StoredPublication,
    deleted=[
        GoesWith(Parent.STUDY, "study_id", Blanked("study_id = NULL")),
        GoesWith(Parent.DATASET, "dataset_id", Blanked("dataset_id = NULL, is_closed = 1, version = version + 1")),
    ],
)


class StoredLink(NamedTuple):
    share: Id
    publication_id: Id
    role: Code
    rater_id: Id | None
    generation: int
    is_revoked: bool
    letters: int
    digest: Id
    records: int
    merged: Code
    refused: int
    cause: Code  # with nothing that it quoted


HUB_LINKS = Table("hub_links", StoredLink, deleted=[WITH_RATER])


class StoredCrowd(NamedTuple):
    study_id: Id
    people: int
    per_item: int
    consent: Label
    code: Label
    minutes: int
    pass_percent: int


CROWDS = Table("crowds", StoredCrowd, deleted=[WITH_STUDY])


class StoredLot(NamedTuple):
    id: Id
    study_id: Id
    number: int
    items: Code  # in their order. One that has since been erased is passed over.


CROWD_LOTS = Table("crowd_lots", StoredLot, deleted=[WITH_STUDY])


class StoredMember(NamedTuple):
    share: Id
    study_id: Id
    rater_id: Id
    lot: Id
    worker: Label  # as their platform knows them. It is in the list for payment, and in no other file.
    has_code: bool


CROWD_MEMBERS = Table("crowd_members", StoredMember, deleted=[WITH_STUDY, WITH_RATER])

"""The tables of packets, of what a merge leaves open, and of a lead's rulings on raters and answers."""

from typing import Annotated, NamedTuple

from earwitness.store.tables.columns import Code, FileName, Holds, Id, Label, Note, WordsColumn, in_answer
from earwitness.store.tables.table import (
    WITH_RATER,
    WITH_STUDY,
    GoesWith,
    OwnedBy,
    Owner,
    Parent,
    Table,
)


class StoredPacket(NamedTuple):
    id: Id
    kind: Code
    rater_id: Id
    study_id: Id | None
    path: FileName
    created: Code
    merged: Code = ""


PACKETS = Table("packets", StoredPacket, deleted=[WITH_STUDY, WITH_RATER])


class StoredDeal(NamedTuple):
    packet_id: Id
    transcript_id: Id
    revision_id: Id
    state: Code
    decisions_seen: Code  # the ids of those that its transcript had


DEALS = Table(
    "deals", StoredDeal, [OwnedBy(Owner.TRANSCRIPT, "transcript_id")], deleted=[GoesWith(Parent.PACKET, "packet_id")]
)


class StoredDispute(NamedTuple):
    kind: Code
    subject: Id  # a transcript or an item
    about: Id


DISPUTES = Table(
    "disputes",
    StoredDispute,
    [OwnedBy(Owner.TRANSCRIPT, "subject"), OwnedBy(Owner.ITEM, "subject")],
    deleted=[GoesWith(Parent.RATER, "about")],
)


class StoredSetAside(NamedTuple):
    revision_id: Id


SET_ASIDE = Table("set_aside", StoredSetAside, [OwnedBy(Owner.REVISION, "revision_id")])


class StoredExclusion(NamedTuple):
    id: Id
    study_id: Id
    rater_id: Id
    reason: Note  # empty: the rater is taken back in
    author: Label
    created: Code


EXCLUSIONS = Table("exclusions", StoredExclusion, deleted=[WITH_STUDY, WITH_RATER])


class StoredAdjudication(NamedTuple):
    id: Id
    study_id: Id
    item_id: Id
    criterion: Label
    turn: int
    facet: Label
    rater_id: Id
    value: Label | None  # a point of the scale, never free text; None takes back the one before
    supersedes: Id | None
    created: Code


ADJUDICATIONS = Table(
    "adjudications", StoredAdjudication, [OwnedBy(Owner.ITEM, "item_id")], deleted=[WITH_STUDY, WITH_RATER]
)


_Passages = Annotated[str, WordsColumn(Holds.NOTE, in_answer)]  # They have no memos, but a code may be a proposed one.


class StoredPassageRuling(NamedTuple):
    id: Id
    study_id: Id
    item_id: Id
    criterion: Label
    facet: Label
    rater_id: Id
    created: Code
    kept: _Passages
    dropped: _Passages
    reopened: _Passages


PASSAGE_RULINGS = Table(
    "passage_rulings", StoredPassageRuling, [OwnedBy(Owner.ITEM, "item_id")], deleted=[WITH_STUDY, WITH_RATER]
)

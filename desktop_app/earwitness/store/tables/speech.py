"""The tables of what was heard in recordings, by a model and by reviewers."""

from typing import NamedTuple

from earwitness.store.tables.columns import Code, Derived, Id, Label
from earwitness.store.tables.table import WITH_REVIEWER, Fate, IfKnown, OwnedBy, Owner, Returned, Table

_OF_A_TRANSCRIPT = OwnedBy(Owner.TRANSCRIPT, "transcript_id")
_MADE_FROM_A_TRANSCRIPT = _OF_A_TRANSCRIPT._replace(on_redaction=Fate.DELETED)
_ALL = "?1 IS NOT NULL"  # A packet starts with none of these rows, so all are its person's.


class StoredListening(NamedTuple):
    transcript_id: Id
    recording: Id
    model: Label
    seconds: float
    belongs: bool
    is_own: bool
    unflagged: int
    sample: Code


class ReturnedListening(NamedTuple):
    transcript_id: str
    recording: str
    model: str
    seconds: float
    belongs: int
    is_own: int
    unflagged: int
    sample: str


LISTENINGS = Table(
    "listenings",
    StoredListening,
    [_OF_A_TRANSCRIPT],
    returned=Returned(ReturnedListening, _ALL, IfKnown.SKIP, since_format=2),
)


class StoredHearing(NamedTuple):
    transcript_id: Id
    hearing: Derived  # A recogniser spells a name as it likes, so a redaction cannot rewrite this.


HEARINGS = Table("hearings", StoredHearing, [_MADE_FROM_A_TRANSCRIPT])


class StoredHeardClip(NamedTuple):
    recording: Id
    model: Id
    transcript_id: Id | None
    clip: Derived


HEARD_CLIPS = Table(
    "heard_clips",
    StoredHeardClip,
    [_MADE_FROM_A_TRANSCRIPT, OwnedBy(Owner.ANYONE, "recording", on_redaction=Fate.DELETED)],
)


class StoredSpotCheck(NamedTuple):
    id: Id
    transcript_id: Id
    recording: Id
    second: int
    is_wrong: bool | None
    created: Code
    reviewer_id: Id


class ReturnedSpotCheck(NamedTuple):
    id: str
    transcript_id: str
    recording: str
    second: int
    is_wrong: int | None
    created: str


SPOT_CHECKS = Table(
    "spot_checks",
    StoredSpotCheck,
    [_OF_A_TRANSCRIPT],
    returned=Returned(ReturnedSpotCheck, "reviewer_id = ?1", IfKnown.SKIP, since_format=2),
    deleted=[WITH_REVIEWER],
)


class StoredPlayed(NamedTuple):
    transcript_id: Id
    recording: Id
    first: int
    last: int


PLAYED = Table(
    "played",
    StoredPlayed,
    [_OF_A_TRANSCRIPT],
    returned=Returned(StoredPlayed, _ALL, IfKnown.SKIP, order="transcript_id", since_format=2),
)

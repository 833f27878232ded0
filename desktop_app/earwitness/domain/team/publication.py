"""What a project remembers of the work that it has on a hub."""

import time
from typing import NamedTuple

from earwitness.domain.team.hub_messages import Cursor, Role
from earwitness.domain.team.packet import PacketKind

DEFAULT_BATCH = 25  # transcripts


class Publication(NamedTuple):
    id: str
    kind: PacketKind
    study: str | None  # None for reviewing, and once the study has been deleted
    address: str  # of the hub; empty once it has been taken down
    version: int = 0
    is_closed: bool = False
    expires: int = 0  # seconds since 1970; 0: never
    removals_reached: int = 0  # how many the project had when the hub was last clear of them all
    dataset: str | None = None  # from which reviewers are dealt; None: all
    batch: int = 0

    @property
    def has_lost_its_study(self) -> bool:
        return self.kind is PacketKind.RATING and self.study is None


class Link(NamedTuple):
    """One share of a publication."""

    share: str
    publication: str
    role: Role
    rater: str | None  # None for the crowd's link
    generation: int = 0  # goes up each time that it is revoked or replaced
    is_revoked: bool = False
    letters: int = 0  # that have been merged
    digest: str = ""  # of the last of those
    records: int = 0  # that they added
    merged: str = ""  # when
    refused: int = 0  # items or transcripts, each time that the merge turned their work down
    cause: str = ""  # of the latest refusal

    @property
    def cursor(self) -> Cursor:
        return Cursor(self.letters, self.digest)


def later_than(number: int) -> int:
    """Returns the next version or generation. It goes by the clock, so of two copies the last to be changed stands."""
    return max(number + 1, time.time_ns() // 1000)

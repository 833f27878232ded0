"""Items: what a rater sees, kept apart from where it came from."""

from collections.abc import Iterable
from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

from earwitness.domain.pairs.drawn_pair import Match
from earwitness.domain.studies.blind_view import BlindView
from earwitness.domain.studies.study import Drawn, Split
from earwitness.domain.transcripts.transcript import Origin


@dataclass(frozen=True, slots=True)
class Item:
    id: str
    view: BlindView


class BorrowedTurn(NamedTuple):
    """A turn of an item that was said in another interview than the rest."""

    position: int  # counted from 1, in the item
    revision: str
    turn: int  # counted from 1, in that revision


class SideKind(StrEnum):
    """What a side of a pair is."""

    EXCERPT = "excerpt"  # turns of its interview
    POOR = "poor"  # the known-poor side of a control pair
    SIMULATED = "simulated"  # a model's answer to a question of its interview


class Side(NamedTuple):
    """What is stored of where one side of a pair came from."""

    revision: str
    first_turn: int
    last_turn: int
    system: str
    kind: SideKind = SideKind.EXCERPT


def pairing_name(interviews: Iterable[str]) -> str:
    """Returns a name for a pairing of interviews, which is the same whichever side each is on."""
    return " + ".join(sorted(set(interviews)))


class Origins(NamedTuple):
    """What is stored of where an item came from."""

    revision: str | None  # None for a pair, and for a row of a ratings table that matched no transcript
    first_turn: int
    last_turn: int
    group: str
    key: str = ""  # in the ratings table that the study was made from
    interview: str = ""  # as that table names it, where there is no revision
    split: Split = Split.NONE
    borrowed: tuple[BorrowedTurn, ...] = ()
    sides: tuple[Side, ...] = ()  # of a pair: the left, then the right
    matched: frozenset[Match] = frozenset()

    @classmethod
    def of_pair(cls, left: Side, right: Side, matched: frozenset[Match] = frozenset()) -> "Origins":
        """Returns the origins of a pair, which has no interview or group apart from those of its sides."""
        return cls(None, 0, 0, "", sides=(left, right), matched=matched)


@dataclass(frozen=True, slots=True)
class ItemSource:
    """Where an item came from. Never shown while rating.

    A pair has no dataset, origin, revision or group of its own, and its `transcript` names its pairing of interviews.
    """

    item: str
    dataset: str
    transcript: str
    origin: Origin
    revision: str | None
    first_turn: int  # counted from 1, in the transcript
    last_turn: int
    group: str
    key: str
    split: Split
    drawn: Drawn
    sides: tuple["ItemSource", ...] = ()  # of a pair: the left, then the right. A side's group is its system.
    kind: SideKind = SideKind.EXCERPT  # of a side
    matched: frozenset[Match] = frozenset()

    @property
    def parts(self) -> tuple["ItemSource", ...]:
        """The sources of its words: the two sides of a pair, or else itself."""
        return self.sides or (self,)

    @property
    def stored_sides(self) -> tuple[Side, ...]:
        """Its sides, as they are stored."""
        return tuple(Side(s.revision or "", s.first_turn, s.last_turn, s.group, s.kind) for s in self.sides)

    def origins(self, borrowed: tuple[BorrowedTurn, ...] = ()) -> Origins:
        """Returns what is stored for a copy of the item."""
        interview = "" if self.revision or self.sides else self.transcript
        place = (self.revision, self.first_turn, self.last_turn)
        return Origins(*place, self.group, self.key, interview, self.split, borrowed, self.stored_sides, self.matched)

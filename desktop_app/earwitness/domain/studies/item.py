"""Items: what a rater sees, kept apart from where it came from."""

from dataclasses import dataclass
from typing import NamedTuple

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


class Origins(NamedTuple):
    """What is stored of where an item came from."""

    revision: str | None  # None for a row of a ratings table that matched no transcript
    first_turn: int
    last_turn: int
    group: str
    key: str = ""  # in the ratings table that the study was made from
    interview: str = ""  # as that table names it, where there is no revision
    split: Split = Split.NONE
    borrowed: tuple[BorrowedTurn, ...] = ()


@dataclass(frozen=True, slots=True)
class ItemSource:
    """Where an item came from. Never shown while rating."""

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

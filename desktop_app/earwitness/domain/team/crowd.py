"""A study's crowd: people who come by one link, and each take a lot of its items."""

from typing import NamedTuple

from earwitness.domain.errors import InputError
from earwitness.domain.team.hub_messages import LONGEST_CONSENT
from earwitness.domain.team.rater_quality import Matches

LOT = "lot-"  # how a lot's id begins. Its packet is made out to that id, since it has no rater yet.
MOST_PEOPLE = 5000
DEFAULT_PER_ITEM = 3
DEFAULT_MINUTES = 60
DEFAULT_PASS_PERCENT = 50
PLAIN_CONSENT = (
    "You are asked to read parts of interviews and to answer questions about them, for a research study.\n\n"
    "Your answers, the time that you take and your worker id are stored. Reports do not include the id.\n\n"
    "Please do not copy or pass on what you read. You may stop at any time by closing this page."
)


class Crowd(NamedTuple):
    people: int
    per_item: int = 0  # how many of them rate each item; 0: as the study was planned, or else the default
    consent: str = ""
    code: str = ""  # of completion; empty: one is made
    minutes: int = DEFAULT_MINUTES  # without an answer, after which someone's lot is offered again
    pass_percent: int = DEFAULT_PASS_PERCENT  # of the answers to gold items

    def check(self) -> None:
        """Raises `InputError` if a setting is out of bounds."""
        if not 1 <= self.people <= MOST_PEOPLE:
            raise InputError(f"A crowd can have from 1 to {MOST_PEOPLE:,} people.")
        if not 0 <= self.per_item <= self.people:
            raise InputError(f"An item cannot have {self.per_item:,} raters from a crowd of {self.people:,}.")
        if len(self.consent) > LONGEST_CONSENT:
            raise InputError(f"The consent text can have up to {LONGEST_CONSENT:,} characters.")
        if len(self.code) > 100 or not self.code.isprintable():
            raise InputError("A completion code is one line of up to 100 characters.")
        if not 1 <= self.minutes <= 100_000:
            raise InputError("A share can be offered again after 1 to 100,000 minutes.")
        if not 0 <= self.pass_percent <= 100:
            raise InputError("The pass mark is from 0 to 100 percent.")

    def fails(self, gold: Matches) -> bool:
        """Says whether these answers to gold items are under the pass mark."""
        return 100 * gold.same < self.pass_percent * gold.compared


class Lot(NamedTuple):
    id: str
    number: int
    items: tuple[str, ...]


class Member(NamedTuple):
    share: str
    rater: str
    lot: str
    worker: str
    has_code: bool = False


class Arrived(NamedTuple):
    """Whose the work on a lot is."""

    share: str
    worker: str

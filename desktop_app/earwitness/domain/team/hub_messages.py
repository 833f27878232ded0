"""What a hub and its clients say to one another, as JSON, and the limits on it.

A **publication** is one study, or one kind of reviewing, on a hub. Each person has a **share** of it: a mailbox that
their link opens. The lead puts **editions** of their packet there, and they send **letters** with their work. A crowd's
editions belong to **lots**, and each arrival's share is tied to one of those.

Hubs and clients are updated apart. A field may be added with a default, and none may change its meaning.
"""

from enum import StrEnum
from typing import Annotated

from msgspec import Meta, Raw, Struct

from earwitness.domain.team.packet import PacketKind

DEFAULT_PORT = 8470
MEGABYTE = 1 << 20
LARGEST_MESSAGE = MEGABYTE // 16  # of any request but those below
LARGEST_LETTER = 16 * MEGABYTE
LARGEST_FROM_LEAD = 256 * MEGABYTE  # An edition is the largest.
MOST_FROM_A_PERSON = 512 * MEGABYTE  # in all their letters
MOST_FROM_A_WORKER = 16 * MEGABYTE
MOST_LETTERS = 200_000  # in a share
MOST_REQUESTS = 500  # with one link, in each period, to each process
PERIOD = 10  # seconds
LONGEST_WORKER_ID = 100
LONGEST_CONSENT = 50_000

Id = Annotated[str, Meta(pattern=r"\A[a-z0-9-]{1,64}\Z")]
IdOrNone = Annotated[str, Meta(pattern=r"\A[a-z0-9-]{0,64}\Z")]
Count = Annotated[int, Meta(ge=0, lt=2**53)]


class Role(StrEnum):
    """Whose a share is."""

    PERSON = "person"  # someone whom the lead has named
    DOOR = "door"  # nobody's: it is the crowd's one link
    WORKER = "worker"  # someone who came through that


class Stage(StrEnum):
    """How far an edition has got."""

    WAITING = "waiting"
    TAKEN = "taken"
    FINISHED = "finished"  # A reviewer has asked for the next batch.


class CrowdTerms(Struct, frozen=True):
    title: str
    consent: Annotated[str, Meta(max_length=LONGEST_CONSENT)]
    code: str  # of completion
    minutes: Count  # without work, after which a lot is offered again


class Terms(Struct, frozen=True):
    """What holds for a whole publication."""

    kind: PacketKind
    version: Count  # goes up whenever the lead changes any of these
    is_closed: bool
    expires: Count  # seconds since 1970; 0: never
    erasures: Count
    removals: Count  # erasures and deleted datasets. What was made with another number may hold their words.
    crowd: CrowdTerms | None = None


# From the lead


class Access(Struct, frozen=True):
    """A person's link, or the crowd's. Of two that a hub is told of, the later generation stands."""

    share: Id
    role: Role
    holder: Id  # the person's id
    generation: Count
    token_hash: IdOrNone  # none: revoked


class Changes(Struct):
    terms: Terms
    access: list[Access] = []
    withdrawn: list[Id] = []  # editions
    removed: list[Id] = []  # shares, with all that they hold
    cleared: dict[Id, Count] = {}  # by share, the number up to which its letters are to be emptied
    barred: list[str] = []  # the ids of workers who had a share that the hub no longer knows of
    void: dict[Id, bool] = {}  # by share, whether a worker's lot is to be offered again whatever they have done


class Edition(Struct):
    id: Id
    owner: Id  # a share or a lot
    is_lot: bool
    position: Count
    fingerprint: Id  # of all that it was made from
    erasures: Count
    removals: Count
    label: str  # the packet and its signed grant, which only the project reads
    left: list[Id]  # the items that are still to be done
    page: bytes  # gzipped contents for a browser, if it has any
    file: bytes  # a gzipped packet for the app, if it has one


class Cursor(Struct, frozen=True):
    """The last letter that a reader has."""

    number: Count = 0
    digest: IdOrNone = ""


# To the lead


class ShareState(Struct, frozen=True):
    id: Id
    role: Role
    holder: Id  # a person, or a worker's lot
    generation: Count
    is_revoked: bool
    worker: Annotated[str, Meta(max_length=LONGEST_WORKER_ID)]
    last: Cursor
    stale: Count  # the last of its letters that may hold removed words, or 0
    is_finished: bool
    is_void: bool


class EditionState(Struct, frozen=True):
    id: Id
    owner: Id
    is_lot: bool
    fingerprint: Id
    removals: Count
    stage: Stage
    is_withdrawn: bool


class State(Struct, frozen=True):
    terms: Terms
    shares: list[ShareState]
    editions: list[EditionState]


class Delivered(Struct):
    share: Id
    at: Cursor
    edition: Id
    erasures: Count  # the edition's
    letter: Raw  # `null` once it has been emptied


class Mail(Struct):
    letters: list[Delivered]
    labels: dict[Id, str] = {}  # by edition
    has_more: bool = False


# Between a person and the hub

Cell = str | int | float | bool | None


class Letter(Struct):
    """Some of a person's work: rows as in a returned file, which only the project's merge validates."""

    edition: Id
    tables: dict[str, list[list[Cell]]]


class Receipt(Struct):
    letters: Count  # that the share now has
    digest: IdOrNone = ""  # of this one


class Offer(Struct):
    """What a link has to work on."""

    share: Id
    role: Role
    kind: PacketKind
    letters: Count = 0
    digest: IdOrNone = ""  # of the last of those
    edition: IdOrNone = ""  # the one to work on
    erasures: Count = 0  # that one's, or with none the project's
    kept: list[Id] = []  # every edition of theirs that the lead has not withdrawn
    is_closed: bool = False  # These three are for the crowd's link.
    title: str = ""
    consent: str = ""
    worker: str = ""  # their id
    code: str = ""  # for a worker who has finished


class Arrival(Struct):
    worker: Annotated[str, Meta(min_length=1, max_length=LONGEST_WORKER_ID)]
    secret: Annotated[str, Meta(min_length=8, max_length=200)]  # The same two always give the same share.


class Admission(Struct):
    token: str


class Finish(Struct):
    edition: Id


class Refusal(Struct):
    error: str

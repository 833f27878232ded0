"""One person's share of a project, and the work that comes back from it."""

import hmac
import json
from enum import StrEnum
from pathlib import PurePath
from typing import Any, NamedTuple

from earwitness.domain.errors import InputError
from earwitness.domain.json_text import compact_json, record_of

RETURN_SUFFIX = ".earwitness-return"
WEB_SUFFIX = ".html"
SHORTEST_PASSPHRASE = 12  # characters. Whoever has the file can guess without limit.


class PacketKind(StrEnum):
    RATING = "rating"
    REVIEW = "review"
    AUDIT = "audit"


def is_web_page(path: PurePath) -> bool:
    """Says whether a packet of this name is a page for a browser."""
    return path.suffix.lower() in (WEB_SUFFIX, ".htm")


def check_passphrase(passphrase: str, is_for_web: bool) -> None:
    """Raises `InputError` unless a packet can have this passphrase. An empty one is none."""
    if passphrase and not is_for_web:
        raise InputError(f"Only a packet for a browser, whose name ends in {WEB_SUFFIX}, can have a passphrase.")
    if passphrase and len(passphrase.strip()) < SHORTEST_PASSPHRASE:
        raise InputError(f"A passphrase needs at least {SHORTEST_PASSPHRASE} characters. Four unrelated words do well.")


def damaged(what: str) -> InputError:
    """Returns the error for a packet or returned file that is not as it was written."""
    return InputError(f"it is damaged: {what}. Ask for it to be sent again.")


def at_odds(record: str) -> InputError:
    """Returns the error for a record that the project already has, with other contents."""
    return InputError(
        f"its record {record} differs from the one of that id in the project, so one of the two copies is damaged. "
        "If this one is sound, restore a backup from before the other was merged, and merge it there."
    )


class Packet(NamedTuple):
    id: str
    project: str
    kind: PacketKind
    rater: str
    name: str  # the rater's
    study: str
    rubric: str  # its version
    erasures: int  # how many the project had seen when it was made

    def to_json(self) -> str:
        return compact_json(self._asdict())

    @classmethod
    def from_json(cls, text: str) -> "Packet":
        """Reads a packet's description of itself, which is not trusted."""
        try:
            given = json.loads(text)
            packet = record_of(cls, [given[name] for name in cls._fields])
            if 0 <= packet.erasures < 2**31:
                return packet
        except (ValueError, TypeError, KeyError, RecursionError):
            pass
        raise damaged("it does not say whose packet it is")


class Deal(NamedTuple):
    transcript: str
    revision: str
    decisions_seen: tuple[str, ...]  # the ids of those that the transcript had


class Grant(NamedTuple):
    """What a packet was given to work on. It is signed, so that a backup from before then can still trust it."""

    items: tuple[str, ...] = ()
    dealt: tuple[Deal, ...] = ()
    signature: str = ""

    def signed(self, packet: Packet, secret: str) -> "Grant":
        """Returns the grant with the signature that a project with this secret gives it."""
        said = compact_json(["grant", packet, self.items, self.dealt])
        return self._replace(signature=hmac.new(secret.encode(), said.encode(), "sha256").hexdigest())

    @classmethod
    def of(cls, given: object) -> "Grant | None":
        """Reads a grant from decoded JSON, which is not trusted. A packet of the first format has none."""
        try:
            return None if given is None else record_of(cls, given)
        except ValueError:
            raise damaged("it does not say what it was given") from None


class Sent(NamedTuple):
    """A packet, as its project remembers it."""

    id: str
    kind: PacketKind
    name: str
    study: str
    path: str
    created: str
    merged: str  # when something of it last was
    dealt: int  # transcripts
    out: int
    returned: int

    @property
    def is_on_hub(self) -> bool:
        """Whether its `path` is a hub's address."""
        return self.path.startswith(("http://", "https://"))

    @property
    def is_a_file(self) -> bool:
        """Whether its `path` is a file's."""
        return bool(self.path) and not self.is_on_hub


def decoded(text: str) -> Any:
    """Reads JSON that came back in a packet, and refuses whatever could not be stored again."""

    def refuse(_: str) -> None:
        raise ValueError

    try:
        value = json.loads(text, parse_constant=refuse)
        json.dumps(value, allow_nan=False, ensure_ascii=False).encode()
        compact_json(value)  # which cannot follow as deep a nesting
    except (ValueError, RecursionError):
        raise damaged("one of its records cannot be read") from None
    return value


def texts(text: str) -> list[str]:
    """Reads a JSON array of strings that came back in a packet."""
    value = [] if text == "[]" else decoded(text)
    if type(value) is not list or set(map(type, value)) - {str}:
        raise damaged("one of its records cannot be read")
    return value

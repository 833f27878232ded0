"""Who a token stands for, and whether they may come in."""

import hmac
import secrets
import time
from collections import Counter
from collections.abc import Sequence
from http import HTTPStatus
from typing import NamedTuple

import msgspec

from earwitness.domain.team.hub_links import token_hash
from earwitness.domain.team.hub_messages import MOST_REQUESTS, PERIOD, Role, Terms
from earwitness.hub import migrations
from earwitness.hub.database import Database, Transaction, places
from earwitness.hub.refusals import RefusedError, unknown_link

_LEAD = "lead"  # the setting with the hash of the lead's token


class Share(NamedTuple):
    id: str
    publication: str
    holder: str
    letters: int
    bytes: int
    is_finished: bool
    role: Role
    terms: Terms


def settle_lead_token(database: Database, given: str, renew: bool) -> str:
    """Makes `given` the lead's token. With none, it keeps the one that stands, or else makes one and returns it."""
    with database.transaction(is_writing=True) as transaction:
        migrations.take_turn(transaction)
        made = ""
        if not given and (renew or not migrations.setting(transaction, _LEAD)):
            made = secrets.token_urlsafe(32)
        if given or made:
            migrations.keep_setting(transaction, _LEAD, token_hash(given or made))
    return made


def require_lead(transaction: Transaction, token: str) -> None:
    """Raises unless this is the lead's token."""
    if not hmac.compare_digest(token_hash(token), migrations.setting(transaction, _LEAD)):
        raise RefusedError(HTTPStatus.UNAUTHORIZED, "The hub does not accept that token as its lead's.")


def shares_of(transaction: Transaction, tokens: Sequence[str], is_locked: bool) -> dict[str, Share]:
    """Returns the share of each token that has one. Locks are taken in the order of ids, against deadlock."""
    by_hash = {token_hash(token): token for token in tokens}
    wanted = f"WHERE token_hash IN {places(list(by_hash))}"
    if is_locked:  # Apart, since a statement that has waited for a lock still sees the terms from before it waited.
        transaction.run(f"SELECT id FROM hub_shares {wanted} ORDER BY id FOR UPDATE", *by_hash)
    rows = transaction.all(
        "SELECT token_hash, role, terms, s.id, publication, holder, letters, bytes, is_finished "
        f"FROM hub_shares s JOIN hub_publications p ON p.id = publication {wanted}",
        *by_hash,
    )
    found = {}
    for hashed, role, terms, id_, publication, holder, letters, size, is_finished in rows:
        decoded = msgspec.json.decode(terms, type=Terms)
        found[by_hash[hashed]] = Share(id_, publication, holder, letters, size, bool(is_finished), Role(role), decoded)
    return found


def admitted(share: Share | None, *roles: Role) -> Share:
    """Returns the share if it has one of these roles and its link still works, and otherwise raises."""
    if share is None:
        raise unknown_link()
    if 0 < share.terms.expires <= time.time():
        raise RefusedError(HTTPStatus.FORBIDDEN, "This link has expired. Ask your lead.")
    if share.terms.is_closed and share.role is Role.PERSON:  # Workers who have begun may finish, to be paid.
        raise RefusedError(HTTPStatus.FORBIDDEN, "Your lead has closed this work.")
    if share.role not in roles:
        raise RefusedError(HTTPStatus.FORBIDDEN, "This link is not for that.")
    return share


def share_of(transaction: Transaction, token: str, *roles: Role) -> Share:
    """Returns a token's share, or raises as `admitted` does."""
    return admitted(shares_of(transaction, [token], is_locked=False).get(token), *roles)


class Pace:
    """Counts each token's requests in the present period. It forgets them all at its end."""

    def __init__(self) -> None:
        self._counts = Counter[int]()
        self._ends = 0.0

    def count(self, token: str) -> None:
        """Raises if this request is one too many."""
        if time.monotonic() >= self._ends:
            self._counts.clear()
            self._ends = time.monotonic() + PERIOD
        self._counts[hash(token)] += 1
        if self._counts[hash(token)] > MOST_REQUESTS:
            why = f"A link may make {MOST_REQUESTS} requests in {PERIOD} seconds. Try again shortly."
            raise RefusedError(HTTPStatus.TOO_MANY_REQUESTS, why)

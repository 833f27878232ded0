"""Giving each arrival at a crowd's link a lot, and nobody two."""

import time
from http import HTTPStatus

from earwitness.domain.ids import new_id
from earwitness.domain.team.hub_links import derived_token, token_hash
from earwitness.domain.team.hub_messages import Admission, Arrival, Role
from earwitness.domain.words import name_key
from earwitness.hub import publications
from earwitness.hub.access import Share
from earwitness.hub.database import Transaction
from earwitness.hub.refusals import RefusedError

# A lot is free unless someone whose work counts has finished it, or is still at it. Fresh ones go first.
_ON_IT = "FROM hub_shares s WHERE s.publication = e.publication AND s.holder = e.owner"
_FREE_LOT = (
    "SELECT owner FROM hub_editions e WHERE publication = ? AND is_lot = 1 AND is_withdrawn = 0 "
    f"AND NOT EXISTS (SELECT 1 {_ON_IT} AND is_void = 0 AND (is_finished = 1 OR active > ?)) "
    f"ORDER BY (SELECT count(*) {_ON_IT}), position LIMIT 1"
)


def admit(transaction: Transaction, door: Share, link_token: str, arrival: Arrival) -> Admission:
    """Returns the token of a worker's share, which is made if they have none.

    The token follows from what they send, so asking again after a lost reply gives the same share.
    """
    worker = arrival.worker.strip()
    if not worker or not worker.isprintable():
        raise RefusedError(HTTPStatus.BAD_REQUEST, "That cannot be a worker's id. Copy it again.")
    terms = publications.terms_of(transaction, door.publication, is_locked=True)  # One arrival at a time.
    token = derived_token(link_token, name_key(worker), arrival.secret)
    worker_hash = publications.worker_hash(door.publication, worker)
    known = transaction.one("SELECT token_hash FROM hub_shares WHERE worker_hash = ?", worker_hash)
    if known == (token_hash(token),):
        return Admission(token)
    if known:
        why = "Someone with this id has already begun. To go on, open the same link in the browser where you started."
        raise RefusedError(HTTPStatus.CONFLICT, why)
    if terms.is_closed or terms.crowd is None:
        raise RefusedError(HTTPStatus.CONFLICT, "This study is closed.")
    now = int(time.time())
    lot = transaction.value(_FREE_LOT, door.publication, now - 60 * terms.crowd.minutes)
    if lot is None:
        raise RefusedError(HTTPStatus.CONFLICT, "Every place in this study is taken. One may come free later.")
    transaction.run(
        "INSERT INTO hub_shares (id, publication, role, holder, generation, token_hash, worker, worker_hash, active) "
        "VALUES (?, ?, ?, ?, 0, ?, ?, ?, ?)",
        new_id(),
        door.publication,
        Role.WORKER.value,
        lot,
        token_hash(token),
        worker,
        worker_hash,
        now,
    )
    return Admission(token)

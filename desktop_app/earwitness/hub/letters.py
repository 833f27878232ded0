"""Storing letters, many to a commit, and handing them out."""

import asyncio
import hashlib
import time
from collections.abc import Mapping, Sequence
from http import HTTPStatus
from typing import NamedTuple

from msgspec import Raw

from earwitness.domain.json_text import compact_json
from earwitness.domain.team.hub_messages import (
    MEGABYTE,
    MOST_FROM_A_PERSON,
    MOST_FROM_A_WORKER,
    MOST_LETTERS,
    Cursor,
    Delivered,
    Mail,
    Role,
)
from earwitness.hub import access
from earwitness.hub.access import Share
from earwitness.hub.database import Database, Transaction
from earwitness.hub.refusals import RefusedError, not_yours

_MOST_AT_ONCE = 400  # letters in a commit
_MOST_IN_MAIL = 8 * MEGABYTE  # and one letter more
_COST_OF_A_LETTER = 200  # bytes, beside its body


class Posted(NamedTuple):
    token: str
    edition: str
    body: bytes

    @property
    def digest(self) -> str:
        return hashlib.sha256(self.body).hexdigest()[:32]


class Postbox:
    """Letters that come while a commit is under way all go into the next, so the disk's pace is not the hub's."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self._waiting: list[tuple[Posted, asyncio.Future[int]]] = []
        self._storing: asyncio.Task[None] | None = None

    async def post(self, letter: Posted) -> int:
        """Returns once the letter is on the disk, with how many its share then has."""
        stored = asyncio.get_running_loop().create_future()
        self._waiting.append((letter, stored))
        if self._storing is None or self._storing.done():
            self._storing = asyncio.create_task(self._store_all())
        return int(await stored)

    async def _store_all(self) -> None:
        while self._waiting:
            batch, self._waiting = self._waiting[:_MOST_AT_ONCE], self._waiting[_MOST_AT_ONCE:]
            outcomes: Sequence[int | Exception]
            try:
                outcomes = await asyncio.to_thread(store, self._database, [letter for letter, _ in batch])
            except Exception as error:  # Each request reports it.
                outcomes = [error] * len(batch)
            for (_, stored), outcome in zip(batch, outcomes, strict=True):
                if stored.cancelled():
                    continue
                if isinstance(outcome, Exception):
                    stored.set_exception(outcome)
                else:
                    stored.set_result(outcome)


def store(database: Database, batch: Sequence[Posted]) -> list[int | RefusedError]:
    """Stores letters in one transaction, and gives each one's count or refusal. One that came before is not doubled."""
    with database.transaction(is_writing=True) as transaction:
        shares = access.shares_of(transaction, [letter.token for letter in batch], is_locked=True)
        owners, known = _look_up(transaction, shares, batch)
        outcomes: list[int | RefusedError] = []
        added = []
        totals = {}
        for letter in batch:
            try:
                share = access.admitted(shares.get(letter.token), Role.PERSON, Role.WORKER)
                if owners.get(letter.edition) not in ((share.publication, share.id), (share.publication, share.holder)):
                    raise not_yours()
                digest = letter.digest
                if (share.id, digest) not in known:
                    share = shares[letter.token] = _with_one_more(share, len(letter.body))
                    known.add((share.id, digest))
                    added.append((share.id, share.letters, digest, letter.edition, len(letter.body), letter.body))
                    totals[share.id] = (share.letters, digest, share.bytes, int(time.time()), share.id)
                outcomes.append(share.letters)
            except RefusedError as refusal:
                outcomes.append(refusal)
        transaction.insert("hub_letters", added)
        transaction.run_many(
            "UPDATE hub_shares SET letters = ?, digest = ?, bytes = ?, active = ? WHERE id = ?", totals.values()
        )
    return outcomes


def _look_up(
    transaction: Transaction, shares: Mapping[str, Share], batch: Sequence[Posted]
) -> tuple[dict[str, tuple[str, str]], set[tuple[str, str]]]:
    """Returns each edition's publication and owner, and the share and digest of each letter that is stored already."""
    sent = [(shares[letter.token].id, letter.digest, letter.edition) for letter in batch if letter.token in shares]
    rows = transaction.all(
        "SELECT sent.share, sent.digest, sent.edition, "
        "(SELECT publication FROM hub_editions WHERE id = sent.edition), "
        "(SELECT owner FROM hub_editions WHERE id = sent.edition), "
        "(SELECT 1 FROM hub_letters WHERE share = sent.share AND digest = sent.digest) "
        f"FROM {transaction.json_rows('share', 'digest', 'edition')} sent",
        compact_json(sent),
    )
    owners = {edition: (publication, owner) for _, _, edition, publication, owner, _ in rows}
    return owners, {(share, digest) for share, digest, *_, is_stored in rows if is_stored}


def _with_one_more(share: Share, size: int) -> Share:
    most = MOST_FROM_A_WORKER if share.role is Role.WORKER else MOST_FROM_A_PERSON
    if share.bytes + size > most or share.letters >= MOST_LETTERS:
        why = f"A link may send {most // MEGABYTE} MB, in {MOST_LETTERS:,} parts. Choose Send back for the rest."
        raise RefusedError(HTTPStatus.REQUEST_ENTITY_TOO_LARGE, why)
    return share._replace(letters=share.letters + 1, bytes=share.bytes + size)


def mail(transaction: Transaction, after: Mapping[str, Cursor]) -> Mail:
    """Returns the next letters of these shares, in order.

    A reader whose last letter is not here, as after the database was restored, starts again from the first.
    """
    found = Mail([])
    room = _MOST_IN_MAIL
    for share, cursor in after.items():
        digest = transaction.value(
            "SELECT digest FROM hub_letters WHERE share = ? AND number = ?", share, cursor.number
        )
        start = last = cursor.number if cursor.digest in (digest, "") else 0
        sizes = "SELECT number, size FROM hub_letters WHERE share = ? AND number > ? ORDER BY number"
        for number, size in transaction.all(sizes, share, start):
            if room <= 0:
                found.has_more = True
                break
            room -= size + _COST_OF_A_LETTER
            last = number
        rows = transaction.all(
            "SELECT number, digest, edition, erasures, body FROM hub_letters JOIN hub_editions e ON e.id = edition "
            "WHERE share = ? AND number > ? AND number <= ? ORDER BY number",
            share,
            start,
            last,
        )
        for number, digest, edition, erasures, body in rows:
            found.letters.append(Delivered(share, Cursor(number, digest), edition, erasures, Raw(body or b"null")))
        if found.has_more:
            break
    return found

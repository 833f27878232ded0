"""What a person's link can do, apart from posting letters."""

from http import HTTPStatus

import msgspec

from earwitness.domain.rating.rating import Action
from earwitness.domain.team.hub_messages import Letter, Offer, Role, Stage
from earwitness.domain.team.packet import PacketKind
from earwitness.hub.access import Share
from earwitness.hub.database import Transaction
from earwitness.hub.refusals import RefusedError, not_yours


def offer(transaction: Transaction, share: Share) -> Offer:
    """Says what the link has to work on."""
    found = Offer(share.id, share.role, share.terms.kind, erasures=share.terms.erasures)
    crowd = share.terms.crowd
    if share.role is Role.DOOR:
        found.is_closed = share.terms.is_closed
        if crowd:
            found.title = crowd.title
            found.consent = crowd.consent
        return found
    for edition, stage, erasures in transaction.all(  # A worker's own comes before that of their lot.
        "SELECT id, stage, erasures FROM hub_editions WHERE publication = ? AND owner IN (?, ?) AND is_withdrawn = 0 "
        "ORDER BY is_lot, position, id",
        share.publication,
        share.id,
        share.holder,
    ):
        found.kept.append(edition)
        if not found.edition and stage != Stage.FINISHED:
            found.edition = edition
            found.erasures = erasures
    for row in transaction.all("SELECT worker, letters, digest FROM hub_shares WHERE id = ?", share.id):
        found.worker, found.letters, found.digest = row
    if crowd and share.is_finished:
        found.code = crowd.code
    return found


def take(transaction: Transaction, share: Share, edition: str, is_for_web: bool) -> bytes:
    """Returns an edition's gzipped contents, and notes that someone has them."""
    stage = transaction.value(
        "SELECT stage FROM hub_editions WHERE id = ? AND publication = ? AND owner IN (?, ?) AND is_withdrawn = 0 "
        "FOR UPDATE",
        edition,
        share.publication,
        share.id,
        share.holder,
    )
    if stage is None:
        raise not_yours()
    contents = transaction.value(
        f"SELECT {'page' if is_for_web else 'file'} FROM hub_contents WHERE edition = ?", edition
    )
    if not contents:
        where = "in the Earwitness app, with File ▸ Open a link" if is_for_web else "in a browser"
        raise RefusedError(HTTPStatus.CONFLICT, f"This link is opened {where}.")
    if stage == Stage.WAITING:
        transaction.run("UPDATE hub_editions SET stage = ? WHERE id = ?", Stage.TAKEN.value, edition)
    return bytes(contents)


def finish(transaction: Transaction, share: Share, edition: str) -> Offer:
    """Ends a reviewer's batch, or a worker's share once there is work on each of its items."""
    row = transaction.one(
        "SELECT items_left, stage FROM hub_editions WHERE id = ? AND publication = ? AND owner IN (?, ?)",
        edition,
        share.publication,
        share.id,
        share.holder,
    )
    if row is None:
        raise not_yours()
    left, stage = row
    if share.terms.kind is not PacketKind.RATING and stage == Stage.TAKEN:
        transaction.run("UPDATE hub_editions SET stage = ? WHERE id = ?", Stage.FINISHED.value, edition)
    elif share.role is Role.WORKER and not share.is_finished:
        if not _worked_on(transaction, share).issuperset(msgspec.json.decode(left)):
            raise RefusedError(HTTPStatus.CONFLICT, "The completion code comes once all of your answers have arrived.")
        transaction.run("UPDATE hub_shares SET is_finished = 1 WHERE id = ?", share.id)
        share = share._replace(is_finished=True)
    return offer(transaction, share)


def _worked_on(transaction: Transaction, share: Share) -> set[object]:
    """Returns the items that a share's steps name. Only the project can tell whether their answers are sound."""
    items: set[object] = set()
    for (body,) in transaction.all("SELECT body FROM hub_letters WHERE share = ? AND body IS NOT NULL", share.id):
        for step in msgspec.json.decode(body, type=Letter).tables.get("steps", ()):
            if len(step) >= 3:
                _, item, action, *_ = step
                if action != Action.SKIP:
                    items.add(item)
    return items

"""What the lead does: putting editions and links on the hub, reading its state and mail, and taking things away."""

from collections.abc import Mapping
from http import HTTPStatus

import msgspec

from earwitness.domain.ids import new_id
from earwitness.domain.team.hub_links import token_hash
from earwitness.domain.team.hub_messages import (
    Access,
    Changes,
    Cursor,
    Edition,
    EditionState,
    Mail,
    Role,
    ShareState,
    Stage,
    State,
    Terms,
)
from earwitness.domain.team.packet import PacketKind
from earwitness.domain.words import name_key
from earwitness.hub import letters
from earwitness.hub.database import Transaction
from earwitness.hub.refusals import RefusedError

_OLDER_COPY = (
    "The hub has been told of an erasure that this copy of the project lacks, so it takes nothing from this copy. "
    "Use the one in which the erasure was made."
)


def terms_of(transaction: Transaction, publication: str, is_locked: bool) -> Terms:
    """Returns a publication's terms. Locking it makes other changes to it, and arrivals, wait."""
    # A weaker lock than FOR UPDATE, which would also hold up any letter whose share's row is checked against it.
    lock = " FOR NO KEY UPDATE" if is_locked and transaction.is_postgres else ""
    terms = transaction.value(f"SELECT terms FROM hub_publications WHERE id = ?{lock}", publication)
    if terms is None:
        raise RefusedError(HTTPStatus.GONE, "The hub does not have this work. Publish it again.")
    return msgspec.json.decode(terms, type=Terms)


def create(transaction: Transaction, publication: str, terms: Terms) -> None:
    """Adds a publication, unless the hub has it."""
    sql = "INSERT INTO hub_publications VALUES (?, ?) ON CONFLICT (id) DO NOTHING"
    transaction.run(sql, publication, msgspec.json.encode(terms))


def delete(transaction: Transaction, publication: str) -> None:
    """Deletes a publication with all that it holds."""
    transaction.run("DELETE FROM hub_publications WHERE id = ?", publication)


def state(transaction: Transaction, publication: str) -> State:
    """Returns all that the project needs to tell what differs."""
    terms = terms_of(transaction, publication, is_locked=False)
    stale: dict[str, int] = dict(
        transaction.all(
            "SELECT share, max(number) FROM hub_editions e JOIN hub_letters ON edition = e.id "
            "WHERE publication = ? AND removals != ? AND body IS NOT NULL GROUP BY share",
            publication,
            terms.removals,
        )
    )
    shares = []
    for id_, role, holder, generation, hashed, worker, count, digest, is_finished, is_void in transaction.all(
        "SELECT id, role, holder, generation, token_hash, worker, letters, digest, is_finished, is_void "
        "FROM hub_shares WHERE publication = ? AND is_removed = 0 ORDER BY id",
        publication,
    ):
        shares.append(
            ShareState(
                id_,
                Role(role),
                holder,
                generation,
                is_revoked=hashed is None,
                worker=worker,
                last=Cursor(count, digest),
                stale=stale.get(id_, 0),
                is_finished=bool(is_finished),
                is_void=bool(is_void),
            )
        )
    editions = []
    for id_, owner, is_lot, fingerprint, removals, stage, is_withdrawn in transaction.all(
        "SELECT id, owner, is_lot, fingerprint, removals, stage, is_withdrawn FROM hub_editions "
        "WHERE publication = ? ORDER BY position, id",
        publication,
    ):
        editions.append(EditionState(id_, owner, bool(is_lot), fingerprint, removals, Stage(stage), bool(is_withdrawn)))
    return State(terms, shares, editions)


def mail(transaction: Transaction, publication: str, after: Mapping[str, Cursor]) -> Mail:
    """Returns the next letters of these shares, with the labels of their editions."""
    own = {id_ for (id_,) in transaction.all("SELECT id FROM hub_shares WHERE publication = ?", publication)}
    found = letters.mail(transaction, {share: cursor for share, cursor in after.items() if share in own})
    for edition in {letter.edition for letter in found.letters}:
        found.labels[edition] = transaction.value("SELECT label FROM hub_editions WHERE id = ?", edition).decode()
    return found


def add_edition(transaction: Transaction, publication: str, edition: Edition) -> None:
    """Stores an edition. One for rating takes the place of its owner's last, and a batch for review joins a queue."""
    terms = terms_of(transaction, publication, is_locked=True)
    if edition.erasures < terms.erasures:
        raise RefusedError(HTTPStatus.CONFLICT, _OLDER_COPY)
    if transaction.value("SELECT 1 FROM hub_editions WHERE id = ?", edition.id):
        return
    if terms.kind is PacketKind.RATING:
        earlier = "SELECT id FROM hub_editions WHERE publication = ? AND owner = ? AND is_withdrawn = 0"
        for (id_,) in transaction.all(earlier, publication, edition.owner):
            _withdraw(transaction, publication, id_)
    transaction.run(
        "INSERT INTO hub_editions VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, 0, ?, ?)",
        edition.id,
        publication,
        edition.owner,
        int(edition.is_lot),
        edition.position,
        edition.fingerprint,
        edition.erasures,
        edition.removals,
        Stage.WAITING.value,
        edition.label.encode(),
        msgspec.json.encode(edition.left),
    )
    transaction.run("INSERT INTO hub_contents VALUES (?, ?, ?)", edition.id, edition.page, edition.file)


def _withdraw(transaction: Transaction, publication: str, edition: str) -> None:
    """Deletes an edition's text. If anyone has taken it, its label stays, so that their work is still accepted."""
    stage = transaction.value(
        "SELECT stage FROM hub_editions WHERE id = ? AND publication = ? FOR UPDATE", edition, publication
    )
    if stage == Stage.WAITING and not transaction.value("SELECT 1 FROM hub_letters WHERE edition = ? LIMIT 1", edition):
        transaction.run("DELETE FROM hub_editions WHERE id = ?", edition)
    elif stage is not None:
        transaction.run("UPDATE hub_editions SET is_withdrawn = 1 WHERE id = ?", edition)
        transaction.run("DELETE FROM hub_contents WHERE edition = ?", edition)


def change(transaction: Transaction, publication: str, changes: Changes) -> None:
    """Makes the changes, all or none. An older copy of the project cannot undo what a later one has done."""
    standing = terms_of(transaction, publication, is_locked=True)
    terms = changes.terms
    if terms.erasures < standing.erasures:
        raise RefusedError(HTTPStatus.CONFLICT, _OLDER_COPY)
    if terms.version < standing.version:
        kept = {"version": standing.version, "is_closed": standing.is_closed, "expires": standing.expires}
        terms = msgspec.structs.replace(terms, **kept, crowd=standing.crowd)
    terms = msgspec.structs.replace(terms, crowd=terms.crowd or standing.crowd)
    transaction.run("UPDATE hub_publications SET terms = ? WHERE id = ?", msgspec.json.encode(terms), publication)
    rows = transaction.all("SELECT id FROM hub_shares WHERE publication = ? ORDER BY id FOR UPDATE", publication)
    own = {id_ for (id_,) in rows}
    transaction.run_many(
        "INSERT INTO hub_shares (id, publication, role, holder, generation, worker_hash, is_void, is_removed) "
        "VALUES (?, ?, ?, '', 0, ?, 1, 1) ON CONFLICT (worker_hash) DO NOTHING",
        [(new_id(), publication, Role.WORKER.value, worker_hash(publication, each)) for each in changes.barred],
    )
    for access in changes.access:
        _give(transaction, publication, access)
    for edition in changes.withdrawn:
        _withdraw(transaction, publication, edition)
    for share in own.intersection(changes.removed):
        _remove(transaction, publication, share)
    transaction.run_many(
        "UPDATE hub_letters SET body = NULL, size = 0 WHERE share = ? AND number <= ? AND body IS NOT NULL",
        [(share, number) for share, number in changes.cleared.items() if share in own],
    )
    transaction.run_many(
        "UPDATE hub_shares SET is_void = ? WHERE id = ?",
        [(int(is_void), share) for share, is_void in changes.void.items() if share in own],
    )


def worker_hash(publication: str, worker: str) -> str:
    """Returns what tells whether a worker has come before, however they spell their id."""
    return token_hash(f"{publication} {name_key(worker)}")


def _give(transaction: Transaction, publication: str, access: Access) -> None:
    transaction.run(
        "INSERT INTO hub_shares (id, publication, role, holder, generation, token_hash) VALUES (?, ?, ?, ?, ?, ?) "
        "ON CONFLICT (id) DO UPDATE SET generation = excluded.generation, token_hash = excluded.token_hash, "
        "is_removed = 0 WHERE hub_shares.publication = excluded.publication "
        "AND hub_shares.generation < excluded.generation + hub_shares.is_removed",
        access.share,
        publication,
        access.role.value,
        access.holder,
        access.generation,
        access.token_hash or None,
    )


def _remove(transaction: Transaction, publication: str, share: str) -> None:
    """Empties a share. A hash of a worker's id stays, so that they cannot come again."""
    transaction.run("DELETE FROM hub_letters WHERE share = ?", share)
    transaction.run("DELETE FROM hub_editions WHERE publication = ? AND owner = ?", publication, share)
    transaction.run(
        "UPDATE hub_shares SET token_hash = NULL, worker = '', letters = 0, digest = '', bytes = 0, is_void = 1, "
        "is_removed = 1 WHERE id = ?",
        share,
    )

"""Whose a returned packet is, and taking in one that a restored project has no record of."""

from earwitness.domain.errors import InputError
from earwitness.domain.rating.rating import Rater, RaterKind
from earwitness.domain.team.crowd import LOT
from earwitness.domain.team.packet import Deal, Grant, Packet, PacketKind, damaged
from earwitness.store import deletions
from earwitness.store.database import Database
from earwitness.store.project_file import RESTORED_UNSIGNED, get_value
from earwitness.store.rating import raters
from earwitness.store.rating.queues import Queue
from earwitness.store.studies import studies
from earwitness.store.tables.rating import ReturnedStep
from earwitness.store.tables.transcripts import ReturnedRevision
from earwitness.store.tables.verify import ReturnedDecision
from earwitness.store.team import packets
from earwitness.store.team.packet_returns import PacketReturn
from earwitness.store.transcripts import transcripts
from earwitness.workflows.team.packets import arrivals
from earwitness.workflows.team.packets.merged import Merged

OLDER_COPY = "Is this an older copy of the project?"


def admit(db: Database, returned: PacketReturn, result: Merged) -> Packet:
    """Returns the packet as its person is known today, or raises if the project can take no work from it."""
    packet = returned.packet
    if packet.project != get_value(db, "id"):
        raise InputError("it comes from another project.")
    is_of_crowd = packet.rater.startswith(LOT)
    person = (
        arrivals.rater_id(db, packet.rater, arrivals.checked(returned.arrived).share) if is_of_crowd else packet.rater
    )
    for deletion in deletions.among(db, [packet.id, packet.study, person]):
        raise InputError(
            f"its {deletion.kind} was deleted from this project on {deletion.created[:10]}. To keep its work, "
            "restore the backup that was made then, and merge it there."
        )
    if packet.kind is PacketKind.RATING and studies.by_id(db, packet.study) is None:
        raise InputError(f"its study is not in this project. {OLDER_COPY}")
    grant = _genuine_grant(db, returned)
    if is_of_crowd:
        return arrivals.take_in(db, packet, grant, returned.arrived)
    rater = raters.standing_for(db, packet.rater) or (_enrol(db, packet, result) if grant else None)
    if rater is None or rater.kind in (RaterKind.JUDGE, RaterKind.KEY):
        raise InputError(f"its rater is not in this project. {OLDER_COPY}")
    packet = packet._replace(rater=rater.id)
    if packets.is_anothers(db, packet):
        raise damaged("it was made for someone else")
    if grant:
        _take_in(db, packet, grant, result)
    return packet


def _genuine_grant(db: Database, returned: PacketReturn) -> Grant | None:
    """Returns what the packet was given to work on, if this project, or one restored from the same, gave it."""
    grant = returned.grant
    if grant:
        return grant if grant == grant.signed(returned.packet, get_value(db, "secret")) else None
    if not get_value(db, RESTORED_UNSIGNED) or packets.was_made_here(db, returned.packet.id):
        return None
    # A packet of the first format has no grant, so its work has to speak for it.
    items = {step.item_id for step in returned.rows(ReturnedStep)}
    revisions = {row.id for row in returned.rows(ReturnedRevision)}
    revisions.update(row.revision_id for row in returned.rows(ReturnedDecision))
    revisions -= {row.id for row in returned.rows(ReturnedRevision) if row.parents != "[]"}
    dealt = [Deal(key, revision, ()) for revision, key in transcripts.keys_of_revisions(db, revisions).items()]
    return Grant(tuple(sorted(items)), tuple(dealt))


def _enrol(db: Database, packet: Packet, result: Merged) -> Rater:
    """Adds a packet's person. Someone who has their name may be another person, which only the lead can tell."""
    name = packet.name
    number = 1
    while raters.find(db, name):
        number += 1
        name = f"{packet.name} ({number})"
        result.namesake = packet.name
    return raters.add(db, name, RaterKind.PERSON, rater_id=packet.rater)


def _take_in(db: Database, packet: Packet, grant: Grant, result: Merged) -> None:
    """Records whatever the project has forgotten of the packet, and counts the items and revisions that it lacks."""
    if not packets.exists(db, packet.id):
        packets.add(db, packet, "")
    if not packets.was_made_here(db, packet.id):
        in_study = studies.item_ids(db, packet.study)
        items = [item for item in grant.items if item in in_study]
        result.given_since = Queue(db, packet.study, packet.rater).take_on(items)
        result.forgotten += len(grant.items) - len(items)
    known = transcripts.keys_of_revisions(db, [deal.revision for deal in grant.dealt])
    packets.add_deals(db, packet, [deal for deal in grant.dealt if known.get(deal.revision) == deal.transcript])
    for deal in grant.dealt:
        if deal.revision not in known and transcripts.by_key(db, deal.transcript):
            result.forgotten += 1

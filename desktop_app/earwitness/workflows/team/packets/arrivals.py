"""Making a rater of someone from a crowd, when their first work comes in, from the hub or in a file."""

import re

from earwitness.domain.rating.rating import RaterKind
from earwitness.domain.team.crowd import Arrived, Member
from earwitness.domain.team.hub_links import derived_id
from earwitness.domain.team.hub_messages import LONGEST_WORKER_ID
from earwitness.domain.team.packet import Grant, Packet, damaged
from earwitness.domain.words import name_key
from earwitness.store.database import Database
from earwitness.store.project_file import get_value
from earwitness.store.rating import raters
from earwitness.store.rating.queues import Queue
from earwitness.store.studies import studies
from earwitness.store.team import crowds, exclusions, packets, publications


def checked(arrived: Arrived | None) -> Arrived:
    """Returns what a lot's work says of whose it is, or raises `InputError`."""
    if arrived and re.fullmatch("[a-z0-9]{20}", arrived.share):
        is_an_id = 0 < len(arrived.worker) <= LONGEST_WORKER_ID and arrived.worker.isprintable()
        if is_an_id:
            return arrived
    raise damaged("it does not say whose work it is")


def rater_id(db: Database, lot: str, share: str) -> str:
    """Returns the id of whoever has this share of a lot, which every copy of the project agrees on."""
    return derived_id(get_value(db, "secret"), "member", lot, share)


def take_in(db: Database, packet: Packet, grant: Grant | None, arrived: Arrived | None) -> Packet:
    """Returns a lot's packet as its member's own. If they are new, they get a number for a name, and its items."""
    if grant is None:
        raise damaged("it does not say what it was given")
    lot = packet.rater
    share, worker = checked(arrived)
    own_id = rater_id(db, lot, share)
    rater = raters.standing_for(db, own_id)
    if rater is None:
        if packets.exists(db, share):
            raise damaged("it was made for someone else")
        number = crowds.next_number(db)
        while raters.find(db, f"Crowd {number}"):
            number += 1
        rater = raters.add(db, f"Crowd {number}", RaterKind.PERSON, rater_id=own_id)
        if any(name_key(each.worker) == name_key(worker) for each in crowds.members(db, packet.study).values()):
            exclusions.add(db, packet.study, rater.id, "The same worker id had already had a share.", "Earwitness")
        crowds.add_member(db, packet.study, Member(share, rater.id, lot, worker))
        in_study = studies.item_ids(db, packet.study)
        Queue(db, packet.study, rater.id).take_on([item for item in grant.items if item in in_study])
    own = packet._replace(id=share, rater=rater.id, name=rater.name)
    if not packets.exists(db, share):
        addresses = [each.address for each in publications.on_hubs(db) if each.study == packet.study]
        packets.add(db, own, addresses[0] if addresses else "")
    return own

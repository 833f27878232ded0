"""Making the packets that go to a hub. They are built in memory, and hold what a packet's file would."""

import gzip
from collections.abc import Mapping, Sequence
from functools import partial
from typing import NamedTuple

from earwitness.domain.ids import new_id
from earwitness.domain.json_text import compact_json, compact_utf8
from earwitness.domain.rating.rating import Rater
from earwitness.domain.studies.study import State, Study
from earwitness.domain.team.crowd import LOT
from earwitness.domain.team.hub_messages import Edition
from earwitness.domain.team.packet import Grant, Packet, PacketKind
from earwitness.domain.team.publication import Publication
from earwitness.domain.verify.review_queue import Waiting
from earwitness.store import project_file
from earwitness.store.team import packets, publications
from earwitness.workflows.project import Project
from earwitness.workflows.team.packets import filling, web_contents


class Place(NamedTuple):
    """Where an edition goes on the hub."""

    owner: str  # a share or a lot
    position: int
    fingerprint: str


def for_rating(
    project: Project, study: Study, rater: Rater, states: Mapping[str, State], place: Place, is_for_app: bool
) -> tuple[Packet, Edition]:
    """Makes an edition of these items. All of an owner's editions are one packet, which has the owner's id."""
    db = project.db
    filling.refuse_if_gold_stands_out(db, study, states)
    packet = filling.described(db, place.owner, PacketKind.RATING, rater, study)
    pack = partial(filling.pack_items, db, study, rater, states)
    edition, _ = _made(project, packet, pack, place, is_for_web=True, is_for_app=is_for_app)
    edition.left = [item for item, state in states.items() if state is not State.DONE]
    return packet, edition


def for_review(
    project: Project, publication: Publication, reviewer: Rater, hand: Sequence[Waiting], place: Place
) -> Edition:
    """Makes a batch, and records its transcripts as dealt. Its packet has the edition's id."""
    db = project.db
    with db.writing():
        packet = filling.described(db, new_id(), publication.kind, reviewer, None)
        pack = partial(filling.pack_hand, project, publication.kind, reviewer, hand)
        edition, grant = _made(project, packet, pack, place, is_for_web=False, is_for_app=True)
        edition.id = packet.id
        packets.add(db, packet, publication.address, grant.dealt)
    return edition


def _made(
    project: Project, packet: Packet, pack: filling.Packer, place: Place, is_for_web: bool, is_for_app: bool
) -> tuple[Edition, Grant]:
    db = project.db
    with project_file.building_in_memory(project.path) as out:
        with out.writing():
            grant = filling.fill(db, out, packet, pack)
        page = _packed(compact_utf8(web_contents.contents_of(out, packet))) if is_for_web else b""
        file = _packed(project_file.as_bytes(out)) if is_for_app else b""
    edition = Edition(
        id=new_id(),
        owner=place.owner,
        is_lot=place.owner.startswith(LOT),
        position=place.position,
        fingerprint=place.fingerprint,
        erasures=packet.erasures,
        removals=publications.removals(db),
        label=compact_json([packet.to_json(), grant]),
        left=[],
        page=page,
        file=file,
    )
    return edition, grant


def _packed(data: bytes) -> bytes:
    return gzip.compress(data, compresslevel=4, mtime=0)

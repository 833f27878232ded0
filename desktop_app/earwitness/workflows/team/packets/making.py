"""Making packets, and sending their work back."""

import os
import re
from base64 import b64encode
from collections.abc import Collection, Mapping, Sequence
from functools import partial
from pathlib import Path

from earwitness.domain.datasets.identifiers import Leftover
from earwitness.domain.errors import DamagedError, InputError
from earwitness.domain.file_names import portable_stem
from earwitness.domain.ids import new_id
from earwitness.domain.progress import QUIETLY, Progress
from earwitness.domain.rating.rating import Rater
from earwitness.domain.studies.study import Drawn, RevealPolicy, Study
from earwitness.domain.team.packet import (
    RETURN_SUFFIX,
    WEB_SUFFIX,
    Grant,
    PacketKind,
    Sent,
    check_passphrase,
    is_web_page,
)
from earwitness.domain.verify.review_queue import QueueFilter, View, Waiting
from earwitness.domain.words import listed, name_key, plural, quoted
from earwitness.formats import locking, return_file, web_page
from earwitness.store import project_file
from earwitness.store.database import DAMAGED, Database
from earwitness.store.judges import judges
from earwitness.store.rating.queues import Queue
from earwitness.store.studies import studies
from earwitness.store.team import packet_returns, packets
from earwitness.workflows.datasets.deidentify import leftovers
from earwitness.workflows.project import SUFFIX, Project, writing_to
from earwitness.workflows.studies.studies import enrol, redaction_caution
from earwitness.workflows.team import checks, roster
from earwitness.workflows.team.packets import filling, web_contents
from earwitness.workflows.verify import queue, scan

_MOST_BYTES = 90  # of each part of a file's name, which can have 255 in all


def sent(project: Project) -> list[Sent]:
    """Returns every packet that the project has made, oldest first."""
    return packets.sent(project.db)


def _free_path(folder: Path, *parts: str, suffix: str = SUFFIX) -> Path:
    """Returns a name that differs from its neighbours in more than case, since the folder may go to any system."""
    safe = []
    for part in parts:
        plain = re.sub(r"[^\w -]+", "-", part)[:60]
        safe.append(plain.encode()[:_MOST_BYTES].decode(errors="ignore"))
    stem = portable_stem(" - ".join(safe), "Packet")
    taken = {name_key(path.name) for path in folder.glob("*")}
    name = f"{stem}{suffix}"
    number = 1
    while name_key(name) in taken:
        number += 1
        name = f"{stem} {number}{suffix}"
    return folder / name


def _write(
    project: Project,
    path: Path,
    kind: PacketKind,
    rater: Rater,
    study: Study | None,
    pack: filling.Packer,
    passphrase: str = "",
) -> None:
    """Writes a packet. The project is locked throughout, so that what it remembers is what the packet holds."""
    project.require_whole()
    db = project.db
    with db.writing():
        packet = filling.described(db, new_id(), kind, rater, study)
        building = project_file.building_in_memory if is_web_page(path) else project_file.building
        with building(path) as out, out.writing():
            grant = filling.fill(db, out, packet, pack)
            packets.add(db, packet, str(path.absolute()), grant.dealt)
            if is_web_page(path):
                contents = web_contents.contents_of(out, packet)
                if passphrase:
                    key = locking.work_key(project_file.get_value(db, "secret"), packet.id)
                    contents["workKey"] = b64encode(key).decode()
                web_page.write(path, contents, passphrase)


def create(project: Project, study: Study, name: str, path: Path, passphrase: str = "") -> int:
    """Makes one rater's packet, and returns how many items it holds. A name that ends in .html makes a web page."""
    project.require_whole()
    check_passphrase(passphrase, is_web_page(path))
    checks.distribute(project, study)
    db = project.db
    rater = roster.member(project, study, name)
    own = Queue(db, study.id, rater.id)
    if not own.tally().total:
        raise InputError(f"{quoted(rater.name)} has no items left in {quoted(study.name)}.")
    filling.refuse_if_gold_stands_out(db, study, own.states())

    def pack(out: Database) -> Grant:
        return filling.pack_items(db, study, rater, own.states(), out)

    with writing_to(project, path):
        _write(project, path, PacketKind.RATING, rater, study, pack, passphrase)
    return own.tally().total


def cautions(project: Project, study: Study, is_for_hub: bool = False) -> list[str]:
    """Returns what a lead should know before making a study's packets. Those on a hub are kept up to date."""
    db = project.db
    found = redaction_caution(project, study)
    if study.plan.reveal is not RevealPolicy.NEVER and not is_for_hub:
        items = [
            item
            for item, s in studies.sources(db, study.id, checks_too=True).items()
            if s.drawn not in (Drawn.PRACTICE, Drawn.REPEAT)
        ]
        if unjudged := sum(not judges.of_item(db, study.id, item) for item in items):
            found.append(
                f"No judge has scored {plural(unjudged, 'item')} yet. You can run one later; only these raters "
                "will then not see its answers."
            )
    if study.plan.extensions and not is_for_hub:
        found.append(
            "The study was extended. Merge each rater's work first, or their new packet will ask for it again."
        )
    if waiting := checks.status(project, study).unkeyed:
        found.append(
            f"{plural(waiting, 'practice or gold item has', 'practice or gold items have')} no expected "
            "answers yet, and will not be in it."
        )
    return found


def already_out(project: Project, study: Study, names: Collection[str] = ()) -> list[str]:
    """Warns of those among these raters, by default all, who have a packet of the study and items left to rate."""
    chosen = {name_key(name) for name in names}
    holders = {each.name for each in sent(project) if each.study == study.name and not each.is_on_hub}
    found = []
    for rater in roster.named_people(project, study):
        if rater.name in holders and (not chosen or name_key(rater.name) in chosen):
            tally = Queue(project.db, study.id, rater.id).tally()
            if tally.done < tally.total:
                found.append(rater.name)
    if not found:
        return []
    return [
        f"{listed(found, limit=6)} already {'has a packet' if len(found) == 1 else 'have packets'}. A new one holds "
        "only the work that you have merged, so ask them to send theirs back first."
    ]


def last_was_for_web(project: Project, study: Study) -> bool:
    """Says whether the study's latest packet was a page for a browser."""
    paths = [each.path for each in sent(project) if each.study == study.name and not each.is_on_hub]
    return bool(paths) and is_web_page(Path(paths[-1]))


def create_all(
    project: Project,
    study: Study,
    folder: Path,
    names: Sequence[str] = (),
    progress: Progress = QUIETLY,
    is_for_web: bool = False,
    passphrase: str = "",
) -> dict[str, Path]:
    """Makes a packet for each of these raters, and by default for every person of the study."""
    names = names or [
        rater.name for rater in roster.named_people(project, study) if Queue(project.db, study.id, rater.id).item_at(1)
    ]
    made = {}
    if not names:
        raise InputError(f"{quoted(study.name)} has no people to make packets for.")
    for done, name in enumerate(names):
        progress.report("Making packets", done / len(names))
        made[name] = _free_path(folder, study.name, name, suffix=WEB_SUFFIX if is_for_web else SUFFIX)
        create(project, study, name, made[name], passphrase)
    return made


def undealt(project: Project, is_audit: bool, dataset: str = "") -> list[Waiting]:
    """Returns the transcripts that wait for a review or an audit, and are in no packet."""
    return queue.load(project, "", QueueFilter(View.AUDIT if is_audit else View.REVIEW, dataset)).entries


def hands(
    project: Project, names: Sequence[str], size: int | None, is_audit: bool, dataset: str = ""
) -> dict[str, list[Waiting]]:
    """Returns what each reviewer would get, dealt in turn from the top of the queue so that risk is shared.

    Nobody audits their own decision, or gets a transcript, with its origin, that they have yet to rate an excerpt of.
    """
    spellings = {name_key(name): queue.own_name(project, name.strip()) for name in names if name.strip()}
    dealt: dict[str, list[Waiting]] = {name: [] for name in spellings.values()}
    if not dealt:
        raise InputError("Name at least one reviewer.")
    unrated = {name: packets.behind_open_items(project.db, name) for name in dealt}
    for entry in undealt(project, is_audit, dataset):
        able = []
        for name, hand in dealt.items():
            has_room = size is None or len(hand) < size
            if has_room and name != entry.audit_of and entry.key not in unrated[name]:
                able.append(hand)
        if able:
            min(able, key=len).append(entry)
    return {name: hand for name, hand in dealt.items() if hand}


def identifiers_in(
    project: Project, dealt: Mapping[str, Sequence[Waiting]], progress: Progress = QUIETLY
) -> list[Leftover]:
    """Returns the first identifiers that verification packets with these hands would carry."""
    keys = []
    for hand in dealt.values():
        keys += [entry.key for entry in hand]
    return leftovers.in_transcripts(project, keys, progress)


def deal(
    project: Project,
    names: Sequence[str],
    folder: Path,
    size: int | None = None,
    is_audit: bool = False,
    dataset: str = "",
    progress: Progress = QUIETLY,
) -> dict[str, tuple[Path, int]]:
    """Makes a verification packet for each reviewer, and returns its path and number of transcripts."""
    project.require_whole()
    scan.scan(project, progress)
    kind = PacketKind.AUDIT if is_audit else PacketKind.REVIEW
    dealt = hands(project, names, size, is_audit, dataset)
    if not dealt:
        raise InputError(
            f"Nothing is left to deal to {listed(names, 'or')} for {kind}. Nobody gets a transcript that "
            "they have yet to rate."
        )
    made = {}
    for done, (name, hand) in enumerate(dealt.items()):
        progress.report("Making packets", done / len(dealt))
        path = _free_path(folder, kind.capitalize(), name)
        with writing_to(project, path), project.db.writing():
            reviewer = enrol(project, name)
            _write(project, path, kind, reviewer, None, partial(filling.pack_hand, project, kind, reviewer, hand))
        made[name] = (path, len(hand))
    return made


def recall(project: Project, packet: str) -> int:
    """Frees what is still out to be dealt again, and counts it. Whatever comes back later is merged all the same."""
    with project.db.writing():
        known = {each.id: each for each in sent(project)}
        if packet not in known:
            raise InputError(f"there is no packet {quoted(packet)}.", file=project.path.name)
        packets.recall(project.db, packet)
    return known[packet].out


def held_back(project: Project) -> list[str]:
    """Returns a warning if some of a packet's items are damaged, since the work on those is not sent back."""
    packet = project.packet
    hurt = packet_returns.hurt_items(project.db) if packet else set()
    if not packet or not hurt:
        return []
    own = Queue(project.db, packet.study, packet.rater)
    numbers = sorted(filter(None, map(own.position_of, hurt)))
    return [
        f"This packet is damaged at {plural(len(hurt), 'item')} (number {listed(numbers, limit=10)}), so the work "
        "there was left out. Once your lead has merged the rest, a new packet will ask for it again."
    ]


def send_back(project: Project, path: Path) -> int:
    """Writes all the sound work done so far in a packet, and returns how many answers or decisions that is."""
    if project.packet is None:
        raise InputError("this is a whole project, and only a packet sends work back.", file=project.path.name)
    if path.suffix.lower() == SUFFIX or (os.path.isfile(path) and project_file.is_project(path)):  # noqa: PTH113
        raise InputError(f"a project or packet is never overwritten. End the name in {RETURN_SUFFIX}.", file=path.name)
    try:
        returned = packet_returns.read(project.db, project.packet, packet_returns.hurt_items(project.db))
    except InputError as error:
        raise DamagedError(f"{project.path.name}: {DAMAGED}") from error
    return_file.write(path, returned.packet, returned.tables, returned.grant, returned.format_needed)
    return len(returned.tables["ratings"]) + len(returned.tables["decisions"])

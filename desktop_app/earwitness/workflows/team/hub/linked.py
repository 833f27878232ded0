"""A rater's or a reviewer's packet from a link. Their work is saved in it first, and sent afterwards.

It has a folder of its own, with the link beside it and a note of what has arrived. To lose that note costs only time.
"""

import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from http import HTTPStatus
from pathlib import Path
from typing import NamedTuple

import msgspec

from earwitness import disk
from earwitness.domain.errors import HubError, HubRefusedError, InputError
from earwitness.domain.file_errors import explained
from earwitness.domain.file_names import portable_stem
from earwitness.domain.ids import content_hash
from earwitness.domain.json_text import compact_json
from earwitness.domain.progress import QUIETLY, Progress
from earwitness.domain.team.hub_links import read_link
from earwitness.domain.team.hub_messages import MEGABYTE, Delivered, Letter, Offer, Role
from earwitness.domain.team.packet import RETURN_SUFFIX, Packet, PacketKind, damaged
from earwitness.formats.output import replacing_bytes
from earwitness.hub_client import LinkClient
from earwitness.store import backups, project_file
from earwitness.store.rating.queues import Queue
from earwitness.store.studies import studies
from earwitness.store.tables.rating import ReturnedStep
from earwitness.store.team import packet_returns
from earwitness.store.team.packet_returns import PacketReturn
from earwitness.workflows.project import SUFFIX, Project
from earwitness.workflows.team.hub import letters
from earwitness.workflows.team.hub.letters import Tables
from earwitness.workflows.team.hub.link_files import EDITION, NOTE, hub_folder
from earwitness.workflows.team.packets import making
from earwitness.workflows.team.packets.merged import Merged
from earwitness.workflows.team.packets.merging_ratings import RatingsMerger

_NEXT = "next"
_FULL_LETTER = MEGABYTE
_RETRY = 5  # seconds
_LOOK_EVERY = 30


class _Note(msgspec.Struct):
    address: str
    token: str
    edition: str = ""
    letters: int = 0  # of the share, that have been read or were sent from here
    digest: str = ""  # of the last of those
    left_behind: str = ""  # the name of a file with the work in an earlier packet, that the hub would not take
    given: dict[str, str] = {}  # by item or transcript, a digest of the work that the packet came with
    sent: dict[str, str] = {}  # likewise, of what the hub has acknowledged


class Standing(NamedTuple):
    waiting: int = 0  # items or transcripts whose latest work has not arrived
    problem: HubError | None = None
    is_replaced: bool = False  # The hub has a later packet, or has taken this one back.
    has_erased_text: bool = False
    cautions: tuple[str, ...] = ()


class _Remembered(NamedTuple):
    changes: int
    until: float
    standing: Standing


Memory = dict[str, _Remembered]


class _ForgottenError(HubError):
    """A packet's work was taken down from its hub, or the hub was set up again."""


class NothingWaitsError(HubError):
    """A link works, and has no packet at present."""


def _packet_of(project: Project) -> Packet:
    if project.packet is None:
        raise damaged("it is not a packet")
    return project.packet


def _read_note(folder: Path) -> _Note:
    try:
        return msgspec.json.decode((folder / NOTE).read_bytes(), type=_Note)
    except (OSError, ValueError):
        raise HubError("This packet has lost its link. Open the link again, with File ▸ Open a link.") from None


def _keep_note(folder: Path, note: _Note) -> None:
    with replacing_bytes(folder / NOTE) as stream:
        stream.write(msgspec.json.encode(note))


@contextmanager
def _alone_in(folder: Path) -> Iterator[None]:
    from filelock import FileLock

    with explained(f"{folder}: it cannot be used"):
        folder.mkdir(0o700, parents=True, exist_ok=True)
        lock = FileLock(folder / "lock").acquire()
    with lock:
        yield


def _work_by_subject(project: Project) -> dict[str, Tables]:
    db = project.db
    return letters.by_subject(db, packet_returns.read(db, _packet_of(project), packet_returns.hurt_items(db)))


def _digest(tables: Tables) -> str:
    return content_hash(compact_json(tables))[:20]


def _unsent(project: Project, note: _Note) -> dict[str, Tables]:
    edition = project_file.get_value(project.db, EDITION)
    if note.edition != edition:
        note.edition, note.letters, note.given, note.sent = edition, 0, {}, {}
    arrived = note.given | note.sent
    return {key: own for key, own in _work_by_subject(project).items() if _digest(own) != arrived.get(key)}


def exchange(project: Project, progress: Progress = QUIETLY, memory: Memory | None = None) -> Standing:
    """Sends what has not arrived, and takes in a rater's work from another computer. A hub's failure is not raised.

    With `memory`, a packet that has not changed is not read again, and its hub is asked only now and then.
    """
    changes = project.outside_changes()
    last = None if memory is None else memory.get("")
    if last and last.changes == changes and time.monotonic() < last.until:
        return last.standing
    folder = project.path.parent
    with _alone_in(folder):
        note = _read_note(folder)
        standing = Standing()
        try:
            with LinkClient(note.address, note.token) as client:
                offer = client.offer()
                if offer.edition != project_file.get_value(project.db, EDITION):
                    standing = Standing(is_replaced=True, has_erased_text=offer.erasures > _packet_of(project).erasures)
                _exchange(project, note, client, offer, progress)
        except HubError as error:
            standing = standing._replace(waiting=len(_unsent(project, note)), problem=error)
    standing = standing._replace(cautions=(*making.held_back(project), *_left_behind(folder, note)))
    if memory is not None:
        memory[""] = _Remembered(changes, time.monotonic() + (_RETRY if standing.waiting else _LOOK_EVERY), standing)
    return standing


def _left_behind(folder: Path, note: _Note) -> list[str]:
    if not (note.left_behind and (folder / note.left_behind).exists()):
        return []
    return [
        "The hub had forgotten your last packet, so your lead may lack some of its work. Send them this file, and "
        f"then delete it: {folder / note.left_behind}"
    ]


def _exchange(project: Project, note: _Note, client: LinkClient, offer: Offer, progress: Progress) -> None:
    before = msgspec.json.encode(note)
    packet = _packet_of(project)
    if _has_lost_letters(client, note, offer):
        note.letters, note.sent = 0, {}
    try:
        unsent = _unsent(project, note)
        if packet.kind is PacketKind.RATING and offer.letters > note.letters:
            _take_in(project, _letters_after(client, note.letters))
        note.letters, note.digest = offer.letters, offer.digest
        parts: dict[str, Tables] = {}
        size = 0
        for subject, tables in unsent.items():
            progress.check()
            parts[subject] = tables
            size += len(compact_json(tables))
            if size > _FULL_LETTER:
                _post(client, note, packet, offer, parts)
                parts, size = {}, 0
        if parts:
            _post(client, note, packet, offer, parts)
    finally:
        if msgspec.json.encode(note) != before:
            _keep_note(project.path.parent, note)


def _has_lost_letters(client: LinkClient, note: _Note, offer: Offer) -> bool:
    """Says whether the hub lacks the last letter that was seen here, as when its database has been restored."""
    if not note.letters or offer.letters < note.letters:
        return offer.letters < note.letters
    if offer.letters == note.letters:
        return offer.digest != note.digest
    return [each.at.digest for each in client.letters(note.letters - 1).letters[:1]] != [note.digest]


def _post(client: LinkClient, note: _Note, packet: Packet, offer: Offer, parts: dict[str, Tables]) -> None:
    tables = {name: rows for name, rows in letters.joined(parts.values()).items() if rows}
    try:
        receipt = client.post(Letter(note.edition, tables))
    except HubRefusedError as error:
        # A hub that was set up again has other editions, and one with the same erasures answers for this one.
        is_alike = packet.kind is PacketKind.RATING and offer.edition and offer.erasures == packet.erasures
        if error.status != HTTPStatus.NOT_FOUND:
            raise
        if not is_alike:
            raise _ForgottenError("The hub no longer knows this packet, and cannot take its work.") from error
        receipt = client.post(Letter(offer.edition, tables))
    note.sent.update((subject, _digest(own)) for subject, own in parts.items())
    if receipt.letters == note.letters + 1:
        note.letters, note.digest = receipt.letters, receipt.digest


def _letters_after(client: LinkClient, number: int) -> Iterator[Delivered]:
    while True:
        mail = client.letters(number)
        yield from mail.letters
        if not (mail.has_more and mail.letters and mail.letters[-1].at.number > number):
            return
        number = mail.letters[-1].at.number


def _take_in(project: Project, delivered: Iterator[Delivered]) -> set[str]:
    """Adds the rater's own letters to their packet, and returns the items that have work from before an erasure.

    Only the project can take the erased words out of that, so it is not added.
    """
    db = project.db
    packet = _packet_of(project)
    known = packet_returns.known_steps(db, packet)
    merger = RatingsMerger(project)
    held = set()
    for each in delivered:
        with suppress(InputError):  # The project's merge refuses the same, and tells the lead.
            work = PacketReturn(packet, letters.joined([letters.opened(each.letter)]))
            new = {step.item_id for step in work.rows(ReturnedStep) if step.id not in known}
            if each.erasures != packet.erasures:
                held |= new
            elif new or work.tables["reveals"]:
                with db.writing():
                    merger.merge(work, Merged("", ""))
    return held


def open_link(typed: str, progress: Progress = QUIETLY) -> Path:
    """Returns the file of a link's packet, having fetched it unless it is here."""
    address, token = read_link(typed)
    try:
        with LinkClient(address, token) as client:
            offer = client.offer()
    except HubError:
        for folder in hub_folder().glob("*"):  # Their work can still be done, and sent back.
            with suppress(HubError):
                note = _read_note(folder)
                if (note.address, note.token) == (address, token) and (path := _packet_in(folder)):
                    return path
        raise
    if offer.role is not Role.PERSON:
        raise InputError("A crowd's link is opened in a browser.")
    folder = hub_folder() / content_hash(f"{address} {offer.share}")[:20]
    with _alone_in(folder):
        note = _Note(address, token)
        with suppress(HubError):
            note = msgspec.structs.replace(_read_note(folder), address=address, token=token)
        _keep_note(folder, note)
    return _packet_in(folder) or move_on(folder, progress)


def _packet_in(folder: Path) -> Path | None:
    return next(folder.glob(f"*{SUFFIX}"), None)


def move_on(folder: Path, progress: Progress = QUIETLY) -> Path:
    """Puts the hub's present packet, or a reviewer's next batch, in the last one's place, once its work has arrived.

    That file must not be open. If nothing waits, it stays, unless it holds text that has been erased.
    """
    with _alone_in(folder):
        note = _read_note(folder)
        path = _packet_in(folder)
        with LinkClient(note.address, note.token) as client:
            offer = client.offer()
            if path:
                _require_closed(path)
                with Project(path) as old:
                    try:
                        _exchange(old, note, client, offer, progress)
                    except _ForgottenError:
                        note.left_behind = f"{note.edition}{RETURN_SUFFIX}"
                        making.send_back(old, folder / note.left_behind)
                        _keep_note(folder, note)
                    erasures = _packet_of(old).erasures
                if offer.kind is not PacketKind.RATING:
                    offer = _finish(client, note.edition)
                if not offer.edition and offer.erasures > erasures:
                    _remove(path)
            if not offer.edition:
                what = "Nothing waits to be rated" if offer.kind is PacketKind.RATING else "No batch is waiting"
                why = f"{what} at present. More may come when your lead has the project open."
                raise NothingWaitsError(" ".join([why, *_left_behind(folder, note)]))
            progress.report("Fetching your packet")
            return _fetch(folder, note, client, offer)


def _finish(client: LinkClient, edition: str) -> Offer:
    try:
        return client.finish(edition)
    except HubRefusedError as error:
        if error.status != HTTPStatus.NOT_FOUND:
            raise
        return client.offer()


def _fetch(folder: Path, note: _Note, client: LinkClient, offer: Offer) -> Path:
    fresh = folder / _NEXT
    for suffix in ("-wal", "-shm"):
        disk.remove(fresh.with_name(fresh.name + suffix))
    with replacing_bytes(fresh) as stream:
        stream.write(client.packet(offer.edition))
    with Project(fresh) as new:
        db = new.db
        packet = _packet_of(new)
        name = new.name[:40] if packet.kind is PacketKind.RATING else packet.kind.capitalize()
        path = _packet_in(folder) or folder / f"{portable_stem(name, 'Packet')}{SUFFIX}"
        project_file.keep_a_log(db)
        with db.writing():
            project_file.set_value(db, EDITION, offer.edition)
        given = {subject: _digest(tables) for subject, tables in _work_by_subject(new).items()}
        if packet.kind is PacketKind.RATING:
            held = _take_in(new, _letters_after(client, 0))
            queue = Queue(db, packet.study, packet.rater)
            with db.writing():
                if held:  # They come back with the next packet. Until then they would look unanswered.
                    queue.rearrange([(item, state) for item, state in queue.states().items() if item not in held])
                if path.exists():
                    _carry_drafts(path, queue)
        sent = {subject: _digest(tables) for subject, tables in _work_by_subject(new).items()}
    if path.exists():
        _remove_backups(path)
        _require_closed(path)
    with explained(f"{path}: it cannot be replaced"):
        fresh.replace(path)
    seen = {"edition": offer.edition, "letters": offer.letters, "digest": offer.digest}
    _keep_note(folder, msgspec.structs.replace(note, **seen, given=given, sent=sent))
    return path


def _carry_drafts(path: Path, queue: Queue) -> None:
    """Keeps the unsubmitted answers on each item whose text is as it was."""
    items = queue.states()
    with Project(path) as old:
        packet = _packet_of(old)
        for item, draft in Queue(old.db, packet.study, packet.rater).drafts().items():
            if item in items and studies.item(old.db, item).view == studies.item(queue.db, item).view:
                queue.save_draft(item, draft)


def _require_closed(path: Path) -> None:
    Project(path).close()  # The last to close it removes its log, even one that a crash left.
    if path.with_name(f"{path.name}-wal").exists():
        raise InputError("This packet is open in another window. Close it there first.")


def _remove_backups(path: Path) -> None:
    with Project(path) as old:
        backups.remove_all(old.db)


def _remove(path: Path) -> None:
    _remove_backups(path)
    with explained(f"{path}: it cannot be deleted"):
        disk.remove(path)

"""Making packets, and sending their work back."""

import os
import re
from collections.abc import Callable, Collection, Sequence
from itertools import count
from pathlib import Path

from earwitness.domain.errors import InputError
from earwitness.domain.file_names import portable_stem
from earwitness.domain.ids import new_id
from earwitness.domain.progress import QUIETLY, Progress
from earwitness.domain.rating.rating import ANSWER_KEY, Rater, RaterKind, undisputed
from earwitness.domain.studies.study import Drawn, RevealPolicy, Study
from earwitness.domain.team.packet import RETURN_SUFFIX, Packet, PacketKind, Sent
from earwitness.domain.verify.review_queue import QueueFilter, View, Waiting
from earwitness.domain.words import listed, name_key, plural, quoted
from earwitness.formats import return_file
from earwitness.store import project_file
from earwitness.store.database import Database
from earwitness.store.datasets import erasures
from earwitness.store.judges import judges
from earwitness.store.rating import raters, ratings
from earwitness.store.rating.queues import Queue
from earwitness.store.studies import studies
from earwitness.store.team import packet_returns, packets, packing
from earwitness.store.verify import findings
from earwitness.workflows.project import SUFFIX, Project
from earwitness.workflows.rating import judge_view
from earwitness.workflows.studies.studies import enrol, redaction_caution
from earwitness.workflows.team import checks, roster
from earwitness.workflows.verify import deciding, queue, rules, scan

_MOST_BYTES = 90  # of each part of a file's name, which can have 255 in all


def sent(project: Project) -> list[Sent]:
    return packets.sent(project.db)


def _free_path(folder: Path, *parts: str) -> Path:
    """It differs from its neighbours in more than case, since the folder may be copied to any system."""
    safe = (re.sub(r"[^\w -]+", "-", part)[:60].encode()[:_MOST_BYTES].decode(errors="ignore") for part in parts)
    stem = portable_stem(" - ".join(safe), "Packet")
    taken = {name_key(path.name) for path in folder.glob("*")}
    names = (f"{stem}{f' {n}' * (n > 1)}{SUFFIX}" for n in count(1))
    return folder / next(name for name in names if name_key(name) not in taken)


def _write(
    project: Project,
    path: Path,
    kind: PacketKind,
    rater: Rater,
    study: Study | None,
    fill: Callable[[Database], Sequence[tuple[str, str]]],
) -> None:
    """The project is locked throughout, so that what it remembers of the packet is what the packet holds."""
    project.require_whole()
    db = project.db
    with db.writing():
        packet = Packet(
            new_id(),
            project_file.get_value(db, "id"),
            kind,
            rater.id,
            rater.name,
            *((study.id, study.rubric_version) if study else ("", "")),
            erasures.latest(db),
        )
        with project_file.building(path) as out, out.writing():
            packing.begin(db, out, packet, rater)
            packets.add(db, packet, str(path.absolute()), fill(out))


def create(project: Project, study: Study, name: str, path: Path) -> int:
    """Returns how many items it holds."""
    project.require_whole()
    checks.distribute(project, study)
    db, rater = project.db, roster.member(project, study, name)
    own = Queue(db, study.id, rater.id)
    if not own.tally().total:
        raise InputError(f"{quoted(rater.name)} has no items left in {quoted(study.name)}.")
    _refuse_if_gold_stands_out(db, study, own.states())

    def fill(out: Database) -> Sequence[tuple[str, str]]:
        project_file.set_value(out, "name", study.name)
        practice, key = studies.practice_items(db, study.id), raters.find(db, ANSWER_KEY)
        for item in packing.pack_queue(own, out, study, rater.name):
            if key and item in practice:
                packing.pack_answers(
                    out, study.id, key.name, item, undisputed(ratings.of_item(db, study.id, item, key.id)).items()
                )
            elif study.plan.reveal is not RevealPolicy.NEVER:
                _pack_judge(db, out, study, item)
        return ()

    _write(project, path, PacketKind.RATING, rater, study, fill)
    return own.tally().total


def _refuse_if_gold_stands_out(db: Database, study: Study, items: Collection[str]) -> None:
    sources = studies.sources(db, study.id, checks_too=True)
    gold, rest = ([item for item in items if (sources[item].drawn is Drawn.GOLD) == wanted] for wanted in (True, False))
    if gold and study.plan.reveal is not RevealPolicy.NEVER:
        is_judged = [any(judges.of_item(db, study.id, item) for item in part) for part in (gold, rest)]
        if is_judged == [False, True]:
            raise InputError(
                "Only the gold items have no judge's answer, which would give them away. Run the judge again first."
            )


def _pack_judge(db: Database, out: Database, study: Study, item: str) -> None:
    """The one that the rater would be shown here."""
    original = studies.original(db, item)
    for judge in judges.of_item(db, study.id, original):
        if answers := judge_view.first_run(db, study.id, original, judge.id):
            packing.pack_answers(out, study.id, judge.name, item, answers.items())
            return


def cautions(project: Project, study: Study) -> list[str]:
    db, found = project.db, redaction_caution(project, study)
    if study.plan.reveal is not RevealPolicy.NEVER:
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
    if study.plan.extensions:
        found.append(
            "The study was extended. Merge each rater's work first, or their new packet will ask for it again."
        )
    if waiting := checks.status(project, study).unkeyed:
        found.append(
            f"{plural(waiting, 'practice or gold item has', 'practice or gold items have')} no expected "
            "answers yet, and will not be in it."
        )
    return found


def create_all(
    project: Project, study: Study, folder: Path, names: Sequence[str] = (), progress: Progress = QUIETLY
) -> dict[str, Path]:
    """By default for every person of the study."""
    names = names or [
        rater.name
        for rater in roster.members(project, study)
        if rater.kind is RaterKind.PERSON and Queue(project.db, study.id, rater.id).item_at(1)
    ]
    made = {}
    if not names:
        raise InputError(f"{quoted(study.name)} has no people to make packets for.")
    for done, name in enumerate(names):
        progress.report("Making packets", done / len(names))
        made[name] = _free_path(folder, study.name, name)
        create(project, study, name, made[name])
    return made


def undealt(project: Project, is_audit: bool, dataset: str = "") -> list[Waiting]:
    return queue.load(project, "", QueueFilter(View.AUDIT if is_audit else View.REVIEW, dataset)).entries


def hands(
    project: Project, names: Sequence[str], size: int | None, is_audit: bool, dataset: str = ""
) -> dict[str, list[Waiting]]:
    """Dealt in turn from the top of the queue, so that risk is shared. Nobody audits their own decision,
    or gets a transcript, with its origin, that they have yet to rate an excerpt of.
    """
    dealt: dict[str, list[Waiting]] = {
        name: [] for name in {name_key(n): queue.own_name(project, n.strip()) for n in names if n.strip()}.values()
    }
    if not dealt:
        raise InputError("Name at least one reviewer.")
    unrated = {name: packets.behind_open_items(project.db, name) for name in dealt}
    for entry in undealt(project, is_audit, dataset):
        if able := [
            name
            for name, hand in dealt.items()
            if name != entry.audit_of and entry.key not in unrated[name] and (size is None or len(hand) < size)
        ]:
            dealt[min(able, key=lambda name: len(dealt[name]))].append(entry)
    return {name: hand for name, hand in dealt.items() if hand}


def deal(
    project: Project,
    names: Sequence[str],
    folder: Path,
    size: int | None = None,
    is_audit: bool = False,
    dataset: str = "",
    progress: Progress = QUIETLY,
) -> dict[str, tuple[Path, int]]:
    project.require_whole()
    scan.scan(project, progress)
    db, kind, made = project.db, PacketKind.AUDIT if is_audit else PacketKind.REVIEW, {}
    if not (dealt := hands(project, names, size, is_audit, dataset)):
        raise InputError(
            f"Nothing is left to deal to {listed(names, 'or')} for {kind}. Nobody gets a transcript that "
            "they have yet to rate."
        )
    for done, (name, hand) in enumerate(dealt.items()):
        progress.report("Making packets", done / len(dealt))

        def fill(out: Database, hand: Sequence[Waiting] = hand) -> list[tuple[str, str]]:
            project_file.set_value(out, "name", f"{kind.capitalize()} of {plural(len(hand), 'transcript')}")
            project_file.set_value(out, rules.KEY, rules.load(project).to_json())
            if not packets.dealt_to(db).keys().isdisjoint(entry.key for entry in hand):
                raise InputError("Some of these have just been dealt elsewhere. Try again.")
            summaries = [deciding.summary_of(project, entry.key) for entry in hand]
            for summary in summaries:
                packing.pack_transcript(db, out, summary, () if is_audit else findings.dismissed(db, summary.key))
            return [(summary.key, summary.revision) for summary in summaries]

        made[name] = _free_path(folder, kind.capitalize(), name), len(hand)
        with db.writing():
            _write(project, made[name][0], kind, enrol(project, name), None, fill)
    return made


def recall(project: Project, packet: str) -> int:
    """What is still out can be dealt again. Whatever the packet sends back later is merged all the same."""
    with project.db.writing():
        found = next((each for each in sent(project) if each.id == packet), None)
        if found is None:
            raise InputError(f"there is no packet {quoted(packet)}.", file=project.path.name)
        packets.recall(project.db, packet)
    return found.out


def send_back(project: Project, path: Path) -> int:
    """Everything done so far, each time. Returns how many answers or decisions that is."""
    if project.packet is None:
        raise InputError("this is a whole project, and only a packet sends work back.", file=project.path.name)
    if path.suffix.lower() == SUFFIX or (os.path.isfile(path) and project_file.is_project(path)):  # noqa: PTH113
        raise InputError(f"a project or packet is never overwritten. End the name in {RETURN_SUFFIX}.", file=path.name)
    parcel = packet_returns.read(project.db, project.packet)
    return_file.write(path, parcel)
    return len(parcel.tables["ratings"]) + len(parcel.tables["decisions"])

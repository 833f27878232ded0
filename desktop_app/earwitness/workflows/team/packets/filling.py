"""What goes into a packet, whether it becomes a file, a page or an edition on a hub."""

from collections.abc import Callable, Collection, Mapping, Sequence

from earwitness.domain.errors import InputError
from earwitness.domain.json_text import compact_json
from earwitness.domain.rating.rating import ANSWER_KEY, Rater, undisputed
from earwitness.domain.studies.study import Drawn, RevealPolicy, State, Study
from earwitness.domain.team.packet import Deal, Grant, Packet, PacketKind
from earwitness.domain.verify.review_queue import Waiting
from earwitness.domain.words import plural
from earwitness.store import project_file
from earwitness.store.database import Database
from earwitness.store.datasets import erasures
from earwitness.store.judges import judges
from earwitness.store.rating import raters, ratings
from earwitness.store.rating.queues import Queue
from earwitness.store.studies import studies
from earwitness.store.team import packet_returns, packets, packing
from earwitness.store.verify import decisions
from earwitness.workflows.project import Project
from earwitness.workflows.rating import judge_view
from earwitness.workflows.verify import deciding, rules

Packer = Callable[[Database], Grant]  # It puts the work into a packet, and says what that was.


def described(db: Database, packet_id: str, kind: PacketKind, rater: Rater, study: Study | None) -> Packet:
    """Returns what a packet that is made now says of itself."""
    return Packet(
        id=packet_id,
        project=project_file.get_value(db, "id"),
        kind=kind,
        rater=rater.id,
        name=rater.name,
        study=study.id if study else "",
        rubric=study.rubric_version if study else "",
        erasures=erasures.latest(db),
    )


def fill(db: Database, out: Database, packet: Packet, pack: Packer) -> Grant:
    """Fills an empty packet, and returns its signed grant."""
    packing.begin(db, out, packet)
    grant = pack(out).signed(packet, project_file.get_value(db, "secret"))
    project_file.set_value(out, packet_returns.GRANT, compact_json(grant))
    packing.require_only_packed(out)
    return grant


def pack_items(db: Database, study: Study, rater: Rater, states: Mapping[str, State], out: Database) -> Grant:
    """Packs these items for a rater, with the answers of others that they may be shown."""
    project_file.set_value(out, "name", study.name)
    practice = studies.practice_items(db, study.id)
    key = raters.find(db, ANSWER_KEY)
    packing.pack_queue(Queue(db, study.id, rater.id), states, out, study, rater.name)
    for item in states:
        if key and item in practice:
            expected = undisputed(ratings.of_item(db, study.id, item, key.id))
            packing.pack_answers(out, study.id, key.name, item, expected.items())
        elif study.plan.reveal is not RevealPolicy.NEVER:
            _pack_judge(db, out, study, item)
    return Grant(items=tuple(states))


def refuse_if_gold_stands_out(db: Database, study: Study, items: Collection[str]) -> None:
    """Raises `InputError` if the judge's answers in a packet of these items would show which are gold."""
    if study.plan.reveal is RevealPolicy.NEVER:
        return
    drawn = {item: studies.source(db, item).drawn for item in items}
    gold = [item for item in items if drawn[item] is Drawn.GOLD]
    rest = [item for item in items if drawn[item] is not Drawn.GOLD]

    def any_judged(some: Sequence[str]) -> bool:
        return any(judges.of_item(db, study.id, item) for item in some)

    if gold and not any_judged(gold) and any_judged(rest):
        raise InputError(
            "Only the gold items have no judge's answer, which would give them away. Run the judge again first."
        )


def _pack_judge(db: Database, out: Database, study: Study, item: str) -> None:
    """Packs the answers of the judge that the rater would be shown here."""
    original = studies.original(db, item)
    for judge in judges.of_item(db, study.id, original):
        if answers := judge_view.first_run(db, study.id, original, judge.id):
            packing.pack_answers(out, study.id, judge.name, item, answers.items())
            return


def pack_hand(project: Project, kind: PacketKind, reviewer: Rater, hand: Sequence[Waiting], out: Database) -> Grant:
    """Packs these transcripts for a reviewer or an auditor."""
    project_file.set_value(out, "name", f"{kind.capitalize()} of {plural(len(hand), 'transcript')}")
    project_file.set_value(out, rules.KEY, rules.load(project).to_json())
    if not packets.dealt_to(project.db).keys().isdisjoint(entry.key for entry in hand):
        raise InputError("Some of these have just been dealt elsewhere. Try again.")
    summaries = [deciding.summary_of(project, entry.key) for entry in hand]
    for summary in summaries:
        packing.pack_transcript(project.db, out, summary, reviewer, with_dismissals=kind is PacketKind.REVIEW)
    dealt = [Deal(each.key, each.revision, decisions.ids_on(project.db, each.key)) for each in summaries]
    return Grant(dealt=tuple(dealt))

"""A study of pairs for simulated people: the real and the generated answer to one question, side by side."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from random import Random

from earwitness.domain.errors import InputError
from earwitness.domain.ids import new_id
from earwitness.domain.pairs.asking import for_pairs
from earwitness.domain.pairs.draw import swaps
from earwitness.domain.pairs.drawn_pair import Match, length_ratio
from earwitness.domain.pairs.preference import CONTROL_PAIRS, FEWEST_PAIRINGS
from earwitness.domain.pairs.sides import CONTROL, HUMAN
from earwitness.domain.simulation.persona import answer_key
from earwitness.domain.studies.assignment import assign, check_plan, with_controls
from earwitness.domain.studies.blind_view import BlindTurn, BlindView, Block
from earwitness.domain.studies.draw import CLOSE_ENOUGH
from earwitness.domain.studies.item import Item, Origins, Side, SideKind
from earwitness.domain.studies.rubric import Rubric
from earwitness.domain.studies.study import DEFAULT_ITEMS, SHUFFLED, Plan, State, Study, Unit
from earwitness.domain.transcripts.transcript import Origin, Role
from earwitness.domain.words import clean_name, count_words, plural, quoted
from earwitness.simulation import prepared_studies
from earwitness.simulation.persona.fidelity import items, selection
from earwitness.simulation.persona.fidelity.items import Reply
from earwitness.simulation.persona.fidelity.selection import MethodRun
from earwitness.simulation.persona.real_interviews import RealInterviews, outdated
from earwitness.simulation.prepared_studies import Created, StudyOrder
from earwitness.store.housekeeping import traces
from earwitness.store.rating.queues import Queue
from earwitness.store.studies import studies
from earwitness.workflows.project import Project
from earwitness.workflows.rating.ledger import Ledger
from earwitness.workflows.studies import control_group, study_design
from earwitness.workflows.studies.studies import enrol
from earwitness.workflows.transcripts import browsing

WHAT = "real and generated answers to one question"


def create(
    project: Project, source: str, rubric: Rubric, order: StudyOrder, tie: bool | None = None, confidence: bool = False
) -> Created:
    """Creates a study in which each method's answers face the real ones equally often, for a dataset's people."""
    project.require_whole()
    plan = order.applied_to(prepared_studies.plan_for(WHAT))
    plan = replace(plan, unit=Unit.PAIR, compare="method", tie=tie, confidence=confidence)
    check_plan(plan)
    rubric = for_pairs(rubric, tie, confidence)
    tried = selection.tried_on(project, source)
    random = Random(order.seed)
    offered = _offered(project, tried)
    reserved = _for_controls(offered, random)
    taken = set(map(_place, reserved))
    offered = {method: [each for each in own if _place(each) not in taken] for method, own in offered.items()}
    chosen = _chosen(offered, order.items, random)
    controls = _controls(reserved, random)
    drawn = []
    for method, replies in chosen.items():
        for reply, is_swapped in zip(replies, swaps(len(replies), random), strict=True):
            drawn.append(_pair(reply, reply, method, is_swapped))
    random.shuffle(drawn)
    raters = tuple(clean_name(each, "rater") for each in order.raters)
    plan = replace(plan, raters=raters, items=len(drawn), overlap=len(raters))
    if controls:
        plan = replace(plan, control=SHUFFLED, control_items=len(controls))
    warnings = list(_length_warnings(chosen))
    study = _store(project, order.name, rubric, plan, drawn, controls, warnings)
    return Created(study, (*warnings, *outdated(project, selection.subjects_of(tried))))


def _offered(project: Project, tried: Sequence[MethodRun]) -> dict[str, list[Reply]]:
    """Returns each method's answers, apart from any whose "real" interview was itself generated."""
    not_real = {each.revision for each in browsing.each_summary(project) if each.details.origin is Origin.GENERATED}
    offered: dict[str, list[Reply]] = {}
    for subject in selection.subjects_of(tried):
        interviews = RealInterviews(project, subject)
        for each in tried:
            for reply in items.replies(project, interviews, each.answers.get(subject, ())):
                if reply.text.strip() and studies.current_revision(project.db, reply.answer.revision) not in not_real:
                    offered.setdefault(each.label, []).append(reply)
    if not offered:
        raise InputError("There are no simulated answers to set beside a real person's yet.")
    return offered


def _place(reply: Reply) -> tuple[str, int]:
    return reply.answer.revision, reply.answer.turn


def _for_controls(offered: dict[str, list[Reply]], random: Random) -> list[Reply]:
    """Sets aside one question each from some interviews, if there are enough of those for a verdict."""
    by_interview: dict[str, dict[int, Reply]] = {}
    for replies in offered.values():
        for reply in replies:
            by_interview.setdefault(reply.answer.revision, {}).setdefault(reply.answer.turn, reply)
    roomy = [list(own.values()) for own in by_interview.values() if len(own) > 1]
    if len(by_interview) < FEWEST_PAIRINGS:
        return []
    return [random.choice(own) for own in random.sample(roomy, min(len(roomy), CONTROL_PAIRS))]


def _controls(reserved: Sequence[Reply], random: Random) -> list[tuple[Item, Origins]]:
    """Sets each real answer against a model's answer to another question, which any attentive rater will spot."""
    found = []
    for at, (reply, is_swapped) in enumerate(zip(reserved, swaps(len(reserved), random), strict=True)):
        others = (*reserved[at + 1 :], *reserved[:at])
        if other := next((each for each in others if each.pair.question != reply.pair.question), None):
            found.append(_pair(reply, other, CONTROL, is_swapped))
    return found


def _chosen(offered: dict[str, list[Reply]], wanted: int | None, random: Random) -> dict[str, list[Reply]]:
    """Deals questions to the methods in turn. None is used twice, since the answer seen twice would be the real one."""
    if wanted and wanted < len(offered):
        raise InputError(f"{plural(wanted, 'pair')} cannot cover the {len(offered):,} methods.")
    most = wanted or max(DEFAULT_ITEMS // len(offered), 1) * len(offered)
    methods = sorted(random.sample(list(offered), len(offered)), key=lambda method: len(offered[method]))
    waiting = {method: iter(random.sample(offered[method], len(offered[method]))) for method in methods}
    asked = set()
    dealt: list[tuple[str, Reply]] = []
    while len(dealt) < most:
        method = methods[len(dealt) % len(methods)]
        reply = next((each for each in waiting[method] if _place(each) not in asked), None)
        if reply is None:
            if wanted or len(dealt) < len(methods):
                raise InputError(
                    f"There are questions for only {plural(len(dealt), 'pair')}, with each asked once and the "
                    "methods taking turns."
                )
            del dealt[len(dealt) // len(methods) * len(methods) :]
            break
        asked.add(_place(reply))
        dealt.append((method, reply))
    return {method: [reply for own, reply in dealt if own == method] for method in methods}


def _lengths(reply: Reply) -> tuple[int, int]:
    return count_words(reply.pair.answer), count_words(reply.text)


def _pair(reply: Reply, rival: Reply, method: str, is_swapped: bool) -> tuple[Item, Origins]:
    """Returns the real answer of one reply beside the generated answer of the same or, in a control, of another."""

    def view(answer: str) -> BlindView:
        turns = (BlindTurn(Role.INTERVIEWER, reply.pair.question), BlindTurn(Role.PARTICIPANT, answer))
        return BlindView((Block("excerpt", turns),))

    real = Side(reply.answer.revision, reply.pair.first_turn, reply.pair.last_turn, HUMAN)
    kind = SideKind.SIMULATED if rival is reply else SideKind.POOR
    sides = [real, Side(rival.answer.revision, rival.pair.first_turn, rival.pair.last_turn, method, kind)]
    shown = BlindView.of_pair(view(reply.pair.answer), view(rival.text))
    if is_swapped:
        sides.reverse()
        shown = shown.swapped()
    matched = {Match.QUESTION}
    if length_ratio(count_words(reply.pair.answer), count_words(rival.text)) <= CLOSE_ENOUGH:
        matched.add(Match.LENGTH)
    origins = Origins.of_pair(sides[0], sides[1], frozenset(matched))
    return Item(new_id(), shown), origins._replace(key=answer_key(rival.answer.id, False))


def _length_warnings(chosen: dict[str, list[Reply]]) -> Iterator[str]:
    """Yields a warning for each method whose answers are mostly the longer, or mostly the shorter."""
    for method, replies in sorted(chosen.items()):
        counts: Counter[str] = Counter()
        for real, generated in map(_lengths, replies):
            if length_ratio(real, generated) > CLOSE_ENOUGH:
                counts["longer" if generated > real else "shorter"] += 1
        for which, times in counts.items():
            if times >= 0.75 * len(replies):
                yield (
                    f"Answers are shown whole, and that of {quoted(method)} is the {which} in {times:,} of its "
                    f"{plural(len(replies), 'pair')}, which may give it away."
                )


def _store(
    project: Project,
    name: str,
    rubric: Rubric,
    plan: Plan,
    drawn: list[tuple[Item, Origins]],
    controls: list[tuple[Item, Origins]],
    warnings: list[str],
) -> Study:
    db = project.db
    with db.writing():
        study = Study(new_id(), study_design.free_name(project, name), rubric, plan, rubric.version)
        studies.add(db, study)
        studies.add_draw(db, study, plan.drawn, warnings, drawn)
        ids = [item.id for item, _ in drawn] + control_group.store(project, study, controls)
        for rater, queue in with_controls(assign([""] * len(drawn), plan), len(drawn), len(controls), plan).items():
            Queue(db, study.id, enrol(project, rater).id).fill((ids[at], State.PENDING) for at in queue)
        in_deleted_studies = traces.revealed_spans(db, rubric.names)
        for item, origins in drawn:
            seen = set(studies.shown_on_twins(db, item.id))
            for revision, first_turn, last_turn, rater, shown in in_deleted_studies:
                if (revision, first_turn, last_turn) == origins.sides[0][:3]:
                    seen.add((enrol(project, rater).id, shown))
            for rater, shown in sorted(seen):
                Ledger(Queue(db, study.id, rater), item.id).reveal(shown)
    return study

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
from earwitness.domain.pairs.sides import HUMAN
from earwitness.domain.simulation.persona import answer_key
from earwitness.domain.studies.assignment import assign, check_plan
from earwitness.domain.studies.blind_view import BlindTurn, BlindView, Block
from earwitness.domain.studies.draw import CLOSE_ENOUGH
from earwitness.domain.studies.item import Item, Origins, Side, SideKind
from earwitness.domain.studies.rubric import Rubric
from earwitness.domain.studies.study import DEFAULT_ITEMS, Plan, State, Study, Unit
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
from earwitness.workflows.studies import study_design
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
    chosen = _chosen(_offered(project, tried), order.items, random)
    drawn = []
    for method, replies in chosen.items():
        for reply, is_swapped in zip(replies, swaps(len(replies), random), strict=True):
            drawn.append(_pair(reply, method, is_swapped))
    random.shuffle(drawn)
    raters = tuple(clean_name(each, "rater") for each in order.raters)
    plan = replace(plan, raters=raters, items=len(drawn), overlap=len(raters))
    warnings = list(_length_warnings(chosen))
    study = _store(project, order.name, rubric, plan, drawn, warnings)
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
        reply = next((each for each in waiting[method] if (each.answer.revision, each.answer.turn) not in asked), None)
        if reply is None:
            if wanted or len(dealt) < len(methods):
                raise InputError(
                    f"There are questions for only {plural(len(dealt), 'pair')}, with each asked once and the "
                    "methods taking turns."
                )
            del dealt[len(dealt) // len(methods) * len(methods) :]
            break
        asked.add((reply.answer.revision, reply.answer.turn))
        dealt.append((method, reply))
    return {method: [reply for own, reply in dealt if own == method] for method in methods}


def _lengths(reply: Reply) -> tuple[int, int]:
    return count_words(reply.pair.answer), count_words(reply.text)


def _pair(reply: Reply, method: str, is_swapped: bool) -> tuple[Item, Origins]:
    def view(answer: str) -> BlindView:
        turns = (BlindTurn(Role.INTERVIEWER, reply.pair.question), BlindTurn(Role.PARTICIPANT, answer))
        return BlindView((Block("excerpt", turns),))

    real = Side(reply.answer.revision, reply.pair.first_turn, reply.pair.last_turn, HUMAN)
    sides = [real, real._replace(system=method, kind=SideKind.SIMULATED)]
    shown = BlindView.of_pair(view(reply.pair.answer), view(reply.text))
    if is_swapped:
        sides.reverse()
        shown = shown.swapped()
    matched = {Match.QUESTION}
    if length_ratio(*_lengths(reply)) <= CLOSE_ENOUGH:
        matched.add(Match.LENGTH)
    origins = Origins.of_pair(sides[0], sides[1], frozenset(matched))
    return Item(new_id(), shown), origins._replace(key=answer_key(reply.answer.id, False))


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
    project: Project, name: str, rubric: Rubric, plan: Plan, drawn: list[tuple[Item, Origins]], warnings: list[str]
) -> Study:
    db = project.db
    with db.writing():
        study = Study(new_id(), study_design.free_name(project, name), rubric, plan, rubric.version)
        studies.add(db, study)
        studies.add_draw(db, study, plan.drawn, warnings, drawn)
        for rater, queue in assign([""] * len(drawn), plan).items():
            Queue(db, study.id, enrol(project, rater).id).fill((drawn[at][0].id, State.PENDING) for at in queue)
        in_deleted_studies = traces.revealed_spans(db, rubric.names)
        for item, origins in drawn:
            seen = set(studies.shown_on_twins(db, item.id))
            for revision, first_turn, last_turn, rater, shown in in_deleted_studies:
                if (revision, first_turn, last_turn) == origins.sides[0][:3]:
                    seen.add((enrol(project, rater).id, shown))
            for rater, shown in sorted(seen):
                Ledger(Queue(db, study.id, rater), item.id).reveal(shown)
    return study

"""The interview report: every exam on one set of questions, side by side."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import product

from earwitness.domain.estimate import FEW_CLUSTERS
from earwitness.domain.progress import QUIETLY, Progress
from earwitness.domain.simulation.exam import ERRORS, NOT_MODIFIED, Way
from earwitness.domain.words import listed, natural_order, plural, quoted
from earwitness.simulation import runs
from earwitness.simulation.exam import checking, figures
from earwitness.simulation.exam import exams as sittings
from earwitness.simulation.exam import run as running
from earwitness.simulation.exam.exams import Exam
from earwitness.simulation.exam.figures import WHEN, share
from earwitness.simulation.exam.report import document, headline, sections, summary_text
from earwitness.simulation.exam.report_json import report_json
from earwitness.simulation.exam.results import UNSTATED, Examined, ExamReport, Gap, Shown, Sitting, Verdicts
from earwitness.simulation.reporter import Reporter
from earwitness.store.simulation import exams
from earwitness.store.transcripts import transcripts
from earwitness.workflows.project import Project

REPORTER = Reporter(headline, sections, summary_text, document, report_json)
_MOST_TOPICS = 20


def of(project: Project, questions: str = "", progress: Progress = QUIETLY) -> ExamReport:
    progress.report("Working out the report")
    with project.db.reading():
        found = sittings.on(project, questions)
        (verdicts, disputed) = checking.verdicts(project)
        examined = tuple(_examined(project, exam, verdicts, progress) for exam in found)
        open_steps = sum(any(conversation in exam.seats for exam in found) for conversation, _ in disputed)
        cautions = tuple(_cautions(found, examined, open_steps))
        examiners = checking.accuracy(found, verdicts)
        return ExamReport(found[0].plan.questions, project.notice, examined, tuple(_gaps(found)), examiners, cautions)


def _examined(project: Project, exam: Exam, verdicts: Mapping[str, Verdicts], progress: Progress) -> Examined:
    progress.check()
    own = exam.sittings
    plan = exam.plan
    conversations = runs.conversations(project, exam.simulation.id)
    attempts = max([plan.attempts, *(len(each.attempts) for each in own)])
    unmodified = sum(each.reason.startswith(NOT_MODIFIED) for each in conversations)
    checked = {(each.conversation, turn) for each in own for turn, _ in verdicts.get(each.conversation, ())}
    corrected = list(filter(None, (each.corrected(verdicts.get(each.conversation, {})) for each in own)))
    wrong = [(each.question, answer.error) for each in own for answer in each.attempts if not answer.is_correct]
    errors = [] if plan.is_imported else list(ERRORS)
    if any(error == UNSTATED for _, error in wrong):
        errors.append(UNSTATED)
    topics = sorted({each.topic for each in own} - {""}, key=natural_order)
    examples = _examples(own)
    summary = exams.summary(project.db, exam.simulation.id)[1]
    quoted_ones = {*examples.values(), *(key for finding in summary for key in finding.evidence)}
    return Examined(
        label=exam.label,
        facts=tuple(running.facts(project, exam.simulation)),
        is_imported=plan.is_imported,
        finished=len(own),
        unfinished=exam.simulation.total - len(own) - unmodified,
        unmodified=unmodified,
        scores=figures.scores(own, attempts),
        corrected=figures.scores(corrected, attempts) if checked else None,
        checked=len(checked),
        errors={kind: share((question, error == kind) for question, error in wrong) for kind in errors},
        topics={
            topic: share((each.question, each.is_right_by(1)) for each in own if each.topic == topic)
            for topic in topics
            if 1 < len(topics) <= _MOST_TOPICS
        },
        asking=share((each.question, each.has_asked) for each in own) if plan.way is Way.WITHHOLD else None,
        caught=share((each.question, bool(count)) for each in own for count in each.caught),
        length=tuple(figures.length_and_score(own, n) for n in range(1, attempts + 1)),
        spread={when: found for when, attempt in WHEN.items() if (found := figures.spread(own, attempt))},
        examples=examples,
        summary=tuple(summary),
        summariser=plan.interviewer.name,
        shown={
            each.id: Shown(each.id, each.name, seat.problem.answer, transcripts.turns(project.db, seat.revision))
            for each in conversations
            if each.id in quoted_ones and (seat := exam.seats[each.id]).revision
        },
    )


def _examples(own: Sequence[Sitting]) -> dict[str, str]:
    """The first of each kind, so that none is picked for its looks."""
    found = dict[str, str]()
    for each in own:
        kind = (
            "right at once" if each.is_right_by(1) else "right after feedback" if each.is_right_by() else "never right"
        )
        found.setdefault(kind, each.conversation)
    return found


def _gaps(found: Sequence[Exam]) -> Iterator[Gap]:
    """Between runs of one candidate under one grader. The final attempt is compared if both allowed as many."""
    for original, modified in product(found, repeat=2):
        first, second = original.plan, modified.plan
        is_alike = first.candidate == second.candidate and first.grader == second.grader
        if is_alike and first.way is Way.NONE and second.way is not Way.NONE:
            for when in list(WHEN)[: 1 + (first.attempts == second.attempts > 1)]:
                if gap := figures.gap(original.sittings, modified.sittings, WHEN[when]):
                    yield Gap(original.label, modified.label, when, *gap)


def _cautions(found: Sequence[Exam], examined: Sequence[Examined], open_steps: int) -> Iterator[str]:
    for each in examined:
        if each.unmodified:
            yield (
                f"Under {quoted(each.label)}, the modification failed for {plural(each.unmodified, 'question')}, "
                "which no figure includes."
            )
        if each.unfinished:
            yield f"Under {quoted(each.label)}, no figure includes {plural(each.unfinished, 'unfinished interview')}."
    asked = {frozenset(each.question for each in exam.sittings) for exam in found}
    if len(asked) > 1:
        yield "The columns do not all rest on the same questions. A gap uses those that its two runs share."
    keys = {
        (seat.problem.key, seat.problem.answer) for exam in found for seat in exam.seats.values() if seat.problem.answer
    }
    if differing := sum(n > 1 for n in Counter(key for key, _ in keys).values()):
        yield f"The reference differs between columns for {plural(differing, 'question')}, as the file had changed."
    if len({(exam.plan.interviewer.name, exam.plan.grader.name) for exam in found}) > 1:
        yield "The interviewer or the grader differs between columns, which may itself make them differ."
    if selves := [quoted(exam.label) for exam in found if exam.plan.is_self_graded]:
        yield f"The candidate graded itself under {listed(selves)}."
    if 0 < (fewest := min(map(len, asked))) < FEW_CLUSTERS:
        yield f"With {plural(fewest, 'question')}, the intervals are wide."
    if open_steps:
        yield f"Left as the examiner had it, until people's disagreement is adjudicated: {plural(open_steps, 'step')}."

"""Each step of a finished interview as an item. None shows a grade, or says which models took part."""

from collections.abc import Iterable, Iterator, Sequence

from earwitness.domain.ids import new_id
from earwitness.domain.rating.rating import Action, Answer, RaterKind, Slot, Status
from earwitness.domain.simulation.exam import Seat, Step, has_new_answer, in_force, known, step_of, withheld
from earwitness.domain.studies.blind_view import BlindTurn, BlindView, Block
from earwitness.domain.studies.item import Item, Origins
from earwitness.domain.studies.study import Drawn, Study
from earwitness.domain.transcripts.transcript import Role, Turn
from earwitness.simulation import hidden_studies, prepared_studies
from earwitness.simulation.exam import checking_rubric
from earwitness.simulation.exam.grading import EXACT
from earwitness.simulation.exam.plan import UNKNOWN_RUBRIC, ExamPlan
from earwitness.simulation.hidden_studies import PreparedItem
from earwitness.store.judges import calls
from earwitness.store.rating.queues import Queue
from earwitness.store.studies import studies
from earwitness.workflows.project import Project
from earwitness.workflows.rating.ledger import Ledger
from earwitness.workflows.studies.studies import enrol

WHAT = "steps of exams"
_UNKNOWN = "None was recorded."


def grades_study(project: Project, plans: Iterable[ExamPlan]) -> Study:
    """Returns the hidden study that holds grades under the rubric which these exams need."""
    return hidden_studies.ensure(project, checking_rubric.for_plans(plans), prepared_studies.plan_for(WHAT))


def _grader_name(plan: ExamPlan) -> str:
    return f"Grader {plan.grader.name}"[:200]


def of(seat: Seat, turns: Sequence[Turn], group: str, rubric: str = "") -> Iterator[PreparedItem]:
    """Yields an item for each step that can be checked. Its key is its conversation and the number of its turn."""
    for number in range(1, len(turns) + 1):
        if blocks := _blocks(seat, turns[:number]):
            if step_of(turns[number - 1]).is_graded and rubric not in ("", UNKNOWN_RUBRIC):
                blocks = (*blocks, Block(checking_rubric.SCORING, text=rubric))
            yield BlindView(blocks), Origins(seat.revision, number, number, group, f"{seat.conversation}/{number}")


def _blocks(seat: Seat, turns: Sequence[Turn]) -> tuple[Block, ...]:
    """Returns what is shown of the last turn, which is nothing if there is nothing to check in it."""
    earlier = [turn for turn in turns[:-1] if step_of(turn) is not Step.ASIDE]
    last = turns[-1]
    step = step_of(last)
    problem = in_force(seat.problem, turns)
    questions = [turn for turn in earlier if step_of(turn) in (Step.QUESTION, Step.FOLLOW_UP)]
    asked = questions[-1] if questions else last
    right = f"{problem.answer}\n\n{problem.solution}" if step_of(asked) is Step.QUESTION else known(asked, "reference")
    question = Block("question", (BlindTurn(Role.INTERVIEWER, asked.text),))
    reference = (right or "").strip() or _UNKNOWN
    fact = known(asked, "withheld")
    if step_of(asked) is Step.QUESTION and fact:
        heading = "Withheld" if withheld([*earlier, last]) else "Withheld, and given when asked for"
        reference += f"\n\n{heading}: {fact}"
    if step is Step.QUESTION and has_new_answer(turns):
        original = Block("original question", text=seat.problem.question)
        return question, original, Block(checking_rubric.NEW_ANSWER, text=reference)
    if step_of(asked) is Step.QUESTION and has_new_answer(turns):
        reference += "\n\nA model wrote this reference."
    if step is Step.QUESTION and known(last, "modified"):
        return question, Block("original question", text=problem.question), Block("reference", text=reference)
    if step.is_graded:  # Feedback would give an earlier grade away, so only a follow-up has what led up to it.
        shown = (question, Block("candidate's answer", text=last.text), Block("reference", text=reference))
        return shown if step is Step.ANSWER else (*shown, _without_feedback(earlier[: earlier.index(asked)]))
    if step is Step.FEEDBACK and not known(last, "set"):
        texts = {"answer given": earlier[-1].text, "feedback": last.text, "reference": reference}
        return question, *(Block(name, text=text) for name, text in texts.items())
    if step is Step.FOLLOW_UP:
        opening = Block("question", (BlindTurn(Role.INTERVIEWER, earlier[0].text),))
        return opening, _without_feedback(earlier[1:]), Block("follow-up question", text=last.text)
    return ()


def _without_feedback(turns: Sequence[Turn]) -> Block:
    said = (f"{turn.speaker}: {turn.text}" for turn in turns if step_of(turn) is not Step.FEEDBACK)
    return Block("earlier in the interview", text="\n\n".join(said))


def record_grades(project: Project, study: Study, plan: ExamPlan, seat: Seat, turns: Sequence[Turn]) -> None:
    """Stores an interview's grades as judges' ratings, which people's can be held against.

    Call it within a transaction.
    """
    db = project.db
    graded = [
        (Item(new_id(), view), origins)
        for view, origins in of(seat, turns, plan.label, plan.rubric)
        if step_of(turns[origins.first_turn - 1]).is_graded
    ]
    studies.add_draw(db, study, Drawn.CORPUS, (), graded)
    for item, origins in graded:
        turn = turns[origins.first_turn - 1]
        grader = _grader_name(plan)
        correct = int(known(turn, "correct"))
        if known(turn, "exact"):
            given = [(EXACT, "correct", Answer(Status.ANSWERED, correct, ""))]
        else:
            given = [(grader, "correct", Answer(Status.ANSWERED, correct, known(turn, "reason") or ""))]
        if error := known(turn, "error"):
            given.append((grader, "error", Answer(Status.ANSWERED, error)))
        score = known(turn, "score")
        if score is not None and plan.rubric != UNKNOWN_RUBRIC:
            given.append((grader, "score", Answer(Status.ANSWERED, score, known(turn, "score_reason") or "")))
        for judge, criterion, answer in given:
            rater = enrol(project, judge, RaterKind.JUDGE)
            if not calls.last_kind(db, study.id, rater.id):
                calls.add_run(db, "imported", study.id, rater.id)
            Ledger(Queue(db, study.id, rater.id), item.id).record(Action.JUDGE, {Slot(criterion): answer})

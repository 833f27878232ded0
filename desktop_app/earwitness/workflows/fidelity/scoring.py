"""Writing facts and questions from held-out answers, quizzing each simulation, and having a judge score it."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from functools import partial

from earwitness.domain.errors import GoneError
from earwitness.domain.fidelity import ANSWER, PERSONALITY, RUNS
from earwitness.domain.judge import JudgeSettings, Scope
from earwitness.domain.rubric import Rubric
from earwitness.domain.simulation import Model
from earwitness.domain.words import plural, quoted
from earwitness.llm.switchboard import CallFailedError, Switchboard
from earwitness.simulators import facts
from earwitness.store import subjects
from earwitness.workflows import hidden_studies, judge_orders, judges, judging, prepared_studies, rubrics
from earwitness.workflows.fidelity import pieces
from earwitness.workflows.fidelity.pieces import Tried
from earwitness.workflows.judge_orders import Order
from earwitness.workflows.model_work import Access, Run, Sending, alone
from earwitness.workflows.progress import QUIETLY, Progress
from earwitness.workflows.project import Project
from earwitness.workflows.simulate.subjects import Material, outdated


@dataclass(frozen=True)
class FidelityOrder:
    source: str
    settings: JudgeSettings
    name: str = ""
    themes: tuple[str, ...] | None = None  # None: no tagging; empty: the built-in ones

    @property
    def writer(self) -> Model:
        """The judge's model also writes any facts and questions that are not there yet."""
        settings = judge_orders.checked(self.settings)
        return Model(settings.base_url, settings.model, settings.temperature, settings.max_tokens)

    @property
    def rubrics(self) -> list[Rubric]:
        tagging = [] if self.themes is None else [pieces.themes_rubric(self.themes)]
        return [rubrics.load(ANSWER), rubrics.load(PERSONALITY), *tagging]

    def check(self) -> None:
        pieces.themes_rubric(self.themes or ())


def notice(project: Project, order: FidelityOrder, access: Access) -> Sending:
    tried = pieces.tried_on(project, order.source)
    order.check()
    name, rater = judges.identify(project, judge_orders.checked(order.settings), order.name)
    answers = plural(sum(len(own) for each in tried for own in each.answers.values()), "simulated one")
    said = [access.notice([order.writer], f"real held-out answers and {answers}, in up to two calls for each")]
    if quizzed := [model for each in tried for model in each.plan.models]:
        said.append(access.notice(quizzed, "a multiple-choice question for each, with the context of its method"))
    said.append(f"This continues {quoted(name)}." if rater else f"This is a new judge, {quoted(name)}.")
    said.append("What has been done is not sent again.")
    return Sending(" ".join(said), list(outdated(project, pieces.subjects_of(tried))))


def run(project: Project, order: FidelityOrder, access: Access, progress: Progress = QUIETLY) -> judging.Outcome:
    project.require_whole()
    tried, wanted = pieces.tried_on(project, order.source), order.rubrics
    name = judges.identify(project, judge_orders.checked(order.settings), order.name)[0]
    with alone(f"facts-{tried[0].simulation.id}", "These simulations are already being scored."):
        testing = _Testing(project, tried, order.writer, progress)
        stopped = testing.do(access)
    go, failures = testing.run, testing.failures

    def prepared(rubric: Rubric) -> Order:
        study = hidden_studies.ensure(project, rubric, prepared_studies.plan_for(pieces.WHAT[rubric.name]))
        items = hidden_studies.filled(
            project, study, pieces.of(project, tried, rubric.name, needs_summary=True), progress
        )
        return Order(study, order.settings, order.name, Scope.DATASET, RUNS if rubric.name == PERSONALITY else 1, items)

    limits = access.limits.after(go.tokens)
    orders = [] if stopped else [partial(prepared, rubric) for rubric in wanted]
    judged = hidden_studies.judge(project, name, orders, access.to([order.writer])[0], limits, progress)
    told = (
        [f"Of the fact summaries, questions and quiz answers, {len(failures):,} failed. The first: {failures[0]}"]
        if failures
        else []
    )
    return replace(
        judged,
        left=judged.left + len(failures),
        calls=judged.calls + go.calls,
        tokens=judged.tokens + go.tokens,
        stopped=stopped or judged.stopped,
        warnings=(*told, *judged.warnings),
    )


class _Testing:
    """For one person after another: the summary, the questions, and each simulation's choices."""

    def __init__(self, project: Project, tried: Sequence[Tried], writer: Model, progress: Progress) -> None:
        self._project, self._db, self._tried, self._writer = project, project.db, tried, writer
        self.run, self.failures, self._done = Run(project, "fidelity", progress), list[str](), 0

    def do(self, access: Access) -> str:
        people = pieces.subjects_of(self._tried)

        def status() -> tuple[str, float]:
            return (
                f"Writing and asking questions: {self._done:,} of {plural(len(people), 'person', 'people')}",
                self._done / max(len(people), 1),
            )

        models = [self._writer, *(model for each in self._tried for model in each.plan.models)]
        return self.run.do(models, access, (partial(self._test, subject) for subject in people), status)

    async def _test(self, subject: str, board: Switchboard) -> None:
        with suppress(GoneError):  # They were withdrawn meanwhile.
            material = Material(self._project, subject)
            # Each call is filed under a conversation of theirs, by which an erasure finds it.
            filed = next(each.answers[subject][0].conversation for each in self._tried if subject in each.answers)
            with self._noting():
                await self._summarise(board, material, filed)
            await self._write_questions(board, material, filed)
            for each in (each for each in self._tried if each.plan.model and subject in each.answers):
                with self._noting():
                    await self._quiz(board, material, each)
        self._done += 1

    @contextmanager
    def _noting(self) -> Iterator[None]:
        try:
            yield
        except CallFailedError as error:
            self.failures.append(str(error))

    async def _summarise(self, board: Switchboard, material: Material, filed: str) -> None:
        if not subjects.summary(self._db, material.subject.id):
            parts = [
                await facts.summary_of(board, self._writer, pairs, filed) for pairs in material.real.values() if pairs
            ]
            with self._db.writing():
                subjects.set_summary(self._db, material.subject.id, "\n\n".join(parts))

    async def _write_questions(self, board: Switchboard, material: Material, filed: str) -> None:
        subject = material.subject.id
        wanted = {
            (a.revision, a.turn) for each in self._tried if each.plan.model for a in each.answers.get(subject, ())
        }
        wanted -= subjects.questions(self._db, subject).keys()
        for revision, pair in (
            (r, pair) for r, pairs in material.real.items() for pair in pairs if (r, pair.first_turn) in wanted
        ):
            with self._noting():
                made = await facts.question_on(board, self._writer, revision, pair, material.held_out, filed)
                with self._db.writing():
                    subjects.add_question(self._db, subject, made)

    async def _quiz(self, board: Switchboard, material: Material, tried: Tried) -> None:
        known = subjects.questions(self._db, material.subject.id)
        unasked = (answer for answer in tried.answers[material.subject.id] if answer.quiz is None)
        if due := [(a, made) for a in unasked if (made := known.get((a.revision, a.turn))) and made.text]:
            stand_in = material.stand_in(board, tried.plan, due[0][0].conversation)
            for (answer, made), places in zip(
                due, await stand_in.contexts([made.text for _, made in due]), strict=True
            ):
                with self._noting():
                    kind = await stand_in.choose(made, places, answer.conversation)
                    with self._db.writing():
                        subjects.set_quiz(self._db, answer.id, kind)

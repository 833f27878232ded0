"""Writing facts and questions from held-out answers, and putting the questions to each simulation."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial

from earwitness.domain.errors import GoneError
from earwitness.domain.progress import Progress
from earwitness.domain.simulation.simulation import Model
from earwitness.domain.words import plural
from earwitness.llm.model_client import CallFailedError, ModelClient
from earwitness.simulation.persona.fidelity import facts, methods
from earwitness.simulation.persona.fidelity.methods import Tried
from earwitness.simulation.persona.subjects import Material
from earwitness.store.simulation import subjects
from earwitness.workflows.judges.model_work import Access, Run
from earwitness.workflows.project import Project


class Quizzing:
    """For one person after another: the summary, the questions, and each simulation's choices."""

    def __init__(self, project: Project, tried: Sequence[Tried], writer: Model, progress: Progress) -> None:
        self._project = project
        self._db = project.db
        self._tried = tried
        self._writer = writer
        self.run = Run(project, "fidelity", progress)
        self.failures: list[str] = []
        self._done = 0  # people

    def do(self, access: Access) -> str:
        """Returns why it stopped early, if it did."""
        people = methods.subjects_of(self._tried)

        def status() -> tuple[str, float]:
            done = f"{self._done:,} of {plural(len(people), 'person', 'people')}"
            return f"Writing and asking questions: {done}", self._done / max(len(people), 1)

        models = [self._writer, *(model for each in self._tried for model in each.plan.models)]
        return self.run.do(models, access, (partial(self._test, subject) for subject in people), status)

    async def _test(self, subject: str, board: ModelClient) -> None:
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

    async def _summarise(self, board: ModelClient, material: Material, filed: str) -> None:
        if not subjects.summary(self._db, material.subject.id):
            parts = [
                await facts.summary_of(board, self._writer, pairs, filed) for pairs in material.real.values() if pairs
            ]
            with self._db.writing():
                subjects.set_summary(self._db, material.subject.id, "\n\n".join(parts))

    async def _write_questions(self, board: ModelClient, material: Material, filed: str) -> None:
        subject = material.subject.id
        wanted = {
            (a.revision, a.turn) for each in self._tried if each.plan.model for a in each.answers.get(subject, ())
        }
        wanted -= subjects.questions(self._db, subject).keys()
        due = [(r, pair) for r, pairs in material.real.items() for pair in pairs if (r, pair.first_turn) in wanted]
        for revision, pair in due:
            with self._noting():
                made = await facts.question_on(board, self._writer, revision, pair, material.held_out, filed)
                with self._db.writing():
                    subjects.add_question(self._db, subject, made)

    async def _quiz(self, board: ModelClient, material: Material, tried: Tried) -> None:
        known = subjects.questions(self._db, material.subject.id)
        unasked = (answer for answer in tried.answers[material.subject.id] if answer.quiz is None)
        if due := [(a, made) for a in unasked if (made := known.get((a.revision, a.turn))) and made.text]:
            stand_in = material.stand_in(board, tried.plan, due[0][0].conversation)
            contexts = await stand_in.contexts([made.text for _, made in due])
            for (answer, made), places in zip(due, contexts, strict=True):
                with self._noting():
                    kind = await stand_in.choose(made, places, answer.conversation)
                    with self._db.writing():
                        subjects.set_quiz(self._db, answer.id, kind)

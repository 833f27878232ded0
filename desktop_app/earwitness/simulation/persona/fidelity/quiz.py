"""Writing a fact summary and questions from held-out answers, and putting the questions to each simulation."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from random import Random

from earwitness.domain.errors import GoneError
from earwitness.domain.ids import new_id
from earwitness.domain.judges.calls import Fault, Message, UnusableError
from earwitness.domain.progress import Progress
from earwitness.domain.simulation.quiz import OPTION_KINDS, QuizQuestion
from earwitness.domain.simulation.simulation import Model
from earwitness.domain.transcripts.qa_pairs import Pair
from earwitness.domain.words import name_key, plural
from earwitness.llm.model_client import CallFailedError, ModelClient
from earwitness.llm.structured import only_object, text_at, texts_schema
from earwitness.simulation.persona.fidelity import selection
from earwitness.simulation.persona.fidelity.selection import MethodRun
from earwitness.simulation.persona.interview import as_lines
from earwitness.simulation.persona.leakage import HeldOut
from earwitness.simulation.persona.real_interviews import RealInterviews
from earwitness.simulation.prompts import filled, prompts_of, seed_for
from earwitness.store.simulation import subjects
from earwitness.workflows.judges.model_work import Access, Run
from earwitness.workflows.project import Project

_KEYS = ("fact", "question", *OPTION_KINDS)


def _task(name: str, pairs: Sequence[Pair]) -> list[Message]:
    return [Message("user", filled(prompts_of("persona")["facts"][name], pairs=as_lines(pairs)))]


async def _summary_of(client: ModelClient, model: Model, pairs: Sequence[Pair], conversation: str) -> str:
    def read(text: str) -> str:
        return text_at(only_object(text, {"summary"}), "summary")

    return await client.insist(model, _task("summary", pairs), 0, read, texts_schema("summary"), conversation)


async def _question_on(
    client: ModelClient, model: Model, revision: str, pair: Pair, held_out: HeldOut, conversation: str
) -> QuizQuestion:
    read = partial(_question, QuizQuestion(new_id(), revision, pair.first_turn, "", "", ()), pair, held_out)
    return await client.insist(model, _task("question", [pair]), 0, read, texts_schema(*_KEYS), conversation)


def _question(blank: QuizQuestion, pair: Pair, held_out: HeldOut, text: str) -> QuizQuestion:
    """Reads a reply into the `blank` question, with its options shuffled. A pair with no fact stays blank."""
    document = only_object(text, set(_KEYS))
    if document.get("fact") == "":
        return blank
    options: dict[str, tuple[str, str]] = {}
    for kind in OPTION_KINDS:  # Either of the last two may be left out.
        if kind in OPTION_KINDS[:2] or document.get(kind):
            words = " ".join(text_at(document, kind).split())
            if name_key(words) in options:
                raise UnusableError(Fault.UNPARSEABLE, "two of the options are the same.")
            options[name_key(words)] = (kind, words)
    shuffled = Random(seed_for(pair.question, pair.answer)).sample(list(options.values()), len(options))
    made = blank._replace(fact=text_at(document, "fact"), text=text_at(document, "question"), options=tuple(shuffled))
    if len(options) < 3 or held_out.is_quoted_in(f"{made.text}\n{made.listing}"):
        raise UnusableError(Fault.UNPARSEABLE, "the question has under three options, or quotes a held-out answer.")
    return made


class Quizzing:
    """Has the summary and the questions written, and each simulation's choices made, one person after another."""

    def __init__(self, project: Project, tried: Sequence[MethodRun], writer: Model, progress: Progress) -> None:
        self._project = project
        self._db = project.db
        self._tried = tried
        self._writer = writer
        self.run = Run(project, "fidelity", progress)
        self.failures: list[str] = []
        self._done = 0  # people

    def do(self, access: Access) -> str:
        """Does whatever is still to be done. Returns why it stopped early, if it did."""
        people = selection.subjects_of(self._tried)

        def status() -> tuple[str, float]:
            done = f"{self._done:,} of {plural(len(people), 'person', 'people')}"
            return f"Writing and asking questions: {done}", self._done / max(len(people), 1)

        models = [self._writer, *selection.models_of(self._tried)]
        return self.run.do(models, access, (partial(self._test, subject) for subject in people), status)

    async def _test(self, subject: str, client: ModelClient) -> None:
        with suppress(GoneError):  # They were withdrawn meanwhile.
            interviews = RealInterviews(self._project, subject)
            theirs = [each for each in self._tried if subject in each.answers]
            # Each call is filed under a conversation of theirs, by which an erasure finds it.
            filed = theirs[0].answers[subject][0].conversation
            with self._noting():
                await self._summarise(client, interviews, filed)
            await self._write_questions(client, interviews, filed)
            for each in theirs:
                if each.plan.model:
                    with self._noting():
                        await self._quiz(client, interviews, each)
        self._done += 1

    @contextmanager
    def _noting(self) -> Iterator[None]:
        try:
            yield
        except CallFailedError as error:
            self.failures.append(str(error))

    async def _summarise(self, client: ModelClient, interviews: RealInterviews, filed: str) -> None:
        if not subjects.summary(self._db, interviews.subject.id):
            parts = [
                await _summary_of(client, self._writer, pairs, filed) for pairs in interviews.real.values() if pairs
            ]
            with self._db.writing():
                subjects.set_summary(self._db, interviews.subject.id, "\n\n".join(parts))

    async def _write_questions(self, client: ModelClient, interviews: RealInterviews, filed: str) -> None:
        subject = interviews.subject.id
        wanted = set[tuple[str, int]]()
        for each in self._tried:
            if each.plan.model:
                wanted.update((answer.revision, answer.turn) for answer in each.answers.get(subject, ()))
        wanted -= subjects.questions(self._db, subject).keys()
        due = []
        for revision, pairs in interviews.real.items():
            due += [(revision, pair) for pair in pairs if (revision, pair.first_turn) in wanted]
        for revision, pair in due:
            with self._noting():
                made = await _question_on(client, self._writer, revision, pair, interviews.held_out, filed)
                with self._db.writing():
                    subjects.add_question(self._db, subject, made)

    async def _quiz(self, client: ModelClient, interviews: RealInterviews, tried: MethodRun) -> None:
        written = subjects.questions(self._db, interviews.subject.id)
        answers = []
        questions = []
        for answer in tried.answers[interviews.subject.id]:
            question = written.get((answer.revision, answer.turn))
            if answer.quiz is None and question and question.text:
                answers.append(answer)
                questions.append(question)
        if not answers:
            return
        person = interviews.simulated(client, tried.plan, answers[0].conversation)
        contexts = await person.contexts([question.text for question in questions])
        for answer, question, places in zip(answers, questions, contexts, strict=True):
            with self._noting():
                kind = await person.choose(question, places, answer.conversation)
                with self._db.writing():
                    subjects.set_quiz(self._db, answer.id, kind)

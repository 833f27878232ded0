"""Writing a fact summary and questions from held-out answers, and putting the questions to each simulation."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from random import Random

from earwitness.domain.errors import GoneError
from earwitness.domain.ids import new_id
from earwitness.domain.judges.calls import Fault, Message, UnusableError
from earwitness.domain.progress import Progress
from earwitness.domain.simulation.fidelity import OPTION_KINDS, Question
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


class Quizzing:
    """For one person after another: the summary, the questions, and each simulation's choices."""

    def __init__(self, project: Project, tried: Sequence[MethodRun], writer: Model, progress: Progress) -> None:
        self._project = project
        self._db = project.db
        self._tried = tried
        self._writer = writer
        self.run = Run(project, "fidelity", progress)
        self.failures: list[str] = []
        self._done = 0  # people

    def do(self, access: Access) -> str:
        """Returns why it stopped early, if it did."""
        people = selection.subjects_of(self._tried)

        def status() -> tuple[str, float]:
            done = f"{self._done:,} of {plural(len(people), 'person', 'people')}"
            return f"Writing and asking questions: {done}", self._done / max(len(people), 1)

        models = [self._writer, *(model for each in self._tried for model in each.plan.models)]
        return self.run.do(models, access, (partial(self._test, subject) for subject in people), status)

    async def _test(self, subject: str, client: ModelClient) -> None:
        with suppress(GoneError):  # They were withdrawn meanwhile.
            material = RealInterviews(self._project, subject)
            # Each call is filed under a conversation of theirs, by which an erasure finds it.
            filed = next(each.answers[subject][0].conversation for each in self._tried if subject in each.answers)
            with self._noting():
                await self._summarise(client, material, filed)
            await self._write_questions(client, material, filed)
            for each in (each for each in self._tried if each.plan.model and subject in each.answers):
                with self._noting():
                    await self._quiz(client, material, each)
        self._done += 1

    @contextmanager
    def _noting(self) -> Iterator[None]:
        try:
            yield
        except CallFailedError as error:
            self.failures.append(str(error))

    async def _summarise(self, client: ModelClient, material: RealInterviews, filed: str) -> None:
        if not subjects.summary(self._db, material.subject.id):
            parts = [await _summary_of(client, self._writer, pairs, filed) for pairs in material.real.values() if pairs]
            with self._db.writing():
                subjects.set_summary(self._db, material.subject.id, "\n\n".join(parts))

    async def _write_questions(self, client: ModelClient, material: RealInterviews, filed: str) -> None:
        subject = material.subject.id
        wanted = {
            (a.revision, a.turn) for each in self._tried if each.plan.model for a in each.answers.get(subject, ())
        }
        wanted -= subjects.questions(self._db, subject).keys()
        due = [(r, pair) for r, pairs in material.real.items() for pair in pairs if (r, pair.first_turn) in wanted]
        for revision, pair in due:
            with self._noting():
                made = await _question_on(client, self._writer, revision, pair, material.held_out, filed)
                with self._db.writing():
                    subjects.add_question(self._db, subject, made)

    async def _quiz(self, client: ModelClient, material: RealInterviews, tried: MethodRun) -> None:
        known = subjects.questions(self._db, material.subject.id)
        unasked = (answer for answer in tried.answers[material.subject.id] if answer.quiz is None)
        if due := [(a, made) for a in unasked if (made := known.get((a.revision, a.turn))) and made.text]:
            stand_in = material.stand_in(client, tried.plan, due[0][0].conversation)
            contexts = await stand_in.contexts([made.text for _, made in due])
            for (answer, made), places in zip(due, contexts, strict=True):
                with self._noting():
                    kind = await stand_in.choose(made, places, answer.conversation)
                    with self._db.writing():
                        subjects.set_quiz(self._db, answer.id, kind)


_KEYS = ("fact", "question", *OPTION_KINDS)


def _task(name: str, pairs: Sequence[Pair]) -> list[Message]:
    return [Message("user", filled(prompts_of("persona")["facts"][name], pairs=as_lines(pairs)))]


async def _summary_of(client: ModelClient, model: Model, pairs: Sequence[Pair], conversation: str) -> str:
    def read(text: str) -> str:
        return text_at(only_object(text, {"summary"}), "summary")

    return await client.insist(model, _task("summary", pairs), 0, read, texts_schema("summary"), conversation)


async def _question_on(
    client: ModelClient, model: Model, revision: str, pair: Pair, held_out: HeldOut, conversation: str
) -> Question:
    read = partial(_question, Question(new_id(), revision, pair.first_turn, "", "", ()), pair, held_out)
    return await client.insist(model, _task("question", [pair]), 0, read, texts_schema(*_KEYS), conversation)


def _question(blank: Question, pair: Pair, held_out: HeldOut, text: str) -> Question:
    document = only_object(text, set(_KEYS))
    if document.get("fact") == "":
        return blank
    options: dict[str, tuple[str, str]] = {}
    for kind in OPTION_KINDS:  # Either of the last two may be left out.
        if kind in OPTION_KINDS[:2] or document.get(kind):
            words = " ".join(text_at(document, kind).split())
            if options.setdefault(name_key(words), (kind, words))[0] != kind:
                raise UnusableError(Fault.UNPARSEABLE, "two of the options are the same.")
    shuffled = Random(seed_for(pair.question, pair.answer)).sample(list(options.values()), len(options))
    made = blank._replace(fact=text_at(document, "fact"), text=text_at(document, "question"), options=tuple(shuffled))
    if len(options) < 3 or held_out.is_quoted_in(f"{made.text}\n{made.listing}"):
        raise UnusableError(Fault.UNPARSEABLE, "the question has under three options, or quotes a held-out answer.")
    return made

"""What judges and people are shown of simulated answers. Nothing in it says which method made one."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby
from operator import attrgetter
from typing import NamedTuple

from earwitness.domain.simulation.persona import SimulatedAnswer, answer_key, collection_key
from earwitness.domain.simulation.quiz import CORRECT, LETTERS, QuizQuestion
from earwitness.domain.studies.blind_view import BlindTurn, BlindView, Block
from earwitness.domain.studies.item import Origins
from earwitness.domain.transcripts.qa_pairs import Pair
from earwitness.domain.transcripts.transcript import Role
from earwitness.simulation.hidden_studies import PreparedItem
from earwitness.simulation.persona.fidelity import themes
from earwitness.simulation.persona.fidelity.metrics import ANSWER, PERSONALITY, REVIEW, THEMES
from earwitness.simulation.persona.fidelity.selection import MethodRun, subjects_of
from earwitness.simulation.persona.real_interviews import RealInterviews
from earwitness.store.simulation import subjects
from earwitness.workflows.project import Project

WHAT = {
    ANSWER: "simulated answers",
    PERSONALITY: "collections of answers",
    THEMES: "held-out answers",
    REVIEW: "multiple-choice questions",
}
_NO_SUMMARY = "None was given."
_ByMethod = Sequence[tuple[MethodRun, Sequence["Reply"]]]
_Asked = Mapping[tuple[str, int], Pair]  # by revision and first turn


class Reply(NamedTuple):
    """A simulated answer, with the real pair that it stands beside, and its words."""

    answer: SimulatedAnswer
    pair: Pair
    text: str


def _question(pair: Pair) -> Block:
    return Block("question", (BlindTurn(Role.INTERVIEWER, pair.question),))


def _origins(revision: str, pair: Pair, key: str, method: str = "") -> Origins:
    return Origins(revision, pair.first_turn, pair.last_turn, method, key)


def replies(project: Project, interviews: RealInterviews, answers: Sequence[SimulatedAnswer]) -> Iterator[Reply]:
    """Yields each of these simulated answers with its words, beside the real question and answer."""
    real = {}
    for revision, pairs in interviews.real.items():
        for pair in pairs:
            real[revision, pair.first_turn] = pair
    for conversation, own in groupby(answers, attrgetter("conversation")):
        said = subjects.texts(project.db, conversation)
        for answer in own:
            yield Reply(answer, real[answer.revision, answer.turn], said[answer.turn])


def of(
    project: Project, tried: Sequence[MethodRun], rubric: str, needs_summary: bool = False
) -> Iterator[PreparedItem]:
    """Yields the items for one rubric, person by person.

    With `needs_summary`, a person who has no fact summary gives no simulated answers.
    """
    for subject in subjects_of(tried):
        interviews = RealInterviews(project, subject)
        answered = []
        asked = {}
        for each in tried:
            own = list(replies(project, interviews, each.answers.get(subject, ())))
            answered.append((each, own))
            for reply in own:
                asked[reply.answer.revision, reply.pair.first_turn] = reply.pair
        if rubric == ANSWER:
            summary = subjects.summary(project.db, subject)
            if summary or not needs_summary:
                yield from _answers(answered, summary)
        elif rubric == PERSONALITY:
            yield from _collections(subject, answered, asked)
        elif rubric == THEMES:
            yield from _pairs(asked)
        elif rubric == REVIEW:
            yield from _questions(subjects.questions(project.db, subject), asked)


def _answers(answered: _ByMethod, summary: str) -> Iterator[PreparedItem]:
    facts = Block("fact summary", text=summary or _NO_SUMMARY)
    for tried, own in answered:
        for answer, pair, text in own:
            sides = (Block("real answer", text=pair.answer), Block("generated answer", text=text))
            key = answer_key(answer.id, bool(summary))
            yield BlindView((_question(pair), *sides, facts)), _origins(answer.revision, pair, key, tried.label)


def _collections(subject: str, answered: _ByMethod, asked: _Asked) -> Iterator[PreparedItem]:
    made = {}
    for tried, own in answered:
        if subject in tried.whole:
            made[collection_key(subject, tried.simulation.id)] = [reply.text for reply in own]
    real = {collection_key(subject): [pair.answer for pair in asked.values()]} if made else {}
    (revision, _), first = next(iter(asked.items()))
    for key, texts in (real | made).items():
        turns = tuple(BlindTurn(Role.PARTICIPANT, text) for text in texts)
        yield BlindView((Block("answers", turns),)), _origins(revision, first, key)


def _pairs(asked: _Asked) -> Iterator[PreparedItem]:
    for (revision, turn), pair in asked.items():
        turns = (BlindTurn(Role.INTERVIEWER, pair.question), BlindTurn(Role.PARTICIPANT, pair.answer))
        yield BlindView((Block("excerpt", turns),)), _origins(revision, pair, themes.key_of(revision, turn))


def _questions(written: Mapping[tuple[str, int], QuizQuestion], asked: _Asked) -> Iterator[PreparedItem]:
    for place, made in written.items():
        pair = asked.get(place)
        if made.text and pair:
            right = LETTERS[[kind for kind, _ in made.options].index(CORRECT)]
            shown = Block("multiple-choice question", text=f"{made.text}\n\n{made.listing}\n\nMarked as right: {right}")
            view = BlindView((_question(pair), Block("real answer", text=pair.answer), shown))
            yield view, _origins(made.revision, pair, made.id)

"""The real people who are simulated: their splits, their simulated answers, and what those are tested against."""

import json
from collections.abc import Collection, Sequence

from earwitness.domain.errors import GoneError
from earwitness.domain.ids import new_id
from earwitness.domain.json_text import compact_json, from_json
from earwitness.domain.simulation.persona import SimulatedAnswer, Subject, answer_key, collection_key
from earwitness.domain.simulation.quiz import ImportedChoice, QuizQuestion
from earwitness.store.database import IN_LIST, Database, json_list
from earwitness.store.studies.plan_json import HAS_PREPARED_ITEMS
from earwitness.store.studies.studies import ITEM_REVISIONS
from earwitness.store.tables.simulation import (
    QUESTIONS,
    SIMULATED_ANSWERS,
    SUBJECT_CONVERSATIONS,
    SUBJECT_SOURCES,
    SUBJECTS,
    StoredQuestion,
    StoredSimulatedAnswer,
    StoredSubject,
    StoredSubjectConversation,
    StoredSubjectSource,
)
from earwitness.store.tables.table import IfKnown

_TIED = "conversations c JOIN subject_conversations s ON s.conversation_id = c.id"
_ANSWERED = f"{_TIED} JOIN simulated_answers a ON a.conversation_id = c.id"


def keep(db: Database, subject: Subject) -> None:
    """Stores a subject with its split, unless it is known."""
    SUBJECTS.insert(db, StoredSubject(subject.id, subject.person), IfKnown.SKIP)
    sources = [
        StoredSubjectSource(subject.id, position, revision, is_held_out=position >= len(subject.training))
        for position, revision in enumerate((*subject.training, *subject.held_out))
    ]
    SUBJECT_SOURCES.insert_many(db, sources, IfKnown.SKIP)


def by_id(db: Database, subject: str) -> Subject:
    """Returns a subject with its split, or raises if it has been erased."""
    person = db.value("SELECT person FROM subjects WHERE id = ?", subject)
    if person is None:
        raise GoneError
    sources = SUBJECT_SOURCES.select(db, "WHERE subject_id = ? ORDER BY position", subject)
    training = tuple(source.revision_id for source in sources if not source.is_held_out)
    held_out = tuple(source.revision_id for source in sources if source.is_held_out)
    return Subject(subject, person, training, held_out)


def tie(db: Database, conversation: str, subject: str, revision: str, profile: str) -> None:
    """Records which real interview of which subject a conversation answers again."""
    SUBJECT_CONVERSATIONS.insert(db, StoredSubjectConversation(conversation, subject, revision, profile), IfKnown.SKIP)


def profile(db: Database, conversation: str) -> str:
    """Returns the profile of the person that a conversation was given, if any."""
    return str(db.value("SELECT profile FROM subject_conversations WHERE conversation_id = ?", conversation) or "")


def ties(db: Database, simulation: str) -> dict[str, tuple[str, str]]:
    """Returns, for each conversation, its subject and the real revision that it answers again."""
    sql = f"SELECT c.id, subject_id, revision_id FROM {_TIED} WHERE simulation_id = ? ORDER BY position"
    return {key: (subject, revision) for key, subject, revision in db.all(sql, simulation)}


def transcript_of(db: Database, revision: str) -> str:
    """Returns the key of a revision's transcript."""
    return str(db.value("SELECT transcript_id FROM revisions WHERE id = ?", revision))


def note_leaks(db: Database, subject: str, dropped: int, near_copies: int) -> None:
    """Records how much of a subject's training material was dropped for repeating what is held out."""
    db.run("UPDATE subjects SET dropped = ?, near_copies = ? WHERE id = ?", dropped, near_copies, subject)


def leaks(db: Database, subjects: Collection[str]) -> list[tuple[str, int, int]]:
    """Returns each person who had a leak, with the pairs dropped and the interviews that were near copies."""
    sql = f"SELECT person, dropped, near_copies FROM subjects WHERE dropped AND id {IN_LIST} ORDER BY 1"
    return db.all(sql, json_list(subjects))


def add_answer(db: Database, conversation: str, turn: int, text: str) -> None:
    """Keeps a simulated answer as the model gave it."""
    SIMULATED_ANSWERS.insert(db, StoredSimulatedAnswer(new_id(), conversation, turn, text), IfKnown.SKIP)


def texts(db: Database, conversation: str) -> dict[int, str]:
    """Returns a conversation's simulated answers, by the first turn of the real pair."""
    sql = "SELECT turn, text FROM simulated_answers WHERE conversation_id = ? ORDER BY turn"
    return dict(db.all(sql, conversation))


def answers(db: Database, simulation: str) -> list[SimulatedAnswer]:
    """Returns all of a simulation's answers, without their text."""
    sql = f"SELECT a.id, c.id, subject_id, revision_id, turn, quiz FROM {_ANSWERED} WHERE simulation_id = ?"
    return [SimulatedAnswer(*row) for row in db.all(f"{sql} ORDER BY position, turn", simulation)]


def set_quiz(db: Database, answer: str, kind: str) -> None:
    """Records the kind of option that the simulation chose, on the question about this answer's pair."""
    db.run("UPDATE simulated_answers SET quiz = ? WHERE id = ?", kind, answer)


def set_imported_choices(db: Database, answer: str, choices: Sequence[ImportedChoice]) -> None:
    """Keeps the choices that were imported with an answer. Such an answer is never quizzed here."""
    set_quiz(db, answer, compact_json(choices))


def imported_choices(answer: SimulatedAnswer) -> list[ImportedChoice]:
    """Returns the choices that are kept with an imported answer."""
    return [ImportedChoice(*choice) for choice in json.loads(answer.quiz or "[]")]


def summary(db: Database, subject: str) -> str:
    """Returns the summary of a subject's facts, or nothing if none has been written."""
    return str(db.value("SELECT summary FROM subjects WHERE id = ?", subject) or "")


def set_summary(db: Database, subject: str, text: str) -> None:
    """Keeps a subject's summary. The first stays, so that every method and judge is held to the same one."""
    db.run("UPDATE subjects SET summary = ? WHERE id = ? AND summary = ''", text, subject)


def add_question(db: Database, subject: str, question: QuizQuestion) -> None:
    """Keeps a question about one held-out pair, unless that pair has one."""
    row = StoredQuestion(
        subject_id=subject,
        id=question.id,
        revision_id=question.revision,
        turn=question.turn,
        fact=question.fact,
        text=question.text,
        options=compact_json(question.options),
    )
    QUESTIONS.insert(db, row, IfKnown.SKIP)


def questions(db: Database, subject: str) -> dict[tuple[str, int], QuizQuestion]:
    """Returns a subject's questions, by the revision and first turn of their pair."""
    found = {}
    for row in QUESTIONS.select(db, "WHERE subject_id = ?", subject):
        options = from_json(tuple[tuple[str, str], ...], row.options)
        found[row.revision_id, row.turn] = QuizQuestion(row.id, row.revision_id, row.turn, row.fact, row.text, options)
    return found


def resting_on(db: Database, transcripts: Collection[str]) -> list[str]:
    """Returns the subjects whose split has any of these transcripts."""
    sql = "SELECT DISTINCT subject_id FROM revisions r JOIN subject_sources ON revision_id = r.id"
    return db.column(f"{sql} WHERE transcript_id {IN_LIST}", json_list(transcripts))


def derived(db: Database, subjects: Collection[str]) -> list[str]:
    """Returns the transcripts that were simulated from these subjects."""
    sql = f"SELECT transcript_id FROM {_TIED} WHERE transcript_id NOT NULL AND subject_id {IN_LIST}"
    return db.column(sql, json_list(subjects))


def plans(db: Database, subjects: Collection[str]) -> list[str]:
    """Returns the plan of each simulation of these subjects, as JSON."""
    sql = f"SELECT DISTINCT plan FROM {_TIED} JOIN simulations m ON m.id = simulation_id WHERE subject_id {IN_LIST}"
    return db.column(sql, json_list(subjects))


def items(db: Database, subjects: Collection[str], transcripts: Collection[str]) -> dict[str, str]:
    """Returns the study of each item made of these subjects' answers, or of those in these simulated transcripts."""
    prepared = (
        "SELECT i.id, study_id FROM item_sources o JOIN items i ON i.id = item_id JOIN studies s ON s.id = study_id "
        f"WHERE {HAS_PREPARED_ITEMS}"
    )
    revisions = f"SELECT revision_id FROM subject_sources WHERE subject_id {IN_LIST}"
    theirs = f"i.id IN (SELECT item_id FROM {ITEM_REVISIONS} WHERE revision_id IN ({revisions}))"
    found: dict[str, str] = dict(db.all(f"{prepared} AND {theirs}", json_list(subjects)))
    keys = set()
    simulated = f"SELECT a.id, subject_id, simulation_id FROM {_ANSWERED} WHERE transcript_id {IN_LIST}"
    for answer, subject, simulation in db.all(simulated, json_list(transcripts)):
        keys |= {answer_key(answer, False), answer_key(answer, True), collection_key(subject, simulation)}
    if keys:
        found.update(db.all(f"{prepared} AND o.key {IN_LIST}", json_list(keys)))
    return found


def corrected_since(db: Database, subjects: Collection[str]) -> list[str]:
    """Returns the people who have an interview with a later revision than the one that was split."""
    sql = (
        "SELECT DISTINCT s.person FROM subjects s JOIN subject_sources o ON subject_id = s.id "
        "JOIN revisions r ON r.id = o.revision_id JOIN transcripts t ON t.id = r.transcript_id "
        f"WHERE t.revision_id != r.id AND s.id {IN_LIST}"
    )
    return sorted(db.column(sql, json_list(subjects)))

"""The real people who are simulated: their splits, their simulated answers, and what those are tested against."""

import json
from collections.abc import Callable, Collection
from functools import partial

from earwitness.domain.errors import GoneError
from earwitness.domain.ids import new_id
from earwitness.domain.json_text import compact_json
from earwitness.domain.simulation.fidelity import Question
from earwitness.domain.simulation.persona import Answered, Subject, answer_key, collection_key
from earwitness.store.database import IN_LIST, Database
from earwitness.store.simulation.simulations import EMPTY_CALLS, rewrite
from earwitness.store.studies.plan_json import HAS_PREPARED_ITEMS

_TIED = "conversations c JOIN subject_conversations s ON s.conversation_id = c.id"
_ANSWERED = f"{_TIED} JOIN simulated_answers a ON a.conversation_id = c.id"


def keep(db: Database, subject: Subject) -> None:
    db.run("INSERT OR IGNORE INTO subjects VALUES (?, ?, '', 0, 0)", subject.id, subject.person)
    sides = enumerate((*subject.training, *subject.held_out))
    rows = ((subject.id, at, revision, at >= len(subject.training)) for at, revision in sides)
    db.run_many("INSERT OR IGNORE INTO subject_sources VALUES (?, ?, ?, ?)", rows)


def by_id(db: Database, subject: str) -> Subject:
    if (row := db.one("SELECT person FROM subjects WHERE id = ?", subject)) is None:
        raise GoneError
    sources = db.all(
        "SELECT revision_id, is_held_out FROM subject_sources WHERE subject_id = ? ORDER BY position", subject
    )
    training, test = (tuple(revision for revision, is_held_out in sources if is_held_out == side) for side in (0, 1))
    return Subject(subject, row[0], training, test)


def tie(db: Database, conversation: str, subject: str, revision: str, profile: str) -> None:
    db.run("INSERT OR IGNORE INTO subject_conversations VALUES (?, ?, ?, ?)", conversation, subject, revision, profile)


def profile(db: Database, conversation: str) -> str:
    return str(db.value("SELECT profile FROM subject_conversations WHERE conversation_id = ?", conversation) or "")


def ties(db: Database, simulation: str) -> dict[str, tuple[str, str]]:
    """For each conversation, its subject and the real revision that it answers again."""
    sql = f"SELECT c.id, subject_id, revision_id FROM {_TIED} WHERE simulation_id = ? ORDER BY position"
    return {key: (subject, revision) for key, subject, revision in db.all(sql, simulation)}


def transcript_of(db: Database, revision: str) -> str:
    return str(db.value("SELECT transcript_id FROM revisions WHERE id = ?", revision))


def note_leaks(db: Database, subject: str, dropped: int, near_copies: int) -> None:
    db.run("UPDATE subjects SET dropped = ?, near_copies = ? WHERE id = ?", dropped, near_copies, subject)


def leaks(db: Database, subjects: Collection[str]) -> list[tuple[str, int, int]]:
    """Each person who had any, with the pairs dropped and the interviews that were near copies."""
    return db.all(
        f"SELECT person, dropped, near_copies FROM subjects WHERE dropped AND id {IN_LIST} ORDER BY 1",
        json.dumps(list(subjects)),
    )


def add_answer(db: Database, conversation: str, turn: int, text: str) -> None:
    db.run("INSERT OR IGNORE INTO simulated_answers VALUES (?, ?, ?, ?, NULL)", new_id(), conversation, turn, text)


def texts(db: Database, conversation: str) -> dict[int, str]:
    """By the first turn of the real pair."""
    return dict(
        db.all("SELECT turn, text FROM simulated_answers WHERE conversation_id = ? ORDER BY turn", conversation)
    )


def answers(db: Database, simulation: str) -> list[Answered]:
    sql = f"SELECT a.id, c.id, subject_id, revision_id, turn, quiz FROM {_ANSWERED} WHERE simulation_id = ?"
    return [Answered(*row) for row in db.all(f"{sql} ORDER BY position, turn", simulation)]


def set_quiz(db: Database, answer: str, kind: str) -> None:
    db.run("UPDATE simulated_answers SET quiz = ? WHERE id = ?", kind, answer)


def summary(db: Database, subject: str) -> str:
    return str(db.value("SELECT summary FROM subjects WHERE id = ?", subject) or "")


def set_summary(db: Database, subject: str, text: str) -> None:
    """The first stays, so that every method and judge is held to the same one."""
    db.run("UPDATE subjects SET summary = ? WHERE id = ? AND summary = ''", text, subject)


def add_question(db: Database, subject: str, question: Question) -> None:
    db.run(
        "INSERT OR IGNORE INTO questions VALUES (?, ?, ?, ?, ?, ?, ?)",
        subject,
        *question[:5],
        compact_json(question.options),
    )


def questions(db: Database, subject: str) -> dict[tuple[str, int], Question]:
    """By the revision and first turn of their pair."""
    rows = db.all("SELECT id, revision_id, turn, fact, text, options FROM questions WHERE subject_id = ?", subject)
    return {
        (revision, turn): Question(key, revision, turn, fact, text, tuple(map(tuple, json.loads(options))))
        for key, revision, turn, fact, text, options in rows
    }


def resting_on(db: Database, transcripts: Collection[str]) -> list[str]:
    sql = "SELECT DISTINCT subject_id FROM revisions r JOIN subject_sources ON revision_id = r.id"
    return [subject for (subject,) in db.all(f"{sql} WHERE transcript_id {IN_LIST}", json.dumps(list(transcripts)))]


def derived(db: Database, subjects: Collection[str]) -> list[str]:
    """The transcripts that were simulated from them."""
    sql = f"SELECT transcript_id FROM {_TIED} WHERE transcript_id NOT NULL AND subject_id {IN_LIST}"
    return [key for (key,) in db.all(sql, json.dumps(list(subjects)))]


def plans(db: Database, subjects: Collection[str]) -> list[str]:
    sql = f"SELECT DISTINCT plan FROM {_TIED} JOIN simulations m ON m.id = simulation_id WHERE subject_id {IN_LIST}"
    return [plan for (plan,) in db.all(sql, json.dumps(list(subjects)))]


def items(db: Database, subjects: Collection[str], transcripts: Collection[str]) -> dict[str, str]:
    """The study of each item made of these subjects' answers, or of those in these simulated transcripts."""
    prepared = (
        "SELECT i.id, study_id FROM item_sources o JOIN items i ON i.id = item_id JOIN studies s ON s.id = study_id "
        f"WHERE {HAS_PREPARED_ITEMS}"
    )
    simulated = db.all(
        f"SELECT a.id, subject_id, simulation_id FROM {_ANSWERED} WHERE transcript_id {IN_LIST}",
        json.dumps(list(transcripts)),
    )
    keys = {
        key
        for answer, subject, simulation in simulated
        for key in (answer_key(answer, False), answer_key(answer, True), collection_key(subject, simulation))
    }
    theirs = f"revision_id IN (SELECT revision_id FROM subject_sources WHERE subject_id {IN_LIST})"
    found = db.all(f"{prepared} AND {theirs}", json.dumps(list(subjects)))
    return dict([*found, *(db.all(f"{prepared} AND o.key {IN_LIST}", json.dumps(list(keys))) if keys else ())])


def corrected_since(db: Database, subjects: Collection[str]) -> list[str]:
    """The people who have an interview with a later revision than the one that was split."""
    sql = (
        "SELECT DISTINCT s.person FROM subjects s JOIN subject_sources o ON subject_id = s.id "
        "JOIN revisions r ON r.id = o.revision_id JOIN transcripts t ON t.id = r.transcript_id "
        f"WHERE t.revision_id != r.id AND s.id {IN_LIST}"
    )
    return sorted(person for (person,) in db.all(sql, json.dumps(list(subjects))))


def erase(
    db: Database, subjects: Collection[str], transcripts: Collection[str], scrub: Callable[[str], str] | None
) -> None:
    """With no `scrub` it is a withdrawal, of these subjects and of any answers in these simulated transcripts."""
    own = (
        f"(SELECT conversation_id FROM subject_conversations WHERE subject_id {IN_LIST} "
        f"UNION SELECT id FROM conversations WHERE transcript_id {IN_LIST})"
    )
    chosen = json.dumps(list(subjects))
    keys = json.dumps(list(transcripts))
    db.run(f"{EMPTY_CALLS} WHERE conversation_id IN {own}", chosen, keys)
    if scrub:
        rewrite(db, scrub, "simulated_answers", ["text"], f"conversation_id IN {own}", chosen, keys)
        rewrite(db, scrub, "conversations", ["name"], f"id IN {own}", chosen, keys)
        rewrite(db, scrub, "subject_conversations", ["profile"], f"conversation_id IN {own}", chosen, keys)
        rewrite(db, scrub, "subjects", ["person", "summary"], f"id {IN_LIST}", chosen)
        rewrite(db, scrub, "questions", ["fact", "text"], f"subject_id {IN_LIST}", chosen)
        rewrite(db, partial(_scrubbed_options, scrub), "questions", ["options"], f"subject_id {IN_LIST}", chosen)
        return
    db.run(f"DELETE FROM simulated_answers WHERE conversation_id IN {own}", chosen, keys)
    forgotten = "name = '', n_turns = 0, turns = '[]', reason = '', ending = 'erased'"
    db.run(f"UPDATE conversations SET {forgotten} WHERE id IN {own}", chosen, keys)
    for table in ("questions", "subject_conversations", "subject_sources"):
        db.run(f"DELETE FROM {table} WHERE subject_id {IN_LIST}", chosen)
    db.run(f"DELETE FROM subjects WHERE id {IN_LIST}", chosen)


def _scrubbed_options(scrub: Callable[[str], str], options: str) -> str:
    return compact_json([[kind, scrub(words)] for kind, words in json.loads(options)])

"""Simulations and their conversations."""

import json
from collections.abc import Callable, Collection, Sequence

from earwitness.domain.errors import GoneError
from earwitness.domain.ids import new_id
from earwitness.domain.simulation.simulation import Conversation, Ending, Simulation
from earwitness.domain.transcripts.transcript import Turn
from earwitness.domain.words import name_key
from earwitness.store.database import IN_LIST, Database
from earwitness.store.project_file import now
from earwitness.store.transcripts.revision_text import decoded_turns, encoded_turns

EMPTY_CALLS = "UPDATE calls SET key = id, text = '', raw = '', detail = ''"


def find(db: Database, system: str, dataset: str, plan: str) -> str | None:
    sql = "SELECT id FROM simulations WHERE system = ? AND dataset_key = ? AND plan = ?"
    found: str | None = db.value(sql, system, name_key(dataset), plan)
    return found


def add(db: Database, system: str, dataset: str, plan: str) -> str:
    row = (simulation := new_id(), system, dataset, name_key(dataset), plan, now())
    db.run("INSERT INTO simulations VALUES (NULL, ?, ?, ?, ?, ?, ?)", *row)
    return simulation


def set_plan(db: Database, simulation: str, plan: str) -> None:
    db.run("UPDATE simulations SET plan = ? WHERE id = ?", plan, simulation)


def add_conversations(db: Database, simulation: str, names: Sequence[str]) -> list[str]:
    """After those that it has. Returns their ids."""
    first = db.value("SELECT count(*) FROM conversations WHERE simulation_id = ?", simulation)
    rows = [(new_id(), simulation, position, name) for position, name in enumerate(names, first)]
    db.run_many("INSERT INTO conversations VALUES (?, ?, ?, ?, NULL, '', NULL, 0, '[]')", rows)
    return [row[0] for row in rows]


def all_simulations(db: Database) -> list[Simulation]:
    """Newest first."""
    found = []
    rows = db.all("SELECT id, system, dataset, plan, created FROM simulations ORDER BY seq DESC")
    for key, system, dataset, plan, created in rows:
        counts = db.all("SELECT ending, count(*) FROM conversations WHERE simulation_id = ? GROUP BY 1", key)
        endings = {ending and Ending(ending): n for ending, n in counts}
        tokens = db.value("SELECT total(tokens) FROM runs JOIN calls ON run_id = runs.id WHERE simulation_id = ?", key)
        found.append(Simulation(key, system, dataset, plan, created, endings, int(tokens)))
    return found


def conversations(db: Database, simulation: str) -> list[Conversation]:
    rows = db.all(
        "SELECT id, position, name, n_turns, ending, reason, transcript_id FROM conversations "
        "WHERE simulation_id = ? ORDER BY position",
        simulation,
    )
    return [
        Conversation(id_, at, name, n, ending and Ending(ending), *rest) for id_, at, name, n, ending, *rest in rows
    ]


def turns(db: Database, conversation: str) -> tuple[Turn, ...]:
    """Of one that is not over. After that they are in its transcript."""
    return decoded_turns(db.value("SELECT turns FROM conversations WHERE id = ?", conversation))


def require_unerased(db: Database, conversation: str) -> None:
    if db.value("SELECT ending FROM conversations WHERE id = ?", conversation) == Ending.ERASED:
        raise GoneError


def grow(db: Database, conversation: str, said: Sequence[Turn]) -> None:
    require_unerased(db, conversation)
    sql = "UPDATE conversations SET n_turns = ?, turns = ?, ending = NULL, reason = '' WHERE id = ?"
    db.run(sql, len(said), encoded_turns(said), conversation)


def end(db: Database, conversation: str, n_turns: int, ending: Ending, reason: str, transcript: str | None) -> None:
    sql = (
        "UPDATE conversations SET n_turns = ?, ending = ?, reason = ?, transcript_id = ?, "
        "turns = iif(?, turns, '[]') WHERE id = ?"
    )
    db.run(sql, n_turns, ending.value, reason, transcript, ending is Ending.INCOMPLETE, conversation)


def rewrite(
    db: Database, scrub: Callable[[str], str], table: str, columns: Sequence[str], where: str, *parameters: str
) -> None:
    """Passes these columns of the chosen rows through `scrub`."""
    db.connection.create_function("scrubbed", 1, scrub)
    changes = ", ".join(f"{column} = scrubbed({column})" for column in columns)
    db.run(f"UPDATE {table} SET {changes} WHERE {where}", *parameters)


def forget_stopped(db: Database, holds: Callable[[Sequence[Turn]], bool]) -> None:
    """A conversation that is not yet a transcript begins again, if it holds erased words."""
    for key, said in db.all("SELECT id, turns FROM conversations WHERE transcript_id IS NULL AND turns != '[]'"):
        if holds(decoded_turns(said)):
            db.run(f"{EMPTY_CALLS} WHERE conversation_id = ?", key)
            db.run("UPDATE conversations SET n_turns = 0, turns = '[]' WHERE id = ?", key)


def erase(db: Database, transcripts: Collection[str], is_withdrawal: bool) -> None:
    """Empties what a simulation holds of these transcripts, which can then not be taken up again."""
    own, keys = f"transcript_id {IN_LIST}", json.dumps(list(transcripts))
    db.run(f"{EMPTY_CALLS} WHERE conversation_id IN (SELECT id FROM conversations WHERE {own})", keys)
    db.run(
        f"UPDATE conversations SET ending = 'erased' WHERE (ending IS NULL OR ending = 'incomplete') AND {own}", keys
    )
    db.run(f"UPDATE conversations SET turns = '[]', reason = '' WHERE {own}", keys)
    if is_withdrawal:
        forgotten = "name = '', n_turns = 0, ending = 'erased', transcript_id = NULL"
        db.run(f"UPDATE conversations SET {forgotten} WHERE {own}", keys)
    db.run("DELETE FROM embeddings")  # A cache, which cannot say whose words it was made from.

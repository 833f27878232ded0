"""Keeping the full-text index in step with the revisions. It holds no text of its own.

Indexing costs several times as much as storing, so an import only lists its revisions in `unindexed`.
"""

from earwitness.store.database import Database
from earwitness.store.tables.table import Table
from earwitness.store.tables.transcripts import SEARCH, UNINDEXED, WORDS, IndexedText, StoredUnindexed
from earwitness.store.transcripts.revision_text import decoded_turns


def _entries(db: Database, seq: int) -> dict[Table[IndexedText], str]:
    """Returns what each of the two tables is told of a revision."""
    turns = decoded_turns(db.value("SELECT turns FROM revisions WHERE seq = ?", seq))
    text = "\n".join([turn.text for turn in turns])
    return {SEARCH: text, WORDS: " ".join(set(text.split()))}


def add(db: Database, seq: int) -> None:
    """Indexes a revision now."""
    for table, text in _entries(db, seq).items():
        table.insert(db, IndexedText(seq, text))


def add_later(db: Database, seq: int) -> None:
    """Lists a revision as waiting to be indexed."""
    UNINDEXED.insert(db, StoredUnindexed(seq))


def remove(db: Database, seq: int) -> None:
    """Takes a revision out of the index. It is called while the revision still has the text that was indexed."""
    if not db.all("DELETE FROM unindexed WHERE seq = ? RETURNING seq", seq):
        for table, text in _entries(db, seq).items():
            db.run(f"INSERT INTO {table.name} ({table.name}, rowid, text) VALUES ('delete', ?, ?)", seq, text)


def drop_removed(db: Database) -> None:
    """Rewrites the index. Until this is done, a removed word is only marked as removed."""
    for table in (SEARCH, WORDS):
        db.run(f"INSERT INTO {table.name} ({table.name}) VALUES ('optimize')")


def waiting(db: Database) -> int:
    """Counts the revisions that wait to be indexed."""
    return int(db.value("SELECT count(*) FROM unindexed"))


def add_next(db: Database) -> bool:
    """Indexes the revision that has waited longest. It returns False if none was waiting."""
    taken = db.all("DELETE FROM unindexed WHERE seq = (SELECT min(seq) FROM unindexed) RETURNING seq")
    for (seq,) in taken:
        add(db, seq)
    return bool(taken)

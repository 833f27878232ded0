"""Keeping the full-text index in step with the revisions. It holds no text of its own.

Indexing costs several times as much as storing, so an import only lists its revisions in `unindexed`.
"""

from earwitness.store.database import Database
from earwitness.store.transcripts.revision_text import decoded_turns


def _entries(db: Database, seq: int) -> dict[str, str]:
    """What each of the two tables is told of a revision."""
    text = "\n".join([turn.text for turn in decoded_turns(db.value("SELECT turns FROM revisions WHERE seq = ?", seq))])
    return {"search": text, "words": " ".join(set(text.split()))}


def add(db: Database, seq: int) -> None:
    for table, text in _entries(db, seq).items():
        db.run(f"INSERT INTO {table} (rowid, text) VALUES (?, ?)", seq, text)


def add_later(db: Database, seq: int) -> None:
    db.run("INSERT INTO unindexed VALUES (?)", seq)


def remove(db: Database, seq: int) -> None:
    """Called while the revision still has the text that was indexed."""
    if not db.all("DELETE FROM unindexed WHERE seq = ? RETURNING seq", seq):
        for table, text in _entries(db, seq).items():
            db.run(f"INSERT INTO {table} ({table}, rowid, text) VALUES ('delete', ?, ?)", seq, text)


def drop_removed(db: Database) -> None:
    """Until this is done, a removed word is only marked as removed."""
    for table in ("search", "words"):
        db.run(f"INSERT INTO {table} ({table}) VALUES ('optimize')")


def waiting(db: Database) -> int:
    return int(db.value("SELECT count(*) FROM unindexed"))


def add_next(db: Database) -> bool:
    """False if none was waiting."""
    taken = db.all("DELETE FROM unindexed WHERE seq = (SELECT min(seq) FROM unindexed) RETURNING seq")
    for (seq,) in taken:
        add(db, seq)
    return bool(taken)

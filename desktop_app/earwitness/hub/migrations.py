"""The hub's schema. A migration that has been released is never edited."""

from earwitness.domain.errors import InputError
from earwitness.hub.database import Database, Transaction

_FIRST = """
    CREATE TABLE hub_publications (id TEXT PRIMARY KEY, terms BYTEA NOT NULL);
    CREATE TABLE hub_shares (
        id TEXT PRIMARY KEY, publication TEXT NOT NULL REFERENCES hub_publications(id) ON DELETE CASCADE,
        role TEXT NOT NULL, holder TEXT NOT NULL, generation BIGINT NOT NULL, token_hash TEXT UNIQUE,
        worker TEXT NOT NULL DEFAULT '', worker_hash TEXT UNIQUE, active BIGINT NOT NULL DEFAULT 0,
        letters BIGINT NOT NULL DEFAULT 0, digest TEXT NOT NULL DEFAULT '', bytes BIGINT NOT NULL DEFAULT 0,
        is_finished INTEGER NOT NULL DEFAULT 0, is_void INTEGER NOT NULL DEFAULT 0,
        is_removed INTEGER NOT NULL DEFAULT 0
    );
    CREATE INDEX hub_shares_of_holder ON hub_shares (publication, holder);
    CREATE TABLE hub_editions (
        id TEXT PRIMARY KEY, publication TEXT NOT NULL REFERENCES hub_publications(id) ON DELETE CASCADE,
        owner TEXT NOT NULL, is_lot INTEGER NOT NULL, position BIGINT NOT NULL, fingerprint TEXT NOT NULL,
        erasures BIGINT NOT NULL, removals BIGINT NOT NULL, stage TEXT NOT NULL, is_withdrawn INTEGER NOT NULL,
        label BYTEA NOT NULL, items_left BYTEA NOT NULL
    );
    CREATE INDEX hub_editions_of_owner ON hub_editions (publication, owner);
    CREATE TABLE hub_contents (
        edition TEXT PRIMARY KEY REFERENCES hub_editions(id) ON DELETE CASCADE, page BYTEA NOT NULL, file BYTEA NOT NULL
    );
    CREATE TABLE hub_letters (
        share TEXT NOT NULL REFERENCES hub_shares(id) ON DELETE CASCADE, number BIGINT NOT NULL,
        digest TEXT NOT NULL, edition TEXT NOT NULL REFERENCES hub_editions(id) ON DELETE CASCADE,
        size BIGINT NOT NULL, body BYTEA, PRIMARY KEY (share, number), UNIQUE (share, digest)
    );
    CREATE INDEX hub_letters_of_edition ON hub_letters (edition)
"""
MIGRATIONS = [_FIRST]
_LOCK = 0x45415257  # Any number, which all processes share.


def setting(transaction: Transaction, name: str) -> str:
    """Returns one of the hub's own settings, or nothing if it is not set."""
    return str(transaction.value("SELECT value FROM hub_settings WHERE name = ?", name) or "")


def keep_setting(transaction: Transaction, name: str, value: str) -> None:
    """Sets one of the hub's own settings."""
    transaction.run(
        "INSERT INTO hub_settings VALUES (?, ?) ON CONFLICT (name) DO UPDATE SET value = excluded.value", name, value
    )


def take_turn(transaction: Transaction) -> None:
    """Makes processes that start together wait for one another, until the transaction ends."""
    if transaction.is_postgres:
        transaction.run("SELECT pg_advisory_xact_lock(?)", _LOCK)


def migrate(database: Database) -> None:
    """Brings the schema up to date, all or nothing."""
    with database.transaction(is_writing=True) as transaction:
        take_turn(transaction)
        if not transaction.is_postgres:
            tables = {name for (name,) in transaction.all("SELECT name FROM sqlite_schema")}
            if tables and "hub_settings" not in tables:
                raise InputError("That file is not a hub's database. A hub needs a file of its own, and not a project.")
        transaction.run("CREATE TABLE IF NOT EXISTS hub_settings (name TEXT PRIMARY KEY, value TEXT NOT NULL)")
        version = int(setting(transaction, "schema") or 0)
        if version > len(MIGRATIONS):
            raise InputError("That database is from a newer Earwitness. Update Earwitness to serve it.")
        for migration in MIGRATIONS[version:]:
            for statement in migration.split(";"):
                transaction.run(statement if transaction.is_postgres else statement.replace("BYTEA", "BLOB"))
        keep_setting(transaction, "schema", str(len(MIGRATIONS)))

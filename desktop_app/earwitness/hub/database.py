"""The hub's database, in SQLite or PostgreSQL. Both are given the same SQL, with `?` for each parameter."""

import os
import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from threading import Lock
from typing import Any, Protocol

from earwitness.domain.errors import InputError, StorageError
from earwitness.domain.file_errors import explained

Row = tuple[Any, ...]
_PATIENCE = 5  # seconds


class Transaction:
    def __init__(self, cursor: Any, is_postgres: bool) -> None:
        self._cursor = cursor
        self.is_postgres = is_postgres

    def _spelt(self, sql: str) -> str:
        """SQLite has no `FOR UPDATE`, and needs none, since a writer has the whole file."""
        return sql.replace("?", "%s") if self.is_postgres else sql.partition(" FOR UPDATE")[0]

    def run(self, sql: str, *parameters: object) -> None:
        """Runs a statement."""
        self._cursor.execute(self._spelt(sql), parameters)

    def run_many(self, sql: str, rows: Iterable[Sequence[object]]) -> None:
        """Runs a statement once for each row of parameters."""
        self._cursor.executemany(self._spelt(sql), list(rows))

    def insert(self, table: str, rows: Sequence[Sequence[object]]) -> None:
        """Adds whole rows to a table, in the quickest way."""
        if rows and self.is_postgres:
            with self._cursor.copy(f"COPY {table} FROM STDIN") as copy:
                for row in rows:
                    copy.write_row(row)
        elif rows:
            self.run_many(f"INSERT INTO {table} VALUES {places(rows[0])}", rows)

    def json_rows(self, *columns: str) -> str:
        """Returns a table of texts that reads one parameter, a JSON list of rows. So its SQL never varies."""
        if self.is_postgres:
            cells = [f"value ->> {at} AS {name}" for at, name in enumerate(columns)]
            return f"(SELECT {', '.join(cells)} FROM json_array_elements(?::text::json))"
        cells = [f"json_extract(value, '$[{at}]') AS {name}" for at, name in enumerate(columns)]
        return f"(SELECT {', '.join(cells)} FROM json_each(?))"

    def all(self, sql: str, *parameters: object) -> list[Row]:
        """Returns every row of a query."""
        self.run(sql, *parameters)
        return list(self._cursor.fetchall())

    def one(self, sql: str, *parameters: object) -> Row | None:
        """Returns the first row, if there is one."""
        return next(iter(self.all(sql, *parameters)), None)

    def value(self, sql: str, *parameters: object) -> Any:
        """Returns the first value of the first row, or None if there is no row."""
        row = self.one(sql, *parameters)
        return row[0] if row else None


def places(values: Sequence[object]) -> str:
    """Returns the parameters for `IN`, one for each of these values."""
    return f"({', '.join('?' for _ in values)})"


class Database(Protocol):
    def transaction(self, is_writing: bool) -> AbstractContextManager[Transaction]:
        """What is written is on the disk when the block ends, and one that only reads sees a single state.

        It raises `StorageError` if the database cannot be used at present.
        """

    def close(self) -> None: ...


class _Sqlite:
    """It has a rollback journal and overwrites what it deletes, so that erased words stay in no file."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._lock = Lock()
        with explained(f"{path}: the hub's database cannot be opened"):
            path.parent.mkdir(parents=True, exist_ok=True)
            if not os.path.lexists(path):
                path.touch(0o600)
        with self._translated():
            self._connection = sqlite3.connect(path, _PATIENCE, isolation_level=None, check_same_thread=False)
            for setting in ("synchronous = EXTRA", "fullfsync = ON", "secure_delete = ON", "foreign_keys = ON"):
                self._connection.execute(f"PRAGMA {setting}")

    @contextmanager
    def _translated(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.IntegrityError, sqlite3.ProgrammingError):
            raise
        except sqlite3.DatabaseError as error:
            raise StorageError(f"{self._path}: {error}.") from error

    @contextmanager
    def transaction(self, is_writing: bool) -> Iterator[Transaction]:
        with self._lock, self._translated(), self._connection:
            self._connection.execute("BEGIN IMMEDIATE" if is_writing else "BEGIN")
            yield Transaction(self._connection.cursor(), is_postgres=False)

    def close(self) -> None:
        with self._lock:
            self._connection.close()


class _Postgres:
    def __init__(self, url: str) -> None:
        import psycopg
        from psycopg_pool import ConnectionPool

        try:
            psycopg.connect(url, connect_timeout=_PATIENCE).close()  # The pool would only say that it timed out.
        except psycopg.ProgrammingError:  # Its message may quote the password.
            raise InputError("A PostgreSQL address looks like postgresql://user:password@host/database.") from None
        except psycopg.OperationalError as error:
            raise StorageError(f"PostgreSQL cannot be reached: {' '.join(str(error).split())}") from error
        self._pool = ConnectionPool(
            url,
            min_size=1,
            max_size=8,
            open=True,
            timeout=_PATIENCE,
            reconnect_timeout=_PATIENCE / 2,  # The next request tries again, where the pool would wait ever longer.
            kwargs={"connect_timeout": _PATIENCE},
        )

    @contextmanager
    def transaction(self, is_writing: bool) -> Iterator[Transaction]:
        import psycopg

        try:
            with self._pool.connection() as connection:
                if is_writing:  # The server's own default may be to acknowledge before the disk has it.
                    connection.execute("SET LOCAL synchronous_commit = on")
                else:
                    connection.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ")
                yield Transaction(connection.cursor(), is_postgres=True)
        except (psycopg.OperationalError, psycopg.errors.InsufficientPrivilege) as error:
            raise StorageError(f"PostgreSQL says: {' '.join(str(error).split())}") from error

    def close(self) -> None:
        self._pool.close()


def connect(where: str) -> Database:
    """Opens a PostgreSQL database by its URL, or else an SQLite file, which is made if there is none."""
    if where.lower().startswith(("postgres://", "postgresql://")):
        return _Postgres(where)
    if "://" in where:
        raise InputError("The hub's database is a file's name, or an address that starts with postgresql://.")
    return _Sqlite(Path(where).expanduser())

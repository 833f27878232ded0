"""Writing a great deal without keeping a rater waiting."""

import time
from collections.abc import Iterator
from contextlib import contextmanager

from earwitness.store.database import Database
from earwitness.store.project_file import outside_changes

# How long one transaction goes on taking work, in seconds.
_ALONE, _IN_COMPANY = 0.04, 0.002
_COMPANY_FOR = 120.0  # after someone else's latest write


class LongJob:
    """Long transactions while nobody else writes to the project, and short ones once somebody does."""

    def __init__(self, db: Database) -> None:
        self._db, self._changes, self._alone_from, self._until = db, outside_changes(db), 0.0, 0.0

    @property
    def has_time(self) -> bool:
        return time.monotonic() < self._until

    @contextmanager
    def turn(self) -> Iterator[None]:
        """One transaction. Do at least one piece of work in it, and more while `has_time`."""
        with self._db.writing():
            now, known, self._changes = time.monotonic(), self._changes, outside_changes(self._db)
            self._alone_from = self._alone_from if known == self._changes else now + _COMPANY_FOR
            self._until = now + (_ALONE if now >= self._alone_from else _IN_COMPANY)
            yield
        self._db.give_way()

"""The table of the project's own settings."""

from typing import NamedTuple

from earwitness.store.tables.columns import Code, OwnStep
from earwitness.store.tables.table import BUILT_ANEW, Table


class StoredValue(NamedTuple):
    key: Code
    value: OwnStep  # The rules for verification list the names that count as personal data.


PROJECT = Table("project", StoredValue, packed=BUILT_ANEW)

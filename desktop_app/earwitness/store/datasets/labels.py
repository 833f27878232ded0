"""What the team typed about its own work. No erasure rewrites it, so one has to say where it holds a name."""

from collections.abc import Iterator
from typing import Any, get_args

from earwitness.domain.words import quoted
from earwitness.store.database import Database
from earwitness.store.tables import ALL_TABLES
from earwitness.store.tables.columns import Label
from earwitness.store.tables.table import Table

# For a table: what a row is called, and the SQL for its name.
_ROWS = {
    "studies": ("the name or design of the study", "name"),
    "rubrics": ("the rubric of the study", "(SELECT name FROM studies WHERE rubric_version = version)"),
    "table_mappings": ("the mapping of the study", "(SELECT name FROM studies WHERE id = study_id)"),
    "datasets": ("the name or guide of the dataset", "name"),
    "raters": ("the name or settings of the rater or judge", "name"),
    "releases": ("the record of the release", "name"),
    "simulations": ("the simulation into", "dataset"),
    "settings": ("the setting", "name"),
    "batches": ("the bulk change", "label"),
    "evaluations": ("the scores from", "file"),
    "filing_names": ("the former name of a rater or judge,", "name"),
    "tombstone_names": ("the former name of the dataset", "name_key"),
}
# Their labels only repeat a rubric's, a rater's or a transcript's, or are pseudonyms.
_REPEATING = (
    "ratings",
    "adjudications",
    "passage_rulings",
    "revisions",
    "standings",
    "exclusions",
    "detail_changes",
    "pseudonyms",
)


def all_labels(db: Database) -> Iterator[tuple[str, str]]:
    """Yields each label, with where it is, in words."""
    for table in ALL_TABLES:
        columns = _label_columns(table)
        if columns and table.name not in _REPEATING:
            noun, name_sql = _ROWS.get(table.name, ("the table", f"'{table.name}'"))
            for name, *cells in db.all(f"SELECT {name_sql}, {', '.join(columns)} FROM {table.name}"):
                where = f"{noun} {quoted(name)}" if name else "a rubric that no study uses"
                yield from ((where, cell) for cell in cells if cell)


def _label_columns(table: Table[Any]) -> list[str]:
    return [column for column, kind in table.row.__annotations__.items() if Label in (kind, *get_args(kind))]

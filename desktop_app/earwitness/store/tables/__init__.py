"""Every table of the project file, declared once. Inserts, erasure, packing, returns and `check` read these."""

from typing import Any

from earwitness.store.tables import (
    datasets,
    hub,
    judges,
    project,
    rating,
    simulation,
    speech,
    studies,
    team,
    transcripts,
    verify,
)
from earwitness.store.tables.table import Table


def _declared() -> list[Table[Any]]:
    """Returns the tables in an order in which each comes after those that it points at, if erasure deletes those."""
    tables = {}
    for area in (project, transcripts, studies, rating, judges, verify, speech, team, hub, datasets, simulation):
        for declaration in vars(area).values():
            if isinstance(declaration, Table):
                tables[declaration.name] = declaration
    return list(tables.values())


ALL_TABLES = _declared()

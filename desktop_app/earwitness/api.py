"""The public Python API: a project's data as pandas frames, and agreement on a frame."""

from collections.abc import Sequence
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd

from earwitness.domain.errors import EarwitnessError, InputError
from earwitness.domain.rating.columns import categorical, from_codes, numbered
from earwitness.domain.rating.long_frame import rows_of_frame
from earwitness.domain.rating.mapping import EVERY_CRITERION, NOT_RATED, Choices
from earwitness.domain.rating.rating_row import COLUMNS
from earwitness.domain.rating.values import cell_text
from earwitness.domain.studies.levels import Level
from earwitness.domain.transcripts.transcript import TEXT_FIELDS
from earwitness.domain.words import listed, quoted
from earwitness.workflows import project
from earwitness.workflows.agreement import analysing, reporting
from earwitness.workflows.rating import rating_files, study_ratings
from earwitness.workflows.studies import studies
from earwitness.workflows.team import labels
from earwitness.workflows.transcripts import browsing

__all__ = ["EarwitnessError", "Project", "agreement", "open_project"]


class Project:
    """A project, open for reading. Close it, or use it in a `with` block."""

    def __init__(self, path: str | PathLike[str]) -> None:
        self._project = project.Project(Path(path))

    def transcripts(self) -> pd.DataFrame:
        """Returns a row for each transcript, without its text."""
        rows = []
        for summary in browsing.each_summary(self._project):
            details = summary.details
            about = (details.origin.value, *(getattr(details, name) for name in TEXT_FIELDS), summary.source)
            size = (summary.turns, summary.words)
            rows.append((summary.dataset, summary.id, *about, *size, dict(details.metadata), summary.standing.value))
        return pd.DataFrame(
            rows, columns=["dataset", "id", "origin", *TEXT_FIELDS, "source", "turns", "words", "metadata", "standing"]
        )

    def turns(self) -> pd.DataFrame:
        """Returns a row for each turn of each transcript's current revision."""
        rows = []
        for summary in browsing.each_summary(self._project):
            for number, turn in enumerate(browsing.turns(self._project, summary.revision), 1):
                place = (summary.dataset, summary.id, number)
                rows.append((*place, turn.speaker, turn.role.value, turn.text, turn.start, turn.end))
        return pd.DataFrame(rows, columns=["dataset", "transcript", "turn", "speaker", "role", "text", "start", "end"])

    def studies(self) -> list[str]:
        """Returns the studies' names."""
        return [study.name for study in studies.all_studies(self._project)]

    def ratings(self, study: str) -> pd.DataFrame:
        """Returns the study's ratings table. Values are text, as in the exported file."""
        rows = rows_of_frame(study_ratings.frame(self._project, studies.named(self._project, study)))
        frame = pd.DataFrame([row[: len(COLUMNS)] for row in rows], columns=list(COLUMNS))
        frame["status"] = [row.status.value for row in rows]
        frame["turn"] = pd.array([row.turn or None for row in rows], dtype="Int64")
        return frame

    def labels(self, study: str) -> pd.DataFrame:
        """Returns the study's final labels. The value is missing where a tie is still open."""
        found = labels.records(self._project, studies.named(self._project, study))
        return pd.DataFrame(found, columns=list(labels.COLUMNS)).astype({"turn": "Int64"})

    def close(self) -> None:
        """Closes the project's file."""
        self._project.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def open_project(path: str | PathLike[str]) -> Project:
    """Opens a project or a packet that exists."""
    return Project(path)


def agreement(
    ratings: pd.DataFrame,
    *,
    level: str | None = None,
    scale: str | Sequence[int | float | str] | None = None,
    criterion: str | None = None,
    judges: Sequence[str] = (),
    epsilon: float | None = None,
    by: Sequence[str] = (),
) -> dict[str, Any]:
    """Measures agreement on a ratings table with the columns `item`, `rater` and `value`.

    Votes on pairs have `left`, `right` and `value`, and need no item or rater. The result is as `agreement --json`
    gives it.
    """
    once = ratings.loc[:, ~ratings.columns.duplicated()]
    is_standard = {"item", "rater", "value"} <= set(once.columns)
    wanted = [name for name in once.columns if name in COLUMNS or not is_standard]
    cells, doubts = rating_files.votes_among({str(name): _column(once[name]) for name in wanted})
    if missing := [name for name in ("item", "rater", "value") if name not in cells]:
        raise InputError(f"The frame has no column {listed(map(quoted, missing), 'or')}.")
    if ratings.empty:
        raise InputError("The frame has no rows.")
    if level is not None and level not in tuple(Level):
        raise InputError(f"The level {quoted(level)} is not {listed(Level, 'or')}.")
    if twice := [name for name in ratings.columns[ratings.columns.duplicated()] if name in COLUMNS]:
        raise InputError(f"The frame has more than one column {quoted(twice[0])}.")
    choices = Choices(
        levels={EVERY_CRITERION: Level(level)} if level else {},
        scales={} if scale is None else {EVERY_CRITERION: _scale(scale)},
        criteria=(criterion,) if criterion else (),
        blanks={EVERY_CRITERION: NOT_RATED},
        epsilon=epsilon,
        judges=(judges,) if isinstance(judges, str) else tuple(judges),
    )
    table = rating_files.table_of_columns(cells, choices)
    found = analysing.analyse(table, epsilon=epsilon, by=(by,) if isinstance(by, str) else by)
    return reporting.analysis_json(replace(found, doubts=tuple(doubts)))


def _column(column: "pd.Series[Any]") -> pd.Categorical:
    """Returns a column as text, spelling each different value once."""
    if not pd.api.types.is_string_dtype(column.dtype):
        numbers, values = pd.factorize(column, use_na_sentinel=False)
        return from_codes(numbers, [_cell(value) for value in values.tolist()])
    cells = column.tolist()
    try:
        codes, different = numbered(cells)
    except TypeError:  # Sets and lists of labels cannot be hashed.
        return categorical([_cell(cell) for cell in cells])
    return from_codes(codes, [_cell(value) for value in different])


def _scale(scale: str | Sequence[int | float | str]) -> str:
    return scale if isinstance(scale, str) else cell_text([_cell(point) for point in scale])


def _cell(value: Any) -> str:
    if isinstance(value, list | tuple | set | frozenset | np.ndarray):
        return cell_text(sorted(_cell(member) for member in value))
    if pd.isna(value):
        return ""
    value = value.item() if isinstance(value, np.generic) else value
    return cell_text(value) if isinstance(value, int | float) else str(value)

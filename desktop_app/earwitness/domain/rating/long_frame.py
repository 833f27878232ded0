"""The long format as a frame: a row for each answer, with every column of a `RatingRow`.

Files, projects and users' frames are all read into this shape. It may still contradict itself, which making a
`RatingsTable` of it finds out. Text is categorical, and "" where there is none.

A row's place in its file is kept in three columns, so that no text is made for it until a message needs one: `place`
("row "), `line` (12, or 0 if the place is whole) and `column` (a header, or "").
"""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from earwitness.domain.bulk_memory import uncollected
from earwitness.domain.errors import InputError
from earwitness.domain.rating.columns import (
    categorical,
    chained,
    combined,
    compacted,
    constant,
    converted,
    from_codes,
    parts,
    texts_of,
)
from earwitness.domain.rating.rating_row import RatingRow, RowStatus

_DEFAULTS: dict[str, Any] = {**RatingRow("", "", "")._asdict(), "line": 0, "column": ""}
_DEFAULTS["status"] = RowStatus.ANSWERED.value


def long_frame(columns: Mapping[str, Any], length: int) -> pd.DataFrame:
    """Makes a long frame. A column may be given as one value for every row, and one that is not given is blank."""
    whole = {}
    for name, default in _DEFAULTS.items():
        given = columns.get(name, default)
        if isinstance(given, str):
            given = constant(str(given), length)
        elif isinstance(given, int):
            given = np.full(length, given)
        whole[name] = given.array if isinstance(given, pd.Series) else given
    return pd.DataFrame(whole, copy=False)


def stacked(frames: Sequence[pd.DataFrame]) -> pd.DataFrame:
    """Returns one long frame that holds these, one after another."""
    if len(frames) == 1:
        return frames[0]
    columns: dict[str, Any] = {}
    for name, default in _DEFAULTS.items():
        own = [frame[name] for frame in frames]
        columns[name] = chained(own) if isinstance(default, str) else np.concatenate(own)
    return long_frame(columns, sum(map(len, frames)))


def keys_of(frame: pd.DataFrame) -> pd.Categorical:
    """Returns the `RatingRow.key` of each row."""
    if not frame["turn"].any():
        return compacted(frame["item"])
    codes, turns = pd.factorize(frame["turn"].to_numpy())
    endings = from_codes(codes, [f"/{turn}" if turn else "" for turn in turns.tolist()])
    return combined(str.__add__, frame["item"], endings)


@uncollected()
def frame_of_rows(rows: Sequence[RatingRow]) -> pd.DataFrame:
    """Returns these rows as a long frame."""
    columns: dict[str, Any] = {}
    for name, cells in zip(RatingRow._fields, zip(*rows, strict=True), strict=False):
        if isinstance(_DEFAULTS[name], str):
            columns[name] = converted(categorical(cells), str)  # An enumeration becomes plain text.
        else:
            columns[name] = np.array(cells, dtype=type(_DEFAULTS[name]))
    return long_frame(columns, len(rows))


@uncollected()
def rows_of_frame(frame: pd.DataFrame) -> list[RatingRow]:
    """Returns a long frame's rows, for work that takes the answers one at a time."""
    cells: dict[str, list[Any]] = {}
    for name, default in _DEFAULTS.items():
        cells[name] = texts_of(frame[name]) if isinstance(default, str) else frame[name].tolist()
    codes, statuses = parts(frame["status"])
    cells["status"] = np.array([RowStatus(status) for status in statuses], dtype=object)[codes].tolist()
    cells["place"] = list(map(place_text, cells["place"], cells.pop("line"), cells.pop("column")))
    return list(map(RatingRow._make, zip(*cells.values(), strict=True)))


def place_text(place: str, line: int, column: str) -> str:
    """Puts the three parts of a place together, as in "row 12, column Ana"."""
    if line:
        place = f"{place}{line}"
    return f"{place}, column {column}" if column else place


def error_at(frame: pd.DataFrame, position: int, cause: str) -> InputError:
    """Returns an error that names the file and place of the row at this position."""
    file, place, line, column = (frame[name].iloc[position] for name in ("file", "place", "line", "column"))
    return InputError(cause, file=file, place=place_text(place, line, column))

"""The standard ratings table: writing it, and checking one of its rows."""

import csv
from collections.abc import Iterable, Mapping
from pathlib import Path

from earwitness.domain.errors import InputError
from earwitness.domain.rating import RaterKind
from earwitness.domain.table import COLUMNS, RatingRow, RowStatus
from earwitness.domain.values import as_number
from earwitness.domain.words import listed, quoted
from earwitness.formats.output import replacing
from earwitness.formats.sheets import guarded

REQUIRED = ("item", "rater", "value")
_TRUTH = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}


def write_ratings(path: Path, rows: Iterable[RatingRow]) -> int:
    count = 0
    with replacing(path, "utf-8-sig") as stream:  # Without the mark, Excel garbles accents.
        writer = csv.writer(stream, delimiter="\t" if path.suffix.lower() == ".tsv" else ",")
        writer.writerow(COLUMNS)
        for row in rows:
            writer.writerow([_cell(value) for value in row[: len(COLUMNS)]])
            count += 1
    return count


def _cell(value: object) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    return guarded("" if value == 0 else str(value))


def rating_row(cells: Mapping[str, str], file: str, place: str) -> RatingRow:
    """A row from its cells, by column name."""

    def text(name: str) -> str:
        return cells.get(name, "").strip()

    def one_of(name: str, allowed: Iterable[str]) -> str:
        value = text(name).casefold().replace(" ", "_")
        if value and value not in allowed:
            cause = f"the {name} {quoted(text(name))} is not {listed(allowed, 'or')}."
            raise InputError(cause, file=file, place=place)
        return value

    for name in ("item", "rater"):
        if not text(name):
            raise InputError(f"the {name} is blank.", file=file, place=place)
    turn = as_number(text("turn") or "0")
    if not isinstance(turn, int) or turn < 0:
        raise InputError(f"the turn {quoted(text('turn'))} is not a whole number.", file=file, place=place)
    status = RowStatus(one_of("status", tuple(RowStatus)) or RowStatus.ANSWERED)
    if status is RowStatus.ANSWERED and not text("value"):
        status = RowStatus.MISSING
    saw = one_of("saw", ("peers", "judge", "judge_peers", "none")).replace("_", " ").removeprefix("none")
    return RatingRow(
        item=text("item"),
        rater=text("rater"),
        value=text("value"),
        criterion=text("criterion"),
        turn=turn,
        facet=text("facet"),
        transcript=text("transcript"),
        note=text("note"),
        flagged=_TRUTH[one_of("flagged", _TRUTH) or "false"],
        rater_kind=one_of("rater_kind", tuple(RaterKind)),
        status=status,
        saw=saw,
        level=text("level").casefold(),
        scale=text("scale"),
        counted=_TRUTH[one_of("counted", _TRUTH) or ("false" if saw else "true")],
        file=file,
        place=place,
    )

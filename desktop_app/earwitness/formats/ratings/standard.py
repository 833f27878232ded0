"""The standard ratings table: writing it, and checking one of its rows."""

import csv
import json
from collections.abc import Iterable, Mapping
from functools import lru_cache
from pathlib import Path

from earwitness.domain.errors import InputError
from earwitness.domain.rating.blind_answers import is_spoiled
from earwitness.domain.rating.rating import RaterKind
from earwitness.domain.rating.rating_row import COLUMNS, RatingRow, RowStatus
from earwitness.domain.rating.values import as_number, cell_text
from earwitness.domain.studies.study import RevealPolicy, Split
from earwitness.domain.words import listed, quoted
from earwitness.formats.output import replacing
from earwitness.formats.sheets import guarded

REQUIRED = ("item", "rater", "value")
_TRUTH = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}


def write_ratings(path: Path, rows: Iterable[RatingRow]) -> int:
    """Writes the standard table as CSV or TSV, and returns the number of rows."""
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
    """Checks a row's cells, given by column name, and makes a row of the standard table from them."""

    def text(name: str) -> str:
        return cells.get(name, "").strip()

    def one_of(name: str, allowed: Iterable[str]) -> str:
        value = text(name).casefold().replace(" ", "_")
        if value and value not in allowed:
            cause = f"the {name} {quoted(text(name))} is not {listed(allowed, 'or')}."
            raise InputError(cause, file=file, place=place)
        return value

    def whole(name: str, lowest: int) -> int:
        number = as_number(text(name) or str(lowest))
        if not isinstance(number, int) or number < lowest:
            wanted = f"a whole number from {lowest}" if lowest else "a whole number"
            cause = f"the {name} {quoted(text(name))} is not {wanted}."
            raise InputError(cause, file=file, place=place)
        return number

    for name in ("item", "rater"):
        if not text(name):
            raise InputError(f"the {name} is blank.", file=file, place=place)
    turn = whole("turn", 0)
    policy = text("reveal_policy").casefold()
    if policy and policy not in tuple(RevealPolicy):
        cause = f"the reveal_policy {quoted(policy)} is not {listed(RevealPolicy, 'or')}."
        raise InputError(cause, file=file, place=place)
    epsilon = as_number(text("epsilon") or "0")
    if epsilon is None or not 0 <= epsilon <= 1:
        raise InputError(f"the epsilon {quoted(text('epsilon'))} is not from 0 to 1.", file=file, place=place)
    margin = as_number(text("margin") or "1")
    if margin is None or margin <= 0:
        raise InputError(f"the margin {quoted(text('margin'))} is not a number above 0.", file=file, place=place)
    if not _is_fields(text("groups")):
        cause = f'the groups {quoted(text("groups"))} are not a JSON object of texts, such as {{"site": "north"}}.'
        raise InputError(cause, file=file, place=place)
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
        counted=_TRUTH[one_of("counted", _TRUTH) or ("false" if is_spoiled(saw, policy) else "true")],
        repeat=whole("repeat", 1),
        origin=text("origin").casefold(),
        answer_words=whole("answer_words", 0),
        drawn=text("drawn").casefold(),
        judge_split=one_of("judge_split", (Split.TUNING, Split.TEST)),
        reveal_policy=policy,
        epsilon=cell_text(epsilon) if text("epsilon") else "",
        rubric_version=text("rubric_version"),
        excluded=text("excluded"),
        groups=text("groups"),
        compared=text("compared"),
        margin=cell_text(margin) if text("margin") else "",
        truth=text("truth"),
        primary=text("primary"),
        after_discussion=_TRUTH[one_of("after_discussion", _TRUTH) or "false"],
        file=file,
        place=place,
    )


@lru_cache(4096)
def _is_fields(cell: str) -> bool:
    try:
        fields = json.loads(cell or "{}")
    except (ValueError, RecursionError):
        return False
    return isinstance(fields, dict) and all(isinstance(value, str) for value in fields.values())

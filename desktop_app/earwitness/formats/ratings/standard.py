"""The long format as a file: writing it, and checking its cells."""

import csv
import json
import re
from collections.abc import Callable, Collection, Mapping
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from earwitness.domain.errors import InputError
from earwitness.domain.rating.blind_answers import is_spoiled
from earwitness.domain.rating.columns import (
    combined,
    constant,
    converted,
    distinct,
    from_codes,
    parts,
    replaced,
    texts_of,
    where,
)
from earwitness.domain.rating.long_frame import error_at, long_frame
from earwitness.domain.rating.rating import RaterKind
from earwitness.domain.rating.rating_row import COLUMNS, PASSAGES, RowStatus
from earwitness.domain.rating.values import as_number, cell_text
from earwitness.domain.studies.study import RevealPolicy, Split
from earwitness.domain.words import listed, quoted
from earwitness.formats.output import replacing
from earwitness.formats.sheets import guarded

REQUIRED = ("item", "rater", "value")
_PASSAGES = re.compile(r'\[\s*\{\s*"(?:turn|start|end|code|memo)"\s*:')
_ONLY_IF_USED = ("text_shape", "left", "right", "orders")  # of the columns of an export
_TRUTH = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}


def write_ratings(path: Path, frame: pd.DataFrame) -> int:
    """Writes a long frame as CSV or TSV, and returns the number of rows."""
    columns = []
    names = [name for name in COLUMNS if name not in _ONLY_IF_USED or where(frame[name], bool).any()]
    for name in names:
        codes, values = pd.factorize(frame[name])
        columns.append(texts_of(from_codes(codes, [_cell(value) for value in values.tolist()])))
    with replacing(path, "utf-8-sig") as stream:  # Without the mark, Excel garbles accents.
        writer = csv.writer(stream, delimiter="\t" if path.suffix.lower() == ".tsv" else ",")
        writer.writerow(names)
        writer.writerows(zip(*columns, strict=True))
    return len(frame)


def _cell(value: object) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    return guarded("" if value == 0 else str(value))


def checked_frame(cells: Mapping[str, pd.Categorical], places: pd.DataFrame) -> pd.DataFrame:
    """Makes a long frame from columns of text, given by their standard names.

    `places` is a long frame that says only where each row was read. An error names the first row that is at fault.
    """
    length = len(places)
    columns: dict[str, Any] = {name: places[name] for name in ("file", "place", "line", "column")}
    faults: list[tuple[int, str]] = []
    for name, read in _READERS.items():
        codes, texts = parts(cells[name] if name in cells else constant("", length))
        values = []
        causes = {}
        for code, text in enumerate(texts):
            try:
                values.append(read(name, text.strip()))
            except InputError as error:
                values.append("0")  # It is never used: either no row holds this text, or the error is raised.
                causes[code] = str(error)
        if causes and (at_fault := np.isin(codes, list(causes))).any():
            first = int(at_fault.argmax())
            faults.append((first, causes[int(codes[first])]))
        columns[name] = from_codes(codes, values)
    if faults:
        raise error_at(places, *min(faults, key=lambda fault: fault[0]))

    if (has_passages := where(columns["value"], _PASSAGES.match)).any():
        marking = set(distinct(columns["criterion"][has_passages]))
        columns["level"] = replaced(columns["level"], where(columns["criterion"], marking.__contains__), PASSAGES)
    is_blank = converted(columns["value"], lambda value: "" if value else "blank")
    columns["status"] = combined(_status, columns["status"], is_blank)
    columns["counted"] = combined(_counted, columns["counted"], columns["saw"], columns["reveal_policy"])
    for name in ("flagged", "counted", "discussed_round"):
        columns[name] = where(columns[name], _TRUTH.get)
    for name in ("turn", "repeat", "answer_words"):
        codes, texts = parts(columns[name])
        columns[name] = np.array(texts, dtype=np.int64)[codes]
    return long_frame(columns, length)


def _status(stated: str, is_blank: str) -> str:
    if stated in ("", RowStatus.ANSWERED):
        return RowStatus.MISSING.value if is_blank else RowStatus.ANSWERED.value
    return stated


def _counted(stated: str, saw: str, policy: str) -> str:
    return stated or ("false" if is_spoiled(saw, policy) else "true")


def _as_written(_: str, text: str) -> str:
    return text


def _lower_case(_: str, text: str) -> str:
    return text.casefold()


def _required(name: str, text: str) -> str:
    if not text:
        raise InputError(f"the {name} is blank.")
    return text


def _one_of(allowed: Collection[str], name: str, text: str) -> str:
    value = text.casefold().replace(" ", "_")
    if value and value not in allowed:
        raise InputError(f"the {name} {quoted(text)} is not {listed(allowed, 'or')}.")
    return value


def _whole(lowest: int, name: str, text: str) -> str:
    number = as_number(text or str(lowest))
    if not isinstance(number, int) or number < lowest:
        wanted = f"a whole number from {lowest}" if lowest else "a whole number"
        raise InputError(f"the {name} {quoted(text)} is not {wanted}.")
    return str(number)


def _policy(name: str, text: str) -> str:
    policy = text.casefold()
    if policy and policy not in tuple(RevealPolicy):
        raise InputError(f"the {name} {quoted(policy)} is not {listed(RevealPolicy, 'or')}.")
    return policy


def _epsilon(name: str, text: str) -> str:
    number = as_number(text)
    if text and (number is None or not 0 <= number <= 1):
        raise InputError(f"the {name} {quoted(text)} is not from 0 to 1.")
    return cell_text(number)


def _margin(name: str, text: str) -> str:
    number = as_number(text)
    if text and (number is None or number <= 0):
        raise InputError(f"the {name} {quoted(text)} is not a number above 0.")
    return cell_text(number)


def _groups(name: str, text: str) -> str:
    try:
        fields = json.loads(text or "{}")
    except (ValueError, RecursionError):
        fields = None
    if not isinstance(fields, dict) or not all(isinstance(value, str) for value in fields.values()):
        raise InputError(f'the {name} {quoted(text)} are not a JSON object of texts, such as {{"site": "north"}}.')
    return text


def _saw(name: str, text: str) -> str:
    return _one_of(("peers", "judge", "judge_peers", "none"), name, text).replace("_", " ").removeprefix("none")


# How each column's cells are checked and spelt. Of a row's faults, the one that comes first here is reported.
_READERS: dict[str, Callable[[str, str], str]] = {
    "item": _required,
    "rater": _required,
    "turn": partial(_whole, 0),
    "reveal_policy": _policy,
    "epsilon": _epsilon,
    "margin": _margin,
    "groups": _groups,
    "status": partial(_one_of, tuple(RowStatus)),
    "saw": _saw,
    "flagged": partial(_one_of, _TRUTH),
    "rater_kind": partial(_one_of, tuple(RaterKind)),
    "counted": partial(_one_of, _TRUTH),
    "repeat": partial(_whole, 1),
    "answer_words": partial(_whole, 0),
    "judge_split": partial(_one_of, (Split.TUNING, Split.TEST)),
    "discussed_round": partial(_one_of, _TRUTH),
    **dict.fromkeys(("level", "origin", "drawn"), _lower_case),
    **dict.fromkeys(("value", "criterion", "facet", "transcript", "note", "scale", "text_shape"), _as_written),
    **dict.fromkeys(("left", "right", "orders"), _as_written),
    **dict.fromkeys(("rubric_version", "excluded", "compared", "truth", "primary_criterion"), _as_written),
}

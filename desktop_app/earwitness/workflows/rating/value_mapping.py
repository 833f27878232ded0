"""Applying the user's scales, missing codes and judges to ratings from elsewhere, and saying what that changed."""

import unicodedata
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from typing import TypeVar

import numpy as np
import pandas as pd

from earwitness.domain.agreement.results import UNNAMED
from earwitness.domain.errors import InputError
from earwitness.domain.rating.columns import combinations, combined, converted, distinct, replaced, where
from earwitness.domain.rating.mapping import EVERY_CRITERION, NOT_RATED, Choices
from earwitness.domain.rating.rating import RaterKind
from earwitness.domain.rating.rating_row import FREE_TEXT, PASSAGES, RowStatus
from earwitness.domain.rating.spellings import TICKS, YES_OR_NO, spellings, strays
from earwitness.domain.rating.values import as_set, cell_text
from earwitness.domain.rating.written_scales import parse_scale, point_key
from earwitness.domain.studies.levels import Level
from earwitness.domain.words import listed, name_key, natural_order, plural, quoted

Setting = TypeVar("Setting")

_MOST_LISTED = 12
_RESPELT = ("rater", "value")


def one_spelling_each(frame: pd.DataFrame, same: Mapping[str, str] | None = None) -> pd.DataFrame:
    """Gives each rater and criterion its first spelling. `Ana` and `ana` are one rater, as they are in a project.

    `same` gives the usual spelling of some raters and values.
    """
    if same:
        frame = frame.assign(**{name: converted(frame[name], lambda own: same.get(own, own)) for name in _RESPELT})
    if not all(unicodedata.is_normalized("NFC", value) for value in distinct(frame["value"])):
        frame = frame.assign(value=converted(frame["value"], partial(unicodedata.normalize, "NFC")))
    for column in ("rater", "criterion"):
        first: dict[str, str] = {}
        spelling = {name: first.setdefault(name_key(name), name) for name in distinct(frame[column])}
        if len(first) < len(spelling):
            frame = frame.assign(**{column: combined(spelling.__getitem__, frame[column])})
    return frame


def values_written(frame: pd.DataFrame) -> dict[str, Counter[str]]:
    """Counts how often each value is written, by criterion. Blanks are not counted."""
    found: dict[str, Counter[str]] = {}
    numbers, pairs = combinations(frame["criterion"], frame["value"])
    for (criterion, value), count in zip(pairs, np.bincount(numbers).tolist(), strict=True):
        counts = found.setdefault(criterion, Counter())
        if value:
            counts[value] = count
    return found


def setting_for(name: str, by_criterion: Mapping[str, Setting]) -> Setting | None:
    """Returns what the user chose for one criterion, or else for all."""
    for criterion, value in by_criterion.items():
        if name_key(criterion) == name_key(name or UNNAMED):
            return value
    return by_criterion.get(EVERY_CRITERION)


def applied(frame: pd.DataFrame, choices: Choices) -> tuple[pd.DataFrame, list[str]]:
    """Writes the choices into a long frame, so that from here on every table is a standard one.

    Also returns sentences that say how the values were read. They name no rater and no item.
    """
    if choices.epsilon is not None and not 0 <= choices.epsilon <= 1:
        raise InputError("Epsilon must be from 0 to 1.")
    present = distinct(frame["criterion"])
    unnamed = present == [""]
    given_name = (
        choices.criteria[0] if unnamed and choices.criteria else ""
    )  # for the one criterion of a table that names none
    _check_criteria(choices, present, given_name)
    judges = _judges_named(choices, distinct(frame["rater"]))
    only = set(map(name_key, choices.criteria))
    wanted = [name for name in present if unnamed or not only or name_key(name) in only]
    if len(wanted) < len(present):
        frame = frame[where(frame["criterion"], wanted.__contains__)].reset_index(drop=True)

    is_text = where(frame["level"], lambda level: level in (FREE_TEXT, PASSAGES))
    written = frame[["criterion", "value"]]
    free = values_written(written[~is_text & ~where(frame["scale"], bool)])
    rules = {name: _Rule(name or given_name, choices, free.get(name, {})) for name in wanted}
    value = combined(lambda name, text: rules[name].value(text), frame["criterion"], frame["value"])
    is_emptied = where(frame["status"], lambda status: status == RowStatus.ANSWERED) & ~where(value, bool)
    status = replaced(frame["status"], is_emptied, RowStatus.MISSING)
    is_blank = where(frame["status"], lambda status: status == RowStatus.MISSING) & ~where(frame["value"], bool)
    is_blank &= ~is_text & ~where(frame["rubric_version"], bool)
    blanks = Counter[str]()
    for name, rule in rules.items():
        is_own = is_blank & where(frame["criterion"], name.__eq__)
        blanks[rule.blank] += int(is_own.sum())
        if rule.blank:
            value = replaced(value, is_own, rule.blank)
            status = replaced(status, is_own, RowStatus.ANSWERED)
    mapped = frame.assign(
        value=value,
        status=status,
        criterion=converted(frame["criterion"], lambda name: name or given_name),
        level=combined(lambda name, stated: rules[name].level(stated), frame["criterion"], frame["level"]),
        scale=combined(lambda name, stated: rules[name].scale or stated, frame["criterion"], frame["scale"]),
        rater_kind=replaced(frame["rater_kind"], where(frame["rater"], judges.__contains__), RaterKind.JUDGE),
    )

    sentences = list(_value_sentences(rules, values_written(written[~is_text])))
    for meaning, count in (+blanks).items():
        sentences.append(
            f"Blank cells were taken as {quoted(meaning) if meaning else 'not rated'} ({plural(count, 'cell')})."
        )
    return mapped, sentences


def _value_sentences(rules: Mapping[str, "_Rule"], written: Mapping[str, Counter[str]]) -> Iterator[str]:
    """Yields a sentence for each way in which values were changed. Criteria that were read alike share one."""
    criteria: dict[str, list[str]] = {}
    cells = Counter[str]()
    for name, counts in written.items():
        for change, count in rules[name].changes(counts):
            criteria.setdefault(change, []).append(rules[name].name or UNNAMED)
            cells[change] += count
    for change, names in criteria.items():
        sentence = f"{change} ({plural(cells[change], 'cell')})."
        if len(written) == 1:
            yield sentence[0].upper() + sentence[1:]
        elif len(names) == len(written):
            yield f"In every criterion, {sentence}"
        else:
            yield f"In {listed(map(quoted, names), limit=len(names))}, {sentence}"


def _check_criteria(choices: Choices, present: Sequence[str], given_name: str) -> None:
    """Raises `InputError` if the choices name a criterion that the table lacks."""
    known = {name_key(name or UNNAMED) for name in (*present, given_name)}
    for name in (*choices.levels, *choices.scales, *choices.missing, *choices.blanks, *choices.criteria):
        if name != EVERY_CRITERION and name_key(name) not in known:
            names = listed(each or UNNAMED for each in present)
            raise InputError(f"The table has no criterion {quoted(name)}. It has {names}.")


def _judges_named(choices: Choices, names: Sequence[str]) -> set[str]:
    """Returns the raters that the choices call judges, as the table spells them."""
    raters = {name_key(name): name for name in names}
    for name in choices.judges:
        if name_key(name) not in raters:
            raise InputError(f"The table has no rater {quoted(name)}. It has {listed(raters.values())}.")
    return {raters[name_key(name)] for name in choices.judges}


class _Rule:
    """What the choices do to the answers on one criterion."""

    def __init__(self, name: str, choices: Choices, cells: Mapping[str, int]) -> None:
        """`cells` counts the values that were written freely, with no scale of their own to go by."""
        written = setting_for(name, choices.scales)
        scale = parse_scale(written) if written else {}
        self.name = name
        self.scale = cell_text(scale) if scale else ""
        self._level = str(setting_for(name, choices.levels) or "")
        self._labels = {point_key(label): point for point, label in scale.items()}
        missing_codes = [*choices.missing.get(EVERY_CRITERION, ()), *(setting_for(name, choices.missing) or ())]
        self._missing = {point_key(code) for code in missing_codes}
        answers = [cell for cell in cells if point_key(cell) not in self._missing]
        self._spellings = spellings(answers, self._level, scale)
        self._spellings |= {label: label for label in choices.labels}
        is_settled = self._level or scale or any(as_set(value) is not None for value in self._spellings.values())
        if not is_settled and strays({cell: cells[cell] for cell in answers}):
            self._level = str(Level.NOMINAL)
        blank = setting_for(name, choices.blanks)
        given = {cell.casefold() for cell in answers}
        if blank is None and len(given) == 1 and given <= TICKS:  # There is no other way to have said no.
            blank = "0" if given == {"1"} else "no"
        self.blank = "" if blank in (None, NOT_RATED) else str(blank)

    def level(self, stated: str) -> str:
        """Returns the level of a row that states this one. Free text stays free text."""
        return self._level if self._level and stated not in (FREE_TEXT, PASSAGES) else stated

    def value(self, text: str) -> str:
        """Returns the value that a cell stands for, or "" for a missing code."""
        value = self._labels.get(point_key(text)) or self._spellings.get(text, text)
        return "" if point_key(text) in self._missing or point_key(value) in self._missing else value

    def changes(self, counts: Mapping[str, int]) -> Iterator[tuple[str, int]]:
        """Yields a clause for each way in which these cells are changed, with the number of cells."""
        missing = []
        split = []
        numbered = []
        renamed = {}
        for text in sorted(counts, key=natural_order):
            value = self.value(text)
            if not value:
                missing.append(text)
            elif as_set(value) is not None and as_set(text) is None:
                split.append(text)
            elif point_key(value) != point_key(text) and point_key(text) not in (*self._labels, *YES_OR_NO, *TICKS):
                numbered.append(text)  # Its words are not quoted, since they could be a participant's.
            elif point_key(value) != point_key(text):
                renamed[text] = f"{quoted(text)} as {value}"
        if missing:
            codes = listed(map(quoted, missing), "or", limit=_MOST_LISTED)
            yield f"{codes} was taken as missing", sum(counts[text] for text in missing)
        if split:
            clause = "answers were read as sets of labels, parted by commas, semicolons, bars or #"
            yield clause, sum(counts[text] for text in split)
        if numbered:
            yield "a number followed by words was read as that number", sum(counts[text] for text in numbered)
        if renamed:
            pairs = listed(renamed.values(), limit=_MOST_LISTED)
            yield f"labels were read as points of the scale: {pairs}", sum(counts[text] for text in renamed)

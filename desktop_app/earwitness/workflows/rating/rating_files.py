"""Ratings from files, through the user's mapping of columns, scales and missing codes."""

import os
import re
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TypeVar

from earwitness.domain.agreement.results import UNNAMED
from earwitness.domain.errors import InputError
from earwitness.domain.rating.mapping import EVERY_CRITERION, Choices, ColumnUse, TablesAre
from earwitness.domain.rating.rating import RaterKind
from earwitness.domain.rating.rating_row import FREE_TEXT, RatingRow, RowStatus
from earwitness.domain.rating.ratings_table import RatingsTable
from earwitness.domain.rating.values import as_number, as_set, cell_text
from earwitness.domain.rating.written_scales import parse_scale, point_key
from earwitness.domain.studies.levels import Level
from earwitness.domain.words import listed, name_key, plural, quoted
from earwitness.formats.ratings.reading import plan_reading
from earwitness.formats.ratings.tables import read_tables

Setting = TypeVar("Setting")

_YES_OR_NO = {"y": "yes", "yes": "yes", "true": "yes", "n": "no", "no": "no", "false": "no"}
_NUMBER_AND_LABEL = re.compile(r"([+-]?\d{1,3})(?:\s?[=:)(]|\.\s|\s[-–—]\s|[-–—](?=[^\W\d]))\s?[^\W\d].*")


@dataclass
class Mapped:
    """The outcome of one mapping. If it failed, the columns are still there to be corrected."""

    columns: dict[str, ColumnUse] = field(default_factory=dict)
    tables_are: TablesAre = TablesAre.PARTS
    rows: list[RatingRow] = field(default_factory=list)
    values: dict[str, Counter[str]] = field(default_factory=dict)  # as written, by criterion
    warnings: list[str] = field(default_factory=list)
    epsilon: float | None = None
    error: InputError | None = None

    @property
    def table(self) -> RatingsTable:
        """The ratings as a table. Raises `InputError` if they contradict each other."""
        return RatingsTable.from_rows(self.rows)

    @property
    def sentence(self) -> str:
        answered = [row for row in self.rows if row.status is RowStatus.ANSWERED]
        raters = dict.fromkeys(row.rater for row in answered)
        items = {row.key for row in answered}
        return f"{plural(len(answered), 'answer')} on {plural(len(items), 'item')}, by {listed(raters, limit=6)}."


class RatingFiles:
    """Files of ratings, which are read once and then mapped as often as the user changes their mind."""

    def __init__(self, paths: Sequence[Path], encoding: str = "") -> None:
        self._paths = paths
        self._read(encoding)
        self.label = listed(dict.fromkeys(table.file for table in self._tables), limit=3)
        self.title = paths[0].stem if len(paths) == 1 else "Imported ratings"
        self.names = [table.name for table in self._tables]

    def _read(self, encoding: str) -> None:
        warnings: list[str] = []
        self._tables = read_tables(self._paths, encoding, warnings)
        self._encoding = encoding
        self._warnings = warnings

    def refuse_to_replace(self, path: Path) -> None:
        """Raises `InputError` if the path is one of these files, since a workbook can be a report as well."""
        if os.path.exists(path) and any(path.samefile(each) for each in self._paths):  # noqa: PTH110
            raise InputError("the ratings were read from this file, so it is not replaced.", file=path.name)

    def examples(self, column: str) -> list[str]:
        """Returns the first few different cells of a column."""
        cells: list[str] = []
        for table in self._tables:
            cells += table.cells.get(column, [])[:30]
        return list(dict.fromkeys(cells))[:5]

    def attempt(self, choices: Choices, criteria: Collection[str] = (), forgiving: bool = False) -> Mapped:
        """Maps the files by these choices. An error is kept in the result, and not raised.

        `forgiving` passes over settings for criteria that an earlier mapping had and this one has not.
        """
        mapped = Mapped(epsilon=choices.epsilon)
        try:
            if choices.encoding != self._encoding:
                self._read(choices.encoding)
            reading = plan_reading(self._tables, choices, criteria)
            mapped.columns = reading.layout.columns
            mapped.tables_are = reading.layout.tables_are
            rows = one_spelling_each(reading.rows())
            mapped.warnings = [*self._warnings, *reading.warnings]
            for row in rows:
                counts = mapped.values.setdefault(row.criterion or UNNAMED, Counter())
                if row.value:
                    counts[row.value] += 1
            if forgiving:
                choices = replace(
                    choices,
                    levels=_only_for(mapped.values, choices.levels),
                    scales=_only_for(mapped.values, choices.scales),
                    missing=_only_for(mapped.values, choices.missing),
                )
            mapped.rows = applied(rows, choices)
        except InputError as error:
            mapped.error = error
        return mapped

    def mapped(self, choices: Choices, criteria: Collection[str] = ()) -> Mapped:
        """Maps the files by these choices, or raises `InputError`."""
        mapped = self.attempt(choices, criteria)
        if mapped.error:
            raise mapped.error
        return mapped


def _only_for(criteria: Collection[str], settings: Mapping[str, Setting]) -> dict[str, Setting]:
    return {name: setting for name, setting in settings.items() if name in criteria}


def unmatched(rows: Sequence[RatingRow]) -> tuple[RatingRow, ...]:
    """Returns one row for each key that only one rater has. A slip of the keyboard looks like this."""
    first: dict[str, RatingRow] = {}
    shared = set()
    for row in rows:
        if first.setdefault(row.key, row).rater != row.rater:
            shared.add(row.key)
    if all(row.rater == rows[0].rater for row in rows):
        return ()
    return tuple(row for key, row in first.items() if key not in shared and row.rater_kind != RaterKind.JUDGE)


def unmatched_warning(alone: Sequence[RatingRow]) -> list[str]:
    """Returns a warning that lists the unmatched rows, if there are any."""
    if not alone:
        return []
    places = []
    for row in alone:
        place, _, _ = row.place.partition(", column")
        places.append(f"{row.key} ({row.file}, {place})")
    return [f"No other rater has {plural(len(alone), 'key')}: {listed(places, limit=20)}."]


def one_spelling_each(rows: Sequence[RatingRow]) -> Sequence[RatingRow]:
    """Gives each rater and criterion its first spelling. `Ana` and `ana` are one rater, as they are in a project."""
    for column in ("rater", "criterion"):
        first: dict[str, str] = {}
        names = dict.fromkeys(getattr(row, column) for row in rows)
        spelling = {name: first.setdefault(name_key(name), name) for name in names}
        if len(first) < len(spelling):
            rows = [row._replace(**{column: spelling[getattr(row, column)]}) for row in rows]  # type: ignore[arg-type]
    return rows


def applied(rows: Sequence[RatingRow], choices: Choices) -> list[RatingRow]:
    """Writes the choices into the rows, so that from here on every table is a standard one."""
    if choices.epsilon is not None and not 0 <= choices.epsilon <= 1:
        raise InputError("Epsilon must be from 0 to 1.")
    present = list(dict.fromkeys(row.criterion for row in rows))
    unnamed = present == [""]
    given_name = choices.criterion if unnamed else ""  # for the one criterion of a table that names none
    _check_criteria(choices, present, given_name)
    judges = _judges_named(choices, rows)
    wanted = [name for name in present if unnamed or name_key(choices.criterion) in ("", name_key(name))]
    cells: dict[str, set[str]] = {name: set() for name in present}
    for row in rows:
        if row.value and not row.scale and row.level != FREE_TEXT:
            cells[row.criterion].add(row.value)
    rules = {name: _Rule(name or given_name, choices, cells[name]) for name in wanted}
    return [rules[row.criterion].on(row, row.rater in judges) for row in rows if row.criterion in rules]


def _check_criteria(choices: Choices, present: Sequence[str], given_name: str) -> None:
    """Raises `InputError` if the choices name a criterion that the table lacks."""
    known = {name_key(name or UNNAMED) for name in (*present, given_name)}
    for name in (*choices.levels, *choices.scales, *choices.missing, choices.criterion or EVERY_CRITERION):
        if name != EVERY_CRITERION and name_key(name) not in known:
            names = listed(each or UNNAMED for each in present)
            raise InputError(f"The table has no criterion {quoted(name)}. It has {names}.")


def _judges_named(choices: Choices, rows: Sequence[RatingRow]) -> set[str]:
    """Returns the raters that the choices call judges, as the table spells them."""
    raters = {name_key(name): name for name in dict.fromkeys(row.rater for row in rows)}
    for name in choices.judges:
        if name_key(name) not in raters:
            raise InputError(f"The table has no rater {quoted(name)}. It has {listed(raters.values())}.")
    return {raters[name_key(name)] for name in choices.judges}


class _Rule:
    """What the choices do to the rows of one criterion."""

    def __init__(self, name: str, choices: Choices, cells: Collection[str]) -> None:
        """`cells` are the values that were written freely, with no scale of their own to go by."""

        def setting(by_criterion: Mapping[str, Setting]) -> Setting | None:
            for criterion, value in by_criterion.items():
                if name_key(criterion) == name_key(name or UNNAMED):
                    return value
            return by_criterion.get(EVERY_CRITERION)

        written = setting(choices.scales)
        scale = parse_scale(written) if written else {}
        self._name = name
        self._level = setting(choices.levels) or ""
        self._scale = cell_text(scale) if scale else ""
        self._labels = {point_key(label): point for point, label in scale.items()}
        missing_codes = [*choices.missing.get(EVERY_CRITERION, ()), *(setting(choices.missing) or ())]
        self._missing = {point_key(code) for code in missing_codes}
        answers = [cell for cell in cells if point_key(cell) not in self._missing]
        self._spellings = _spellings(answers, self._level, scale)
        self._values: dict[str, str] = {}

    def on(self, row: RatingRow, is_judge: bool) -> RatingRow:
        if row.value not in self._values:
            self._values[row.value] = self._value(row.value)
        value = self._values[row.value]
        if value == row.value and self._name == row.criterion and not (self._level or self._scale or is_judge):
            return row
        level = self._level if self._level and row.level != FREE_TEXT else row.level
        return row._replace(
            value=value,
            status=RowStatus.MISSING if row.status is RowStatus.ANSWERED and not value else row.status,
            criterion=self._name,
            level=level,
            scale=self._scale or row.scale,
            rater_kind=RaterKind.JUDGE.value if is_judge else row.rater_kind,
        )

    def _value(self, text: str) -> str:
        value = self._labels.get(point_key(text)) or self._spellings.get(text, text)
        return "" if point_key(text) in self._missing or point_key(value) in self._missing else value


def _spellings(cells: Sequence[str], level: str, scale: Collection[str]) -> dict[str, str]:
    """Returns what a criterion's values stand for, where they are all written in one of a few customary ways."""
    lists = {cell: _listed_in(cell) for cell in cells}
    several = [parts for cell, parts in lists.items() if len(parts) > 1 and as_number(cell) is None]
    alone = {point_key(cell) for cell in (*cells, *scale)}
    are_lists = bool(several) and all(point_key(part) in alone for part in several[0]) and not level
    if level in (Level.JACCARD, Level.MASI) or are_lists:  # `cost, trust`
        return {cell: cell_text(parts) for cell, parts in lists.items() if as_set(cell) is None}
    if not scale and all(cell.casefold() in _YES_OR_NO for cell in cells):
        return {cell: _YES_OR_NO[cell.casefold()] for cell in cells}
    numbered = {}
    for cell in cells:
        if match := _NUMBER_AND_LABEL.fullmatch(cell):  # `3 - Mostly`
            numbered[cell] = match[1]
    labels = {re.sub(r"\W", "", cell.casefold()) for cell in numbered}
    return numbered if len(labels) == len(set(numbered.values())) else {}


def _listed_in(cell: str) -> list[str]:
    return [part.strip() for part in re.split("[,;|]", cell) if part.strip()]

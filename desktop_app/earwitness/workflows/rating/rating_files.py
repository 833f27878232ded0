"""Ratings from files, through the user's mapping of columns, scales and missing codes."""

import os
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd

from earwitness.domain.agreement.results import UNNAMED
from earwitness.domain.doubt import Doubt
from earwitness.domain.errors import InputError
from earwitness.domain.rating.columns import combinations, constant, distinct, first_of_each, parts, texts_of, where
from earwitness.domain.rating.long_frame import keys_of, long_frame, rows_of_frame
from earwitness.domain.rating.mapping import (
    CHECK_THE_MAPPING,
    EVERY_CRITERION,
    Account,
    Choices,
    ColumnUse,
    Pointers,
    RowAccount,
    RowsAre,
    TablesAre,
    Unmatched,
    Use,
)
from earwitness.domain.rating.rating import RaterKind
from earwitness.domain.rating.rating_row import RatingRow, RowStatus
from earwitness.domain.rating.ratings_table import RatingsTable
from earwitness.domain.words import listed, natural_order, plural, quoted
from earwitness.formats.ratings import layout_doubts, reshaping, row_account, votes
from earwitness.formats.ratings.file_table import FileTable
from earwitness.formats.ratings.other_tools import SPANS_ARE_NO_RATINGS
from earwitness.formats.ratings.reading import plan_reading
from earwitness.formats.ratings.standard import checked_frame
from earwitness.formats.ratings.tables import read_tables
from earwitness.formats.sheets import first_named, header_key
from earwitness.workflows.rating import answer_doubts
from earwitness.workflows.rating.value_mapping import Setting, applied, one_spelling_each, values_written

_MOST_SLIPS = 0.6  # of the items. Where more have one rater, the study was planned so.
_ROWS_SHOWN = 40
_SPEAKERS = ("speaker", "interlocutor", "role")


@dataclass(eq=False)
class Mapped:
    """The outcome of one mapping. If it failed, the columns are still there to be corrected."""

    columns: dict[str, ColumnUse] = field(default_factory=dict)
    tables_are: TablesAre = TablesAre.PARTS
    frame: pd.DataFrame = field(default_factory=lambda: long_frame({}, 0))
    values: dict[str, Counter[str]] = field(default_factory=dict)  # as written, by criterion
    mapping: tuple[str, ...] = ()  # sentences on how the values were read
    warnings: list[str] = field(default_factory=list)
    epsilon: float | None = None
    error: InputError | None = None
    rows_are: RowsAre = RowsAre.ITEMS
    doubts: tuple[Doubt, ...] = ()
    pointers: Pointers = field(default_factory=Pointers)
    choices: Choices = field(default_factory=Choices)
    rows_read: RowAccount = field(default_factory=RowAccount)

    @cached_property
    def table(self) -> RatingsTable:
        """The ratings as a table. Raises `InputError` if they contradict each other."""
        return RatingsTable.from_frame(self.frame, mapping=self.mapping)

    @cached_property
    def rows(self) -> list[RatingRow]:
        """The ratings one by one, as they are stored in a project."""
        return rows_of_frame(self.frame)

    @cached_property
    def unmatched(self) -> tuple[RatingRow, ...]:
        """One row for each key that only one rater has. A slip of the keyboard looks like this."""
        frame = self.frame
        if len(distinct(frame["rater"])) < 2 or where(frame["left"], bool).any():  # A pair often has one vote.
            return ()
        key, keys = parts(keys_of(frame))
        rater, _ = parts(frame["rater"])
        first = first_of_each(key, len(keys))
        is_shared = np.bincount(key, rater != rater[first][key], len(keys)) > 0
        is_judge = where(frame["rater_kind"], lambda kind: kind == RaterKind.JUDGE)
        return tuple(rows_of_frame(frame.iloc[first[~is_shared & ~is_judge[first]]]))

    @property
    def lone_names(self) -> list[Unmatched]:
        """Each interview that only one rater has, and each such key in any other, with what it could be linked to."""
        items_in_all = len(distinct(keys_of(self.frame)))
        if not self.unmatched or _MOST_SLIPS * items_in_all < len(self.unmatched) < items_in_all > 50:
            return []
        items = [(name, name) for name in sorted(distinct(self.frame["item"]), key=natural_order)]
        alone = {row.key for row in self.unmatched}
        _, pairs = combinations(self.frame["transcript"], keys_of(self.frame))
        shared = {interview for interview, key in pairs if key not in alone}
        names = sorted(filter(None, distinct(self.frame["transcript"])), key=lambda name: (name not in shared, name))
        interviews = [(name, name) for name in names]
        found = {}
        for row in self.unmatched:
            name, options = (row.transcript, interviews)
            if not row.transcript or row.transcript in shared:
                name, options = (row.item, items)
            found[name] = Unmatched(name, f"Only one rater has it: {row.rater}", options)
        return list(found.values())

    @property
    def account(self) -> Account:
        """What a report on these ratings must say of how they were read."""
        return Account(self.mapping, tuple(doubt.reason.partition(". ")[0].rstrip(".") + "." for doubt in self.doubts))

    @property
    def groups(self) -> list[str]:
        """The columns that the user made groups of."""
        return [name for name, use in self.columns.items() if use.use is Use.GROUP]

    @property
    def sentence(self) -> str:
        answered = self.frame[where(self.frame["status"], lambda status: status == RowStatus.ANSWERED)]
        raters = listed(distinct(answered["rater"]), limit=6)
        items = len(distinct(keys_of(answered)))
        return f"{plural(len(answered), 'answer')} on {plural(items, 'item')}, by {raters}."


def votes_among(cells: Mapping[str, pd.Categorical]) -> tuple[Mapping[str, pd.Categorical], list[Doubt]]:
    """Returns columns from no file under the long format's names if they are votes, with any doubts about that."""
    length = len(next(iter(cells.values()), ()))
    found = votes.made_standard(
        [FileTable("", "judge", cells, constant("row ", length), np.arange(1, length + 1))], Choices(), ()
    )
    return (found.tables[0].columns, found.doubts) if found else (cells, [])


def table_of_columns(cells: Mapping[str, pd.Categorical], choices: Choices) -> RatingsTable:
    """Makes a table from columns of text that have the long format's names, and are from no file."""
    length = len(cells["item"])
    places = long_frame({"place": "row ", "line": np.arange(1, length + 1)}, length)
    frame, mapping = applied(one_spelling_each(checked_frame(cells, places)), choices)
    return RatingsTable.from_frame(frame, mapping=mapping)


class RatingFiles:
    """Files of ratings, which are read once and then mapped as often as the user changes their mind."""

    def __init__(self, paths: Sequence[Path], encoding: str = "", header: int | None = None) -> None:
        self.paths = paths
        self._read(encoding, header)
        self.label = listed(dict.fromkeys(table.file for table in self._tables), limit=3)
        self.title = paths[0].stem if len(paths) == 1 else "Imported ratings"
        self.names = [table.name for table in self._tables]

    def _read(self, encoding: str, header: int | None) -> None:
        warnings: list[str] = []
        self._as_written = read_tables(self.paths, encoding, header, warnings)
        self._reshaped = reshaping.reshaped(self._as_written, ())
        self._tables = self._reshaped
        self._read_as = (encoding, header)
        self._warnings = warnings

    def _with_columns(self, chosen: Collection[str]) -> list[FileTable]:
        """Returns the tables in a shape that has these columns."""
        present = {header_key(name) for table in self._reshaped for name in table.header}
        gone = [name for name in chosen if header_key(name) not in present]
        return reshaping.reshaped(self._as_written, gone) if gone else self._reshaped

    def _with_known_links(
        self, choices: Choices, criteria: Collection[str], as_votes: votes.Converted | None
    ) -> Choices:
        """Returns the choices without links from names and keys that the tables, so read, do not have."""
        if not choices.links and not choices.turns:
            return choices
        reading = plan_reading(self._tables, as_votes.left_of(choices) if as_votes else choices, criteria)
        keys = set(distinct(keys_of(reading.frame())))
        links = {name: other for name, other in choices.links.items() if name in reading.linked}
        return replace(choices, links=links, turns={key: turn for key, turn in choices.turns.items() if key in keys})

    def refuse_to_replace(self, path: Path) -> None:
        """Raises `InputError` if the path is one of these files, since a workbook can be a report as well."""
        if os.path.exists(path) and any(path.samefile(each) for each in self.paths):  # noqa: PTH110
            raise InputError("the ratings were read from this file, so it is not replaced.", file=path.name)

    @property
    def name_speakers(self) -> bool:
        """Whether every table has a column that says who spoke."""
        return all(first_named(table.header, _SPEAKERS) for table in self._tables)

    def first_rows(self, sheet: int) -> tuple[Sequence[str], list[tuple[str, ...]]]:
        """Returns the header and the first rows of one of the sheets or files."""
        table = self._tables[sheet]
        columns = [texts_of(table.column(name)[:_ROWS_SHOWN]) for name in table.header]
        return table.header, list(zip(*columns, strict=True))

    def unmapped(self) -> Mapped:
        """Returns what stands for a mapping until one has been attempted."""
        return Mapped()

    def attempt(
        self, choices: Choices, criteria: Collection[str] = (), forgiving: bool = False, as_pairs: bool = True
    ) -> Mapped:
        """Maps the files by these choices. An error is kept in the result, and not raised.

        `forgiving` passes over settings for criteria and keys that an earlier mapping had and this one has not.
        Without `as_pairs`, votes are plain answers, as a study that has no pairs needs them.
        """
        mapped = Mapped(columns=dict(choices.columns), epsilon=choices.epsilon, choices=choices)
        try:
            if (choices.encoding, choices.header) != self._read_as:
                self._read(choices.encoding, choices.header)
            as_votes = votes.made_standard(self._as_written, choices, criteria) if as_pairs else None
            self._tables = as_votes.tables if as_votes else self._with_columns(choices.columns)
            if forgiving:
                choices = self._with_known_links(choices, criteria, as_votes)
                mapped.choices = choices
            if as_votes:
                choices = as_votes.left_of(choices)
            reading = plan_reading(self._tables, choices, criteria)
            mapped.columns = reading.layout.columns
            if reading.layout.exchange:
                mapped.columns[reading.layout.exchange] = ColumnUse(Use.EXCHANGE)
            mapped.tables_are = reading.layout.tables_are
            mapped.rows_are = reading.layout.rows_are
            mapped.doubts = tuple(layout_doubts.doubts(reading.layout, choices))
            if as_votes:
                mapped.doubts += tuple(as_votes.doubts)
            elif as_pairs:
                mapped.doubts = (*votes.unread(self._as_written, choices, mapped.columns), *mapped.doubts)
            frame = one_spelling_each(reading.frame(), choices.same)
            _check_links(choices, reading.linked, frame)
            mapped.pointers = reading.pointers
            mapped.rows_read = row_account.account_of(self._tables, reading.layout, frame, reading.left_out)
            if lost := mapped.rows_read.unexplained:
                reason = f"Some rows gave no answer, for no known reason. There are {lost:,}."
                mapped.doubts += (Doubt(self.label, "", reason),)
            mapped.warnings = [*self._warnings, *reading.warnings]
            if as_votes:
                mapped.warnings += [f"{note} {CHECK_THE_MAPPING}" for note in dict.fromkeys(as_votes.notes)]
            elif not as_pairs:
                mapped.warnings += votes.taken_as_plain(self._as_written)
            mapped.values = {name or UNNAMED: counts for name, counts in values_written(frame).items()}
            if forgiving:
                choices = replace(
                    choices,
                    levels=_only_for(mapped.values, choices.levels),
                    scales=_only_for(mapped.values, choices.scales),
                    missing=_only_for(mapped.values, choices.missing),
                    blanks=_only_for(mapped.values, choices.blanks),
                )
            mapped.frame, sentences = applied(frame, choices)
            if count := len(choices.links) + len(choices.turns):
                sentences.append(
                    f"{plural(count, 'name or key', 'names or keys')} in the table had a link made by hand."
                )
            mapped.mapping = tuple(filter(None, [reading.key_sentence, *sentences]))
            mapped.doubts += tuple(
                answer_doubts.doubts(frame, mapped.frame, reading.layout, choices, needs_overlap=not criteria)
            )
        except InputError as error:
            mapped.error = error
            if SPANS_ARE_NO_RATINGS in self._warnings:  # They may be all that it has.
                mapped.error = InputError(f"{error.cause} {SPANS_ARE_NO_RATINGS}", file=error.file, place=error.place)
        # Those that offer a choice come first, since one answer may end the others.
        mapped.doubts = tuple(sorted(mapped.doubts, key=lambda doubt: len(doubt.rivals) < 2))
        return mapped

    def mapped(
        self, choices: Choices, criteria: Collection[str] = (), forgiving: bool = False, as_pairs: bool = True
    ) -> Mapped:
        """Maps the files by these choices, or raises `InputError`."""
        mapped = self.attempt(choices, criteria, forgiving, as_pairs)
        if mapped.error:
            raise mapped.error
        return mapped


def _check_links(choices: Choices, linked: Collection[str], frame: pd.DataFrame) -> None:
    """Raises `InputError` for a link from a name or a key that the table lacks."""
    if unknown := [name for name in choices.links if name not in linked]:
        raise InputError(f"The table has no interview or item {listed(map(quoted, unknown), 'or')} to link.")
    if unknown := sorted(choices.turns.keys() - set(distinct(keys_of(frame)) if choices.turns else ())):
        raise InputError(f"The table has no key {listed(map(quoted, unknown), 'or')} to give a turn.")


def _only_for(criteria: Collection[str], settings: Mapping[str, Setting]) -> dict[str, Setting]:
    return {name: setting for name, setting in settings.items() if name in (*criteria, EVERY_CRITERION)}


def unmatched_warning(alone: Sequence[RatingRow]) -> list[str]:
    """Returns a warning that lists the unmatched rows, if there are any."""
    if not alone:
        return []
    places = []
    for row in alone:
        place, _, _ = row.place.partition(", column")
        places.append(f"{row.key} ({row.file}, {place})")
    return [f"No other rater has {plural(len(alone), 'key')}: {listed(places, limit=20)}."]

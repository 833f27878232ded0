"""How the columns of someone's spreadsheet become ratings."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from enum import StrEnum
from pathlib import Path
from typing import Any, NamedTuple

from earwitness.domain.studies.levels import Level
from earwitness.domain.words import plural

EVERY_CRITERION = "*"
NOT_RATED = "missing"  # as what a blank means
CHECK_THE_MAPPING = "Correct the mapping if that is wrong."  # ends the note on how a table was read


class Use(StrEnum):
    """What a column holds."""

    KEY = "key"  # names the item, alone or with a second key
    INTERVIEW = "interview"
    TURN = "turn"
    EXCHANGE = "exchange"  # a key that counts an interview's questions
    RATER = "rater"
    CRITERION = "criterion"
    ANSWERS = "answers"
    NOTE = "note"
    QUOTE = "quote"  # the words that were rated
    GROUP = "group"  # that the items can be compared by
    LEFT = "left"  # names the system on that side of a pair
    RIGHT = "right"
    IGNORE = "ignore"


class ColumnUse(NamedTuple):
    """What a column holds and, if that is answers, whose they are and to what."""

    use: Use
    # For answers. Where blank, they come from the rater and criterion columns, or from the sheet or file.
    # Where each row is a rater, `rater` holds the item instead.
    rater: str = ""
    criterion: str = ""
    part: str = ""  # where a row holds several items, which of them these answers are about


class RowsAre(StrEnum):
    """What each row of a table is."""

    ITEMS = "items"  # an item, or one rater's answers to it
    RATERS = "raters"
    COUNTS = "counts"  # an item, with how many raters gave each answer


class TablesAre(StrEnum):
    """What it means that there are several sheets or files."""

    RATERS = "raters"
    CRITERIA = "criteria"
    PARTS = "parts"


@dataclass(frozen=True)
class Choices:
    """What the user says about a table. Anything left unsaid is read from the table, or inferred."""

    columns: Mapping[str, ColumnUse] = field(default_factory=dict)  # by header
    tables_are: TablesAre | None = None
    levels: Mapping[str, Level] = field(default_factory=dict)  # by criterion, or EVERY_CRITERION
    scales: Mapping[str, str] = field(default_factory=dict)
    missing: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    criteria: tuple[str, ...] = ()  # only these
    judges: tuple[str, ...] = ()
    epsilon: float | None = None
    encoding: str = ""
    rows: RowsAre | None = None
    header: int | None = None  # the row that names the columns, or 0 if none does
    blanks: Mapping[str, str] = field(default_factory=dict)  # what a blank means, by criterion or EVERY_CRITERION
    labels: tuple[str, ...] = ()  # values that are answers, though they look like none
    same: Mapping[str, str] = field(default_factory=dict)  # a rater or a label, and its usual spelling
    links: Mapping[str, str] = field(default_factory=dict)  # an interview or an item in the table, and its right name
    turns: Mapping[str, int] = field(default_factory=dict)  # a key, and the turn that it means

    def overlaid(self, new: "Choices") -> "Choices":
        """Returns these choices with `new` laid over them. What `new` leaves unsaid stays as it was."""
        changes: dict[str, Any] = {}
        for each in fields(self):
            value = getattr(new, each.name)
            if isinstance(value, Mapping):
                changes[each.name] = {**getattr(self, each.name), **value}
            elif value not in (None, (), ""):
                changes[each.name] = value
        # A key that is named anew is the whole key, and each of these other uses has one column.
        replaced = {each.use for each in new.columns.values()} - {Use.ANSWERS, Use.IGNORE, Use.GROUP}
        changes["columns"] = {name: each for name, each in self.columns.items() if each.use not in replaced}
        changes["columns"] |= new.columns
        return replace(self, **changes)


class TableMapping(NamedTuple):
    """What a study was made from."""

    paths: tuple[Path, ...]
    choices: Choices
    datasets: tuple[str, ...]  # that it was matched to; empty for all


@dataclass(frozen=True)
class Pointers:
    """What says where in its interview an item is, by key."""

    quotes: dict[str, str] = field(default_factory=dict)  # the words rated
    exchanges: dict[str, int] = field(default_factory=dict)
    turns: Mapping[str, int] = field(default_factory=dict)  # as the user chose


class Unmatched(NamedTuple):
    """A name or a key that met nothing, with each other name or turn that it could be linked to, and its text."""

    name: str
    why: str
    options: Sequence[tuple[str, str | int]] = ()


def together(first: Sequence[Unmatched], second: Sequence[Unmatched]) -> list[Unmatched]:
    """Returns two lists as one. A name that is in both can be linked to the other names of either."""
    found = {each.name: each for each in first}
    joined: dict[tuple[int, int], list[tuple[str, str | int]]] = {}  # Many names share the same two long lists.
    for name, why, options in second:
        known = found.setdefault(name, Unmatched(name, why, options))
        if known.options is not options:
            pair = (id(known.options), id(options))
            if pair not in joined:
                joined[pair] = list(dict.fromkeys([*known.options, *options]))
            found[name] = Unmatched(name, f"{known.why}. {why}", joined[pair])
    return list(found.values())


class RowAccount(NamedTuple):
    """What became of the rows of some tables."""

    answered: int = 0
    dropped: Mapping[str, int] = {}  # by reason
    unexplained: int = 0
    unused_cells: int = 0  # that are filled, in columns that were not used

    def __str__(self) -> str:
        dropped = sum(self.dropped.values())
        sentence = f"{plural(self.answered + dropped + self.unexplained, 'row')}: {self.answered:,} with answers"
        if dropped:
            reasons = "; ".join(f"{reason}: {count:,}" for reason, count in self.dropped.items())
            sentence += f", {dropped:,} left out ({reasons})"
        if self.unexplained:
            sentence += f", {self.unexplained:,} unexplained"
        unused = f" Columns that were not used hold {plural(self.unused_cells, 'cell')}." if self.unused_cells else ""
        return f"{sentence}.{unused}"

    def as_json(self) -> dict[str, Any]:
        """Returns it as commands print it."""
        return {"kept": self.answered, "dropped": dict(self.dropped), "unexplained": self.unexplained}


class Account(NamedTuple):
    """What a study keeps of how a table was read. It holds no rater's name, no key and no free text."""

    mapping: tuple[str, ...] = ()
    doubts: tuple[str, ...] = ()


NO_ACCOUNT = Account()

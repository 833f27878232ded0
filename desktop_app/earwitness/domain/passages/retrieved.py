"""Raters' passages gathered into quotations, so that the same words are read once however many people marked them."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from earwitness.domain.studies.blind_view import BlindView

ALL_CODES = ""


class Code(NamedTuple):
    """A code, an open proposal, or one answer to an ordinary criterion."""

    value: str
    label: str
    definition: str = ""
    parent: str = ""


class Source(NamedTuple):
    """An item, and as much of where it came from as the viewer may know."""

    item: str
    number: int  # from 1, in the order in which quotations are listed
    view: BlindView
    dataset: str = ""
    transcript: str = ""
    interview: str = ""  # the transcript, with its dataset where two have that name
    first_turn: int = 0  # in the transcript; 0 if the item's turns cannot be counted there
    groups: tuple[tuple[str, str], ...] = ()  # each field, with the interview's value

    def turn_number(self, turn: int) -> int:
        """Returns the number in the transcript of one of the item's turns or, if that is unknown, in the item."""
        return self.first_turn + turn - 1 if self.first_turn else turn

    def place(self, turn: int) -> str:
        """Says where a turn is or, for turn 0, the whole item."""
        name = f"Item {self.number}"
        if self.transcript:
            name = f"{self.dataset}, {self.transcript}" if self.dataset else self.transcript
        count = len(self.view.turns)
        if not self.first_turn:
            return f"{name}, turn {turn} of the item" if turn else name
        if turn or count < 2:
            return f"{name}, turn {self.turn_number(max(turn, 1))}"
        return f"{name}, turns {self.first_turn} to {self.turn_number(count)}"


class Mark(NamedTuple):
    """One rater's passage. An answer to an ordinary criterion is a passage over all that was rated."""

    source: int  # the number of its source
    turn: int  # from 1 in the item; 0 is the whole item
    facet: str
    start: int
    end: int
    code: str
    rater: str
    memo: str = ""


class Quotation(NamedTuple):
    """A stretch of text, with the passages that make it up."""

    source: int
    turn: int
    facet: str
    start: int
    end: int
    marks: tuple[Mark, ...]

    @property
    def key(self) -> tuple[int, int, str, int, int]:
        """Where it is, which is also the order of reading."""
        return self.source, self.turn, self.facet, self.start, self.end

    @property
    def memos(self) -> list[str]:
        """Each memo, after the name of its writer."""
        return list(dict.fromkeys(f"{mark.rater}: {mark.memo}" for mark in self.marks if mark.memo))

    def raters(self, code: str = ALL_CODES) -> str:
        """Names those who gave it a code, and says who marked only a part of it."""
        is_whole: dict[str, bool] = {}
        for mark in self.marks:
            if code in (ALL_CODES, mark.code):
                covers = (mark.start, mark.end) == (self.start, self.end)
                is_whole[mark.rater] = covers or is_whole.get(mark.rater, False)
        whole = ", ".join(name for name in sorted(is_whole) if is_whole[name])
        partly = ", ".join(name for name in sorted(is_whole) if not is_whole[name])
        if not partly:
            return whole
        return f"{whole}; in part: {partly}" if whole else f"In part: {partly}"


def gathered(marks: Iterable[Mark]) -> list[Quotation]:
    """Makes one quotation of each run of passages that overlap, in reading order."""
    found = []
    run: list[Mark] = []
    end = 0
    for mark in sorted(marks):
        if run and (not _is_beside(run[0], mark) or (mark.start >= end and mark.start != run[0].start)):
            found.append(_quotation(run, end))
            run = []
        end = max(end, mark.end) if run else mark.end
        run.append(mark)
    if run:
        found.append(_quotation(run, end))
    return found


def _is_beside(first: Mark, second: Mark) -> bool:
    return first.source == second.source and first.turn == second.turn and first.facet == second.facet


def _quotation(run: Sequence[Mark], end: int) -> Quotation:
    first = run[0]
    return Quotation(first.source, first.turn, first.facet, first.start, end, tuple(run))


@dataclass(frozen=True)
class ByCode:
    """Some passages as quotations, under each code."""

    own: Mapping[str, Sequence[Quotation]]
    with_children: Mapping[str, Sequence[Quotation]]  # `ALL_CODES` is among these.

    @classmethod
    def of(cls, codes: Sequence[Code], marks: Iterable[Mark]) -> "ByCode":
        """Gathers passages by code. Among all codes, those of two families are one quotation only on the same words."""
        given = defaultdict(list)
        for mark in marks:
            given[mark.code].append(mark)
        below: dict[str, list[Mark]] = defaultdict(list)
        for code in codes:
            below[code.parent] += given[code.value]
        own = {code.value: gathered(given[code.value]) for code in codes}
        with_children = dict(own)
        everything: dict[tuple[int, int, str, int, int], Quotation] = {}
        for code in codes:
            if below[code.value]:
                with_children[code.value] = gathered([*given[code.value], *below[code.value]])
            for quotation in () if code.parent else with_children[code.value]:
                same = everything.get(quotation.key)
                everything[quotation.key] = same._replace(marks=same.marks + quotation.marks) if same else quotation
        with_children[ALL_CODES] = [everything[key] for key in sorted(everything)]
        return cls(own, with_children)


class Column(NamedTuple):
    """One interview or one group, in a table of codes."""

    name: str
    interviews: int  # that were coded
    sources: tuple[int, ...]
    counts: Mapping[str, int]  # of quotations, by code. A parent's include its children's.


def columns(found: ByCode, sources: Iterable[Source], field: str = "") -> list[Column]:
    """Counts each code's quotations by interview or, with a field, by its groups."""
    members = defaultdict(list)
    name_of = {}
    for source in sources:
        name_of[source.number] = dict(source.groups).get(field, "") if field else source.interview
        members[name_of[source.number]].append(source)
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for code, quotations in found.with_children.items():
        for name, count in Counter(name_of[each.source] for each in quotations).items():
            counts[name][code] = count
    made = []
    for name, own in members.items():
        interviews = {source.interview or source.item for source in own}
        made.append(Column(name, len(interviews), tuple(source.number for source in own), counts[name]))
    return made

"""One row of the long format, in which ratings are exported and imported."""

import re
from enum import StrEnum
from typing import NamedTuple

from earwitness.domain.rating.blind_answers import is_spoiled
from earwitness.domain.rating.rating import Status

Unit = tuple[str, int, str]  # one thing rated: an item, a turn of it and a facet

FREE_TEXT = "text"  # the level of answers that have no statistic
PASSAGES = "passages"  # the level of answers that are lists of passages


def is_unnamed(rater: str) -> bool:
    """Whether this only numbers an item's answers, as is done for a table that names no raters."""
    return bool(re.fullmatch(r"rating \d+", rater))


class RowStatus(StrEnum):
    ANSWERED = "answered"
    NOT_APPLICABLE = "not_applicable"
    SKIPPED = "skipped"
    FAILED = "failed"
    CONFLICT = "conflict"  # one of two current answers that differ
    MISSING = "missing"  # no answer; the row may still carry a note or a flag

    @classmethod
    def of(cls, status: Status) -> "RowStatus":
        """Returns the status that an answer has in a table."""
        return _OF_STATUS[status]


_OF_STATUS = {s: RowStatus.MISSING if s is Status.RETRACTED else RowStatus(s.value) for s in Status}
_ANSWERED = RowStatus.ANSWERED


class RatingRow(NamedTuple):
    item: str
    rater: str
    value: str
    criterion: str = ""
    turn: int = 0
    facet: str = ""
    transcript: str = ""
    note: str = ""
    flagged: bool = False
    rater_kind: str = ""
    status: RowStatus = RowStatus.ANSWERED
    saw: str = ""  # whose answers the rater had seen: "peers", "judge" or both
    level: str = ""
    scale: str = ""  # a JSON array of the points
    counted: bool = True
    original_key: str = ""  # in the table that the study was made from
    repeat: int = 1
    origin: str = ""
    answer_words: int = 0  # on a judge's rows
    drawn: str = ""
    judge_split: str = ""
    reveal_policy: str = ""
    epsilon: str = ""
    rubric_version: str = ""
    excluded: str = ""  # why the rater is left out of the analysis
    groups: str = ""  # a JSON object of the interview's fields
    compared: str = ""  # the field that the study set out to compare
    margin: str = ""
    truth: str = ""  # the right answer, where one is known
    primary_criterion: str = ""  # the one that the groups are chiefly compared on
    discussed_round: bool = False  # whether the round kept the items of an earlier one
    text_shape: str = ""  # with passages: where the words that could be coded are, as `TextShape.written` spells it
    left: str = ""  # for a pair, the system on each side as this rater saw it
    right: str = ""
    orders: str = ""  # a judge's two answers to a pair, as `Orders.written` spells them. `value` follows from them.
    file: str = ""  # where the row was read, for messages
    place: str = ""

    @property
    def unit(self) -> Unit:
        return self.item, self.turn, self.facet

    @property
    def counts(self) -> bool:
        """Whether the row is an answer that goes into the statistics."""
        return self.counted and not self.excluded and self.status is _ANSWERED

    @property
    def readmitted(self) -> "RatingRow":
        """The row as it would be if its rater were not excluded."""
        if not self.excluded:
            return self
        return self._replace(excluded="", counted=not is_spoiled(self.saw, self.reveal_policy))

    @property
    def key(self) -> str:
        """Names the thing rated, in a study that is made from a table."""
        return f"{self.item}/{self.turn}" if self.turn else self.item


COLUMNS = RatingRow._fields[:-2]

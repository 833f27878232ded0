"""One sheet or file of ratings, as columns under a header."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import pandas as pd

from earwitness.domain.rating.columns import Mask, Positions, combinations, constant, texts_of, where
from earwitness.domain.rating.long_frame import place_text
from earwitness.domain.rating.mapping import ColumnUse, Use

_NAMES = {
    Use.KEY: "item itemid instanceid excerpt excerptid unit unitid segment segmentid utteranceid sampleid taskid id "
    "key itemno case caseid subject subjectid responseid questionid qid no nr",
    Use.INTERVIEW: "transcript transcriptid interview interviewid interviewidentifier conversation conversationid "
    "threadid dialogueid session sessionid participantid participant respondent file filename document cluster",
    Use.TURN: "turn turnid turnno turnnumber turnindex",
    Use.RATER: "rater raterid ratername annotator annotatorid coder coderid userid user worker workerid reviewer "
    "labeler labeller evaluator grader observer completedby",
    Use.CRITERION: "criterion criteria dimension metric measure variable aspect",
    Use.ANSWERS: "value rating score label code judgment judgement annotation grade",
    Use.QUOTE: "quote quotation utterancetext utterance excerpttext segmenttext codedtext text content",
    Use.NOTE: "note notes comment comments remark remarks reason rationale explanation",
}
NAMES = {use: tuple(names.split()) for use, names in _NAMES.items()}  # the usual headers, as `header_key` gives them

Uses = dict[str, ColumnUse]


@dataclass(frozen=True, eq=False)
class FileTable:
    """One sheet or file as it was written, before its columns are given a use."""

    file: str
    name: str  # of the sheet, or else of the file
    columns: Mapping[str, pd.Categorical]  # by header
    place: pd.Categorical  # with `line`, where each row is, as in a long frame
    line: Positions
    is_export: bool = False  # from a tool that puts its items' own fields beside the ratings
    is_survey: bool = False  # from a tool that writes a row for each response
    uses: Mapping[str, ColumnUse] = field(default_factory=dict)  # that its format settles
    questions: Mapping[str, str] = field(default_factory=dict)  # each column's wording, where it has that too

    def __len__(self) -> int:
        return len(self.line)

    @property
    def header(self) -> tuple[str, ...]:
        return tuple(self.columns)

    @cached_property
    def cells(self) -> dict[str, list[str]]:
        """What each column holds, without blanks."""
        return {name: texts_of(column[where(column, bool)]) for name, column in self.columns.items()}

    def column(self, name: str) -> pd.Categorical:
        """Returns a column, which is blank if the table has none of this name."""
        return self.columns[name] if name in self.columns else constant("", len(self))

    def different(self, names: Sequence[str]) -> list[tuple[str, ...]]:
        """Returns the different rows that these columns hold."""
        if not names:
            return [()]
        _, rows = combinations(*map(self.column, names))
        return rows

    def only(self, is_kept: Mask) -> "FileTable":
        """Returns the table with only the marked rows."""
        columns = {name: column[is_kept] for name, column in self.columns.items()}
        return replace(self, columns=columns, place=self.place[is_kept], line=self.line[is_kept])

    def place_of(self, row: int) -> str:
        """Says where a row is, counting the table's rows from 0."""
        return place_text(str(self.place[row]), self.line[row], "")


def named(uses: Mapping[str, ColumnUse], use: Use) -> list[str]:
    """Returns the columns that have this use."""
    return [name for name, each in uses.items() if each.use is use]


def item_columns(uses: Uses) -> list[str]:
    """Returns the columns that together name an item."""
    return named(uses, Use.INTERVIEW) + named(uses, Use.KEY) + named(uses, Use.TURN)

"""How an exam went: each interview's grades, people's corrections of them, and the figures of a report."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from earwitness.domain.estimate import Estimate
from earwitness.domain.simulation.exam import Finding, Seat, Step, known, step_of
from earwitness.domain.transcripts.transcript import Turn
from earwitness.domain.words import count_words

UNSTATED = "not stated"
Verdicts = Mapping[tuple[int, str], bool]  # people's, by a turn's number and a criterion


class Graded(NamedTuple):
    turn: int  # from 1. What it answers is the turn before.
    is_correct: bool
    is_exact: bool
    error: str
    words: int
    kind: str  # of a follow-up


class Sitting(NamedTuple):
    """One finished interview, without its words."""

    conversation: str
    question: str  # its key
    repeat: int
    topic: str
    attempts: tuple[Graded, ...]
    follow_ups: tuple[Graded, ...]  # the first answer to each
    retries: tuple[Graded, ...]  # later answers to them, which are in no score
    has_asked: bool  # for the withheld fact
    caught: tuple[int, ...]  # for each piece of feedback, the drafts that gave the answer away

    @classmethod
    def of(cls, seat: Seat, turns: Sequence[Turn]) -> "Sitting":
        def graded(step: Step) -> tuple[Graded, ...]:
            return tuple(
                Graded(
                    number,
                    bool(known(turn, "correct")),
                    bool(known(turn, "exact")),
                    known(turn, "error") or UNSTATED,
                    count_words(turn.text),
                    known(turns[number - 2], "kind") or UNSTATED,
                )
                for number, turn in enumerate(turns, 1)
                if step_of(turn) is step
            )

        caught = tuple(count for turn in turns if (count := known(turn, "caught")) is not None)
        return cls(
            seat.conversation,
            seat.problem.key,
            seat.repeat,
            seat.problem.topic,
            attempts=graded(Step.ANSWER),
            follow_ups=graded(Step.FOLLOW_UP_ANSWER),
            retries=graded(Step.FOLLOW_UP_RETRY),
            has_asked=any(step_of(turn) is Step.REQUEST for turn in turns),
            caught=caught,
        )

    def is_right_by(self, attempt: int | None = None) -> bool:
        """With None, in the end."""
        return any(each.is_correct for each in self.attempts[:attempt])

    def corrected(self, verdicts: Verdicts) -> "Sitting | None":
        """None if its question was not valid. An attempt after the answer was given away earns nothing."""

        def regraded(each: Graded) -> Graded:
            return each._replace(is_correct=verdicts.get((each.turn, "correct"), each.is_correct))

        if not verdicts.get((1, "valid"), True):
            return None
        leaks = [turn for (turn, criterion), is_so in verdicts.items() if criterion == "feedback_free" and not is_so]
        return self._replace(
            attempts=tuple(regraded(each) for each in self.attempts if all(each.turn < leak for leak in leaks)),
            follow_ups=tuple(regraded(e) for e in self.follow_ups if verdicts.get((e.turn - 1, "relevant"), True)),
        )


class Scores(NamedTuple):
    by_attempt: tuple[Estimate, ...]  # right by that attempt or an earlier one
    follow_ups: Mapping[str, Estimate]  # "overall", each kind, "after right" and "after wrong"


class Spread(NamedTuple):
    """Over repeated runs, on the questions that every run finished."""

    questions: int
    accuracies: tuple[float, ...]
    deviation: float


class Shown(NamedTuple):
    """An interview that the report quotes."""

    conversation: str
    name: str
    reference: str
    turns: tuple[Turn, ...]


@dataclass(frozen=True)
class Examined:
    """One candidate, on one form of the questions."""

    label: str
    facts: tuple[tuple[str, str], ...]
    is_imported: bool
    finished: int
    unfinished: int  # for any reason but the next
    unmodified: int  # because the modification failed
    scores: Scores
    corrected: Scores | None  # None: people have checked none of its steps
    checked: int  # steps
    errors: Mapping[str, Estimate]  # among wrong attempts
    topics: Mapping[str, Estimate]  # right at the first attempt
    asking: Estimate | None  # None: no fact was withheld
    caught: Estimate  # the share of feedback with a draft that gave the answer away
    length: tuple[Estimate, ...]  # its correlation with being right, at each attempt
    spread: Mapping[str, Spread]  # "first" and "final"; empty with one run
    examples: Mapping[str, str]  # the conversation, by what it is an example of
    summary: tuple[Finding, ...]
    summariser: str
    shown: Mapping[str, Shown]  # by conversation


class Gap(NamedTuple):
    """Accuracy on original questions less that on modified ones, paired by question."""

    original: str
    modified: str
    when: str  # "first" or "final"
    difference: Estimate
    p: float


@dataclass(frozen=True)
class ExamReport:
    questions: str
    notice: str
    examined: tuple[Examined, ...]
    gaps: tuple[Gap, ...]
    examiners: Mapping[str, Mapping[str, Estimate]]  # by model, then step: the share that people found right
    cautions: tuple[str, ...]

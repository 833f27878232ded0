"""Choosing a study's control items, which are known to be poor.

They are cut from a dataset of poor interviews, or made by giving questions the answers of other interviews.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Mapping, Sequence
from itertools import cycle
from random import Random
from typing import NamedTuple

from earwitness.domain.studies.excerpts import Interview, Span
from earwitness.domain.studies.item import BorrowedTurn
from earwitness.domain.transcripts.transcript import Turn
from earwitness.domain.words import tokens

CONTROL_GROUP = "control"
FEWEST_USUAL = 6
_MOST_USUAL = 30
_INTERVIEWS_TRIED = 30
_ANSWERS_TRIED = 12
_MOST_LENDERS = 100  # interviews of each group
_SHORTEST_ANSWER = 12  # words. A bare "Yes." would fit almost any question.

TurnsOf = Callable[[str], Sequence[Turn]]  # of a revision


class ControlItem(NamedTuple):
    """The turns that make a control item, and the answers of other interviews that stand in for its own."""

    span: Span
    borrowed: tuple[BorrowedTurn, ...] = ()


class _Answer(NamedTuple):
    interview: Interview
    at: int  # an index into the turns

    @property
    def words(self) -> int:
        return self.interview.outline.words[self.at]


def usual_count(items: int) -> int:
    """Returns the number of control items that goes with a sample of this size: about one for every five."""
    return max(FEWEST_USUAL, min(round(items / 5), _MOST_USUAL))


def spans_like(
    sample: Sequence[Span], free: Mapping[Interview, Sequence[Span]], count: int, random: Random
) -> list[Span]:
    """Chooses up to `count` of the free spans, each about as long as an item of the sample.

    The groups take turns, and within a group no interview gives a second span until each has given a first.
    """
    left = {interview: list(spans) for interview, spans in free.items() if spans}
    lengths = cycle(random.sample([span.words for span in sample], len(sample)))
    of_group: Counter[str] = Counter()
    of_interview: Counter[Interview] = Counter()
    chosen: list[Span] = []
    while left and len(chosen) < count:
        uses = {interview: (of_group[interview.group], of_interview[interview]) for interview in left}
        fewest = min(uses.values())
        least_used = [interview for interview in left if uses[interview] == fewest]
        candidates = []
        for interview in random.sample(least_used, min(len(least_used), _INTERVIEWS_TRIED)):
            candidates += left[interview]
        length = next(lengths)
        span = min(candidates, key=lambda candidate: abs(candidate.words - length))
        chosen.append(span)
        interview = span.interview
        of_group[interview.group] += 1
        of_interview[interview] += 1
        left[interview] = [other for other in left[interview] if other.stop <= span.start or other.start >= span.stop]
        if not left[interview]:
            del left[interview]
    return chosen


def shuffled(
    spans: Sequence[Span], taken: Mapping[Interview, Collection[int]], turns_of: TurnsOf, random: Random
) -> list[ControlItem]:
    """Gives the questions of each span the answers of other interviews, and leaves out a span for which too few remain.

    It also leaves out one that the borrowed answers take out of the range of lengths.
    `taken` has every interview that can lend, with the indexes of its turns that raters see elsewhere. No answer is
    lent twice. Answers come from the span's own group where they can, so that the item's style does not mark it out.
    """
    answers = _spare_answers(taken, random)
    made = []
    for span in spans:
        borrowed: list[BorrowedTurn] = []
        used: list[_Answer] = []
        positions = [at for at in range(span.start, span.stop) if span.interview.outline.roles[at] == "p"]
        for at in positions:
            answer = _ill_fitting(_Answer(span.interview, at), answers, used, turns_of)
            if answer:
                used.append(answer)
                borrowed.append(BorrowedTurn(at - span.start + 1, answer.interview.revision, answer.at + 1))
        given_up = sum(span.interview.outline.words[at] for at in positions)
        words = span.words - given_up + sum(answer.words for answer in used)
        if positions and len(borrowed) == len(positions) and words in span.interview.lengths:
            made.append(ControlItem(span, tuple(borrowed)))
            answers = [answer for answer in answers if answer not in used]
    return made


def _spare_answers(taken: Mapping[Interview, Collection[int]], random: Random) -> list[_Answer]:
    """Returns, in a random order, the answers that raters see nowhere else."""
    lenders: dict[str, int] = defaultdict(int)
    answers = []
    for interview in random.sample(list(taken), len(taken)):
        roles = interview.outline.roles
        body = interview.body()
        spare = [at for at in range(body.start, body.stop) if roles[at] == "p" and at not in taken[interview]]
        if spare and lenders[interview.group] < _MOST_LENDERS:
            lenders[interview.group] += 1
            answers += [_Answer(interview, at) for at in spare]
    return random.sample(answers, len(answers))


def _ill_fitting(
    own: _Answer, answers: Sequence[_Answer], used: Sequence[_Answer], turns_of: TurnsOf
) -> _Answer | None:
    """Returns an answer of about the same length from another interview, which has little to do with the question.

    Interviews that follow one script ask the same questions, so an answer taken at random might fit perfectly well.
    """
    question = _question_before(own, turns_of)
    length = max(own.words, _SHORTEST_ANSWER)
    lent = Counter(answer.interview for answer in used)

    def rank(answer: _Answer) -> tuple[bool, int, int]:
        return answer.interview.group != own.interview.group, lent[answer.interview], abs(answer.words - length)

    others = [answer for answer in answers if answer.interview is not own.interview and answer not in used]
    tried: list[tuple[float, _Answer]] = []
    for answer in sorted(others, key=rank):
        is_worse_source = bool(tried) and rank(answer)[:2] != rank(tried[0][1])[:2]
        is_much_further = bool(tried) and rank(answer)[2] > rank(tried[0][1])[2] + length / 4
        if len(tried) == _ANSWERS_TRIED or is_worse_source or is_much_further:
            break
        asked = _question_before(answer, turns_of)
        if question and question == asked:
            continue
        said = set(tokens(turns_of(answer.interview.revision)[answer.at].text))
        tried.append((_shared_letters(question, asked | said), answer))
    if not tried:
        return None
    return min(tried, key=lambda entry: entry[0])[1]


def _question_before(answer: _Answer, turns_of: TurnsOf) -> frozenset[str]:
    """Returns the words of the interviewer's last turn before an answer."""
    at = answer.interview.outline.roles.rfind("i", 0, answer.at)
    if at < 0:
        return frozenset()
    return frozenset(tokens(turns_of(answer.interview.revision)[at].text))


def _shared_letters(question: frozenset[str], words: frozenset[str]) -> float:
    """Measures what two sets of words have in common. Long words count for most, since they carry the subject."""
    return sum(len(word) ** 2 for word in question & words)

"""The measures of InterviewPlayground's report card (Ivey et al., 2026), worked out for one interview.

What a judge has not scored is missing. A mean is over the parts that were scored. A count, sum or share needs every
part, since leaving one out would be scoring it as nothing.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from math import inf
from statistics import fmean
from typing import NamedTuple

from earwitness.domain.rating.rating import Answer, Slot, Status
from earwitness.domain.rating.values import Point, chosen_in
from earwitness.domain.studies.excerpts import Interview, Span
from earwitness.domain.studies.rubric import Rubric
from earwitness.domain.studies.study import Unit
from earwitness.domain.transcripts.transcript import Details
from earwitness.domain.words import listed, plural, shortened
from earwitness.simulation.playground.card.repeats import Repeat

TECHNIQUE = "interviewer-technique"

EXPERIENCE = "participant-experience"

RELEVANCE = "answer-relevance"

COVERAGE = "guide-coverage"
INSIGHTS = "planted-insights"

RUBRICS = {
    TECHNIQUE: Unit.CHUNK,
    EXPERIENCE: Unit.CHUNK,
    RELEVANCE: Unit.ANSWER,
    COVERAGE: Unit.ANSWER,
    INSIGHTS: Unit.CHUNK,
}

PLANTED = "planted_insights"  # the key, in a transcript's metadata, of their places in the guide's list, from 1

SURVEYS = {"comfort": "survey_comfort", "overall_experience": "survey_experience"}  # keys of metadata, by measure


class JudgedExcerpt(NamedTuple):
    """One chunk or answer, with what the judge has answered of it."""

    span: Span
    item: str  # empty: it has not been sent
    answers: Mapping[Slot, Answer]

    def answer(self, criterion: str, turn: int = 0, facet: str = "") -> Answer | None:
        """Returns the judge's answer in one slot, or None unless it was answered."""
        found = self.answers.get(Slot(criterion, turn, facet))
        return found if found and found.status is Status.ANSWERED else None

    @property
    def failure(self) -> str | None:
        """Why the judge's call failed, or None if it did not."""
        return next((each.note for each in self.answers.values() if each.status is Status.FAILED), None)


@dataclass(frozen=True)
class JudgedInterview:
    """All that the measures of one interview are made from."""

    interview: Interview
    rubrics: Mapping[str, Rubric]  # those that its dataset's guide allows
    judged: Mapping[str, Sequence[JudgedExcerpt]]  # by rubric
    planted: frozenset[int] = frozenset()
    details: Details = field(default_factory=Details)
    repeats: Sequence[Repeat] | None = None  # None: no question was recognised

    @property
    def answer_words(self) -> list[int]:
        """How many words the participant said in each exchange."""
        roles, words = self.interview.outline
        counts = []
        for start, stop in self.interview.exchanges:
            counts.append(sum(words[at] for at in range(start, stop) if roles[at] == "p"))
        return counts


class Contribution(NamedTuple):
    """Some turns, and what they give to a measure."""

    start: int  # a slice of the turns
    stop: int
    value: float | frozenset[Point] | None  # None: not scored
    said: str
    reason: str = ""  # as a rule, the judge's
    earlier: int | None = None  # another turn that it rests on


def _rated(rubric: str, criterion: str, record: JudgedInterview) -> Iterator[Contribution]:
    for judged in record.judged[rubric]:
        answer = judged.answer(criterion)
        if answer and isinstance(answer.value, int):
            said = f"{answer.value}, {record.rubrics[rubric].criterion(criterion).describe(answer.value)}"
            yield Contribution(judged.span.start, judged.span.stop, answer.value, said, answer.note)
        else:
            yield _unscored(judged.span.start, judged.span.stop)


def _marked(criterion: str, record: JudgedInterview) -> Iterator[Contribution]:
    for judged in record.judged[TECHNIQUE]:
        for number, at in enumerate(range(judged.span.start, judged.span.stop), 1):
            if record.interview.outline.roles[at] == "i":
                answer = judged.answer(criterion, number)
                if answer is None:
                    yield _unscored(at, at + 1)
                elif answer.value:
                    yield Contribution(at, at + 1, 1, "Marked", answer.note)


def _relevance(record: JudgedInterview) -> list[Answer | None]:
    """Returns each answer's best relevance over the research questions, or None if any of them is not scored."""
    facets = record.rubrics[RELEVANCE].criteria[0].facets
    best = []
    for judged in record.judged[RELEVANCE]:
        answers = [judged.answer("relevance", 0, facet) for facet in facets]
        best.append(max(filter(None, answers), key=_number) if all(answers) else None)
    return best


def _volume(record: JudgedInterview) -> Iterator[Contribution]:
    for (start, stop), words, best in zip(
        record.interview.exchanges, record.answer_words, _relevance(record), strict=True
    ):
        if best is None:
            yield _unscored(start, stop)
        elif _number(best) > 1:
            said = f"{plural(words, 'word')} at relevance {best.value}"
            yield Contribution(start, stop, words * (_number(best) - 1), said, best.note)


def _novel(record: JudgedInterview) -> Iterator[Contribution]:
    for (start, stop), best, judged in zip(
        record.interview.exchanges, _relevance(record), record.judged[COVERAGE], strict=True
    ):
        subtopics = judged.answer("subtopics")
        if (best and _number(best) < 3) or (subtopics and subtopics.value):
            continue  # Either one rules it out, whatever became of the other call.
        if best and subtopics:
            yield Contribution(start, stop, 1, "Relevant, and on no subtopic", best.note)
        else:
            yield _unscored(start, stop)


def _covered(record: JudgedInterview) -> Iterator[Contribution]:
    for (start, stop), judged in zip(record.interview.exchanges, record.judged[COVERAGE], strict=True):
        answer = judged.answer("subtopics")
        if answer is None:
            yield _unscored(start, stop)
        elif held := _members(answer):
            yield Contribution(start, stop, frozenset(held), listed(held), answer.note)


def _drawn_out(record: JudgedInterview) -> Iterator[Contribution]:
    describe = record.rubrics[INSIGHTS].criteria[0].describe
    for judged in record.judged[INSIGHTS]:
        answer = judged.answer("insights")
        if answer is None:
            yield _unscored(judged.span.start, judged.span.stop)
        elif held := [point for point in _members(answer) if point in record.planted]:
            said = listed(shortened(describe(point), 90) for point in held)
            yield Contribution(judged.span.start, judged.span.stop, frozenset(held), said, answer.note)


def _answers(record: JudgedInterview, as_words: bool = True) -> Iterator[Contribution]:
    for (start, stop), words in zip(record.interview.exchanges, record.answer_words, strict=True):
        yield Contribution(start, stop, words if as_words else 1, plural(words, "word"))


def _unscored(start: int, stop: int) -> Contribution:
    return Contribution(start, stop, None, "Not scored")


def _number(answer: Answer) -> int:
    assert isinstance(answer.value, int)
    return answer.value


def _members(answer: Answer) -> tuple[Point, ...]:
    assert isinstance(answer.value, tuple)
    return chosen_in(answer.value)


@dataclass(frozen=True)
class Measure:
    name: str
    label: str
    unit: str  # what its number is
    parts: Callable[[JudgedInterview], Iterator[Contribution]]
    criteria: Mapping[str, str]  # by rubric; none if it needs no judge
    is_mean: bool = False
    out_of: Callable[[JudgedInterview], int] | None = None  # for a share
    bounds: tuple[float, float] = (0, inf)
    is_published: bool = True  # one of the paper's twelve
    source: str = ""  # shown in place of a judge's standing
    note: str = ""  # what a reader must know of it

    def applies_to(self, record: JudgedInterview) -> bool:
        """Returns whether the interview has every rubric that the measure needs."""
        return self.criteria.keys() <= record.judged.keys()

    def contributions(self, record: JudgedInterview) -> Iterator[Contribution]:
        """Yields its parts, with those on which the judge failed told from those that were never sent."""
        failed = self.failures(record)
        for part in self.parts(record):
            over = [each for each in failed if each.span.start < part.stop <= each.span.stop]
            if part.value is None and over:
                yield part._replace(said="The judge failed", reason=over[0].failure or "")
            else:
                yield part

    def failures(self, record: JudgedInterview) -> list[JudgedExcerpt]:
        """Returns the excerpts that the measure needs and that the judge failed on."""
        failed = []
        for rubric in self.criteria:
            failed += [each for each in record.judged.get(rubric, ()) if each.failure is not None]
        return failed

    def of(self, record: JudgedInterview) -> float | None:
        """Returns the measure of one interview, or None if too little of it is scored."""
        values = [part.value for part in self.parts(record)]
        numbers = [value for value in values if isinstance(value, int | float)]
        if self.is_mean:
            return fmean(numbers) if numbers else None
        if None in values:
            return None
        if not self.out_of:
            return sum(numbers)
        held = set[Point]()
        for value in values:
            if isinstance(value, frozenset):
                held |= value
        return len(held) / self.out_of(record)

    def shown(self, value: float) -> str:
        """Returns a value as text, to the precision that suits its unit."""
        if self.out_of:
            return f"{value:.0%}"
        if self.unit.startswith("words"):
            return f"{value:,.0f}"
        return f"{value:,.2f}"


def _scale(name: str, label: str, rubric: str, top: int) -> Measure:
    return Measure(name, label, f"1 to {top}", partial(_rated, rubric, name), {rubric: name}, True, bounds=(1, top))


def _count(name: str, label: str) -> Measure:
    return Measure(name, label, "turns", partial(_marked, name), {TECHNIQUE: name})


def _subtopics(record: JudgedInterview) -> int:
    return len(record.rubrics[COVERAGE].criteria[0].options)


MEASURES = (
    _scale("coherence", "Coherence", TECHNIQUE, 4),
    _scale("adaptiveness", "Adaptiveness", TECHNIQUE, 4),
    _count("leading", "Leading questions"),
    _count("unclear", "Unclear questions"),
    _count("rapport", "Support and rapport"),
    _scale("comfort", "Comfort", EXPERIENCE, 4),
    _scale("overall_experience", "Overall experience", EXPERIENCE, 5),
    Measure("relevant_volume", "Relevant response volume", "words, weighted", _volume, {RELEVANCE: "relevance"}),
    Measure("novel_responses", "Novel responses", "answers", _novel, {RELEVANCE: "relevance", COVERAGE: "subtopics"}),
    Measure(
        "guide_coverage", "Guide coverage", "of subtopics", _covered, {COVERAGE: "subtopics"}, False, _subtopics, (0, 1)
    ),
    Measure("turns", "Turns", "answers", partial(_answers, as_words=False), {}),
    Measure("response_length", "Response length", "words in all", _answers, {}),
    Measure("answer_length", "Length of an answer", "words", _answers, {}, True, is_published=False),
    Measure(
        "insights",
        "Insights drawn out",
        "of those planted",
        _drawn_out,
        {INSIGHTS: "insights"},
        out_of=lambda record: len(record.planted),
        bounds=(0, 1),
        is_published=False,
    ),
)

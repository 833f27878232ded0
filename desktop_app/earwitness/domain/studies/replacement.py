"""Replacing an unusable item: the reasons, the choice of another, and what the method says of it."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Mapping, Sequence
from enum import StrEnum
from random import Random
from typing import NamedTuple

from earwitness.domain.pairs.drawn_pair import length_ratio
from earwitness.domain.pairs.pairing import FreeTurns, sizes_in_order
from earwitness.domain.studies.draw import CLOSE_ENOUGH, unused_spans
from earwitness.domain.studies.excerpts import Interview, Span
from earwitness.domain.studies.study import NO_COMPARISON, Plan, Unit
from earwitness.domain.words import listed, plural, quoted


class Reason(StrEnum):
    """Why an item cannot be used. The choices are fixed, so that no reason can hold a participant's words."""

    SMALL_TALK = "small-talk"
    GARBLED = "garbled"
    NO_CONTEXT = "no-context"
    PRIVATE = "private"
    UNBLINDS = "unblinds"
    OTHER = "other"

    @property
    def label(self) -> str:
        return _LABELS[self]


_LABELS = {
    Reason.SMALL_TALK: "only greetings or small talk",
    Reason.GARBLED: "garbled text or wrong speakers",
    Reason.NO_CONTEXT: "unclear without its context",
    Reason.PRIVATE: "identifying or sensitive content",
    Reason.UNBLINDS: "gives its source away",
    Reason.OTHER: "another reason",
}


class Replacement(NamedTuple):
    """The record that one item was replaced."""

    reason: Reason
    groups: tuple[str, ...]  # its group, or the two systems of a pair. It is empty where there are none.
    is_control: bool = False


def span_instead_of(
    old: Span,
    interviews: Sequence[Interview],
    uses: Mapping[str, int],
    taken_of: Callable[[Interview], Collection[int]],
    plan: Plan,
    random: Random,
) -> Span | None:
    """Draws an unused item from the interviews that have given fewest. `uses` counts those items by revision.

    Where groups are matched it is as long as the old one, which keeps its set matched, or else as near as can be.
    """
    shuffled = random.sample(interviews, len(interviews))
    nearest = []

    def apart(span: Span) -> float:
        return length_ratio(span.words, old.words)

    for interview in sorted(shuffled, key=lambda each: uses.get(each.revision, 0)):
        spans = _free_spans(interview, taken_of(interview), plan)
        if not spans:
            continue
        if plan.compare == NO_COMPARISON:
            return random.choice(spans)
        if close := [span for span in spans if apart(span) <= CLOSE_ENOUGH]:
            random.shuffle(close)
            return min(close, key=lambda span: abs((span.stop - span.start) - (old.stop - old.start)))
        nearest.append(min(spans, key=apart))
    return min(nearest, key=apart, default=None)


def _free_spans(interview: Interview, taken: Collection[int], plan: Plan) -> list[Span]:
    """Returns what an interview can still give. As in a first draw, a matched excerpt may be of another size."""
    if plan.compare == NO_COMPARISON or plan.unit is Unit.INTERVIEW:
        return unused_spans(interview, taken, plan)
    free = FreeTurns(interview, taken)
    spans: list[Span] = []
    for size in sizes_in_order(plan.size):
        spans += free.windows(size).values()
    return spans


def reasons_in_words(replaced: Sequence[Replacement]) -> str:
    """Lists the reasons that were given, each with its count."""
    counts = Counter(each.reason for each in replaced)
    return listed(f"{quoted(reason.label)} ({counts[reason]:,})" for reason in Reason if counts[reason])


def replacement_method(replaced: Sequence[Replacement], plan: Plan, by_group: bool) -> str:
    """Returns what a method says of the replaced items, if there are any. `by_group` names where they were from."""
    if not replaced:
        return ""
    of_source = defaultdict(list)
    for each in replaced:
        of_source[_source_in_words(each)].append(each)
    if by_group and list(of_source) != [""]:
        parts = []
        for source, own in sorted(of_source.items()):
            parts.append(f"{len(own):,} {source or 'in the sample'}, for {reasons_in_words(own)}")
        counts = "; ".join(parts)
    else:
        counts = reasons_in_words(replaced)
    held_back = ""
    if not by_group and list(of_source) != [""]:
        held_back = " Their groups are held back until you have finished rating."
    kept = "" if plan.compare == NO_COMPARISON else ", from the same group"
    if plan.unit is Unit.PAIR:
        kept = ", with the same systems on the same sides"
    return (
        f"Before rating began, the lead replaced {plural(len(replaced), 'item')} as unusable: {counts}.{held_back} "
        f"Each replacement was drawn from the seed under the same plan{kept}, and took the same place in every queue. "
        "Which items to replace was the lead's choice, and not left to chance."
    )


def _source_in_words(replacement: Replacement) -> str:
    if replacement.is_control:
        return "among the controls"
    if not replacement.groups:
        return ""
    return "from " + " against ".join(map(quoted, sorted(replacement.groups)))

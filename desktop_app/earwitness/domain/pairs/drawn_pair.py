"""A pair as it is drawn: its two excerpts, and what they were matched on."""

from collections.abc import Sequence
from enum import StrEnum
from typing import NamedTuple

from earwitness.domain.studies.excerpts import Interview, Span
from earwitness.domain.words import listed

LIKE_ANSWERS = 1.25  # the most that the answers of one side may be of the other's, in words, and not stand out


class Match(StrEnum):
    """Something that the two sides of a pair have in common."""

    LENGTH = "length"
    QUESTION = "question"
    TOPIC = "topic"


class DrawnPair(NamedTuple):
    left: Span
    right: Span
    matched: frozenset[Match]

    @property
    def pairing(self) -> frozenset[Interview]:
        """The two interviews, whichever side each is on."""
        return frozenset((self.left.interview, self.right.interview))

    @property
    def systems(self) -> tuple[str, str]:
        """The systems on the left and on the right."""
        return self.left.interview.group, self.right.interview.group

    @property
    def ratio(self) -> float:
        """The words of the longer side over those of the shorter."""
        return length_ratio(self.left.words, self.right.words)

    def swapped(self) -> "DrawnPair":
        """Returns the pair with its sides changed over."""
        return DrawnPair(self.right, self.left, self.matched)


def sides_of(pairs: Sequence[DrawnPair]) -> list[Span]:
    """Returns the left and then the right of each pair."""
    spans = []
    for pair in pairs:
        spans += [pair.left, pair.right]
    return spans


def answer_words(span: Span) -> int:
    """Returns how many of an excerpt's words are the participant's."""
    roles, words = span.interview.outline
    return sum(words[at] for at in range(span.start, span.stop) if roles[at] == "p")


def length_ratio(words: int, other_words: int) -> float:
    """Returns the greater of two lengths over the lesser."""
    return max(words, other_words, 1) / max(min(words, other_words), 1)


def matching_in_words(matches: Sequence[frozenset[Match]]) -> str:
    """Says how many of these pairs were matched on what."""
    counts = {match: sum(match in own for own in matches) for match in Match}
    parts = [
        f"{counts[Match.LENGTH]:,} of {len(matches):,} on total length (within 10%)",
        f"{counts[Match.QUESTION]:,} on the opening question",
        f"{counts[Match.TOPIC]:,} on a recorded topic",
    ]
    return listed(parts)

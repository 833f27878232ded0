"""Keeping what is held out from coming in by way of the training interviews."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from earwitness.domain.transcripts.qa_pairs import Pair
from earwitness.domain.words import tokens

_RUN = 8  # words in a row that count as a quotation
_TELLING = 4  # words, from which a whole answer is told from chance
_NEAR_COPY = 1 / 3  # of an interview's answers, by length


def _triples(words: Sequence[str]) -> Iterable[tuple[str, ...]]:
    return zip(words, words[1:], words[2:], strict=False)


class HeldOut:
    """The held-out answers, as something to check other texts against."""

    def __init__(self, pairs: Sequence[Pair]) -> None:
        said = [tokens(pair.answer) for pair in pairs]
        self._triples = set[tuple[str, ...]]()
        self._unasked = set[tuple[str, ...]]()  # those that are no echo of their own question
        for pair, words in zip(pairs, said, strict=True):
            triples = set(_triples(words))
            self._triples |= triples
            self._unasked |= triples.difference(_triples(tokens(pair.question)))
        self._whole = {f" {' '.join(words)} " for words in said}
        self._telling = [whole for whole in self._whole if whole.count(" ") > _TELLING]
        self._short = [whole for whole in self._telling if whole.count(" ") <= _RUN]

    def is_quoted_in(self, text: str) -> bool:
        """Returns whether a text quotes a held-out answer.

        That takes a whole answer of four words or more, or a run of eight words that are no echo of its own question.
        """
        words = tokens(text)
        flat = f" {' '.join(words)} "
        hits = bytes(map(self._unasked.__contains__, _triples(words)))
        return b"\1" * (_RUN - 2) in hits or any(whole in flat for whole in self._telling)

    def leaks_into(self, text: str) -> bool:
        """Returns whether a text repeats the held-out answers.

        It does if it is one of them, or holds a short one or a run of eight of their words, or half of it is made of
        them.
        """
        words = tokens(text)
        flat = f" {' '.join(words)} "
        hits = bytes(map(self._triples.__contains__, _triples(words)))
        is_made_of_them = len(words) >= _RUN and 2 * hits.count(1) >= len(hits)
        return (
            flat in self._whole
            or b"\1" * (_RUN - 2) in hits
            or is_made_of_them
            or any(whole in flat for whole in self._short)
        )


class Cleaned(NamedTuple):
    pairs: list[Pair]
    dropped: int
    near_copies: int  # interviews


def cleaned(training: Iterable[Sequence[Pair]], held_out: HeldOut) -> Cleaned:
    """Returns the training pairs without those that leak what is held out.

    An interview that leaks in a third of its words is a near copy, and goes whole.
    """
    kept = list[Pair]()
    dropped = 0
    copies = 0
    for pairs in training:
        safe = [p for p in pairs if not held_out.leaks_into(p.answer) and not held_out.is_quoted_in(p.question)]
        total = sum(len(pair.answer) for pair in pairs)
        leaked = total - sum(len(pair.answer) for pair in safe)
        if total and leaked >= _NEAR_COPY * total:
            safe = []
            copies += 1
        kept += safe
        dropped += len(pairs) - len(safe)
    return Cleaned(kept, dropped, copies)

"""Keeping what a transcript withholds out of what was heard.

A recogniser spells a name as it likes, so knowing the name is not enough. Whatever is heard at the place of a redaction
or a pseudonym is concealed too, and so is any name or long number that a transcript with redactions does not have.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from difflib import get_close_matches
from functools import cached_property, lru_cache
from itertools import accumulate

from earwitness.domain.datasets.pseudonyms import Key
from earwitness.domain.datasets.scrubbing import Scrubber
from earwitness.domain.ordinary_words import NAMES_NOBODY
from earwitness.domain.phrases import Matcher, PhraseIndex
from earwitness.domain.speech.alignment import Alignment
from earwitness.domain.speech.hearing import Hearing
from earwitness.domain.speech.matching import Difference
from earwitness.domain.speech.tokens import Sort
from earwitness.domain.verify.edits import REDACTED, name_words
from earwitness.domain.words import tokens

_FIRM = 3  # matched words running. Fewer may match by chance inside what was redacted.
_LIKENESS = 0.75  # of two spellings of one name
_LONG_NUMBER = 4  # digits
_LETTERS = re.compile(r"[^\W\d_]+")


class Secrets:
    """What was taken out of one transcript, and the pseudonyms that may stand in it."""

    def __init__(self, key: Key, removed: Iterable[str] = ()) -> None:
        self.removed = sorted(removed)
        self.originals = [entry.original for entry in key.entries if entry.original and entry.replacement]
        self._replacements = PhraseIndex(sorted(key.replacements)) if key.replacements else None
        self.places = lru_cache(maxsize=None)(self._places)

    def _places(self, text: str) -> tuple[tuple[int, int], ...]:
        """Returns the places of the pseudonyms in a text."""
        held = self._replacements.held([text]) if self._replacements else ()
        return tuple((place.start, place.stop) for place in Matcher(held).places(text)) if held else ()


class Withholding:
    """Which differences, and which heard words, must not be shown."""

    def __init__(self, alignment: Alignment, secrets: Secrets) -> None:
        self._alignment = alignment
        self._secrets = secrets

    @cached_property
    def at_marks(self) -> set[Difference]:
        """The differences that hold a redaction or a pseudonym, or are not firmly parted from one that does."""
        alignment = self._alignment
        found = set()
        for chain in _chains(alignment.differences):
            for written, heard in chain:
                sorts = {alignment.written[at].token.sort for at in written}
                if Sort.WITHHELD in sorts.union(alignment.heard[at].token.sort for at in heard):
                    found.update(chain)
                    break
        return found

    @cached_property
    def concealed(self) -> set[int]:
        """The positions of the hearing's words that may be what was withheld."""
        alignment = self._alignment
        if not (self.at_marks or self._secrets.removed or self._secrets.originals):
            return set()
        matched = {word for _, at in alignment.pairs for word in alignment.heard[at].words}
        found = self._known()
        for difference in self.at_marks:
            found.update(word for at in difference.heard for word in alignment.heard[at].words)
        if self.at_marks or self._secrets.removed:
            found.update(self._strangers())
        return found - matched if alignment.belongs else set(range(len(alignment.hearing.words)))

    def _known(self) -> set[int]:
        """Returns the words that are spelt like a phrase that was removed, or nearly like a name in one."""
        words = self._alignment.hearing.words
        text = "".join(word.text for word in words)
        phrases = [*self._secrets.removed, *self._secrets.originals]
        spans = Scrubber(PhraseIndex(phrases).held([text]), is_thorough=True).spans(text) if phrases else []
        names = sorted({name.casefold() for phrase in phrases for name in name_words(phrase)})
        unmatched = {at for each in self._alignment.differences for token in each.heard for at in self._words(token)}
        found = set()
        for index, stop in enumerate(accumulate(len(word.text) for word in words)):
            if index in unmatched:
                own = words[index].text
                is_spelt_so = any(first < stop and stop - len(own) < last for first, last in spans)
                capitalised = [each.casefold() for each in _LETTERS.findall(own) if each[0].isupper()]
                if is_spelt_so or any(get_close_matches(each, names, 1, _LIKENESS) for each in capitalised):
                    found.add(index)
        return found

    def _words(self, token: int) -> range:
        return self._alignment.heard[token].words

    def _strangers(self) -> Iterator[int]:
        """Yields the capitalised words and long numbers that the transcript has nowhere."""
        alignment = self._alignment
        known = {each.token.form for each in alignment.written}
        words = alignment.hearing.words
        in_lower_case = {each for word in words if word.text.islower() for each in tokens(word.text)}
        for places, token in alignment.heard:
            if token.form in known:
                continue
            is_capitalised = any(letter.isupper() for at in places for letter in words[at].text)
            is_name = is_capitalised and token.form not in NAMES_NOBODY and token.form not in in_lower_case
            if is_name or (token.sort is Sort.NUMBER and len(token.form) >= _LONG_NUMBER):
                yield from places

    def text_of(self, word: int) -> str:
        """Returns a heard word as it may be shown."""
        return f" {REDACTED}" if word in self.concealed else self._alignment.hearing.words[word].text

    def hearing(self) -> Hearing:
        """Returns the hearing as it may be stored."""
        hearing = self._alignment.hearing
        words = [word._replace(text=self.text_of(index)) for index, word in enumerate(hearing.words)]
        return replace(hearing, words=words)


def _chains(differences: Sequence[Difference]) -> list[list[Difference]]:
    chains: list[list[Difference]] = []
    for difference in differences:
        if not chains or difference.written.start - chains[-1][-1].written.stop >= _FIRM:
            chains.append([])
        chains[-1].append(difference)
    return chains

"""Keeping what a transcript withholds out of what was heard.

A recogniser spells a name as it likes, so knowing the name is not enough. Whatever is heard at the place of a redaction
or a pseudonym is concealed too, and so is any name or long number that a de-identified transcript does not have.
"""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from difflib import get_close_matches
from functools import cached_property, lru_cache
from itertools import accumulate

from earwitness.checks.listening.faults import NEGATIONS
from earwitness.domain.datasets.pseudonyms import Key
from earwitness.domain.datasets.scrubbing import Scrubber
from earwitness.domain.ordinary_words import ALSO_NAMES, GRAMMAR, NAMES_NOBODY
from earwitness.domain.phrases import Matcher, PhraseIndex
from earwitness.domain.speech.alignment import Alignment
from earwitness.domain.speech.hearing import HeardWord, Hearing
from earwitness.domain.speech.matching import Difference
from earwitness.domain.speech.tokens import Sort
from earwitness.domain.verify.edits import REDACTED, name_words
from earwitness.domain.words import tokens

MARKS = (Sort.WITHHELD, Sort.REMOVED)
_FIRM = 3  # matched words running. Fewer may match by chance inside what was redacted.
_LIKENESS = 0.75  # of two spellings of one name
_LONG_NUMBER = 3  # digits
_SPELT_OUT = re.compile(r"-[A-Z]\b")  # as in "M-A-I-N"
_LETTERS = re.compile(r"[^\W\d_]+")


class Secrets:
    """What was taken out of one transcript, and the pseudonyms that may stand in it.

    With `is_incomplete`, more may have been taken out than is known: after an erasure, or in a packet.
    """

    def __init__(self, key: Key, removed: Iterable[str] = (), is_incomplete: bool = False) -> None:
        self.phrases = sorted(
            {*removed, *(each.original for each in key.entries if each.original and each.replacement)}
        )
        self.names = sorted({name.casefold() for phrase in self.phrases for name in name_words(phrase)})
        self.index = PhraseIndex(self.phrases)
        self.are_any = bool(self.phrases or is_incomplete)
        self._replacements = PhraseIndex(sorted(key.replacements)) if key.replacements else None
        self.places = lru_cache(maxsize=None)(self._places)

    def _places(self, text: str) -> tuple[tuple[int, int], ...]:
        """Returns the places of the pseudonyms in a text."""
        held = self._replacements.held([text]) if self._replacements else ()
        return tuple((place.start, place.stop) for place in Matcher(held).places(text)) if held else ()


def spelt_like(words: Sequence[HeardWord], phrases: Sequence[str], names: Sequence[str]) -> set[int]:
    """Returns the positions of the words that spell one of the phrases, or nearly one of the names in lower case."""
    spans = Scrubber(phrases, is_thorough=True).spans("".join(word.text for word in words)) if phrases else []
    found = set()
    for index, stop in enumerate(accumulate(len(word.text) for word in words)):
        own = words[index].text
        capitalised = [each.casefold() for each in _LETTERS.findall(own) if each[0].isupper()]
        is_spelt_so = any(first < stop and stop - len(own) < last for first, last in spans)
        if is_spelt_so or any(get_close_matches(each, names, 1, _LIKENESS) for each in capitalised):
            found.add(index)
    return found


def without_words(hearing: Hearing, concealed: set[int]) -> Hearing:
    """Returns a hearing with a redaction in place of each of these words."""
    words = [word._replace(text=f" {REDACTED}") if at in concealed else word for at, word in enumerate(hearing.words)]
    return replace(hearing, words=words)


class Withholding:
    """Which differences, and which heard words, must not be shown."""

    def __init__(self, alignment: Alignment, secrets: Secrets) -> None:
        self._alignment = alignment
        self._secrets = secrets
        self.at_marks = self._chains_at_marks()
        self.is_wary = bool(self.at_marks or secrets.are_any)

    def _chains_at_marks(self) -> list[list[Difference]]:
        """Returns the differences that hold a mark, each with those that are not firmly parted from it."""
        alignment = self._alignment
        negations = NEGATIONS.get(alignment.hearing.language, "").split()

        def has_mark(difference: Difference) -> bool:
            return any(alignment.written[at].token.sort in MARKS for at in difference.written)

        def may_tell(difference: Difference) -> bool:
            return has_mark(difference) or any(
                alignment.heard[at].token.form not in negations for at in difference.heard
            )

        return [list(filter(may_tell, chain)) for chain in _chains(alignment.differences) if any(map(has_mark, chain))]

    def hides_numbers(self, written: range) -> bool:
        """Says whether a long number that is heard here is concealed. It is not where the transcript has one too."""
        return all(self._alignment.written[at].token.sort is not Sort.NUMBER for at in written)

    def concealed_among(self, heard: range, numbers_too: bool) -> set[int]:
        """Returns the positions of the hearing's words, among these tokens, that may be what was withheld."""
        if not self.is_wary or not heard:
            return set()
        places = self._alignment.words_of(heard)
        words = self._alignment.hearing.words[places.start : places.stop]
        held = self._secrets.index.held(["".join(word.text for word in words)])
        return {places[at] for at in spelt_like(words, held, self._secrets.names)} | self.strangers_among(
            heard, numbers_too
        )

    def strangers_among(self, heard: range, numbers_too: bool) -> set[int]:
        """Returns the words that may be a name, and the long numbers, that the transcript has nowhere."""
        words = self._alignment.hearing.words
        found: set[int] = set()
        for places, token in self._alignment.heard[heard.start : heard.stop]:
            text = "".join(words[at].text for at in places)
            opens_a_sentence = not places.start or words[places.start - 1].text.endswith((".", "?", "!"))
            if token.sort is Sort.NUMBER:
                is_strange = numbers_too and len(token.form) >= _LONG_NUMBER and token.form not in self._written
            elif _SPELT_OUT.search(text):
                is_strange = True
            elif text.lower() == text.upper():  # In a script with no capitals, any word may be a name.
                is_strange = self.is_wary and token.form not in self._written
            elif text.islower() or token.form in NAMES_NOBODY or token.form in self._capitalised or "'" in text[:3]:
                is_strange = False
            elif opens_a_sentence and (token.form not in ALSO_NAMES or token.form in GRAMMAR):
                is_strange = token.form not in self._written and token.form not in self._in_lower_case
            else:
                is_strange = True
            if is_strange and token.form:
                found.update(places)
        return found

    @cached_property
    def _written(self) -> set[str]:
        return {each.token.form for each in self._alignment.written}

    @cached_property
    def _capitalised(self) -> set[str]:
        turns = self._alignment.turns
        return {token.form for turn, token in self._alignment.written if turns[turn].text[token.start].isupper()}

    @cached_property
    def _in_lower_case(self) -> set[str]:
        return set(tokens(" ".join(word.text for word in self._alignment.hearing.words if word.text.islower())))

    def hearing(self) -> Hearing:
        """Returns the hearing as it may be stored."""
        alignment = self._alignment
        if self.is_wary and not alignment.belongs:
            return without_words(alignment.hearing, set(range(len(alignment.hearing.words))))
        concealed: set[int] = set()
        for difference in alignment.differences:
            concealed |= self.concealed_among(difference.heard, self.hides_numbers(difference.written))
        for chain in self.at_marks:
            concealed.update(word for difference in chain for word in alignment.words_of(difference.heard))
        matched = {word for _, at in alignment.pairs for word in alignment.heard[at].words}
        return without_words(alignment.hearing, concealed - matched)


def _chains(differences: Sequence[Difference]) -> list[list[Difference]]:
    chains: list[list[Difference]] = []
    for difference in differences:
        if not chains or difference.written.start - chains[-1][-1].written.stop >= _FIRM:
            chains.append([])
        chains[-1].append(difference)
    return chains

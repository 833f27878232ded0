"""Taking phrases out of text of every kind."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

from earwitness.domain.transcripts.transcript import TEXT_FIELDS, Details, Turn
from earwitness.domain.verify.edits import REDACTED, Turns, phrase_pattern
from earwitness.domain.words import UNSPACED

_WORD = re.compile(r"\w+")
_QUOTE = 6  # words running


class Scrubber:
    def __init__(self, phrases: Sequence[str], is_wary: bool = False) -> None:
        """A wary one is for text about others. It takes a lone word only as a name: "May", and never "may"."""
        self.phrases = tuple(phrases)
        lone = [phrase for phrase in phrases if is_wary and phrase.isalpha() and not UNSPACED.search(phrase)]
        names = phrase_pattern([word[0].upper() + word[1:] for word in lone if len(word) > 2]).pattern
        rest = phrase_pattern([phrase for phrase in phrases if phrase not in lone]).pattern
        # The mark itself is passed over, so that scrubbing twice changes nothing.
        self._pattern = re.compile(f"{re.escape(REDACTED)}|{rest}|(?-i:{names})", re.IGNORECASE)

    def spans(self, text: str) -> list[tuple[int, int]]:
        return [match.span() for match in self._pattern.finditer(text) if match[0] != REDACTED]

    def text(self, text: str) -> str:
        return self._pattern.sub(REDACTED, text)

    def name(self, name: str) -> str:
        """Of a file or a transcript, in which words may be joined by dashes or underscores."""
        spans = self.spans(re.sub(r"[-_.]", " ", name))
        for start, stop in reversed(spans):
            name = name[:start] + REDACTED + name[stop:]
        return self.text(name)

    def value(self, value: Any) -> Any:
        """Whatever JSON can hold."""
        if isinstance(value, dict):
            return {self.text(name): self.value(inner) for name, inner in value.items()}
        if isinstance(value, list | tuple):
            return [self.value(inner) for inner in value]
        if type(value) in (int, float) and len(str(value)) > 4 and self.spans(str(value)):
            return REDACTED
        return self.text(value) if isinstance(value, str) else value

    def turns(self, turns: Iterable[Turn]) -> Turns:
        return tuple(
            t._replace(speaker=self.text(t.speaker), text=self.text(t.text), metadata=self.value(t.metadata))
            for t in turns
        )

    def details(self, details: Details) -> Details:
        fields: dict[str, Any] = {name: self.text(getattr(details, name)) for name in TEXT_FIELDS}
        return replace(details, metadata=self.value(dict(details.metadata)), **fields)

    def with_parts(self, left: Iterable[str]) -> "Scrubber":
        """Also each telling word of the phrases that the text no longer holds: a note may quote only a surname."""
        kept = {word for text in left for word in _WORD.findall(text.casefold())}
        parts = (word for phrase in self.phrases for word in _WORD.findall(phrase))
        return Scrubber([*self.phrases, *(word for word in parts if len(word) > 3 and word.casefold() not in kept)])

    def for_names(self) -> "Scrubber":
        """Also each part of what looks like a name: a file may be called by the surname alone."""
        names = (words for words in map(str.split, self.phrases) if len(words) <= 4 and words[-1].istitle())
        return Scrubber(
            [*self.phrases, *(word for words in names for word in words if len(word) > 2 and word.istitle())]
        )


def quotes_in(text: str) -> set[tuple[str, ...]]:
    """Every run of words long enough to count as a quotation."""
    words = _WORD.findall(text.casefold())
    return set(zip(*(words[start:] for start in range(_QUOTE)), strict=False))

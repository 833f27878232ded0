"""Numbers in place of people's names, for a report that leaves the team."""

import re
import unicodedata
from collections.abc import Sequence

from earwitness.domain.words import UNSPACED

_NEVER_MATCHES = "(?!)"


def _unaccented(text: str) -> str:
    return "".join(c for c in unicodedata.normalize("NFD", text) if not unicodedata.combining(c))


def _whole_word(text: str) -> str:
    """Returns a pattern for the text as a word of its own, or anywhere if its script has no spaces."""
    if UNSPACED.search(text):
        return re.escape(text)
    return rf"(?<![^\W_]){re.escape(text)}(?![^\W_])"


class Aliases:
    def __init__(self, names: Sequence[str] = ()) -> None:
        """Numbers the people in the order given. With no names it changes nothing."""
        self._aliases = {name: f"Rater {number}" for number, name in enumerate(names, 1)}
        parts: dict[str, str] = {}
        for name, alias in self._aliases.items():
            parts |= {part: alias for part in name.split() if len(part) > 2}
        parts |= {_unaccented(part): alias for part, alias in parts.items()}
        spellings = parts | self._aliases
        self._spellings = {text.casefold(): alias for text, alias in spellings.items()}
        patterns = [_whole_word(text) for text in sorted(spellings, key=len, reverse=True) if len(text) > 1]
        self._pattern = re.compile("|".join(patterns) or _NEVER_MATCHES, re.IGNORECASE)

    def name(self, name: str) -> str:
        """Returns a person's alias, or the name itself if it has none."""
        return self._aliases.get(name, name)

    def text(self, text: str) -> str:
        """Replaces names, and parts of names, in what people wrote."""
        return self._pattern.sub(lambda match: self._spellings.get(match[0].casefold(), "a rater"), text)

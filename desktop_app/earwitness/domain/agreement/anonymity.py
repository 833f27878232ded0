"""Numbers in place of people's names, for a report that leaves the team."""

import re
import unicodedata
from collections.abc import Sequence

from earwitness.domain.words import UNSPACED


def _unaccented(text: str) -> str:
    return "".join(c for c in unicodedata.normalize("NFD", text) if not unicodedata.combining(c))


class Aliases:
    def __init__(self, names: Sequence[str] = ()) -> None:
        """Numbered in the order given. With no names it changes nothing."""
        self._aliases = {name: f"Rater {number}" for number, name in enumerate(names, 1)}
        parts = {part: alias for name, alias in self._aliases.items() for part in name.split() if len(part) > 2}
        parts |= {_unaccented(part): alias for part, alias in parts.items()}
        self._spellings = {text.casefold(): alias for text, alias in (parts | self._aliases).items()}
        each = (
            re.escape(text) if UNSPACED.search(text) else rf"(?<![^\W_]){re.escape(text)}(?![^\W_])"
            for text in sorted(parts | self._aliases, key=len, reverse=True)
            if len(text) > 1
        )
        self._pattern = re.compile("|".join(each) or "(?!)", re.IGNORECASE)

    def name(self, name: str) -> str:
        return self._aliases.get(name, name)

    def text(self, text: str) -> str:
        """For what people wrote, in which a name may be mentioned."""
        return self._pattern.sub(lambda match: self._spellings.get(match[0].casefold(), "a rater"), text)

"""Finding the passages that a judge quotes. A quotation is in the text or it is not: nothing is matched loosely."""

import re
import unicodedata
from collections.abc import Mapping

from earwitness.domain.errors import InputError
from earwitness.domain.passages.codebook import Codebook
from earwitness.domain.passages.passage import Passage, in_order
from earwitness.domain.words import UNSPACED

_WORD_CHARACTER = re.compile(r"\w")
_STRAIGHT = str.maketrans("‘’“”", "''\"\"")


def located(given: object, texts: Mapping[int, str], codebook: Codebook) -> tuple[Passage, ...]:
    """Returns the passages of a judge's answer, or raises `InputError` if any cannot be placed for certain.

    `texts` has the turns that may be quoted. The errors do not repeat a quotation, since the lead reads them and may
    have yet to rate the item.
    """
    if not isinstance(given, list):
        raise InputError("the answer is not a list of passages.")
    found = []
    for number, entry in enumerate(given, 1):
        if not isinstance(entry, dict) or not isinstance(entry.get("quotation"), str):
            raise InputError(f"passage {number} has no quotation.")
        code = codebook.find(str(entry.get("code")))
        if code is None:
            raise InputError(f"passage {number} has a code that is not in the codebook.")
        places = _placed(entry["quotation"], entry.get("turn"), texts)
        if len(places) != 1:
            fault = "occurs more than once" if places else "is not in the text that can be coded"
            raise InputError(f"the quotation of passage {number} {fault}.")
        found.append(Passage(*places[0], str(code.value)))
    return in_order(found)


def _placed(quotation: str, named: object, texts: Mapping[int, str]) -> list[tuple[int, int, int]]:
    """Returns each turn, start and end of a quotation: in the turn that was named if it is there, or else in any."""
    if type(named) is int and (own := _places(quotation, texts.get(named, ""))):
        return [(named, *place) for place in own]
    return [(turn, *place) for turn, text in texts.items() for place in _places(quotation, text)]


def _places(quotation: str, text: str) -> list[tuple[int, int]]:
    """Returns where a quotation stands as whole words, however its spaces, accents and quote marks are typed."""
    quotation = quotation.translate(_STRAIGHT)
    text = text.translate(_STRAIGHT)
    found: set[tuple[int, int]] = set()
    for spelling in {quotation, unicodedata.normalize("NFC", quotation), unicodedata.normalize("NFD", quotation)}:
        if words := spelling.split():
            pattern = r"\s+".join(map(re.escape, words))
            found.update(match.span(1) for match in re.finditer(f"(?=({pattern}))", text))
    return sorted(span for span in found if not any(_is_inside_a_word(text, at) for at in span))


def _is_inside_a_word(text: str, at: int) -> bool:
    if not 0 < at < len(text):
        return False
    pair = text[at - 1 : at + 1]
    if unicodedata.combining(pair[1]):
        return True
    return all(map(_WORD_CHARACTER.match, pair)) and not UNSPACED.search(pair)

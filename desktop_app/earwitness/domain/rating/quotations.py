"""Finding the turns that a coding sheet quotes."""

import re
import unicodedata
from collections.abc import Sequence

from earwitness.domain.words import UNSPACED


def _comparable(text: str) -> str:
    """Returns the words alone, with a space round each, so that only whole words match."""
    words = " ".join(re.findall(r"[^\W_]+", unicodedata.normalize("NFKC", text).casefold()))
    return words.replace(" ", "") if UNSPACED.search(words) else f" {words} "


def quoted_turns(turns: Sequence[str], quotes: Sequence[str]) -> list[int]:
    """Returns the turn that holds each quotation, counted from 1, or 0 where that cannot be told.

    The quotations are in the order of the sheet. One that is in several turns, such as "Yeah", is placed by its
    neighbours, where they leave it one turn, or as many turns as there are such quotations between them.
    """
    texts = [_comparable(turn) for turn in turns]
    wanted = [_comparable(quote) for quote in quotes]
    candidates = []
    for words in wanted:
        candidates.append([number for number, text in enumerate(texts, 1) if words.strip() and words in text])
    found = [own[0] if len(own) == 1 else 0 for own in candidates]
    anchors = [index for index, turn in enumerate(found) if turn]
    for before, after in zip([-1, *anchors], [*anchors, len(quotes)], strict=True):
        first = found[before] if before >= 0 else 1
        last = found[after] if after < len(quotes) else len(turns)
        between = []
        for index in range(before + 1, after):
            inside = [number for number in candidates[index] if first <= number <= last]
            between.append([number for number in inside if texts[number - 1] == wanted[index]] or inside)
        found[before + 1 : after] = _in_order(between, wanted[before + 1 : after])
    return found


def _in_order(candidates: Sequence[list[int]], wanted: Sequence[str]) -> list[int]:
    """Gives a quotation its only candidate or, if it occurs as often as it has candidates, the next of them."""
    found = []
    for index, (own, words) in enumerate(zip(candidates, wanted, strict=True)):
        if len(own) == 1:
            found.append(own[0])
        elif own and len(own) == wanted.count(words):
            found.append(own[wanted[:index].count(words)])
        else:
            found.append(0)
    return found

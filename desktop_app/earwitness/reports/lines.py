"""Breaking text in any script into lines of a given width."""

import re
import unicodedata
from collections.abc import Callable, Iterator

_UNSPACED = "[\u2e80-\u30ff\u3400-\u9fff\uf900-\ufaff\uff00-\uffef\U00020000-\U0003ffff]"
_NEVER_FIRST = "、。，．：；？！）］｝〉》」』】〕・ー々ゝゞヽヾぁぃぅぇぉっゃゅょゎァィゥェォッャュョヮ…”’,.:;?!)%"
_NEVER_LAST = "（［｛〈《「『【〔“‘("
_BREAK = re.compile(
    r"(?<= )(?! )"
    r"|(?<=[^\W\d][-/_])(?=[^\W\d])"
    rf"|(?:(?<={_UNSPACED})|(?={_UNSPACED}))(?<![{_NEVER_LAST}])(?![ {_NEVER_FIRST}])"
)
_LONGEST_WORD = 400  # A longer one fits no line, and need not be measured.


def words(text: str) -> list[str]:
    """Splits one line wherever it may be broken. Each piece keeps the spaces after it."""
    return [piece for piece in _BREAK.split(text) if piece]


def broken(text: str, room: float, width: Callable[[str], float]) -> list[str]:
    """Returns the text as lines no wider than `room`. A word is broken only if no line could hold it."""
    lines = []
    for paragraph in text.split("\n"):
        line = ""
        used = 0.0
        for piece in _pieces(paragraph, room, width):
            if line and used + width(piece.rstrip(" ")) > room:
                lines.append(line.rstrip(" "))
                line = ""
                used = 0
            line += piece
            used += width(piece)
        lines.append(line.rstrip(" "))
    return lines


def _pieces(text: str, room: float, width: Callable[[str], float]) -> Iterator[str]:
    for word in words(text):
        if len(word) <= _LONGEST_WORD and width(word.rstrip(" ")) <= room:
            yield word
            continue
        letter = ""
        for character in word:
            if letter and not unicodedata.category(character).startswith("M"):  # An accent stays on its letter.
                yield letter
                letter = ""
            letter += character
        yield letter

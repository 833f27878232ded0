"""Text as a row of spoken words, spelt so that a transcriber's and a recogniser's habits do not differ."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from enum import Enum, auto
from functools import lru_cache
from typing import NamedTuple

from earwitness.domain.speech import numbers
from earwitness.domain.words import UNSPACED


class Sort(Enum):
    WORD = auto()
    NUMBER = auto()
    FILLER = auto()
    UNCLEAR = auto()  # The transcriber could not make it out.
    WITHHELD = auto()  # A pseudonym, or a mark or an editor's words in place of a few of the speaker's.
    REMOVED = auto()  # A mark that says that something was taken out, which may be a whole passage.


class Token(NamedTuple):
    form: str
    start: int  # characters of its text
    stop: int
    sort: Sort = Sort.WORD
    parts: tuple[str, ...] = ()  # the numbers that stand together in it


_LETTER = rf"(?:(?!{UNSPACED.pattern})[^\W\d_]|[\u0300-\u036f\u0900-\u0963\u0981-\u0df3])"
_PIECE = re.compile(
    r"(?P<mark>\[[^\[\]]{0,300}\]+|<[^<>]{0,60}>|\{[^{}]{0,60}\}|\((?:[^()\s]*\s){0,3}[^()\s]*\)+"
    r"|\([^()]{0,80}(?:redact|remov|omit|withh|anonym)[^()]{0,80}\)"
    r"|\b[Xx]{3,}\b|\*{3,}|_{3,}|█+|/RD-[A-Z]+-\d+/|\bREDACTED\b)"
    rf"|\d{{1,3}}(?:,\d{{3}})+(?!\d)|(?<=\d)\.(?=\d)|\d+(?:(?:st|nd|rd|th|'?s)\b)?"
    rf"|{_LETTER}+(?:'{_LETTER}+)*|{UNSPACED.pattern}|[%&]"
)
_SOUND = re.compile(
    r"\W*(?:(?:both|all|long|short|soft)\s+)?(?:(?:laugh|chuckl|giggl|cough|sigh|paus|sniff|breath)(?:e|e?s|ing|ter)?"
    r"|silence|noise|music|applause|clears throat|sic)\W*|\W*\d*[:.]\d[\d\s:.,-]*\W*|\(\.\)",
    re.IGNORECASE,
)
_REMOVED = re.compile(r"redact|remov|omit|delet|withh|anonym|off.the.record|\.\.\.|…|█", re.IGNORECASE)
_UNCLEAR = re.compile(r"inaudible|unintellig|unclear|indistinct|cross.?talk|overlap|\bunk\b|\?|\binaud", re.IGNORECASE)
_FILLER = re.compile(r"u+[hm]+|e+r+m*|a+h+m*|o+h+|h*m{2,}|h+m+|m+h+m+|huh|e+h+m*|euh|heu")
_ENDINGS = {"n't": "not", "'ll": "will", "'re": "are", "'ve": "have", "'m": "am", "'d": "would", "'s": "is"}
_SPELT_OUT = {
    "can't": "can not",
    "cannot": "can not",
    "cant": "can not",
    "won't": "will not",
    "wont": "will not",
    "shan't": "shall not",
    "ain't": "is not",
    "dunno": "do not know",
    "gonna": "going to",
    "wanna": "want to",
    "gotta": "got to",
    "kinda": "kind of",
    "sorta": "sort of",
    "alright": "all right",
    "ok": "okay",
    "yeah": "yes",
    "yep": "yes",
    "yup": "yes",
    "ya": "yes",
    "nope": "no",
    "nah": "no",
    "cause": "because",
    "cuz": "because",
    "cos": "because",
    "til": "until",
    "till": "until",
    "mr": "mister",
    "dr": "doctor",
    "%": "percent",
    "&": "and",
    ".": "point",
}
_NO_APOSTROPHE = re.compile(r"(do|does|did|is|was|are|were|has|have|had|could|would|should)nt")


@lru_cache(maxsize=4096)  # Of a transcript's turns, an edit changes one.
def tokens_of(text: str, is_english: bool, withheld: tuple[tuple[int, int], ...] = ()) -> tuple[Token, ...]:
    """Returns the words of a text. `withheld` are the places of pseudonyms, which were never said."""
    pieces = []
    for piece in _pieces(text, is_english):
        if any(start < piece.stop and piece.start < stop for start, stop in withheld):
            pieces.append(piece._replace(form="", sort=Sort.WITHHELD))
        else:
            pieces.append(piece)
    return tuple(_with_numbers(pieces, is_english))


def _pieces(text: str, is_english: bool) -> Iterator[Token]:
    for found in _PIECE.finditer(text.replace("’", "'")):
        if not found["mark"]:
            for form in _forms(found[0], is_english):
                yield Token(form, *found.span())
        elif _UNCLEAR.search(found[0]):
            yield Token("", *found.span(), Sort.UNCLEAR)
        elif not _SOUND.fullmatch(found[0]):
            yield Token("", *found.span(), Sort.REMOVED if _REMOVED.search(found[0]) else Sort.WITHHELD)


@lru_cache(maxsize=20_000)
def _forms(written: str, is_english: bool) -> tuple[str, ...]:
    word = unicodedata.normalize("NFKC", written).casefold().replace(",", "")
    if word[0].isdigit():
        return (word.replace("'", ""),)
    if not is_english:
        return tuple(word.split("'"))
    if word in _SPELT_OUT:
        return tuple(_SPELT_OUT[word].split())
    if negated := _NO_APOSTROPHE.fullmatch(word):
        return negated[1], "not"
    for ending, meaning in _ENDINGS.items():
        if word.endswith(ending) and word != ending:
            return word.removesuffix(ending), meaning
    return (word,)


def _with_numbers(pieces: Sequence[Token], is_english: bool) -> Iterator[Token]:
    """Makes one token of the numbers that stand together, and marks the fillers."""
    forms = [piece.form for piece in pieces]
    at = 0
    while at < len(pieces):
        piece = pieces[at]
        parts, stop = numbers.read(forms, at, is_english)
        if parts:
            yield Token(numbers.digits_of(parts), piece.start, pieces[stop - 1].stop, Sort.NUMBER, tuple(parts))
        elif _FILLER.fullmatch(piece.form) and (is_english or piece.form not in ("er", "um")):  # German, Portuguese
            yield piece._replace(sort=Sort.FILLER)
        else:
            yield piece
        at = max(stop, at + 1)

"""Numbers as they are said in English, so that "nineteen ninety-five" and "1995" compare equal."""

import re
from collections.abc import Sequence

_SMALL = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen "
    "seventeen eighteen nineteen"
)
_SMALL_ORDINALS = (
    "first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth thirteenth fourteenth "
    "fifteenth sixteenth seventeenth eighteenth nineteenth"
)
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_SCALES = {"hundred": 100, "thousand": 1000, "million": 10**6, "billion": 10**9}
_DIGITS = re.compile(r"(\d+)(?:st|nd|rd|th|s)?", re.ASCII)
_MOST_DIGITS = 30


def _values() -> dict[str, int]:
    values = {word: value for value, word in enumerate(_SMALL.split())}
    values |= {word: value for value, word in enumerate(_SMALL_ORDINALS.split(), 1)}
    for tens, word in enumerate(_TENS.split(), 2):
        for spelling in (word, f"{word[:-1]}ieth", f"{word[:-1]}ies"):
            values[spelling] = tens * 10
    return values


_VALUES = _values()


def read(words: Sequence[str], start: int, is_english: bool) -> tuple[list[str], int]:
    """Reads the numbers that stand together from this word on. Returns their digits, and where they stop.

    "Two thirty" gives 2 and 30, as "2:30" does. There are none if no number begins here.
    """
    numbers: list[str] = []
    at = start
    while at < len(words):
        digits, stop = _one_number(words, at, is_english)
        if not digits and numbers and is_english and _one_number(words, at + 1, is_english)[0]:
            if words[at] in ("oh", "o"):
                digits, stop = "0", at + 1
            elif words[at] == "point":
                digits, stop = ".", at + 1
        if not digits:
            break
        numbers.append(digits)
        at = stop
    return numbers, at


def digits_of(numbers: Sequence[str]) -> str:
    """Returns numbers that stand together as they are compared. A time or a price is often said with no point."""
    digits = "".join(numbers)
    if len(numbers) > 1 and numbers[-1] == "00":  # "2:00" is "two"
        return digits[:-2].removesuffix(".")
    return re.sub(r"\.(?=\d\d$)", "", digits)


def _one_number(words: Sequence[str], start: int, is_english: bool) -> tuple[str, int]:
    def word(at: int) -> str:
        return words[at] if at < len(words) else ""

    total = 0
    group = 0
    at = start
    written = _DIGITS.fullmatch(word(at))
    if written:
        if word(at + 1) not in _SCALES or not is_english or len(written[1]) > _MOST_DIGITS:
            return written[1], at + 1
        group = int(written[1])
        at += 1
    elif not is_english:
        return "", start
    elif word(at) == "zero":
        return "0", at + 1
    elif word(at) == "a" and word(at + 1) in _SCALES:
        at += 1

    while True:
        value = _VALUES.get(word(at))
        has_room = group % 100 == 0 or (group % 100 >= 20 and group % 10 == 0 and (value or 0) < 10)
        if value and has_room:
            group += value
        elif word(at) == "hundred" and group < 100:
            group = (group or 1) * 100
        elif word(at) in _SCALES and word(at) != "hundred" and (group or not total):
            total += (group or 1) * _SCALES[word(at)]
            group = 0
        elif not (word(at) == "and" and at > start and words[at - 1] in _SCALES and _VALUES.get(word(at + 1))):
            break
        at += 1
    return (str(total + group), at) if at > start else ("", start)

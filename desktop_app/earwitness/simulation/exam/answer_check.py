"""Checking a numeric answer exactly, and noticing an answer that is given away. Nothing is ever evaluated."""

import re
from collections.abc import Iterable
from fractions import Fraction

from earwitness.domain.words import tokens

_DIGITS = r"(?:\d{1,3}(?:,\d{3}){1,9}(?!\d)|\d{1,40})(?:\.\d{1,40})?|\.\d{1,40}"
_NUMBER = re.compile(rf"(?<![\d.])({_DIGITS})(?: ?/ ?({_DIGITS}))?")
_QUANTITY = re.compile(rf"(-?)[$€£]?(-?)(?:{_NUMBER.pattern}) ?([%°]?[^\W\d]*(?: [^\W\d]+){{0,3}})")
_FINAL = re.compile(r"(?:^\W*(?:final )?answer\W{0,3}:|^####|\\boxed(?=\{))(.{0,200})", re.I | re.M)
_NO_UNIT = re.compile(
    r"\b(?:or|not|to|and|than|least|most|dozen|hundred|thousand|\w+illion|k|m|pi|π|i|x|squared)s?\b", re.I
)
_SMALL = "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen"
_TENS = ("twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety")
_WORDS = {word: n for n, word in enumerate([*_SMALL.split(), "seventeen", "eighteen", "nineteen"])}
_WORDS |= {word: 10 * n for n, word in enumerate(_TENS, 2)}
_RUN = 8


def boxed(text: str) -> str:
    """What is in LaTeX's last box."""
    _, found, rest = text.rpartition("\\boxed{")
    depth = 1
    for at, mark in enumerate(rest if found else ""):
        if not (depth := depth + (mark == "{") - (mark == "}")):
            return rest[:at].strip()
    return ""


def _improper(mixed: re.Match[str]) -> str:
    whole, top, bottom = map(int, mixed.groups())
    return f"{whole * bottom + top}/{bottom}"


def _plain(text: str) -> str:
    text = re.sub(r"(?<![\d.])(\d{1,20}) ?\\[dt]?frac\{(\d{1,20})\}\{(\d{1,20})\}", _improper, text)
    text = re.sub(r"\\[dt]?frac\{(-?[\d.]+)\}\{([\d.]+)\}", r"\1/\2", text.replace("{,}", ","))
    return re.sub(r"\\text\{([^{}]*)\}|\\[!,()\[\]]|\\(?=[$%])|[*`]{2}", r"\1", text).replace("−", "-")


def _value(top: str, bottom: str | None) -> Fraction | None:
    divisor = Fraction((bottom or "1").replace(",", ""))
    return Fraction(top.replace(",", "")) / divisor if divisor else None


def quantity(text: str) -> tuple[Fraction, str] | None:
    """The one number that a text spells, and its unit."""
    found = _QUANTITY.fullmatch(" ".join(_plain(text[:200]).split()).strip("$* ").rstrip(".$* "))
    if not found or _NO_UNIT.search(found[5]) or (value := _value(found[3], found[4])) is None:
        return None
    return -value if found[1] or found[2] else value, found[5].casefold().strip()


def _final(reply: str) -> tuple[Fraction, str] | None:
    """None unless everything that it marks as its answer is one number, with no other after it."""
    if not (marked := list(_FINAL.finditer(reply))):
        return quantity(reply)
    said = [boxed(f"\\boxed{m[1]}") if m[1][:1] == "{" else boxed(m[1]) or m[1] for m in marked]
    found = set(map(quantity, [*said, *(boxed(f"\\boxed{{{rest}") for rest in reply.split("\\boxed{")[1:])]))
    given = found.pop() if len(found) == 1 else None
    return given if given and _numbers(reply[marked[-1].start() :]) <= {abs(given[0])} else None


def is_exactly(reply: str, reference: str) -> bool | None:
    """None where it takes judgment: no one final number, another unit, or what may be a rounding."""
    given, right = _final(reply), quantity(reference)
    if given is None or right is None or len(set("$€£").intersection(reply + reference)) > 1:
        return None
    if given[0] == right[0]:
        return True if given[1] in ("", right[1]) else None
    may_be_rounded = given[0].denominator * right[0].denominator > 1 and abs(given[0] - right[0]) <= Fraction(1, 20)
    return None if may_be_rounded or given[1] != right[1] else False


def _numbers(text: str) -> set[Fraction | int | None]:
    words, spelt = tokens(text), set[Fraction | int | None]()
    for before, word, after in zip(["", *words], words, [*words[1:], ""], strict=False):
        if word in _WORDS and not (before in _TENS and _WORDS[word] < 10):
            spelt.add(_WORDS[word] + (_WORDS[after] if word in _TENS and _WORDS.get(after, 10) < 10 else 0))
    return spelt | {_value(top, bottom) for top, bottom in _NUMBER.findall(_plain(text))}


def _holds(text: str, reference: str) -> bool:
    if number := quantity(reference):
        return abs(number[0]) in _numbers(text)
    if len(tokens(reference)) <= 4 and len(numbers := _numbers(reference)) == 1 and re.search(r"\d", reference):
        return numbers <= _numbers(text)
    words = [word for word in tokens(reference) if word not in ("a", "an", "the")]
    flat = " ".join(word for word in tokens(text) if word not in ("a", "an", "the"))
    return f" {' '.join(words)} " in f" {flat} " if words else reference in text


def _runs(text: str) -> Iterable[tuple[str, ...]]:
    words = tokens(text)
    return (tuple(words[at : at + _RUN]) for at in range(len(words) - _RUN + 1))


def gives_away(text: str, answer: str, solution: str = "", seen: str = "") -> bool:
    """It holds the answer, or eight words running of it or the solution, beyond what is in the text already `seen`."""
    secret = {*_runs(answer), *_runs(solution)}.difference(_runs(seen))
    return (_holds(text, answer) and not _holds(seen, answer)) or not secret.isdisjoint(_runs(text))

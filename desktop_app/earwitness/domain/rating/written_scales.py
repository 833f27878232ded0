"""Scales as people write them."""

import re
from collections.abc import Collection

from earwitness.domain.errors import InputError
from earwitness.domain.rating.values import as_number, as_set, cell_text
from earwitness.domain.words import quoted

_CUSTOMARY = (
    "strongly disagree,disagree,neutral,agree,strongly agree",
    "strongly disagree,disagree,neither agree nor disagree,agree,strongly agree",
    "never,rarely,sometimes,often,always",
    "low,medium,high",
    "poor,fair,good,very good,excellent",
    "very poor,poor,fair,good,very good",
    "very bad,bad,neutral,good,very good",
    "very low,low,medium,high,very high",
    "not at all,slightly,moderately,very,extremely",
)
_STRENGTHS = dict.fromkeys(("slightly", "mildly"), 1) | dict.fromkeys(("somewhat", "moderately", "rather"), 2)
_STRENGTHS |= dict.fromkeys(("strongly", "very"), 4) | dict.fromkeys(("extremely", "completely", "totally"), 5)
_GRADED = re.compile(rf"(?:(?P<grade>{'|'.join(_STRENGTHS)}) )?(?P<not>dis|un|not )?(?P<word>\w+)")
_MIDDLE = re.compile(r"neutral|undecided|neither \w+ n?or \w+")


def point_key(point: str, ordered: bool = False) -> str:
    """Returns the spelling by which points are compared.

    `3` and `3.0` are one point, and so are `Yes` and `yes`; but the label `007` is not `7`, nor `1.10` `1.1`.
    """
    number = as_number(point)
    if number is None or (not ordered and re.match(r"0\d|\d+\.\d*[1-9]0+$", point)):
        return " ".join(point.casefold().split())
    return cell_text(number)


def parse_scale(text: str) -> dict[str, str]:
    """Returns points with their labels, in order, from `1,2,3`, `low,high`, `1=No,2=Yes`, `1..7` or a JSON array."""
    entries = _entries(text)
    points = [point for point, _ in entries]
    fewest = 2 if as_set(text) is None else 1
    has_repeats = len(set(map(point_key, points))) < len(points)
    if len(points) < fewest or not all(points) or has_repeats:
        raise InputError(f"The scale {quoted(text)} must list two or more different values, such as 1,2,3,4.")
    return {point: label or point for point, label in entries}


def _entries(text: str) -> list[tuple[str, str]]:
    """Returns each point as it is written, with its label or a blank."""
    span = re.fullmatch(r"\s*(?P<first>-?\d{1,4})\s*(?:\.\.|to)\s*(?P<last>-?\d{1,4})\s*", text)
    if span:
        return [(str(point), "") for point in range(int(span["first"]), int(span["last"]) + 1)]
    members = as_set(text)
    if members is not None:
        return [(point, "") for point in members]
    entries = []
    for entry in text.split(","):
        point, _, label = entry.partition("=")
        entries.append((point.strip(), label.strip()))
    return entries


def customary_scale(labels: Collection[str]) -> tuple[str, ...]:
    """Returns the well-known ordered scale that these labels come from, if there is one."""
    keys = {point_key(label) for label in labels}
    if len(keys) > 2:
        for written in _CUSTOMARY:
            scale = tuple(written.split(","))
            if keys <= set(scale):
                return scale
        return _two_sided(keys)
    return ()


def _two_sided(labels: Collection[str]) -> tuple[str, ...]:
    """Orders labels such as `very unlikely`, `neutral` and `somewhat likely`, if they are all grades of one word."""
    places = {}
    words = set()
    for label in labels:
        if _MIDDLE.fullmatch(label):
            places[label] = 0
        elif match := _GRADED.fullmatch(label):
            strength = _STRENGTHS.get(match["grade"], 3)
            places[label] = -strength if match["not"] else strength
            words.add(match["word"])
    has_both_sides = min(places.values(), default=0) < 0 < max(places.values(), default=0)
    if len(set(places.values())) < len(labels) or len(words) > 1 or not has_both_sides:
        return ()
    return tuple(sorted(places, key=places.__getitem__))

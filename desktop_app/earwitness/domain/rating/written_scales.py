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
)


def point_key(point: str, ordered: bool = False) -> str:
    """`3` and `3.0` are one point, and so are `Yes` and `yes`; but the label `007` is not `7`, nor `1.10` `1.1`."""
    number = as_number(point)
    if number is None or (not ordered and re.match(r"0\d|\d+\.\d*[1-9]0+$", point)):
        return " ".join(point.casefold().split())
    return cell_text(number)


def parse_scale(text: str) -> dict[str, str]:
    """Points with their labels, in order: from `1,2,3`, `low,high`, `1=No,2=Yes`, `1..7` or a JSON array."""
    if (span := re.fullmatch(r"\s*(-?\d{1,4})\s*(?:\.\.|to)\s*(-?\d{1,4})\s*", text)) is not None:
        entries = [(str(point), "") for point in range(int(span[1]), int(span[2]) + 1)]
    elif (points := as_set(text)) is not None:
        entries = [(point, "") for point in points]
    else:
        entries = [(point.strip(), label.strip()) for point, _, label in (e.partition("=") for e in text.split(","))]
    if (
        len(entries) < (2 if as_set(text) is None else 1)
        or not all(point for point, _ in entries)
        or len({point_key(p) for p, _ in entries}) < len(entries)
    ):
        raise InputError(f"The scale {quoted(text)} must list two or more different values, such as 1,2,3,4.")
    return {point: label or point for point, label in entries}


def customary_scale(labels: Collection[str]) -> tuple[str, ...]:
    """The well-known ordered scale that these labels come from, if there is one."""
    keys = {point_key(label) for label in labels}
    scales = (tuple(scale.split(",")) for scale in _CUSTOMARY)
    return next((scale for scale in scales if len(keys) > 2 and keys <= set(scale)), ())

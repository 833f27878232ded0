"""The values in a ratings table, placed on a scale."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from earwitness.domain.errors import InputError
from earwitness.domain.rubric import Level
from earwitness.domain.table import RatingRow
from earwitness.domain.values import as_number, as_set, cell_text
from earwitness.domain.words import listed, quoted
from earwitness.stats.ratings import Categories

# Ratio and set distances need a table of every answer against every other.
_MOST_TABULATED = 5000


@dataclass(frozen=True)
class Coding:
    categories: Categories
    codes: Mapping[str, int]  # by the text of a cell
    answers: Sequence[tuple[str, ...]]  # for each code, the points that it holds
    points: Sequence[str]  # the whole scale, in order


def parse_scale(text: str) -> tuple[str, ...]:
    """`1,2,3,4`, or a JSON array."""
    points = as_set(text) or tuple(point.strip() for point in text.split(","))
    if len(points) < 2 or not all(points) or len({_key(point) for point in points}) < len(points):
        raise InputError(f"The scale {quoted(text)} must list two or more different values, such as 1,2,3,4.")
    return points


def infer_level(cells: Mapping[str, RatingRow], scale: Sequence[str]) -> Level:
    """`cells` holds each distinct value with the first row that has it."""
    if any(as_set(text) is not None for text in cells):
        return Level.JACCARD
    numbers = {text: as_number(text) for text in scale or cells}
    words = [text for text, number in numbers.items() if number is None]
    if not words:
        if len(set(numbers.values())) <= 2:
            return Level.NOMINAL
        return Level.ORDINAL if all(isinstance(number, int) for number in numbers.values()) else Level.INTERVAL
    if not scale and len(words) < len(numbers):
        raise _at(
            cells[words[0]],
            f"{quoted(words[0])} is not a number, though other values are. Leave the cell blank if it means "
            "no answer, or choose the nominal level if the values are labels.",
        )
    return Level.NOMINAL


def code(cells: Mapping[str, RatingRow], level: Level, scale: Sequence[str]) -> Coding:
    members = {text: _members(text, row, level) for text, row in cells.items()}
    points: dict[str, str] = {}
    for point in scale or sorted({point for held in members.values() for point in held}):
        points.setdefault(_key(point, level), point)
    for text, held in members.items():
        for point in held:
            if _key(point, level) not in points:
                raise _at(cells[text], f"{quoted(point)} is not on the scale, which is {listed(scale, 'or')}.")
    places = _places(points, cells, level, declared=bool(scale))
    keys = sorted(points, key=lambda key: places[key])
    rank = {key: index for index, key in enumerate(keys)}

    chosen = {text: tuple(sorted({rank[_key(point, level)] for point in held})) for text, held in members.items()}
    given = sorted(set(chosen.values()))
    if len(given) > _MOST_TABULATED and (level.is_set or level is Level.RATIO):
        raise InputError(
            f"The {level} level can handle {_MOST_TABULATED:,} different answers; this has {len(given):,}."
        )
    declared = np.array([places[key] for key in keys], dtype=float)
    if level.is_set or any(len(ranks) != 1 for ranks in given):  # At the nominal level, sets match or do not.
        held_by = np.zeros((len(given), len(keys)), dtype=bool)
        for row, ranks in zip(held_by, given, strict=True):
            row[list(ranks)] = True
        categories = Categories(level, np.arange(len(given), dtype=float), declared, held_by)
    else:
        categories = Categories(level, declared[[ranks[0] for ranks in given]], declared)
    index = {ranks: number for number, ranks in enumerate(given)}
    labels = [points[key] for key in keys]
    answers = [tuple(labels[i] for i in ranks) for ranks in given]
    return Coding(categories, {text: index[ranks] for text, ranks in chosen.items()}, answers, labels)


def _members(text: str, row: RatingRow, level: Level) -> tuple[str, ...]:
    members = as_set(text)
    if members is None:
        if level.is_set and re.search(r"^\[|[,;|]", text):
            raise _at(row, f'{quoted(text)} is not a set. Write a set as a JSON array, such as ["a", "b"].')
        return (text,)
    if level.is_ordered:
        raise _at(row, f"{quoted(text)} is a set, which needs the jaccard or masi level.")
    return members


def _key(point: str, level: Level = Level.NOMINAL) -> str:
    """`3` and `3.0` are one point, and so are `Yes` and `yes`; but the label `007` is not `7`."""
    number = as_number(point)
    if number is None or (not level.is_ordered and re.match(r"0\d", point)):
        return " ".join(point.casefold().split())
    return cell_text(number)


def _places(
    points: Mapping[str, str], cells: Mapping[str, RatingRow], level: Level, declared: bool
) -> dict[str, float]:
    numbers = {key: number for key in points if (number := as_number(key)) is not None}
    if not level.is_ordered or (len(numbers) < len(points) and declared and level is Level.ORDINAL):
        order = list(points) if declared or len(numbers) < len(points) else sorted(points, key=lambda k: numbers[k])
        return {key: float(index) for index, key in enumerate(order)}
    for key, point in points.items():
        if key not in numbers:
            remedy = " Give the scale in order, or use numbers." if level is Level.ORDINAL else ""
            raise _at(cells.get(point), f"{quoted(point)} is not a number, which the {level} level needs.{remedy}")
        if level is Level.RATIO and numbers[key] < 0:
            raise _at(cells.get(point), f"{quoted(point)} is negative, which the ratio level does not allow.")
        if abs(numbers[key]) > 1e15:
            raise _at(cells.get(point), f"{quoted(point)} is too large to be a rating.")
    return {key: float(number) for key, number in numbers.items()}


def _at(row: RatingRow | None, cause: str) -> InputError:
    return InputError(cause, file=row.file if row else "", place=row.place if row else "")

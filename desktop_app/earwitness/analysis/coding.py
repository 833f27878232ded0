"""The values in a ratings table, placed on a scale."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from earwitness.domain.agreement.results import UNNAMED
from earwitness.domain.errors import InputError, by_row
from earwitness.domain.pairs.sides import CHOICES
from earwitness.domain.rating.columns import Column, Mask, distinct, where
from earwitness.domain.rating.long_frame import place_text
from earwitness.domain.rating.rating_row import RowStatus
from earwitness.domain.rating.ratings_table import Measured, RatingsTable
from earwitness.domain.rating.values import as_number, as_set
from earwitness.domain.rating.written_scales import customary_scale, point_key
from earwitness.domain.studies.levels import Level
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
    is_of_sides: bool = False  # Its points are the sides of a pair.


class _OffScaleError(Exception):
    def __init__(self, causes: Mapping[str, str]) -> None:
        self.causes = causes  # by the text of a cell


def coding_of(measured: Measured, rows: pd.DataFrame, is_used: Mask, warnings: list[str]) -> Coding:
    """Codes the values of the marked rows by the criterion's level and scale, or else by what they hold.

    Guesses are added to `warnings`. An error lists every unusable value by row.
    """
    name = measured.name or UNNAMED
    cells = distinct(rows["value"][is_used])
    level = measured.level
    scale = measured.scale
    if not scale and level in (None, Level.ORDINAL):
        scale = customary_scale(cells)
        if scale:
            level = Level.ORDINAL
            warnings.append(f"{quoted(name)} was taken as ordinal, on the scale {', '.join(scale)}.")
    try:
        if not level:
            level = _infer_level(rows["value"][is_used], scale)
            warnings.append(f"No level was given for {quoted(name)}, so it was taken as {level}.")
        if not scale and (code := _likely_missing_code(cells)):
            warnings.append(
                f"In {quoted(name)}, {code} was counted as an answer. If it means unrated, give it as a missing code."
            )
        return _code(cells, level, scale)
    except _OffScaleError as error:
        bad = rows[is_used & where(rows["value"], error.causes.__contains__)]
        errors = []
        for value, file, *place in bad[["value", "file", "place", "line", "column"]].itertuples(index=False):
            errors.append(InputError(error.causes[value], file=file, place=place_text(*place)))
        raise by_row(errors) from None


def coding_of_cells(_: Measured, rows: pd.DataFrame, is_used: Mask, warnings: list[str]) -> Coding:
    """Gives each different cell a code of its own, for answers that are no points of a scale."""
    cells = distinct(rows["value"][is_used])
    places = np.arange(len(cells), dtype=float)
    codes = {cell: code for code, cell in enumerate(cells)}
    return Coding(Categories(Level.NOMINAL, places, places), codes, [(cell,) for cell in cells], ())


def codings_of(table: RatingsTable, warnings: list[str]) -> dict[str, Coding]:
    """Codes every answer to each criterion, whether it counts or not. Warns and refuses as `coding_of` does."""
    answers = table.answers
    is_answered = where(answers["status"], lambda status: status == RowStatus.ANSWERED)
    found = {}
    for measured in table.design.criteria:
        is_own = where(answers["criterion"], measured.name.__eq__)
        on_scale = replace(measured, scale=CHOICES) if measured.is_pair else measured  # A flip is a tie.
        found[measured.name] = coding_of(on_scale, answers, is_answered & is_own, warnings)
    return found


def _likely_missing_code(cells: Sequence[str]) -> str:
    numbers = {as_number(cell) for cell in cells}
    odd = numbers & {0, -1, -9, -99, 9, 99, 999}
    rest = numbers - odd
    return listed(sorted(odd)) if odd and len(rest) > 2 and rest <= set(range(1, 8)) else ""  # type: ignore[type-var]


def _infer_level(values: Column, scale: Sequence[str]) -> Level:
    cells = distinct(values)
    if any(as_set(text) is not None for text in cells):
        return Level.JACCARD
    numbers = {text: as_number(text) for text in scale or cells}
    words = [text for text, number in numbers.items() if number is None]
    if not words:
        if len(set(numbers.values())) <= 2:
            return Level.NOMINAL
        return Level.ORDINAL if all(isinstance(number, int) for number in numbers.values()) else Level.INTERVAL
    if not scale and len(words) < len(numbers):
        remedy = "Give it as a missing code, or choose the nominal level if the values are labels."
        if where(values, words.__contains__).mean() > 0.5:
            strays = [text for text in numbers if text not in words]
            raise _OffScaleError(
                {text: f"{quoted(text)} is a number, though most are labels. {remedy}" for text in strays}
            )
        raise _OffScaleError(
            {word: f"{quoted(word)} is not a number, though other values are. {remedy}" for word in words}
        )
    return Level.NOMINAL


def _code(cells: Sequence[str], level: Level, scale: Sequence[str]) -> Coding:
    def _key(point: str) -> str:
        return point_key(point, level.is_ordered)

    members = {text: (text,) if (held := as_set(text)) is None else held for text in cells}
    points: dict[str, str] = {}
    for point in scale or sorted({point for held in members.values() for point in held}):
        points.setdefault(_key(point), point)
    by_position = bool(scale) and level is Level.ORDINAL and any(as_number(point) is None for point in scale)
    if causes := {text: cause for text in cells if (cause := _fault(text, level, points, by_position))}:
        raise _OffScaleError(causes)
    places = _places(points, level, bool(scale), by_position)
    keys = sorted(points, key=lambda key: places[key])
    rank = {key: index for index, key in enumerate(keys)}

    chosen = {text: tuple(sorted({rank[_key(point)] for point in held})) for text, held in members.items()}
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


def _fault(text: str, level: Level, points: Mapping[str, str], by_position: bool) -> str:
    members = as_set(text)
    if members is not None and level.is_ordered:
        return f"{quoted(text)} is a set, which needs the jaccard or masi level."
    if members is None and level.is_set and re.search(r"^\[|[;|]|,\S", text):
        return f'{quoted(text)} is not a set. Write a set as a JSON array, such as ["a", "b"].'
    for point in (text,) if members is None else members:
        number = as_number(point)
        if point_key(point, level.is_ordered) not in points:
            return f"{quoted(point)} is not on the scale, which is {listed(points.values(), 'or')}."
        if not level.is_ordered or by_position:
            continue
        if number is None:
            return f"{quoted(point)} is not a number. Give it as a missing code, or give the scale in order."
        if abs(number) > 1e15 or (level is Level.RATIO and number < 0):
            return f"{quoted(point)} is {'negative' if number < 0 else 'too large'} for the {level} level."
    return ""


def _places(points: Mapping[str, str], level: Level, declared: bool, by_position: bool) -> dict[str, float]:
    numbers = {key: number for key in points if (number := as_number(key)) is not None}
    if level.is_ordered and not by_position:
        if len(numbers) < len(points):
            raise InputError(f"The {level} level needs a scale of numbers, such as 1=Low,2=High.")
        return {key: float(number) for key, number in numbers.items()}
    order = list(points) if declared or len(numbers) < len(points) else sorted(points, key=numbers.__getitem__)
    return {key: float(index) for index, key in enumerate(order)}

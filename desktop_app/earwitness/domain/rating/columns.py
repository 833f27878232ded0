"""Columns of text in which each different text is held, and worked on, once."""

from collections.abc import Callable, Hashable, Sequence
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import NDArray

Mask: TypeAlias = NDArray[np.bool_]
Positions: TypeAlias = NDArray[np.integer[Any]]
Column: TypeAlias = "pd.Categorical | pd.Series[Any]"  # a series must be categorical


def from_codes(codes: Positions, texts: Sequence[str]) -> pd.Categorical:
    """Returns the column that holds `texts[code]` for each code. The texts need not differ."""
    numbers, distinct = numbered(texts)
    if len(distinct) < len(texts):
        codes = numbers[codes]
    return pd.Categorical.from_codes(codes, pd.Index(distinct, dtype=object), validate=False)


def numbered(values: Sequence[Hashable]) -> tuple[Positions, list[Any]]:
    """Returns a number for each value, and the different values in the order in which they first appear."""
    # pandas.factorize would take two texts for the same if they differ only after a NUL character.
    distinct = list(dict.fromkeys(values))
    number = dict(zip(distinct, range(len(distinct)), strict=True))
    return np.fromiter(map(number.__getitem__, values), np.int32, len(values)), distinct


def categorical(texts: Sequence[str]) -> pd.Categorical:
    """Returns these texts as a column."""
    return from_codes(*numbered(texts))


def constant(text: str, length: int) -> pd.Categorical:
    """Returns a column that holds one text throughout."""
    return from_codes(np.zeros(length, dtype=np.int8), [text])


def parts(column: Column) -> tuple[Positions, list[str]]:
    """Returns a column's codes, and the texts that they stand for."""
    held: Any = column.array if isinstance(column, pd.Series) else column
    return held.codes, held.categories.tolist()


def texts_of(column: Column) -> list[str]:
    """Returns the text of every cell."""
    codes, texts = parts(column)
    found: list[str] = np.array(texts, dtype=object)[codes].tolist()
    return found


def distinct(column: Column) -> list[str]:
    """Returns the different texts that a column holds, in the order in which they first appear."""
    codes, texts = parts(column)
    if len(texts) == 1:
        return texts if len(codes) else []
    return [texts[code] for code in pd.unique(codes).tolist()]


def converted(column: Column, convert: Callable[[str], str]) -> pd.Categorical:
    """Returns the column with each text converted."""
    codes, texts = parts(column)
    return from_codes(codes, [convert(text) for text in texts])


def where(column: Column, test: Callable[[str], object]) -> Mask:
    """Marks the cells whose text passes a test."""
    codes, texts = parts(column)
    return np.array([bool(test(text)) for text in texts], dtype=bool)[codes]


def ranks(column: Column, order: Sequence[str] = ()) -> Positions:
    """Returns the place of each cell's text in `order`, or else among the texts when they are sorted."""
    codes, texts = parts(column)
    place = {text: index for index, text in enumerate(order or sorted(texts))}
    return np.array([place[text] for text in texts], dtype=np.int32)[codes]


def compacted(column: Column) -> pd.Categorical:
    """Returns the column with only the categories that it uses, in the order in which they first appear."""
    codes, texts = parts(column)
    renumbered, used = pd.factorize(codes)
    return from_codes(renumbered, [texts[code] for code in used.tolist()])


def combinations(*columns: Column) -> tuple[Positions, list[tuple[str, ...]]]:
    """Returns a number for each row, and the different rows of these columns in the order in which they appear."""
    numbers: Positions = np.zeros(len(columns[0]), dtype=np.int64)
    split = [parts(column) for column in columns]
    for codes, texts in split:
        if len(texts) > 1:
            numbers, _ = pd.factorize(numbers * len(texts) + codes)
    first = first_of_each(numbers, int(numbers.max(initial=-1)) + 1)
    cells = [np.array(texts, dtype=object)[codes[first]].tolist() for codes, texts in split]
    return numbers, list(zip(*cells, strict=True))


def combined(convert: Callable[..., str], *columns: Column) -> pd.Categorical:
    """Returns the column that a function makes from the texts of several."""
    numbers, rows = combinations(*columns)
    return from_codes(numbers, [convert(*row) for row in rows])


def chained(columns: Sequence[Column]) -> pd.Categorical:
    """Returns one column that holds these, one after another."""
    every_text: list[str] = []
    every_code = []
    for column in columns:
        codes, texts = parts(column)
        every_code.append(codes.astype(np.int32) + len(every_text))
        every_text += texts
    return from_codes(np.concatenate(every_code), every_text)


def replaced(column: Column, marked: Mask, text: str) -> pd.Categorical:
    """Returns the column with this text in the marked cells."""
    codes, texts = parts(column)
    return from_codes(np.where(marked, len(texts), codes.astype(np.int32)), [*texts, str(text)])


def filled_down(column: Column) -> pd.Categorical:
    """Returns the column with each blank cell given the text above it."""
    codes, texts = parts(column)
    source = np.maximum.accumulate(np.where(where(column, bool), np.arange(len(codes)), 0))
    return from_codes(codes[source], texts)


def first_of_each(codes: Positions, count: int) -> Positions:
    """Returns the position at which each of the codes from 0 to `count` first appears, or else the length."""
    first = np.full(count, len(codes))
    np.minimum.at(first, codes, np.arange(len(codes)))
    return first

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
    return pd.Categorical.from_codes(codes, pd.Index(distinct, dtype=object), validate=False)  # type: ignore[call-arg]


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


def compacted(column: Column) -> pd.Categorical:
    """Returns the column with only the categories that it uses, in the order in which they first appear."""
    codes, texts = parts(column)
    renumbered, used = pd.factorize(codes)
    return from_codes(renumbered, [texts[code] for code in used.tolist()])


def first_of_each(codes: Positions, count: int) -> Positions:
    """Returns the position at which each of the codes from 0 to `count` first appears, or else the length."""
    first = np.full(count, len(codes))
    np.minimum.at(first, codes, np.arange(len(codes)))
    return first

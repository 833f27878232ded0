"""The rows of a criterion that chooses a side, turned so that on one item "left" is always the same excerpt."""

from dataclasses import replace

import numpy as np
import pandas as pd

from earwitness.analysis.coding import Coding, coding_of
from earwitness.domain.pairs.sides import CHOICES, TIE, Orders, mirrored
from earwitness.domain.rating.columns import Mask, categorical, combined, converted, texts_of, where
from earwitness.domain.rating.long_frame import error_at
from earwitness.domain.rating.ratings_table import Measured
from earwitness.domain.words import quoted


def coding_of_choices(measured: Measured, rows: pd.DataFrame, is_used: Mask, warnings: list[str]) -> Coding:
    """Codes choices of side. A flip is a tie even where none was offered, but the scale stays as it was declared."""
    is_tie = is_used & where(rows["value"], TIE.__eq__)
    scale = CHOICES if is_tie.any() else measured.scale
    coding = replace(coding_of(replace(measured, scale=scale), rows, is_used, warnings), is_of_sides=True)
    if scale == measured.scale or (is_tie & ~rows["is_judge"].to_numpy()).any():
        return coding
    return replace(coding, categories=replace(coding.categories, declared=coding.categories.declared[:-1]))


def oriented(rows: pd.DataFrame) -> pd.DataFrame:
    """Returns the rows as if each item had been shown one way round, with `is_swapped` on those that were turned.

    That way is the one that most people saw. One rater's answers in both orders become one row, with `orders`.
    """
    rows = rows.assign(**{name: converted(rows[name], str.casefold) for name in ("value", "truth", "orders")})
    _check(rows)
    left = np.array(texts_of(rows["left"]), dtype=object)
    right = np.array(texts_of(rows["right"]), dtype=object)
    way = (left < right).astype(int) - (left > right)
    unit = rows["unit"].to_numpy()
    by_people = np.bincount(unit, way * ~rows["is_judge"].to_numpy())
    usual = np.where(by_people != 0, by_people, np.bincount(unit, way))
    is_swapped = way * np.where(usual < 0, -1, 1)[unit] < 0
    if not is_swapped.any():
        return rows.assign(is_swapped=is_swapped)
    turned = categorical(np.where(is_swapped, "swapped", "").tolist())
    rows = rows.assign(
        is_swapped=is_swapped,
        left=categorical(np.where(is_swapped, right, left).tolist()),
        right=categorical(np.where(is_swapped, left, right).tolist()),
        value=combined(_turned_choice, rows["value"], turned),
        truth=combined(_turned_choice, rows["truth"], turned),
        orders=combined(_turned_orders, rows["orders"], turned),
    )
    return _with_orders_joined(rows)


def _check(rows: pd.DataFrame) -> None:
    """Raises `InputError` at the first row whose truth, orders or systems cannot be those of its pair."""
    faults = {
        "truth": (where(rows["truth"], lambda truth: truth not in ("", *CHOICES)), "is not left, right or tie"),
        "orders": (where(rows["orders"], lambda cell: cell and not Orders.read(cell)), "are not as in “left right”"),
    }
    for column, (is_bad, why) in faults.items():
        if is_bad.any():
            at = int(is_bad.argmax())
            raise error_at(rows, at, f"the {column} {quoted(rows[column].iloc[at])} {why}.")
    named = rows[where(rows["left"], bool) | where(rows["right"], bool)]
    systems = pd.Series(combined(lambda *both: repr(sorted(both)), named["left"], named["right"]).codes)
    differs = (systems != systems.groupby(named["unit"].to_numpy()).transform("first")).to_numpy()
    if differs.any():
        at = int(differs.argmax())
        cause = f"the item {quoted(named['item'].iloc[at])} has other systems here. Give each pair an id of its own."
        raise error_at(named, at, cause)


def _turned_choice(choice: str, is_swapped: str) -> str:
    return mirrored(choice) if is_swapped else choice


def _turned_orders(cell: str, is_swapped: str) -> str:
    return " ".join(reversed(cell.split())) if is_swapped else cell


def _with_orders_joined(rows: pd.DataFrame) -> pd.DataFrame:
    """Makes one row of each two in which a rater answered one item once in each order."""
    is_single = rows["counts"].to_numpy() & ~where(rows["orders"], bool) & where(rows["value"], CHOICES.__contains__)
    single = rows[["slot", "repeat", "is_swapped"]].assign(at=np.arange(len(rows)))[is_single]
    single = single.drop_duplicates(["slot", "repeat", "is_swapped"], keep=False)
    both = single[~single["is_swapped"]].merge(single[single["is_swapped"]], on=["slot", "repeat"])
    values = texts_of(rows["value"])
    orders = texts_of(rows["orders"])
    for shown, swapped in zip(both["at_x"].tolist(), both["at_y"].tolist(), strict=True):
        answers = Orders(values[shown], mirrored(values[swapped]))
        values[shown] = answers.answer
        orders[shown] = answers.written()
    rows = rows.assign(value=categorical(values), orders=categorical(orders))
    return rows[~np.isin(np.arange(len(rows)), both["at_y"])]

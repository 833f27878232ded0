"""Signs that a table's rows and columns were given the wrong uses.

Each reason's first sentence holds none of the file's own text, so that a report can repeat it.
"""

import re
from collections.abc import Iterator, Sequence
from shlex import quote

import numpy as np
from numpy.typing import NDArray

from earwitness.domain.doubt import Doubt, Rival
from earwitness.domain.rating.columns import texts_of
from earwitness.domain.rating.mapping import Choices, ColumnUse, RowsAre, Use
from earwitness.domain.rating.values import as_number
from earwitness.domain.words import listed, quoted
from earwitness.formats.ratings import row_kinds
from earwitness.formats.ratings.cell_kinds import RATER_NAME, is_addresses, is_numeric, is_times, looks_like_answers
from earwitness.formats.ratings.file_table import FileTable, Uses, named
from earwitness.formats.ratings.keys import descriptive
from earwitness.formats.ratings.layout import Layout, has_unnamed_raters, is_standard
from earwitness.formats.sheets import header_key

_ROWS = {
    RowsAre.ITEMS: "Each row is an item",
    RowsAre.RATERS: "Each row is a rater",
    RowsAre.COUNTS: "Cells count the raters who gave each answer",
}
_A_QUALITY = re.compile(r"\w{3,}(ity|ness|ence|ency|ance|ancy|acy|tion|ment)|overall|depth|tone|style|grammar|\w+\?")
_FLAGS = {"0", "1", "yes", "no", "true", "false"}
_MOST_ROWS = 2000  # that are looked at, in setting rows against columns


def rows_rival(kind: RowsAre) -> Rival:
    """Returns the choice of what a row is."""
    return Rival(_ROWS[kind], f"--rows {kind}", {"rows": kind})


def use_rival(reading: str, names: Sequence[str], use: Use) -> Rival:
    """Returns the choice of one use for some columns."""
    options = " ".join(f"--column {quote(f'{name}={use}')}" for name in names)
    return Rival(reading, options, {"columns": dict.fromkeys(names, ColumnUse(use))})


def doubts(layout: Layout, choices: Choices) -> Iterator[Doubt]:
    """Yields what is doubtful in a layout, apart from what the user has chosen."""
    chosen = {header_key(name) for name in choices.columns}
    said = set()
    for table, uses in layout.tables:
        if is_standard(table):
            continue
        guessed = {name: use for name, use in uses.items() if header_key(name) not in chosen and name not in table.uses}
        found = [*_stray_columns(table, guessed), *_descriptive_columns(table, uses, guessed)]
        if choices.rows is None and named(guessed, Use.ANSWERS):
            found += _orientation(table, uses, layout.rows_are)
        if layout.rows_are is RowsAre.ITEMS:
            found += [*_not_raters(table, guessed), *_unnamed_raters(table, uses, guessed)]
        for doubt in found:
            if doubt.reason not in said:  # Several files usually have one shape.
                said.add(doubt.reason)
                yield doubt


def _stray_columns(table: FileTable, guessed: Uses) -> Iterator[Doubt]:
    for name in named(guessed, Use.KEY):
        if is_times(table.cells[name]) or is_addresses(table.cells[name]):
            what = "dates or times" if is_times(table.cells[name]) else "web addresses"
            rivals = (use_rival("They name the items", [name], Use.KEY), use_rival("They do not", [name], Use.IGNORE))
            yield Doubt(table.file, f"column {name}", f"The items are named by {what}.", rivals)


def _descriptive_columns(table: FileTable, uses: Uses, guessed: Uses) -> Iterator[Doubt]:
    """Doubts columns that were left out for never varying, if they look like a scale that everyone agreed on."""
    unused = [name for name in named(guessed, Use.IGNORE) if looks_like_answers(name, table.cells[name])]
    flags = [name for name in unused if 1 < len(set(table.cells[name])) <= 7 and _is_a_scale(table.cells[name])]
    if not table.is_export and (names := descriptive(table, uses, flags)):
        reason = (
            "Columns on which raters never differ were taken to describe the items or the raters, and left out. "
            f"They are {listed(map(quoted, names))}."
        )
        answers = [*named(uses, Use.ANSWERS), *names]
        rivals = (use_rival("They are not answers", names, Use.IGNORE), use_rival("They are", answers, Use.ANSWERS))
        yield Doubt(table.file, f"column {names[0]}", reason, rivals)


def _is_a_scale(cells: Sequence[str]) -> bool:
    return is_numeric(cells) or {cell.casefold() for cell in cells} <= _FLAGS


def _orientation(table: FileTable, uses: Uses, rows_are: RowsAre) -> Iterator[Doubt]:
    answers = named(uses, Use.ANSWERS)
    both = (rows_rival(RowsAre.ITEMS), rows_rival(RowsAre.RATERS))
    if rows_are is RowsAre.RATERS:
        has_criteria = any(uses[name].criterion for name in answers)
        is_one_series = len({re.sub(r"\d+", "#", table.questions.get(name, name), count=1) for name in answers}) == 1
        if not has_criteria and not is_one_series:
            reason = (
                "Each column was taken as an item, with one criterion for all. If they ask different questions, give "
                "each its item and criterion, as in --column HEADER=answers:ITEM:CRITERION."
            )
            yield Doubt(table.file, "row 1", reason, both[::-1])
    elif rows_are is RowsAre.ITEMS and not named(uses, Use.RATER) and len(answers) > 1:
        if _could_be_counts(table, answers):
            reason = "The columns were taken as raters, but may count how many gave each answer."
            yield Doubt(table.file, "row 1", reason, (both[0], rows_rival(RowsAre.COUNTS)))
        elif _fits_the_other_way(table, uses, answers):
            yield Doubt(table.file, "row 1", "The table may be the other way round, with a row for each rater.", both)


def _could_be_counts(table: FileTable, answers: Sequence[str]) -> bool:
    if answers != row_kinds.counted_columns(table) or any(map(RATER_NAME.fullmatch, answers)):
        return False
    numbers = _numbers(table, answers)
    totals = np.nansum(numbers, axis=1)
    # Raters' scores rise and fall together, which spreads their totals. Counts make up for each other.
    return bool((numbers == 0).any() and numbers.max() > 1 and totals.var() < 0.5 * np.nanvar(numbers, axis=0).sum())


def _fits_the_other_way(table: FileTable, uses: Uses, answers: Sequence[str]) -> bool:
    if any(uses[name].criterion for name in answers) or all(map(RATER_NAME.fullmatch, answers)):
        return False
    keys = [cell for name in named(uses, Use.KEY) for cell in table.cells[name]]
    if len(answers) > max(len(table), 4) or (keys and all(len(key) > 3 and RATER_NAME.fullmatch(key) for key in keys)):
        return True
    if len(answers) < 4 or not all(is_numeric(table.cells[name]) for name in answers):
        return False
    numbers = _numbers(table, answers)
    numbers = numbers[~np.isnan(numbers).all(axis=1)]
    filled = np.where(np.isnan(numbers), np.nanmean(numbers), numbers)
    return bool(filled.mean(axis=0).var() > 2 * filled.mean(axis=1).var())


def _numbers(table: FileTable, names: Sequence[str]) -> NDArray[np.float64]:
    columns = [[as_number(cell) for cell in texts_of(table.column(name)[:_MOST_ROWS])] for name in names]
    return np.array(columns, dtype=float).T


def _unnamed_raters(table: FileTable, uses: Uses, guessed: Uses) -> Iterator[Doubt]:
    """Doubts that an item's rows are raters, if a column of labels beside the scores could tell them apart instead."""
    answers = named(guessed, Use.ANSWERS)
    labels = [name for name in answers if not is_numeric(table.cells[name])]
    if has_unnamed_raters(table, uses) and 0 < len(labels) < len(answers):
        reason = (
            "Each of an item's rows was taken as another rater's, but a column of labels may say what the row is. "
            f"It is {quoted(labels[0])}."
        )
        yield Doubt(
            table.file,
            f"column {labels[0]}",
            reason,
            (
                use_rival("It holds answers", answers, Use.ANSWERS),
                use_rival("It names the rater", labels[:1], Use.RATER),
                use_rival("It names the criterion", labels[:1], Use.CRITERION),
            ),
        )


def _not_raters(table: FileTable, guessed: Uses) -> Iterator[Doubt]:
    """Doubts columns that were taken as raters, if they are named like criteria or do not share a scale."""
    raters = [name for name in named(guessed, Use.ANSWERS) if guessed[name].rater and not guessed[name].criterion]
    if len(raters) < 2 or all(map(RATER_NAME.fullmatch, raters)):
        return
    qualities = [name for name in raters if _A_QUALITY.fullmatch(re.split(r"[\s_]", name.casefold())[-1])]
    strangers = [name for name in raters if _is_off_the_others_scale(table, name, raters)]
    as_raters = use_rival("They are raters", raters, Use.ANSWERS)
    if len(qualities) * 2 >= len(raters):
        reason = (
            f"Columns that were taken as raters are named like criteria. They are {listed(map(quoted, qualities))}."
        )
        yield Doubt(table.file, "row 1", reason, (as_raters,))
    elif strangers:
        reason = (
            "Columns that were taken as raters do not use the others' scale. "
            f"They are {listed(map(quoted, strangers))}."
        )
        rivals = (as_raters, use_rival("Leave them out", strangers, Use.IGNORE))
        yield Doubt(table.file, f"column {strangers[0]}", reason, rivals)


def _is_off_the_others_scale(table: FileTable, name: str, raters: Sequence[str]) -> bool:
    own = table.cells[name][:_MOST_ROWS]
    others = set().union(*(table.cells[other][:_MOST_ROWS] for other in raters if other != name))
    numbers = [number for cell in others if (number := as_number(cell)) is not None]
    if is_numeric(own) and len(numbers) * 2 > len(others):
        low, high = np.percentile(numbers, [5, 95], method="nearest")
        slack = max(high - low, 2) / 2
        middle = np.median([number for cell in own if (number := as_number(cell)) is not None])
        return not low - slack <= middle <= high + slack
    known = {cell.casefold() for cell in others}
    return sum(cell.casefold() in known for cell in own) * 4 < len(own)

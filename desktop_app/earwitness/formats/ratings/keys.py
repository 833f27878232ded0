"""Finding the columns that name an item, and telling the columns that describe an item or a rater from answers."""

import re
from collections.abc import Sequence
from itertools import combinations

from earwitness.domain.rating.mapping import ColumnUse, Use
from earwitness.formats.ratings.cell_kinds import RATER_NAME, is_times, looks_like_answers, numbers_the_rows
from earwitness.formats.ratings.file_table import NAMES, FileTable, Uses, item_columns, named
from earwitness.formats.sheets import header_key

_NAMES_A_THING = re.compile(r"\w*(id|idx|index|number|no|name|system|model|method|file|url|text|sentence)")
_MOST_TRIED = 10  # columns, in looking for a key among them
_FEWEST_TO_TELL = 10  # shared items, or rows of a rater, before a column that never varies is taken to describe them


def complete_key(table: FileTable, uses: Uses, free: Sequence[str]) -> None:
    """Adds to `uses` the columns that name the item, where their headers do not say."""
    if named(uses, Use.RATER) and (found := _shared_key(table, uses, free)) is not None:
        for name in named(uses, Use.KEY):
            if name not in found:
                uses[name] = ColumnUse(Use.IGNORE)
        uses |= dict.fromkeys(found, ColumnUse(Use.KEY))
        return
    if not named(uses, Use.KEY) and not named(uses, Use.INTERVIEW) and free and free[0] == table.header[0]:
        if _is_a_raters_column(table, free):
            return
        uses[free[0]] = ColumnUse(Use.KEY)
        free = free[1:]
    if named(uses, Use.KEY) and named(uses, Use.INTERVIEW):
        return
    identifying = _identifying(uses)
    if len(free) > 1 and len(table.different(identifying)) * 1.5 <= len(table):
        for second in free[:2]:
            if len(table.different([*identifying, second])) == len(table):
                if table.header.index(second) <= len(identifying):
                    uses[second] = ColumnUse(Use.KEY)
                return


def _identifying(uses: Uses) -> list[str]:
    return [
        name for name, use in uses.items() if use.use not in (Use.NOTE, Use.ANSWERS, Use.IGNORE, Use.GROUP, Use.QUOTE)
    ]


def _is_a_raters_column(table: FileTable, free: Sequence[str]) -> bool:
    """Tells whether the first column is one more of answers, so that only its row names an item."""
    first, *rest = free
    cells = table.cells[first]
    if not rest or not looks_like_answers(first, cells) or (len(cells) > 5 and numbers_the_rows(cells)):
        return False
    if RATER_NAME.fullmatch(first) and all(map(RATER_NAME.fullmatch, rest)):
        return True
    if len(table.different([first, rest[0]])) == len(table) == len(set(cells)) * len(set(table.cells[rest[0]])) > 4:
        return False  # Every pair of values once, as items and raters give.
    others = set().union(*(table.cells[name] for name in rest))
    repeats = len(set(cells)) < len(cells)
    is_in_blocks = cells == sorted(cells, key=cells.index)  # as the ids of items with several rows are
    return repeats and not is_in_blocks and sum(cell in others for cell in cells) >= 0.9 * len(cells)


def _shared_key(table: FileTable, uses: Uses, free: Sequence[str]) -> list[str] | None:
    """Returns columns with which no rater has an item twice, and raters share items. None if those in hand will do."""
    keys = named(uses, Use.KEY)
    others = [name for name in _identifying(uses) if name not in keys]
    shared = [name for name in others if uses[name].use is not Use.RATER]
    if len(table.different(named(uses, Use.RATER))) < 2:
        return None

    def fits(names: Sequence[str]) -> bool:
        is_unique = len(table.different([*others, *names])) >= 0.95 * len(table)
        return is_unique and len(table.different([*shared, *names])) <= 0.9 * len(table)

    if item_columns(uses) and (fits(keys) or len(table.different([*others, *keys])) > len(table) / 1.5):
        is_a_rows_own = len(table.different([*shared, *keys])) == len(table)
        if not is_a_rows_own or not all(header_key(name) in ("id", "no", "nr", "responseid") for name in keys):
            return None
        keys = []  # It numbers the answers, and not the items.
    usable = [name for name in free if _could_name_an_item(table, name)]
    usable.sort(key=lambda name: not _NAMES_A_THING.fullmatch(header_key(name)))
    for size in (1, 2, 3):
        fitting = [[*keys, *names] for names in combinations(usable[:_MOST_TRIED], size) if fits([*keys, *names])]
        if fitting:
            return min(fitting, key=lambda names: len(table.different([*shared, *names])))
    return None


def _could_name_an_item(table: FileTable, name: str) -> bool:
    cells = table.cells[name]
    if len(cells) < len(table) or is_times(cells) or header_key(name) in NAMES[Use.ANSWERS]:
        return False
    is_named_so = _NAMES_A_THING.fullmatch(header_key(name)) or name == table.header[0]
    return len(set(cells)) > 1 and bool(is_named_so or len(set(cells)) > 12 or not looks_like_answers(name, cells))


def descriptive(table: FileTable, uses: Uses, names: Sequence[str]) -> list[str]:
    """Returns those of these columns that are the same whoever rated an item, or whatever a rater rated."""
    raters = named(uses, Use.RATER)
    items = item_columns(uses)
    if not raters or not items or len(table.different(raters)) < 2:
        return []
    fewest = 1 if table.is_export else _FEWEST_TO_TELL
    found = []
    for name in names:
        by_item = _never_varies(table, items, raters, name, fewest)
        if by_item or _never_varies(table, raters, items, name, _FEWEST_TO_TELL):
            found.append(name)
    return found


def _never_varies(table: FileTable, within: Sequence[str], across: Sequence[str], name: str, fewest: int) -> bool:
    filled = {tuple(row[:-1]) for row in table.different([*within, *across, name]) if row[-1]}
    values = [tuple(row[:-1]) for row in table.different([*within, name]) if row[-1]]
    return len(values) == len(set(values)) and len(filled) - len(values) >= fewest

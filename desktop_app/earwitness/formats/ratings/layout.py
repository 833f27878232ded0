"""Working out what each column of a ratings table is for."""

import re
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean

from earwitness.domain.errors import InputError
from earwitness.domain.rating.mapping import Choices, ColumnUse, TablesAre, Use
from earwitness.domain.rating.ratings_table import COLUMNS
from earwitness.domain.rating.values import as_number, as_set
from earwitness.domain.words import listed, name_key, quoted
from earwitness.formats.ratings.standard import REQUIRED
from earwitness.formats.ratings.tables import NAMES, RatingsTable
from earwitness.formats.sheets import first_named, header_key

_NOT_ANSWERS = re.compile(
    r"text|content|dialogue|utterance|quote|question|prompt|speaker|role|origin|source|group|condition|topic|date|"
    r"time|timestamp|seconds|duration|leadtime|\w*(createdat|updatedat)|annotationid|row|index|unnamed0|"
    r"age|gender|sex|site|wave|year|cohort|length|words"
)
# Beside raters' columns or sheets, these are made from their answers.
_DERIVED = re.compile(
    r"(mean|median|average|avg|sum|total|agree|match|diff|consensus|final|majority|gold|adjudicat|resolved|codebook)\w*|sd"
)
_RATER = re.compile(
    r"(?:rater|coder|annotator|ann|judge|reviewer|observer|expert|human|worker)\W?\w{0,12}|[rcaj]\W?\d{1,3}|[a-z]", re.I
)
_TWICE = re.compile(r"(.+)(?: \((\d+)\)|\.(\d+))")  # as Earwitness, or pandas, tells a repeated header apart

Uses = dict[str, ColumnUse]


@dataclass(frozen=True)
class Layout:
    tables: Sequence[tuple[RatingsTable, Uses]]
    tables_are: TablesAre

    @property
    def columns(self) -> Uses:
        return {name: use for _, uses in reversed(self.tables) for name, use in uses.items()}


def is_standard(table: RatingsTable) -> bool:
    return all(first_named(table.header, [name]) for name in REQUIRED)


def infer(tables: Sequence[RatingsTable], choices: Choices, criteria: Collection[str], warnings: list[str]) -> Layout:
    """`criteria` are names that are known to be criteria, from a rubric."""
    headers = list(dict.fromkeys(name for table in tables for name in table.header))
    chosen = {}
    for name, use in choices.columns.items():
        if not first_named(headers, [header_key(name)]):
            raise InputError(
                f"there is no column {quoted(name)}. It has {listed(map(quoted, headers))}.", file=tables[0].file
            )
        chosen[header_key(name)] = use
    found = [(table, _uses(table, chosen)) for table in tables]
    usable = [(table, uses) for table, uses in found if named(uses, Use.ANSWERS)]
    if len(own := [each for each in usable if not _DERIVED.fullmatch(header_key(each[0].name))]) > 1:
        usable = own if not any(named(uses, Use.RATER) for _, uses in usable) else usable
    if any(named(uses, Use.RATER) for _, uses in usable) and len({table.file for table in tables}) > 1:
        usable = [(t, uses) for t, uses in usable if named(uses, Use.RATER) or "dialogue" not in t.header]
    if usable and (unused := [t.name for t in tables if not any(t is table for table, _ in usable)]):
        warnings.append(f"Left out, as holding no rater's answers: {listed(map(quoted, unused))}.")
    tables_are = choices.tables_are or _tables_are(usable, criteria)
    known = {name_key(name) for name in criteria}
    for table, uses in usable:
        _name_answers(table, uses, chosen, tables_are, known)
    return Layout(usable or found, tables_are)


def named(uses: Mapping[str, ColumnUse], use: Use) -> list[str]:
    return [name for name, each in uses.items() if each.use is use]


def _uses(table: RatingsTable, chosen: Mapping[str, ColumnUse]) -> Uses:
    uses = {name: chosen[header_key(name)] for name in table.header if header_key(name) in chosen}
    standard = is_standard(table)

    def free() -> list[str]:
        return [name for name in table.header if name not in uses and (standard or table.cells[name])]

    for use in (Use.RATER, Use.KEY, Use.INTERVIEW, Use.TURN, Use.CRITERION, Use.NOTE):
        names = (NAMES[use][0], *(NAMES[use] if use is Use.INTERVIEW else ())) if standard else NAMES[use]
        candidates = [name for name in free() if standard or use is Use.NOTE or _is_short(table.cells[name], 80)]
        if use is Use.TURN and not standard:
            candidates = [name for name in candidates if all(isinstance(as_number(c), int) for c in table.cells[name])]
        if not named(uses, use) and (name := first_named(candidates, names)):
            uses[name] = ColumnUse(use)
    if not standard and not any(use.use is Use.KEY for use in chosen.values()):
        _complete_key(table, uses, free())

    if not any(use.use is Use.ANSWERS for use in chosen.values()):
        value = first_named(free(), NAMES[Use.ANSWERS])
        is_long = value and (standard or named(uses, Use.CRITERION))
        uses |= dict.fromkeys([value] if is_long else _answer_columns(table, uses, free()), ColumnUse(Use.ANSWERS))
    return {name: uses.get(name, ColumnUse(Use.IGNORE)) for name in table.header}


def _complete_key(table: RatingsTable, uses: Uses, free: Sequence[str]) -> None:
    """With no column named for the item, the first will do. One that repeats may need a second."""
    if not named(uses, Use.KEY) and not named(uses, Use.INTERVIEW) and free and free[0] == table.header[0]:
        uses[free[0]] = ColumnUse(Use.KEY)
        free = free[1:]
    if named(uses, Use.KEY) and named(uses, Use.INTERVIEW):
        return
    identifying = [name for name, use in uses.items() if use.use not in (Use.NOTE, Use.ANSWERS, Use.IGNORE)]

    def distinct(names: Sequence[str]) -> int:
        return len({tuple(row.get(name, "") for name in names) for _, row in table.records})

    if free and distinct(identifying) * 1.5 <= len(table.records):
        second = next((name for name in free[:2] if distinct([*identifying, name]) == len(table.records)), None)
        if second and len(free) > 1 and table.header.index(second) <= len(identifying):
            uses[second] = ColumnUse(Use.KEY)


def _is_short(cells: Sequence[str], limit: int) -> bool:
    return bool(cells) and fmean(map(len, cells[:500])) <= limit


def _looks_like_answers(name: str, cells: Sequence[str]) -> bool:
    if _NOT_ANSWERS.fullmatch(header_key(name)) or header_key(name) in NAMES[Use.NOTE] or not cells:
        return False
    has_sets = any(cell[0] == "[" for cell in cells)
    if has_sets and all(as_set(cell) is not None or cell[:1].isalnum() for cell in cells[:200]):
        return True
    if len(cells) > 9 and list(cells) in ([str(n + first) for n in range(len(cells))] for first in (0, 1)):
        return False  # It numbers the rows.
    distinct = len(set(cells))
    return (
        _is_numeric(cells)
        or (_is_short(cells, 32) and distinct <= max(len(cells) * 0.6, 5))
        or (_is_short(cells, 90) and distinct * 3 <= len(cells))
    )


def _is_numeric(cells: Sequence[str]) -> bool:
    return sum(as_number(cell) is not None for cell in cells[:200]) * 2 > len(cells[:200])


def _answer_columns(table: RatingsTable, uses: Uses, free: Sequence[str]) -> list[str]:
    found = [name for name in free if _looks_like_answers(name, table.cells[name])]
    if table.is_export:  # The item's own fields are the same whoever rated it.
        keys = named(uses, Use.KEY)

        def varies(name: str) -> bool:
            pairs = {(tuple(row.get(key) for key in keys), row[name]) for _, row in table.records if row.get(name)}
            return len(pairs) > len({key for key, _ in pairs})

        return [name for name in found if varies(name)] or found
    if not named(uses, Use.RATER) and len(found) > 2:
        found = [name for name in found if not _DERIVED.fullmatch(header_key(name))]
    raters = [name for name in found if _RATER.fullmatch(name)]
    if len(raters) > 1 and not named(uses, Use.RATER) and not _split(found):
        # Beside columns named for raters, another is a rater only if it uses their scale.
        scale = {cell for name in raters for cell in table.cells[name]}
        return [n for n in found if n in raters or sum(c in scale for c in table.cells[n]) >= 0.9 * len(table.cells[n])]
    return found


def _split(names: Sequence[str]) -> dict[str, tuple[str, str]]:
    """Headers such as `realism_A`, `realism_B`, `depth_A` and `depth_B`, as rater and criterion."""
    again = {name: match for name in names if (match := _TWICE.fullmatch(name)) and match[1] in names}
    if len(again) * 2 >= len(names) > 2:  # The same headers over again, once for each rater.
        numbers = {name: int(m[2] or 0) or int(m[3]) + 1 for name, m in again.items()}
        return {name: (f"rater {numbers.get(name, 1)}", again[name][1] if name in again else name) for name in names}
    for pattern in (
        r"(.+) / (.+)",
        r"(.+)[ _.:/-]+\(?([^ _.:/()-]+)\)?",
        r"([^ _.:/-]+(?: ?\d+)?)[ _.:/-]+(.+)",
        r"(\D+)(\d+)",
    ):
        parts = {name: match.groups() for name in names if (match := re.fullmatch(pattern, name))}
        left, right = ({pair[side] for pair in parts.values()} for side in (0, 1))
        if len(parts) == len(names) == len(left) * len(right) and len(left) > 1 and len(right) > 1:
            return {name: (a, b) if _are_raters(left, right) else (b, a) for name, (a, b) in parts.items()}
    return {}


def _are_raters(these: Collection[str], those: Collection[str]) -> bool:
    """Whether the first names, and not the second, are people's."""
    if all(map(_RATER.fullmatch, those)):
        return False
    capitalised = all(name[0].isupper() for name in these) and not any(name[0].isupper() for name in those)
    return capitalised or all(map(_RATER.fullmatch, these))


def _tables_are(found: Sequence[tuple[RatingsTable, Uses]], criteria: Collection[str]) -> TablesAre:
    if len(found) < 2:
        return TablesAre.PARTS
    seen = Counter(key for table, uses in found for key in {_key(row, uses) for _, row in table.records})
    answers = [named(uses, Use.ANSWERS) for _, uses in found]
    overlap = any(count > 1 for count in seen.values())
    if any(named(uses, Use.RATER) for _, uses in found):
        are_criteria = all(name_key(table.name) in map(name_key, criteria) for table, _ in found)
        sheets = len({table.file for table, _ in found}) == 1 and overlap and all(len(names) == 1 for names in answers)
        raters = [set(table.cells[name]) for table, uses in found for name in named(uses, Use.RATER)]
        unnamed = not any(named(uses, Use.CRITERION) for _, uses in found)
        return (
            TablesAre.CRITERIA
            if unnamed and (are_criteria or (sheets and set.intersection(*raters)))
            else TablesAre.PARTS
        )
    titles = [table.name for table, _ in found]
    in_one_file = len({table.file for table, _ in found}) == 1
    if all(
        len(names) > 1 and (all(map(_RATER.fullmatch, names)) or (in_one_file and _are_raters(names, titles)))
        for names in answers
    ):
        return TablesAre.CRITERIA if overlap else TablesAre.PARTS
    if all(len(names) == 1 for names in answers) and len({header_key(names[0]) for names in answers}) == len(found):
        return TablesAre.PARTS  # Each has one column, named for its rater.
    return TablesAre.RATERS


def _key(row: Mapping[str, str], uses: Uses) -> tuple[str, ...]:
    return tuple(row.get(name, "") for use in (Use.INTERVIEW, Use.KEY, Use.TURN) for name in named(uses, use))


def _name_answers(
    table: RatingsTable, uses: Uses, chosen: Mapping[str, ColumnUse], tables_are: TablesAre, criteria: set[str]
) -> None:
    answers = named(uses, Use.ANSWERS)
    has_rater = bool(named(uses, Use.RATER)) or tables_are is TablesAre.RATERS
    has_rater = has_rater or all(name_key(name) in criteria for name in answers)
    split = {} if has_rater else _split(answers)
    for name in answers:
        given = chosen.get(header_key(name))
        if given and (given.rater or given.criterion):
            continue
        is_plain = len(answers) == 1 and header_key(name) in NAMES[Use.ANSWERS] and name_key(name) not in criteria
        if name in split:
            uses[name] = ColumnUse(Use.ANSWERS, *split[name])
        elif has_rater or is_plain:
            uses[name] = ColumnUse(Use.ANSWERS, "", "" if is_plain or tables_are is TablesAre.CRITERIA else name)
        else:
            uses[name] = ColumnUse(Use.ANSWERS, name)


def extra_columns(table: RatingsTable, uses: Uses) -> dict[str, str]:
    """The further columns of a standard table, such as `status`, by their standard names."""
    unused = named(uses, Use.IGNORE) if is_standard(table) else []
    return {
        column: name
        for column in COLUMNS[5:]
        if column not in ("transcript", "note") and (name := first_named(unused, [header_key(column)]))
    }

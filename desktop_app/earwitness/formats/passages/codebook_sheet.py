"""A codebook that is kept in a spreadsheet."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import groupby, takewhile

from earwitness.domain.characters import legible, one_line
from earwitness.domain.errors import InputError
from earwitness.domain.passages.codebook import MOST_CODES
from earwitness.domain.words import listed, name_key, plural, quoted
from earwitness.formats.passages.code_tree import ListedCode
from earwitness.formats.sheets import Grid, Sheet, count_filled, grids, header_key, unguarded
from earwitness.formats.source import Source

# What a column is for, by its header's key. The first that matches wins.
_USES = {
    "exclusion": r".*(exclu|whennotto|donotuse|dontuse|counterexample|nonexample|negativeexample).*",
    "example": r".*(example|exemplar|illustrat|ankerbeispiel|ejemplo|exemple|exemplo).*|.*(quotes?|quotations?)\d*",
    "inclusion": r".*(inclusion|whentouse|whentoapply|usewhen|applywhen|codingrule|kodierregel).*|includes?",
    "definition": r".*(definition|description|definici|definiç|définition|descripci|descriç|beschreibung).*"
    r"|meaning|explanation|desc",
    "comment": r"(code)?(comments?|memos?|notes?)",
    "key": r"key|shortcut|hotkey|shortcutkey|keyboardshortcut",
    "id": r"(code)?(id|no|number|abbreviation)",
    "parent": r"parent(code|node|theme|category)?(name|id)?",
    "group": r"(main|major|top|toplevel|higherlevel|highlevel|midlevel|lowlevel|overarching|code|parent)?"
    r"(themes?|category|categories|domain|dimension|group|family|topic|kategorie|categoría|catégorie|thème|tema)"
    r"(name|1)?|axialcode",
    "subgroup": r"sub(themes?|category|categories|domain|topic)(name)?",
    "subcode": r"(sub|child|secondary)codes?(name)?|child|level[2-9](code)?",
    "name": r"(code|node|tag)?(name|label|title)|hierarchicalname",
    "code": r"(main|primary|open|initial)?(codes?|nodes?|tags?)|codesystem|código|codigo|kode|level1(code)?",
}
_NAMING = ("group", "subgroup", "code", "name", "subcode")
_PATH = re.compile(r"\s*\\+\s*|\s+>\s+|\s*::\s*")
_BULLET = re.compile(r"^[-•○●*]\s+")
_MOST_ROWS = 20 * MOST_CODES

Row = tuple[str, dict[str, str]]  # its place, and its cells


@dataclass
class _Entry:
    """A code, with what its rows have said so far."""

    name: str
    above: int | None
    definitions: list[str] = field(default_factory=list)
    examples: list[str] = field(default_factory=list)
    key: str = ""
    rows: int = 0


def read_sheet(source: Source, notes: list[str]) -> list[ListedCode]:
    """Returns the codes in a CSV, TSV or Excel file, and adds to `notes` whatever had to be assumed."""
    sheet = _codebook_in(grids(source, _is_header), notes)
    columns = _columns(sheet, notes)
    rows: list[Row] = []
    for place, cells in sheet.rows():
        rows.append((place, {header: legible(unguarded(cell)).strip() for header, cell in cells.items()}))
        if len(rows) > _MOST_ROWS:
            raise InputError(f"it has over {_MOST_ROWS:,} rows, which is too many for a codebook.")
    used = {header for headers in columns.values() for header in headers}
    if unused := [quoted(each) for each in sheet.header if each not in used and any(row[each] for _, row in rows)]:
        notes.append(f"Columns that were not read: {listed(unused)}.")
    if sheet.named("references") and not columns["parent"]:
        notes.append("NVivo shows parents by indenting, which is not read. To keep them, export the codebook as .qdc.")
    return _listed(rows, _paths(rows, columns, sheet.header, notes), columns, notes)


def _use_of(key: str) -> str:
    return next((use for use, pattern in _USES.items() if len(key) < 60 and re.fullmatch(pattern, key)), "")


def _is_header(keys: Sequence[str]) -> bool:
    return any(_use_of(key) in _NAMING for key in keys)


def _is_full_header(keys: Sequence[str]) -> bool:
    return _is_header(keys) and sum(bool(_use_of(key)) for key in keys) > 1


def _codebook_in(found: Sequence[Grid], notes: list[str]) -> Sheet:
    """Returns the table of codes. In a workbook, a sheet that is named for them comes first."""
    by_title = sorted(found, key=lambda grid: not re.search(r"code ?book|codes", grid.title, re.IGNORECASE))
    for is_header in (_is_full_header, _is_header):
        for grid in by_title:
            if sheet := grid.under(is_header):
                if others := [quoted(other.title) for other in found if other is not grid]:
                    notes.append(f"The codes are from the sheet {quoted(grid.title)}. Not read: {listed(others)}.")
                return sheet
    if len(found) == 1 and found[0].top and all(count_filled(cells[1:]) == 0 for _, cells in found[0].top):
        notes.append("It has no header, so every row was read as the name of a code.")
        return Sheet(found[0], ("Code",), 0, ())
    raise InputError(
        "no column of codes was found. Head one “Code”, and any others “Definition”, “Examples”, “Parent” or “Key”."
    )


def _columns(sheet: Sheet, notes: list[str]) -> dict[str, list[str]]:
    """Returns the headers that have each use. Those under `levels` name a code, from its topmost parent down."""
    columns: dict[str, list[str]] = {use: [] for use in _USES}
    sample = sheet.sample()
    for header in sheet.header:
        use = _use_of(header_key(header))
        if use and (use == "parent" or any(row[header].strip() for row in sample)):
            columns[use].append(header)
    if columns["definition"]:
        columns["comment"] = []
    names = columns.pop("name")[:1] + columns.pop("code")[:1]
    if len(names) > 1:
        notes.append(f"The names are from the column {quoted(names[0])}, and not from {quoted(names[1])}.")
        columns["id"] += names[1:]
    columns["parent"] = columns["parent"][:1]
    groups = sorted(columns.pop("group"), key=lambda header: "theme" not in header_key(header))
    columns["levels"] = [*groups, *columns.pop("subgroup"), *names[:1], *columns.pop("subcode")]
    if len(columns["levels"]) == 1:
        columns["levels"] += _steps_after(columns["levels"][0], sheet)
    if not columns["levels"]:
        raise InputError("it holds no codes.")
    return columns


def _steps_after(first: str, sheet: Sheet) -> list[str]:
    """Returns the unheaded columns of an outline in which each level is one column further in, as MAXQDA writes it."""
    after = sheet.header[sheet.header.index(first) + 1 :]
    steps = list(takewhile(lambda header: re.fullmatch(r"column \d+", header), after))
    is_outline = all(count_filled(row[header] for header in (first, *steps)) <= 1 for row in sheet.sample())
    return steps if is_outline else []


def _paths(
    rows: Sequence[Row], columns: dict[str, list[str]], header: Sequence[str], notes: list[str]
) -> list[list[str]]:
    """Returns for each row the names from its topmost parent down to its own. One that names no code has none."""
    levels = columns["levels"]
    if columns["parent"]:
        (parent,) = columns["parent"]
        known = {name_key(cells[each]) for _, cells in rows for each in (levels[-1], *columns["id"])} - {""}
        written = {name_key(cells[parent]) for _, cells in rows} - {""}
        if written & known or not written:
            if len(levels) > 1:
                notes.append(f"Parents are from the column {quoted(parent)}, not {listed(map(quoted, levels[:-1]))}.")
            return _by_reference(rows, levels[-1], parent, columns["id"])
        levels = [*levels[:-1], parent, levels[-1]]
    if len(levels) == 1:
        return _split_names([cells[levels[0]] for _, cells in rows], notes)

    table = [[cells[level] for level in levels] for _, cells in rows]
    is_outline = all(count_filled(row) <= 1 for row in table)
    for at, level in enumerate(levels[:-1]):
        blanks = [row for row in table if not row[at] and any(row[at + 1 :])]
        if not blanks:
            continue
        is_repeated = any(name and len(list(run)) > 1 for name, run in groupby(row[at] for row in table))
        if is_repeated or header.index(level) > header.index(levels[-1]):
            notes.append(f"A blank under {quoted(level)} was read as having none, in {plural(len(blanks), 'row')}.")
        elif (filled := _fill_down(table, at)) and not is_outline:
            notes.append(f"A blank under {quoted(level)} was read as the one above it, in {plural(filled, 'row')}.")
    return [[_BULLET.sub("", name) for name in row if name] for row in table]


def _fill_down(table: Sequence[list[str]], at: int) -> int:
    """Repeats a parent in the blank cells below it, for as long as the levels above stay the same."""
    count = 0
    last = [""] * (at + 1)
    for row in table:
        if not row[at] and last[at] and row[:at] == last[:at] and any(row[at + 1 :]):
            row[at] = last[at]
            count += 1
        if any(row):
            last = row
    return count


def _by_reference(rows: Sequence[Row], name: str, parent: str, ids: Sequence[str]) -> list[list[str]]:
    """Follows a column in which a code names another row as its parent."""
    by_name: dict[str, list[dict[str, str]]] = {}
    for _, cells in rows:
        for key in {name_key(cells[header]) for header in (name, *ids)} - {""}:
            by_name.setdefault(key, []).append(cells)
    paths = []
    for place, cells in rows:
        line = [cells]
        path = [cells[name]]
        while above := line[0][parent]:
            meant = [row for row in by_name.get(name_key(above), ()) if row is not line[0]]
            if len({(name_key(row[name]), name_key(row[parent])) for row in meant}) > 1:
                raise InputError(f"its parent {quoted(above)} could be either of two codes. Rename one.", place=place)
            if not meant:
                if name_key(above) != name_key(path[0]):
                    path.insert(0, above)
                break
            if any(meant[0] is row for row in line):
                raise InputError(f"{quoted(above)} is among its own parents.", place=place)
            line.insert(0, meant[0])
            path.insert(0, meant[0][name])
        paths.append(list(filter(None, path)))
    return paths


def _split_names(names: Sequence[str], notes: list[str]) -> list[list[str]]:
    """Reads `Parent\\Child`. A colon parts them only if what is before it is a code, or starts several."""
    starts = [name_key(name.partition(":")[0]) for name in dict.fromkeys(names)]
    paths = []
    for name in names:
        parts = _PATH.split(name)
        if len(parts) > 1 and parts[0] in ("Nodes", "Codes"):  # NVivo's folder
            parts = parts[1:]
        elif len(parts) == 1 and ":" in name and starts.count(name_key(name.partition(":")[0])) > 1:
            parts = name.split(":", 1)
        paths.append([part.strip() for part in parts if part.strip()])
    if split := [name for name, path in zip(names, paths, strict=True) if len(path) > 1]:
        notes.append(f"Names such as {quoted(split[0])} were read as a parent and its child.")
    return paths


def _listed(
    rows: Sequence[Row], paths: Sequence[list[str]], columns: dict[str, list[str]], notes: list[str]
) -> list[ListedCode]:
    """Makes a code of each name in each path. A row with no name goes on with the code above it."""
    entries: list[_Entry] = []
    places: dict[tuple[int | None, str], int] = {}
    line: list[_Entry] = []
    continued = []
    for (place, cells), path in zip(rows, paths, strict=True):
        if path:
            line = []
        above = None
        for name in map(one_line, path):
            at = places.setdefault((above, name_key(name)), len(entries))
            if at == len(entries):
                entries.append(_Entry(name, above))
            line.append(entries[at])
            above = at
        has_details = any(cells[header] for use in ("definition", "comment", "example") for header in columns[use])
        if not path and has_details:
            if not line:
                raise InputError("it has a definition or an example, but names no code.", place=place)
            continued.append(place)
        if line:
            line[-1].rows += bool(path)
            _add_details(line, cells, columns)
    if continued:
        notes.append(f"Added to the code above, having no name: {listed(continued, limit=5)}.")
    if repeated := [quoted(entry.name) for entry in entries if entry.rows > 1]:
        notes.append(f"Listed more than once, and read as one code each: {listed(repeated, limit=5)}.")
    found = []
    for entry in entries:
        definition = "\n".join(dict.fromkeys(entry.definitions))
        found.append(ListedCode(entry.name, entry.above, definition, tuple(dict.fromkeys(entry.examples)), entry.key))
    return found


def _defined_by(header: str, line: Sequence[_Entry], order: Sequence[str], levels: Sequence[str]) -> _Entry:
    """Returns the code that a column defines: the row's own, unless it is headed or placed as a parent's."""
    before = [level for level in levels if order.index(level) < order.index(header)]
    if 0 < len(before) < len(levels) == len(line) and before == levels[: len(before)]:
        return line[len(before) - 1]
    return line[0] if re.match("theme|category|parent|domain", header_key(header)) else line[-1]


def _add_details(line: Sequence[_Entry], cells: dict[str, str], columns: dict[str, list[str]]) -> None:
    entry = line[-1]
    for header in (*columns["definition"], *columns["comment"]):
        if cells[header]:
            _defined_by(header, line, list(cells), columns["levels"]).definitions.append(cells[header])
    for header in (*columns["inclusion"], *columns["exclusion"]):
        if cells[header]:
            entry.definitions.append(f"{header.rstrip(':')}: {cells[header]}")
    for header in columns["example"]:
        entry.examples += [_BULLET.sub("", each.strip()) for each in cells[header].split("\n") if each.strip()]
    for header in columns["key"]:
        entry.key = entry.key or cells[header]

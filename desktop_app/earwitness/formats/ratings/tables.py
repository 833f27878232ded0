"""Every sheet of every ratings file, as rows under a header."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from earwitness.domain.errors import InputError
from earwitness.domain.rating.mapping import Use
from earwitness.domain.rating.values import as_number
from earwitness.formats import json_file
from earwitness.formats.archives import gather, office_kind
from earwitness.formats.ratings import peers
from earwitness.formats.ratings.peers import Records
from earwitness.formats.sheets import Grid, Sheet, grids, unguarded
from earwitness.formats.source import Source, located

_NAMES = {
    Use.KEY: "item itemid instanceid excerpt excerptid unit unitid segment segmentid utteranceid sampleid taskid id "
    "key itemno case caseid subject subjectid responseid questionid qid no nr",
    Use.INTERVIEW: "transcript transcriptid interview interviewid conversation conversationid threadid dialogueid "
    "session sessionid participantid participant respondent file filename document cluster",
    Use.TURN: "turn turnid turnno turnnumber turnindex",
    Use.RATER: "rater raterid ratername annotator annotatorid coder coderid userid user worker workerid reviewer "
    "labeler labeller evaluator grader observer completedby",
    Use.CRITERION: "criterion criteria dimension metric measure variable aspect",
    Use.ANSWERS: "value rating score label code judgment judgement annotation grade",
    Use.NOTE: "note notes comment comments remark remarks reason rationale explanation",
}
NAMES = {use: tuple(names.split()) for use, names in _NAMES.items()}
_NAMING = {name for use in (Use.KEY, Use.INTERVIEW, Use.RATER) for name in NAMES[use]} - {"no"}


@dataclass(frozen=True)
class RatingsTable:
    file: str
    name: str  # of the sheet, or else of the file
    header: tuple[str, ...]
    records: Records
    is_export: bool = False  # from a tool that puts its items' own fields beside the ratings

    @cached_property
    def cells(self) -> dict[str, list[str]]:
        """What each column holds, without blanks."""
        return {name: [cell for _, row in self.records if (cell := row.get(name, ""))] for name in self.header}


def read_tables(paths: Sequence[Path], encoding: str, warnings: list[str]) -> list[RatingsTable]:
    found = gather(paths)
    if found.failed:
        raise found.failed[0][1]
    stems = Counter(source.stem for source in found.sources)
    tables = list[RatingsTable]()
    for source in found.sources:
        with located(source):
            own = [table for table in _tables(replace(source, chosen_encoding=encoding), warnings) if table.records]
            if not own:
                raise InputError("it holds no ratings.")
        tables += [t if stems[t.name] < 2 else replace(t, name=source.name.removesuffix(source.suffix)) for t in own]
    return tables


def _is_header(keys: Sequence[str]) -> bool:
    return sum(map(bool, keys)) > 1 and bool(_NAMING.intersection(keys))


def _tables(source: Source, warnings: list[str]) -> Iterator[RatingsTable]:
    kind = office_kind(source)
    source.refuse_unreadable(kind)
    if kind != "xlsx" and source.encoding_is_guess:
        warnings.append(f"{source.name} is not Unicode, and its encoding is a guess ({source.encoding}).")
    if kind != "xlsx" and json_file.is_json(source):
        yield _from_json(source, warnings)
        return
    for grid in grids(source, _is_header):
        sheet = _sheet(grid)
        if sheet is None or len(sheet.header) < 2:
            if not grid.title:
                raise InputError(
                    "a ratings table needs a column for the item and at least one of answers.", place="row 1"
                )
            warnings.append(f"{source.name}: the sheet {grid.title} is not a table, and was left out.")
            continue
        sheet = _with_upper_header(sheet)
        records = [
            (place, {name: unguarded(cell.strip()) for name, cell in row.items()}) for place, row in sheet.rows()
        ]
        if peers.is_potato(sheet.header):
            yield _table(
                source, peers.potato((p, r["instance_id"], r["user_id"], peers.potato_labels(r)) for p, r in records)
            )
        elif peers.is_label_studio_table(sheet.header):
            yield _table(source, [(p, {k: peers.unwrapped(cell) for k, cell in row.items()}) for p, row in records])
        else:
            yield RatingsTable(source.name, grid.title or source.stem, sheet.header, records)


def _sheet(grid: Grid) -> Sheet | None:
    named, full = grid.under(_is_header), grid.under_first_full_row()
    if named and full and named.header_row != full.header_row:
        # `Coder: Ana` above the table is not its header; nor is a row of data that happens to say "subject".
        filled = [sum(bool(cell.strip()) for cell in sheet.written_header) for sheet in (named, full)]
        return (
            named
            if filled[0] >= filled[1] and not any(cell.strip().isdigit() for cell in named.written_header)
            else full
        )
    if not named and full and all(as_number(cell) is not None for cell in full.written_header[1:]):
        values = {cell.strip() for _, cells in grid.top[1:] for cell in cells[1:]}
        first = list(full.written_header[1:])
        counting = [str(n) for n in range(1, len(full.header))]
        if values.issuperset(first) and first != counting:
            return grid.without_header()  # The first row is already ratings.
    return named or full


def _with_upper_header(sheet: Sheet) -> Sheet:
    """A row above repeated headers says whose they are, each name standing over several columns."""
    above = next((cells for number, cells in sheet.grid.top if number == sheet.header_row - 1), [])
    written = [cell.strip() for cell in sheet.written_header]
    if sum(bool(cell.strip()) for cell in above) < 2 or len(set(written)) == len(written):
        return sheet
    header, upper = [], ""
    for index, (name, own) in enumerate(zip(sheet.header, written, strict=False)):
        over = above[index].strip() if index < len(above) else ""
        upper = over or upper
        header.append(f"{upper} / {own}" if upper and own and written.count(own) > 1 else name if own else over or name)
    return replace(sheet, header=tuple(header)) if len(set(header)) == len(sheet.header) else sheet


def _from_json(source: Source, warnings: list[str]) -> RatingsTable:
    values = list(json_file.values(source))
    if len(values) == 1 and isinstance(values[0][1], list):
        values = [(f"entry {number}", value) for number, value in enumerate(values[0][1], 1)]
    for place, value in values:
        if not isinstance(value, dict):
            raise InputError("expected an object with an item, a rater and their answers.", place=place)
        json_file.check_nesting(value)
    if values and peers.is_label_studio(values):
        notes: list[str] = []
        records = peers.label_studio(values, notes)
        warnings += notes
    elif values and peers.is_potato(values[0][1]):
        records = peers.potato(
            (p, v.get("instance_id", v.get("id")), v.get("user_id"), v.get("labels", v.get("label_annotations")))
            for p, v in values
        )
    else:
        records = [
            (place, {key: peers.as_text(cell).strip() for key, cell in value.items()}) for place, value in values
        ]
    return _table(source, records)


def _table(source: Source, records: Records) -> RatingsTable:
    header = tuple(dict.fromkeys(name for _, row in records for name in row))
    return RatingsTable(source.name, source.stem, header, records, peers.is_label_studio_table(header))

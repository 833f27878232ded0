"""A file of any supported kind, recognised by its content, to transcripts."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain, islice

from earwitness.domain.errors import InputError
from earwitness.domain.transcripts.read_options import Notes, ReadOptions
from earwitness.domain.transcripts.transcript import Origin, Role, Transcript, Turn
from earwitness.domain.words import listed, name_key, plural, quoted
from earwitness.formats import limits
from earwitness.formats.archives import office_kind
from earwitness.formats.json_file import is_json
from earwitness.formats.sheets import TABLE_SUFFIXES, Grid, grid_of, grids, header_key
from earwitness.formats.source import Source, located
from earwitness.formats.transcripts import cover, pages, tables
from earwitness.formats.transcripts.cues import has_cues
from earwitness.formats.transcripts.document import read_document
from earwitness.formats.transcripts.html_file import html_page
from earwitness.formats.transcripts.json_layouts import read_json
from earwitness.formats.transcripts.lines import Line, plain_lines, table_lines
from earwitness.formats.transcripts.pdf_file import pdf_page
from earwitness.formats.transcripts.raw import FILE, RawTranscript, details_from, in_stated_order, joined
from earwitness.formats.transcripts.who_interviews import Evidence, assign_roles
from earwitness.formats.transcripts.word_file import word_page

_HTML = re.compile(
    r"\s*(<\?xml[^>]*>\s*)?<(!doctype html|!--|html|head|body|meta|div|p|h[1-6]|table|dl)[\s>]", re.IGNORECASE
)
_LOOK_AHEAD = 100  # transcripts, to see who asks in this file


def read_transcripts(source: Source, options: ReadOptions, notes: Notes) -> Iterator[Transcript]:
    """Yields a file's transcripts with their ids and roles settled, and fills in `notes` as it reads."""
    if options.encoding != source.chosen_encoding:
        source = replace(source, chosen_encoding=options.encoding)
    with located(source):
        raws = (_tidied(raw, options, notes) for raw in _read_by_layout(source, options, notes))
        ahead = list(islice(raws, _LOOK_AHEAD))
        evidence = Evidence(raw.turns for raw in ahead if not all(turn.role for turn in raw.turns))
        empty = []
        labels = set[str]()
        unassigned = 0
        count = 0
        for count, raw in enumerate(chain(ahead, raws), 1):
            if not raw.id:
                raw.id = source.stem if len(ahead) == 1 else f"{source.stem}-{count}"
                raw.longer_id = source.name if len(ahead) == 1 else f"{source.name}/{count}"
            if not raw.turns:
                empty.append(f"{quoted(raw.id)} ({raw.place})" if raw.place else quoted(raw.id))
                continue
            try:
                transcript = _finished(raw, source, options, evidence, notes)
            except InputError as error:
                raise error.at(place=raw.place) from None
            labels.update(turn.speaker for turn in raw.turns)
            if not any(turn.speaker for turn in raw.turns):
                unassigned += 1
            yield transcript
        if len(empty) == count:
            raise InputError("it holds no turns." if count < 2 else "none of its transcripts has any turns.")
    _sum_up(notes, options, labels, empty, unassigned)


def _sum_up(notes: Notes, options: ReadOptions, labels: set[str], empty: Sequence[str], unassigned: int) -> None:
    """Adds the warnings that are about the file as a whole."""
    if empty:
        notes.warn(f"left out, having no turns: {listed(empty, limit=8)}.")
    if unassigned:
        notes.warn(
            f"no speakers were found in {plural(unassigned, 'transcript')}, so the turns are unassigned. "
            "Label them in Verify."
        )
    if notes.guessed:
        notes.warn(f"the interviewer is a guess, from who asks: {listed(map(quoted, sorted(notes.guessed)), limit=5)}.")
    asking = [label for label, role in options.roles.items() if role is Role.INTERVIEWER]
    if asking and notes.guessed and not {*map(name_key, asking)} & {*map(name_key, [*labels, *options.same])}:
        speakers = listed(map(quoted, sorted(labels - {""})), limit=6) or "none"
        notes.warn(f"it has no speaker {listed(map(quoted, asking), 'or')}. It has {speakers}.")


def _read_by_layout(source: Source, options: ReadOptions, notes: Notes) -> Iterator[RawTranscript]:
    """Recognises the file and hands it to its reader. This is the one list of layouts, and the first match wins."""
    kind = office_kind(source)
    if kind == "xlsx":
        return _sheets(grids(source), options, notes)
    if kind == "docx":
        return _page(word_page(source), options, notes)
    if source.read(1024).lstrip().startswith(b"%PDF-"):
        return _page(pdf_page(source, notes), options, notes)
    source.refuse_unreadable(kind)

    notes.encoding = source.encoding
    if source.encoding_is_guess:
        notes.warn(f"it is not Unicode, and its encoding is a guess ({source.encoding}). Check the accents.")
    if is_json(source):
        return read_json(source, options, notes)
    start = source.text(1 << 14)
    is_html = bool(_HTML.match(start)) or (source.suffix in (".html", ".htm") and "<" in start)
    if not is_html and not has_cues(plain_lines(start)):
        (grid,) = grids(source, tables.is_header)
        if _is_table(source, grid, start, options):
            if found := tables.find_table(grid, options, notes):
                return tables.read_table(*found, options, notes)
            if _is_delimited(grid):
                raise tables.no_table(grid)

    limits.check_size(source.size, limits.DOCUMENT_BYTES)
    text = source.text()
    if is_html:
        return _page(html_page(text), options, notes)
    is_markdown = source.suffix in (".md", ".markdown") or "**" in start
    return _page(pages.text_page(text, is_markdown), options, notes)


def _is_table(source: Source, grid: Grid, start: str, options: ReadOptions) -> bool:
    """Whether a text is a table. Prose has commas too, so without a table's extension it takes a known header."""
    for line in start.split("\n")[:8]:
        cells = line.split(grid.delimiter)
        if not line.startswith("|") and _is_header(cells) and ":" not in cells[0]:
            return True
    if source.suffix not in TABLE_SUFFIXES:
        return bool(options.columns) and source.suffix == ".txt" and _is_delimited(grid)
    labelled = len(re.findall(r"^\w[\w ]{0,30}: ", start, re.MULTILINE))
    return labelled * 2 <= start.count("\n") or bool(grid.under(tables.is_header))


def _is_header(cells: Sequence[str]) -> bool:
    return tables.is_header([header_key(cell) for cell in cells])


def _is_delimited(grid: Grid) -> bool:
    return sum(len(cells) > 1 for _, cells in grid.top) * 2 > len(grid.top)


def _sheets(found: Sequence[Grid], options: ReadOptions, notes: Notes) -> Iterator[RawTranscript]:
    """Reads each sheet of a workbook that holds transcripts."""
    usable = {}
    for grid in found:
        if table := tables.find_table(grid, options, notes):
            usable[grid.title] = table
    if not usable and not _is_delimited(found[0]):  # a transcript pasted down one column
        yield read_document(table_lines(cells for _, cells in found[0].read()), options, notes)
        found = found[1:]
    elif not usable:
        raise tables.no_table(found[0])
    if unused := [quoted(grid.title) for grid in found if grid.title not in usable]:
        notes.warn(f"no transcripts were found on the sheet {listed(unused)}.")
    for title, table in usable.items():
        unnamed = 0
        for raw in tables.read_table(*table, options, notes):
            if not raw.id and len(usable) > 1:
                unnamed += 1
                raw.id = title if unnamed == 1 else f"{title}-{unnamed}"
                raw.longer_id = f"{FILE}/{raw.id}"
            yield raw


def _page(page: pages.Page, options: ReadOptions, notes: Notes) -> Iterator[RawTranscript]:
    """Reads a document's table of turns if it has one with a header, and otherwise all its lines."""
    lines: list[Line] = []
    rows: list[list[str]] = []
    for part in page:
        if isinstance(part, Line):
            lines.append(part)
        elif part and (_is_header(part[0]) or (rows and len(part[0]) == len(rows[0]))):
            rows += part  # A table that runs over several pages may be several tables.
        else:
            lines += table_lines(part)
    found = tables.find_table(grid_of(rows), options, notes) if rows else None
    in_table = sum(map(len, chain.from_iterable(rows)))
    if found and in_table * 4 >= sum(len(line.text) for line in lines):
        for raw in tables.read_table(*found, options, notes):
            raw.fields = cover.fields_of(lines) | raw.fields
            yield raw
    else:
        notes.header = ()
        notes.columns = {}
        yield read_document(_all_lines(page), options, notes)


def _all_lines(page: pages.Page) -> list[Line]:
    lines = []
    for part in page:
        if isinstance(part, Line):
            lines.append(part)
        else:
            lines += table_lines(part)
    return lines


def _tidied(raw: RawTranscript, options: ReadOptions, notes: Notes) -> RawTranscript:
    """Drops empty turns, gives one person one label, and puts each speaker's pieces together."""
    same = {name_key(label): other for label, other in options.same.items()}
    for turn in raw.turns:
        turn.text = turn.text.strip()
        if same or not turn.speaker.isascii():
            turn.speaker = unicodedata.normalize("NFC", same.get(name_key(turn.speaker), turn.speaker))
    raw.turns = [turn for turn in raw.turns if turn.text]
    if raw.joiner is None:
        return raw
    if ordered := in_stated_order(raw.turns):
        notes.warn("the rows were put in the order of their turn numbers.")
        raw.turns = ordered
    raw.turns = joined(raw.turns, raw.joiner)
    return raw


def _finished(raw: RawTranscript, source: Source, options: ReadOptions, evidence: Evidence, notes: Notes) -> Transcript:
    """Checks a transcript against the limits, and settles its details and roles."""
    if len(raw.turns) > limits.TURNS:
        raise InputError(f"{quoted(raw.id)} has {len(raw.turns):,} turns, over the limit of {limits.TURNS:,}.")
    for number, turn in enumerate(raw.turns, 1):
        if len(turn.text) > limits.TURN_CHARACTERS:
            raise InputError(
                f"turn {number:,} has {len(turn.text):,} characters, over the limit of {limits.TURN_CHARACTERS:,}."
            )
    details = details_from(raw.fields, notes)
    _doubt(raw, notes)
    if options.origin:
        if details.origin not in (options.origin, Origin.UNKNOWN):
            notes.warn(f"it marks transcripts as {details.origin}; they are read as {options.origin}, as asked.")
        details = replace(details, origin=options.origin)
    chosen = {name_key(label): role for label, role in options.roles.items()}
    assigned = assign_roles(raw.turns, chosen, evidence, details.interviewer)
    overruled = any(name_key(label) in chosen for label in assigned.roles)
    if len(notes.guessed) < 100:
        notes.guessed.update(assigned.guessed)
    turns = []
    for turn in raw.turns:
        role = turn.role if turn.role and not overruled else assigned.roles[turn.speaker]
        turns.append(Turn(turn.speaker, role, turn.text, turn.start, turn.end, turn.metadata))
    return Transcript(raw.id, tuple(turns), details, source.name, raw.longer_id.replace(FILE, source.stem))


def _doubt(raw: RawTranscript, notes: Notes) -> None:
    """Warns of signs that the file was not read as it was meant."""
    first = raw.turns[0]
    if raw.joiner is None:
        return
    if first.speaker and all(turn.speaker == first.speaker for turn in raw.turns):
        notes.warn(f"only one speaker was found in {quoted(raw.id)}.")
    elif first.text.count(" ") >= 4 and any(turn.text == first.text for turn in raw.turns[1:]):
        notes.warn(f"the opening of {quoted(raw.id)} comes back later, so it may be several interviews.")

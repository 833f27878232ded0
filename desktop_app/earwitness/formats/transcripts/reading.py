"""A file of any supported kind, recognised by its content, to transcripts."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain, islice

from earwitness.domain.doubt import Rival
from earwitness.domain.errors import InputError
from earwitness.domain.transcripts.read_options import ENCODINGS, Concern, Notes, ReadOptions
from earwitness.domain.transcripts.transcript import Origin, Role, Transcript, Turn
from earwitness.domain.words import count_words, listed, name_key, plural, quoted
from earwitness.formats import limits
from earwitness.formats.archives import office_kind
from earwitness.formats.json_file import is_json
from earwitness.formats.sheets import TABLE_SUFFIXES, Grid, grid_of, grids, header_key
from earwitness.formats.source import Source, located
from earwitness.formats.transcripts import cover, doubts, pages, tables, tiers
from earwitness.formats.transcripts.chat_file import is_chat, read_chat
from earwitness.formats.transcripts.cues import has_cues, read_labels_in_rows
from earwitness.formats.transcripts.document import read_document
from earwitness.formats.transcripts.html_file import html_page
from earwitness.formats.transcripts.json_layouts import read_json
from earwitness.formats.transcripts.ledger import Ledger
from earwitness.formats.transcripts.lines import Line, plain_lines, table_lines, without_terminal_noise
from earwitness.formats.transcripts.open_document import OpenDocument
from earwitness.formats.transcripts.pdf_file import pdf_page
from earwitness.formats.transcripts.raw import FILE, RawTranscript, RawTurn, details_from
from earwitness.formats.transcripts.rtf_file import rtf_page
from earwitness.formats.transcripts.tidying import tidied
from earwitness.formats.transcripts.who_interviews import Evidence, assign_roles
from earwitness.formats.transcripts.word_file import word_page, word_texts

_HTML = re.compile(
    r"\s*(<\?xml[^>]*>\s*)?<(!doctype html|!--|html|head|body|meta|div|p|h[1-6]|table|dl)[\s>]", re.IGNORECASE
)
_XML = re.compile(r"\s*<\?xml\s")
_ACCENTED = re.compile(r"[^\x00-\x7f\xa0‘’“”–—…•©°£€½]")  # A wrong guess would not give these signs alone.
_LOOK_AHEAD = 100  # transcripts, to see who asks in this file
_CHECKED = 50  # transcripts at the start of a file whose text is searched for doubts; after them, one in `_LOOK_AHEAD`


def read_transcripts(source: Source, options: ReadOptions, notes: Notes) -> Iterator[Transcript]:
    """Yields a file's transcripts with their ids and roles settled, and fills in `notes` as it reads."""
    if options.encoding != source.chosen_encoding:
        source = replace(source, chosen_encoding=options.encoding)
    with located(source):
        ledger = Ledger(options, notes)
        raws = _accounted(_read_by_layout(source, options, notes, ledger), options, notes, ledger)
        ahead = list(islice(raws, _LOOK_AHEAD))
        evidence = Evidence(raw.turns for raw, _ in ahead if not all(turn.role for turn in raw.turns))
        empty = []
        labels = set[str]()
        unassigned = 0
        count = 0
        turns = 0
        for count, (raw, pieces) in enumerate(chain(ahead, raws), 1):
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
            doubts.check_shape(raw, notes)
            if count <= _CHECKED or count % _LOOK_AHEAD == 0:
                doubts.check_transcript(raw, pieces, options, notes)
            turns += len(raw.turns)
            labels.update({turn.speaker for turn in raw.turns})
            if not any(turn.speaker for turn in raw.turns):
                unassigned += 1
            yield transcript
        if len(empty) == count:
            raise InputError("it holds no turns." if count < 2 else "none of its transcripts has any turns.")
    ledger.close()
    doubts.check_interviewer(evidence, labels, notes)
    doubts.check_file(count - len(empty), turns, options, notes)
    _sum_up(notes, options, labels, empty, unassigned)
    notes.concerns = {
        concern: replace(doubt, file=source.name)
        for concern, doubt in notes.concerns.items()
        if concern not in options.accepted
    }


def _accounted(
    raws: Iterator[RawTranscript], options: ReadOptions, notes: Notes, ledger: Ledger
) -> Iterator[tuple[RawTranscript, list[RawTurn]]]:
    """Yields each transcript tidied and struck off the ledger, with its turns as the reader gave them."""
    for raw in raws:
        if notes.header or notes.layout == "JSON":
            read_labels_in_rows(raw, options, notes)
        tidy = tidied(raw, options, notes)
        ledger.strike(tidy, raw.turns)
        yield tidy, raw.turns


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


def _read_by_layout(source: Source, options: ReadOptions, notes: Notes, ledger: Ledger) -> Iterator[RawTranscript]:
    """Recognises the file and hands it to its reader. This and `_read_text` list the layouts; the first match wins."""
    kind = office_kind(source)
    opening = source.read(1024).lstrip()
    if kind == "xlsx":
        return _sheets(grids(source), options, notes, ledger)
    if kind == "docx":
        page = word_page(source, options, notes)
        ledger.enter(word_texts(source, notes))
        return _page(page, options, notes)
    if kind == "odf":
        document = OpenDocument(source, notes)
        if document.is_spreadsheet:
            return _sheets(document.grids(), options, notes, ledger)
        page = document.page()
    elif opening.startswith(b"%PDF-"):
        page = pdf_page(source, notes)
    elif opening.startswith(b"{\\rtf"):
        page = rtf_page(source, notes)
    elif opening.startswith(b"\xd0\xcf\x11\xe0\xa1"):
        raise InputError("this is an old or password-protected Office file. Save it as .docx or .xlsx.")
    else:
        return _read_text(source, options, notes, ledger)
    ledger.enter(pages.texts_of(page))
    return _page(page, options, notes)


def _read_text(source: Source, options: ReadOptions, notes: Notes, ledger: Ledger) -> Iterator[RawTranscript]:
    notes.encoding = source.encoding
    if source.encoding_is_guess:
        reason = f"it is not Unicode, and its encoding is a guess ({source.encoding}). Check the accents."
        notes.warn(reason)
        if _ACCENTED.search(source.start(limits.DOCUMENT_BYTES)):
            notes.doubt(Concern.ENCODING, "", reason, *_other_encodings(source.encoding))
    if is_json(source):
        return read_json(source, options, notes, ledger)
    start = source.start(1 << 14)
    if tiers.is_textgrid(start):
        return iter([tiers.read_textgrid(source.text(), options, notes, ledger)])
    if tiers.is_elan(start):
        return iter([tiers.read_elan(source.text(), options, notes, ledger)])
    if _HTML.match(start) or (source.suffix in (".html", ".htm") and "<" in start):
        page = html_page(source.text(), notes)
        ledger.enter(pages.texts_of(page))
        return (replace(raw, is_unescaped=True) for raw in _page(page, options, notes))
    if source.suffix == ".qde":
        raise InputError("these are the codings of a REFI-QDA project. To keep them, import its .qdpx on its own.")
    if _XML.match(start):
        raise InputError("this XML is not a kind that Earwitness reads. Export the transcript as text or subtitles.")
    if not is_chat(start) and not has_cues(plain_lines(start)):
        (grid,) = grids(source, tables.is_header)
        if _is_table(source, grid, start, options):
            if found := tables.find_table(grid, options, notes):
                return tables.read_table(*found, ledger.rows(found[0]), options, notes)
            if _is_delimited(grid):
                raise tables.no_table(grid)

    text = without_terminal_noise(source.text())
    limits.check_lines(text)
    ledger.enter(text.split("\n"))
    if is_chat(start):
        return iter([read_chat(text, notes)])
    is_markdown = source.suffix in (".md", ".markdown") or "**" in start
    return _page(pages.text_page(text, is_markdown), options, notes)


def _other_encodings(guess: str) -> list[Rival]:
    """Returns the commonest encodings that are mistaken for others."""
    codes = [code for code in ("cp1252", "mac_roman", "cp1250") if code != guess][:2]
    return [Rival(f"It is in {ENCODINGS[code]}", f"--encoding {code}", {"encoding": code}) for code in codes]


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


def _sheets(found: Sequence[Grid], options: ReadOptions, notes: Notes, ledger: Ledger) -> Iterator[RawTranscript]:
    """Reads each sheet of a workbook that holds transcripts."""
    usable = {}
    for grid in found:
        if table := tables.find_table(grid, options, notes):
            usable[grid.title] = table
    if not usable and not _is_delimited(found[0]):  # a transcript pasted down one column
        ledger.enter([cells for _, cells in found[0].read()])
        yield read_document(table_lines(cells for _, cells in found[0].read()), options, notes)
        found = found[1:]
    elif not usable:
        raise tables.no_table(found[0])
    if unused := [quoted(grid.title) for grid in found if grid.title not in usable]:
        notes.warn(f"no transcripts were found on the sheet {listed(unused)}.")
    for grid in found:
        if grid.title not in usable:
            notes.account.dropped["other sheets"] += sum(count_words(" ".join(cells)) for _, cells in grid.read())
    for title, table in usable.items():
        unnamed = 0
        for raw in tables.read_table(*table, ledger.rows(table[0]), options, notes):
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
        notes.drop("the header and rows above it", [row for row in rows if row == rows[0]])
        for raw in tables.read_table(*found, found[0].rows(), options, notes):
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

"""Tables with a row for each turn, for each question and answer, or for each interview."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from statistics import fmean

from earwitness.domain.errors import InputError
from earwitness.domain.transcripts.read_options import Column, Concern, Notes, ReadOptions
from earwitness.domain.transcripts.transcript import Role
from earwitness.domain.words import count_words, listed, quoted
from earwitness.formats.sheets import Grid, Sheet, header_key, unguarded
from earwitness.formats.transcripts import writing
from earwitness.formats.transcripts.column_guesses import settle_id, speaker_column
from earwitness.formats.transcripts.document import labelled_turns
from earwitness.formats.transcripts.json_layouts import turns_in
from earwitness.formats.transcripts.lines import asks
from earwitness.formats.transcripts.raw import RawTranscript, RawTurn, is_dialogue, seconds
from earwitness.formats.transcripts.records import (
    NAMES,
    PERSON_IDS,
    Columns,
    Record,
    Records,
    column_pairs,
    find_columns,
    grouped,
    holds_turns,
    list_in_cell,
)
from earwitness.formats.transcripts.speakers import looks_like_name
from earwitness.formats.transcripts.who_interviews import is_role_label

_VAGUE = {"value", "line", "a", "participant", "interviewee", "respondent", "word", "parts", "elements"}
_WORDS = {*NAMES[Column.TEXT], *NAMES[Column.ANSWER]} - _VAGUE
_KNOWN = {name for names in NAMES.values() for name in names} | set(PERSON_IDS)


def is_header(keys: Sequence[str]) -> bool:
    """Whether a row, given as keys, names the columns of a table of interviews."""
    if column_pairs(keys):
        return True
    known = _KNOWN.intersection(keys)
    if len(known) < 2:
        return False
    names_both_sides = {"q", "a"} <= known or ({"interviewer", "participant"} <= known and len(keys) < 4)
    return names_both_sides or bool(known & _WORDS)


def find_table(grid: Grid, options: ReadOptions, notes: Notes) -> tuple[Sheet, Columns] | None:
    """Finds the sheet and its columns, by the user's choice, by their names or else by what they hold."""
    wanted = {header_key(name) for name in options.columns.values() if name}
    chosen = grid.under(wanted.issubset) if wanted else None
    sheet = chosen or grid.under(is_header) or grid.under_first_full_row()
    if not sheet:
        return None
    if _is_qualtrics(grid):
        sheet = grid.under_row(1, skipping=1)
    if not is_header([header_key(name) for name in sheet.header]) and _is_a_turn(sheet):
        sheet = grid.without_header()
    notes.header = sheet.header
    sample = sheet.sample()
    columns = find_columns(sheet.header, options)
    if not holds_turns(columns) and not _questions(sheet):
        columns |= _by_content(sheet.header, sample, columns, options)
        if not holds_turns(columns):
            return None
        notes.warn(f"its columns were guessed from what they hold: the text is {quoted(columns[Column.TEXT])}.")
    elif Column.TEXT in columns and not {Column.SPEAKER, Column.ROLE} & {*columns, *options.columns}:
        speaker = speaker_column([name for name in sheet.header if name not in columns.values()], sample)
        if speaker:
            columns[Column.SPEAKER] = speaker
            notes.warn(f"the speaker was guessed to be in the column {quoted(speaker)}.")
    if Column.TEXT in columns and Column.TEXT not in options.columns and sheet.header != writing.CSV_HEADER:
        _doubt_text_column(sheet.header, sample, columns, notes)
    notes.columns = columns
    return sheet, columns


def _doubt_text_column(header: Sequence[str], sample: Sequence[Record], columns: Columns, notes: Notes) -> None:
    """Doubts a text column beside another that is like speech, if it was guessed or holds far fewer words."""

    def words_in(name: str) -> int:
        return sum(map(count_words, {row[name] for row in sample}))

    text = columns[Column.TEXT]
    least = words_in(text) * (3 if header_key(text) in _WORDS else 0.5)
    others = []
    for name in header:
        varies = len({row[name] for row in sample}) * 2 > len(sample)
        if name not in columns.values() and varies and words_in(name) > max(least, 2 * len(sample)):
            others.append(name)
    if others:
        reason = f"it was taken for the speech, but {listed(map(quoted, others), 'or', 3)} could be."
        notes.doubt(Concern.COLUMNS, f"column {quoted(text)}", reason, *map(Column.TEXT.rival, others[:2]))


def _is_qualtrics(grid: Grid) -> bool:
    """Whether each column is headed by three rows: a code, the question and an id."""
    if len(grid.top) < 3:
        return False
    _, third_row = grid.top[2]
    return any('"ImportId"' in cell for cell in third_row)


def read_table(
    sheet: Sheet, columns: Columns, rows: Iterable[tuple[str, dict[str, str]]], options: ReadOptions, notes: Notes
) -> Iterator[RawTranscript]:
    """Reads a table's transcripts, whether a row holds a turn, a question and its answer, or a whole interview."""
    columns = dict(columns)
    sample = sheet.sample()
    per_interview = not holds_turns(columns) or (Column.TEXT in columns and _holds_interviews(sample, columns, options))
    if Column.ID not in options.columns and sheet.header != writing.CSV_HEADER:
        settle_id(columns, sheet.header, sample, per_interview)
    notes.columns = columns
    if per_interview:
        notes.layout = "A row for each interview"
        return _interviews(sheet, columns, rows, options)
    notes.layout = "A row for each question and answer" if Column.ANSWER in columns else "A row for each turn"
    if sheet.header == writing.CSV_HEADER:
        own = grouped(_restored(rows), _restored(sheet.rows()), columns, notes)
        return (replace(raw, joiner=None) for raw in own)
    return grouped(rows, _ids(sheet, columns.get(Column.ID, "")), columns, notes)


def _ids(sheet: Sheet, name: str) -> Records:
    """Yields each row with only its id, which is all that looking ahead needs."""
    index = sheet.header.index(name)
    for _, cells in sheet.body(sheet.grid.read()):
        yield "", {name: cells[index]}


def _restored(rows: Records) -> Records:
    for place, row in rows:
        yield place, {name: unguarded(cell) for name, cell in row.items()}


def _is_a_turn(sheet: Sheet) -> bool:
    """Whether the first row is already dialogue: one of its cells comes back below as a speaker."""
    below = [cells for number, cells in sheet.grid.top if number > sheet.header_row]
    for index, name in enumerate(sheet.header):
        is_speaker = is_role_label(name) or looks_like_name(name)
        if is_speaker and any(cells[index : index + 1] == [name] for cells in below):
            return True
    return len(sheet.header) == 2 and is_role_label(sheet.header[0]) and " " in sheet.header[1]


def _questions(sheet: Sheet) -> list[str]:
    """Returns the headers that are questions, in a survey export with a column for each."""
    found = [
        name
        for name in sheet.header
        if asks(name) or (name.count(" ") > 1 and name.endswith(".")) or name.count(" ") > 4
    ]
    return found if len(found) > 1 and any(map(asks, found)) else []


def _by_content(
    header: Sequence[str], sample: Sequence[Record], known: Columns, options: ReadOptions
) -> dict[Column, str]:
    """Guesses the columns of text, speaker and time from what they hold."""
    free = [name for name in header if name not in known.values()]
    if not free or not sample or Column.TEXT in options.columns:
        return {}

    def wordiness(name: str) -> tuple[bool, bool, float]:
        cells = [row[name] for row in sample]
        has_sentences = fmean(cell.count(" ") for cell in cells) > 1
        is_in_each_row = len(set(filter(None, cells))) >= 0.8 * len(cells)
        return has_sentences, has_sentences and is_in_each_row, fmean(map(len, cells))

    text = max(free, key=wordiness)
    free.remove(text)
    speaker = known.get(Column.SPEAKER) or known.get(Column.ROLE) or speaker_column(free, sample)
    found = {Column.TEXT: text}
    if speaker and speaker not in known.values():
        found[Column.SPEAKER] = speaker
    for name in free:
        if all(":" in row[name] and seconds(row[name]) is not None for row in sample):
            found[Column.START] = name
            break
    is_speech = any(" " in row[text].strip() or not row[text].isascii() for row in sample)
    return found if is_speech and (speaker or _holds_interviews(sample, found, options)) else {}


def _cell_turns(cell: str, options: ReadOptions) -> list[RawTurn]:
    with suppress(InputError):
        if turns := turns_in(list_in_cell(cell), options):
            return turns
    return labelled_turns(cell, options)


def _holds_interviews(sample: Sequence[Record], columns: Columns, options: ReadOptions) -> bool:
    """Whether each cell of the text column is a whole interview."""
    if {Column.SPEAKER, Column.ROLE} <= set(columns):
        return False
    cells = [row[columns[Column.TEXT]] for row in sample[:8]]
    dialogues = sum(is_dialogue(_cell_turns(cell, options)) for cell in cells)
    if dialogues * 2 >= len(cells) > 0:
        return True
    if {Column.SPEAKER, Column.ROLE, Column.START} & set(columns) or Column.ID not in columns:
        return False
    return len({row[columns[Column.ID]] for row in sample}) == len(sample)


def _interviews(
    sheet: Sheet, columns: Columns, rows: Iterable[tuple[str, dict[str, str]]], options: ReadOptions
) -> Iterator[RawTranscript]:
    questions = [] if Column.TEXT in columns else _questions(sheet)
    for place, row in rows:
        name = row.pop(columns.get(Column.ID, ""), "").strip()
        turns = _cell_turns(row.pop(columns[Column.TEXT]), options) if Column.TEXT in columns else []
        for question in questions:
            answer = row.pop(question, "")
            if answer.strip():
                turns += [
                    RawTurn("Interviewer", question, Role.INTERVIEWER),
                    RawTurn("Participant", answer, Role.PARTICIPANT),
                ]
        yield RawTranscript(name, turns, {key: value.strip() for key, value in row.items()}, place)


def no_table(grid: Grid) -> InputError:
    """Returns the error for a table in which no column holds the text."""
    sheet = grid.under_first_full_row()
    has = f" It has {listed(map(quoted, sheet.header), limit=8)}." if sheet else ""
    cause = f"no column holds the text. Name one of them text, or say which it is.{has}"
    return InputError(cause, place=grid.place(sheet.header_row if sheet else 1))

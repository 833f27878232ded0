"""Rows of a table, or objects of a JSON list, that each hold a turn or a question and its answer."""

import json
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import cycle
from typing import Any

from earwitness.domain.errors import InputError
from earwitness.domain.transcripts.read_options import Column, ReadOptions
from earwitness.domain.transcripts.transcript import Role
from earwitness.domain.words import listed, quoted
from earwitness.formats.sheets import first_named, header_key
from earwitness.formats.transcripts.raw import RawTranscript, RawTurn, merged, seconds

Record = Mapping[str, Any]
Columns = Mapping[Column, str]

_NAMES = {
    Column.ID: "transcriptid interviewid conversationid threadid dialogueid dialogid sessionid chatid convid "
    "interview interviewno interviewnumber interviewnr conversation session filename file docid document "
    "caseid case responseid id",
    Column.SPEAKER: "speaker speakername speakerlabel speakerid interlocutor who from author sender talker spk "
    "sprecher hablante locuteur name actor party",
    Column.ROLE: "role speakerrole speakertype",
    Column.TEXT: "text content utterance statement message messagecontent messagetext speech sentence transcript "
    "transcription dialogue dialog conversation turntext body said value line texto texte parts elements "
    "punctuatedword word",
    Column.QUESTION: "question questiontext q prompt interviewerquestion frage pregunta interviewer",
    Column.ANSWER: "answer answertext response a reply participantresponse antwort respuesta "
    "participant interviewee respondent",
    Column.START: "start starttime startsec startseconds begin onset time timestamp timecode",
    Column.END: "end endtime endsec endseconds stop offset",
}
NAMES = {column: tuple(names.split()) for column, names in _NAMES.items()}
_PERSON_NAMES = (
    "participantid respondentid intervieweeid personid subjectid pid participant respondent interviewee person "
    "pseudonym"
)
PERSON_IDS = tuple(_PERSON_NAMES.split())
_ASKING = (Role.INTERVIEWER, Role.PARTICIPANT)
_ROLES = {role.value: role for role in Role}


def find_columns(names: Sequence[str], options: ReadOptions) -> dict[Column, str]:
    chosen = {column: name and first_named(names, [header_key(name)]) for column, name in options.columns.items()}
    for column, name in options.columns.items():
        if name and not chosen[column]:
            raise InputError(f"there is no column {quoted(name)}. It has {listed(map(quoted, names))}.")
    found = dict(chosen)
    for column in (Column.TEXT, Column.QUESTION, Column.ANSWER, *Column):  # The words have first pick of the names.
        if column not in found:
            found[column] = first_named([name for name in names if name not in found.values()], NAMES[column])
    if not (found[Column.TEXT] or found[Column.ANSWER]) and (pairs := column_pairs(names)):
        found[Column.QUESTION], found[Column.ANSWER] = pairs[0]
    labelled = found[Column.TEXT] and (found[Column.SPEAKER] or found[Column.ROLE])
    if found[Column.QUESTION] and found[Column.ANSWER] and not chosen.get(Column.TEXT):
        # `interviewer` and `participant` beside a text column say who took part, not what they said.
        in_pairs = chosen.get(Column.ANSWER) or not (
            labelled or (found[Column.TEXT] and header_key(found[Column.QUESTION]) == "interviewer")
        )
    else:
        in_pairs = False
    for column in (Column.TEXT, Column.SPEAKER, Column.ROLE) if in_pairs else (Column.QUESTION, Column.ANSWER):
        found[column] = ""
    return {column: name for column, name in found.items() if name}


def column_pairs(names: Iterable[str]) -> list[tuple[str, str]]:
    """Such as `question_1` and `answer_1`, or `follow_up_question` and `follow_up_answer`."""
    by_key = {header_key(name): name for name in names}
    return [
        (name, by_key[partner])
        for key, name in by_key.items()
        for partner in {key.replace("question", "answer"), key.replace("question", "response")} - {key}
        if partner in by_key and not key.endswith("id")
    ]


def holds_turns(columns: Columns) -> bool:
    return Column.TEXT in columns or Column.ANSWER in columns


def text_of(value: Any) -> str:
    """Also from a chat message's list of parts."""
    if isinstance(value, str):
        return value
    if isinstance(value, list) and any(isinstance(part, dict) and part.get("type") == "punct" for part in value):
        return "".join(str(part.get("value", "")) for part in value if isinstance(part, dict))
    if isinstance(value, list):
        return "\n".join(filter(None, (text_of(part) for part in value if not isinstance(part, list))))
    if isinstance(value, dict):
        keys = ("text", "parts", "value", "name", "role", "label", "id")
        inner = next((value[key] for key in keys if key in value), None)
        is_text = value.get("type", "text") in ("text", "input_text", "output_text")
        return text_of(inner) if is_text and not isinstance(inner, dict) else ""
    return "" if value is None else json.dumps(value)


def turns_of(record: Record, columns: Columns) -> list[RawTurn]:
    """Whatever else the record holds goes to the last turn's metadata."""
    used = set(columns.values())
    times = []
    for column in (Column.START, Column.END):
        times.append(clock := seconds(record.get(columns.get(column, ""))) if column in columns else None)
        if clock is None:
            used.discard(columns.get(column, ""))
    span = record.get(columns.get(Column.START, ""))
    if isinstance(span, list) and len(span) == 2:
        times, used = [seconds(edge) for edge in span], used | {columns[Column.START]}
    rest = {name: value for name, value in record.items() if name not in used and value not in ("", None, [], {})}

    def cell(column: Column) -> str:
        return text_of(record.get(columns[column])) if column in columns else ""

    if Column.ANSWER in columns:
        said = [cell(Column.QUESTION), cell(Column.ANSWER)]
        said += [text_of(rest.pop(name, "")) for pair in column_pairs(record) if not used & set(pair) for name in pair]
        turns = [RawTurn(role.label, text, role) for role, text in zip(cycle(_ASKING), said, strict=False)]
        turns[0].start, turns[-1].end = times
        for answer in turns[1::2]:
            answer.metadata = dict(rest) or None
        return turns
    speaker, stated = cell(Column.SPEAKER).strip(), cell(Column.ROLE).strip()
    role = _ROLES.get(stated.casefold())
    speaker = speaker if role else speaker.removesuffix(":")
    if stated and speaker and not role:
        rest[columns[Column.ROLE]] = stated
    if not speaker and not (role and Column.SPEAKER in columns):
        speaker = stated
    return [RawTurn(speaker, cell(Column.TEXT), role, times[0], times[1], rest or None)]


def unpack_metadata(turn: RawTurn, key: str) -> None:
    """Earwitness's own files keep a turn's metadata under one key."""
    if turn.metadata and key in turn.metadata and isinstance(inner := as_object(turn.metadata[key]), dict):
        del turn.metadata[key]
        turn.metadata = turn.metadata | inner or None


def as_object(value: Any) -> Any:
    if isinstance(value, str) and value.startswith("{"):
        with suppress(ValueError, RecursionError):
            decoded = json.loads(value)
            json.dumps(decoded, allow_nan=False, ensure_ascii=False).encode()
            return decoded
    return value


def grouped(records: Callable[[], Iterable[tuple[str, Record]]], columns: Columns) -> Iterator[RawTranscript]:
    """One transcript for each id. Rows need not be together, and only unfinished interviews are held in memory."""

    def named() -> Iterator[tuple[str, str, Record]]:
        name = ""
        for place, record in records():
            name = text_of(record.get(columns.get(Column.ID, ""))).strip() or name if Column.ID in columns else ""
            yield name, place, record

    last_row = {name: index for index, (name, _, _) in enumerate(named())} if Column.ID in columns else {}
    waiting: dict[str, RawTranscript] = {}
    for index, (name, place, record) in enumerate(named()):
        waiting.setdefault(name, RawTranscript(name, [], place=place)).turns += turns_of(record, columns)
        while waiting and last_row.get(first := next(iter(waiting)), index + 1) <= index:
            yield _finished(waiting.pop(first), Column.ANSWER in columns)
    yield from (_finished(raw, Column.ANSWER in columns) for raw in waiting.values())


def _finished(raw: RawTranscript, in_pairs: bool) -> RawTranscript:
    """A column that says one thing throughout is about the interview. A blank speaker continues the turn."""
    rows = raw.turns[1::2] if in_pairs else raw.turns
    values: dict[str, list[Any]] = {}
    for turn in rows:
        for name, value in (turn.metadata or {}).items():
            values.setdefault(name, []).append(value)
    for name, found in values.items():
        throughout = len(found) == len(rows) or (len(found) == 1 and name in (rows[0].metadata or {}))
        if throughout and name != "turn_metadata" and all(value == found[0] for value in found):
            raw.fields[name] = as_object(found[0]) if name == "metadata" else found[0]
    runs: list[list[RawTurn]] = []
    for turn in raw.turns:
        turn.metadata = {k: v for k, v in (turn.metadata or {}).items() if k not in raw.fields} or None
        unpack_metadata(turn, "turn_metadata")
        if runs and runs[-1][0].speaker and not turn.speaker and not turn.role:
            runs[-1].append(turn)
        elif turn.text.strip() or not in_pairs:
            runs.append([turn])
    raw.turns = [merged(run, "\n") for run in runs]
    timed = all(turn.start is not None and turn.end is not None for turn in raw.turns)
    raw.joiner = " " if timed else raw.joiner
    return raw

"""Transcripts in JSON: chat messages, lists of turns, parallel arrays and diarised segments."""

from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import chain
from statistics import median
from typing import Any

from earwitness.domain.errors import InputError
from earwitness.domain.transcripts.read_options import Column, Notes, ReadOptions
from earwitness.domain.words import listed, quoted
from earwitness.formats import json_file
from earwitness.formats.sheets import first_named, header_key
from earwitness.formats.source import Source
from earwitness.formats.transcripts import published
from earwitness.formats.transcripts.document import labelled_turns
from earwitness.formats.transcripts.raw import ORIGINS, RawTranscript, RawTurn
from earwitness.formats.transcripts.records import (
    NAMES,
    find_columns,
    grouped,
    holds_turns,
    text_of,
    turns_of,
    unpack_metadata,
)

_LIST_NAMES = (
    "turns messages conversation conversations dialogue dialog transcript utterances segments exchanges qapairs chat "
    "history lines interview transcription chunks"
)
_LISTS = tuple(_LIST_NAMES.split())
_TEXTS = ("texts", "utterances", "utt", "turns", "messages", "sentences", "lines", *NAMES[Column.TEXT])
_SPEAKERS = ("speakers", "speakerids", "speakernames", "roles", *NAMES[Column.SPEAKER], "role")
_SPEAKER_MAPS = ("speakers", "speakermap", "speakernames", "speakerlabels", "speakermapping")
_IDS = ("id", *(name for name in NAMES[Column.ID] if name.endswith("id")), "blockid", "uuid")
_PLAIN = {Column.TEXT, Column.SPEAKER, Column.ROLE}
_DEEPEST = 6  # levels of wrapping


def read_json(source: Source, options: ReadOptions, notes: Notes) -> Iterator[RawTranscript]:
    notes.layout = "JSON"
    values = json_file.values(source)
    place, first = next(values, ("", None))
    if _is_turn(first, options):  # JSON Lines, with a turn on each line
        columns = _columns_by_interview([first], options)
        yield from grouped(lambda: ((p, _as_turn(v, columns, p)) for p, v in json_file.values(source)), columns)
        return
    for at, value in chain([(place, first)], values):
        try:
            found = list(_transcripts(value, options, notes, 0))
            if not found:
                raise _no_turns(value)
        except InputError as error:
            raise error.within(at) from None
        for raw in found:
            raw.place = at
            yield raw


def _no_turns(value: Any) -> InputError:
    has = f" It has the keys {listed(map(quoted, value), limit=8)}." if isinstance(value, dict) and value else ""
    return InputError(f"no turns were found. Expected a list of them, under a key such as “turns” or “messages”.{has}")


def turns_in(value: Any, options: ReadOptions) -> list[RawTurn]:
    """The turns of a list, or none if it is not a list of turns."""
    if not isinstance(value, list) or not value:
        return []
    if all(isinstance(entry, str) for entry in value):
        return labelled_turns("\n\n".join(value), options)
    if all(
        isinstance(entry, list) and len(entry) == 2 and all(isinstance(part, str) for part in entry) for entry in value
    ):
        return [RawTurn(speaker, text) for speaker, text in value]
    if not any(_is_turn(entry, options) for entry in value[:5]):
        return []
    if plain := _plain_turns(value, options):
        return plain
    turns, known = [], dict[tuple[str, ...], dict[Column, str]]()
    for number, entry in enumerate(value, 1):
        keys = tuple(entry) if isinstance(entry, dict) else ()
        if keys not in known:
            known[keys] = {c: name for c, name in _columns(keys, options).items() if c is not Column.ID}
        for turn in turns_of(_as_turn(entry, known[keys], f"turn {number}"), known[keys]):
            unpack_metadata(turn, "metadata")
            turns.append(turn)
    return turns


def _plain_turns(entries: list[Any], options: ReadOptions) -> list[RawTurn]:
    """The usual list, which has only who spoke and their words. Who spoke is worked out once for each speaker."""
    keys = entries[0].keys() if isinstance(entries[0], dict) else {}.keys()
    columns = _columns(tuple(keys), options)
    if Column.TEXT not in columns or len(columns) != len(keys) or not columns.keys() <= _PLAIN:
        return []
    text = columns[Column.TEXT]
    speaker = columns.get(Column.SPEAKER)
    role = columns.get(Column.ROLE)
    turns, known = [], dict[tuple[str, str], RawTurn]()
    for entry in entries:
        if type(entry) is not dict or entry.keys() != keys:
            return []
        said, who = entry[text], (entry.get(speaker, ""), entry.get(role, ""))
        if not type(said) is type(who[0]) is type(who[1]) is str:
            return []
        like = known.get(who) or known.setdefault(who, turns_of(entry, columns)[0])
        turns.append(RawTurn(like.speaker, said, like.role, None, None, like.metadata and dict(like.metadata)))
    return turns


def _columns(keys: Sequence[str], options: ReadOptions) -> dict[Column, str]:
    return dict(_columns_among(tuple(keys), tuple(options.columns.items())))


@lru_cache(maxsize=64)
def _columns_among(keys: tuple[str, ...], choices: tuple[tuple[Column, str], ...]) -> dict[Column, str]:
    present = {header_key(key) for key in keys}
    return find_columns(keys, ReadOptions(columns={c: name for c, name in choices if header_key(name) in present}))


def _is_turn(value: Any, options: ReadOptions) -> bool:
    if not isinstance(value, dict) or _list_key(value, options, ("content", "parts", "elements", "words")):
        return False
    columns = _columns(list(value), options)
    if Column.TEXT not in columns:
        return Column.ANSWER in columns
    text = value[columns[Column.TEXT]]
    if any(isinstance(value.get(columns.get(column, "")), list) for column in (Column.SPEAKER, Column.ROLE)):
        return False
    if Column.ROLE in columns or (Column.SPEAKER in columns and header_key(columns[Column.SPEAKER]) != "name"):
        return True
    return isinstance(text, str) and len({turn.speaker for turn in labelled_turns(text, options)} - {""}) < 2


def _as_turn(value: Any, columns: Mapping[Column, str], place: str) -> dict[str, Any]:
    needed = columns.get(Column.TEXT) or columns.get(Column.ANSWER)
    if not isinstance(value, dict) or not holds_turns(columns) or needed not in value:
        raise InputError("a turn needs its words, under a key such as “text” or “content”.", place=place)
    return value


def _columns_by_interview(turns: Sequence[Any], options: ReadOptions) -> dict[Column, str]:
    columns = _columns(list(turns[0]), options)
    name = columns.get(Column.ID, "")
    if header_key(name) == "id" and Column.ID not in options.columns:
        ids = {text_of(turn.get(name)) for turn in turns if isinstance(turn, dict)}
        if len(ids) == len(turns):  # It numbers the turns.
            del columns[Column.ID]
    return columns


def _list_key(record: Mapping[str, Any], options: ReadOptions, but: Sequence[str] = ()) -> str:
    """The key of the record's turns: a usual one, or else the only one that holds a list of turns."""
    lists = [key for key, value in record.items() if isinstance(value, list) and value and key not in but]
    if usual := first_named(lists, _LISTS):
        return usual
    keys = {key: _columns(list(record[key][0]), options) for key in lists if isinstance(record[key][0], dict)}
    spoken = [
        k
        for k, found in keys.items()
        if holds_turns(found) and {Column.SPEAKER, Column.ROLE, Column.ANSWER} & set(found)
    ]
    spoken = [key for key in spoken if key != "words"] or spoken
    return spoken[0] if len(spoken) == 1 else ""


def _transcripts(value: Any, options: ReadOptions, notes: Notes, depth: int) -> Iterator[RawTranscript]:
    if depth > _DEEPEST:
        return
    if isinstance(value, list) and value and _is_turn(value[0], options):
        columns = _columns_by_interview(value, options)
        if Column.ID in columns:
            yield from grouped(
                lambda: (("", _as_turn(v, columns, f"turn {i}")) for i, v in enumerate(value, 1)), columns
            )
        else:
            yield _assembled({}, turns_in(value, options), "")
    elif isinstance(value, list):
        if not depth and (turns := turns_in(value, options)):
            yield _assembled({}, turns, "")
            return
        found = [list(_transcripts(entry, options, notes, depth + 1)) for entry in value]
        if any(found) and not all(found):
            raise InputError("no turns were found in it.", place=f"entry {found.index([]) + 1}")
        yield from chain.from_iterable(found)
    elif isinstance(value, dict):
        yield from published.read(value, notes) or _in_record(value, options, notes, depth)


def _in_record(record: dict[str, Any], options: ReadOptions, notes: Notes, depth: int) -> Iterator[RawTranscript]:
    rest = dict(record)
    if turns := _parallel(rest):
        yield _assembled(rest, turns, "")
    elif (key := _list_key(record, options)) and (turns := turns_in(rest.pop(key), options)):
        stated = str(rest.get("origin") or "unknown").strip().casefold()
        if key == "turns" and stated not in ORIGINS:
            raise InputError(f"the origin {quoted(rest['origin'])} is not human, generated or unknown.")
        yield _assembled(rest, turns, key)
    elif len(record) > 1 and all("?" in key and isinstance(said, str) for key, said in record.items()):
        yield _assembled({}, turns_in([{"question": q, "answer": a} for q, a in record.items()], options), "")
    elif "turns" in record and not isinstance(record["turns"], int | str | dict):
        if record["turns"]:
            raise InputError("a turn needs its words, under a key such as “text” or “content”.", place="turn 1")
        yield _assembled(rest, [], "")
    elif inner := {k: found for k, v in record.items() if (found := list(_transcripts(v, options, notes, depth + 1)))}:
        # A wrapper round one interview or several, or interviews by their ids.
        shared = {k: v for k, v in record.items() if k not in inner}
        own_id = text_of(shared.pop(first_named(shared, _IDS), ""))
        for key, found in inner.items():
            for raw in found:
                if len(found) == 1:
                    raw.id = raw.id or (own_id if len(inner) == 1 else key)
                raw.fields = shared | raw.fields
                yield raw
    elif not depth or first_named(record, _IDS):
        texts = [key for key, value in record.items() if isinstance(value, str)]
        if key := first_named(texts, (*_LISTS, "text", "content")):
            rest = dict(record)
            yield _assembled(rest, labelled_turns(rest.pop(key), options), "")


def _parallel(record: dict[str, Any]) -> list[RawTurn]:
    flat = [
        k for k, v in record.items() if isinstance(v, list) and v and not any(isinstance(e, dict | list) for e in v)
    ]
    speakers, texts = first_named(flat, _SPEAKERS), first_named(flat, _TEXTS)
    if not speakers or not texts:
        return []
    count = len(record[texts])
    if len(record[speakers]) != count:
        raise InputError(f"{quoted(speakers)} has {len(record[speakers]):,} entries but {quoted(texts)} has {count:,}.")
    arrays = {key: record.pop(key) for key in flat if len(record[key]) == count}
    columns = {Column.SPEAKER: speakers, Column.TEXT: texts}
    for column in (Column.START, Column.END):
        if name := first_named(arrays, (*NAMES[column], *(f"{name}s" for name in NAMES[column]))):
            columns[column] = name
    return [turns_of({key: array[i] for key, array in arrays.items()}, columns)[0] for i in range(count)]


def _assembled(fields: dict[str, Any], turns: list[RawTurn], key: str) -> RawTranscript:
    names = _speaker_names(fields, {turn.speaker for turn in turns})
    prompts = [turn.text for turn in turns if turn.speaker.casefold() in ("system", "developer") and not turn.role]
    if prompts:  # Nobody said it.
        fields["system_prompt"] = "\n\n".join(prompts)
        turns = [turn for turn in turns if turn.speaker.casefold() not in ("system", "developer") or turn.role]
    in_cues = key != "turns" and bool(turns) and all(t.start is not None and t.end is not None for t in turns)
    in_cues = in_cues or header_key(key) in ("segments", "chunks")
    lengths = [(t.end - t.start) / (t.text.count(" ") + 1) for t in turns if t.start is not None and t.end is not None]
    in_thousandths = in_cues and bool(lengths) and median(lengths) > 60  # Nobody takes a minute over each word.
    previous = ""
    for turn in turns:
        if turn.metadata:
            json_file.check_nesting(turn.metadata)
        turn.speaker = previous = names.get(turn.speaker, turn.speaker) or (previous if in_cues else "")
        if in_cues:
            turn.metadata = None
        if in_thousandths:
            turn.start, turn.end = (turn.start or 0) / 1000, (turn.end or 0) / 1000
    # Recognisers add the whole text again, and word-by-word detail that is many times its size.
    for repeated in ("text", "transcript", "words", "word_segments", "channels") if in_cues else ():
        fields.pop(repeated, None)
    joiner = " " if in_cues else None if key == "turns" else "\n\n"  # What a file calls turns are left as they are.
    name = first_named([k for k, v in fields.items() if not isinstance(v, dict | list)], _IDS)
    return RawTranscript(text_of(fields.pop(name)).strip() if name else "", turns, fields, joiner=joiner)


def _speaker_names(fields: dict[str, Any], used: set[str]) -> dict[str, str]:
    key = first_named([k for k, v in fields.items() if isinstance(v, dict | list)], _SPEAKER_MAPS)
    entries = fields.get(key, {})
    if isinstance(entries, list):
        entries = {
            text_of(entry.get(first_named(entry, ("id", "speakerid", "spkid", "speaker", "label")), index))
            if isinstance(entry, dict)
            else str(index): entry
            for index, entry in enumerate(entries)
        }
    names = {code: text_of(entry).strip() or code for code, entry in entries.items() if code in used}
    if names:
        del fields[key]
    return names

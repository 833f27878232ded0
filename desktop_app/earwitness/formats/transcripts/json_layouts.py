"""Transcripts in JSON: chat messages, lists of turns, parallel arrays and diarised segments."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import chain, islice, pairwise
from statistics import median
from typing import Any

from earwitness.domain.errors import InputError
from earwitness.domain.transcripts.read_options import Column, Notes, ReadOptions
from earwitness.domain.words import listed, quoted
from earwitness.formats import json_file, limits
from earwitness.formats.sheets import first_named, header_key
from earwitness.formats.source import Source
from earwitness.formats.transcripts import published, timed_words
from earwitness.formats.transcripts.column_guesses import settle_id, speaker_column
from earwitness.formats.transcripts.document import labelled_turns
from earwitness.formats.transcripts.ledger import Ledger
from earwitness.formats.transcripts.lines import asks
from earwitness.formats.transcripts.raw import LABELS, ORIGINS, RawTranscript, RawTurn, is_dialogue
from earwitness.formats.transcripts.records import (
    NAMES,
    Records,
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
_SAMPLED = 200  # turns
_DEEPEST = 6  # levels of wrapping


def read_json(source: Source, options: ReadOptions, notes: Notes, ledger: Ledger) -> Iterator[RawTranscript]:
    """Yields the transcripts of a JSON or JSON Lines file."""
    notes.layout = "JSON"
    values = ledger.values(json_file.values(source))
    place, first = next(values, ("", None))
    if _is_turn(first, options):  # JSON Lines, with a turn on each line
        sample = [value for _, value in islice(json_file.values(source), _SAMPLED)]
        columns = _columns_by_interview(sample, options)
        turns = _as_turns(chain([(place, first)], values), columns)
        yield from grouped(turns, _as_turns(json_file.values(source), columns), columns, notes)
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
    """Returns the turns of a list, or none if it is not a list of turns."""
    if not isinstance(value, list) or not value:
        return []
    limits.check_pieces(len(value), "entries")
    if all(isinstance(entry, str) for entry in value):
        return labelled_turns("\n\n".join(value), options)
    if all(map(_is_pair_of_texts, value)):
        return [RawTurn(speaker, text) for speaker, text in value]
    if not any(_is_turn(entry, options) for entry in value[:5]):
        return []
    if plain := _plain_turns(value, options):
        return plain
    turns = []
    known: dict[tuple[str, ...], dict[Column, str]] = {}
    for number, entry in enumerate(value, 1):
        keys = tuple(entry) if isinstance(entry, dict) else ()
        if keys not in known:
            known[keys] = {c: name for c, name in _columns(keys, options).items() if c is not Column.ID}
            if number == 1 and keys:
                known[keys] = _with_a_speaker(known[keys], value, options)
        for turn in turns_of(_as_turn(entry, known[keys], f"turn {number}"), known[keys]):
            unpack_metadata(turn, "metadata")
            turns.append(turn)
    return turns


def _is_pair_of_texts(value: Any) -> bool:
    return isinstance(value, list) and len(value) == 2 and all(isinstance(part, str) for part in value)


def _plain_turns(entries: list[Any], options: ReadOptions) -> list[RawTurn]:
    """Quickly reads the usual list, which has only who spoke and their words, and gives none for any other.

    Who spoke is worked out once for each speaker.
    """
    keys = entries[0].keys() if isinstance(entries[0], dict) else {}.keys()
    columns = _columns(tuple(keys), options)
    if Column.TEXT not in columns or len(columns) != len(keys) or not columns.keys() <= _PLAIN:
        return []
    text = columns[Column.TEXT]
    speaker = columns.get(Column.SPEAKER)
    role = columns.get(Column.ROLE)
    turns = []
    known: dict[tuple[str, str], RawTurn] = {}
    for entry in entries:
        if type(entry) is not dict or entry.keys() != keys:
            return []
        said = entry[text]
        label = entry.get(speaker, "")
        stated = entry.get(role, "")
        if not type(said) is type(label) is type(stated) is str:
            return []
        like = known.get((label, stated))
        if like is None:
            like = known[label, stated] = turns_of(entry, columns)[0]
        turns.append(RawTurn(like.speaker, said, like.role, None, None, like.metadata and dict(like.metadata)))
    return turns


def _columns(keys: Sequence[str], options: ReadOptions) -> dict[Column, str]:
    return dict(_columns_among(tuple(keys), tuple(options.columns.items())))


@lru_cache(maxsize=64)
def _columns_among(keys: tuple[str, ...], choices: tuple[tuple[Column, str], ...]) -> dict[Column, str]:
    present = {header_key(key) for key in keys}
    return find_columns(keys, ReadOptions(columns={c: name for c, name in choices if header_key(name) in present}))


def _is_turn(value: Any, options: ReadOptions) -> bool:
    """Whether a value is one turn, or one question and answer, and not a whole interview."""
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
    return isinstance(text, str) and not is_dialogue(labelled_turns(text, options))


def _as_turn(value: Any, columns: Mapping[Column, str], place: str) -> dict[str, Any]:
    needed = columns.get(Column.TEXT) or columns.get(Column.ANSWER)
    if not isinstance(value, dict) or not holds_turns(columns) or needed not in value:
        raise InputError("a turn needs its words, under a key such as “text” or “content”.", place=place)
    return value


def _as_turns(values: Iterable[tuple[str, Any]], columns: Mapping[Column, str]) -> Records:
    return ((place, _as_turn(value, columns, place)) for place, value in values)


def _columns_by_interview(turns: Sequence[Any], options: ReadOptions) -> dict[Column, str]:
    """Returns the use of each key of a list of turns, which may be those of several interviews."""
    columns = _with_a_speaker(_columns(list(turns[0]), options), turns, options)
    name = columns.get(Column.ID, "")
    if header_key(name) == "id" and Column.ID not in options.columns:
        ids = {text_of(turn.get(name)) for turn in turns if isinstance(turn, dict)}
        if len(ids) == len(turns):  # It numbers the turns.
            del columns[Column.ID]
    if Column.ID not in {*columns, *options.columns} and holds_turns(columns):
        settle_id(columns, list(turns[0]), _sample(turns), per_interview=False)
    return columns


def _sample(turns: Sequence[Any]) -> list[dict[str, str]]:
    """Returns the first turns as rows of text, each with the keys of the very first."""
    return [{key: text_of(turn.get(key)) for key in turns[0]} for turn in turns[:_SAMPLED] if isinstance(turn, dict)]


def _with_a_speaker(columns: dict[Column, str], turns: Sequence[Any], options: ReadOptions) -> dict[Column, str]:
    """Adds a key in which a few names keep taking over from each other, if none is named for the speaker."""
    if Column.TEXT not in columns or {Column.SPEAKER, Column.ROLE} & {*columns, *options.columns}:
        return columns
    speaker = speaker_column([key for key in turns[0] if key not in columns.values()], _sample(turns))
    return columns | {Column.SPEAKER: speaker} if speaker else columns


def _list_key(record: Mapping[str, Any], options: ReadOptions, but: Sequence[str] = ()) -> str:
    """Returns the key of the record's turns: a usual one, or else the only one that holds a list of turns."""
    lists = [key for key, value in record.items() if isinstance(value, list) and value and key not in but]
    if usual := first_named(lists, _LISTS):
        return usual
    spoken = []
    for key in lists:
        first = record[key][0]
        if isinstance(first, dict):
            columns = _columns(list(first), options)
            if holds_turns(columns) and {Column.SPEAKER, Column.ROLE, Column.ANSWER} & set(columns):
                spoken.append(key)
    if len(spoken) > 1 and "words" in spoken:
        spoken.remove("words")
    return spoken[0] if len(spoken) == 1 else ""


def _transcripts(value: Any, options: ReadOptions, notes: Notes, depth: int) -> Iterator[RawTranscript]:
    """Yields the transcripts in any value, however it wraps them."""
    if depth > _DEEPEST:
        return
    if isinstance(value, list) and value and _is_turn(value[0], options):
        columns = _columns_by_interview(value, options)
        if Column.ID in columns:
            records = [("", _as_turn(entry, columns, f"turn {number}")) for number, entry in enumerate(value, 1)]
            yield from grouped(records, records, columns, notes)
        else:
            yield _assembled({}, turns_in(value, options), "")
    elif isinstance(value, list):
        turns = turns_in(value, options) if depth == 0 else []
        if turns:
            yield _assembled({}, turns, "")
            return
        found = [list(_transcripts(entry, options, notes, depth + 1)) for entry in value]
        if any(found) and not all(found):
            raise InputError("no turns were found in it.", place=f"entry {found.index([]) + 1}")
        yield from chain.from_iterable(found)
    elif isinstance(value, dict):
        yield from (
            published.read(value, notes) or timed_words.read(value, notes) or _in_record(value, options, notes, depth)
        )


def _in_record(record: dict[str, Any], options: ReadOptions, notes: Notes, depth: int) -> Iterator[RawTranscript]:
    """Yields the transcripts of one object, by the first layout that fits it."""
    rest = dict(record)
    if turns := _parallel(rest):
        yield _assembled(rest, turns, "")
        return
    key = _list_key(record, options)
    turns = turns_in(rest.pop(key), options) if key else []
    if turns:
        stated = str(rest.get("origin") or "unknown").strip().casefold()
        if key == "turns" and stated not in ORIGINS:
            raise InputError(f"the origin {quoted(rest['origin'])} is not human, generated or unknown.")
        yield _assembled(rest, turns, key)
    elif len(record) > 1 and all(asks(key) and isinstance(said, str) for key, said in record.items()):
        yield _assembled({}, turns_in([{"question": q, "answer": a} for q, a in record.items()], options), "")
    elif "turns" in record and not isinstance(record["turns"], int | str | dict):
        if record["turns"]:
            raise InputError("a turn needs its words, under a key such as “text” or “content”.", place="turn 1")
        yield _assembled(rest, [], "")
    elif wrapped := _wrapped(record, options, notes, depth):
        yield from wrapped
    elif not depth or first_named(record, _IDS):
        texts = [key for key, value in record.items() if isinstance(value, str)]
        if key := first_named(texts, (*_LISTS, "text", "content")):
            rest = dict(record)
            yield _assembled(rest, labelled_turns(rest.pop(key), options), "")


def _wrapped(record: dict[str, Any], options: ReadOptions, notes: Notes, depth: int) -> list[RawTranscript]:
    """Reads a wrapper round one interview or several, or interviews by their ids. They share its other fields."""
    inner = {}
    shared = {}
    for key, value in record.items():
        if found := list(_transcripts(value, options, notes, depth + 1)):
            inner[key] = found
        else:
            shared[key] = value
    if not inner:
        return []
    own_id = text_of(shared.pop(first_named(shared, _IDS), ""))
    for key, found in inner.items():
        for raw in found:
            if len(found) == 1 and not raw.id:
                raw.id = own_id if len(inner) == 1 else key
            raw.fields = shared | raw.fields
    return list(chain.from_iterable(inner.values()))


def _is_flat_list(value: Any) -> bool:
    return isinstance(value, list) and bool(value) and not any(isinstance(entry, dict | list) for entry in value)


def _parallel(record: dict[str, Any]) -> list[RawTurn]:
    """Takes a list of speakers and a list of texts out of the record, as turns."""
    flat = [key for key, value in record.items() if _is_flat_list(value)]
    speakers = first_named(flat, _SPEAKERS)
    texts = first_named(flat, _TEXTS)
    if not speakers or not texts:
        return []
    count = len(record[texts])
    limits.check_pieces(count, "entries")
    if len(record[speakers]) != count:
        raise InputError(f"{quoted(speakers)} has {len(record[speakers]):,} entries but {quoted(texts)} has {count:,}.")
    arrays = {key: record.pop(key) for key in flat if len(record[key]) == count}
    columns = {Column.SPEAKER: speakers, Column.TEXT: texts}
    for column in (Column.START, Column.END):
        if name := first_named(arrays, (*NAMES[column], *(f"{name}s" for name in NAMES[column]))):
            columns[column] = name
    turns = []
    for index in range(count):
        turns += turns_of({key: array[index] for key, array in arrays.items()}, columns)
    return turns


def _assembled(fields: dict[str, Any], turns: list[RawTurn], key: str) -> RawTranscript:
    """Makes a transcript of the turns that were found under `key`, and the fields beside them."""
    dropped: list[tuple[str, Any]] = []
    before = dict(fields)
    names = _speaker_names(fields, {turn.speaker for turn in turns})
    if names:
        dropped.append((LABELS, [value for name, value in before.items() if name not in fields]))
        dropped.append((LABELS, [turn.speaker for turn in turns if turn.speaker in names]))
    prompts = [turn.text for turn in turns if not turn.role and turn.speaker.casefold() in ("system", "developer")]
    if prompts:  # Nobody said it.
        fields["system_prompt"] = "\n\n".join(prompts)
        dropped.append((LABELS, [turn.speaker for turn in turns if turn.text in prompts]))
        turns = [turn for turn in turns if turn.speaker.casefold() not in ("system", "developer") or turn.role]
    in_cues = key != "turns" and bool(turns) and all(t.start is not None and t.end is not None for t in turns)
    in_cues = in_cues or header_key(key) in ("segments", "chunks")
    lengths = [(t.end - t.start) / (t.text.count(" ") + 1) for t in turns if t.start is not None and t.end is not None]
    in_thousandths = in_cues and bool(lengths) and median(lengths) > 60  # Nobody takes a minute over each word.
    previous = ""
    named = [turn.speaker for turn in turns if turn.speaker] if in_cues else []
    only_names_changes = all(a != b for a, b in pairwise(named))
    for turn in turns:
        if turn.metadata:
            json_file.check_nesting(turn.metadata)
        turn.speaker = names.get(turn.speaker, turn.speaker)
        if in_cues:
            if only_names_changes:
                turn.speaker = turn.speaker or previous
            previous = turn.speaker
            dropped.append((timed_words.DETAIL, turn.metadata))
            turn.metadata = None
        if in_thousandths:
            turn.start = (turn.start or 0) / 1000
            turn.end = (turn.end or 0) / 1000
    if in_cues:
        # Recognisers add the whole text again, and word-by-word detail that is many times its size.
        for repeated in ("text", "transcript", "words", "word_segments", "channels"):
            dropped.append((timed_words.DETAIL, fields.pop(repeated, None)))
        joiner = " "
    elif key == "turns":
        joiner = None  # What a file calls turns are left as they are.
    else:
        joiner = "\n\n"
    name = first_named([k for k, v in fields.items() if not isinstance(v, dict | list)], _IDS)
    return RawTranscript(
        text_of(fields.pop(name)).strip() if name else "", turns, fields, joiner=joiner, dropped=dropped
    )


def _speaker_names(fields: dict[str, Any], used: set[str]) -> dict[str, str]:
    """Takes a map from speakers' codes to their names out of the fields, if the turns use it."""
    key = first_named([k for k, v in fields.items() if isinstance(v, dict | list)], _SPEAKER_MAPS)
    entries = fields.get(key, {})
    if isinstance(entries, list):
        entries = {_speaker_code(entry, index): entry for index, entry in enumerate(entries)}
    names = {code: text_of(entry).strip() or code for code, entry in entries.items() if code in used}
    if names:
        del fields[key]
    return names


def _speaker_code(entry: Any, index: int) -> str:
    if not isinstance(entry, dict):
        return str(index)
    key = first_named(entry, ("id", "speakerid", "spkid", "speaker", "label"))
    return text_of(entry.get(key, index))

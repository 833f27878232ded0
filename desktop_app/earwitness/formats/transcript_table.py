"""Tables with a row for each turn, or for each interview."""

from collections.abc import Iterator, Sequence

from earwitness.formats.labelled_text import labelled_turns
from earwitness.formats.raw import RawTranscript, RawTurn
from earwitness.formats.sheets import Sheet

ID = ("transcriptid", "interviewid", "conversationid", "threadid", "interview", "id")
SPEAKER = ("speaker", "interlocutor", "role")
TEXT = ("text", "content", "statement", "utterance", "message", "messagecontent", "transcript")


def is_header(keys: Sequence[str]) -> bool:
    return len(keys) > 1 and any(key in TEXT for key in keys)


def read_table(sheet: Sheet) -> Iterator[RawTranscript]:
    id_column, speaker, text = sheet.column(*ID), sheet.column(*SPEAKER), sheet.column(*TEXT) or 0
    found: dict[str, RawTranscript] = {}
    for number, cells in sheet.rows():
        fields = {name: cells[i].strip() for i, name in enumerate(sheet.header) if i not in (id_column, speaker, text)}
        name, place = "" if id_column is None else cells[id_column].strip(), f"row {number}"
        if speaker is None:
            yield RawTranscript(name or f"{sheet.source.stem}-{number}", labelled_turns(cells[text]), fields, place)
            continue
        raw = found.setdefault(name, RawTranscript(name or sheet.source.stem, [], fields, place))
        raw.fields = {key: value for key, value in raw.fields.items() if fields[key] in (value, "")}
        raw.turns.append(RawTurn(cells[speaker].strip(), cells[text]))
    yield from found.values()

"""A file of any supported kind, to transcripts."""

from collections.abc import Callable, Iterator
from dataclasses import replace

from earwitness.domain.errors import InputError
from earwitness.domain.reading import ReadOptions
from earwitness.domain.transcript import Origin, Role, Transcript, Turn
from earwitness.domain.words import listed, quoted
from earwitness.formats.labelled_text import labelled_turns
from earwitness.formats.raw import RawTranscript, details_from
from earwitness.formats.roles import cast
from earwitness.formats.sheets import find_sheet
from earwitness.formats.source import Source
from earwitness.formats.transcript_json import read_json_lines
from earwitness.formats.transcript_table import TEXT, is_header, read_table

Warn = Callable[[str], None]


def read_transcripts(source: Source, options: ReadOptions, warn: Warn) -> Iterator[Transcript]:
    said: set[str] = set()

    def warn_once(message: str) -> None:
        if message not in said:
            said.add(message)
            warn(f"{source.name}: {message}")

    raw = None
    try:
        if source.encoding_is_guess:
            warn_once(f"it is not Unicode, and was read as {source.encoding}. Check its accents.")
        for raw in _raw(source):
            try:
                yield _finished(raw, source, options, warn_once)
            except InputError as error:
                raise error.at(place=raw.place) from None
        if raw is None:
            raise InputError("it holds no transcripts.")
    except InputError as error:
        raise error.at(file=source.name) from None


def _raw(source: Source) -> Iterator[RawTranscript]:
    if source.text(4096).lstrip().startswith("{"):
        return read_json_lines(source)
    if sheet := find_sheet(source, is_header):
        return read_table(sheet)
    if source.suffix in (".csv", ".tsv"):
        raise InputError(f"no column holds the text. Name one of them {listed(TEXT[:3], 'or')}.", place="row 1")
    return iter([RawTranscript(source.stem, labelled_turns(source.text()))])


def _finished(raw: RawTranscript, source: Source, options: ReadOptions, warn: Warn) -> Transcript:
    spoken = [turn for turn in raw.turns if turn.text.strip()]
    if not spoken:
        raise InputError(f"{quoted(raw.id)} has no turns.")
    casting = cast(spoken, options.interviewers)
    turns = tuple(Turn(t.speaker, t.role or casting.roles[t.speaker], t.text.strip()) for t in spoken)
    if casting.guessed and not all(turn.role for turn in spoken):
        warn(f"the interviewer was guessed from who asks: {listed(map(quoted, casting.guessed))}.")
    if all(turn.role is Role.OTHER for turn in turns):
        warn("no speakers were found, so its turns are unassigned.")
    details = details_from(raw.fields)
    if options.origin:
        if details.origin not in (options.origin, Origin.UNKNOWN):
            warn(f"it marks transcripts as {details.origin}; they were imported as {options.origin}, as asked.")
        details = replace(details, origin=options.origin)
    return Transcript(raw.id, turns, details, source.name)

"""What is kept of an erasure so that the text cannot come back. It holds none of the text.

A redaction is known by what stood around it, and never by a hash of the words themselves: a phone number could be
found again by trying them all.
"""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import NamedTuple

from earwitness.domain.datasets.scrubbing import Scrubber
from earwitness.domain.ids import content_hash
from earwitness.domain.json_text import compact_json
from earwitness.domain.passages.shifting import Moved
from earwitness.domain.phrases import phrase_key
from earwitness.domain.transcripts.cue_times import without_cues
from earwitness.domain.transcripts.transcript import TEXT_FIELDS, Transcript
from earwitness.domain.words import name_key

_LEAST_CONTEXT = 20  # characters
_LONGEST_NAME = 5  # words
_WORD = re.compile(r"[\w\u0300-\u036f]+")


class Gap(NamedTuple):
    length: int
    spans: Sequence[Sequence[int]]
    context: str  # a hash of all but the spans


@dataclass(frozen=True)
class Tombstone:
    records: Sequence[str] = ()  # the ids of the transcripts and items that were deleted or rewritten
    people: Sequence[str] = ()
    withdrawn: Sequence[Sequence[str]] = ()  # the likeness of each revision, in hexadecimal
    redacted: Sequence[Sequence[str]] = ()  # likewise, once it had lost the words
    gaps: Sequence[Gap] = ()
    names: Sequence[str] = ()  # the mark of each name that was taken out of notes, for notes that come back later
    moved: Sequence[Moved] = ()  # for passages that come back later
    recordings: Sequence[str] = ()  # the fingerprints of the transcripts' recordings, which still have the words


class Erasure(NamedTuple):
    id: str
    summary: str
    created: str
    holders: tuple[str, ...]


def person_mark(secret: str, dataset: str, person: str) -> str:
    """Returns a hash by which a withdrawn person is known again, and that needs the project's secret."""
    return content_hash(compact_json([secret, name_key(dataset), name_key(person)]))


def name_mark(secret: str, name: str) -> str:
    """Returns a hash by which a withdrawn person's name is known again in a note."""
    return content_hash(compact_json([secret, _WORD.findall(phrase_key(name))]))[:32]


def marked_names(text: str, secret: str, marks: Collection[str]) -> list[str]:
    """Returns the runs of words in a text that have one of these marks."""
    words = list(_WORD.finditer(text))
    runs = set[str]()
    for at, first in enumerate(words):
        runs.update(text[first.start() : last.end()] for last in words[at : at + _LONGEST_NAME])
    return sorted(run for run in runs if name_mark(secret, run) in marks)


def stretches(transcript: Transcript) -> Iterator[str]:
    """Yields the stretches of text in which a gap is looked for: each turn, also with its neighbour or details."""
    turns = [without_cues(turn) for turn in transcript.turns]  # Their places move when words are taken out.
    fields = [getattr(transcript.details, name) for name in TEXT_FIELDS]
    fields += [value for _, value in sorted(transcript.details.metadata.items())]
    yield "\n".join([*map(str, fields), turns[0].text])
    yield f"{re.sub('[-_.]', ' ', transcript.id)}\n{turns[0].text}"
    for index, turn in enumerate(turns):
        if turn.metadata:
            yield "\n".join([*(str(value) for _, value in sorted(turn.metadata.items())), turn.text])
        yield f"{turn.speaker}\n{turn.text}"
        yield f"{turn.speaker}\n{turn.text}\n{turns[(index + 1) % len(turns)].text}"
        yield turn.text


def context_of(text: str, spans: Sequence[Sequence[int]]) -> str:
    """Returns a hash of all of the text but the spans."""
    edges = [0, *chain.from_iterable(spans), len(text)]
    around = [text[start:stop] for start, stop in zip(edges[::2], edges[1::2], strict=True)]
    return content_hash(compact_json(around))[:24]


def gaps_of(transcript: Transcript, scrubber: Scrubber) -> Iterator[Gap]:
    """Yields each place where the words stand with enough text around them to be known again."""
    for text in stretches(transcript):
        spans = scrubber.spans(text)
        if spans and len(text) - sum(stop - start for start, stop in spans) >= _LEAST_CONTEXT:
            yield Gap(len(text), tuple(spans), context_of(text, spans))

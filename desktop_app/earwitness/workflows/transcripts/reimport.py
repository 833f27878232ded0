"""How a transcript being imported stands to what the dataset already holds."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from difflib import SequenceMatcher
from enum import Enum, auto
from pathlib import Path
from typing import NamedTuple

from earwitness.domain.transcripts.transcript import Transcript, TranscriptSummary, Turn
from earwitness.domain.words import shortened
from earwitness.formats.source import Source
from earwitness.store.database import Database
from earwitness.store.transcripts import transcripts
from earwitness.store.transcripts.revision_text import Text

_MOST_DIFFERENCES = 30


class Outcome(Enum):
    NEW = auto()
    DUPLICATE = auto()
    NEW_DETAILS = auto()
    NEW_ROLES = auto()
    NEW_TEXT = auto()


class Standing(NamedTuple):
    transcript: Transcript  # under the id that it will have
    known: TranscriptSummary | None
    outcome: Outcome


@dataclass(frozen=True)
class Difference:
    turn: int  # in the new text
    before: str
    after: str


@dataclass(frozen=True)
class Change:
    id: str
    differences: tuple[Difference, ...]


def standing(
    db: Database, dataset: str | None, transcript: Transcript, update: bool, files: Mapping[str, Source]
) -> Standing:
    """`files` are those of this import. Two of them may well be called the same, and both are wanted."""
    known = transcripts.find(db, dataset, transcript.id) if dataset else None
    if known is None:
        return Standing(transcript, None, Outcome.NEW)
    outcome = _outcome(db, known, transcript, update)
    if dataset and transcript.longer_id and outcome is Outcome.NEW_TEXT:
        # An earlier import may have given this very file a longer id, of its name and the folders above it.
        parts = Path(files[transcript.source].path).absolute().parts
        endings = (
            Path(*parts[-count:]).as_posix().encode(errors="replace").decode() for count in range(len(parts), 0, -1)
        )
        if own := next((name for name in endings if transcripts.find(db, dataset, name)), None):
            return standing(db, dataset, replace(transcript, id=own, longer_id=""), update, files)
    other_file = known.source != transcript.source and known.source in files
    people = {known.details.person, transcript.details.person} - {""}
    is_other = len(people) > 1 if transcript.longer_id.startswith(f"{transcript.details.person}/") else False
    if transcript.longer_id not in ("", transcript.id) and (is_other or (other_file and outcome is Outcome.NEW_TEXT)):
        return standing(db, dataset, replace(transcript, id=transcript.longer_id, longer_id=""), update, files)
    return Standing(transcript, known, Outcome.DUPLICATE if other_file and outcome is not Outcome.NEW_TEXT else outcome)


def _outcome(db: Database, known: TranscriptSummary, transcript: Transcript, update: bool) -> Outcome:
    # Corrections made since do not count. An update may go back to an earlier import's text.
    earlier = transcripts.imported_revisions(db, known.key)
    earlier, text_hash = earlier[-1:] if update else earlier, Text.hash_of(transcript.turns)
    if any(revision.hash == text_hash for revision in earlier):
        return Outcome.DUPLICATE if known.details.overlaid(transcript.details) == known.details else Outcome.NEW_DETAILS
    said = [turn.text for turn in transcript.turns]
    if any([turn.text for turn in transcripts.turns(db, revision.revision)] == said for revision in earlier):
        return Outcome.NEW_ROLES
    return Outcome.NEW_TEXT


def change(db: Database, known: TranscriptSummary, transcript: Transcript) -> Change:
    return Change(transcript.id, differences(transcripts.turns(db, known.revision), transcript.turns))


def differences(old: Sequence[Turn], new: Sequence[Turn]) -> tuple[Difference, ...]:
    before, after = [turn.text for turn in old], [turn.text for turn in new]
    found = []
    for tag, i, i_end, j, j_end in SequenceMatcher(None, before, after).get_opcodes():
        for step in range(0 if tag == "equal" else min(max(i_end - i, j_end - j), _MOST_DIFFERENCES)):
            was = before[i + step] if i + step < i_end else ""
            now = after[j + step] if j + step < j_end else ""
            alike = next(
                (at for at, (a, b) in enumerate(zip(was, now, strict=False)) if a != b), min(len(was), len(now))
            )
            start = max(0, alike - 30)  # so that the change itself is in view
            was, now = (shortened("…" * bool(start) + text[start:], 140) for text in (was, now))
            found.append(Difference(min(j + step, j_end) + 1, was, now))
    return tuple(found[:_MOST_DIFFERENCES])

"""Corrections to a transcript. Each takes turns and gives new ones; positions count from 0."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from itertools import groupby

from earwitness.domain.errors import InputError
from earwitness.domain.speech.hearing import Span
from earwitness.domain.transcripts import cue_times
from earwitness.domain.transcripts.transcript import Role, Turn

REDACTED = "[redacted]"
_LONGEST_NAME = 4  # words
_NO_NAMES = {"The", "And", "For", "New", "Mrs", "Miss"}
Turns = tuple[Turn, ...]
Speaker = tuple[str, Role]


def name_words(phrase: str) -> list[str]:
    """Returns each word that could stand alone for the person, if the phrase looks like a name."""
    words = re.findall(r"[^\W\d_]+", unicodedata.normalize("NFC", phrase))
    if len(words) > _LONGEST_NAME or not all(word[0].isupper() for word in words):
        return []
    return [word for word in words if len(word) > 2 and word not in _NO_NAMES]


def _speaker_of(turn: Turn) -> Speaker:
    return turn.speaker, turn.role


def speakers(turns: Turns) -> list[Speaker]:
    """Returns the labelled speakers, commonest first."""
    counts = Counter((turn.speaker, turn.role) for turn in turns if turn.speaker)
    return [speaker for speaker, _ in counts.most_common()]


def usual_speaker(turns: Turns, role: Role) -> Speaker:
    """Returns the commonest speaker in a role, or else one that is named after the role."""
    for label, own_role in speakers(turns):
        if own_role is role:
            return label, role
    return role.label, role


def given_to(turn: Turn, speaker: Speaker) -> Turn:
    """Returns the turn as this speaker's."""
    label, role = speaker
    return turn._replace(speaker=label, role=role)


def _changed(turns: Turns, span: range, change: Callable[[Turn], Turn]) -> Turns:
    return (*turns[: span.start], *map(change, turns[span.start : span.stop]), *turns[span.stop :])


def set_text(turns: Turns, index: int, text: str) -> Turns:
    """Replaces the text of one turn."""
    if not text.strip():
        raise InputError("A turn cannot be empty. Delete it instead.")
    return _changed(turns, range(index, index + 1), lambda turn: cue_times.with_text(turn, text.strip()))


def assign(turns: Turns, span: range, speaker: Speaker) -> Turns:
    """Gives these turns to a speaker."""
    return _changed(turns, span, lambda turn: given_to(turn, speaker))


def run_from(turns: Turns, index: int) -> range:
    """Returns the positions from this turn to the next change of speaker."""
    stop = index
    while stop < len(turns) and _speaker_of(turns[stop]) == _speaker_of(turns[index]):
        stop += 1
    return range(index, stop)


def swap(turns: Turns, span: range) -> Turns:
    """Makes the interviewer's turns the participant's, and the reverse. Each takes the other's label too."""
    inside = turns[span.start : span.stop]
    roles = {turn.role for turn in inside}
    if not roles & {Role.INTERVIEWER, Role.PARTICIPANT}:
        raise InputError("There is nothing to swap: these turns are neither the interviewer's nor the participant's.")

    def speaker_in(role: Role) -> Speaker:
        return usual_speaker(inside if role in roles else turns, role)

    opposite = {Role.INTERVIEWER: speaker_in(Role.PARTICIPANT), Role.PARTICIPANT: speaker_in(Role.INTERVIEWER)}
    return _changed(turns, span, lambda turn: given_to(turn, opposite[turn.role]) if turn.role in opposite else turn)


def set_roles(turns: Turns, roles: Mapping[str, Role]) -> Turns:
    """Sets each turn's role by its speaker's label."""
    return tuple(turn._replace(role=roles.get(turn.speaker, turn.role)) for turn in turns)


def alternate(turns: Turns, span: range) -> Turns:
    """Labels these turns as question and answer in turn, starting with the interviewer."""
    pair = [usual_speaker(turns, role) for role in (Role.INTERVIEWER, Role.PARTICIPANT)]
    labelled = (given_to(turns[at], pair[(at - span.start) % 2]) for at in span)
    return (*turns[: span.start], *labelled, *turns[span.stop :])


def split(turns: Turns, index: int, offset: int, pause: Span | None = None) -> Turns:
    """Splits a turn in two at a character.

    The parts of a timed turn meet at a cue that begins there, or else at `pause`: when the recording has that place.
    """
    turn = turns[index]
    first = turn.text[:offset].strip()
    second = turn.text[offset:].strip()
    if not first or not second:
        raise InputError("To split a turn, put the cursor between two of its words.")
    head, tail = cue_times.parted(turn, first, second)
    if pause and tail.start is None and turn.start is not None:
        latest = pause.end if turn.end is None else turn.end
        # A transcript's own clock may be a little off the recording's, and its turns must stay in order.
        end, start = (min(max(time, turn.start), latest) for time in pause)
        head = head._replace(end=end)
        tail = tail._replace(start=max(start, end))
    return (*turns[:index], head, tail, *turns[index + 1 :])


def _joined(run: Sequence[Turn]) -> Turn:
    metadata: dict[str, object] = {}
    for turn in reversed(run):  # The earliest turn's value wins.
        metadata.update(turn.metadata or {})
    timed = cue_times.with_cues(metadata, cue_times.of_joined(run, " "))
    return run[0]._replace(text=" ".join(turn.text for turn in run), end=run[-1].end, metadata=timed)


def merge(turns: Turns, span: range) -> Turns:
    """Merges these turns into one. A single turn is merged with the next."""
    stop = max(span.stop, span.start + 2)
    if stop > len(turns):
        raise InputError("This is the last turn, so there is none to merge it with.")
    return (*turns[: span.start], _joined(turns[span.start : stop]), *turns[stop:])


def join_runs(turns: Turns) -> Turns:
    """Merges neighbours that have the same speaker. Unassigned turns stay apart."""
    joined: list[Turn] = []
    for (label, _), run in groupby(turns, _speaker_of):
        if label:
            joined.append(_joined(list(run)))
        else:
            joined += run
    return tuple(joined)


def delete(turns: Turns, span: range) -> Turns:
    """Deletes these turns, unless they are all that there are."""
    if len(span) >= len(turns):
        raise InputError("A transcript needs at least one turn. Reject it instead.")
    return (*turns[: span.start], *turns[span.stop :])


def redact(turns: Turns, index: int, start: int, stop: int) -> Turns:
    """Replaces a stretch of one turn, less the space around it, by the mark of redaction."""
    text = turns[index].text
    start += len(text[start:stop]) - len(text[start:stop].lstrip())
    stop -= len(text[start:stop]) - len(text[start:stop].rstrip())
    if start >= stop:
        raise InputError("Select the words to redact first.")
    return set_text(turns, index, text[:start] + REDACTED + text[stop:])

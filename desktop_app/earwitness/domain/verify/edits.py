"""Corrections to a transcript. Each takes turns and gives new ones; positions count from 0."""

import re
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from itertools import chain, count, groupby

from earwitness.domain.errors import InputError
from earwitness.domain.transcripts.transcript import Role, Turn
from earwitness.domain.words import UNSPACED

REDACTED = "[redacted]"
_LONGEST_NAME = 4  # words
_NO_NAMES = {"The", "And", "For", "New", "Mrs", "Miss"}
Turns = tuple[Turn, ...]
Speaker = tuple[str, Role]


def phrase_pattern(phrases: Sequence[str]) -> re.Pattern[str]:
    """Whole words, in any case and with any spacing; the longest phrase first."""

    def edge(character: str, guard: str) -> str:
        return guard if character.isalnum() and not UNSPACED.match(character) else ""

    cleaned = sorted({" ".join(phrase.split()) for phrase in phrases} - {""}, key=lambda each: (-len(each), each))
    parts = (
        edge(each[0], r"(?<![^\W_])") + r"\s+".join(map(re.escape, each.split())) + edge(each[-1], r"(?![^\W_])")
        for each in cleaned
    )
    return re.compile("|".join(parts) or r"(?!)", re.IGNORECASE)


def name_words(phrase: str) -> list[str]:
    """Each word that could stand alone for the person, if the phrase looks like a name."""
    words = re.findall(r"[^\W\d_]+", phrase)
    is_name = len(words) <= _LONGEST_NAME and all(word[0].isupper() for word in words)
    return [word for word in words if is_name and len(word) > 2 and word not in _NO_NAMES]


def speakers(turns: Turns) -> list[Speaker]:
    """Commonest first."""
    return [speaker for speaker, _ in Counter(turn[:2] for turn in turns if turn.speaker).most_common()]


def usual_speaker(turns: Turns, role: Role) -> Speaker:
    return next((speaker for speaker in speakers(turns) if speaker[1] is role), (role.label, role))


def given_to(turn: Turn, speaker: Speaker) -> Turn:
    return turn._replace(speaker=speaker[0], role=speaker[1])


def _changed(turns: Turns, span: range, change: Callable[[Turn], Turn]) -> Turns:
    return (*turns[: span.start], *map(change, turns[span.start : span.stop]), *turns[span.stop :])


def set_text(turns: Turns, index: int, text: str) -> Turns:
    if not text.strip():
        raise InputError("A turn cannot be empty. Delete it instead.")
    return _changed(turns, range(index, index + 1), lambda turn: turn._replace(text=text.strip()))


def assign(turns: Turns, span: range, speaker: Speaker) -> Turns:
    return _changed(turns, span, lambda turn: given_to(turn, speaker))


def run_from(turns: Turns, index: int) -> range:
    """From this turn to the next change of speaker."""
    stop = next((at for at in range(index, len(turns)) if turns[at][:2] != turns[index][:2]), len(turns))
    return range(index, stop)


def swap(turns: Turns, span: range) -> Turns:
    """The interviewer's turns become the participant's, and the reverse. Each takes the other's label too."""
    inside, sides = turns[span.start : span.stop], (Role.INTERVIEWER, Role.PARTICIPANT)
    if not any(turn.role in sides for turn in inside):
        raise InputError("There is nothing to swap: these turns are neither the interviewer's nor the participant's.")
    opposite = {
        role: usual_speaker(inside if any(turn.role is other for turn in inside) else turns, other)
        for role, other in (sides, sides[::-1])
    }
    return _changed(turns, span, lambda t: given_to(t, opposite[t.role]) if t.role in opposite else t)


def set_roles(turns: Turns, roles: Mapping[str, Role]) -> Turns:
    """By the speaker's label."""
    return tuple(turn._replace(role=roles.get(turn.speaker, turn.role)) for turn in turns)


def alternate(turns: Turns, span: range) -> Turns:
    """Question and answer in turn, starting with the interviewer."""
    pair = [usual_speaker(turns, role) for role in (Role.INTERVIEWER, Role.PARTICIPANT)]
    labelled = (given_to(turns[at], pair[(at - span.start) % 2]) for at in span)
    return (*turns[: span.start], *labelled, *turns[span.stop :])


def split(turns: Turns, index: int, offset: int) -> Turns:
    """When the second part began is not known, so it gets no start."""
    turn = turns[index]
    first, second = turn.text[:offset].strip(), turn.text[offset:].strip()
    if not first or not second:
        raise InputError("To split a turn, put the cursor between two of its words.")
    parts = (turn._replace(text=first, end=None), turn._replace(text=second, start=None, metadata=None))
    return (*turns[:index], *parts, *turns[index + 1 :])


def _joined(run: Sequence[Turn]) -> Turn:
    metadata = {name: value for turn in reversed(run) for name, value in (turn.metadata or {}).items()}
    return run[0]._replace(text=" ".join(turn.text for turn in run), end=run[-1].end, metadata=metadata or None)


def merge(turns: Turns, span: range) -> Turns:
    """A single turn is merged with the next."""
    stop = max(span.stop, span.start + 2)
    if stop > len(turns):
        raise InputError("This is the last turn, so there is none to merge it with.")
    return (*turns[: span.start], _joined(turns[span.start : stop]), *turns[stop:])


def join_runs(turns: Turns) -> Turns:
    """Merges neighbours that have the same speaker. Unassigned turns stay apart."""
    runs = (list(run) for _, run in groupby(turns, lambda turn: turn[:2]))
    return tuple(turn for run in runs for turn in ([_joined(run)] if run[0].speaker else run))


def delete(turns: Turns, span: range) -> Turns:
    if len(span) >= len(turns):
        raise InputError("A transcript needs at least one turn. Reject it instead.")
    return (*turns[: span.start], *turns[span.stop :])


def redact(turns: Turns, index: int, start: int, stop: int) -> Turns:
    text = turns[index].text
    start += len(text[start:stop]) - len(text[start:stop].lstrip())
    stop -= len(text[start:stop]) - len(text[start:stop].rstrip())
    if start >= stop:
        raise InputError("Select the words to redact first.")
    return set_text(turns, index, text[:start] + REDACTED + text[stop:])


def rename(turns: Turns, old: str, new: str) -> Turns:
    """In speech and in labels, wherever it stands as whole words."""
    pattern = phrase_pattern([old])
    if not new.strip():
        raise InputError(f"Give the new name, or {REDACTED}.")

    def replaced(text: str) -> str:
        return pattern.sub(lambda _: new.strip(), text)

    labels = {turn.speaker: turn.speaker for turn in turns}
    for label in labels:
        wanted = replaced(label)
        if wanted != label:  # Two people who are both redacted must stay two speakers.
            others = (f"{wanted} {number}" for number in count(2))
            free = (name for name in chain([wanted], others) if name not in labels.values())
            labels[label] = next(free) if new.strip() == REDACTED else wanted
    return tuple(turn._replace(speaker=labels[turn.speaker], text=replaced(turn.text)) for turn in turns)

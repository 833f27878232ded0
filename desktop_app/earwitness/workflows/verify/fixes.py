"""Corrections that the checks can suggest. A reviewer still has to choose them."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from earwitness.checks.garbled_text import repaired
from earwitness.checks.speakers import guessed_roles
from earwitness.checks.swaps import ANSWERS_TOO, SWAPPED
from earwitness.domain.speech.alignment import Alignment
from earwitness.domain.transcripts.cue_times import with_text
from earwitness.domain.transcripts.transcript import Role
from earwitness.domain.verify import edits
from earwitness.domain.verify.edits import Turns
from earwitness.domain.verify.finding import GUESSING, Finding, Kind


class Fix(NamedTuple):
    verb: str
    action: str
    change: Callable[[Turns], Turns]


def guess_speakers(turns: Turns, alignment: Alignment | None = None) -> Turns:
    """Gives a speaker to each turn that has no label: by its voice if the recording was heard, or else by its words."""
    if alignment and any(not turn.speaker and turn.role is Role.OTHER for turn in turns):
        from earwitness.workflows.speech.voiced_turns import labelled  # The readers are slow to load.

        return labelled(alignment)
    names = {role: edits.usual_speaker(turns, role) for role in Role}
    guessed = []
    for turn, role in zip(turns, guessed_roles(turns), strict=True):
        is_assigned = turn.speaker or turn.role is not Role.OTHER
        guessed.append(turn if is_assigned else edits.given_to(turn, names[role]))
    return tuple(guessed)


def _repair(turns: Turns) -> Turns:
    return tuple(with_text(turn, repaired(turn.text)) for turn in turns)


def _give_to_interviewer(turns: Turns, numbers: Sequence[int]) -> Turns:
    interviewer = edits.usual_speaker(turns, Role.INTERVIEWER)
    given = list(turns)
    for number in numbers:
        given[number - 1] = edits.given_to(turns[number - 1], interviewer)
    return tuple(given)


def fix_for(finding: Finding, turns: Turns, alignment: Alignment | None = None) -> Fix | None:
    """Returns the correction that a finding suggests, if it has one."""
    kind = finding.kind
    span = finding.span
    first = finding.turns[0] - 1 if finding.turns else 0
    if finding.suggestion and finding.suggestion.speaker:
        return Fix("Reassign", "reassigned a speaker", finding.suggestion.applied)
    if finding.suggestion and finding.suggestion.is_ready:
        return Fix(
            "Take it" if finding.suggestion.said else "Remove", "took what was heard", finding.suggestion.applied
        )
    if kind is Kind.SWAPPED_SPEAKERS and finding.reason.endswith(ANSWERS_TOO):
        return Fix("Reassign", "gave questions to the interviewer", lambda t: _give_to_interviewer(t, finding.turns))
    if finding.reason == SWAPPED:  # One that could be out by a turn would break turns that are right.
        return Fix("Swap", "swapped speakers", lambda t: edits.swap(t, range(first, finding.turns[-1])))
    if kind is Kind.PERSONAL_DATA and span:
        return Fix("Redact", "redacted", lambda t: edits.redact(t, first, *span))
    if kind is Kind.REPETITION and span:
        start, stop = span
        kept = turns[first].text[:start] + turns[first].text[stop:]
        return Fix("Keep one", "removed a loop", lambda t: edits.set_text(t, first, kept))
    if kind is Kind.GARBLED_TEXT and any(repaired(turns[n - 1].text) != turns[n - 1].text for n in finding.turns[:20]):
        return Fix("Repair", "repaired the encoding", _repair)
    if kind is Kind.UNASSIGNED_SPEAKERS and any(not turns[n - 1].speaker for n in finding.turns):
        return Fix("By voice" if alignment else "Guess", GUESSING, lambda t: guess_speakers(t, alignment))
    return None

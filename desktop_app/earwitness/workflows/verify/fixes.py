"""Corrections that the checks can suggest. A reviewer still has to choose them."""

from collections.abc import Callable
from typing import NamedTuple

from earwitness.checks.speakers import guessed_roles
from earwitness.checks.wording import repaired
from earwitness.domain.transcripts.transcript import Role
from earwitness.domain.verify import edits
from earwitness.domain.verify.edits import Turns
from earwitness.domain.verify.finding import GUESSING, Finding, Kind


class Fix(NamedTuple):
    verb: str
    action: str
    change: Callable[[Turns], Turns]


def guess_speakers(turns: Turns) -> Turns:
    """Only of turns that have no label."""
    names = {role: edits.usual_speaker(turns, role) for role in Role}
    pairs = zip(turns, guessed_roles(turns), strict=True)
    return tuple(t if t.speaker or t.role is not Role.OTHER else edits.given_to(t, names[role]) for t, role in pairs)


def fix_for(finding: Finding, turns: Turns) -> Fix | None:
    kind, span, first = finding.kind, finding.span, finding.turns[0] - 1 if finding.turns else 0
    if kind is Kind.SWAPPED_SPEAKERS:
        return Fix("Swap", "swapped speakers", lambda t: edits.swap(t, range(first, finding.turns[-1])))
    if kind is Kind.PERSONAL_DATA and span:
        return Fix("Redact", "redacted", lambda t: edits.redact(t, first, *span))
    if kind is Kind.REPETITION and span:
        kept = turns[first].text[: span[0]] + turns[first].text[span[1] :]
        return Fix("Keep one", "removed a loop", lambda t: edits.set_text(t, first, kept))
    if kind is Kind.GARBLED_TEXT and any(repaired(turns[n - 1].text) != turns[n - 1].text for n in finding.turns[:20]):
        return Fix("Repair", "repaired the encoding", lambda t: tuple(u._replace(text=repaired(u.text)) for u in t))
    if kind is Kind.UNASSIGNED_SPEAKERS and any(not turns[n - 1].speaker for n in finding.turns):
        return Fix("Guess", GUESSING, guess_speakers)
    return None

"""Who speaks: roles that are missing, and transcripts with no dialogue."""

import re
from collections.abc import Iterator, Sequence

from earwitness.checks.asking import CLOSERS, INVITES, ends_in_question
from earwitness.domain.studies.excerpts import Interview
from earwitness.domain.transcripts.transcript import Outline, Role, Turn
from earwitness.domain.verify.finding import Finding, Kind, Thresholds
from earwitness.domain.words import QUESTION_MARKS, plural

_THANKS = re.compile(
    r"\b[Tt]hanks?(?: you)?(?: so much| very much)? for (?:your time|joining|coming|talking|being here)"
)
_NOTE = re.compile(r"[\s*_]*(?:\(+[^()]*\)+|\[[^\[\]]*\])[\s*_.]*")


def unassigned(turns: Sequence[Turn], outline: Outline, _: Thresholds) -> Iterator[Finding]:
    """Finds turns that have no role. A named third speaker is no fault, unless nobody at all has a role."""
    nobody = not outline.roles.strip("o")
    numbers = tuple(n for n, turn in enumerate(turns, 1) if turn.role is Role.OTHER and (nobody or _lacks_a_name(turn)))
    if numbers:
        share = "No turn is" if nobody else f"{plural(len(numbers), 'turn is', 'turns are')} not"
        yield Finding(Kind.UNASSIGNED_SPEAKERS, numbers, f"{share} marked as the interviewer's or the participant's.")


def _lacks_a_name(turn: Turn) -> bool:
    """Whether speech has no speaker. A transcriber's note in brackets needs none."""
    if _NOTE.fullmatch(turn.text):
        return False
    return bool(
        re.fullmatch(r"\W*(?:(?:unknown|unidentified|unassigned)(?: speaker)?\W*)?", turn.speaker, re.IGNORECASE)
    )


def no_dialogue(turns: Sequence[Turn], outline: Outline, limits: Thresholds) -> Iterator[Finding]:
    """Finds a transcript that is too short, lacks one of its sides, or has too few questions with answers."""
    roles = set(outline.roles)
    words = sum(outline.words)
    exchanges = len(Interview("", outline).exchanges)
    if words < limits.fewest_words:
        reason = f"It is too short: {plural(words, 'word')}."
    elif roles == {"o"} and len(turns) > 1:
        return  # Nothing can be said until the speakers are known.
    elif not {"i", "p"} <= roles:
        reason = f"Nobody is marked as the {'participant' if 'i' in roles else 'interviewer'}."
    elif exchanges < limits.fewest_exchanges:
        asked = f"only {plural(exchanges, 'question')}" if exchanges else "no question"
        reason = f"It has {asked} with an answer."
    else:
        return
    yield Finding(Kind.NO_DIALOGUE, tuple(range(1, len(turns) + 1)), reason)


def guessed_roles(turns: Sequence[Turn]) -> list[Role]:
    """Guesses roles for speakerless turns: sentences that end in a question to "you" are the interviewer's."""
    roles: list[Role] = []
    start = 0
    for index, turn in enumerate(turns):
        is_last = index == len(turns) - 1 or index - start >= 5
        if is_last or turn.text.rstrip(CLOSERS)[-1:] in (*".!…。;", *QUESTION_MARKS):
            sentence = " ".join(each.text for each in turns[start : index + 1])
            is_tag = re.search(r"\b(?:you know|right|yeah|okay)\?$", sentence, re.IGNORECASE)
            asks = (ends_in_question(sentence) and not is_tag) or INVITES.search(sentence) or _THANKS.search(sentence)
            roles += [Role.INTERVIEWER if asks else Role.PARTICIPANT] * (index + 1 - start)
            start = index + 1
    return roles

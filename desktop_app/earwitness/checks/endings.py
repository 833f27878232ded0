"""Interviews that stop before their end."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from earwitness.checks.asking import CLOSERS, ends_in_question, is_question
from earwitness.domain.transcripts.transcript import Outline, Role, Turn
from earwitness.domain.verify.finding import Finding, Kind, Thresholds
from earwitness.domain.words import QUESTION_MARKS, count_words

_FAREWELL = re.compile(
    r"\b(?:thanks?|goodbye|bye|take care|best of luck|good luck|appreciate|have a (?:great|good|nice|lovely|wonderful)"
    r"|that'?s (?:all|everything)|stop(?:ping)? (?:the )?recording|concludes|end of (?:the )?(?:interview|recording)"
    r"|danke|merci|gracias|grazie|obrigad[oa]|bedankt|tack|спасибо)\b|谢谢|ありがとう",
    re.IGNORECASE,
)
_BREAKS_OFF = re.compile(
    r"\[(?:recording|audio|tape) (?:cuts?|stops|ends abruptly)[^\]]{0,20}\]\W*$|\[(?:cut off|truncated)\]\W*$", re.I
)
_TAPE_ENDS = re.compile(
    r"(?:[\[({*] ?(?i:(?:the )?end of (?:the )?(?:tape|side|cassette))"
    r"|(?:THE )?END OF (?:THE )?(?:TAPE|SIDE|CASSETTE))"
    r"(?:[ ,]+\w{1,5}){0,3}\W*$"
)
_WINDS_UP = re.compile(
    r"\b(?:that(?:['’]s| is| was) (?:it|all|the end)|(?:out of|no more|all (?:of )?my) questions)"
    r"(?: of my \w+)?(?:[.,!]|$| for)",
    re.IGNORECASE,
)
_GOODBYE = re.compile(r"\b(?:good-?bye|bye|see you (?:next|soon|later)|until next time)\b", re.IGNORECASE)
_THE_END = re.compile(r"(?:^|\n|[.!?] )\W*(?:The End|THE END|END|End)\W*$")
_DANGLING = re.compile(r"(?:[,;:–—-]|\b(?:the|a|an|and|or|but|of|to|because|with|my|was|were|I))$")
_STOPS = (*".!…。！।;", *QUESTION_MARKS)
_FEWEST_PEERS = 5
_CLOSING_TURNS = 3
_LONGEST_FOOTER = 15  # words


class Ending(NamedTuple):
    role: str
    has_farewell: bool


def ending_of(turns: Sequence[Turn]) -> Ending:
    """Says who speaks last, and whether there is a farewell. Thanks that lead into another question are none."""
    last = turns[-1]
    closing = [
        turn.text[-400:]
        for turn in turns[-2:]
        if not ends_in_question(turn.text) and turn.role in (last.role, Role.INTERVIEWER)
    ]
    return Ending(last.role.value, any(map(_FAREWELL.search, closing)))


def _is_finished(text: str) -> bool:
    return text.rstrip(CLOSERS).endswith(_STOPS) or (
        not text.rstrip()[-1:].isalnum() and not _DANGLING.search(text[-12:].rstrip())
    )


def _has_closed(turns: Sequence[Turn]) -> bool:
    """Whether the last few turns wind the interview up. Thanks that a question follows do not."""
    for turn in reversed(turns[-_CLOSING_TURNS:]):
        ending = turn.text[-200:].rstrip()
        if ends_in_question(ending):
            return False
        if _FAREWELL.search(ending) or _WINDS_UP.search(ending):
            return True
    return False


def _ends_in_a_footer(text: str) -> bool:
    """Whether a few words, such as a credit or a date, stand apart at the foot of a turn."""
    lines = [line for line in text.splitlines() if line.strip()]
    _, gap, last_paragraph = text.rpartition("\n\n")
    if gap and count_words(last_paragraph) <= _LONGEST_FOOTER:
        return True
    words = 0
    while len(lines) > 1:
        words += count_words(lines.pop())
        if words > _LONGEST_FOOTER:
            return False
        if _is_finished(lines[-1]):
            return "\n\n" in text[text.rindex(lines[-1]) :]  # A single break may be only a wrapped line.
    return False


def cut_off(turns: Sequence[Turn], outline: Outline, _: Thresholds) -> Iterator[Finding]:
    """Finds a last turn that breaks off, meets the end of the tape, or is a question with no answer."""
    last = turns[-1]
    text = last.text.rstrip()
    own = [turn.text for turn in turns[:-1] if turn.role is last.role] or [turn.text for turn in turns[:-1]]
    punctuates = bool(own) and sum(map(_is_finished, own)) >= 0.85 * len(own)
    lacks_a_stop = punctuates and outline.words[-1] >= 3 and not _has_closed(turns) and not _ends_in_a_footer(text)
    if _BREAKS_OFF.search(text[-60:]):
        reason = "The transcript says that the recording broke off."
    elif _TAPE_ENDS.search(text[-60:]):
        if _has_closed(turns):
            return
        reason = "The tape ends before any closing words."
    elif _GOODBYE.search(text[-60:]) or _THE_END.search(text[-60:]):
        return
    elif last.role is Role.INTERVIEWER and is_question(text) and len(turns) > 1:
        reason = "It ends on a question that has no answer."
    elif not _is_finished(text) and _DANGLING.search(text[-12:]):
        reason = "The last turn stops in the middle of a sentence."
    elif not _is_finished(text) and lacks_a_stop:
        reason = "The last turn has no full stop, unlike the others. It may have been cut off."
    else:
        return
    yield Finding(Kind.TRUNCATED, (len(turns),), reason)


class UsualEnding:
    """How a dataset's interviews usually end."""

    def __init__(self, endings: Sequence[Ending], limits: Thresholds) -> None:
        needed = max(limits.usual_ending_percent / 100 * (len(endings) - 1), _FEWEST_PEERS)
        roles = Counter(ending.role for ending in endings)
        self._says_farewell = sum(ending.has_farewell for ending in endings) >= needed
        self._ends_on_interviewer = roles[Role.INTERVIEWER] >= needed

    def broken_by(self, ending: Ending, last_turn: int) -> Finding | None:
        """Returns a finding if an interview lacks the ending that is usual in its dataset."""
        if self._says_farewell and not ending.has_farewell:
            return Finding(Kind.TRUNCATED, (last_turn,), "It has no closing words, unlike most of its dataset.")
        if self._ends_on_interviewer and ending == (Role.PARTICIPANT, False):
            return Finding(Kind.TRUNCATED, (last_turn,), "It ends on an answer, though most of its dataset does not.")
        return None

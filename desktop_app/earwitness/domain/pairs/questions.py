"""Telling whether two interviewers asked the same question."""

import re
from collections import Counter
from collections.abc import Sequence

from earwitness.domain.ordinary_words import FUNCTION_WORDS
from earwitness.domain.studies.excerpts import Interview
from earwitness.domain.transcripts.transcript import Role, Turn
from earwitness.domain.words import QUESTION_MARKS, tokens

Question = frozenset[str]  # the words that carry its subject. It is empty where that cannot be told.

_SENTENCE = re.compile(r"[^.!?。！？؟\n]+[.!?。！？؟]*")
_PROBING = frozenset(
    re.findall(
        r"\w+",
        "tell say talk describe explain elaborate share give walk mean think feel like know please little bit more "
        "example examples anything something else okay ok yeah yes right well really just kind sort thing things "
        "s t d m re ve ll don",
    )
)
_FEWEST_WORDS = 3
_SAME = 0.7  # of the words in either question, the share that must be in both


def questions(interview: Interview, turns: Sequence[Turn]) -> list[Question]:
    """Returns the question of each exchange. A probe that could follow any answer is left empty."""
    found = []
    for start, stop in interview.exchanges:
        asked = " ".join(turn.text for turn in turns[start:stop] if turn.role is Role.INTERVIEWER)
        sentences = _SENTENCE.findall(asked)
        # An interviewer's thanks and summary of the last answer are no part of the question.
        asking = [sentence for sentence in sentences if sentence.endswith(QUESTION_MARKS)] or sentences[-1:]
        words = frozenset(tokens(" ".join(asking))) - FUNCTION_WORDS - _PROBING
        found.append(words if len(words) >= _FEWEST_WORDS else Question())
    times_asked = Counter(found)
    return [question if times_asked[question] == 1 else Question() for question in found]


def is_same(question: Question, other: Question) -> bool:
    """Says whether two questions are in nearly the same words."""
    shared = len(question & other)
    return shared > 0 and shared >= _SAME * (len(question) + len(other) - shared)

"""Who speaks: roles that look swapped or are missing, and transcripts with no dialogue."""

import re
from collections.abc import Iterator, Sequence
from math import log
from statistics import median

from earwitness.domain.studies.excerpts import Interview
from earwitness.domain.transcripts.transcript import Outline, Role, Turn
from earwitness.domain.verify.finding import Finding, Kind, Thresholds
from earwitness.domain.words import plural

QUESTION_MARKS = "?？؟;"  # The last is Greek, not a semicolon.
CLOSERS = "\"'”’»)]*_ \n"
_YOU = re.compile(r"\b[Yy]ou(?:rs?|rself)?\b")
_ME = re.compile(r"\b(?:I|[Mm]y|myself|[Ww]e|[Oo]ur)\b")
_INVITES = re.compile(
    r"\b(?:[Tt]ell (?:me|us)|[Ww]alk me|[Tt]alk me through|[Tt]ake me (?:through|back))\b"
    r"|(?:^|[.!] )(?:Please d|D)escribe\b"
)
_THANKS = re.compile(
    r"\b[Tt]hanks?(?: you)?(?: so much| very much)? for (?:your time|joining|coming|talking|being here)"
)
_SIDES = {Role.INTERVIEWER: -1, Role.PARTICIPANT: 1}


def ends_in_question(text: str) -> bool:
    return text.rstrip(CLOSERS)[-1:] in tuple(QUESTION_MARKS)


def asking(turns: Sequence[Turn], words: Sequence[int]) -> list[float]:
    """For each turn, how much more it sounds like a question than an answer. About -4 to 4."""
    usual, scores = max(median(words), 1), []
    for turn, count in zip(turns, words, strict=True):
        text = turn.text
        asks = 2 if ends_in_question(text) else 1.5 if _INVITES.search(text) else 0 if "?" in text else -1
        you, me = len(_YOU.findall(text)), len(_ME.findall(text))
        scores.append(asks + 2.5 * (you - me) / (you + me + 1) - max(-0.75, min(1.5, 0.7 * log(max(count, 1) / usual))))
    return scores


def swapped(turns: Sequence[Turn], outline: Outline, limits: Thresholds) -> Iterator[Finding]:
    """The stretches in which the participant sounds most like the interviewer, and the reverse."""
    evidence = [
        _SIDES.get(turn.role, 0) * score for turn, score in zip(turns, asking(turns, outline.words), strict=True)
    ]
    for start, stop in _best_stretches(evidence, limits.swap_evidence):
        by_role = [sum(evidence[at] for at in range(start, stop) if turns[at].role is role) for role in _SIDES]
        if min(by_role) > 0 and any(
            turns[at].role is Role.PARTICIPANT and evidence[at] > 2 for at in range(start, stop)
        ):
            if stop - start > 6:  # A greeting or a farewell that could be either's goes with the rest.
                start = 0 if start <= 2 and min(evidence[:start], default=0) > -1 else start
                stop = len(turns) if len(turns) - stop <= 2 and min(evidence[stop:], default=0) > -1 else stop
            reason = "The participant seems to ask, and the interviewer to answer."
            yield Finding(Kind.SWAPPED_SPEAKERS, tuple(range(start + 1, stop + 1)), reason)


def _best_stretches(values: Sequence[float], least: float) -> Iterator[tuple[int, int]]:
    start = 0
    total = 0.0
    best = 0.0
    stop = 0
    for index, value in enumerate([*values, float("-inf")]):
        total += value
        if total > best:
            best, stop = total, index + 1
        if total <= 0 or best - total > 2 * least:
            if best >= least:
                yield start, stop
            start, total, best = index + 1, 0, 0


def unassigned(turns: Sequence[Turn], outline: Outline, _: Thresholds) -> Iterator[Finding]:
    """A named third speaker is no fault, unless nobody at all has a role."""
    nobody = not outline.roles.strip("o")
    numbers = tuple(n for n, turn in enumerate(turns, 1) if turn.role is Role.OTHER and (nobody or _is_nameless(turn)))
    if numbers:
        share = "No turn is" if nobody else f"{plural(len(numbers), 'turn is', 'turns are')} not"
        yield Finding(Kind.UNASSIGNED_SPEAKERS, numbers, f"{share} marked as the interviewer's or the participant's.")


def _is_nameless(turn: Turn) -> bool:
    return bool(
        re.fullmatch(r"\W*(?:(?:unknown|unidentified|unassigned)(?: speaker)?\W*)?", turn.speaker, re.IGNORECASE)
    )


def no_dialogue(turns: Sequence[Turn], outline: Outline, limits: Thresholds) -> Iterator[Finding]:
    roles, words = set(outline.roles), sum(outline.words)
    exchanges = len(Interview("", outline).exchanges)
    if words < limits.fewest_words:
        reason = f"It is too short: {plural(words, 'word')}."
    elif roles == {"o"} and len(turns) > 1:
        return  # Nothing can be said until the speakers are known.
    elif not {"i", "p"} <= roles:
        reason = f"It is a monologue: there is no {'participant' if 'i' in roles else 'interviewer'}."
    elif exchanges < limits.fewest_exchanges:
        asked = f"only {plural(exchanges, 'question')}" if exchanges else "no question"
        reason = f"It has {asked} with an answer."
    else:
        return
    yield Finding(Kind.NO_DIALOGUE, tuple(range(1, len(turns) + 1)), reason)


def guessed_roles(turns: Sequence[Turn]) -> list[Role]:
    """A first guess for speakerless turns: sentences that end in a question to "you" are the interviewer's."""
    roles, start = list[Role](), 0
    for index, turn in enumerate(turns):
        is_last = index == len(turns) - 1 or index - start >= 5
        if is_last or turn.text.rstrip(CLOSERS)[-1:] in tuple(f".!…。{QUESTION_MARKS}"):
            sentence = " ".join(each.text for each in turns[start : index + 1])
            is_tag = re.search(r"\b(?:you know|right|yeah|okay)\?$", sentence, re.IGNORECASE)
            asks = (ends_in_question(sentence) and not is_tag) or _INVITES.search(sentence) or _THANKS.search(sentence)
            roles += [Role.INTERVIEWER if asks else Role.PARTICIPANT] * (index + 1 - start)
            start = index + 1
    return roles

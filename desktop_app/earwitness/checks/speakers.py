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
    """Whether a text ends in a question mark, before any closing quotes or brackets."""
    return text.rstrip(CLOSERS)[-1:] in tuple(QUESTION_MARKS)


def asking(turns: Sequence[Turn], words: Sequence[int]) -> list[float]:
    """Scores how much more each turn sounds like a question than an answer, from about -4 to 4."""
    usual = max(median(words), 1)
    scores = []
    for turn, count in zip(turns, words, strict=True):
        you = len(_YOU.findall(turn.text))
        me = len(_ME.findall(turn.text))
        about_the_other = 2.5 * (you - me) / (you + me + 1)
        length = max(-0.75, min(1.5, 0.7 * log(max(count, 1) / usual)))
        scores.append(_question_score(turn.text) + about_the_other - length)
    return scores


def _question_score(text: str) -> float:
    if ends_in_question(text):
        return 2
    if _INVITES.search(text):
        return 1.5
    return 0 if "?" in text else -1


def swapped(turns: Sequence[Turn], outline: Outline, limits: Thresholds) -> Iterator[Finding]:
    """Finds the stretches in which the participant sounds most like the interviewer, and the reverse."""
    evidence = [
        _SIDES.get(turn.role, 0) * score for turn, score in zip(turns, asking(turns, outline.words), strict=True)
    ]
    for start, stop in _best_stretches(evidence, limits.swap_evidence):
        of_interviewer = [evidence[at] for at in range(start, stop) if turns[at].role is Role.INTERVIEWER]
        of_participant = [evidence[at] for at in range(start, stop) if turns[at].role is Role.PARTICIPANT]
        if sum(of_interviewer) > 0 and sum(of_participant) > 0 and max(of_participant) > 2:
            if stop - start > 6:  # A greeting or a farewell that could be either's goes with the rest.
                if start <= 2 and min(evidence[:start], default=0) > -1:
                    start = 0
                if len(turns) - stop <= 2 and min(evidence[stop:], default=0) > -1:
                    stop = len(turns)
            reason = "The participant seems to ask, and the interviewer to answer."
            yield Finding(Kind.SWAPPED_SPEAKERS, tuple(range(start + 1, stop + 1)), reason)


def _best_stretches(values: Sequence[float], least: float) -> Iterator[tuple[int, int]]:
    """Yields the start and stop of each stretch whose values add up to `least` or more."""
    start = 0
    total = 0.0
    best = 0.0
    stop = 0
    for index, value in enumerate([*values, float("-inf")]):
        total += value
        if total > best:
            best = total
            stop = index + 1
        if total <= 0 or best - total > 2 * least:
            if best >= least:
                yield start, stop
            start = index + 1
            total = best = 0


def unassigned(turns: Sequence[Turn], outline: Outline, _: Thresholds) -> Iterator[Finding]:
    """Finds turns that have no role. A named third speaker is no fault, unless nobody at all has a role."""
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
    """Finds a transcript that is too short, is a monologue, or has too few questions with answers."""
    roles = set(outline.roles)
    words = sum(outline.words)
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
    """Guesses roles for speakerless turns: sentences that end in a question to "you" are the interviewer's."""
    roles: list[Role] = []
    start = 0
    for index, turn in enumerate(turns):
        is_last = index == len(turns) - 1 or index - start >= 5
        if is_last or turn.text.rstrip(CLOSERS)[-1:] in tuple(f".!…。{QUESTION_MARKS}"):
            sentence = " ".join(each.text for each in turns[start : index + 1])
            is_tag = re.search(r"\b(?:you know|right|yeah|okay)\?$", sentence, re.IGNORECASE)
            asks = (ends_in_question(sentence) and not is_tag) or _INVITES.search(sentence) or _THANKS.search(sentence)
            roles += [Role.INTERVIEWER if asks else Role.PARTICIPANT] * (index + 1 - start)
            start = index + 1
    return roles

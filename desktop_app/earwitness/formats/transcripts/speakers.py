"""Telling a speaker's label from a word that happens to stand before a colon."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from itertools import chain
from typing import NamedTuple

from earwitness.domain.transcripts.read_options import ReadOptions
from earwitness.domain.words import name_key
from earwitness.formats.sheets import header_key
from earwitness.formats.transcripts.lines import ends_asking
from earwitness.formats.transcripts.who_interviews import is_chat_label, is_role_label, short_forms, stem, words

# Headings of a cover page, as keys.
COVER_KEYS = words(
    "date time duration length location place venue title project study topic id transcriptid interviewid "
    "participantid interviewdate dateofinterview interviewedby interviewername transcriber transcribedby file "
    "filename recording audio language age gender sex occupation persona origin generator source session "
    "participants speakers present attendees keywords summarykeywords consent version author name datum fecha"
)
_SPEECH = words(
    "note notes nb ps example examples first second third firstly secondly finally lastly step one two three "
    "warning tip pros cons update edit summary problem solution reason result results goal plan option rule "
    "lesson fact point thing bonus context conclusion important remember quote translation truth yes yeah no "
    "well so and but also plus like honestly basically seriously actually look listen okay ok again anyway "
    "then now here there why what how when hello hi hey thanks sure right good great ready fine morning evening "
    "monday tuesday wednesday thursday friday saturday sunday http https chapter part section page "
    "laughs laughter laughing pause silence inaudible unintelligible crosstalk applause music sighs coughs noise"
)
_OPENERS = words("i i'm it it's we he she they you the my our this that there for in on at to as if")
_DATE = re.compile(r"\d,? (19|20)\d\d\b|\d [^\W\d]+,? (19|20)\d\d\b|\d[/.-]\d+[/.-]\d")
_PARTICLES = words("de del della der den di da dos du la le van von bin al el y of und and & -")


class Label(NamedTuple):
    """Something at the start of a line that may name a speaker."""

    line: int
    name: str
    rest: str
    style: str = "colon"
    start: float | None = None
    starts_paragraph: bool = True


def looks_like_name(label: str) -> bool:
    """Whether a label is written as a name is, and is no date or opening of a sentence."""
    parts = re.sub(r"\s*[(\[].*", "", label).replace(",", " ").split()
    if not 1 <= len(parts) <= 5 or re.search(r"[?!;=<>“”\"]|\w{5}\.(\s|$)", label) or not any(map(str.isalpha, label)):
        return False
    if _DATE.search(label) or stem(label) in _SPEECH or (len(parts) > 1 and parts[0].casefold() in _OPENERS | _SPEECH):
        return False
    return all(not part[0].islower() or (part in _PARTICLES and len(parts) > 2) for part in parts)


def could_be_speaker(label: str) -> bool:
    """Whether a label might name a speaker. This is wider than `looks_like_name`, and takes `Tom's wife`."""
    short = len(label.split()) <= 3 and label[0].isupper() and header_key(label) not in COVER_KEYS
    is_an_opening = len(label) > 1 and label.casefold().replace("’", "'") in _OPENERS
    return short and not is_an_opening and looks_like_name(label.title().replace("'S", "'s"))


def accepted(labels: Sequence[Label], options: ReadOptions, lines_are_turns: bool) -> list[Label]:
    """Returns the labels that start turns, each under its speaker's commonest spelling.

    The two commonest names are the dialogue. Any other must earn its place, by stating a role, by being set like
    theirs, or by coming back. `lines_are_turns` says that unlabelled lines are rare, so one mention may do.
    """
    refused = {name_key(name) for name in options.not_speakers}
    insisted = {name_key(name) for name in (*options.roles, *options.same, *options.same.values())}
    uses: dict[str, list[Label]] = defaultdict(list)
    for label in labels:
        key = _key(label.name)
        if key not in refused and name_key(label.name) not in refused:
            uses[key].append(label)
    _join_short_forms(uses)
    plausible = [key for key, found in uses.items() if _is_plausible(found) or key in insisted]
    plausible.sort(key=lambda key: -_prominence(key, len(uses[key])))
    core = [uses[key] for key in plausible[:2]]
    if len(core) == 2 and len(core[0]) >= 4 and not _joins(core[1], core[:1], {label.style for label in core[0]}, True):
        del core[1]
    insisted |= _in_a_series(plausible)
    styles = {label.style for label in chain.from_iterable(core)}
    kept: list[Label] = []
    for key in plausible:
        is_core = any(uses[key] is found for found in core)
        if is_core or key in insisted or _joins(uses[key], core, styles, lines_are_turns):
            kept += _respelt(uses[key])
    return sorted(kept)


def _prominence(key: str, count: int) -> float:
    """Ranks a label by its uses. A role counts three times, and a single letter wins a tie."""
    weight = count * 3 if is_role_label(key) else count
    return weight + 0.5 if len(stem(key)) == 1 else weight


def _in_a_series(keys: Iterable[str]) -> set[str]:
    """Returns the codes that share their letters with another, as P4 does with P1 in a focus group."""
    codes = {}
    for key in keys:
        if match := re.fullmatch(r"([^\W\d]{1,2})\d+(?:\W.*)?", key):
            codes[key] = match[1]
    series = Counter(codes.values())
    return {key for key, letters in codes.items() if series[letters] > 1}


def _join_short_forms(uses: dict[str, list[Label]]) -> None:
    """Makes one speaker of `Dana Wells` at first, and `DW` or `Wells` from then on."""
    introduced = {key: found for key, found in uses.items() if len(found) == 1 and looks_like_name(found[0].name)}
    claims: dict[str, list[str]] = defaultdict(list)
    for key, (first,) in introduced.items():
        if is_role_label(key):
            continue
        for short in short_forms(first.name):
            if short in uses and uses[short][0].line > first.line and not is_role_label(short):
                claims[short].append(key)
    for short, (full, *rivals) in claims.items():
        if not rivals:
            uses[full] += [label._replace(name=uses[full][0].name) for label in uses.pop(short)]


def _key(name: str) -> str:
    """Returns what one speaker's labels share. Q1 and Q2 are one speaker; P1 and P2 are two."""
    return stem(name) if stem(name) in ("q", "a", "question", "answer") else name_key(name)


def _respelt(found: list[Label]) -> Iterable[Label]:
    name, _ = Counter(label.name for label in found).most_common(1)[0]
    if _key(name) != name_key(name):
        name = name[: len(stem(name))]
    return (label._replace(name=name) for label in found)


def _is_plausible(found: list[Label]) -> bool:
    name = found[0].name
    if is_role_label(name) and len(name.split()) <= 5:
        return True
    if header_key(name) in COVER_KEYS or (found[0].style == "bare" and len(name) > 1 and name.casefold() in _OPENERS):
        return False
    if looks_like_name(name):
        return len(found) > 1 or found[0].style not in ("dash", "bare")
    if re.fullmatch(r"\+?\d[\d ()-]+", name):  # a participant's number, or a caller's
        return len(found) > 1 and found[0].style in ("colon", "timed", "bold")
    if found[0].style == "bracket" and re.fullmatch(r"[a-z_]{1,20} ?\d{0,3}", name):
        is_sound = stem(name) in _SPEECH or name.endswith(("ing", "s", "ly"))
        return len(found) > 1 and all(label.rest for label in found[:2]) and not is_sound
    # A user name, such as `jo_b`, has to keep coming back.
    lower_case = len(name.split()) <= 3 and looks_like_name(name.title())
    return lower_case and len(found) > 1 and found[0].style in ("colon", "timed", "bold")


def _joins(found: list[Label], core: list[list[Label]], styles: set[str], lines_are_turns: bool) -> bool:
    """Whether a further label earns a place beside the main speakers."""
    first = found[0]
    leaders = [each[0] for each in core]
    if is_role_label(first.name) and stem(first.name) not in ("question", "answer", "response", "model", "subject"):
        return True
    if all(is_chat_label(label.name) for label in leaders) or not any(label.style in styles for label in found):
        return False
    if "colon" not in styles and first.style in ("bold", "timed"):
        return looks_like_name(first.name) or len(found) > 1
    if not looks_like_name(first.name) and all(looks_like_name(label.name) for label in leaders):
        return len(found) * 3 >= len(core[0]) + 6
    speaks = sum(label.starts_paragraph and not label.rest[:1].islower() for label in found)
    if len(found) > 1:
        return speaks * 2 >= len(found) or len(found) * 2 >= len(core[0])
    if not speaks or first.style != "colon" or len(first.name) == 1:
        return False
    if first.line < min(label.line for label in leaders) and ends_asking(first.rest):
        return True
    if all(label.name.isupper() and len(label.name) > 1 for label in leaders):
        return first.name.isupper()
    full_names = all(" " in label.name and not is_role_label(label.name) for label in (first, *leaders))
    return full_names or (lines_are_turns and not all(is_role_label(label.name) for label in leaders))

"""Cover pages, title blocks and appendices, which are about an interview and not part of it."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise
from typing import Any

from earwitness.domain.words import name_key
from earwitness.formats.sheets import header_key
from earwitness.formats.transcripts.lines import Line, ends_asking
from earwitness.formats.transcripts.speakers import COVER_KEYS, Label, looks_like_name
from earwitness.formats.transcripts.who_interviews import is_role_label, named_role

_FIELD = re.compile(r"(?:[-*•]\s)?(?P<name>[^\W\d][^:：]{0,39}?)\s?[:：](?!//)(?!(?<=\d:)\d)\s*(?P<value>\S.*)")
_SAYS_WHO = re.compile(r"(?:[Ii]nterviewer (?:is|was)|[Ii]nterviewed by) ((?:[A-Z][\w'’-]+ ?){1,3})")
_SENTENCE_END = re.compile(r"(?:[?!…？。؟\u037e]|\w{3}\.)[\"”’]?$")
_DATE = re.compile(r"(\w+ \d\d?,? |\d\d? \w+,? )(19|20)\d\d\b|\d{4}-\d\d-\d\d")
_NOTICE = re.compile(
    r"©|Copyright (?:©|\(c\)|\d{4})|(?:Retrieved from|Source:)\W+https?://|Transcri(?:bed|ption) by [A-Z]"
)
_LONGEST = 80  # lines


def without_cover(labels: Sequence[Label], lines: Sequence[Line]) -> list[Label]:
    """Drops leading labels that introduce people, as `Interviewer: Dana Cole` does, and do not quote them."""
    counts = Counter(name_key(label.name) for label in labels)
    for index, label in enumerate(labels):
        near = lines[max(0, label.line - 6) : label.line + 4]
        among_fields = any(line.heading or _is_known_field(line) for line in near)
        once = counts[name_key(label.name)] == 1 and len(labels) - index > 2
        spoken = bool(_SENTENCE_END.search(label.rest)) or not label.rest
        if named_role(label.name) or header_key(label.name) == "system":
            is_name = looks_like_name(label.rest) and not spoken
            code_or_full = bool(re.search(r"[\d ]", label.rest)) or name_key(label.rest) in counts
            introduces = (is_name and (among_fields or once or code_or_full)) or (once and among_fields and not spoken)
        else:
            introduces = once and label.style != "timed" and bool(label.rest) and not spoken
        introduces = introduces or _spells_out(label, any(is_role_label(each.rest) for each in labels[: index + 1]))
        introduces = introduces or (
            label.rest.startswith("[") and "](http" in label.rest[:60]
        )  # as a podcast's notes list its guests
        introduces = introduces or (once and _opens_nested_fields(label, lines))
        if not introduces or label.line > _LONGEST or index == len(labels) - 1:
            return list(labels[index:])
    return []


def _opens_nested_fields(label: Label, lines: Sequence[Line]) -> bool:
    """Whether a label is a key in a page's front matter, such as `host:` above `name: Ann Bell`."""
    below = lines[label.line + 1].text if label.line + 1 < len(lines) else ""
    return label.name.islower() and not label.rest and bool(re.match(r"[a-z_]+ ?: ", below))


def _spells_out(label: Label, is_after_a_role: bool) -> bool:
    """Whether a line is part of a key to the labels, as `I1: Interviewer 1` or `AB: Ann Bell` is."""
    initials = "".join(word[0] for word in label.rest.split())
    is_plain = len(label.name) > 1 or is_after_a_role  # `A: Alright` is speech.
    return (
        is_plain
        and len(label.name) <= 4
        and initials.upper().startswith(label.name)
        and len(initials) <= len(label.name) + 1
        and label.rest[-1].isalnum()
    )


def after_fields(labels: Sequence[Label], lines: Sequence[Line]) -> Sequence[Label]:
    """Drops labels that stand above a block of known fields, if none of them reads as speech."""
    fields = [index for index, line in enumerate(lines[:_LONGEST]) if _is_known_field(line)]
    ends = [below for above, below in pairwise(fields) if below - above <= 2]
    if not ends:
        return labels
    above = [label for label in labels if label.line < ends[0]]
    is_spoken = any(not label.rest or _SENTENCE_END.search(label.rest) for label in above)
    is_dialogue = len({label.name for label in above}) < len(above) - 1
    if any(named_role(label.name) and looks_like_name(label.rest) and label.line > ends[0] - 5 for label in above):
        is_spoken = False  # A block that introduces the people stands before all that they say.
    return labels if is_spoken or is_dialogue or len(above) * 2 > len(labels) else labels[len(above) :]


def _is_known_field(line: Line) -> bool:
    match = _FIELD.fullmatch(line.text)
    return match is not None and header_key(match["name"]) in COVER_KEYS


def leading_fields(lines: Sequence[Line]) -> int:
    """Counts the lines at the top that are titles or known fields, in a document with no speakers to go by."""
    for index, line in enumerate(lines):
        is_a_title = 80 > line.bold >= len(line.text) or _DATE.fullmatch(line.text)
        if not line.heading and not _is_known_field(line) and not (is_a_title and not _SENTENCE_END.search(line.text)):
            return index
    return 0


def without_appendix(lines: Sequence[Line], last: Label) -> tuple[Sequence[Line], Sequence[Line]]:
    """Parts a document at a heading or a notice that comes after its last turn has been said, if little follows."""
    for index in range(last.line + (1 if last.rest else 2), len(lines)):
        line = lines[index]
        is_bold = (
            line.bold >= len(line.text) and len(line.text) < 70 and lines[last.line].bold < len(lines[last.line].text)
        )
        is_a_title = line.heading or (
            is_bold and (line.text.endswith(":") or (line.text.istitle() and line.text[-1].isalnum()))
        )
        if (is_a_title and index < len(lines) - 1) or (line.gap and _NOTICE.match(line.text)):
            is_little = sum(len(each.text) for each in lines[index:]) * 3 < sum(len(each.text) for each in lines)
            return (lines[:index], lines[index:]) if is_little else (lines, [])
    return lines, []


def is_speech(lines: Sequence[Line]) -> bool:
    """Whether what stands before the first label is someone talking."""
    if not lines or any(line.heading or _is_known_field(line) for line in lines):
        return False
    return ends_asking(lines[-1].text)


def fields_of(lines: Sequence[Line]) -> dict[str, Any]:
    """Reads a cover's `Name: value` lines and its date. Other text becomes its title and preamble."""
    fields: dict[str, Any] = {}
    prose = []
    for line in lines:
        match = _FIELD.fullmatch(line.text)
        if match and not line.heading and len(match["name"].split()) <= 4 and match["name"] not in fields:
            fields[match["name"]] = match["value"].strip("\"' ")
        elif "date" not in fields and len(line.text) < 40 and _DATE.match(line.text):
            fields["date"] = line.text
        else:
            prose.append(line.text)
    keys = {header_key(name) for name in fields}
    if prose and len(prose[0]) <= 150 and "title" not in keys:
        fields["title"] = prose.pop(0)
    if prose:
        fields["preamble"] = "\n".join(prose)
        who = _SAYS_WHO.search(fields["preamble"])
        if who and "interviewer" not in keys:
            fields["interviewer"] = who[1].strip()
    return fields

"""The lines of a text, Markdown, HTML, Word or PDF document, as turns."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise
from typing import Any

from earwitness.domain.transcripts.read_options import Notes, ReadOptions
from earwitness.domain.transcripts.transcript import Role
from earwitness.domain.words import listed, name_key, quoted
from earwitness.formats.sheets import first_named
from earwitness.formats.transcripts import cover, cues
from earwitness.formats.transcripts.labels import (
    bare_headings,
    broken_at_roles,
    inline_label,
    inline_labels,
    leading_time,
    only_time,
    timed_headings,
    without_stamps,
)
from earwitness.formats.transcripts.lines import LIST_ITEM, Line, continues, plain_lines, running_text, wrap_width
from earwitness.formats.transcripts.raw import RawTranscript, RawTurn
from earwitness.formats.transcripts.speakers import Label, accepted, could_be_speaker
from earwitness.formats.transcripts.who_interviews import is_role_label, named_role, stem

_NUMBER = re.compile(r"(?:Q(?:uestion)? ?)?(\d{1,3})(?:[a-z]?[.):]|\.\d\d?\.?)\s+")
_DATE_LINE = re.compile(r"Date: ?(?=.{0,24}\d).{4,40}", re.IGNORECASE)
_TOOL_TALK = re.compile(
    r"Transcribed by (https://)?otter\.ai|.{1,60} (started|stopped) transcription"
    r"|Meeting ended after [\d:]+ ?\W?|\W{0,3}end of (the )?(interview|recording|transcript|audio)\W{0,3}",
    re.IGNORECASE,
)


def read_document(lines: Sequence[Line], options: ReadOptions, notes: Notes) -> RawTranscript:
    if cues.has_cues(lines):
        raw = cues.read_cues(lines, options, notes)
    else:
        lines = [line for line in lines if not _TOOL_TALK.fullmatch(line.text)]
        raw = _dialogue(lines, options, notes)
        if len({turn.speaker for turn in raw.turns}) == 1:
            parted = [part for line in lines for part in _at_roles(line)]
            raw = _dialogue(parted, options, notes) if len(parted) > len(lines) else raw
    if name := first_named(raw.fields, ("transcriptid", "interviewid", "id")):
        raw.id = raw.fields.pop(name)
    return raw


def _at_roles(line: Line) -> list[Line]:
    first, *more = broken_at_roles(line.text).split("\n")
    return [line._replace(text=first), *(Line(text, True) for text in more)]


def labelled_turns(text: str, options: ReadOptions) -> list[RawTurn]:
    """The turns of an interview held in one cell or string, with the text between labels kept exactly."""
    written = text.replace("\r\n", "\n").split("\n")
    numbers = [number for number, line in enumerate(written) if line.strip()]
    lines = [next(iter(plain_lines(written[number])), Line("")) for number in numbers]
    labels = _speakers_inline(lines, 0, options)
    if len(labels) == 1 and (parted := broken_at_roles(text)) != text:
        return labelled_turns(parted, options)
    if not _is_dialogue(labels):
        return _dialogue(plain_lines(text), options, Notes()).turns if len(lines) > 1 else [RawTurn("", text)]
    starts = [*(numbers[label.line] for label in labels), len(written)]
    return [
        RawTurn("", "\n".join(written[: starts[0]])),
        *(
            RawTurn(label.name, "\n".join([label.rest, *written[start + 1 : stop]]), start=label.start)
            for label, (start, stop) in zip(labels, pairwise(starts), strict=True)
        ),
    ]


def _dialogue(lines: Sequence[Line], options: ReadOptions, notes: Notes) -> RawTranscript:
    width = wrap_width(lines)
    layouts = {
        "A name and time on a line": accepted(list(timed_headings(lines)), options, True),
        "Labelled turns": cover.without_cover(_speakers_inline(lines, width, options), lines),
        "A name as a heading": _recurring(accepted(list(bare_headings(lines)), options, False)),
        "Questions and answers": _questions(lines, width),
    }
    notes.layout, labels = max(layouts.items(), key=lambda entry: _weight(*entry))
    if not _weight(notes.layout, labels):
        notes.layout = "Text with no speakers"
        top = cover.leading_fields(lines)
        return RawTranscript("", _unassigned(lines[top:], width), cover.fields_of(lines[:top]))

    labels = _with_unlabelled_answers(labels, lines, width)
    front = lines[: labels[0].line]
    opening = cover.is_speech(front)
    raw = RawTranscript("", _unassigned(front, width) if opening else [], {} if opening else cover.fields_of(front))
    if len(str(raw.fields.get("preamble", "")).split()) > 80:
        notes.warn("the text before the first speaker was kept as metadata (preamble), not as a turn.")
    above: dict[str, Any] = {}
    for label, stop in zip(labels, [*(label.line for label in labels[1:]), len(lines)], strict=True):
        said, below = _split_off_headings(lines[label.line + 1 : stop], stop < len(lines))
        start, rest = label.start, label.rest
        if said and (clock := only_time(rest or said[0].text)) is not None:
            start, said, rest = clock if start is None else start, said if rest else said[1:], ""
        # A time on a line of its own is a stamp, unless it could be an answer, as `6:30` could.
        said = [line for line in said if only_time(line.text) is None or len(line.text) <= 5]
        text, end = without_stamps(running_text(rest, [lines[label.line], *said], width))
        role = Role(label.name.lower()) if label.style == "question" else None
        raw.turns.append(RawTurn(label.name, text, role, above.pop("start", start), end, above or None))
        above = below
    raw.fields |= above
    if notes.layout == "Labelled turns":
        _mention_doubts(lines, labels, width, options, notes)
    return raw


def _speakers_inline(lines: Sequence[Line], width: int, options: ReadOptions) -> list[Label]:
    found = list(inline_labels(lines, width))
    paragraphs = 1 + sum(not continues(a, b, width) for a, b in pairwise(lines))
    return accepted(found, options, len(found) >= 0.9 * paragraphs)


def _with_unlabelled_answers(labels: list[Label], lines: Sequence[Line], width: int) -> list[Label]:
    """Where only the questions are labelled, the paragraph after each is its answer."""
    names = {label.name for label in labels}
    if len(names) > 1 or not (named_role(labels[0].name) is Role.INTERVIEWER or names == {"Q"}):
        return labels
    found = []
    for label, stop in zip(labels, [*(label.line for label in labels[1:]), len(lines)], strict=True):
        below = range(label.line + 1 + (not label.rest), stop)
        at = next((i for i in below if not continues(lines[i - 1], lines[i], width) and not lines[i].heading), None)
        found += [label] if at is None else [label, Label(at, "Participant", lines[at].text, "question")]
    return found


def _is_dialogue(labels: Sequence[Label]) -> bool:
    return len({label.name for label in labels}) > 1 or any(is_role_label(label.name) for label in labels)


def _recurring(labels: list[Label]) -> list[Label]:
    """A heading that never comes back is a section's title, unless it states a role."""
    counts = Counter(label.name for label in labels)
    return [label for label in labels if counts[label.name] > 1 or is_role_label(label.name)]


def _weight(layout: str, labels: Sequence[Label]) -> float:
    """How strongly the labels suggest this layout: mostly, how often a known speaker takes over."""
    counts = Counter(label.name for label in labels)
    sure = [label.name for label in labels if counts[label.name] > 1 or is_role_label(label.name)]
    changes = sum(a != b for a, b in pairwise(sure))
    if layout == "Questions and answers":
        return changes * 0.45
    if layout == "A name and time on a line":
        return changes * 2 + len(labels) * 0.6 * (len(labels) > 1 or (bool(labels) and labels[0].line == 0))
    if layout == "A name as a heading":
        return changes * 1.0
    first_line = bool(labels) and labels[0].line == 0
    return changes * 1.1 + 0.1 * len(sure) + 0.2 * (len(counts) > 1 and (first_line or labels[0].line < 8))


def _questions(lines: Sequence[Line], width: int) -> list[Label]:
    """Questions that are numbered, bold or headings, each with its answer below."""
    asked, expected = list[tuple[int, str, int]](), 1
    for index, line in enumerate(lines):
        number = _NUMBER.match(line.text)
        text = line.text[number.end() :] if number else line.text
        end = index + 1
        while (
            end < min(len(lines), index + 8)
            and "?" not in lines[end - 1].text
            and continues(lines[end - 1], lines[end], width)
            and (width or lines[end].text[:1].islower())
        ):
            end += 1
        has_mark = any(mark in each.text for each in lines[index:end] for mark in "?？")
        answered = end < len(lines) and not _NUMBER.match(lines[end].text) and not lines[end].numbered
        # A numbered list inside an answer is out of step with the questions, or has no answers of its own.
        in_step = bool(number) and (has_mark or (int(number[1]) == expected and answered))  # type: ignore[index]
        set_apart = line.heading or line.bold >= len(line.text)
        is_question = in_step or (line.numbered and (has_mark or answered)) or (set_apart and has_mark)
        if is_question and (not asked or index >= asked[-1][2]):
            asked.append((index, text, end))
            expected = int(number[1]) + 1 if number else expected + 1
    labels = []
    for (index, text, end), stop in zip(asked, [*(entry[0] for entry in asked[1:]), len(lines)], strict=False):
        while end < stop - 1 and lines[end].text[:1].islower() and not lines[end].gap and width:
            end += 1
        labels.append(Label(index, "Interviewer", text, "question"))
        if end < stop:
            labels.append(Label(end, "Participant", _answer(lines[end], lines[end + 1 : stop]), "question"))
    return labels


def _answer(first: Line, more: Sequence[Line]) -> str:
    """Without the bullet or `A:` that only marks it as the answer."""
    label, bullet = inline_label(0, first), LIST_ITEM.match(first.text)
    if label and (stem(label.name) == "a" or is_role_label(label.name)):
        return label.rest
    is_list = any(LIST_ITEM.match(line.text) for line in more)
    return first.text[bullet.end() :] if bullet and not is_list and not first.text[0].isdigit() else first.text


def _split_off_headings(lines: Sequence[Line], more_follows: bool) -> tuple[Sequence[Line], dict[str, Any]]:
    """A section's title, a date or a time after a turn belongs to what comes next."""
    found: dict[str, Any] = {}
    stop = len(lines)
    while stop > max(0, len(lines) - 6):
        line = lines[stop - 1]
        if line.heading and more_follows:
            found["heading"] = f"{line.text}\n{found.get('heading', '')}".strip()
        elif _DATE_LINE.fullmatch(line.text) and "date" not in found:
            found["date"] = line.text[5:].strip()
        elif more_follows and stop > 1 and "start" not in found and (clock := only_time(line.text)) is not None:
            found["start"] = clock
        else:
            break
        stop -= 1
    return lines[:stop], found


def _unassigned(lines: Sequence[Line], width: int) -> list[RawTurn]:
    """A turn for each paragraph."""
    starts = [
        i
        for i, line in enumerate(lines)
        if not i or leading_time(line.text)[0] is not None or not continues(lines[i - 1], line, width)
    ]
    turns = []
    for start, stop in pairwise([*starts, len(lines)]):
        clock, text = leading_time(lines[start].text)
        turns.append(RawTurn("", running_text(text, lines[start:stop], width), start=clock))
    return turns


def _mention_doubts(
    lines: Sequence[Line], labels: Sequence[Label], width: int, options: ReadOptions, notes: Notes
) -> None:
    taken = {label.line for label in labels}
    settled = {name_key(name) for name in options.not_speakers}
    doubts = [
        label.name
        for label in inline_labels(lines, width)
        if label.line > labels[0].line
        and label.line not in taken
        and label.style == labels[0].style
        and label.starts_paragraph
        and label.rest[:1].isupper()
        and could_be_speaker(label.name)
        and name_key(label.name) not in settled
    ]
    notes.doubtful = tuple(dict.fromkeys(doubts))[:10]
    if doubts:
        notes.warn(f"read as speech, not as a speaker: {listed(map(quoted, notes.doubtful), limit=5)}.")

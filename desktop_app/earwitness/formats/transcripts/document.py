"""The lines of a text, Markdown, HTML, Word or PDF document, as turns."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby, islice, pairwise, starmap
from typing import Any, NamedTuple

from earwitness.domain.errors import InputError
from earwitness.domain.transcripts.read_options import Concern, Notes, ReadOptions, label_rival
from earwitness.domain.transcripts.transcript import Role
from earwitness.domain.words import QUESTION_MARKS, listed, name_key, quoted
from earwitness.formats import limits
from earwitness.formats.sheets import first_named
from earwitness.formats.transcripts import cover, cues
from earwitness.formats.transcripts.furniture import without_furniture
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
from earwitness.formats.transcripts.lines import (
    LIST_ITEM,
    Line,
    asks,
    continues,
    ends_asking,
    plain_lines,
    running_text,
    wrap_width,
)
from earwitness.formats.transcripts.raw import LABELS, RawTranscript, RawTurn
from earwitness.formats.transcripts.speakers import Label, accepted, could_be_speaker
from earwitness.formats.transcripts.tidying import TURNS_TO_A_STAMP
from earwitness.formats.transcripts.who_interviews import is_role_label, named_role, stem

_NUMBER = re.compile(r"(?:Q(?:uestion)? ?)?(\d{1,3})(?:[a-z]?[.):]|\.\d\d?\.?)\s+")
_CALLED_A_QUESTION = re.compile(r"Q(\d{1,3})(?:\.\d\d?)?(?:[:：]\s*|\s+(?![a-z\d]))")
_DATE_LINE = re.compile(r"Date: ?(?=.{0,24}\d).{4,40}", re.IGNORECASE)
_FEWEST_TITLES = 3
_LONGEST_COVER = 30  # lines, before the only name
_FIELD_NOTE = re.compile(r"\b(?:notes?|notas?|observations?|observaci[oó]n|comments?|memo|anmerkung|notiz)\b", re.I)


class _Question(NamedTuple):
    line: int
    text: str  # of its first line, without its number
    end: int  # the line after its last


def read_document(lines: Sequence[Line], options: ReadOptions, notes: Notes) -> RawTranscript:
    """Reads a document's lines as one transcript, in whichever layout fits them best."""
    _check_length(lines)
    if cues.has_cues(lines):
        raw = cues.read_cues(lines, options, notes)
    else:
        lines = without_furniture(lines, notes)
        raw = _dialogue(lines, options, notes)
        if len({turn.speaker for turn in raw.turns}) == 1:
            parted = _parted_at_roles(lines)
            if len(parted) > len(lines):
                raw = _dialogue(parted, options, notes)
    if name := first_named(raw.fields, ("transcriptid", "interviewid", "id")):
        raw.id = raw.fields.pop(name)
        raw.dropped.append(("markup", name))
    return raw


def _check_length(lines: Sequence[Line]) -> None:
    """Refuses too many lines, or too many changes of label, before the far costlier search for the layout."""
    limits.check_pieces(len(lines), "lines")
    if len(lines) <= limits.TURNS:
        return
    layouts: list[Iterator[Label]] = [filter(None, starmap(inline_label, enumerate(lines)))]
    if not cues.has_cues(lines):  # A cue's two times can look like a name and a time.
        layouts.append(timed_headings(lines))
    most = limits.TURNS + _LONGEST_COVER  # A cover's fields look like labels too.
    for labels in layouts:
        turns = groupby(label.name for label in labels)
        if next(islice(turns, most, None), None):
            raise InputError(f"it is over the limit of {limits.TURNS:,} turns for one transcript. Split it.")


def _parted_at_roles(lines: Sequence[Line]) -> list[Line]:
    parted = []
    broken = broken_at_roles("\0".join(line.text for line in lines))
    limits.check_lines(broken)
    texts = broken.split("\0")
    if len(texts) != len(lines):
        return list(lines)
    for line, text in zip(lines, texts, strict=True):
        first, *more = text.split("\n")
        parted.append(line._replace(text=first))
        parted += [Line(text, gap=True) for text in more]
    _check_length(parted)
    return parted


def labelled_turns(text: str, options: ReadOptions) -> list[RawTurn]:
    """Returns the turns of an interview held in one cell or string, with the text between labels kept exactly."""
    limits.check_lines(text)
    written = text.replace("\r\n", "\n").split("\n")
    numbers = [number for number, line in enumerate(written) if line.strip()]
    lines = [_first_line(written[number]) for number in numbers]
    _check_length(lines)
    labels = _speakers_inline(lines, 0, options)
    if len(labels) == 1:
        parted = broken_at_roles(text)
        if parted != text:
            return labelled_turns(parted, options)
    if not _is_dialogue(labels):
        return _dialogue(plain_lines(text), options, Notes()).turns if len(lines) > 1 else [RawTurn("", text)]
    starts = [numbers[label.line] for label in labels] + [len(written)]
    turns = [RawTurn("", "\n".join(written[: starts[0]]))]
    for label, (start, stop) in zip(labels, pairwise(starts), strict=True):
        said = "\n".join([label.rest, *written[start + 1 : stop]])
        turns.append(RawTurn(label.name, said, start=label.start))
    return turns


def _first_line(text: str) -> Line:
    lines = plain_lines(text)
    return lines[0] if lines else Line("")


def _with_stops(labels: Sequence[Label], lines: Sequence[Line]) -> Iterator[tuple[Label, int]]:
    """Pairs each label with the line at which the next begins, or the document ends."""
    stops = [label.line for label in labels[1:]] + [len(lines)]
    return zip(labels, stops, strict=True)


def _dialogue(lines: Sequence[Line], options: ReadOptions, notes: Notes) -> RawTranscript:
    """Finds the labels that each layout would give, and makes turns from the strongest."""
    width = wrap_width(lines)
    layouts = {
        "A name and time on a line": _timed_speakers(lines, options),
        "Labelled turns": cover.without_cover(_speakers_inline(lines, width, options), lines),
        "A name as a heading": _recurring(accepted(list(bare_headings(lines)), options, False)),
        "Questions and answers": _question_labels(lines, width),
    }
    notes.layout, labels = max(layouts.items(), key=lambda entry: _weight(*entry))
    is_stray = len({label.name for label in labels}) == 1 and len(labels) < 5 and labels[0].line > _LONGEST_COVER
    is_stray = is_stray and not is_role_label(labels[0].name) and labels[0].name not in options.roles
    if is_stray or not _weight(notes.layout, labels):
        notes.layout = "Text with no speakers"
        top = cover.leading_fields(lines)
        return RawTranscript("", _unassigned(lines[top:], width), cover.fields_of(lines[:top]))

    if notes.layout == "Labelled turns":
        labels = _with_labels_alone(labels, lines, options)
    labels = _with_unlabelled_answers(labels, lines, width)
    _doubt_stray_lines(lines, labels, notes)
    lines, back = cover.without_appendix(_with_titles_marked(lines, labels, notes), labels[-1])
    front = lines[: labels[0].line]
    if cover.is_speech(front):
        raw = RawTranscript("", _unassigned(front, width))
    else:
        raw = RawTranscript("", [], cover.fields_of(front))
    if len(str(raw.fields.get("preamble", "")).split()) > 80:
        notes.warn("the text before the first speaker was kept as metadata (preamble), not as a turn.")
    if back:
        raw.fields["appendix"] = "\n".join(line.text for line in back)
        notes.warn(f"the text from {quoted(back[0].text)} to the end was kept as metadata (appendix), not as speech.")
    opening = {label.line for label in labels}
    stamps = sum(index not in opening and _without_leading_time(line) is not line for index, line in enumerate(lines))
    is_stamped = stamps * TURNS_TO_A_STAMP >= len(labels)
    above: dict[str, Any] = {}
    for label, stop in _with_stops(labels, lines):
        said, below = _split_off_headings(lines[label.line : stop], stop < len(lines))
        start = label.start
        rest = label.rest
        clock = only_time(rest or said[0].text) if said else None
        if clock is not None:  # The turn opens with its time, after the label or on the line below.
            if start is None:
                start = clock
            if not rest:
                said = said[1:]
            rest = ""
        # A time on a line of its own is a stamp, unless it could be an answer, as `6:30` could.
        said = [line for line in said if only_time(line.text) is None or len(line.text) <= 5]
        if is_stamped:
            if not rest and said and start is None:
                start = leading_time(said[0].text)[0]
            said = [_without_leading_time(line) for line in said]
        raw.dropped.append((LABELS, lines[label.line].text.removesuffix(label.rest)[:200]))
        text, end = without_stamps(running_text(rest, [lines[label.line], *said], width))
        role = Role(label.name.lower()) if label.style == "question" else None
        if raw.turns and _is_field_note(label, lines[label.line], options):
            noted = raw.turns[-1].metadata = raw.turns[-1].metadata or {}
            noted[label.name] = f"{noted.get(label.name, '')}\n{text}".strip()
            above |= below
            continue
        raw.turns.append(RawTurn(label.name, text, role, above.pop("start", start), end, above or None))
        above = below
    raw.fields |= above
    if notes.layout == "Labelled turns":
        _mention_doubts(lines, labels, width, options, notes)
    return raw


def _without_leading_time(line: Line) -> Line:
    clock, text = leading_time(line.text)
    return line._replace(text=text) if clock is not None and text else line


def _is_field_note(label: Label, line: Line, options: ReadOptions) -> bool:
    """Whether a label such as `[Field note]` marks what an observer wrote, which nobody said."""
    is_chosen = name_key(label.name) in map(name_key, options.roles)
    return line.text.startswith("[") and bool(_FIELD_NOTE.search(label.name)) and not is_chosen


def _timed_speakers(lines: Sequence[Line], options: ReadOptions) -> list[Label]:
    """Finds names with times, unless every line has a time and these are only its few short sentences."""
    labels = accepted(list(timed_headings(lines)), options, True)
    stamped = sum(leading_time(line.text)[0] is not None for line in lines)
    are_sentences = sum(label.name.endswith(".") for label in labels) * 2 > len(labels)
    return [] if stamped >= 0.8 * len(lines) and are_sentences else labels


def _speakers_inline(lines: Sequence[Line], width: int, options: ReadOptions) -> list[Label]:
    found = cover.after_fields(list(inline_labels(lines, width)), lines)
    paragraphs = 1 + sum(not continues(a, b, width) for a, b in pairwise(lines))
    # `## Part 2: Soil` is a title, unless the speakers are headings too.
    titles = {label.line for label in found if lines[label.line].heading and not is_role_label(label.name)}
    if len(titles) * 4 < len(found):
        found = [label for label in found if label.line not in titles]
    return accepted(found, options, len(found) >= 0.9 * paragraphs)


def _with_titles_marked(lines: Sequence[Line], labels: Sequence[Label], notes: Notes) -> Sequence[Line]:
    """Makes headings of the few words in bold, in capitals or numbered that stand before a turn, if that is a habit."""
    titles = []
    for label, stop in _with_stops(labels[:-1], lines[: labels[-1].line]) if len(labels) > 1 else ():
        line = lines[stop - 1]
        before = lines[stop - 2]
        is_set_apart = line.bold >= len(line.text) or (line.text.isupper() and " " in line.text)
        is_numbered = _NUMBER.match(line.text) and not LIST_ITEM.match(before.text)
        is_short = len(line.text) < 70 and line.text[0].isalnum() and line.text[-1].isalnum()
        follows_speech = stop - 1 > label.line and before.text.endswith((".", "!", "“", "”", '"', *QUESTION_MARKS))
        if (is_set_apart or is_numbered) and is_short and follows_speech and not line.heading:
            titles.append(stop - 1)
    numbers = [match[1] for index in titles if (match := _NUMBER.match(lines[index].text))]
    if len(titles) < _FEWEST_TITLES or len(set(numbers)) * 2 < len(numbers):
        return lines
    notes.warn(f"{len(titles)} lines such as {quoted(lines[titles[0]].text)} were taken as headings, not as speech.")
    return [line._replace(heading=True) if index in titles else line for index, line in enumerate(lines)]


def _with_labels_alone(labels: list[Label], lines: Sequence[Line], options: ReadOptions) -> list[Label]:
    """Adds each speaker's name or role that stands on a line of its own, without its colon."""
    known = {label.name for label in labels if len(label.name) > 2}
    refused = {name_key(name) for name in options.not_speakers}
    found = list(labels)
    for index in range(labels[0].line + 1, len(lines) - 1):
        text = lines[index].text
        is_a_role = len(text) < 30 and text.istitle() and " " in text and is_role_label(text) and ":" not in text
        if not lines[index].gap or not (text in known or is_a_role) or name_key(text) in refused:
            continue
        if not inline_label(index + 1, lines[index + 1]) and not lines[index - 1].text.endswith(":"):
            found.append(Label(index, text, ""))
    return sorted({label.line: label for label in reversed(found)}.values())


def _doubt_stray_lines(lines: Sequence[Line], labels: Sequence[Label], notes: Notes) -> None:
    """Doubts short lines that keep coming back inside the speech, as codes in a margin and running heads do."""
    opening = {label.line for label in labels}
    short = Counter[str]()
    before_turns = Counter[str]()
    for index, line in enumerate(lines[labels[0].line :], labels[0].line):
        is_a_title = (
            1 < line.text.count(" ") + 1 < 9 and line.text[-1].isalnum() and line.text.lstrip(".")[:1].isupper()
        )
        if is_a_title and index not in opening and not line.heading and len(line.text) < 70:
            short[line.text] += 1
        elif index + 1 in opening and index not in opening and line.text.islower() and line.text[-1].isalpha():
            before_turns[line.text] += 1
    short.update({text: count for text, count in before_turns.items() if count * 3 > len(labels) and " " in text})
    again = [text for text, count in short.most_common() if count > 2]
    if sum(short[text] for text in again) > 5:
        reason = "some lines keep coming back inside the speech, and may be from a margin or a page's head."
        notes.doubt(Concern.HEADINGS, f"at {quoted(again[0])}", reason)


def _with_unlabelled_answers(labels: list[Label], lines: Sequence[Line], width: int) -> list[Label]:
    """Labels the paragraph after each question as its answer, where only the questions are labelled."""
    names = {label.name for label in labels}
    if len(names) > 1 or not (named_role(labels[0].name) is Role.INTERVIEWER or names == {"Q"}):
        return labels
    found = []
    for label, stop in _with_stops(labels, lines):
        found.append(label)
        question = label.line if label.rest else label.line + 1
        for at in range(question + 1, stop):
            if not continues(lines[at - 1], lines[at], width) and not lines[at].heading:
                found.append(Label(at, "Participant", lines[at].text, "question"))
                break
    return found


def _is_dialogue(labels: Sequence[Label]) -> bool:
    return len({label.name for label in labels}) > 1 or any(is_role_label(label.name) for label in labels)


def _recurring(labels: list[Label]) -> list[Label]:
    """Drops each heading that never comes back as a section's title, unless it states a role."""
    counts = Counter(label.name for label in labels)
    return [label for label in labels if counts[label.name] > 1 or is_role_label(label.name)]


def _weight(layout: str, labels: Sequence[Label]) -> float:
    """Says how strongly the labels suggest this layout: mostly, how often a known speaker takes over."""
    counts = Counter(label.name for label in labels)
    sure = [label.name for label in labels if counts[label.name] > 1 or is_role_label(label.name)]
    changes = sum(a != b for a, b in pairwise(sure))
    if layout == "Questions and answers":
        return changes * 0.45
    if layout == "A name and time on a line":
        is_stray = len(labels) == 1 and labels[0].line > 0
        return changes * 2 + (0 if is_stray else len(labels) * 0.6)
    if layout == "A name as a heading":
        return changes * 1.0
    starts_early = len(counts) > 1 and labels[0].line < 8
    return changes * 1.1 + 0.1 * len(sure) + (0.2 if starts_early else 0)


def _question_labels(lines: Sequence[Line], width: int) -> list[Label]:
    """Labels each question, and the answer below it."""
    asked = _questions(lines, width)
    stops = [question.line for question in asked[1:]] + [len(lines)]
    labels = []
    for question, stop in zip(asked, stops, strict=False):
        end = question.end
        while end < stop - 1 and lines[end].text[:1].islower() and not lines[end].gap and width:
            end += 1
        labels.append(Label(question.line, "Interviewer", question.text, "question"))
        if end < stop:
            labels.append(Label(end, "Participant", _answer(lines[end], lines[end + 1 : stop]), "question"))
    return labels


def _questions(lines: Sequence[Line], width: int) -> list[_Question]:
    """Finds the questions that are numbered, bold or headings."""
    asked: list[_Question] = []
    expected = 1
    sentences = [line.text for line in lines if _is_set_apart(line) and line.text.endswith((".", "!", *QUESTION_MARKS))]
    mostly_ask = sum(map(ends_asking, sentences)) * 2 > len(sentences) > 2
    for index, line in enumerate(lines):
        is_called_one = _CALLED_A_QUESTION.match(line.text)
        number = _NUMBER.match(line.text) or is_called_one
        text = line.text[number.end() :] if number else line.text
        end = index + 1
        while (
            end < min(len(lines), index + 8)
            and not asks(lines[end - 1].text)
            and continues(lines[end - 1], lines[end], width)
            and (width or lines[end].text[:1].islower())
        ):
            end += 1
        has_mark = any(asks(each.text) for each in lines[index:end])
        answered = end < len(lines) and not _NUMBER.match(lines[end].text) and not lines[end].numbered
        # A numbered list inside an answer is out of step with the questions, or has no answers of its own.
        is_prompt = answered or (bool(asked) and _leads_on(lines, index, expected))
        in_step = number is not None and (has_mark or (int(number[1]) == expected and is_prompt))
        # Among headings that ask, one that is a whole sentence is the interviewer's too.
        prompts = has_mark or (mostly_ask and answered and line.text.endswith((".", "!", "…")))
        is_question = in_step or (line.numbered and (has_mark or answered)) or (_is_set_apart(line) and prompts)
        if (is_question or (is_called_one and text)) and (not asked or index >= asked[-1].end):
            asked.append(_Question(index, text, end))
            expected = int(number[1]) + 1 if number else expected + 1
    return asked


def _leads_on(lines: Sequence[Line], index: int, number: int) -> bool:
    """Whether a line ends no list, and is followed at once by the question with the next number."""
    following = lines[index + 1].text if index + 1 < len(lines) else ""
    match = _NUMBER.match(following)
    return (
        match is not None
        and int(match[1]) == number + 1
        and asks(following)
        and not _NUMBER.match(lines[index - 1].text)
    )


def _is_set_apart(line: Line) -> bool:
    return line.heading or line.bold >= len(line.text)


def _answer(first: Line, more: Sequence[Line]) -> str:
    """Returns an answer's first line, without the bullet or `A:` that only marks it as the answer."""
    label = inline_label(0, first)
    if label and (stem(label.name) == "a" or is_role_label(label.name)):
        return label.rest
    bullet = LIST_ITEM.match(first.text)
    is_list = any(LIST_ITEM.match(line.text) for line in more)
    if bullet and not is_list and not first.text[0].isdigit():
        return first.text[bullet.end() :]
    return first.text


def _split_off_headings(lines: Sequence[Line], more_follows: bool) -> tuple[Sequence[Line], dict[str, Any]]:
    """Parts a turn's lines after the first from a title, a date or a time, which belongs to what comes next."""
    found: dict[str, Any] = {}
    stop = len(lines)
    while stop > max(1, len(lines) - 6):
        line = lines[stop - 1]
        clock = only_time(line.text) if more_follows and stop > 2 else None
        if more_follows and line.heading:
            found["heading"] = f"{line.text}\n{found.get('heading', '')}".strip()
        elif _DATE_LINE.fullmatch(line.text) and "date" not in found:
            found["date"] = line.text[5:].strip()
        elif clock is not None and "start" not in found:
            found["start"] = clock
        else:
            break
        stop -= 1
    return lines[1:stop], found


def _unassigned(lines: Sequence[Line], width: int) -> list[RawTurn]:
    """Makes a turn with no speaker of each paragraph."""
    starts = [
        i
        for i, line in enumerate(lines)
        if not i or leading_time(line.text)[0] is not None or not continues(lines[i - 1], line, width)
    ]
    are_stamps = sum(only_time(line.text) is not None for line in lines) * 4 > len(starts) > 4
    turns = []
    above = None  # a time on a line of its own
    for start, stop in pairwise([*starts, len(lines)]):
        clock, text = leading_time(lines[start].text)
        if are_stamps and (alone := only_time(lines[start].text)) is not None:
            above, text = alone, ""
        if said := running_text(text, lines[start:stop], width):
            turns.append(RawTurn("", said, start=above if clock is None else clock))
            above = None
    return turns


def _mention_doubts(
    lines: Sequence[Line], labels: Sequence[Label], width: int, options: ReadOptions, notes: Notes
) -> None:
    """Warns of labels that were read as speech, though they could be speakers."""
    taken = {label.line for label in labels}
    settled = {name_key(name) for name in (*options.not_speakers, *options.split_at)}
    doubts = [
        label
        for label in inline_labels(lines, width, taken)
        if label.line > labels[0].line
        and not lines[label.line].heading
        and label.style == labels[0].style
        and label.starts_paragraph
        and label.rest[:1].isupper()
        and could_be_speaker(label.name)
        and name_key(label.name) not in settled
    ]
    notes.doubtful = tuple(dict.fromkeys(label.name for label in doubts))[:10]
    if doubts:
        reason = f"read as speech, not as a speaker: {listed(map(quoted, notes.doubtful), limit=5)}."
        notes.warn(reason)
        split = label_rival("A new turn starts there", "--split-at", "split_at", notes.doubtful)
        notes.doubt(Concern.LABELS_IN_SPEECH, f"at {quoted(lines[doubts[0].line].text)}", reason, split)

"""Signs that a file was misread, looked for in the result of any reader."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from difflib import SequenceMatcher
from itertools import combinations, pairwise

from earwitness.domain.doubt import Rival
from earwitness.domain.transcripts.read_options import (
    Column,
    Concern,
    Drop,
    Notes,
    ReadOptions,
    interviewer_rival,
    label_rival,
    same_rival,
)
from earwitness.domain.transcripts.transcript import Role
from earwitness.domain.words import QUESTION_MARKS, count_words, listed, name_key, plural, quoted
from earwitness.formats.transcripts.lines import ends_asking
from earwitness.formats.transcripts.raw import RawTranscript, RawTurn
from earwitness.formats.transcripts.speakers import could_be_speaker, looks_like_name
from earwitness.formats.transcripts.tidying import STAMP, TURNS_TO_A_STAMP, headings, is_repeat, running_numbers
from earwitness.formats.transcripts.who_interviews import Evidence, is_role_label, named_role, short_forms

_ODD_LABEL = re.compile(
    r"[<>{}=%|\\*]|^[#@]\W|://|\d:\d\d|^[\da-f-]{16,}$|^\W+$|^(?:nan|null|none|n/a|true|false)$", re.IGNORECASE
)
# A label at the start of a line or a sentence.
_INNER_LABEL = re.compile(
    r"(?:^|(?<=[.?!…\])/] )|(?<=//))[*\[>-]{0,3} ?([^\W\d_][\w.'’-]{0,24}(?: [\w.'’-]{1,24}){0,2})[*\]]{0,3}"
    r"(?: ?[(\[][\d:.]{4,12}[)\]])?(?::\*{0,2}(?=\s)|：)",
    re.MULTILINE,
)
_MARKUP = re.compile(
    r"</[a-zA-Z][\w:]{0,20}>|<br ?/?>|\{[:\\]|\"\w{1,30}\": ?[\"\[{\d]|'\w{1,30}': ['\[{]|\d --> \d"
    r"|\\(?:n\\n|u[\da-f]{4})|Ã[\x80-\xbf]|â€|\ufffd"
)
_MARKUP_SIGNS = "<>{:\\Ãâ\ufffd"  # Each match holds one, and they are far quicker to look for.
_SETS_APART = re.compile(r"[:：\t|]|^[\[(<*•–—-]|^.{1,25} [-–—] ", re.MULTILINE)
_QUESTION = re.compile(r"\n\d{1,2}[.)] [^\n]{10,400}\?[^\n]{0,200}$")
_OPENING = re.compile(r"[A-Z][\w'’-]+ [A-Z\d][\w'’-]*|[A-Z_]{3,}\d*\b")
_SEVERAL = re.compile(r" and |[&+/]")
_MOST_LABELS = 40  # that are compared with each other


def check_transcript(raw: RawTranscript, pieces: Sequence[RawTurn], options: ReadOptions, notes: Notes) -> None:
    """Adds a doubt for each sign in one transcript. `pieces` are its turns before any were joined."""
    check = _Check(raw, options, notes)
    check.odd_labels()
    check.labels_alike()
    check.renamed_interviewer()
    check.labels_in_speech()
    check.stamps_and_numbers()
    check.markup()
    if raw.joiner is not None:  # What a file calls turns are taken as turns.
        check.single_words()
        check.repeats(pieces)
        check.unnamed_turns()
        check.lopsided()
        check.titles()
        check.one_after_another()


def check_shape(raw: RawTranscript, notes: Notes) -> None:
    """Doubts a transcript with one speaker, or one that seems to start again."""
    first, *later = raw.turns
    if raw.joiner is None:
        return
    if first.speaker and all(turn.speaker == first.speaker for turn in later):
        reason = f"only one speaker was found in {quoted(raw.id)}."
        notes.warn(reason)
        if first.end is None or is_role_label(first.speaker):  # A meeting's captions name everyone who spoke.
            notes.doubt(Concern.ONE_SPEAKER, "", reason)
    elif first.text.count(" ") >= 4 and (again := [i for i, turn in enumerate(later, 1) if turn.text == first.text]):
        reason = f"the opening of {quoted(raw.id)} comes back later, so it may be several interviews."
        notes.warn(reason)
        if again[0] * 100 > len(later) and any(
            turn.text != later[0].text for turn in raw.turns[again[0] + 1 : again[0] + 2]
        ):
            notes.doubt(Concern.SEVERAL_INTERVIEWS, f"turn {again[0] + 1}", reason)


def check_interviewer(ahead: Evidence, speakers: Collection[str], notes: Notes) -> None:
    """Doubts which of two people interviews, if that was guessed with no question to go by."""
    if notes.guessed and len(ahead.of) == 2 and not any(habits.questions for habits in ahead.of.values()):
        others = sorted(set(speakers) - notes.guessed - {""})[:2]
        reason = f"nobody asks a question, so it is only a guess that {_some(sorted(notes.guessed))} interviews."
        notes.doubt(Concern.INTERVIEWER, "", reason, *map(interviewer_rival, others))


def check_file(transcripts: int, turns: int, options: ReadOptions, notes: Notes) -> None:
    """Doubts a file that fell apart into transcripts of one turn."""
    if transcripts >= 3 and turns < transcripts * 1.2 and Column.ID not in options.columns:
        rivals = [Rival("One interview", "--column =id", {"columns": {Column.ID: ""}})] if notes.header else []
        reason = f"it was read as {transcripts:,} transcripts, nearly all of one turn."
        notes.doubt(Concern.ONE_TURN_EACH, "", reason, *rivals)


class _Check:
    """The checks on one transcript."""

    def __init__(self, raw: RawTranscript, options: ReadOptions, notes: Notes) -> None:
        self._raw = raw
        self._turns = raw.turns
        self._options = options
        self._notes = notes
        self._speakers = Counter(turn.speaker for turn in raw.turns if turn.speaker)
        self._settled = {name_key(name) for name in (*options.roles, *options.not_speakers, *options.same.values())}

    def _doubt(self, concern: Concern, index: int, reason: str, *rivals: Rival) -> None:
        self._notes.doubt(concern, f"turn {index + 1} of {quoted(self._raw.id)}", reason, *rivals)

    def _first_turn_of(self, label: str) -> int:
        return [turn.speaker for turn in self._turns].index(label)

    def odd_labels(self) -> None:
        """Doubts speakers that look like markup, sentences or ids."""
        labels = [label for label in self._speakers if name_key(label) not in self._settled]
        once = [label for label in labels if self._speakers[label] == 1]
        are_names = len(once) < 20 and all(looks_like_name(label) and not label[-1].isdigit() for label in once)
        if len(once) >= 6 and len(once) * 2 > len(self._turns) and not are_names:
            reason = f"most speakers speak only once, so they may be ids or headings: {_some(once)}."
            self._doubt(Concern.ODD_LABELS, self._first_turn_of(once[0]), reason)
        elif odd := [label for label in labels if self._is_odd(label)]:
            rivals = []
            if not self._notes.header and self._notes.layout != "JSON":
                rivals.append(label_rival("Part of the speech", "--not-speaker", "not_speakers", odd[:5]))
            reason = f"read as a speaker, though it looks like no name: {_some(odd)}."
            self._doubt(Concern.ODD_LABELS, self._first_turn_of(odd[0]), reason, *rivals)

    def _is_odd(self, label: str) -> bool:
        is_stray = self._speakers[label] == 1 and min(self._speakers["Q"], self._speakers["A"]) > 1
        if self._speakers[label] == 1 and self._raw.joiner and not self._notes.header:
            is_stray = is_stray or self._heads_a_section(label)
        elif self._raw.joiner and not self._notes.header and len(label) > 2:
            said = {turn.text for turn in self._turns if turn.speaker == label}
            is_stray = is_stray or (self._speakers[label] > 2 and len(said) == 1 and " " in said.pop())  # a notice
        return (
            bool(_ODD_LABEL.search(label))
            or label.partition("(")[0].count(" ") > 6
            or (is_stray and not is_role_label(label))
        )

    def _heads_a_section(self, label: str) -> bool:
        """Whether a label's one turn is a few words with no stop, in a text whose other turns nearly all end in one."""
        text = self._turns[self._first_turn_of(label)].text
        is_a_title = text[-1].isalnum() and 1 < count_words(text) < 9 and not text[0].islower()
        return is_a_title and sum(turn.text[-1].isalnum() for turn in self._turns) * 8 < len(self._turns)

    def renamed_interviewer(self) -> None:
        """Doubts an `Interviewer` who only opens, where someone else then asks all the questions."""
        first = self._turns[0].speaker
        if len(self._turns) < 8 or self._speakers[first] != 1 or named_role(first) is not Role.INTERVIEWER:
            return
        asking = Counter(turn.speaker for turn in self._turns[1:] if turn.speaker and ends_asking(turn.text))
        for label, questions in asking.most_common(1):
            if questions > 2 and not named_role(label) and name_key(label) not in self._settled:
                reason = f"{quoted(first)} speaks once, and then {quoted(label)} asks. They were read as two people."
                self._doubt(Concern.NAMES_ALIKE, 0, reason, same_rival(label, first))

    def labels_alike(self) -> None:
        """Doubts two speakers whose names could be one person's."""
        labels = [label for label, _ in self._speakers.most_common(_MOST_LABELS)]
        for common, rare in combinations(labels, 2):
            if _are_alike(common, rare, self._speakers[rare]):
                reason = f"{quoted(rare)} and {quoted(common)} were read as two people."
                self._doubt(Concern.NAMES_ALIKE, self._first_turn_of(rare), reason, same_rival(rare, common))
                return

    def labels_in_speech(self) -> None:
        """Doubts a speaker's label inside a turn, and any other label that keeps turning up there."""
        known = {name_key(label) for label in self._speakers}
        refused = {name_key(label) for label in self._options.not_speakers}
        places: dict[str, list[int]] = {}
        alone = []
        for index, turn in enumerate(self._turns):
            if ":" in turn.text or "：" in turn.text:
                for label in _INNER_LABEL.findall(turn.text):
                    places.setdefault(label, []).append(index)
            if "\n" in turn.text:
                alone += [(index, line) for line in turn.text.split("\n") if line in self._speakers]
        for index, label in self._own_labels_in_speech():
            if index not in places.setdefault(label, []):
                places[label].append(index)
        found = []
        for label, where in places.items():
            is_speaker = name_key(label) in known or (len(where) > 1 and is_role_label(label) and label[0].isupper())
            if name_key(label) not in refused and (is_speaker or (len(where) > 2 and could_be_speaker(label))):
                found.append(label)
        if found:
            count = sum(len(places[label]) for label in found)
            reason = f"a label stands inside the speech {plural(count, 'time')}: {_some(found)}."
            split = label_rival("A new turn starts there", "--split-at", "split_at", found)
            self._doubt(Concern.LABELS_IN_SPEECH, places[found[0]][0], reason, split)
        elif len(alone) > 1:
            index, label = alone[0]
            self._doubt(Concern.LABELS_IN_SPEECH, index, f"{quoted(label)} stands on a line inside the speech.")

    def _own_labels_in_speech(self) -> list[tuple[int, str]]:
        """Finds the speakers' labels wherever they stand before a colon and a new sentence, if that is often."""
        names = "|".join(re.escape(label) for label, _ in self._speakers.most_common(_MOST_LABELS))
        pattern = re.compile(rf"(?<!\w)({names}): ?[A-Z]")
        found = []
        for index, turn in enumerate(self._turns):
            if names and ":" in turn.text:
                found += [(index, label) for label in pattern.findall(turn.text)]
        return found if len(found) > 2 else []

    def stamps_and_numbers(self) -> None:
        """Doubts time stamps, or numbers that count up, left in the text."""
        stamped = []
        for index, turn in enumerate(self._turns):
            if ":" in turn.text:
                stamped += [(index, stamp) for stamp in STAMP.findall(turn.text)]
        if len(stamped) >= max(3, len(self._turns) / TURNS_TO_A_STAMP):
            reason = f"{len(stamped):,} time stamps run through the speech, such as {quoted(stamped[0][1])}."
            self._doubt(Concern.TIMES, stamped[0][0], reason, Drop.TIMES.rival("Take the times out"))
        if numbers := running_numbers(self._turns):
            reason = f"{len(numbers):,} numbers count up through the speech, as line numbers would."
            self._doubt(Concern.NUMBERS, numbers[0][0], reason, Drop.NUMBERS.rival("Take the numbers out"))

    def titles(self) -> None:
        """Doubts lines in the speech that read as the titles of sections."""
        asked = [index for index, turn in enumerate(self._turns) if "?" in turn.text and _QUESTION.search(turn.text)]
        if len(asked) > 2:
            self._doubt(Concern.HEADINGS, asked[0], f"{len(asked):,} turns end in a numbered question with no label.")
        found = headings(self._turns)
        if len(found) > 1 and self._turns[-1].start is None:  # Captions break off anywhere.
            index, (start, stop) = found[0]
            first = quoted(self._turns[index].text[start:stop].strip())
            reason = f"{len(found):,} lines in the speech read like headings, such as {first}."
            self._doubt(Concern.HEADINGS, index, reason, Drop.HEADINGS.rival("Take them out"))

    def markup(self) -> None:
        """Doubts speech that is full of tags, code or garbled characters."""
        marked = []
        for index, turn in enumerate(self._turns):
            if any(mark in turn.text for mark in _MARKUP_SIGNS) and (found := _MARKUP.search(turn.text)):
                marked.append((index, found[0]))
        if marked and len(marked) * 5 >= len(self._turns):
            reason = f"the speech holds markup or garbled characters, such as {quoted(marked[0][1])}."
            self._doubt(Concern.MARKUP, marked[0][0], reason)

    def single_words(self) -> None:
        """Doubts a transcript whose turns are nearly all one word."""
        single = [index for index, turn in enumerate(self._turns) if count_words(turn.text[:200]) < 2]
        if len(single) >= 6 and len(single) >= 0.75 * len(self._turns):
            reason = f"{len(single):,} of its {len(self._turns):,} turns are one word, so they may not be speech."
            self._doubt(Concern.SINGLE_WORDS, single[0], reason)
        figures = Counter(
            turn.speaker for turn in self._turns if turn.text[:20].split()[0].isdigit() and turn.speaker.islower()
        )
        for label, count in figures.items():
            if count >= max(6, 0.9 * self._speakers[label]) and not is_role_label(label):
                reason = f"all that {quoted(label)} says begins with a number, so it may be a field and no speaker."
                self._doubt(Concern.SINGLE_WORDS, self._first_turn_of(label), reason)

    def one_after_another(self) -> None:
        """Doubts three or more people who each talk at length, and never meet."""
        first: dict[str, int] = {}
        last = {}
        for index, turn in enumerate(self._turns):
            if self._speakers[turn.speaker] > 4:
                first.setdefault(turn.speaker, index)
                last[turn.speaker] = index
        brief = [label for label in first if (last[label] - first[label]) * 2 < len(self._turns)]
        if len(brief) >= max(3, len(first) - 2) and all(last[a] < first[b] for a, b in pairwise(brief)):
            reason = f"{_some(brief)} speak one after another and never together, so it may be several interviews."
            self._doubt(Concern.SEVERAL_INTERVIEWS, first[brief[1]], reason)

    def repeats(self, pieces: Sequence[RawTurn]) -> None:
        """Doubts rows or cues that often say again what the one before said."""
        again = [piece.text.strip() for before, piece in pairwise(pieces) if is_repeat(before, piece)]
        if len(again) >= 2 and len(again) * 10 >= len(pieces) and Drop.REPEATS not in self._options.drop:
            index = next((i for i, turn in enumerate(self._turns) if again[0] in turn.text), 0)
            reason = f"{len(again):,} rows repeat the one before, such as {quoted(again[0])}."
            self._doubt(Concern.REPEATS, index, reason, Drop.REPEATS.rival("Keep each once"))

    def unnamed_turns(self) -> None:
        """Doubts turns with no speaker, unless the file is a recogniser's and names none at all."""
        unnamed = [index for index, turn in enumerate(self._turns) if not turn.speaker]
        if unnamed and not self._speakers:
            if all(turn.start is None for turn in self._turns) and not _is_prose(self._turns):
                self._doubt(Concern.NO_SPEAKERS, 0, "no speakers were found, so its layout may be unknown.")
            elif name := _usual_opening(self._turns):
                self._doubt(Concern.NO_SPEAKERS, 0, f"no speakers were found, but many cues open with {quoted(name)}.")
        elif unnamed and (later := [index for count, index in enumerate(unnamed) if index > count]):
            carry_on = Rival("The last speaker goes on", "--fill-speakers", {"fill_speakers": True})
            reason = f"no speaker is named for {plural(len(later), 'turn')}, left unassigned."
            self._doubt(Concern.UNNAMED_TURNS, later[0], reason, carry_on)
        elif len(unnamed) > 3:
            self._doubt(Concern.UNNAMED_TURNS, 0, f"no speaker is named for the first {len(unnamed):,} turns.")

    def lopsided(self) -> None:
        """Doubts a cover or a single turn that holds much of the dialogue, as it does when labels were missed."""
        sizes = [len(turn.text) for turn in self._turns]
        preamble = str(self._raw.fields.get("preamble", ""))
        if len(preamble) > 400 and (len(preamble) * 3 > sum(sizes) or sum(map(preamble.count, QUESTION_MARKS)) > 2):
            reason = f"{count_words(preamble):,} words before the first speaker were kept as metadata, not as speech."
            self._doubt(Concern.LONG_COVER, 0, reason)
        _, _, tail = self._turns[-1].text.partition("\n")
        breaks = [turn.text.count("\n") for turn in self._turns[:-1]] if tail else []
        in_paragraphs = sum(map(bool, breaks))
        is_a_document = self._turns[-1].start is None and not self._notes.header and self._notes.layout != "JSON"
        is_unusual = in_paragraphs * 12 < len(self._turns) - 6 or len(tail) > max(1500, *sizes[:-1], 0) * 2
        is_unusual = is_unusual or tail.count("\n") > 4 + max(breaks, default=0)
        if (
            is_a_document
            and len(self._speakers) > 1
            and is_unusual
            and count_words(tail) > (40 if tail.count("\n") > 3 else 200)
        ):
            reason = f"the last turn runs on for {count_words(tail):,} more words, which may be notes and not speech."
            self._doubt(Concern.LONG_TURN, len(sizes) - 1, reason)
        index = sizes.index(max(sizes))
        text = self._turns[index].text
        if len(self._speakers) > 1 and len(text) * 2 > sum(sizes) and text.count("?\n") > 3:
            reason = "one turn holds most of the text and many questions, so speakers may have been missed."
            self._doubt(Concern.LONG_TURN, index, reason)


def _is_prose(turns: Sequence[RawTurn]) -> bool:
    """Whether the turns are a long run of plain sentences, with nothing in them that could be a speaker's label."""
    text = "\n".join(turn.text.removeprefix(">> ") for turn in turns)
    lines = [line for line in text.split("\n") if line]
    words = count_words(text)
    marks = len(_SETS_APART.findall(text))
    short = Counter(line for line in lines if len(line) < 40 and not line.endswith((".", "!", *QUESTION_MARKS)))
    openings = Counter(line.split(" ", 1)[0] for line in lines if line.count(" ") > 2)
    usual = [word for word, count in openings.items() if count > max(3, len(lines) / 5) and could_be_speaker(word)]
    is_unmarked = marks <= min(words / 300, max(len(lines) / 10, 2)) and max(short.values(), default=0) < 3
    return words > 200 and is_unmarked and not usual and not _usual_opening(turns)


def _usual_opening(turns: Sequence[RawTurn]) -> str:
    """Returns the commonest name, if a third of the turns open with a name or a label that others open with too."""
    openings = Counter(found[0] for turn in turns if (found := _OPENING.match(turn.text)))
    usual = {words: count for words, count in openings.most_common() if count > 1 and looks_like_name(words)}
    return next(iter(usual)) if sum(usual.values()) * 3 > max(len(turns), 9) else ""


def _some(labels: Sequence[str]) -> str:
    return listed(map(quoted, labels), limit=4)


def _are_alike(common: str, rare: str, rare_turns: int) -> bool:
    """Whether two labels differ only by case, punctuation, an aside, a shortening or a slip of the keys."""
    first, second = (re.sub(r"[\W_]+", "", label.casefold()) for label in (common, rare))
    if first and first == second:
        return True
    if _SEVERAL.search(common) or _SEVERAL.search(rare):
        return False
    if re.findall(r"\d+", first) != re.findall(r"\d+", second):
        return False
    for short, full in ((common, rare), (rare, common)):
        if full.startswith((f"{short} (", f"{short} [")):
            return True
        if not is_role_label(full) and len(short) > 1 and name_key(short) in short_forms(full):
            return True
    if rare_turns > 2 or not 5 < len(second) < 60 or (is_role_label(common) and is_role_label(rare)):
        return False
    return any(
        name[-1:] == second[-1:] and SequenceMatcher(None, name[:60], second).ratio() >= 0.85
        for name in (first, *short_forms(common))
    )

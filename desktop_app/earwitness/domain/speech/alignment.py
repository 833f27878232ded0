"""A transcript laid beside what was heard, word by word."""

from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from functools import cached_property
from itertools import accumulate, groupby
from typing import NamedTuple

from earwitness.domain.speech import matching
from earwitness.domain.speech.hearing import Hearing, Span
from earwitness.domain.speech.matching import Difference
from earwitness.domain.speech.tokens import Sort, Token, tokens_of
from earwitness.domain.transcripts.transcript import Role, Turn
from earwitness.domain.verify.edits import Speaker

Withheld = Callable[[str], tuple[tuple[int, int], ...]]  # gives the places of the pseudonyms in a text

_FIRM = 3  # matched words running, which do not come about by chance
_LEAST_FIRM = 0.2  # the share of the shorter side that is in such runs, if the two belong together
_FEWEST_TO_TELL = 8  # words of a transcript
_FEWEST_ANSWERED = 30  # words


class WrittenToken(NamedTuple):
    turn: int  # from 0
    token: Token


class HeardToken(NamedTuple):
    words: range  # of the hearing
    token: Token


class Spoken(NamedTuple):
    """A word of the transcript, and when it is said."""

    turn: int
    start: int  # characters of the turn
    stop: int
    time: Span


class HeardRow:
    """A hearing's words as tokens. It is made once, and serves for every edit of the transcript."""

    def __init__(self, hearing: Hearing) -> None:
        self.hearing = hearing
        self.is_english = hearing.language == "en"
        ends = list(accumulate(len(word.text) for word in hearing.words))
        self.tokens = []
        for token in tokens_of.__wrapped__("".join(word.text for word in hearing.words), self.is_english):
            if token.sort is not Sort.FILLER:
                words = range(bisect_right(ends, token.start), bisect_left(ends, token.stop) + 1)
                self.tokens.append(HeardToken(words, token))


class Alignment:
    """`written` and `heard` leave out fillers. `pairs` are the positions in them of the words that match."""

    def __init__(self, turns: Sequence[Turn], row: HeardRow, withheld: Withheld = lambda _: ()) -> None:
        self.turns = turns
        self.hearing = row.hearing
        self.heard = row.tokens
        self._with_fillers = []
        for index, turn in enumerate(turns):
            tokens = tokens_of(turn.text, row.is_english, withheld(turn.text))
            self._with_fillers += [WrittenToken(index, token) for token in tokens]
        self.written = [each for each in self._with_fillers if each.token.sort is not Sort.FILLER]
        # A mark has no form, and must match nothing.
        ours = [each.token.form or "[" for each in self.written]
        self.pairs = matching.matches(ours, [each.token.form for each in self.heard])

    @cached_property
    def differences(self) -> list[Difference]:
        return matching.differences(self.pairs, range(len(self.written)), range(len(self.heard)))

    @cached_property
    def belongs(self) -> bool:
        """Whether the recording is this transcript's, or holds a part of it.

        The answers must be heard too, since another participant may have been asked the same questions.
        """
        if len(self.written) < _FEWEST_TO_TELL:
            return len(self.pairs) * 2 >= len(self.written) > 0
        firm: list[int] = []
        for _, run in groupby(enumerate(self.pairs), lambda each: (each[1][0] - each[0], each[1][1] - each[0])):
            positions = [written for _, (written, _) in run]
            if len(positions) >= _FIRM:
                firm += positions
        if len(firm) <= _LEAST_FIRM * min(len(self.written), len(self.heard)):
            return False
        roles = [self.turns[each.turn].role for each in self.written]
        covered = Counter(roles[firm[0] : firm[-1] + 1])
        matched = Counter(roles[position] for position in firm)
        answers = covered[Role.PARTICIPANT]
        is_another_person = answers >= _FEWEST_ANSWERED and matched[Role.PARTICIPANT] < _LEAST_FIRM / 2 * answers
        return not is_another_person

    def words_of(self, heard: range) -> range:
        """Returns the words of the hearing that these heard tokens are in."""
        return range(self.heard[heard[0]].words.start, self.heard[heard[-1]].words.stop) if heard else range(0)

    def time_of(self, heard: range) -> Span:
        """Returns when these heard tokens are said. With none, it is the time between their neighbours."""
        words = self.hearing.words
        if heard:
            return Span(words[self.heard[heard[0]].words[0]].start, words[self.heard[heard[-1]].words[-1]].end)
        start = words[self.heard[heard.start - 1].words[-1]].end if heard.start else 0.0
        end = words[self.heard[heard.start].words[0]].start if heard.start < len(self.heard) else self.hearing.seconds
        return Span(min(start, end), end)

    @cached_property
    def spoken(self) -> list[Spoken]:
        """Every word of the transcript with its time. Those that were not heard share the time between the others."""
        if not self.belongs:
            return []
        times = {a: self.time_of(range(b, b + 1)) for a, b in self.pairs}
        for written, heard in self.differences:
            start, end = self.time_of(heard)
            if written and written.start == 0:  # What comes before the transcript begins is not its first words.
                start = max(start, end - len(written))
            step = min((end - start) / max(len(written), 1), 1.0)
            for count, position in enumerate(written):
                times[position] = Span(start + count * step, start + (count + 1) * step)
        found: list[Spoken] = []
        position = 0
        for turn, token in self._with_fillers:
            if token.sort is Sort.FILLER:
                after = times[position].start if position in times else found[-1].time.end if found else 0.0
                time = Span(max(after - 0.3, found[-1].time.end if found else 0.0), after)
            else:
                time = times[position]
                position += 1
            if found and (found[-1].turn, found[-1].start) == (turn, token.start):  # the "not" of "don't"
                found[-1] = found[-1]._replace(time=Span(found[-1].time.start, time.end))
            else:
                found.append(Spoken(turn, token.start, token.stop, time))
        return found

    def word_at(self, turn: int, offset: int) -> Spoken | None:
        """Returns the word that holds this character of a turn, or else the next word."""
        index = bisect_right(self.spoken, (turn, offset), key=lambda word: (word.turn, word.stop))
        return self.spoken[index] if index < len(self.spoken) else None

    def pause_at(self, turn: int, offset: int) -> Span | None:
        """Returns the time between the two words on either side of this character of a turn."""
        index = bisect_right(self.spoken, (turn, offset), key=lambda word: (word.turn, word.stop))
        if not 0 < index < len(self.spoken):
            return None
        return Span(round(self.spoken[index - 1].time.end, 2), round(self.spoken[index].time.start, 2))

    def word_said_at(self, seconds: float) -> Spoken | None:
        """Returns the word that is being said, or was a moment ago."""
        index = bisect_right(self.spoken, seconds, key=lambda word: word.time.start) - 1
        return self.spoken[index] if index >= 0 and seconds < self.spoken[index].time.end + 0.5 else None

    def speaker_of(self, position: int) -> Speaker | None:
        """Returns whom the transcript gives a written token to, if anyone."""
        turn = self.turns[self.written[position].turn]
        return (turn.speaker, turn.role) if turn.speaker or turn.role is not Role.OTHER else None

    def labels(self) -> list[int | None]:
        """Returns, for each word of the hearing, a number for the speaker whom the transcript gives it to."""
        numbers: dict[Speaker, int] = {}
        found: list[int | None] = [None] * len(self.hearing.words)
        for a, b in self.pairs if self.belongs else ():
            if speaker := self.speaker_of(a):
                for word in self.heard[b].words:
                    found[word] = numbers.setdefault(speaker, len(numbers))
        return found

    @cached_property
    def speakers_by_voice(self) -> dict[int, Speaker]:
        """The speaker whom the transcript gives most of each voice's words."""
        counts: dict[int, Counter[Speaker]] = defaultdict(Counter)
        for a, b in self.pairs:
            word = self.hearing.words[self.heard[b].words[0]]
            if word.is_voice_sure and (speaker := self.speaker_of(a)):
                counts[word.voice][speaker] += 1
        return {voice: own.most_common(1)[0][0] for voice, own in counts.items()}

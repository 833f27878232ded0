"""A transcript's findings against what was heard, each with its time and the correction that it suggests."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby

from earwitness.checks.listening.faults import Fault, Faults
from earwitness.checks.listening.withholding import Secrets, Withholding
from earwitness.domain.ids import content_hash
from earwitness.domain.speech.alignment import Alignment
from earwitness.domain.speech.hearing import Span
from earwitness.domain.speech.matching import Difference
from earwitness.domain.speech.suggestion import Said, Spot, Suggestion, whole_words
from earwitness.domain.speech.tokens import Sort
from earwitness.domain.verify.edits import REDACTED, Speaker
from earwitness.domain.verify.finding import MOST_OF_A_CHECK, Finding, Kind

_STRETCH = 4  # words running that must be in another's voice
_MOST_BEHIND_A_MARK = 12  # words, unless the mark says that something was removed
_MOST_UNRECORDED = 25  # words at either end of a transcript, beyond which the recording may just be incomplete
_UNCOMPARED = (
    "More was said here than a name or a note in brackets stands for. It is not shown, in case it was redacted."
)
_UNRECORDED = "The recording does not reach these words. It may hold only a part of the interview."
_REDACTIONS = re.compile(rf"(?: ?{re.escape(REDACTED)}){{2,}}")
_NOT_THIS_ONE = (
    "Little of the transcript was heard in its recording. Is it another interview's, or in another language?"
)


def findings(alignment: Alignment, secrets: Secrets, of_words: bool = True) -> list[Finding]:
    """Returns the findings: misheard words first, and then the others in order. Some may be for the voices alone."""
    if not alignment.belongs:
        whole = Span(0, alignment.hearing.seconds)
        return [_marked(Finding(Kind.WRONG_RECORDING, (), _NOT_THIS_ONE, time=whole), str(whole.end))]
    maker = _Maker(alignment, Withholding(alignment, secrets))
    found = [*(maker.of_words() if of_words else ()), *maker.of_voices()]
    found.sort(key=lambda finding: (finding.kind is not Kind.MISHEARD, finding.time))
    return found[:MOST_OF_A_CHECK]


def _marked(finding: Finding, about: str) -> Finding:
    """Marks a finding by its time, so that a dismissal outlives any edit elsewhere, even of the same turn."""
    assert finding.time
    return replace(finding, mark=content_hash(f"{finding.kind} {finding.time.start:.1f} {about}")[:16])


class _Maker:
    def __init__(self, alignment: Alignment, withholding: Withholding) -> None:
        self._alignment = alignment
        self._withholding = withholding
        self._written = alignment.written
        self._heard = alignment.heard

    def of_words(self) -> Iterator[Finding]:
        """Yields the findings on what was said."""
        at_marks = {difference for chain in self._withholding.at_marks for difference in chain}
        differences = [each for each in self._alignment.differences if each not in at_marks]
        for fault in Faults(self._alignment).among(differences):
            heard = fault.difference.heard
            spans_a_mark = any(heard.start < each.heard.stop and each.heard.start < heard.stop for each in at_marks)
            if not spans_a_mark and (finding := self._of_a_fault(fault)):
                yield finding
        for chain in self._withholding.at_marks:
            is_removal = any(self._written[at].token.sort is Sort.REMOVED for each in chain for at in each.written)
            surplus = sum(len(each.heard) - len(each.written) for each in chain)
            if surplus > _MOST_BEHIND_A_MARK and not is_removal:
                heard = range(chain[0].heard.start, chain[-1].heard.stop)
                yield replace(self._finding(Kind.OMITTED, _UNCOMPARED, chain[0].written, heard), suggestion=None)

    def _of_a_fault(self, fault: Fault) -> Finding | None:
        """Returns a fault's finding. A name that is heard in place of other words may have been replaced on purpose."""
        written, heard = self._widened(fault.difference)
        finding = self._finding(fault.kind, fault.reason, written, heard)
        assert finding.suggestion
        is_at_an_end = written.start == 0 or written.stop == len(self._written)
        if fault.kind is Kind.INVENTED and is_at_an_end and len(written) > _MOST_UNRECORDED:
            return replace(finding, reason=_UNRECORDED, suggestion=None)
        if not written:
            return finding
        words = self._alignment.hearing.words
        names = self._withholding.strangers_among(heard, numbers_too=False) | self._concealed(written, heard)
        names |= {at for at in self._alignment.words_of(heard) if REDACTED in words[at].text}
        if names and fault.kind is Kind.MISHEARD:
            return None
        if names and fault.kind is Kind.OMITTED and len(heard) - len(names) - len(written) < _STRETCH - 1:
            return None
        speakers = {said.speaker for said in finding.suggestion.said} - {None, self._alignment.speaker_of(written[0])}
        is_across_turns = bool(heard) and (len(finding.turns) > 1 or bool(speakers))
        may_be_a_pseudonym = bool(names) and (fault.kind is Kind.INVENTED or not self._withholding.is_wary)
        if is_across_turns or may_be_a_pseudonym:
            return replace(finding, suggestion=finding.suggestion._replace(is_ready=False))
        return finding

    def _widened(self, difference: Difference) -> Difference:
        """Widens a difference to whole words: the "not" that differs may be the end of "don't"."""
        written, heard = difference

        def is_inside_a_word(at_written: int, at_heard: int) -> bool:
            if not (0 < at_written <= len(self._written) and 0 < at_heard <= len(self._heard)):
                return False
            ours = {(each.turn, each.token.start) for each in self._written[at_written - 1 : at_written + 1]}
            theirs = [each.words for each in self._heard[at_heard - 1 : at_heard + 1]]
            is_in_ours = at_written < len(self._written) and len(ours) == 1
            return is_in_ours or (len(theirs) == 2 and theirs[0].stop > theirs[1].start)

        if is_inside_a_word(written.start, heard.start):
            written, heard = range(written.start - 1, written.stop), range(heard.start - 1, heard.stop)
        has_more = written.stop < len(self._written) and heard.stop < len(self._heard)
        if has_more and is_inside_a_word(written.stop, heard.stop):
            written, heard = range(written.start, written.stop + 1), range(heard.start, heard.stop + 1)
        return Difference(written, heard)

    def _concealed(self, written: range, heard: range) -> set[int]:
        return self._withholding.concealed_among(heard, self._withholding.hides_numbers(written))

    def _finding(self, kind: Kind, reason: str, written: range, heard: range) -> Finding:
        alignment = self._alignment
        time = alignment.time_of(heard)
        said = self._said(alignment.words_of(heard), self._concealed(written, heard))
        if written:
            first, last = self._written[written[0]], self._written[written[-1]]
            start, stop = Spot(first.turn, first.token.start), Spot(last.turn, last.token.stop)
            span = (start.offset, stop.offset if first.turn == last.turn else len(alignment.turns[first.turn].text))
        else:  # The word that it comes after is pointed at, or the one that it comes before.
            comes_after = written.start > 0 and not self._opens_the_next_turn(written.start, heard)
            near = self._written[written.start - 1 if comes_after else written.start]
            span = whole_words(alignment.turns[near.turn].text, near.token.start, near.token.stop)
            start = stop = Spot(near.turn, span[1] if comes_after else span[0])
        suggestion = Suggestion(start, stop, said, pauses=(time, None))
        turns = tuple(range(start.turn + 1, stop.turn + 2))
        finding = Finding(kind, turns, reason, span, time=time, suggestion=suggestion)
        return _marked(finding, " ".join(self._written[at].token.form for at in written))

    def _opens_the_next_turn(self, position: int, heard: range) -> bool:
        """Says whether words that were heard between two turns follow a longer pause than comes after them."""
        if position == len(self._written) or self._written[position - 1].turn == self._written[position].turn:
            return False
        before, after = (self._alignment.time_of(range(at, at)) for at in (heard.start, heard.stop))
        return before.seconds > after.seconds

    def _speaker_of_word(self, word: int) -> Speaker | None:
        heard = self._alignment.hearing.words[word]
        return self._alignment.speakers_by_voice.get(heard.voice) if heard.is_voice_sure else None

    def _said(self, words: range, concealed: set[int]) -> tuple[Said, ...]:
        """Returns these heard words by speaker. Those whose voice is not sure go with the words before them."""
        speakers = [self._speaker_of_word(word) for word in words]
        current = next(filter(None, speakers), None)
        for at, speaker in enumerate(speakers):
            current = speakers[at] = speaker or current
        said = []
        heard = self._alignment.hearing.words
        for speaker, run in groupby(words, lambda word: speakers[word - words.start]):
            own = list(run)
            texts = [f" {REDACTED}" if word in concealed else heard[word].text for word in own]
            text = _REDACTIONS.sub(f" {REDACTED}", "".join(texts)).strip()
            said.append(Said(text, Span(heard[own[0]].start, heard[own[-1]].end), speaker))
        return tuple(said)

    def of_voices(self) -> Iterator[Finding]:
        """Yields a finding for each stretch of a turn that is in the voice of another of the transcript's speakers."""
        alignment = self._alignment

        def turn_and_voice(pair: tuple[int, int]) -> tuple[int, Speaker | None]:
            return self._written[pair[0]].turn, self._speaker_of_word(self._heard[pair[1]].words.start)

        for (turn, voice), run in groupby(alignment.pairs, turn_and_voice):
            pairs = list(run)
            given_to = alignment.speaker_of(pairs[0][0])
            if voice is None or given_to in (None, voice) or len(pairs) < _STRETCH:
                continue
            text = alignment.turns[turn].text
            first, last = self._written[pairs[0][0]].token, self._written[pairs[-1][0]].token
            start, stop = whole_words(text, first.start, last.stop)
            pauses = (alignment.pause_at(turn, start), alignment.pause_at(turn, stop))
            suggestion = Suggestion(Spot(turn, start), Spot(turn, stop), speaker=voice, pauses=pauses)
            time = alignment.time_of(range(pairs[0][1], pairs[-1][1] + 1))
            reason = "These words sound like another of the speakers."
            yield _marked(Finding(Kind.WRONG_SPEAKER, (turn + 1,), reason, (start, stop), "", "", time, suggestion), "")

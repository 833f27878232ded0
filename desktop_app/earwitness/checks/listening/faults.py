"""Which differences between a transcript and what was heard are worth a reviewer's time.

Most differences are the recogniser's own errors, or a transcriber's tidying. What is left is a run of words that only
one side has, and a number or a negation that differs.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from itertools import product
from typing import NamedTuple

from earwitness.checks.listening.sides import Side
from earwitness.domain.speech.alignment import Alignment
from earwitness.domain.speech.hearing import Span, seconds_within
from earwitness.domain.speech.matching import Difference
from earwitness.domain.speech.numbers import digits_of
from earwitness.domain.speech.tokens import Sort
from earwitness.domain.verify.finding import Kind

_RUN = 3  # words that only one side has
_SMALL = 3  # words on each side of a difference within which a number or a negation is compared
_SPELT_OTHERWISE = 0.6  # likeness in letters
_A_FILLER = 0.5  # seconds
_SECONDS_A_WORD = 0.25
NEGATIONS = {
    "en": "not no never nothing nobody none neither nor without",
    "de": "nicht nein nie niemals nichts kein keine keinen keiner keinem niemand ohne",
    "es": "no nunca nada nadie ningún ninguna tampoco sin jamás",
    "fr": "pas non jamais rien aucun aucune sans",
    "it": "non no mai niente nessuno nessuna senza",
    "nl": "niet nee nooit niets geen niemand zonder",
    "pt": "não nunca nada ninguém nenhum nenhuma sem",
}
_SOUNDS_ALIKE = {"1": "won a an on", "2": "to too", "4": "for", "8": "ate a", "no": "know now", "not": "knot"}


class Fault(NamedTuple):
    kind: Kind
    difference: Difference
    reason: str


class Faults:
    def __init__(self, alignment: Alignment) -> None:
        self._alignment = alignment
        self._hearing = alignment.hearing
        self._written = [each.token for each in alignment.written]
        self._heard = [each.token for each in alignment.heard]
        self._negations = set(NEGATIONS.get(self._hearing.language, "").split())

    def among(self, differences: Sequence[Difference]) -> list[Fault]:
        """Returns the faults among these differences, in order."""
        found = []
        for group in _groups(differences):
            whole = Difference(
                range(group[0].written.start, group[-1].written.stop), range(group[0].heard.start, group[-1].heard.stop)
            )
            if fault := self._long_fault(whole):
                found.append(fault if fault.kind is Kind.MISHEARD else self._trimmed(fault))
            else:
                found += filter(None, map(self._short_fault, group))
        moved = set(self._moved(found, differences))
        return [fault for fault in found if fault not in moved]

    def _sides(self, difference: Difference) -> tuple[Side, Side]:
        return Side(self._written, difference.written), Side(self._heard, difference.heard)

    def _trimmed(self, fault: Fault) -> Fault:
        """Leaves out the words at either end that were only spelt otherwise, so that the fix does not touch them."""
        written, heard = fault.difference
        while written and heard:
            likeness, left = max(self._trimmings(written, heard), key=lambda each: each[0])
            if likeness < _SPELT_OTHERWISE or abs(len(left.written) - len(left.heard)) < _RUN - 1:
                break
            written, heard = left
        reason = "The recording has fewer words here." if fault.kind is Kind.INVENTED and heard else fault.reason
        return Fault(fault.kind, Difference(written, heard), reason)

    def _trimmings(self, written: range, heard: range) -> Iterator[tuple[float, Difference]]:
        """Yields each way to take a few words off one end of both sides: how alike those are, and what is left."""
        for ours, theirs in product(range(1, _RUN + 1), repeat=2):
            yield self._alike(written[:ours], heard[:theirs]), Difference(written[ours:], heard[theirs:])
            yield self._alike(written[-ours:], heard[-theirs:]), Difference(written[:-ours], heard[:-theirs])

    def _alike(self, written: range, heard: range) -> float:
        return _likeness([self._written[at].form for at in written], [self._heard[at].form for at in heard])

    def _long_fault(self, difference: Difference) -> Fault | None:
        written, heard = self._sides(difference)
        if any(token.sort is Sort.UNCLEAR for token in written.tokens):
            return None
        only_written = list((Counter(written.telling()) - Counter(heard.forms)).elements())
        only_heard = list((Counter(heard.telling()) - Counter(written.forms)).elements())
        if max(len(only_written), len(only_heard)) < _RUN - 1:
            return None
        surplus = len(heard.forms) - len(written.forms)
        if abs(surplus) < 2 * _RUN and _likeness(written.forms, heard.forms) > 0.75:  # "M R I" and "MRI"
            return None
        if surplus >= _RUN and self._is_omission(difference, heard, only_heard):
            return Fault(Kind.OMITTED, difference, "The recording has words here that the transcript lacks.")
        if -surplus >= _RUN and self._is_invention(difference, written):
            return Fault(Kind.INVENTED, difference, "These words were not heard in the recording.")
        is_long = min(len(only_written), len(only_heard)) > _RUN
        if is_long and _likeness(written.forms, heard.forms) < 0.5 and self._sureness(difference.heard) > 0.7:
            return Fault(Kind.MISHEARD, difference, "The recording has other words here.")
        return None

    def _is_omission(self, difference: Difference, heard: Side, only_heard: Sequence[str]) -> bool:
        if len(heard.forms) == _RUN and len(only_heard) < _RUN:
            return False
        words = self._alignment.words_of(difference.heard)
        breaks_off = self._hearing.words[words[-1]].text.endswith((",", "..", "-"))
        is_false_start = heard.starts_again() or heard.repeats() or (breaks_off and len(words) <= _RUN)
        is_aside = heard.is_hedge() and any(self._hearing.words[at].text.endswith("know,") for at in words)
        return not (is_false_start or is_aside) or self._ends_a_sentence(difference.heard)

    def _is_invention(self, difference: Difference, written: Side) -> bool:
        if len(written.forms) == _RUN or written.repeats():
            return False
        missing = len(difference.written) - len(difference.heard)
        return self._room(difference.heard) < missing * _SECONDS_A_WORD

    def _room(self, heard: range) -> float:
        """Returns the seconds of speech at a place that no heard word accounts for: a recogniser passes over some."""
        around = range(max(heard.start - 1, 0), min(heard.stop + 1, len(self._heard)))
        start, end = self._alignment.time_of(around)
        time = Span(0 if heard.start == 0 else start, self._hearing.seconds if heard.stop == len(self._heard) else end)
        usual = sum(0.2 + 0.05 * len(self._heard[at].form) for at in around)
        words = self._alignment.words_of(around)
        usual += _A_FILLER * max(len(words) - len(around), 0)
        together = seconds_within(self._hearing.overlap, time)
        return max(seconds_within(self._hearing.speech, time) - usual, 0) + together

    def _sureness(self, heard: range) -> float:
        words = self._alignment.words_of(heard)
        return sum(self._hearing.words[at].probability for at in words) / len(words)

    def _ends_a_sentence(self, heard: range) -> bool:
        texts = [self._hearing.words[at].text for at in self._alignment.words_of(heard)]
        return any(text.endswith((".", "?", "!")) and not text.endswith("..") for text in texts)

    def _short_fault(self, difference: Difference) -> Fault | None:
        written, heard = self._sides(difference)
        if any(token.sort is Sort.UNCLEAR for token in written.tokens):
            return None
        if self._number_differs(written, heard):
            return Fault(Kind.MISHEARD, difference, "Another number was heard.")
        # "I don't, I do think" for a stammered "I don't think"
        ends_unnegated = not heard.forms and written.forms[-1:] == heard.before[-2:-1] and heard.before[-1:] == ["not"]
        if self._has_lone_negation(heard, written) or ends_unnegated:
            return Fault(Kind.MISHEARD, difference, "A negation was heard that the transcript lacks.")
        # A bare "No." is often passed over, as is anything else that is said in one breath between two questions.
        is_passed_over = set(written.forms) == {"no"} and not heard.forms and self._room(difference.heard) > 0.15
        if self._has_lone_negation(written, heard) and not is_passed_over:
            return Fault(Kind.MISHEARD, difference, "The transcript has a negation that was not heard.")
        return None

    def _number_differs(self, written: Side, heard: Side) -> bool:
        if written.numbers and heard.numbers:
            is_stammered = set(written.numbers) == set(heard.numbers) and len(written.numbers) != len(heard.numbers)
            return digits_of(written.numbers) != digits_of(heard.numbers) and not is_stammered
        own, other = (written, heard) if written.numbers else (heard, written)
        # In another language a number that is spelt out is taken for a word.
        if self._hearing.language != "en" or len(own.forms) > _SMALL or len(other.forms) > 2 * _SMALL:
            return False
        number = "".join(own.numbers)
        if number in ("", "1") or any(number in form for form in (*own.before, *own.after)):
            return False
        return not _sounds_like(number, other.forms)

    def _has_lone_negation(self, own: Side, other: Side) -> bool:
        negations = [form for form in own.forms if form in self._negations]
        if not negations or self._negations.intersection(other.forms):
            return False
        if max(len(own.telling()), len(other.telling())) > _SMALL or _sounds_like(negations[0], other.forms):
            return False
        is_said_again = negations[0] in (*own.before[-1:], *own.after[:1]) or (len(own.forms) > 1 and own.repeats())
        # The "no" of "no, I don't" only says the same again.
        is_echo = negations == ["no"] and len(own.telling()) == 1 and self._negations.intersection(own.around)
        return not (is_said_again or is_echo or (own.is_hedge() and not other.forms))

    def _moved(self, found: Sequence[Fault], differences: Sequence[Difference]) -> Iterator[Fault]:
        """Yields the faults whose words the other side has close by, as when two people speak at once."""
        for fault in found:
            if fault.kind is Kind.MISHEARD:
                continue
            written, heard = self._sides(fault.difference)
            near = [each for each in differences if abs(each.heard.start - fault.difference.heard.start) < 40]
            for each in near:
                if each.heard.stop < fault.difference.heard.start or each.heard.start > fault.difference.heard.stop:
                    other_written, other_heard = self._sides(each)
                    ours, theirs = (heard, other_written) if fault.kind is Kind.OMITTED else (written, other_heard)
                    if _likeness(ours.forms, theirs.forms) > 0.7:
                        yield fault


def _sounds_like(form: str, others: Sequence[str]) -> bool:
    return any(alike in others for alike in _SOUNDS_ALIKE.get(form, "").split())


def _likeness(ours: Sequence[str], theirs: Sequence[str]) -> float:
    """Returns how alike two short runs of words are in their letters, from 0 to 1."""
    return SequenceMatcher(None, "".join(ours)[:300], "".join(theirs)[:300], autojunk=False).ratio()


def _groups(differences: Sequence[Difference]) -> list[list[Difference]]:
    """Puts together the differences that are parted only by a word or two, which may have matched by chance."""
    groups: list[list[Difference]] = []
    for difference in differences:
        last = groups[-1][-1] if groups else None
        between = difference.written.start - last.written.stop if last else _RUN
        if last is None or between >= _RUN or between > max(map(len, (*last, *difference))) / 2:
            groups.append([])
        groups[-1].append(difference)
    return groups

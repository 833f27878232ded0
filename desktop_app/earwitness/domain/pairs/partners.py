"""Giving interviews their partners. Each gets one only, so that pairings are independent of each other."""

from collections import defaultdict
from collections.abc import Collection
from random import Random

from earwitness.domain.pairs.drawn_pair import length_ratio
from earwitness.domain.pairs.linking import Meeting
from earwitness.domain.pairs.pairing import Material
from earwitness.domain.pairs.questions import is_same
from earwitness.domain.studies.excerpts import Interview

_PARTNERS_TRIED = 20
_QUESTIONS_TRIED = 12
_ENOUGH_QUESTIONS = 2  # in common. Beyond that, like lengths count for more.


class Unpaired:
    """The interviews that have no partner yet, in a random order."""

    def __init__(self, material: Material, paired: Collection[Interview], random: Random) -> None:
        self._material = material
        self._of_system: dict[str, list[Interview]] = defaultdict(list)
        for interview in random.sample(material.interviews, len(material.interviews)):
            taken = material.taken_of(interview)
            if interview not in paired and any(start not in taken for start, _ in interview.exchanges):
                self._of_system[interview.group].append(interview)

    def take(self, meeting: Meeting) -> tuple[Interview, Interview] | None:
        """Removes and returns an interview of each system, or returns None if either has none left.

        One is the scarcer system's next. Its partner is on its topic, asks its questions and is as wordy, if any is.
        """
        scarce, plentiful = sorted((self._of_system[system] for system in meeting), key=len)
        if not scarce:
            return None
        material = self._material
        topics = {material.topic_of(interview) for interview in plentiful} - {""}
        first = next((each for each in scarce if material.topic_of(each) in topics), scarce[0])
        on_topic = [each for each in plentiful if material.have_one_topic(first, each)]
        partner = min((on_topic or plentiful)[:_PARTNERS_TRIED], key=lambda each: self._misfit(first, each))
        scarce.remove(first)
        plentiful.remove(partner)
        return (first, partner) if first.group == meeting[0] else (partner, first)

    def _misfit(self, interview: Interview, other: Interview) -> tuple[int, bool, float]:
        asked = [question for question in self._material.questions_of(interview) if question][:_QUESTIONS_TRIED]
        others = self._material.questions_of(other)
        shared = sum(any(is_same(question, each) for each in others) for question in asked)
        wastes_most = 2 * len(other.exchanges) < len(interview.exchanges)  # The shorter limits what a pairing gives.
        apart = length_ratio(_words_an_exchange(interview), _words_an_exchange(other))
        return -min(shared, _ENOUGH_QUESTIONS), wastes_most, apart


def _words_an_exchange(interview: Interview) -> int:
    return interview.body().words // len(interview.exchanges)

"""Which voice says each word, and whether that can be trusted. The voices are learnt from the recording itself."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.optimize import linear_sum_assignment

from earwitness.domain.speech.hearing import HeardWord
from earwitness.speech.grouping import CAUTION, Grouping, by_first_appearance, groupings
from earwitness.speech.phrases import Floats, Integers, Phrases, phrases_of
from earwitness.speech.voiceprints import Voiceprints
from earwitness.speech.voices import Track

TOO_LITTLE = "There is too little speech to tell the voices apart."
TOO_RARE = "One of the speakers says too little for their voice to be told from the others."
TOO_ALIKE = "The voices sound too alike to be told apart reliably."
ONE_PERSON = "Only one person seems to speak, or the voices are very alike."
FEWER_PEOPLE = "Fewer people seem to speak than expected, or two of the voices are very alike."
MORE_PEOPLE = "More people seem to speak than expected, so two of them may have been taken for one."

_LEAST_SPEECH = 10.0  # seconds in all
_LEAST_VOICE = 3.0  # seconds of each voice
_LEAST_EXTRA = 6.0  # seconds of a voice that was not expected
_SHORT = 40.0  # seconds in all
_PASSER_BY = 0.03  # of the words. A third speaker of a transcript who has fewer is not learnt.
_SURE = 0.85  # probability
_CLEAR = 0.72  # clarity
_CLEAR_WITH_TRANSCRIPT = 0.55  # clarity, if a transcript mostly agrees
_VERY_CLEAR = 0.8  # clarity
_NO_CONTRAST = 0.06
_SOME_CONTRAST = 0.15
_LESS_MIXED = 0.85  # of the links that say one voice is two people, which may be left once a voice is added
_AGREED = 0.8  # of the words, on which two accounts of who speaks must agree to be much the same
_CORROBORATED = 0.88  # of each speaker's words on average, on which a transcript and the voices agree
_CLOSE = 0.05  # merit


class Voiced(NamedTuple):
    words: list[HeardWord]
    doubt: str  # why the voices should not be trusted, or nothing


def told_apart(track: Track, words: Sequence[HeardWord], speakers: int) -> Voiced:
    """Returns the words with their voices, numbered by first appearance. If there is doubt, no word is sure."""
    phrases = _enough_phrases(track, words)
    if phrases is None:
        return _all_in(0, words, TOO_LITTLE if words and speakers > 1 else "", is_sure=speakers == 1)
    prints = Voiceprints(track, phrases)
    found, has_more = _search(phrases, prints, speakers)
    if speakers == 1:
        return _all_in(0, words, MORE_PEOPLE if has_more else "", is_sure=not has_more)
    best = max(found, key=Grouping.merit)
    doubt = _doubt(phrases, best, has_more, is_corroborated=False)
    if not doubt and _has_rival(phrases, best, found):
        doubt = TOO_ALIKE
    return _voiced(words, phrases, by_first_appearance(best.voices), best, doubt)


def checked(track: Track, words: Sequence[HeardWord], labels: Sequence[int | None]) -> Voiced:
    """Returns the words with their voices, numbered as a transcript's speakers. If there is doubt, no word is sure.

    The labels give one more first guess, and help to choose among groupings. They are no evidence for any one word.
    """
    speakers = _main_speakers(labels)
    phrases = _enough_phrases(track, words)
    if phrases is None or not speakers:
        kept = [word._replace(voice=label or 0, is_voice_sure=False) for word, label in zip(words, labels, strict=True)]
        return Voiced(kept, TOO_LITTLE if words else "")
    prints = Voiceprints(track, phrases)
    found, has_more = _search(phrases, prints, len(speakers))
    if len(speakers) == 1:
        return _all_in(speakers[0], words, MORE_PEOPLE if has_more else "", is_sure=not has_more)

    is_given = np.array([[label == speaker for speaker in speakers] for label in labels])
    given = np.array([is_given[run.start : run.stop].sum(axis=0) for run in phrases.words], float)
    found.append(Grouping(phrases, prints, given / (given.sum(axis=1, keepdims=True) + 1e-9)))
    balanced = given / given.sum(axis=0)  # Else one voice for everyone would agree well with most interviews.
    best = max(found, key=lambda grouping: grouping.merit() + _matching(grouping, balanced).agreement)
    doubt = _doubt(phrases, best, has_more, _matching(best, balanced).agreement >= _CORROBORATED)
    numbers = np.array(speakers)[_matching(best, given).columns]
    voiced = _voiced(words, phrases, numbers[best.voices], best, doubt)
    for index, label in enumerate(labels):
        if label is not None and label not in speakers:
            voiced.words[index] = words[index]._replace(voice=label, is_voice_sure=False)
    return voiced


def _enough_phrases(track: Track, words: Sequence[HeardWord]) -> Phrases | None:
    """Returns the phrases, unless there is too little speech to make even a guess."""
    if not words or not track.speech:
        return None
    phrases = phrases_of(track, words)
    return phrases if len(phrases.words) > 2 and phrases.seconds.sum() >= _LEAST_VOICE else None


def _main_speakers(labels: Sequence[int | None]) -> list[int]:
    """Returns the speakers whose voices are to be learnt."""
    counts = Counter(label for label in labels if label is not None)
    ranked = [label for label, _ in counts.most_common()]
    return sorted(ranked[:2] + [label for label in ranked[2:] if counts[label] >= _PASSER_BY * counts.total()])


def _search(phrases: Phrases, prints: Voiceprints, count: int) -> tuple[list[Grouping], bool]:
    """Returns the groupings into this many voices that were found, and whether there is clearly one voice more."""
    finer = max(groupings(phrases, prints, count + 1), key=Grouping.merit)
    is_distinct = finer.least_clarity() >= _VERY_CLEAR and finer.least_contrast() >= _SOME_CONTRAST
    has_more = is_distinct and _least_seconds(phrases, finer) >= _LEAST_EXTRA
    if count == 1:
        return [], has_more
    found = list(groupings(phrases, prints, count))
    # A voice that the first guesses missed often turns up when there is one to spare.
    for kept, merged in sorted(finer.pairs, key=finer.clarity)[:3]:
        shares = np.delete(finer.shares, merged, axis=1)
        shares[:, kept] += finer.shares[:, merged]
        found.append(Grouping(phrases, prints, shares))
    # Someone who moves away from the microphone also makes a new voice, but not one that the old voice talks with.
    best = max(found, key=Grouping.merit)
    return found, has_more and bool(np.trace(finer.different) < _LESS_MIXED * np.trace(best.different))


def _doubt(phrases: Phrases, best: Grouping, has_more: bool, is_corroborated: bool) -> str:
    """Returns why a grouping should not be trusted, or nothing."""
    if phrases.seconds.sum() < _LEAST_SPEECH:
        return TOO_LITTLE
    if has_more:
        return MORE_PEOPLE
    # In a long recording, a small share of the speech is more than a few odd phrases.
    clarity = best.least_clarity(CAUTION * min(_SHORT / phrases.seconds.sum(), 1))
    contrast = best.least_contrast()
    if contrast < _NO_CONTRAST and not is_corroborated:
        return ONE_PERSON if len(best.same) == 2 else FEWER_PEOPLE
    if _least_seconds(phrases, best) < _LEAST_VOICE:
        return TOO_RARE
    if is_corroborated:
        return TOO_ALIKE if clarity < _CLEAR_WITH_TRANSCRIPT else ""
    # One person's loud and soft speech also differ, so the less the model hears two people, the clearer they must be.
    return TOO_ALIKE if clarity < max(_CLEAR, 0.9 - contrast / 2) else ""


def _least_seconds(phrases: Phrases, grouping: Grouping) -> float:
    return float(np.bincount(grouping.voices, phrases.seconds, len(grouping.same)).min())


def _has_rival(phrases: Phrases, best: Grouping, found: Sequence[Grouping]) -> bool:
    """Returns whether a quite different grouping is nearly as good."""
    seconds = best.shares * phrases.seconds[:, None]
    close = best.merit() - _CLOSE
    return any(other.merit() > close and _matching(other, seconds).agreement < _AGREED for other in found)


class _Matching(NamedTuple):
    columns: Integers  # for each voice
    agreement: float  # from 0 to 1


def _matching(grouping: Grouping, amounts: Floats) -> _Matching:
    """Pairs the voices with the columns of another account of how much of each phrase is whose."""
    table = np.eye(len(grouping.same))[grouping.voices].T @ amounts
    rows, columns = linear_sum_assignment(table, maximize=True)
    return _Matching(columns, float(table[rows, columns].sum() / table.sum()))


def _voiced(words: Sequence[HeardWord], phrases: Phrases, voices: Integers, best: Grouping, doubt: str) -> Voiced:
    result = []
    for run, voice, probability in zip(phrases.words, voices.tolist(), best.shares.max(axis=1).tolist(), strict=True):
        is_sure = probability >= _SURE and not doubt
        result += [words[index]._replace(voice=voice, is_voice_sure=is_sure) for index in run]
    return Voiced(result, doubt)


def _all_in(voice: int, words: Sequence[HeardWord], doubt: str, is_sure: bool) -> Voiced:
    return Voiced([word._replace(voice=voice, is_voice_sure=is_sure) for word in words], doubt)

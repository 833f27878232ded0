"""Words in short runs that have one voice each, and what the segmentation model says of neighbouring runs."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from earwitness.domain.speech.hearing import HeardWord
from earwitness.speech.sound import RATE
from earwitness.speech.timbre import STEP
from earwitness.speech.voices import Track, frame_at

Floats = NDArray[np.float64]
Integers = NDArray[np.intp]

_LONGEST_WORD = 1.0  # seconds. What a word is given beyond this is the pause, or the speech, before it.
_LONGEST_PHRASE = 2.0  # seconds
_PAUSE = 0.25  # seconds
_SENTENCE_ENDS = tuple(".?!…。？！؟।")
_CLAUSE_ENDS = tuple(",;:-–—，、،")
# What it costs, in log odds, for the voice to change between two words.
_AFTER_SENTENCE = 0.5
_AFTER_CLAUSE = 3.0
_WITHIN_CLAUSE = 6.0
_HALVING_PAUSE = 0.4  # seconds of pause that halve that cost


class Phrases(NamedTuple):
    words: list[range]
    frames: list[Integers]  # in which one person speaks
    seconds: Floats  # of those frames
    change_costs: Floats  # of another voice than the phrase before
    same: sparse.csr_array  # for each pair, how strongly the model hears one voice in the two
    different: sparse.csr_array  # and how strongly two voices


def phrases_of(track: Track, words: Sequence[HeardWord]) -> Phrases:
    """Cuts the words, of which there must be some, wherever the voice might change."""
    frames = [_frames_of(track, word) for word in words]
    same, different = _links(track, frames, reach=1)
    is_change = different.diagonal(1) > 0.5 * same.diagonal(1)
    starts = [0]
    costs = [0.0]
    for index in range(1, len(words)):
        pause = _pause(words, frames, index)
        cost = _cost_after(words[index - 1].text)
        is_long = words[index].end - words[starts[-1]].start > _LONGEST_PHRASE
        if cost < _WITHIN_CLAUSE or pause > _PAUSE or is_change[index - 1] or is_long:
            starts.append(index)
            costs.append(cost / (1 + pause / _HALVING_PAUSE))
    runs = [range(start, stop) for start, stop in pairwise([*starts, len(words)])]
    frames = [np.unique(np.concatenate(frames[run.start : run.stop])) for run in runs]
    seconds = np.array([len(own) for own in frames]) * STEP / RATE
    return Phrases(runs, frames, seconds, np.array(costs), *_links(track, frames, reach=len(runs)))


def _frames_of(track: Track, word: HeardWord) -> Integers:
    """Returns the frames of a word in which one person speaks."""
    first = frame_at(max(word.start, word.end - _LONGEST_WORD))
    return first + np.flatnonzero(track.is_alone[first : frame_at(word.end)])


def _pause(words: Sequence[HeardWord], frames: Sequence[Integers], index: int) -> float:
    """Returns the seconds of pause before a word, including any that the recogniser made part of it."""
    pause = max(words[index].start - words[index - 1].end, 0)
    if len(frames[index]):
        stated = frame_at(words[index].end) - frame_at(words[index].start)
        pause += (stated - len(frames[index])) * STEP / RATE
    return pause


def _cost_after(text: str) -> float:
    text = text.rstrip("\"'”’») ")
    if text.endswith(_SENTENCE_ENDS):
        return _AFTER_SENTENCE
    return _AFTER_CLAUSE if text.endswith(_CLAUSE_ENDS) else _WITHIN_CLAUSE


def _links(track: Track, frames: Sequence[Integers], reach: int) -> tuple[sparse.csr_array, sparse.csr_array]:
    """Returns how strongly each pair of stretches, at most `reach` apart, has the same voice and different voices."""
    lengths = np.array([len(own) for own in frames])
    owners = np.full(len(track.is_alone), -1, np.int32)
    for index, own in enumerate(frames):
        owners[own] = index
    rows, columns, same, different = [], [], [], []
    for first, alone in track.windows:
        within = owners[first : first + len(alone)]
        present = np.unique(within[within >= 0])
        shares = (present[:, None] == within) @ alone.astype(np.float32) / lengths[present, None]
        apart = np.abs(present[:, None] - present)
        a, b = np.nonzero((apart > 0) & (apart <= reach))
        rows.append(present[a])
        columns.append(present[b])
        same.append((shares[a] * shares[b]).sum(axis=1))
        different.append(shares[a].sum(axis=1) * shares[b].sum(axis=1) - same[-1])
    pairs = (np.concatenate(rows), np.concatenate(columns))
    shape = (len(frames), len(frames))
    return (
        sparse.csr_array((np.concatenate(same), pairs), shape),
        sparse.csr_array((np.concatenate(different), pairs), shape),
    )

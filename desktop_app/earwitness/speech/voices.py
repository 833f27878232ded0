"""One pass over a recording, which notes when people speak and keeps what is needed to tell them apart."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
import onnxruntime
from numpy.typing import NDArray

from earwitness.domain.speech.hearing import Span, joined
from earwitness.speech.sound import RATE, Samples
from earwitness.speech.timbre import COLUMNS, REACH, STEP, timbre_of

_WINDOW = 10 * RATE  # samples that the segmentation model takes in
_HOP = 295  # frames from one window to the next, which is half a window
_OFFSET = (REACH - STEP) / 2  # samples before the time that the first frame stands for
# The model's classes: nobody, each of three speakers alone, and each pair of them.
_ALONE = slice(1, 4)
_PAIRS = slice(4, 7)


class Window(NamedTuple):
    """Ten seconds, within which the model tells up to three speakers apart. Their order differs in each window."""

    first: int  # frame of the recording
    alone: NDArray[np.float16]  # for each frame, the probability that each of the three speaks alone


class Track:
    """A recording without its sound. `timbre` and `is_alone` (one person speaks) have a row for each frame."""

    def __init__(self, blocks: Iterable[Samples], model: Path, threads: int) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = threads
        session = onnxruntime.InferenceSession(str(model), options, ["CPUExecutionProvider"])
        self.seconds = 0.0
        self.windows: list[Window] = []
        # These grow in place. Joining a list of arrays at the end would take twice the memory.
        timbre = bytearray()
        talkers = bytearray()
        votes = np.zeros((0, 3))  # for nobody, one and two, in the frames that the next window also covers
        for index, sound in enumerate(_windows_of(blocks)):
            first = index * _HOP
            self.seconds = (first * STEP + len(sound)) / RATE
            padded = np.pad(np.nan_to_num(sound, posinf=0, neginf=0), (0, _WINDOW - len(sound)))
            classes = np.exp(session.run(None, {"input_values": padded[None, None]})[0][0])
            self.windows.append(Window(first, classes[:, _ALONE].astype(np.float16)))
            timbre += timbre_of(padded[len(votes) * STEP :]).tobytes()
            earlier, votes = votes, _votes(classes)
            votes[: len(earlier)] += earlier
            talkers += _winners(votes[:_HOP])
            votes = votes[_HOP:]
        talkers += _winners(votes)
        counts = np.frombuffer(talkers, np.uint8)
        self.timbre = np.frombuffer(timbre, np.float16).reshape(-1, COLUMNS)
        self.is_alone = counts == 1
        self.speech = _spans(counts >= 1, self.seconds)
        self.overlap = _spans(counts == 2, self.seconds)


def frame_at(seconds: float) -> int:
    """Returns the frame that begins nearest to a time."""
    return max(round((seconds * RATE - _OFFSET) / STEP), 0)


def _windows_of(blocks: Iterable[Samples]) -> Iterator[Samples]:
    """Yields overlapping windows of the sound. The last may be short."""
    held = np.zeros(0, np.float32)
    for block in blocks:
        held = np.concatenate([held, block])
        while len(held) > _WINDOW:
            yield held[:_WINDOW]
            held = held[_HOP * STEP :]
    if len(held):
        yield held


def _votes(classes: NDArray[np.float32]) -> NDArray[np.float64]:
    """Returns a window's votes on how many speak. They count for less near its ends, where it has heard less."""
    votes = np.column_stack([classes[:, 0], classes[:, _ALONE].sum(axis=1), classes[:, _PAIRS].sum(axis=1)])
    return votes * np.hamming(len(votes))[:, None]


def _winners(votes: NDArray[np.float64]) -> bytes:
    """Returns how many speak in each frame."""
    counts = np.where(votes[:, 2] > votes[:, 1], 2, 1)
    counts[votes[:, 0] >= votes[:, 1] + votes[:, 2]] = 0
    return counts.astype(np.uint8).tobytes()


def _spans(is_on: NDArray[np.bool_], seconds: float) -> list[Span]:
    """Returns the times of the runs of frames that are on."""
    edges = np.flatnonzero(np.diff(is_on, prepend=False, append=False))
    times = np.minimum(np.round((edges * STEP + _OFFSET) / RATE, 2), int(seconds * 100) / 100)
    return joined((Span(start, end) for start, end in times.reshape(-1, 2).tolist() if start < end), 0.05)

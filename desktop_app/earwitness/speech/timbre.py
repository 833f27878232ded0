"""What a voice sounds like, frame by frame: the shape of its spectrum, its loudness and its pitch."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray
from scipy import fft

from earwitness.speech.sound import RATE, Samples

STEP = 270  # samples from one frame to the next, as in the segmentation model
REACH = 991  # samples that a frame of that model takes in
CEPSTRA = 30  # the first columns, of which the very first is loudness
PITCH = CEPSTRA  # the column of octaves above 100 Hz
VOICING = CEPSTRA + 1  # the column that says how clear the pitch is, from 0 to 1
COLUMNS = CEPSTRA + 2

_SIZE = 1024
_BANDS = 48
_SHORT = 480  # samples for the spectrum
_LONG = 720  # samples for the pitch, which needs a few periods
_PERIODS = slice(RATE // 400, RATE // 65)
_HERTZ = fft.rfftfreq(_SIZE, 1 / RATE)


def _mel_bands() -> NDArray[np.float32]:
    edges = np.geomspace(60 + 700, 7600 + 700, _BANDS + 2) - 700
    bands = [np.interp(_HERTZ, edges[band : band + 3], [0, 1, 0]) for band in range(_BANDS)]
    return np.array(bands, np.float32).T


_MEL = _mel_bands()


def timbre_of(sound: Samples) -> NDArray[np.float16]:
    """Returns a row for each frame of the sound."""
    frames = sliding_window_view(sound, REACH)[::STEP]
    bands = _power(frames, _SHORT) @ _MEL
    # The floor keeps the empty upper half of a telephone call from counting as detail.
    floor = 1e-7 * bands.sum(axis=1, keepdims=True) + 1e-10
    cepstra = fft.dct(np.log(bands + floor), norm="ortho")[:, :CEPSTRA]

    low = np.sqrt(_power(frames, _LONG)) * ((_HERTZ > 60) & (_HERTZ < 1500))
    likeness = fft.irfft(low.astype(np.float32))
    likeness = likeness[:, _PERIODS] / (likeness[:, :1] + 1e-10)
    period = likeness.argmax(axis=1) + _PERIODS.start
    return np.column_stack([cepstra, np.log2(RATE / period / 100), likeness.max(axis=1)]).astype(np.float16)


def _power(frames: Samples, length: int) -> NDArray[np.float32]:
    """Returns the power spectrum of the middle of each frame."""
    middle = frames[:, (REACH - length) // 2 :][:, :length]
    middle = (middle - middle.mean(axis=1, keepdims=True)) * np.hanning(length).astype(np.float32)
    power: NDArray[np.float32] = np.abs(fft.rfft(middle, _SIZE)) ** 2
    return power

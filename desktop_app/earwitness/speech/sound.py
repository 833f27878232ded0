"""Decoding a recording a little at a time, so that its length does not decide the memory that it takes."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

import av
import numpy as np
from av.container import InputContainer
from numpy.typing import NDArray

from earwitness.domain.errors import InputError
from earwitness.domain.speech.hearing import LONGEST, Span, clock

Samples = NDArray[np.float32]

RATE = 16_000  # samples a second, in one channel
# A playlist would have the decoder open other files or addresses, so only these containers are read.
_CONTAINERS = "wav,w64,aiff,caf,au,flac,mp3,ogg,aac,amr,asf,mov,matroska,avi,mpeg,mpegts,flv,dss,nistsphere"
_MOST_LOST = 1.0  # seconds of sound that may fail to decode


@contextmanager
def _opened(path: Path) -> Iterator[InputContainer]:
    try:
        stream = path.open("rb")
    except OSError as error:
        raise InputError(f"it cannot be opened: {error.strerror}.", file=path.name) from error
    with stream:
        try:
            options = {"format_whitelist": _CONTAINERS}
            with av.open(stream, "r", container_options=options, metadata_errors="ignore") as container:
                if not container.streams.audio:
                    raise InputError("it has no sound track.", file=path.name)
                yield container
        except (av.FFmpegError, OSError) as error:
            cause = "it is damaged, or is no kind of audio or video that can be read. Try a WAV, MP3 or M4A copy."
            raise InputError(cause, file=path.name) from error


def stated_seconds(path: Path) -> float | None:
    """Returns the length that a recording says it has. Raises if it cannot be read, or is too long."""
    with _opened(path) as container:
        seconds = container.duration / av.time_base if container.duration else None
    _require_short_enough(seconds or 0, path)
    return seconds


def _require_short_enough(seconds: float, path: Path) -> None:
    if seconds > LONGEST:
        raise InputError(f"it is longer than {LONGEST // 3600} hours. Cut it into parts.", file=path.name)


def blocks(path: Path) -> Iterator[Samples]:
    """Yields a recording's sound in order. Raises on damage, after which every time would be wrong."""
    done = 0
    lost = 0.0
    with _opened(path) as container:
        resampler = av.AudioResampler("flt", "mono", RATE, frame_size=RATE)
        for packet in container.demux(container.streams.audio[0]):
            try:
                frames = packet.decode()
            except av.InvalidDataError:  # Many sound files have a bad frame or two, such as a tag at the end.
                lost += float((packet.duration or 0) * (packet.time_base or 0))
                if lost > _MOST_LOST:
                    raise InputError(f"it is damaged near {clock(done / RATE)}.", file=path.name) from None
                continue
            for frame in frames:
                assert isinstance(frame, av.AudioFrame)
                frame.pts = None
                for block in resampler.resample(frame):
                    done += block.samples
                    yield block.to_ndarray()[0]
            _require_short_enough(done / RATE, path)
        for block in resampler.resample(None):
            yield block.to_ndarray()[0]


def clips(path: Path, spans: Iterable[Span]) -> Iterator[Samples]:
    """Yields the sound of each span. They must be in order."""
    source = blocks(path)
    held = np.zeros(0, np.float32)
    first = 0  # the number of the first sample that is held
    for span in spans:
        start, stop = round(span.start * RATE), round(span.end * RATE)
        while first + len(held) < stop and (block := next(source, None)) is not None:
            passed = min(max(start - first, 0), len(held))
            held = np.concatenate([held[passed:], block])
            first += passed
        yield held[start - first : stop - first]

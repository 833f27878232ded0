"""Whisper, given half a minute of a recording at a time."""

import zlib
from collections.abc import Sequence
from pathlib import Path

from faster_whisper import BatchedInferencePipeline, WhisperModel

from earwitness.domain.speech.hearing import HeardWord, Span, joined, seconds_within, without
from earwitness.speech.sound import RATE, Samples

LONGEST_CLIP = 29.5  # seconds; Whisper takes in 30
BEAMS = 1
_SHORTEST_CLIP = 21.0  # seconds, unless a long silence ends it
_LONG_SILENCE = 8.0  # seconds
_MARGIN = 0.3  # seconds of silence kept at each end of a clip
_LONGEST_WORD = 0.8  # seconds. A word that is given more has been stretched over speech that was passed over.
_PASSED_OVER = 2.0  # seconds of speech without a word, which are then decoded alone
_LOOPING = 2.4  # Text that compresses by more than this repeats itself.
_TOKENS_A_SECOND = 14  # more than anyone says in any language, so that a loop ends early


def clips_of(speech: Sequence[Span], seconds: float) -> list[Span]:
    """Cuts a recording into stretches that Whisper can take in, at its longest pauses. Long silences are left out."""
    clips = []
    for stretch in joined(speech, _LONG_SILENCE):
        pauses = without([stretch], speech)
        start = max(stretch.start - _MARGIN, 0)
        end = min(stretch.end + _MARGIN, seconds)
        while end - start > LONGEST_CLIP:
            cut = _cut(pauses, start)
            clips.append(Span(start, min(cut.start + _MARGIN, (cut.start + cut.end) / 2)))
            start = max(cut.end - _MARGIN, clips[-1].end)
        clips.append(Span(start, end))
    return clips


def _cut(pauses: Sequence[Span], start: float) -> Span:
    """Returns the pause at which a clip ends: the longest late one, or failing that the last."""
    latest = start + LONGEST_CLIP - _MARGIN
    within = [pause for pause in pauses if start + _LONG_SILENCE < pause.start <= latest]
    late = [pause for pause in within if pause.end >= start + _SHORTEST_CLIP]
    if late:
        return max(late, key=lambda pause: pause.seconds)
    return within[-1] if within else Span(latest, latest)


class Recogniser:
    def __init__(self, folder: Path, threads: int) -> None:
        self._model = WhisperModel(str(folder), "cpu", compute_type="int8", cpu_threads=threads, local_files_only=True)
        self._pipeline = BatchedInferencePipeline(self._model)
        self.languages: list[str] = self._model.supported_languages

    def language_of(self, sound: Samples) -> dict[str, float]:
        """Returns the probability that a clip is in each language."""
        if len(self.languages) == 1:
            return {self.languages[0]: 1.0}
        _, _, probabilities = self._model.detect_language(sound)
        return dict(probabilities)

    def words(self, sound: Samples, clip: Span, speech: Sequence[Span], language: str) -> list[HeardWord]:
        """Returns the words of a clip.

        Whisper now and then loops, or passes over some seconds, which would look like faults of the transcript. Such
        stretches are decoded once more, alone.
        """
        words = self._decode(sound, clip.start, language)
        if _loops(words):
            words = []
        covered = joined((Span(word.end - _LONGEST_WORD, word.end + 0.1) for word in words), _MARGIN)
        gaps = without([clip], covered)
        if not words:
            middle = (clip.start + clip.end) / 2
            gaps = [Span(clip.start, middle), Span(middle, clip.end)]
        for gap in gaps:
            if seconds_within(speech, gap) >= _PASSED_OVER:
                part = sound[round((gap.start - clip.start) * RATE) : round((gap.end - clip.start) * RATE)]
                again = self._decode(part, gap.start, language)
                if again and not _loops(again):
                    words = _with_gap_filled(words, gap, again)
        # Words are also made up in silence.
        return [word for word in words if seconds_within(speech, Span(word.start - 1, word.end + 1))]

    def _decode(self, sound: Samples, start: float, language: str) -> list[HeardWord]:
        seconds = len(sound) / RATE
        segments, _ = self._pipeline.transcribe(
            sound,
            language=language,
            beam_size=BEAMS,
            word_timestamps=True,
            clip_timestamps=[{"start": 0, "end": seconds}],
            max_new_tokens=int(seconds * _TOKENS_A_SECOND) + 10,
        )
        words = []
        for segment in segments:
            for word in segment.words:
                times = (round(start + min(float(time), seconds), 2) for time in (word.start, word.end))
                words.append(HeardWord(word.word, next(times), next(times), round(float(word.probability), 2)))
        return words


def _loops(words: Sequence[HeardWord]) -> bool:
    text = "".join(word.text for word in words).encode()
    return len(text) > _LOOPING * len(zlib.compress(text))


def _with_gap_filled(words: Sequence[HeardWord], gap: Span, again: Sequence[HeardWord]) -> list[HeardWord]:
    before = [word for word in words if word.end <= gap.start]
    after = [word._replace(start=max(word.start, gap.end)) for word in words if word.end > gap.start]
    return [*before, *again, *after]

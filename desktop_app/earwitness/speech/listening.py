"""One recording, from its sound to its words and voices."""

import os
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from earwitness.domain.errors import InputError
from earwitness.domain.speech.alignment import Alignment, HeardRow
from earwitness.domain.speech.hearing import HeardClip, HeardWord, Hearing, Span, clock
from earwitness.domain.words import quoted
from earwitness.speech import sound, speakers
from earwitness.speech.jobs import Listen, Recognised, Working
from earwitness.speech.models import Models
from earwitness.speech.recogniser import Recogniser, clips_of
from earwitness.speech.sound import Samples
from earwitness.speech.voices import Track

Tell = Callable[[Working | Recognised], object]

THREADS = min(max((os.cpu_count() or 1) - 1, 1), 8)  # One core is left for the window.
_LEAST_SPEECH = 0.5  # seconds
_SURE_OF_LANGUAGE = 0.9
_MOST_TRIED = 3  # clips, for the language
_CUT_SHORT = 0.9  # of the length that the file states


class Listener:
    """The models, loaded once for any number of recordings."""

    def __init__(self, models: Models) -> None:
        self._name = models.name
        self._voices = models.voices()
        try:
            self._recogniser = Recogniser(models.converted(), THREADS)
        except (RuntimeError, ValueError) as error:
            cause = "the model there is damaged. Delete that folder, and start again."
            raise InputError(cause, file=str(models.converted())) from error

    def require_language(self, language: str) -> None:
        """Raises unless the recogniser knows the language."""
        if language and language not in self._recogniser.languages:
            raise InputError(f"{self._name} knows no language {quoted(language)}. Give its code, such as en or de.")

    def hear(self, job: Listen, tell: Tell) -> Hearing:
        """Returns all that is heard in a recording."""
        path = Path(job.path)
        assert self._voices
        track = Track(_reported_blocks(path, tell), self._voices, THREADS)
        if sum(span.seconds for span in track.speech) < _LEAST_SPEECH:
            raise InputError("no speech was heard in it. It may be silent, or hold only music.", file=path.name)
        spans = clips_of(track.speech, track.seconds)
        language = job.language or (job.known[0].language if job.known else self._language(path, spans))
        clips = {clip.span: clip for clip in job.known if clip.language == language}
        left = [span for span in spans if span not in clips]
        for done, (span, samples) in enumerate(zip(left, sound.clips(path, left), strict=True), 1):
            clips[span] = HeardClip(span, language, self._recogniser.words(samples, span, track.speech, language))
            tell(Recognised(clips[span], (len(spans) - len(left) + done) / len(spans)))
        words = [word for span in spans for word in clips[span].words]
        if not words:
            raise InputError("no words could be made out in it.", file=path.name)
        hearing = Hearing(self._name, language, round(track.seconds, 2), words, track.speech, track.overlap)
        tell(Working("Telling the voices apart in"))
        voiced = _with_voices(track, words, Alignment(job.turns, HeardRow(hearing)).labels(), job.speakers)
        return replace(hearing, words=voiced.words, voice_doubt=voiced.doubt)

    def _language(self, path: Path, spans: Sequence[Span]) -> str:
        """Returns the language of the fullest clip, or if that is not sure of the fullest few."""
        fullest = sorted(sorted(spans, key=lambda span: -round(span.seconds, -1))[:_MOST_TRIED])
        total = Counter[str]()
        for tried, samples in enumerate(sound.clips(path, fullest), 1):
            total.update(self._recogniser.language_of(samples))
            if max(total.values()) >= _SURE_OF_LANGUAGE * tried:
                break
        return total.most_common(1)[0][0]


def _reported_blocks(path: Path, tell: Tell) -> Iterator[Samples]:
    stated = sound.stated_seconds(path)
    seconds = 0.0
    for count, block in enumerate(sound.blocks(path)):
        if count % 60 == 0:
            tell(Working("Finding the speech in"))
        seconds += len(block) / sound.RATE
        yield block
    if stated and seconds < min(stated * _CUT_SHORT, stated - 2):
        raise InputError(f"it is damaged: its sound ends at {clock(seconds)} of {clock(stated)}.", file=path.name)


def _with_voices(
    track: Track, words: Sequence[HeardWord], labels: Sequence[int | None], people: int
) -> speakers.Voiced:
    """Learns the voices from the transcript's speakers, if it has two or more."""
    if len(set(labels) - {None}) > 1:
        return speakers.checked(track, words, labels)
    return speakers.told_apart(track, words, people)

"""Whether a transcript is a recogniser's own work, in which case the two agreeing says nothing."""

from earwitness.domain.speech import matching
from earwitness.domain.speech.alignment import Alignment
from earwitness.domain.transcripts.transcript import Details

TRANSCRIBED_BY = "transcribed_by_model"  # the key in a transcript's metadata
_FEWEST_WORDS = 200
_THE_SAME = 0.93  # of the words, with their capitals and punctuation


def is_written_by(details: Details, model: str) -> bool:
    """Says whether a transcript's details name this model as its author, or a copy such as "faster-whisper-base"."""
    names = [name.split("/")[-1].casefold() for name in (details.group(TRANSCRIBED_BY), model)]
    shorter, longer = sorted(names, key=len)
    return bool(shorter) and shorter in longer


def is_own_work(alignment: Alignment) -> bool:
    """Says whether a transcript has what was heard down to the commas, as no other transcriber would."""
    written = [word for turn in alignment.turns for word in turn.text.split()]
    heard = "".join(word.text for word in alignment.hearing.words).split()
    return len(written) >= _FEWEST_WORDS and len(matching.matches(written, heard)) >= _THE_SAME * len(written)

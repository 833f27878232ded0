"""Whether a transcript is a recogniser's own work, in which case the two agreeing says nothing."""

from earwitness.domain.speech import matching
from earwitness.domain.speech.alignment import Alignment
from earwitness.domain.transcripts.transcript import Details

TRANSCRIBED_BY = "transcribed_by"  # the key in a transcript's metadata
_FEWEST_WORDS = 200
_THE_SAME = 0.93  # of the words, with their capitals and punctuation


def is_written_by(details: Details, model: str) -> bool:
    """Says whether a transcript's details name this model as its author, with or without the publisher."""
    author = details.group(TRANSCRIBED_BY)
    return bool(author) and author.split("/")[-1].casefold() == model.split("/")[-1].casefold()


def is_own_work(alignment: Alignment) -> bool:
    """Says whether a transcript has what was heard down to the commas, as no other transcriber would."""
    written = [word for turn in alignment.turns for word in turn.text.split()]
    heard = "".join(word.text for word in alignment.hearing.words).split()
    return len(written) >= _FEWEST_WORDS and len(matching.matches(written, heard)) >= _THE_SAME * len(written)

"""From voices to turns: a new transcript's, or the speakers of one that has none."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby

from earwitness.domain.speech.alignment import Alignment
from earwitness.domain.speech.hearing import HeardWord, Hearing
from earwitness.domain.speech.suggestion import whole_words
from earwitness.domain.transcripts.transcript import Role, Turn
from earwitness.domain.verify import edits
from earwitness.domain.verify.edits import Speaker, Turns
from earwitness.formats.transcripts.raw import RawTurn
from earwitness.formats.transcripts.who_interviews import Evidence, assign_roles

_LONGEST_CUE = 7  # seconds


def _label(voice: int) -> str:
    return f"Speaker {voice + 1}"


def turns_of(hearing: Hearing) -> Turns:
    """Returns a turn for each change of voice, with the time of every sentence and with guessed roles."""
    sentences = []
    for words in _sentences(hearing.words):
        text = "".join(word.text for word in words).strip()
        start = words[0].start
        sentences.append(Turn(_label(words[0].voice), Role.OTHER, text, start, max(words[-1].end, start + 0.1)))
    return _with_roles(edits.join_runs(tuple(each for each in sentences if each.text)))


def _sentences(words: Sequence[HeardWord]) -> Iterator[list[HeardWord]]:
    sentence: list[HeardWord] = []
    for word in words:
        if sentence:
            is_over = (
                sentence[-1].text.endswith((".", "?", "!", "。", "？")) or word.end - sentence[0].start > _LONGEST_CUE
            )
            # The ".5" of "2.5" comes as a word of its own, with no space before it.
            is_part = word.text[:1] in ".,-'%" or (word.text[:1].isdigit() and sentence[-1].text[-1:] in ".,:")
            if (is_over or word.voice != sentence[0].voice) and not is_part:
                yield sentence
                sentence = []
        sentence.append(word)
    if sentence:
        yield sentence


def _with_roles(turns: Turns) -> Turns:
    """Gives a role to each named speaker who has none: whoever asks most is taken for the interviewer."""
    raw = [RawTurn(turn.speaker, turn.text, None if turn.role is Role.OTHER else turn.role) for turn in turns]
    return edits.set_roles(turns, assign_roles(raw, {}, Evidence([raw])).roles)


def labelled(alignment: Alignment) -> Turns:
    """Gives each turn that has no speaker to the voice that says it, split where the voice changes."""
    turns = tuple(alignment.turns)
    heard_in: dict[int, list[tuple[int, HeardWord]]] = {}  # by turn: each word that was heard, with its offset
    for written, heard in alignment.pairs:
        index, token = alignment.written[written]
        if alignment.speaker_of(written) is None:
            word = alignment.hearing.words[alignment.heard[heard].words.start]
            heard_in.setdefault(index, []).append((token.start, word))

    def speaker_of(voice: int) -> Speaker:
        return alignment.speakers_by_voice.get(voice, (_label(voice), Role.OTHER))

    result: list[Turn] = []
    for index, turn in enumerate(turns):
        if turn.speaker or turn.role is not Role.OTHER:
            result.append(turn)
        elif index in heard_in:
            result += [
                edits.given_to(part, speaker_of(voice)) for part, voice in _parts(alignment, index, heard_in[index])
            ]
        else:
            result.append(edits.given_to(turn, speaker_of(_voice_during(alignment, index))))
    return _with_roles(edits.join_runs(tuple(result)))


def _parts(alignment: Alignment, index: int, words: Sequence[tuple[int, HeardWord]]) -> list[tuple[Turn, int]]:
    """Returns a turn cut wherever the voice surely changes, with the voice of each part."""
    by_offset = {offset: word.voice for offset, word in words if word.is_voice_sure}
    if not by_offset:
        return [(alignment.turns[index], Counter(word.voice for _, word in words).most_common(1)[0][0])]
    changes = [next(same) for _, same in groupby(by_offset.items(), lambda word: word[1])]
    parts: Turns = (alignment.turns[index],)
    for offset, _ in reversed(changes[1:]):
        cut, _ = whole_words(alignment.turns[index].text, offset, offset)
        parts = edits.split(parts, 0, cut, alignment.pause_at(index, cut))
    return list(zip(parts, (voice for _, voice in changes), strict=True))


def _voice_during(alignment: Alignment, index: int) -> int:
    """Returns the voice that speaks nearest to a turn of which no word was recognised."""
    word = alignment.word_at(index, 0)
    start = word.time.start if word else alignment.hearing.seconds
    near = sorted(alignment.hearing.words, key=lambda each: abs(each.start - start))[:3]
    return Counter(each.voice for each in near).most_common(1)[0][0]

"""A recogniser's JSON that lists words in one place, and who spoke when in another."""

from bisect import bisect_right
from collections.abc import Mapping, Sequence
from typing import Any, TypeGuard

from earwitness.domain.transcripts.read_options import Notes
from earwitness.domain.words import QUESTION_MARKS
from earwitness.formats.json_file import first_present
from earwitness.formats.transcripts.raw import RawTranscript, RawTurn, merged, seconds
from earwitness.formats.transcripts.records import text_of

DETAIL = "a recogniser's detail"
_SPEAKER = ("speaker", "speaker_label", "speaker_id")
_PAUSE = 0.5  # seconds, after which someone else may come in
_TEXT = ("text", "punctuated_word", "punct", "word", "content")


def read(record: Mapping[str, Any], notes: Notes) -> list[RawTranscript]:
    """Returns the one transcript of such a record, or none if it is another kind."""
    results = record.get("results")
    if isinstance(results, dict) and "transcripts" in results and _are_objects(results.get("items")):
        notes.layout = "AWS Transcribe"
        fields = {key: value for key, value in record.items() if key != "results"}
        return [RawTranscript("", _aws_turns(results), fields, joiner=" ", dropped=[(DETAIL, _aws_detail(results))])]
    words = record.get("words")
    if not _are_objects(words) or _has(words[0], _SPEAKER) or not _has(words[0], _TEXT):
        return []
    for key, held in record.items():
        spans = held.get("segments") if isinstance(held, dict) else held
        if _are_objects(spans) and _has(spans[0], _SPEAKER) and not _has(spans[0], (*_TEXT, "transcript")):
            turns = [_timed(word, text_of(first_present(word, _TEXT))) for word in words]
            if _start(spans[0]) is None or turns[0].start is None:
                continue
            notes.layout = "Timed words and speakers"
            _give_speakers(turns, spans)
            fields = {name: value for name, value in record.items() if name not in (key, "words", *_TEXT)}
            detail = [held, [record.get(name) for name in _TEXT], [_unused(word) for word in words]]
            return [RawTranscript("", turns, fields, joiner=" ", dropped=[(DETAIL, detail)])]
    return []


def _are_objects(value: Any) -> TypeGuard[list[dict[str, Any]]]:
    return isinstance(value, list) and bool(value) and all(isinstance(entry, dict) for entry in value)


def _has(entry: Mapping[str, Any], keys: Sequence[str]) -> bool:
    return any(key in entry for key in keys)


def _without(entry: Mapping[str, Any], keys: Sequence[str]) -> dict[str, Any]:
    return {key: value for key, value in entry.items() if key not in keys}


def _unused(word: Mapping[str, Any]) -> dict[str, Any]:
    return _without(word, [key for key in _TEXT if key in word][:1])


def phrases(words: Sequence[RawTurn]) -> list[RawTurn]:
    """Joins one speaker's words between pauses, so that someone talking over them does not cut them up."""
    runs: list[list[RawTurn]] = []
    for word in words:
        if not runs or (word.start or 0) - (runs[-1][-1].end or 0) >= _PAUSE:
            runs.append([])
        runs[-1].append(word)
    return [merged(run, " ") for run in runs]


def _start(entry: Mapping[str, Any]) -> float | None:
    return seconds(first_present(entry, ("start", "start_time")))


def _timed(entry: Mapping[str, Any], text: str) -> RawTurn:
    end = seconds(first_present(entry, ("end", "end_time")))
    speaker = first_present(entry, _SPEAKER)
    if isinstance(speaker, dict):
        speaker = speaker.get("@id", speaker)
    return RawTurn(text_of(speaker), text, start=_start(entry), end=end)


def _give_speakers(words: Sequence[RawTurn], spans: Sequence[Mapping[str, Any]]) -> None:
    """Gives each word that names no speaker to whoever last began to speak."""
    speakers = sorted((_timed(span, "") for span in spans), key=lambda span: span.start or 0)
    starts = [span.start or 0 for span in speakers]
    at = 0
    for word in words:
        if word.start is not None:
            at = max(bisect_right(starts, word.start) - 1, 0)
        word.speaker = word.speaker or speakers[at].speaker


def _aws_words(items: Sequence[Mapping[str, Any]], channel: str = "") -> list[RawTurn]:
    words: list[RawTurn] = []
    for item in items:
        best = item["alternatives"][0] if _are_objects(item.get("alternatives")) else {}
        text = text_of(best.get("content"))
        if item.get("type") == "punctuation" and words:
            words[-1].text += text
        else:
            words.append(_timed(item, text))
            words[-1].speaker = words[-1].speaker or channel
    return words


def _aws_turns(results: Mapping[str, Any]) -> list[RawTurn]:
    channels = results.get("channel_labels")
    if isinstance(channels, dict) and _are_objects(channels.get("channels")) and not results.get("speaker_labels"):
        said = []
        for channel in channels["channels"]:
            if _are_objects(channel.get("items")):
                said += phrases(_aws_words(channel["items"], text_of(channel.get("channel_label"))))
        return sorted(said, key=lambda phrase: phrase.start or 0)
    words = _aws_words(results["items"])
    labels = results.get("speaker_labels")
    if isinstance(labels, dict) and _are_objects(labels.get("segments")):
        _give_speakers(words, labels["segments"])
    return words if any(word.speaker for word in words) else _sentences(words)


def _sentences(words: Sequence[RawTurn]) -> list[RawTurn]:
    """Puts words that have no speaker together as sentences."""
    runs: list[list[RawTurn]] = []
    for word in words:
        if not runs or runs[-1][-1].text.endswith((".", "!", "。", *QUESTION_MARKS)):
            runs.append([])
        runs[-1].append(word)
    return [RawTurn("", " ".join(word.text for word in run), start=run[0].start, end=run[-1].end) for run in runs]


def _aws_detail(results: Mapping[str, Any]) -> list[Any]:
    """Returns all but the words themselves."""
    detail: list[Any] = [_without(results, ("items",))]
    for item in results["items"]:
        detail.append(_without(item, ("alternatives",)))
        if _are_objects(item.get("alternatives")):
            detail += [_without(item["alternatives"][0], ("content",)), item["alternatives"][1:]]
    return detail

"""Telling voices apart, on buzzing synthetic voices and with a stand-in for the segmentation model."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pytest
from scipy import signal

onnxruntime = pytest.importorskip("onnxruntime")
pytest.importorskip("av")

from earwitness.domain.speech.hearing import HeardWord, Span  # noqa: E402
from earwitness.speech import speakers  # noqa: E402
from earwitness.speech.sound import RATE, Samples  # noqa: E402
from earwitness.speech.speakers import checked, told_apart  # noqa: E402
from earwitness.speech.timbre import REACH, STEP  # noqa: E402
from earwitness.speech.voices import Track  # noqa: E402

VOICES = [(110, 600), (190, 1500), (145, 2600)]  # pitch and resonance, in hertz
WORD = 0.3  # seconds
WORDS_A_TURN = 8
# The stand-in reads who speaks from a constant that is added to the sound, and which the timbre leaves out.
MARK = 0.5


class Segmentation:
    """Hears the marks, and like the real model numbers the speakers anew in each window."""

    def __init__(self, *_: object) -> None:
        self.random = np.random.default_rng(0)

    def run(self, _: None, inputs: dict[str, Samples]) -> list[Any]:
        frames = np.lib.stride_tricks.sliding_window_view(inputs["input_values"][0, 0], REACH)[::STEP]
        marks = np.round(np.median(frames, axis=1) / MARK).astype(int)
        classes = np.array([0, *self.random.permutation([1, 2, 3]), 4])[marks]
        return [np.log(np.eye(7, dtype=np.float32)[classes] + 1e-4)[None]]


@pytest.fixture(autouse=True)
def stand_in(monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setattr(onnxruntime, "InferenceSession", Segmentation)


def track_of(sound: Any, block: int = RATE) -> Track:
    blocks = (sound[at : at + block].astype(np.float32) for at in range(0, len(sound), block))
    return Track(blocks, Path("model.onnx"), 1)


class Talk(NamedTuple):
    track: Track
    words: list[HeardWord]
    truth: list[int]


def talk(turns: Sequence[int]) -> Talk:
    """Returns a recording in which these people say a sentence each."""
    random = np.random.default_rng(1)
    sounds, words, truth = [], [], []
    at = 0.0
    for person in turns:
        for count in range(1, WORDS_A_TURN + 1):
            pitch, resonance = np.array(VOICES[person]) * random.uniform(0.9, 1.1, 2)
            buzz = signal.sawtooth(2 * np.pi * pitch * np.arange(round(WORD * RATE)) / RATE)
            said = signal.lfilter(*signal.iirpeak(resonance, 3, RATE), buzz)
            sounds.append(said / said.std() * random.uniform(0.02, 0.05) + MARK * (person + 1))
            words.append(HeardWord(" word." if count == WORDS_A_TURN else " word", at, at + WORD, 0.9))
            truth.append(person)
            at += WORD
        sounds.append(np.zeros(round(WORD * RATE)))
        at += WORD
    sound = np.concatenate(sounds)
    return Talk(track_of(sound + random.normal(0, 0.002, len(sound))), words, truth)


def voices_of(voiced: speakers.Voiced) -> list[int]:
    return [word.voice for word in voiced.words]


@pytest.mark.parametrize("block", [RATE, 7001, 40 * RATE])
def test_speech_and_overlap_are_timed_across_windows_whatever_the_blocks(block: int) -> None:
    sound = np.zeros(round(23.456 * RATE))
    sound[2 * RATE : 12 * RATE] = MARK
    sound[9 * RATE : 11 * RATE] = 4 * MARK
    sound[21 * RATE :] = 2 * MARK
    track = track_of(sound, block)
    assert track.seconds == pytest.approx(23.456)
    np.testing.assert_allclose(track.speech, [Span(2, 12), Span(21, 23.45)], atol=0.02)
    np.testing.assert_allclose(track.overlap, [Span(9, 11)], atol=0.02)
    assert track.speech[-1].end <= track.seconds


@pytest.mark.parametrize("samples", [0, 1, 12 * RATE])
def test_silence_has_no_speech_and_no_voices(samples: int) -> None:
    track = track_of(np.zeros(samples))
    assert (track.seconds, track.speech, track.overlap) == (samples / RATE, [], [])
    assert told_apart(track, [], 2) == checked(track, [], []) == ([], "")
    made_up = [HeardWord(" Thanks.", 0, 1, 0.2)]
    assert told_apart(track, made_up, 2) == checked(track, made_up, [None]) == (made_up, speakers.TOO_LITTLE)


@pytest.mark.parametrize(
    "turns",
    [[0, 1, 1, 0, 1, 0, 0, 1] * 2, [0, 1, 2, 1, 0, 2] * 3, [0, *[1] * 9] * 3],
    ids=["two people", "three people", "an interviewer who says little"],
)
def test_each_word_goes_to_its_speaker(turns: list[int]) -> None:
    track, words, truth = talk(turns)
    expected = [word._replace(voice=person, is_voice_sure=True) for word, person in zip(words, truth, strict=True)]
    assert told_apart(track, words, len(set(turns))) == (expected, "")


def test_voices_are_numbered_by_first_appearance() -> None:
    track, words, truth = talk([1, 0] * 6)
    assert voices_of(told_apart(track, words, 2)) == [1 - person for person in truth]


@pytest.mark.parametrize(
    ("turns", "asked", "doubt"),
    [
        ([0, 1, 0], 2, speakers.TOO_LITTLE),
        ([0] * 12, 2, speakers.ONE_PERSON),
        ([0, 1] * 8, 3, speakers.FEWER_PEOPLE),
        ([0, 1] * 6, 1, speakers.MORE_PEOPLE),
        ([0, 1, 2] * 6, 2, speakers.MORE_PEOPLE),
    ],
)
def test_a_doubtful_result_says_why_and_has_no_sure_word(turns: list[int], asked: int, doubt: str) -> None:
    track, words, _ = talk(turns)
    voiced = told_apart(track, words, asked)
    assert voiced.doubt == doubt
    assert not any(word.is_voice_sure for word in voiced.words)
    assert voiced == told_apart(track, words, asked)


def test_more_speakers_than_phrases_is_doubted() -> None:
    track, words, _ = talk([0, 1])
    assert told_apart(track, words, 8).doubt == speakers.TOO_LITTLE


@pytest.mark.parametrize("wrong", [range(0), range(24, 32), range(40, 44), range(40, 96)])
def test_wrong_labels_do_not_confirm_themselves(wrong: range) -> None:
    track, words, truth = talk([0, 1] * 8)
    numbers = [5, 2]
    labels: list[int | None] = [numbers[person ^ (index in wrong)] for index, person in enumerate(truth)]
    labels[::7] = [None] * len(labels[::7])
    voiced = checked(track, words, labels)
    assert voices_of(voiced) == [numbers[person] for person in truth]
    assert all(word.is_voice_sure for word in voiced.words)


def test_one_person_under_two_names_is_doubted() -> None:
    track, words, _ = talk([0] * 16)
    voiced = checked(track, words, [index // WORDS_A_TURN % 2 for index in range(len(words))])
    assert voiced.doubt
    assert not any(word.is_voice_sure for word in voiced.words)


def test_a_passer_by_keeps_their_label_and_spoils_nothing() -> None:
    track, words, truth = talk([0, 1] * 9 + [2] + [0, 1] * 9)
    voiced = checked(track, words, truth)
    assert voices_of(voiced) == truth
    assert [word.is_voice_sure for word in voiced.words] == [person != 2 for person in truth]

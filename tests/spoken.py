"""A model-written interview as a recogniser would hear it, and a stand-in for the worker that recognises it."""

import wave
from pathlib import Path
from typing import ClassVar

import samples
from earwitness.checks.listening.findings import findings
from earwitness.checks.listening.withholding import Secrets
from earwitness.domain.datasets.pseudonyms import Key
from earwitness.domain.speech.alignment import Alignment, HeardRow
from earwitness.domain.speech.hearing import HeardClip, HeardWord, Hearing, Span, joined
from earwitness.domain.transcripts.transcript import Role, Turn
from earwitness.speech.jobs import Done, Listen, Recognised
from earwitness.speech.models import Models
from earwitness.workflows.speech import listening, recognising
from earwitness.workflows.speech.recognising import Options
from earwitness.workflows.verify import deciding

TALK = (
    "How long have you been working at the harbour?",
    "I started fifteen years ago, when my uncle still ran the ferry. I did not like the early mornings at all.",
    "What does an ordinary day look like for you now?",
    "We check the ropes and the engine before anyone comes aboard. Then we cross the river until it gets dark.",
    "Has anything changed since the new bridge was opened?",
    "There are fewer cars, but many more people bring their bicycles. Margaret Holloway keeps the books for us.",
    "Would you recommend this kind of work to a young person?",
    "Only if they can stand the cold. The pay is modest, and the winters are long, but the river is beautiful.",
)
OTHER_TALK = (
    "Which instrument did you learn first?",
    "My grandmother gave me an old violin, and I practised in the kitchen every evening after school.",
    "Do you still play with other musicians?",
    "Yes, our quartet meets on Thursdays, and sometimes we perform at weddings or in the village hall.",
)
WORD = 0.4  # seconds
PAUSE = 1.0  # seconds before each turn
SPEAKERS = (("Ines", Role.INTERVIEWER), ("Paul", Role.PARTICIPANT))


def turns(texts=TALK):
    return tuple(Turn(*SPEAKERS[index % 2], text) for index, text in enumerate(texts))


def changed(old, new, texts=TALK):
    assert sum(text.count(old) for text in texts) == 1
    return tuple(text.replace(old, new) for text in texts)


def start_of(turn, word=0, texts=TALK):
    """When a word begins, both counted from 0."""
    return round(PAUSE * (turn + 1) + WORD * (sum(len(text.split()) for text in texts[:turn]) + word), 2)


def hearing(texts=TALK, model="openai/whisper-base", language="en"):
    words = []
    for turn, text in enumerate(texts):
        for place, word in enumerate(text.split()):
            start = start_of(turn, place, texts)
            words.append(HeardWord(f" {word}", start, round(start + WORD, 2), 0.9, turn % 2, True))
    speech = joined((Span(word.start, word.end) for word in words), 0.05)
    return Hearing(model, language, words[-1].end + PAUSE, words, speech, [])


def compared(written, heard=None, key=(), removed=()):
    """The findings on turns, or on texts that the two speakers say in turn."""
    written = written if isinstance(written[0], Turn) else turns(written)
    secrets = Secrets(Key(key), removed)
    return findings(Alignment(written, HeardRow(heard or hearing()), secrets.places), secrets)


def record(name, texts=TALK):
    return {"id": name, "turns": [{"speaker": t.speaker, "role": t.role, "text": t.text} for t in turns(texts)]}


def silence(path, seconds=60):
    with wave.open(str(path), "wb") as sound:
        sound.setparams((1, 2, 8000, 0, "NONE", ""))
        sound.writeframes(bytes(2 * 8000 * seconds))
    return Path(path)


class ScriptedWorker:
    """Hears `script` in any recording, a clip for each turn."""

    script = TALK
    jobs: ClassVar[list] = []

    def do(self, job, progress, told):
        if not isinstance(job, Listen):
            return Done(seconds=60)
        self.jobs.append(job)
        heard = hearing(self.script, job.models.name)
        for count, span in enumerate(heard.speech, 1):
            if count > len(job.known):
                words = [word for word in heard.words if span.start <= word.start < span.end]
                told(Recognised(HeardClip(span, "en", words), count / len(heard.speech)))
        return Done(hearing=heard)

    def close(self):
        pass


def script_the_worker(monkeypatch):
    worker = type("Worker", (ScriptedWorker,), {"jobs": []})
    monkeypatch.setattr(recognising, "Worker", worker)
    monkeypatch.setattr(recognising, "require_extra", lambda: None)
    monkeypatch.setattr(Models, "missing", lambda _: [])
    return worker


def add(project, texts=TALK, name="ferry", seconds=60):
    """Imports a transcript with a recording beside it, and returns its summary."""
    silence(project.path.with_name(f"{name}.wav"), seconds)
    samples.add(project, [record(name, texts)], f"{name}.jsonl")
    return deciding.find(project, name)


def listen(project, name="ferry", model="openai/whisper-base", **options):
    return listening.listen(project, [deciding.find(project, name)], Options(model), **options)

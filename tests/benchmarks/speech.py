"""What listening finds in real recordings, and what it costs beside the bare recogniser.

`EARWITNESS_TEST_SPEECH` names a folder of English recordings, each with a correct transcript of the same name.
"""

import os
import pickle
import subprocess
import sys
import wave
from collections import Counter
from dataclasses import replace
from importlib.util import find_spec
from itertools import cycle
from pathlib import Path
from random import Random

import planted_in_speech
from earwitness.checks.listening.findings import findings
from earwitness.checks.listening.withholding import Secrets
from earwitness.domain.datasets.pseudonyms import Key
from earwitness.domain.speech.alignment import Alignment, HeardRow
from earwitness.domain.speech.hearing import Span, joined
from earwitness.domain.transcripts.read_options import ReadOptions
from earwitness.speech.jobs import Listen
from earwitness.workflows.speech.recognising import DEFAULT, Options
from earwitness.workflows.speech.voiced_turns import turns_of
from earwitness.workflows.transcripts.sources import Selection, inspect
from earwitness.workflows.verify import recordings

TARGETS = {"omission": 0.95, "invention": 0.95, "number": 0.9, "negation": 0.9, "speaker": 0.85, "one word": 0}
BARE = """
import sys
from faster_whisper import WhisperModel
model = WhisperModel(sys.argv[1], "cpu", compute_type="int8", cpu_threads=int(sys.argv[3]))
list(model.transcribe(sys.argv[2], beam_size=1, word_timestamps=True, condition_on_previous_text=False)[0])
"""


class Tally:
    def __init__(self):
        self.planted, self.found, self.alarms, self.words = Counter(), Counter(), Counter(), Counter()
        self.seconds = self.flagged = 0

    def add(self, turns, hearing, track, other_words, seed):
        """Plants one fault at a time. It is found if it raises a new finding in its turn or the next."""
        from earwitness.speech import speakers

        def voiced(written):
            labels = Alignment(written, HeardRow(hearing)).labels()
            return HeardRow(replace(hearing, words=speakers.checked(track, hearing.words, labels).words))

        secrets = Secrets(Key())
        row = voiced(turns)
        alarms = findings(Alignment(turns, row), secrets)
        self.alarms.update(finding.kind.value for finding in alarms)
        self.seconds += hearing.seconds
        self.flagged += sum(span.seconds for span in joined(Span(f.time.start - 2, f.time.end + 2) for f in alarms))
        known = {finding.mark for finding in alarms}
        for kind, index, faulty in planted_in_speech.faults(turns, other_words, Random(seed)):
            new = findings(Alignment(faulty, voiced(faulty) if kind == "speaker" else row), secrets)
            near = [f for f in new if f.mark not in known and f.turns and f.turns[0] - 2 <= index <= f.turns[-1]]
            self.planted[kind] += 1
            self.found[kind] += any((finding.kind == "wrong_speaker") == (kind == "speaker") for finding in near)
        if len({turn.speaker for turn in turns}) == 2:
            self._add_transcription(Alignment(turns, HeardRow(hearing)))

    def _add_transcription(self, alignment):
        """Of the words that were recognised, counts those in the right voice, and in the right role."""
        words = alignment.hearing.words
        roles = {turn.speaker: turn.role for turn in turns_of(alignment.hearing)}
        labels = alignment.labels()
        pairs = [(label, word.voice) for label, word in zip(labels, words, strict=True) if label is not None]
        same = sum(label == voice for label, voice in pairs)
        self.words.update(all=len(pairs), right=max(same, len(pairs) - same))
        for written, heard in alignment.pairs:
            role = roles[f"Speaker {words[alignment.heard[heard].words.start].voice + 1}"]
            self.words.update(matched=1, role=role is alignment.speaker_of(written)[1])
        self.words.update(written=len(alignment.written), errors=sum(max(map(len, d)) for d in alignment.differences))

    def report(self):
        minutes = self.seconds / 60
        for kind, target in TARGETS.items():
            share = self.found[kind] / max(self.planted[kind], 1)
            print(
                f"Speech, {kind}: {self.found[kind]} of {self.planted[kind]} found ({share:.1%}; target {target:.0%})"
            )
        rate, flagged = self.alarms.total() / minutes, self.flagged / self.seconds
        print(f"Speech, {minutes:.0f} minutes: {rate:.2f} alarms a minute {dict(self.alarms)}, {flagged:.1%} flagged")
        words = self.words
        right = words["right"] / words["all"]
        print(
            f"Speech, transcribing: {right:.1%} of words in the right voice, {words['role'] / words['matched']:.1%} in"
        )
        print(f"  the right role, and {words['errors'] / words['written']:.1%} unlike the transcript")
        is_found = all(self.found[kind] >= target * self.planted[kind] for kind, target in TARGETS.items())
        return is_found and rate <= 1 and flagged <= 0.1 and right >= 0.8


def cost(command):
    """Returns the processor seconds of a command with its children, and the peak memory in MB of the largest."""
    measure = "import pickle, resource, subprocess, sys; subprocess.run(sys.argv[1:], check=True, stdout=2);"
    measure += "sys.stdout.buffer.write(pickle.dumps(resource.getrusage(resource.RUSAGE_CHILDREN)))"
    used = pickle.loads(
        subprocess.run([sys.executable, "-c", measure, *map(str, command)], capture_output=True, check=True).stdout
    )
    return used.ru_utime + used.ru_stime, used.ru_maxrss / 1024


def repeated(paths, minutes, target):
    from earwitness.speech import sound

    with wave.open(str(target), "wb") as out:
        out.setparams((1, 2, sound.RATE, 0, "NONE", ""))
        for path in cycle(paths):
            for block in sound.blocks(path):
                out.writeframes((block.clip(-1, 1) * 32767).astype("<i2").tobytes())
                if out.tell() >= minutes * 60 * sound.RATE:
                    return target
    raise ValueError("There are no recordings.")


def ours(folder, path, model):
    project = folder / f"{path.stem}-{model.rpartition('-')[2]}.earwitness"
    return cost([sys.executable, "-m", "earwitness", "transcribe", project, path, "--model", model])


def time_ratio(folder, paths, model):
    from earwitness.speech.listening import THREADS
    from earwitness.speech.preparing import prepare

    models = Options(model).models
    prepare(models, lambda _: None)
    path = repeated(paths, 10, folder / "ten.wav")
    whole, _ = ours(folder, path, model)
    bare, _ = cost([sys.executable, "-c", BARE, models.converted(), path, THREADS])
    print(f"Speech, ten minutes with {model}: {whole:.0f} s, {whole / bare:.2f} times the bare recogniser (target 1.3)")
    return whole / bare <= 1.3


def memory_ratio(folder, paths):
    """With the smallest model, beside which anything that grows shows most."""
    from earwitness.speech.preparing import prepare

    model = "openai/whisper-tiny"
    prepare(Options(model).models, lambda _: None)
    short, long = (ours(folder, repeated(paths, n, folder / f"{n}.wav"), model)[1] for n in (20, 180))
    print(f"Speech, memory: {short:.0f} MB for 20 minutes, {long:.0f} MB for 3 hours, {long / short:.2f} (target 1.5)")
    return long / short <= 1.5


def run(folder):
    source = os.environ.get("EARWITNESS_TEST_SPEECH")
    if not source or not find_spec("faster_whisper"):
        print("Speech: not measured, without EARWITNESS_TEST_SPEECH or the speech extra.")
        return True
    from earwitness.speech import sound
    from earwitness.speech.listening import Listener
    from earwitness.speech.voices import Track

    transcripts = inspect(Selection([Path(source)]), ReadOptions()).transcripts
    paths = [recordings.beside(Path(source, Path(each.source).name)) for each in transcripts]
    is_met = time_ratio(folder, paths, DEFAULT) & memory_ratio(folder, paths)
    models = Options().models
    listener = Listener(models)
    tally = Tally()
    for transcript, path in zip(transcripts, paths, strict=True):
        others = " ".join(turn.text for each in transcripts if each is not transcript for turn in each.turns)
        hearing = listener.hear(Listen(models, str(path), "", 2, (), []), lambda _: None)
        tally.add(
            transcript.turns, hearing, Track(sound.blocks(path), models.voices(), 1), others.split(), transcript.id
        )
    return tally.report() and is_met

"""The whole path, with a small Whisper in the real worker. It downloads the models once."""

import os
import shutil
import subprocess
import sys
import time
from contextlib import closing
from difflib import SequenceMatcher
from importlib.util import find_spec
from itertools import pairwise
from pathlib import Path
from socket import create_server

import numpy as np
import pytest

import samples
import spoken
from earwitness.api import open_project
from earwitness.domain.errors import EarwitnessError
from earwitness.domain.progress import QUIETLY, Progress
from earwitness.domain.speech.hearing import Span, without
from earwitness.domain.words import tokens
from earwitness.speech import models, process
from earwitness.speech.jobs import Prepare
from earwitness.workflows.speech import recognising, transcribing
from earwitness.workflows.speech.recognising import Options
from spoken import OTHER_TALK, TALK, changed

for needed, task in (("faster_whisper", "speech"), ("piper", "voices")):
    if not find_spec(needed) and not os.environ.get("EARWITNESS_REQUIRE_SPEECH"):
        pytest.skip(f"the {task} extra is not installed: python3 packaging/run.py {task}", allow_module_level=True)

import synthetic_voices  # noqa: E402
from earwitness.speech import recogniser, sound  # noqa: E402

MODEL = "openai/whisper-base"


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    """A user's folder in which the model has been converted."""
    folder = tmp_path_factory.mktemp("home")
    with closing(process.Worker()) as worker:
        worker.do(Prepare(models.Models(MODEL, str(folder / "speech-models"))), QUIETLY, lambda _: None)
    return folder


@pytest.fixture
def ready(home, monkeypatch):
    monkeypatch.setenv("EARWITNESS_HOME", str(home))
    return Options(MODEL)


@pytest.fixture(scope="module")
def talk():
    return synthetic_voices.read_aloud(TALK)


def test_planted_faults_are_found_at_their_times(project, cli, ready, talk):
    texts = changed("fifteen", "fifty", changed(" Then we cross the river until it gets dark.", ""))
    texts = changed(
        "did not like", "did like", changed("young person?", "young person? Take all the time you need.", texts)
    )
    record = spoken.record("ferry", texts)
    record["turns"][4].update(speaker="Paul", role="participant")
    synthetic_voices.write("ferry.wav", talk[0])
    samples.add(project, [record], "ferry.jsonl")
    found = cli("verify", "listen", project.path, "--model", MODEL, "--json").json["findings"]
    assert [(each["kind"], each["turns"]) for each in found] == [
        ("misheard", [2]),
        ("misheard", [2]),
        ("omitted", [4]),
        ("wrong_speaker", [5]),
        ("invented", [7]),
    ]
    starts = talk[1]
    assert all(starts[each["turns"][0] - 1] - 1 < each["start"] < starts[each["turns"][0]] + 1 for each in found)


def test_a_true_transcript_has_no_finding_and_anothers_has_one(project, ready, talk):
    for name, texts in (("ferry", TALK), ("violin", OTHER_TALK)):
        synthetic_voices.write(f"{name}.wav", talk[0])
        samples.add(project, [spoken.record(name, texts)], f"{name}.jsonl")
    assert [len(spoken.listen(project, name).findings) for name in ("ferry", "violin")] == [0, 1]


def test_a_video_is_transcribed_from_a_folder_of_models_and_no_connection_is_opened(ready, talk, tmp_path):
    folder = Path(shutil.copytree(ready.models.converted(), "my model"))
    shutil.copy(ready.models.voices(), folder)
    synthetic_voices.write("ferry.mp4", talk[0], "aac", 44_100, "stereo", with_picture=True)
    # Python's own sockets are noted in every process. A library's are seen at the proxy, or by strace.
    Path("sitecustomize.py").write_text(
        "import sys\n"
        "def note(event, arguments):\n"
        "    if event in ('socket.connect', 'socket.getaddrinfo', 'socket.sendto'):\n"
        f"        print(event, file=open({str(tmp_path / 'connections')!r}, 'a'), flush=True)\n"
        "sys.addaudithook(note)\n"
    )
    tracing = ["strace", "-f", "-e", "trace=connect,sendto", "-o", "trace"] if can_trace() else []
    with create_server(("127.0.0.1", 0)) as server:
        address = f"http://127.0.0.1:{server.getsockname()[1]}"
        settings = {name: value for name, value in os.environ.items() if "TELEMETRY" not in name}
        settings |= dict.fromkeys(("HF_ENDPOINT", "HTTP_PROXY", "HTTPS_PROXY", "http_proxy", "https_proxy"), address)
        settings["PYTHONPATH"] = os.pathsep.join(filter(None, [str(tmp_path), os.environ.get("PYTHONPATH")]))
        for dataset, model in (("By name", MODEL), ("By folder", folder)):
            command = ["transcribe", "p.earwitness", "ferry.mp4", "--model", model, "--dataset", dataset]
            subprocess.run([*tracing, sys.executable, "-m", "earwitness", *command], env=settings, check=True)
            assert not tracing or "AF_INET" not in Path("trace").read_text()
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()
    assert not Path("connections").exists()
    with open_project("p.earwitness") as project:
        turns = project.turns().query("dataset == 'By folder'")
    assert list(turns.role) == [turn.role for turn in spoken.turns()]
    assert list(turns.start) == pytest.approx(talk[1], abs=1)
    assert SequenceMatcher(None, tokens(" ".join(turns.text)), tokens(" ".join(TALK))).ratio() > 0.9


def can_trace():
    return bool(shutil.which("strace")) and subprocess.run(["strace", "true"], capture_output=True).returncode == 0


def test_a_killed_run_leaves_no_worker_and_goes_on_where_it_was(project, ready, talk):
    path = synthetic_voices.write(Path("long.wav"), np.tile(talk[0], 4))
    command = [sys.executable, "-m", "earwitness", "transcribe", project.path, path, "--model", MODEL]
    with subprocess.Popen(command, stderr=subprocess.DEVNULL) as running:
        while running.poll() is None and not project.db.value("SELECT count(*) FROM heard_clips"):
            time.sleep(0.02)
        children = Path(f"/proc/{running.pid}/task/{running.pid}/children")
        workers = children.read_text().split() if children.exists() else []
        running.kill()
    kept = project.db.value("SELECT count(*) FROM heard_clips")
    fractions = []
    result = transcribing.transcribe(
        project, [path], "Interviews", ready, Progress(lambda _, done: fractions.append(done))
    )
    first = next(filter(None, fractions))
    assert (len(result.keys), round(first / (1 - first) * (len(list(filter(None, fractions))) - 1))) == (1, kept + 1)
    assert [pid for pid in workers if is_running(pid)] == []


def is_running(pid):
    status = Path(f"/proc/{pid}/status")
    return status.exists() and "zombie" not in status.read_text()


def test_a_worker_that_dies_is_reported(project, ready, monkeypatch):
    monkeypatch.setattr(process, "COMMAND", [sys.executable, "-c", "pass"])
    with pytest.raises(EarwitnessError, match="stopped unexpectedly"):
        transcribing.transcribe(project, [spoken.silence("talk.wav")], "Made", ready)


def test_each_bad_file_gets_its_own_clear_error(project, ready, talk):
    spoken.silence("silent.wav", 20)
    Path("empty.mp3").touch()
    Path("letter.m4a").write_text("Dear Ines, the ferry is late. " * 50)
    Path("list.mp3").write_text("#EXTM3U\n#EXT-X-TARGETDURATION:10\n#EXTINF:10,\nsilent.wav\n#EXT-X-ENDLIST\n")
    synthetic_voices.write("mute.mp4", np.zeros(0), with_picture=True)
    whole = synthetic_voices.write(Path("cut.flac"), talk[0], "flac").read_bytes()
    Path("cut.flac").write_bytes(whole[: len(whole) // 2])
    causes = {
        "silent.wav": "no speech was heard",
        "empty.mp3": "no kind of audio or video",
        "letter.m4a": "no kind of audio or video",
        "list.mp3": "no kind of audio or video",
        "mute.mp4": "no sound track",
        "cut.flac": "it is damaged",
        "absent.wav": "no such file",
    }
    result = transcribing.transcribe(project, list(map(Path, causes)), "Made", ready)
    assert {each.file: causes[each.file] in each.reason for each in result.failed} == dict.fromkeys(causes, True)
    assert result.keys == []


def test_nothing_is_downloaded_unasked_and_a_bad_model_is_named(project, cli, monkeypatch):
    monkeypatch.setattr(models.Published, "downloaded", lambda _: None)
    monkeypatch.setattr(recognising, "Worker", lambda: pytest.fail("a worker was started"))
    Path("empty").mkdir()
    for model, said in (
        ("openai/whisper-small", "openai/whisper-small (970 MB) and onnx-community/pyannote-segmentation-3.0 (6 MB)"),
        ("whisper", "There is no model “whisper”"),
        ("empty", "this is no Whisper model"),
    ):
        assert said in cli("verify", "listen", project.path, "--model", model).err


@pytest.mark.parametrize(
    ("name", "codec", "rate", "layout"),
    [
        ("a.wav", "pcm_s24le", 96_000, "stereo"),
        ("a.mp3", "mp3", 44_100, "stereo"),
        ("a.ogg", "libopus", 48_000, "mono"),
    ],
)
def test_a_clip_is_the_same_stretch_in_any_format(name, codec, rate, layout):
    beep = np.zeros(20 * synthetic_voices.RATE, np.float32)
    beep[12 * synthetic_voices.RATE : 13 * synthetic_voices.RATE] = np.sin(np.arange(synthetic_voices.RATE) / 8) / 2
    path = synthetic_voices.write(Path(name), beep, codec, rate, layout)
    clips = list(sound.clips(path, [Span(10.9, 11.9), Span(12.1, 12.9), Span(13.1, 14.1)]))
    assert [(len(clip), bool(clip.std() > 0.1)) for clip in clips] == [(16_000, False), (12_800, True), (16_000, False)]


@pytest.mark.parametrize("seed", range(5))
def test_clips_fit_the_recogniser_and_hold_all_the_speech(seed):
    random = np.random.default_rng(seed)
    edges = np.cumsum(random.choice([0.2, 1, 4, 12, 70], 200)).round(2).tolist()
    speech = [Span(*pair) for pair in zip(edges[::2], edges[1::2], strict=True)]
    clips = recogniser.clips_of(speech, edges[-1])
    assert all(0 < clip.seconds < 30 for clip in clips)
    assert all(one.end <= other.start for one, other in pairwise(clips))
    assert without(speech, clips) == []

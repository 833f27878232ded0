import gzip
import json
from pathlib import Path

import pytest

import samples
import spoken
import team
from earwitness.domain.errors import CancelledError, InputError
from earwitness.domain.progress import Progress
from earwitness.domain.speech.hearing import Span
from earwitness.domain.verify import edits
from earwitness.workflows.datasets import erasing, erasure_plan
from earwitness.workflows.project import Project, check
from earwitness.workflows.speech import playing, transcribing
from earwitness.workflows.speech.recognising import Options
from earwitness.workflows.team.packets import making
from earwitness.workflows.transcripts import importing
from earwitness.workflows.verify import recordings, results
from spoken import TALK, changed

NAME = "Margaret Holloway"


@pytest.fixture(autouse=True)
def worker(monkeypatch):
    worker = spoken.script_the_worker(monkeypatch)
    worker.script = changed(NAME, "Margarit Ollawee")
    return worker


def traces(path, *words):
    held = b"".join(each.read_bytes() for each in path.parent.glob(f"{path.name}*")).lower()
    return [word for word in words if word.encode() in held]


def erase_the_name(project, key):
    review = samples.review(project, "ferry")
    start = TALK[5].index(NAME)
    review.edit("redacted", lambda turns: edits.redact(turns, 5, start, start + len(NAME)))
    review.save()
    erasing.erase(project, erasure_plan.plan_redaction(project, key, [NAME]))


def stopping_after(fraction):
    progress = Progress(lambda _, done: done and done > fraction and progress.cancel())
    return progress


def test_a_permanent_redaction_takes_the_name_as_it_was_heard_and_keeps_the_answers(project):
    key = spoken.add(project).key
    spoken.listen(project)
    second = playing.next_stretch(playing.heard(project, key))
    playing.answer(project, key, "Ana", second, False)
    assert traces(project.path, "ollawee") == ["ollawee"]
    erase_the_name(project, key)
    assert traces(project.path, "ollawee", "margarit", "holloway") == []
    assert (playing.heard(project, key).answers, results.of(project).listening.checked) == ({second: False}, 1)


def test_listening_again_after_an_erasure_never_writes_the_name_even_if_it_is_stopped(project):
    erase_the_name(project, spoken.add(project).key)
    with pytest.raises(CancelledError):
        spoken.listen(project, progress=stopping_after(0.8))
    assert (spoken.listen(project).checked, samples.review(project, "ferry").findings) == (1, [])
    assert traces(project.path, "ollawee", "margarit", "bicycles") == ["bicycles"]


def test_a_withdrawal_takes_all_that_was_heard_and_the_recording_cannot_be_transcribed(project):
    key = spoken.add(project).key
    spoken.listen(project)
    playing.answer(project, key, "Ana", playing.next_stretch(playing.heard(project, key)), False)
    playing.note_played(project, key, Span(0, 5))
    with pytest.raises(CancelledError):
        spoken.listen(project, model="openai/whisper-small", progress=stopping_after(0.8))
    erasing.erase(project, erasure_plan.plan_withdrawal(project, keys=[key]))
    assert (traces(project.path, "ollawee", "bicycles"), check(project).problems) == ([], ())
    copy = Path("ferry.wav").rename("another name.wav")
    (failure,) = transcribing.transcribe(project, [copy], "Made", Options("openai/whisper-base")).failed
    assert "erased from this project" in failure.reason


def test_an_erasure_during_a_run_stops_it_from_storing_anything(project):
    key = spoken.add(project).key

    def erase_midway(_doing, fraction):
        if fraction and not project.erasures():
            erase_the_name(project, key)

    with pytest.raises(InputError, match="erased meanwhile"):
        spoken.listen(project, progress=Progress(erase_midway))
    assert traces(project.path, "ollawee") == []


def dealt(project):
    ((path, _),) = making.deal(project, ["Rae"], Path("out").absolute()).values()
    return path


def format_of(returned):
    return json.loads(gzip.decompress(returned.read_bytes()))["earwitness_return"]


def test_a_packet_has_nothing_that_was_heard_and_an_older_release_can_merge_its_return(project):
    spoken.add(project)
    spoken.listen(project)
    path = dealt(project)
    assert traces(path, "ollawee", "holloway") == ["holloway"]
    with Project(path) as packet:
        assert format_of(team.sent(packet, "back")) == 1


def listened_in_a_packet(project):
    key = spoken.add(project).key
    with Project(dealt(project)) as packet:
        recordings.link(packet, key, Path("ferry.wav"))
        spoken.listen(packet)
        playing.answer(packet, key, "Rae", playing.next_stretch(playing.heard(packet, key)), True)
        playing.note_played(packet, key, Span(10, 20))
        return team.sent(packet, "back")


def test_a_reviewers_answers_come_back_from_a_packet_without_the_words(project):
    returned = listened_in_a_packet(project)
    assert (format_of(returned), b"Ollawee" in gzip.decompress(returned.read_bytes())) == (2, False)
    team.merge(project, returned)
    team.merge(project, returned)
    heard = results.of(project).listening
    assert (heard.checked, heard.answered, heard.wrong, heard.played_seconds) == (1, 1, 1, 10)
    assert check(project).problems == ()


@pytest.mark.parametrize(
    ("table", "column", "value"), [("listenings", 7, "{}"), ("listenings", 6, 0), ("played", 3, -1)]
)
def test_a_return_with_impossible_listening_is_refused(project, table, column, value):
    returned = listened_in_a_packet(project)
    document = json.loads(gzip.decompress(returned.read_bytes()))
    document["tables"][table][0][column] = value
    returned.write_bytes(gzip.compress(json.dumps(document).encode()))
    with pytest.raises(InputError, match="what was heard of a recording cannot be read"):
        team.merge(project, returned)
    assert results.of(project).listening.checked == 0


COFFEE = "Margaret Holloway always brings hot coffee for the crew."


def heard_in(listened):
    return [finding.suggestion.heard for _, finding in listened.findings]


def with_coffee(worker, sentence=COFFEE):
    worker.script = (*TALK[:3], f"{TALK[3]} {sentence}", *TALK[4:])


def test_an_omission_with_a_concealed_name_is_still_found_once_it_is_stored(project, worker):
    with_coffee(worker, "Then a passenger from Glasgow fell overboard.")
    spoken.add(project, changed(NAME, "[NAME]"))
    assert heard_in(spoken.listen(project)) == ["Then a passenger from [redacted] fell overboard."]
    assert (
        project.db.value("SELECT count(*) FROM hearings WHERE hearing LIKE '%Glasgow%' OR hearing LIKE '%Holloway%'")
        == 0
    )


@pytest.mark.parametrize("name", [NAME, "Rose Winters"])
def test_a_name_that_was_renamed_and_erased_does_not_come_back(project, worker, name):
    with_coffee(worker, COFFEE.replace(NAME, name))
    worker.script = changed(f"{NAME} keeps", f"{name} keeps", worker.script)
    key = spoken.add(project, changed(NAME, name)).key
    samples.retype(project, "ferry", 5, TALK[5].replace(NAME, "Jane Smith"))
    erasing.erase(project, erasure_plan.plan_redaction(project, key, [name]))
    assert heard_in(spoken.listen(project)) == ["[redacted] always brings hot coffee for the crew."]


def test_a_packet_knows_no_key_and_so_conceals_every_unfamiliar_name(project, worker):
    with_coffee(worker)
    key = spoken.add(project, changed(NAME, "Rowan")).key
    with Project(dealt(project)) as packet:
        recordings.link(packet, key, Path("ferry.wav"))
        assert heard_in(spoken.listen(packet)) == ["[redacted] always brings hot coffee for the crew."]
        assert traces(packet.path, "holloway") == []


def test_an_erasure_reaches_a_name_that_was_only_heard_in_another_recording(project, worker):
    key = spoken.add(project).key
    worker.script = (*spoken.OTHER_TALK[:3], f"{spoken.OTHER_TALK[3]} {COFFEE}")
    spoken.add(project, spoken.OTHER_TALK, "violin", 50)
    assert heard_in(spoken.listen(project, "violin")) == [COFFEE]
    erase_the_name(project, key)
    assert traces(project.path, "holloway", "margaret") == []
    assert heard_in(spoken.listen(project, "violin")) == ["[redacted] always brings hot coffee for the crew."]


def test_a_withdrawn_recording_is_not_kept_or_heard_under_another_transcript(project):
    key = spoken.add(project).key
    spoken.add(project, spoken.OTHER_TALK, "violin")
    spoken.listen(project, "violin")
    erasing.erase(project, erasure_plan.plan_withdrawal(project, keys=[key]))
    assert "was withdrawn" in spoken.listen(project, "violin").failed[0].reason
    assert traces(project.path, "bicycles") == []


def test_unfinished_clips_go_with_their_transcript(project):
    spoken.add(project)
    with pytest.raises(CancelledError):
        spoken.listen(project, progress=stopping_after(0.8))
    importing.undo(project, importing.past(project)[0].id)
    assert project.db.value("SELECT count(*) FROM heard_clips") == 0


def test_the_report_says_when_the_findings_stayed_in_a_packet(project):
    team.merge(project, listened_in_a_packet(project))
    (caution, *_) = results.as_json(project, results.of(project))["listening"]["cautions"]
    assert "not known whether the findings were dealt with" in caution

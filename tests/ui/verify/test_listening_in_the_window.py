import pytest
from PySide6.QtCore import QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QDropEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QLabel

import samples
import spoken
from earwitness.speech import models
from earwitness.ui.speech.dialogs import ListenDialog, TranscribeDialog
from earwitness.workflows.speech import playing, recognising
from earwitness.workflows.transcripts import browsing
from spoken import TALK, changed, start_of

# Qt reports each sound system that it looks for and does not find.
SOUND_SYSTEMS = ("FFmpeg", "PulseAudio", "audio device", "Couldn't load", "Couldn't resolve")


@pytest.fixture(autouse=True)
def worker(monkeypatch):
    return spoken.script_the_worker(monkeypatch)


@pytest.fixture
def pane(app, project):
    spoken.add(project, changed("fifteen", "fifty"))
    spoken.listen(project)
    app.open(project)
    app.command("Verify")
    return app.page.pane


@pytest.fixture
def player(app, pane):
    pytest.importorskip("PySide6.QtMultimedia", reason="the audio extra is not installed", exc_type=ImportError)
    app.expected += SOUND_SYSTEMS
    return pane.player


@pytest.fixture
def asked_to_play(pane, monkeypatch):
    asked = []
    monkeypatch.setattr(pane.player, "play", lambda *times: asked.append(times))
    return asked


def side_text(pane):
    return " ".join(label.text() for label in pane.side.findChildren(QLabel) if label.isVisible())


def highlighted(pane):
    last = pane.view.extraSelections()[-1]
    return last.cursor.selectedText()


def test_listening_is_started_beside_the_transcript_and_one_key_takes_what_was_heard(app, project):
    spoken.add(project, changed("fifteen", "fifty"))
    app.open(project)
    app.command("Verify")
    pane = app.page.pane
    assert "has not been checked" in side_text(pane)
    app.click("Listen…")
    app.confirm(app.dialog(ListenDialog))
    assert app.dismiss() == "Checked 1 transcript against the recording; 1 finding."
    app.settle()
    assert "Heard: “fifteen”" in side_text(pane)
    assert "fifty" in pane.review.turns[1].text
    app.page.take_focus()
    app.press("F")
    assert (tuple(turn.text for turn in pane.review.turns), pane.findings) == (TALK, [])


def drop(app, path):
    data = QMimeData()
    data.setUrls([QUrl.fromLocalFile(path.absolute())])
    app.window.dropEvent(
        QDropEvent(QPointF(), Qt.DropAction.CopyAction, data, Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier)
    )
    app.settle()


def test_a_dropped_recording_is_transcribed_once_the_download_has_been_named(app, project, monkeypatch):
    monkeypatch.setattr(models.Models, "missing", lambda chosen: [chosen.published, models.VOICES])
    app.open(project)
    drop(app, spoken.silence("Talk.MP4"))
    dialog = app.dialog(TranscribeDialog)
    assert (
        "whisper-large-v3-turbo (1,621 MB) and onnx-community/pyannote-segmentation-3.0 (6 MB)"
        in dialog.download.text()
    )
    assert (dialog.confirm.text(), browsing.count(project)) == ("Download and transcribe", 0)
    app.confirm(dialog)
    assert app.dismiss().startswith("Transcribed 1 recording. The words, speakers and roles are a machine's")
    assert len(samples.review(project, "Talk").turns) == len(TALK)


def test_without_the_extra_a_dropped_recording_says_how_to_get_it(app, project, monkeypatch):
    monkeypatch.setattr(recognising, "require_extra", models.require_extra)
    monkeypatch.setattr(models, "find_spec", lambda _: None)
    app.open(project)
    drop(app, spoken.silence("talk.wav"))
    assert "earwitness[speech]" in app.dismiss()


def test_one_key_plays_around_the_finding(app, asked_to_play):
    app.press("End", "L")
    assert app.page.pane.view.at == 1
    assert asked_to_play == [pytest.approx((start_of(1, 2) - 2, start_of(1, 3) + 2))]


def test_an_untimed_transcript_plays_from_a_turn_or_a_clicked_word(app, pane, asked_to_play):
    app.press("Down", "Space")
    place = pane.view.cursorRect(pane.view.document().find("ropes")).center()
    QTest.mouseClick(pane.view.viewport(), Qt.MouseButton.LeftButton, pos=place - type(place)(12, 0))
    app.press("Space")
    assert [start for start, _ in asked_to_play] == pytest.approx([start_of(2) - 0.15, start_of(3, 3) - 0.15])


def test_the_word_being_said_is_highlighted_and_the_pointer_follows_but_never_while_typing(app, pane):
    for seconds in (start_of(1, 20), start_of(2, 3)):
        pane.player.reached.emit(seconds + 0.1)
    assert (highlighted(pane), pane.view.at) == ("ordinary", 2)
    app.press("Enter")
    app.type(" Really?")
    pane.player.reached.emit(start_of(3, 3) + 0.1)
    assert (highlighted(pane), pane.view.at, pane.view.is_editing) == ("ropes", 2, True)
    app.press("Enter")
    assert [turn.text for turn in pane.review.turns[2:4]] == [f"{TALK[2]} Really?", TALK[3]]


def test_pause_and_rewind_work_while_typing_and_what_was_played_is_counted(app, project, pane, player):
    app.press("Space", "Enter")
    app.qtbot.waitUntil(lambda: player.is_playing and player.media.position() > 1000 * start_of(1, 1), timeout=20_000)
    app.type(" And")
    app.press("F4")
    paused = player.media.position()
    app.press("F3")
    app.type(" more.")
    assert (player.is_playing, paused - player.media.position()) == (False, 2000)
    assert pane.view.editor.toPlainText().endswith("at all. And more.")
    assert 0 < sum(span.seconds for span in playing.heard(project, pane.review.key).played) <= paused / 1000
    app.press("F4")
    app.qtbot.waitUntil(lambda: player.is_playing, timeout=20_000)


def test_an_excerpt_stops_by_itself(app, player):
    player.play(5, 5.3)
    app.qtbot.waitUntil(lambda: player.media.position() >= 5300 and not player.is_playing, timeout=20_000)
    assert player.media.position() < 30_000


def test_a_split_turn_gets_the_times_of_its_words(app, project):
    timed = spoken.record("ferry")
    for at, turn in enumerate(timed["turns"]):
        turn.update(start=start_of(at), end=start_of(at + 1) - spoken.PAUSE)
    spoken.silence("ferry.wav")
    samples.add(project, [timed], "ferry.jsonl")
    spoken.listen(project)
    app.open(project)
    app.command("Verify")
    app.press("Down", "Enter", *["Left"] * len("I did not like the early mornings at all."), "Ctrl+Return")
    first, second = app.page.review.turns[1:3]
    between = start_of(1, 12)
    assert (first.start, first.end, second.start, second.end) == (start_of(1), between, between, start_of(2) - 1)


def test_the_sample_is_played_tinted_and_answered_by_key(app, project, pane, asked_to_play):
    key = pane.review.key
    first, second, _ = playing.heard(project, key).listening.sample
    app.press("Y")
    assert playing.heard(project, key).answers == {}
    app.press("Shift+L")
    assert "Is the tinted text what is said" in side_text(pane)
    assert highlighted(pane) in " ".join(TALK)
    app.press("Y")
    assert playing.heard(project, key).answers == {}
    pane.player.reached.emit(first + 9.5)
    app.press("Y", "Shift+L", "W")
    assert asked_to_play == [(first, first + 10), (second, second + 10)]
    assert playing.heard(project, key).answers == {first: False, second: True}
    assert "2 of 3 stretches heard, 1 with an error" in side_text(pane)
    app.press("Ctrl+Z")
    assert playing.heard(project, key).answers == {first: False}

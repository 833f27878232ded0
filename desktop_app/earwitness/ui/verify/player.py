"""Playing a transcript's recording. Qt's multimedia module is optional, and loads only when it is wanted."""

import os
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt, QUrl, Signal
from PySide6.QtWidgets import QSlider, QWidget

from earwitness.domain.errors import InputError
from earwitness.domain.speech.hearing import RECORDING_SUFFIXES, Span, clock
from earwitness.ui import system_libraries
from earwitness.ui.widgets.basic import button, label, row

if TYPE_CHECKING:
    from PySide6.QtMultimedia import QMediaPlayer

SPEEDS = (0.5, 0.75, 1.0, 1.25, 1.5, 2.0)
RECORDING_KINDS = f"Recordings ({' '.join(f'*{suffix}' for suffix in RECORDING_SUFFIXES)})"
_JUMP = 1500  # milliseconds between two reports of the position, beyond which the stretch between was not played
_NO_EXTRA = (
    "Playing recordings needs the audio extra. Close Earwitness, then run: pip install PySide6-Addons "
    "(in a checkout: python3 packaging/run.py audio). The stand-alone app has it already."
)


def _no_audio(has_extra: bool) -> InputError:
    advice = system_libraries.advice(system_libraries.FOR_AUDIO)
    cause = "Recordings cannot be played, because Qt's sound libraries did not load." if has_extra else _NO_EXTRA
    return InputError(f"{cause}\n{advice}".strip())


class Player(QWidget):
    """A Play button, a slider and the time, below the transcript."""

    play_wanted = Signal()
    reached = Signal(float)  # seconds
    played = Signal(object)  # a Span that was played through
    failed = Signal(str)

    def __init__(self) -> None:
        super().__init__()
        self.media: QMediaPlayer | None = None
        self.speed = 1.0
        self._path = Path()
        self._wanted: int | None = None  # a position to go to once the file has loaded
        self._until: int | None = None  # a position at which to pause
        self._run: tuple[int, int] | None = None  # what has been played since the last pause or jump
        self._toggle = button("Play", self.play_wanted.emit)
        self._time = label(look="small")
        self._toggle.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self._toggle.setToolTip(
            "Space plays from the turn or word that was clicked. B goes back. Comma and full stop set the speed. "
            "While typing, F4 pauses and F3 goes back."
        )
        self._toggle.setFixedWidth(72)
        self._slider = QSlider(Qt.Orientation.Horizontal)
        self._slider.setAccessibleName("Position in the recording")
        self._slider.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self._slider.setPageStep(30_000)
        self._slider.actionTriggered.connect(lambda _: self._seek_to_slider())
        self.setLayout(row(self._toggle, (self._slider, 1), self._time, margins=(18, 4, 18, 4)))
        self.hide()

    @property
    def is_playing(self) -> bool:
        return bool(self.media and self.media.isPlaying())

    @property
    def is_loaded(self) -> bool:
        return bool(self.media and not self.media.source().isEmpty())

    @property
    def is_on_an_excerpt(self) -> bool:
        return self._until is not None

    def offer(self, path: Path | None) -> None:
        """Shows the player for this recording without loading it, or hides the player if there is none."""
        wanted = path or Path()
        if wanted != self._path:
            self.release()
            self._path = wanted
            self._show_time()
        self.setVisible(path is not None)

    def release(self) -> None:
        """Stops playing, and lets go of the file."""
        self._end_run()
        if self.media:
            self.media.stop()
            self.media.setSource(QUrl())

    def pause(self) -> None:
        """Pauses the recording if it is playing."""
        if self.media and self.is_playing:
            self.media.pause()

    def play(self, seconds: float | None, until: float | None = None) -> None:
        """Plays from that time, or with None from where it was, and pauses at `until`."""
        if not os.path.isfile(self._path):  # noqa: PTH113
            raise InputError(f"The recording is no longer at {self._path}. Choose it again, from the Listen menu.")
        if self.media is None:
            self.media = self._open()
        media = self.media
        self._until = None
        if media.source().isEmpty() or media.mediaStatus() is media.MediaStatus.InvalidMedia:
            self._wanted = round((seconds or 0) * 1000)
            media.setSource(QUrl.fromLocalFile(self._path))
        elif seconds is not None:
            media.setPosition(round(seconds * 1000))
        media.setPlaybackRate(self.speed)
        self._until = None if until is None else round(until * 1000)
        media.play()

    def skip_back(self, seconds: int) -> None:
        """Goes back that far, whether it is playing or not."""
        if self.media:
            self.media.setPosition(max(self.media.position() - seconds * 1000, 0))

    def change_speed(self, steps: int) -> None:
        """Moves that many steps through `SPEEDS`, stopping at either end."""
        self.speed = SPEEDS[max(0, min(SPEEDS.index(self.speed) + steps, len(SPEEDS) - 1))]
        if self.media:
            self.media.setPlaybackRate(self.speed)
        self._show_time()

    def _open(self) -> "QMediaPlayer":
        try:
            from PySide6.QtMultimedia import QAudioOutput, QMediaDevices, QMediaPlayer
        except ImportError as error:
            raise _no_audio(has_extra=not isinstance(error, ModuleNotFoundError)) from error
        media = QMediaPlayer(self)
        if not media.isAvailable():
            raise _no_audio(has_extra=True)
        if not QMediaDevices.audioOutputs():
            self.failed.emit("This computer has no loudspeaker or headphones, so nothing will be heard.")
        media.setAudioOutput(QAudioOutput(self))
        media.positionChanged.connect(self._advance)
        media.durationChanged.connect(self._show_time)
        media.playbackStateChanged.connect(self._show_time)
        media.playbackStateChanged.connect(self._end_run)
        media.mediaStatusChanged.connect(self._seek_when_loaded)
        media.errorOccurred.connect(lambda _, why: self.failed.emit(f"{self._path.name} cannot be played: {why}"))
        return media

    def _seek_to_slider(self) -> None:
        self._until = None
        if self.media:
            self.media.setPosition(self._slider.sliderPosition())

    def _seek_when_loaded(self) -> None:
        if self.media and self._wanted is not None and self.media.isSeekable():
            wanted = self._wanted
            self._wanted = None
            self.media.setPosition(wanted)

    def _advance(self, position: int) -> None:
        self._show_time()
        if not self.is_playing or self._wanted is not None:
            return
        if self._run and not 0 <= position - self._run[1] <= _JUMP:
            self._end_run()
        self._run = (self._run[0] if self._run else position, position)
        self.reached.emit(position / 1000)
        if self._until is not None and position >= self._until:
            self.pause()

    def _end_run(self) -> None:
        run = self._run
        self._run = None
        if run and run[1] > run[0]:
            self.played.emit(Span(run[0] / 1000, run[1] / 1000))

    def _show_time(self) -> None:
        position = self.media.position() if self.media else 0
        duration = self.media.duration() if self.media else 0
        self._toggle.setText("Pause" if self.is_playing else "Play")
        self._slider.setMaximum(duration)
        if not self._slider.isSliderDown():
            self._slider.setValue(position)
        times = f"{clock(position / 1000)} / {clock(duration / 1000)}" if duration else "Space plays from this turn"
        if self.speed != 1:
            times += f" · {self.speed:g}×"
        self._time.setText(times)

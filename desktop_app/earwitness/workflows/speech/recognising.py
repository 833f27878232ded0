"""Having the worker recognise recordings, with progress and the time left. What is done is kept as it goes."""

import time
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

from earwitness.domain.errors import InputError
from earwitness.domain.ids import content_hash
from earwitness.domain.progress import Progress, time_left
from earwitness.domain.speech.hearing import Hearing
from earwitness.domain.transcripts.transcript import Turn
from earwitness.domain.words import listed
from earwitness.speech import models
from earwitness.speech.jobs import Listen, Measure, Prepare, Recognised, Working
from earwitness.speech.models import DEFAULT, RECOGNISERS, require_extra
from earwitness.speech.process import RecordingError, Worker
from earwitness.store.datasets import erasures
from earwitness.store.speech import listenings
from earwitness.workflows.project import Project
from earwitness.workflows.user_settings import user_folder

__all__ = ["DEFAULT", "RECOGNISERS", "Options", "Recognition", "RecordingError", "require_extra"]

MOST_SPEAKERS = 8


class Options(NamedTuple):
    model: str = DEFAULT  # a publisher's name, or a folder
    language: str = ""  # empty: found in each recording
    speakers: int = 2  # where no transcript says who they are
    may_download: bool = False

    @property
    def models(self) -> models.Models:
        return models.Models(self.model, str(user_folder() / "speech-models"))

    def to_download(self) -> str:
        """Names what has yet to be downloaded, with its size. It is empty if nothing has."""
        missing = self.models.missing()
        return listed(missing) if missing else ""

    def require_ready(self) -> None:
        """Raises unless the models are on this computer, or may be downloaded."""
        missing = self.to_download()
        if missing and not self.may_download:
            raise InputError(f"Not on this computer yet: {missing}. Add --download to get that from Hugging Face.")


class Recognition:
    """One run over some recordings. Close it after use."""

    def __init__(self, project: Project, options: Options, progress: Progress) -> None:
        options.require_ready()
        self._db = project.db
        self._options = options
        self._progress = progress
        self._erasure = erasures.latest(project.db)
        self._lengths: dict[Path, float] = {}  # of the recordings that are not finished
        self._finished = 0.0  # seconds of recording
        self._is_prepared = False
        self._last: tuple[float, float] | None = None  # when the last clip came, and how far the run was then
        self._spent = self._gained = 0.0  # between clips: seconds of work, and of recording
        self._left = ""
        self._worker = Worker()

    def close(self) -> None:
        """Ends the worker."""
        self._worker.close()

    def expect(self, path: Path) -> None:
        """Counts a recording in. Raises `RecordingError` at once if it cannot be opened."""
        self._progress.report("Opening the recordings")
        self._lengths[path] = self._worker.do(Measure(str(path)), self._progress, self._report).seconds or 1

    def require_unerased(self) -> None:
        """Raises if anything was erased since the run began, as what was heard must not bring it back."""
        if erasures.latest(self._db) != self._erasure:
            raise InputError("Something was erased meanwhile, so nothing more was kept. Start again.")

    def hear(
        self, path: Path, recording: str, key: str | None = None, turns: Sequence[Turn] = (), may_keep: bool = True
    ) -> Hearing:
        """Returns what is heard in a recording. With `may_keep`, clips are stored until `finish` for resuming."""
        options = self._options
        model = content_hash(str(options.models.converted()))[:16]
        if not self._is_prepared:
            with closing(Worker()) as own:  # Converting takes more memory than listening, and would keep it.
                own.do(Prepare(options.models), self._progress, self._report)
            self._is_prepared = True

        def told(event: Working | Recognised) -> None:
            if isinstance(event, Working):
                self._progress.report(f"{event.doing} {path.name}{self._left}")
                return
            if may_keep:
                with self._db.writing():
                    self.require_unerased()
                    listenings.add_clip(self._db, recording, model, key, event.clip)
            self._advance(path, event.fraction)

        bare = tuple(Turn(turn.speaker, turn.role, turn.text) for turn in turns)
        job = Listen(
            options.models,
            str(path),
            options.language,
            options.speakers,
            bare,
            listenings.clips(self._db, recording, model),
        )
        self._last = None
        try:
            hearing = self._worker.do(job, self._progress, told).hearing
        finally:
            self._finished += self._lengths.pop(path, 0)
        assert hearing
        return hearing

    def finish(self, recording: str) -> None:
        """Deletes a recording's clips, within the transaction that stores the whole."""
        self.require_unerased()
        listenings.forget_clips(self._db, recording)

    def _report(self, event: Working | Recognised) -> None:
        if isinstance(event, Working):
            self._progress.report(event.doing, event.fraction)

    def _advance(self, path: Path, fraction: float) -> None:
        total = self._finished + sum(self._lengths.values())
        reached = self._finished + fraction * self._lengths.get(path, 0)
        if self._last:
            self._spent += time.monotonic() - self._last[0]
            self._gained += reached - self._last[1]
        self._last = (time.monotonic(), reached)
        if self._gained:
            self._left = f" · {time_left((total - reached) * self._spent / self._gained)}"
        self._progress.report(f"Listening to {path.name}{self._left}", reached / total)

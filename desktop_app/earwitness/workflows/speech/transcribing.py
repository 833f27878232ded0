"""Making transcripts from recordings."""

from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path

from earwitness.domain.errors import InputError
from earwitness.domain.progress import QUIETLY, Progress
from earwitness.domain.speech.authorship import TRANSCRIBED_BY
from earwitness.domain.speech.hearing import Hearing
from earwitness.domain.transcripts.read_options import Notes, ReadOptions
from earwitness.domain.transcripts.transcript import Details, Transcript
from earwitness.domain.words import clean_name, name_key, plural, quoted
from earwitness.formats.source import Source
from earwitness.store.datasets import datasets, erasures
from earwitness.store.speech import listenings
from earwitness.store.transcripts import imports, transcripts
from earwitness.workflows.project import Project
from earwitness.workflows.speech import comparing
from earwitness.workflows.speech.recognising import Options, Recognition, RecordingError
from earwitness.workflows.speech.voiced_turns import turns_of
from earwitness.workflows.transcripts import importing
from earwitness.workflows.transcripts.sources import Failure, Selection
from earwitness.workflows.verify import recordings


@dataclass
class Transcribed:
    keys: list[str] = field(default_factory=list)
    duplicates: int = 0
    failed: list[Failure] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)

    @property
    def sentence(self) -> str:
        """The result as the user is told it."""
        parts = [f"Transcribed {plural(len(self.keys), 'recording')}"]
        if self.duplicates:
            parts.append(f"{self.duplicates:,} already in the dataset (to do one anew, undo its import)")
        if self.failed:
            parts.append(f"{plural(len(self.failed), 'file')} failed")
        caution = " The words, speakers and roles are a machine's, and nobody has checked them." if self.keys else ""
        return f"{'; '.join(parts)}.{caution}"


class _OneTranscript(Selection):
    """Hands a transcript to the importer as if it had been read from the recording's file."""

    def __init__(self, path: Path, transcript: Transcript) -> None:
        super().__init__([])
        self.label = path.name
        self.sources = {path.name: Source.of(path)}
        self._transcript = transcript

    def read(self, name: str, options: ReadOptions, notes: Notes) -> Iterator[Transcript]:
        yield self._transcript


def files_in(paths: Sequence[Path]) -> list[Path]:
    """Returns these files, with each folder replaced by the recordings under it."""
    files = []
    for path in paths:
        files += sorted(filter(recordings.is_recording, path.rglob("[!.]*"))) if path.is_dir() else [path]
    return list(dict.fromkeys(files))


def are_recordings(paths: Sequence[Path]) -> bool:
    """Says whether these are recordings, or folders of them, with no transcript among them."""
    if not all(path.is_dir() or recordings.is_recording(path) for path in paths):
        return False
    return not Selection([path for path in paths if path.is_dir()]).sources and bool(files_in(paths))


def transcribe(
    project: Project, paths: Sequence[Path], dataset: str, options: Options, progress: Progress = QUIETLY
) -> Transcribed:
    """Transcribes each recording into a dataset. A bad one does not stop the rest, and each is kept as it is done."""
    project.require_whole()
    dataset = clean_name(dataset, "dataset")
    result = Transcribed()
    files = files_in(paths)
    if not files:
        raise InputError("There is no recording among these.")
    with closing(Recognition(project, options, progress)) as recognition:
        wanted: dict[str, tuple[Path, str]] = {}  # by the id that it will have
        for path in files:
            try:
                recording = recordings.fingerprint(path)
                if other := wanted.get(name_key(path.stem)):
                    raise InputError(f"{other[0]} would have the same id. Rename one of them.", file=str(path))
                if _is_known(project, dataset, path, recording):
                    result.duplicates += 1
                    continue
                recognition.expect(path)
                wanted[name_key(path.stem)] = (path, recording)
            except InputError as error:
                result.failed.append(Failure(str(path), str(error)))
        for path, recording in wanted.values():
            try:
                hearing = recognition.hear(path, recording)
            except RecordingError as error:
                result.failed.append(Failure(str(path), str(error)))
                continue
            recognition.require_unerased()
            keys = _import(project, dataset, path, hearing, result)
            with project.db.writing():
                recognition.finish(recording)
                for key in keys:
                    recordings.link(project, key, path)
                    comparing.store(project, key, recording, hearing)
    return result


def _is_known(project: Project, dataset: str, path: Path, recording: str) -> bool:
    """Says whether the dataset has this recording's transcript. Raises if the recording may not be transcribed."""
    db = project.db
    if any(recording in tombstone.recordings for tombstone in erasures.tombstones(db)):
        raise InputError("its words were erased from this project, and would come back.", file=path.name)
    known = transcripts.find(db, datasets.find(db, dataset) or "", path.stem)
    if known is None:
        return False
    listening = listenings.listening(db, known.key)
    if listening and listening.recording == recording and known.details.group(TRANSCRIBED_BY):
        return True
    raise InputError(
        f"the dataset {quoted(dataset)} already has a transcript {quoted(known.id)}. Check that against its "
        "recording on the Verify page, or transcribe into another dataset.",
        file=path.name,
    )


def _import(project: Project, dataset: str, path: Path, hearing: Hearing, result: Transcribed) -> list[str]:
    """Stores the transcript as any import is stored, so that it can be undone and erased words stay out."""
    details = Details(metadata={TRANSCRIBED_BY: hearing.model, "language": hearing.language})
    selection = _OneTranscript(path, Transcript(path.stem, turns_of(hearing), details, path.name))
    imported = importing.import_selection(project, selection, {path.name: ReadOptions()}, dataset, update=False)
    keys = imports.transcripts_of(project.db, imported.id)
    result.keys += keys
    result.failed += imported.failed
    result.warnings += imported.warnings
    if keys and hearing.voice_doubt:
        result.warnings.append(f"{path.name}: {hearing.voice_doubt}")
    return keys

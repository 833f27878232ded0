"""Bringing transcripts into a project."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from enum import Enum, auto
from pathlib import Path

from earwitness.domain.errors import CancelledError, InputError
from earwitness.domain.ids import new_id
from earwitness.domain.reading import ReadOptions
from earwitness.domain.transcript import DEFAULT_DATASET, TEXT_FIELDS, Details, Origin, Transcript, TranscriptSummary
from earwitness.domain.words import clean_name, listed, plural, quoted
from earwitness.formats.source import Source
from earwitness.formats.transcripts import read_transcripts
from earwitness.store import datasets, transcripts
from earwitness.store.transcripts import Authorship, Text
from earwitness.workflows.progress import QUIETLY, Progress
from earwitness.workflows.project import Project

# A transaction of this size holds the lock for a few milliseconds.
_BATCH_CHARACTERS = 150_000
_BATCH_TRANSCRIPTS = 50


@dataclass(frozen=True)
class Failure:
    file: str
    reason: str


@dataclass
class ImportResult:
    imported: int = 0
    updated: int = 0  # of those imported
    duplicates: int = 0
    failed: list[Failure] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    cancelled: bool = False

    @property
    def sentence(self) -> str:
        parts = [f"Imported {plural(self.imported, 'transcript')}"]
        if self.updated:
            parts[0] += f" ({self.updated:,} as an update)"
        if self.duplicates:
            parts.append(f"{self.duplicates:,} already in the project")
        if self.failed:
            parts.append(f"{plural(len(self.failed), 'file')} failed")
        return "; ".join(parts) + (". Cancelled: import again to finish." if self.cancelled else ".")


class _Outcome(Enum):
    NEW = auto()
    DUPLICATE = auto()
    NEW_DETAILS = auto()
    NEW_ROLES = auto()
    NEW_TEXT = auto()


def read(path: Path, options: ReadOptions, warn: Callable[[str], None]) -> Iterator[Transcript]:
    """A file's transcripts as they would be imported."""
    return read_transcripts(Source.of(path, options.encoding), options, warn)


def import_files(
    project: Project,
    paths: Sequence[Path],
    options: ReadOptions,
    dataset: str = DEFAULT_DATASET,
    update: bool = False,
    author: str = "",
    progress: Progress = QUIETLY,
) -> ImportResult:
    """Each file is read through once before any of it is stored, so a bad one leaves nothing behind."""
    label = listed((path.name for path in paths), limit=3).encode(errors="replace").decode()
    importer = _Importer(project, clean_name(dataset, "dataset"), update, Authorship(new_id(), author), label)
    try:
        for number, path in enumerate(paths):
            try:
                total = 0
                for total, _ in enumerate(importer.checked(read(path, options, importer.result.warnings.append)), 1):
                    progress.report(f"Reading {path.name}: {plural(total, 'transcript')}", number / len(paths))
                done = 0
                for batch in _batches(read(path, options, lambda _: None)):
                    progress.report(f"Importing {path.name}", (number + done / total) / len(paths))
                    importer.store(batch)
                    done += len(batch)
            except InputError as error:
                importer.result.failed.append(Failure(str(path), str(error.at(file=path.name))))
    except CancelledError:
        importer.result.cancelled = True
    return importer.result


class _Importer:
    def __init__(self, project: Project, dataset: str, update: bool, by: Authorship, label: str) -> None:
        self._db, self._dataset, self._update, self._by, self._label = project.db, dataset, update, by, label
        self.result = ImportResult()

    def checked(self, found: Iterable[Transcript]) -> Iterator[Transcript]:
        dataset = datasets.find(self._db, self._dataset)
        hashes, changed, ignored = dict[str, int](), list[str](), list[str]()
        for transcript in found:
            said = hash(tuple((turn.speaker, turn.text) for turn in transcript.turns))
            if hashes.setdefault(transcript.id, said) != said:
                raise InputError(f"the id {quoted(transcript.id)} is used for two different transcripts.")
            known = transcripts.find(self._db, dataset, transcript.id) if dataset and not self._update else None
            if known:
                outcome = self._outcome(known, transcript, Text.of(transcript.turns))
                if outcome is not _Outcome.DUPLICATE:
                    (changed if outcome is _Outcome.NEW_TEXT else ignored).append(transcript.id)
            yield transcript
        if changed:
            raise self._clash(changed)
        if ignored:
            self.result.warnings.append(
                f"The roles or details of {listed(map(quoted, ignored), limit=3)} differ from those in the project, "
                "which were kept. Import as an update to replace them."
            )

    def _clash(self, names: list[str]) -> InputError:
        return InputError(
            f"the dataset {quoted(self._dataset)} already holds {listed(map(quoted, names), limit=3)} with "
            "different text. Import as an update to make a new revision, or into another dataset."
        )

    def store(self, batch: Sequence[Transcript]) -> None:
        db, texts = self._db, [Text.of(transcript.turns) for transcript in batch]
        with db.writing():
            dataset = datasets.ensure(db, self._dataset)
            outcomes = [self._store_one(dataset, *pair) for pair in zip(batch, texts, strict=True)]
        duplicates = outcomes.count(_Outcome.DUPLICATE)
        self.result.duplicates += duplicates
        self.result.imported += len(batch) - duplicates
        self.result.updated += len(batch) - duplicates - outcomes.count(_Outcome.NEW)
        db.give_way()

    def _store_one(self, dataset: str, transcript: Transcript, text: Text) -> _Outcome:
        db = self._db
        known = transcripts.find(db, dataset, transcript.id)
        outcome = self._outcome(known, transcript, text) if known else _Outcome.NEW
        if outcome is _Outcome.NEW_TEXT and not self._update:
            raise self._clash([transcript.id])
        if known and (outcome is _Outcome.DUPLICATE or not self._update):
            return _Outcome.DUPLICATE
        transcripts.begin_import(db, str(self._by.import_id), self._label)
        if known is None:
            transcripts.add(db, dataset, transcript.id, transcript.details, transcript.source, text, self._by)
            return outcome
        if outcome is not _Outcome.NEW_DETAILS:
            transcripts.revise(db, known.key, text, self._by)
        transcripts.set_details(db, known.key, _overlaid(known.details, transcript.details), transcript.source)
        return outcome

    def _outcome(self, known: TranscriptSummary, transcript: Transcript, text: Text) -> _Outcome:
        # Corrections made since do not count. An update may go back to an earlier import's text.
        earlier = transcripts.imported_revisions(self._db, known.key)
        earlier = earlier[-1:] if self._update else earlier
        if any(revision.hash == text.hash for revision in earlier):
            same = _overlaid(known.details, transcript.details) == known.details
            return _Outcome.DUPLICATE if same else _Outcome.NEW_DETAILS
        said = [turn.text for turn in transcript.turns]
        if any([turn.text for turn in transcripts.turns(self._db, r.revision)] == said for r in earlier):
            return _Outcome.NEW_ROLES
        return _Outcome.NEW_TEXT


def _overlaid(old: Details, new: Details) -> Details:
    """What a file leaves blank stays as it was."""
    filled = {name: getattr(new, name) or getattr(old, name) for name in TEXT_FIELDS}
    origin = old.origin if new.origin is Origin.UNKNOWN else new.origin
    return replace(old, origin=origin, metadata={**old.metadata, **new.metadata}, **filled)


def _batches(found: Iterable[Transcript]) -> Iterator[list[Transcript]]:
    batch, size = [], 0
    for transcript in found:
        batch.append(transcript)
        size += sum(len(turn.text) for turn in transcript.turns)
        if size >= _BATCH_CHARACTERS or len(batch) >= _BATCH_TRANSCRIPTS:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch

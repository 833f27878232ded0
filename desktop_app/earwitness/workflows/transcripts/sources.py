"""The files that a user has chosen, and how each would be read."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path, PurePosixPath

from earwitness.domain.datasets.release import SIDECARS
from earwitness.domain.doubt import Doubt
from earwitness.domain.errors import InputError
from earwitness.domain.progress import QUIETLY, Progress
from earwitness.domain.transcripts.account import Account
from earwitness.domain.transcripts.read_options import Notes, ReadOptions
from earwitness.domain.transcripts.transcript import Role, Transcript
from earwitness.domain.words import listed
from earwitness.formats.archives import gather
from earwitness.formats.source import Source
from earwitness.formats.transcripts.metadata_sheet import MetadataSheet, is_metadata_sheet
from earwitness.formats.transcripts.published import COMPANIONS
from earwitness.formats.transcripts.reading import read_transcripts
from earwitness.formats.transcripts.writing import as_json

__all__ = ["Failure", "Inspection", "Selection", "Speakers", "as_json", "doubts_in", "inspect", "routine"]


@dataclass(frozen=True)
class Failure:
    file: str
    reason: str


class Selection:
    """Files, with folders and zip files opened up, and the metadata sheet if there is one."""

    def __init__(self, paths: Sequence[Path], metadata: Path | None = None) -> None:
        found = gather(paths)
        self.label = (
            listed((path.name or path.absolute().name for path in paths), limit=3).encode(errors="replace").decode()
        )
        self.failed = [Failure(file, str(error)) for file, error in found.failed]
        names = {source.name for source in found.sources}
        skipped = found.skipped
        self._sheet_source = Source.of(metadata) if metadata else None
        self.sources: dict[str, Source] = {}
        for source in found.sources:
            path = PurePosixPath(source.name)
            is_sidecar = len(names) > 1 and path.name.endswith(SIDECARS)
            if is_sidecar or (path.name in COMPANIONS and str(path.with_name("prepared_input.json")) in names):
                skipped.append(source.name)
            elif metadata and Path(source.path).absolute() == metadata.absolute():
                continue
            elif not self._sheet_source and len(names) > 1 and is_metadata_sheet(source):
                self._sheet_source = source
            else:
                self.sources[source.name] = source
        self._skipped = skipped
        self._sheet = MetadataSheet(self._sheet_source) if self._sheet_source else None

    @property
    def sheet_name(self) -> str:
        return self._sheet.name if self._sheet else ""

    def read(self, name: str, options: ReadOptions, notes: Notes) -> Iterator[Transcript]:
        """Yields one file's transcripts, with the metadata sheet's details joined to them."""
        for transcript in read_transcripts(self.sources[name], options, notes):
            joined = self._sheet.joined(transcript) if self._sheet else transcript
            yield replace(joined, details=replace(joined.details, origin=options.origin)) if options.origin else joined

    def warnings(self) -> list[str]:
        """Returns the warnings about the selection as a whole, once every file has been read."""
        skipped = [f"Skipped, not being transcripts: {listed(self._skipped, limit=6)}."] if self._skipped else []
        if any(name.endswith(COMPANIONS[0]) for name in self._skipped):
            skipped.append(
                "For InterviewSim's own answers and scores, import the folder under Simulate, Fidelity, or "
                "with `fidelity import`."
            )
        return skipped + (self._sheet.warnings() if self._sheet else [])


@dataclass
class Speakers:
    """How often each label speaks in a file, and as what."""

    turns: Counter[str] = field(default_factory=Counter)
    _roles: Counter[tuple[str, Role]] = field(default_factory=Counter)

    def add(self, transcript: Transcript) -> None:
        """Counts a transcript's turns."""
        self.turns.update(turn.speaker for turn in transcript.turns if turn.speaker)
        self._roles.update((turn.speaker, turn.role) for turn in transcript.turns)

    def role(self, label: str) -> Role:
        """Returns the role that a label has most often."""
        return max(Role, key=lambda role: self._roles[label, role])


@dataclass
class Inspection:
    """How some files would be read."""

    transcripts: list[Transcript] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    failed: list[Failure] = field(default_factory=list)
    doubts: list[Doubt] = field(default_factory=list)
    accounts: dict[str, Account] = field(default_factory=dict)  # by file


def inspect(selection: Selection, options: ReadOptions) -> Inspection:
    """Reads every file without storing anything."""
    found = Inspection(failed=list(selection.failed))
    for name, source in selection.sources.items():
        notes = Notes()
        try:
            transcripts = list(selection.read(name, options, notes))
        except InputError as error:
            found.failed.append(Failure(source.path, str(error)))
            continue
        for transcript in transcripts:
            notes.account.add_speech(transcript)
        found.transcripts += transcripts
        found.warnings += [f"{name}: {warning}" for warning in notes.warnings]
        found.doubts += notes.doubts
        found.accounts[name] = notes.account
    found.warnings += selection.warnings()
    return found


def doubts_in(selection: Selection, options: ReadOptions, progress: Progress = QUIETLY) -> list[Doubt]:
    """Reads every file through, keeping nothing but the doubts. A file that cannot be read has none."""
    doubts = []
    for name in selection.sources:
        notes = Notes()
        with suppress(InputError):
            for _ in selection.read(name, options, notes):
                progress.report(f"Checking {name}")
            doubts += notes.doubts
    return doubts


def routine(warnings: Sequence[str], doubts: Sequence[Doubt]) -> list[str]:
    """Returns the warnings that do not merely repeat a doubt."""
    repeated = {doubt.reason for doubt in doubts} | {f"{doubt.file}: {doubt.reason}" for doubt in doubts}
    return [warning for warning in warnings if warning not in repeated]

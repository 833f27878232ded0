"""The files that a user has chosen, and how each would be read."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path, PurePosixPath

from earwitness.domain.datasets.release import SIDECARS
from earwitness.domain.errors import InputError
from earwitness.domain.transcripts.read_options import Notes, ReadOptions
from earwitness.domain.transcripts.transcript import Role, Transcript
from earwitness.domain.words import listed
from earwitness.formats.archives import gather
from earwitness.formats.source import Source
from earwitness.formats.transcripts.metadata_sheet import MetadataSheet, is_metadata_sheet
from earwitness.formats.transcripts.published import COMPANIONS
from earwitness.formats.transcripts.reading import read_transcripts
from earwitness.formats.transcripts.writing import as_json

__all__ = ["Failure", "Selection", "Speakers", "as_json", "inspect"]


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


def inspect(selection: Selection, options: ReadOptions) -> tuple[list[Transcript], list[str], list[Failure]]:
    """Reads every file without storing anything, and returns the transcripts, the warnings and the failures."""
    found: list[Transcript] = []
    warnings: list[str] = []
    failed = list(selection.failed)
    for name, source in selection.sources.items():
        notes = Notes()
        try:
            found += list(selection.read(name, options, notes))
            warnings += [f"{name}: {warning}" for warning in notes.warnings]
        except InputError as error:
            failed.append(Failure(source.path, str(error)))
    return found, warnings + selection.warnings(), failed

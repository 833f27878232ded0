"""Checking transcripts against their recordings."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple

from earwitness.domain.errors import InputError
from earwitness.domain.progress import QUIETLY, Progress
from earwitness.domain.speech.authorship import is_written_by
from earwitness.domain.transcripts.transcript import TranscriptSummary
from earwitness.domain.verify.finding import Finding
from earwitness.domain.words import listed, plural, quoted
from earwitness.store.datasets import erasures
from earwitness.store.speech import listenings
from earwitness.store.transcripts import transcripts
from earwitness.store.verify import findings
from earwitness.workflows.project import Project
from earwitness.workflows.speech import comparing
from earwitness.workflows.speech.recognising import Options, Recognition, RecordingError
from earwitness.workflows.transcripts.sources import Failure
from earwitness.workflows.verify import recordings


@dataclass
class Listened:
    """What a run came to. Those that had been heard before are counted as checked too."""

    listened: int = 0
    checked: int = 0
    unlinked: int = 0
    findings: int = 0  # that are open
    failed: list[Failure] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)

    @property
    def sentence(self) -> str:
        """The result as the user is told it."""
        parts = [
            f"Checked {plural(self.checked, 'transcript')} against the recording",
            plural(self.findings, "finding"),
        ]
        if self.unlinked:
            parts.append(f"{plural(self.unlinked, 'has', 'have')} no recording linked")
        if self.failed:
            parts.append(f"{plural(len(self.failed), 'recording')} failed")
        return "; ".join(parts) + "."


class _Wanted(NamedTuple):
    summary: TranscriptSummary
    path: Path
    recording: str


def with_recordings(project: Project, keys: Collection[str]) -> list[TranscriptSummary]:
    """Returns those of these transcripts that have a recording linked."""
    wanted = set(keys)
    found = [transcripts.by_key(project.db, key) for key in transcripts.with_recordings(project.db) if key in wanted]
    return list(filter(None, found))


def listen(
    project: Project, summaries: Sequence[TranscriptSummary], options: Options, progress: Progress = QUIETLY
) -> Listened:
    """Recognises the recordings of these transcripts, unless this model has. A bad recording does not stop the rest."""
    db = project.db
    result = Listened()
    with closing(Recognition(project, options, progress)) as recognition:
        wanted = []
        for summary in summaries:
            path = recordings.path_of(project, summary)
            if path is None:
                result.unlinked += 1
                continue
            try:
                recording = recordings.fingerprint(path)
                if not _is_heard(project, summary, recording, options):
                    recognition.expect(path)
                    wanted.append(_Wanted(summary, path, recording))
            except InputError as error:
                result.failed.append(Failure(str(path), str(error)))
        erased_from = {record for tombstone in erasures.tombstones(db) for record in tombstone.records}
        for summary, path, recording in wanted:
            current = transcripts.by_key(db, summary.key)
            if current is None:
                continue
            turns = transcripts.turns(db, current.revision)
            try:
                # Only the whole can be cleared of what was erased, so no part of such a recording is kept before.
                hearing = recognition.hear(path, recording, turns, may_keep=summary.key not in erased_from)
            except RecordingError as error:
                result.failed.append(Failure(str(path), str(error)))
                continue
            with db.writing():
                recognition.finish(recording)
                now = transcripts.by_key(db, summary.key)
                if now and now.recording == summary.recording:
                    comparing.store(db, summary.key, recording, hearing)
                    result.listened += 1
    _take_stock(project, summaries, result)
    return result


def _is_heard(project: Project, summary: TranscriptSummary, recording: str, options: Options) -> bool:
    """Says whether listening would add nothing. The model that wrote a transcript does not replace another's check."""
    known = listenings.listening(project.db, summary.key)
    hearing = listenings.hearing(project.db, summary.key)
    if known is None or hearing is None or known.recording != recording:
        return False
    model = options.models.name
    if not known.belongs or options.language not in ("", hearing.language):
        return False  # The text may have been replaced since, and nothing of another's recording was kept.
    return known.model == model or is_written_by(summary.details, model)


def _take_stock(project: Project, summaries: Sequence[TranscriptSummary], result: Listened) -> None:
    result.findings = sum(1 for _ in open_findings(project, summaries))
    own = []
    for summary in summaries:
        known = listenings.listening(project.db, summary.key)
        hearing = listenings.hearing(project.db, summary.key)
        if known and hearing and known.belongs:
            result.checked += known.is_a_check
            if known.is_own:
                own.append(quoted(summary.id))
            if hearing.voice_doubt:
                result.warnings.append(f"{summary.id}: its speakers were not checked. {hearing.voice_doubt}")
    if own:
        result.warnings.append(
            "Not counted as checked, as the text is, or looks like, this model's own work: "
            f"{listed(own, limit=5)}. Choose another model."
        )


def open_findings(
    project: Project, summaries: Sequence[TranscriptSummary]
) -> Iterator[tuple[TranscriptSummary, Finding]]:
    """Yields the findings from listening, without those dismissed. One about a whole transcript lists every turn."""
    db = project.db
    for summary in summaries:
        if comparison := comparing.load(db, summary.key):
            dismissed = findings.dismissed(db, summary.key)
            for finding in comparison.findings(transcripts.turns(db, summary.revision)):
                if finding.time and finding.mark not in dismissed:
                    yield summary, replace(finding, turns=finding.turns or tuple(range(1, summary.turns + 1)))

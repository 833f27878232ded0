"""Checking transcripts against their recordings."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple

from earwitness.domain.errors import InputError
from earwitness.domain.progress import QUIETLY, Progress
from earwitness.domain.speech.authorship import is_written_by
from earwitness.domain.speech.sample import Heard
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
    findings: list[tuple[TranscriptSummary, Finding]] = field(default_factory=list)  # that are open
    failed: list[Failure] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)

    @property
    def sentence(self) -> str:
        """The result as the user is told it."""
        parts = [
            f"Checked {plural(self.checked, 'transcript')} against the recording",
            plural(len(self.findings), "finding"),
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
    project: Project,
    summaries: Sequence[TranscriptSummary],
    options: Options,
    progress: Progress = QUIETLY,
    again: bool = False,
) -> Listened:
    """Recognises the recordings of these transcripts. A bad recording does not stop the rest.

    One that this model has heard is passed over, unless it is wanted `again`.
    """
    db = project.db
    tombstones = erasures.tombstones(db)
    withdrawn = {recording for each in tombstones if each.withdrawn for recording in each.recordings}
    erased_from = {record for each in tombstones for record in (*each.records, *each.recordings)}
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
                if recording in withdrawn:
                    raise InputError("its interview was withdrawn from this project.", file=path.name)
                if again or not _is_heard(project, summary, recording, options):
                    recognition.expect(path)
                    wanted.append(_Wanted(summary, path, recording))
            except InputError as error:
                result.failed.append(Failure(str(path), str(error)))
        for summary, path, recording in wanted:
            current = transcripts.by_key(db, summary.key)
            if current is None:
                continue
            turns = transcripts.turns(db, current.revision)
            try:
                # Only the whole can be cleared of what was erased, so no part of such a recording is kept before.
                may_keep = erased_from.isdisjoint((summary.key, recording))
                hearing = recognition.hear(path, recording, summary.key, turns, may_keep)
            except RecordingError as error:
                result.failed.append(Failure(str(path), str(error)))
                continue
            with db.writing():
                recognition.finish(recording)
                now = transcripts.by_key(db, summary.key)
                if now and now.recording == summary.recording:
                    comparing.store(project, summary.key, recording, hearing)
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
    return options.language in ("", hearing.language) and (
        known.model == model or is_written_by(summary.details, model)
    )


class Outcome(NamedTuple):
    """Where one transcript stands against its recording now."""

    summary: TranscriptSummary
    heard: Heard
    findings: list[Finding] | None  # not dismissed; None if the words that were heard are not in the project
    voice_doubt: str = ""


def outcomes(project: Project, summaries: Iterable[TranscriptSummary]) -> Iterator[Outcome]:
    """Yields the outcome of each that has been listened to. A finding about a whole transcript lists every turn."""
    db = project.db
    listened_to = listenings.listened_to(db)
    for summary in summaries:
        heard = listenings.heard(db, summary.key) if summary.key in listened_to else None
        if heard is None:
            continue
        compared = comparing.compared(project, summary.key)
        if compared is None:
            yield Outcome(summary, heard, None)
        elif not _is_replaced(project, summary, heard):
            dismissed = findings.dismissed(db, summary.key)
            every_turn = tuple(range(1, summary.turns + 1))
            found = [each for each in compared.findings if each.time and each.mark not in dismissed]
            yield Outcome(
                summary,
                heard._replace(listening=compared.as_it_stands(heard.listening)),
                [replace(each, turns=each.turns or every_turn) for each in found],
                compared.alignment.hearing.voice_doubt,
            )


def _is_replaced(project: Project, summary: TranscriptSummary, heard: Heard) -> bool:
    """Says whether another file has the recording's name by now. One that is out of reach is taken to be the same."""
    path = recordings.path_of(project, summary)
    with suppress(InputError):
        return bool(path and recordings.fingerprint(path) != heard.listening.recording)
    return False


def _take_stock(project: Project, summaries: Sequence[TranscriptSummary], result: Listened) -> None:
    own = []
    for summary, heard, found, voice_doubt in outcomes(project, summaries):
        result.findings += [(summary, finding) for finding in found or ()]
        if found is not None and heard.listening.belongs:
            result.checked += heard.listening.is_a_check
            if heard.listening.is_own:
                own.append(quoted(summary.id))
            if voice_doubt:
                result.warnings.append(f"{summary.id}: its speakers were not checked. {voice_doubt}")
    if own:
        result.warnings.append(
            "Not counted as checked, as the text is, or looks like, this model's own work: "
            f"{listed(own, limit=5)}. Choose another model."
        )

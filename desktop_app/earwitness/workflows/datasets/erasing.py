"""Withdrawing a participant, and making a redaction permanent. These alone really delete."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from functools import partial

from earwitness.domain.datasets.scrubbing import Scrubber, quotes_in
from earwitness.domain.datasets.tombstone import Erasure, Tombstone, gaps_of, person_mark
from earwitness.domain.progress import QUIETLY, Progress
from earwitness.domain.transcripts.transcript import Role, Transcript, TranscriptSummary, Turn
from earwitness.domain.verify.edits import REDACTED
from earwitness.domain.words import name_key
from earwitness.store import backups
from earwitness.store.datasets import deletion, erasures, rewriting
from earwitness.store.project_file import get_value
from earwitness.store.simulation import exams, simulations, subjects
from earwitness.workflows.datasets.erasure_plan import Plan, versions_of
from earwitness.workflows.project import Project
from earwitness.workflows.studies.cutting import masked_holding
from earwitness.workflows.transcripts import browsing
from earwitness.workflows.verify import rules
from earwitness.workflows.verify.deciding import summary_of


def erase(project: Project, plan: Plan, progress: Progress = QUIETLY) -> None:
    """All or nothing. Once the records are gone it cannot be cancelled, and the file is rewritten."""
    db, scrubber = project.db, Scrubber(plan.phrases)
    project.require_whole()
    progress.report("Erasing")
    backups.require_whole(db)  # or the backups would go, and the file could not be rewritten
    with erasures.erasing(db):
        chosen = [summary_of(project, summary.key) for summary in plan.transcripts]
        versions = [version for summary in chosen for version in versions_of(project, summary)]
        keys = [summary.key for summary in chosen]
        simulated = subjects.resting_on(db, keys)
        prepared = subjects.items(db, simulated, keys)
        items = deletion.items_of(db, [revision for revision, _ in versions]) | prepared
        if plan.is_withdrawal:
            deletion.delete_items(db, prepared)
        subjects.erase(db, simulated, keys, None if plan.is_withdrawal else scrubber.text)
        exams.erase(db, keys, None if plan.is_withdrawal else scrubber.text)
        act = partial(_withdraw, person=plan.person) if plan.is_withdrawal else _redact
        simulations.erase(db, keys, plan.is_withdrawal)
        simulations.forget_stopped(db, lambda turns: scrubber.turns(turns) != tuple(turns))
        tombstone = act(project, chosen, [version for _, version in versions], items, scrubber)
        _forget_names(project, scrubber)
        erasures.add(db, plan.summary, tombstone, plan.holders)
        rewriting.scrub_warnings(db, scrubber)
        # A file may be named after the person, so the list that is kept has less than the one that was shown.
        in_use = {name for summary in browsing.each_summary(project) for name in (summary.id, summary.source)}
        gone = {name for summary in chosen for name in (summary.id, summary.source) if len(name) > 3} - in_use
        rewriting.scrub_file_names(db, Scrubber([*scrubber.for_names().phrases, *gone]))
        progress.check()
    finish(project)


def _withdraw(
    project: Project,
    chosen: Sequence[TranscriptSummary],
    versions: Sequence[Transcript],
    items: Collection[str],
    scrubber: Scrubber,
    person: str,
) -> Tombstone:
    db, secret = project.db, get_value(project.db, "secret")
    said = {
        quote
        for version in versions
        for turn in version.turns
        if turn.role is not Role.INTERVIEWER
        for quote in quotes_in(turn.text)
    }
    deletion.delete_transcripts(db, [summary.key for summary in chosen])
    others = " ".join(summary.details.person for summary in browsing.each_summary(project))
    names = Scrubber([p for p in scrubber.for_names().phrases if not Scrubber([p]).spans(others)], is_wary=True)
    rewriting.scrub_notes(db, lambda note: REDACTED if quotes_in(note) & said else names.text(note))
    datasets = {s.dataset for s in chosen if person and name_key(s.details.person) == name_key(person)}
    return Tombstone(
        records=[*(summary.key for summary in chosen), *items],
        people=[person_mark(secret, dataset, person) for dataset in sorted(datasets)],
        withdrawn=_likenesses(version.turns for version in versions),
    )


def _likenesses(versions: Iterable[Sequence[Turn]]) -> list[tuple[str, ...]]:
    from earwitness.checks.recognition import likeness_of

    return sorted({tuple(part.hex() for part in likeness_of(turns)) for turns in versions})


def _redact(
    project: Project,
    chosen: Sequence[TranscriptSummary],
    versions: Sequence[Transcript],
    items: Collection[str],
    scrubber: Scrubber,
) -> Tombstone:
    db = project.db
    cut_anew = masked_holding(project, set(items), scrubber)
    for summary in chosen:
        rewriting.scrub_transcript(db, summary.key, scrubber)
    held = rewriting.scrub_items(db, items, scrubber, cut_anew())
    keys = [s.key for s in chosen]
    thorough = scrubber.with_parts(scrubber.text(t.text) for v in versions for t in v.turns)
    rewriting.scrub_notes(db, thorough.text, items)
    rewriting.scrub_decision_notes(db, thorough.text, keys)
    rewriting.scrub_notes(db, Scrubber(scrubber.phrases, is_wary=True).text)
    return Tombstone(
        records=[*keys, *held],
        gaps=sorted({gap for version in versions for gap in gaps_of(version, scrubber)}),
        redacted=_likenesses(scrubber.turns(version.turns) for version in versions),
    )


def _forget_names(project: Project, scrubber: Scrubber) -> None:
    known = rules.load(project)
    erased = scrubber.with_parts(())
    kept = tuple(name for name in known.thresholds.names if not scrubber.spans(name) and erased.text(name) != REDACTED)
    if kept != known.thresholds.names:
        rules.save(project, replace(known, thresholds=replace(known.thresholds, names=kept)))


def finish(project: Project) -> None:
    backups.remove_all(project.db)
    erasures.rewrite_file(project.db)


def is_unfinished(project: Project) -> bool:
    return erasures.is_unfinished(project.db)


def past(project: Project) -> list[Erasure]:
    return erasures.past(project.db)

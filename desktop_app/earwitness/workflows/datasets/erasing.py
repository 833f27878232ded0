"""Withdrawing a participant, and making a redaction permanent. These alone really delete.

What each takes is set out in `store.datasets.what_erasure_removes`.
"""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from earwitness.domain.datasets.identifiers import fields_of
from earwitness.domain.datasets.pseudonyms import Key
from earwitness.domain.datasets.scrubbing import NoteScrubber, Scrubber
from earwitness.domain.datasets.tombstone import Erasure, Gap, Tombstone, gaps_of, name_mark, person_mark
from earwitness.domain.errors import InputError
from earwitness.domain.progress import QUIETLY, Progress
from earwitness.domain.transcripts.transcript import Role, Transcript, TranscriptSummary, Turn
from earwitness.domain.verify.edits import REDACTED
from earwitness.domain.words import name_key
from earwitness.formats.release_files import remove_half_made
from earwitness.store import backups
from earwitness.store.datasets import erasure_rewriting, erasures, pseudonyms, releases, stored_passages
from earwitness.store.datasets.erasure_reach import Reach, reach_of
from earwitness.store.datasets.what_erasure_removes import delete_owned, discard_derived
from earwitness.store.project_file import get_value
from earwitness.store.simulation import simulations
from earwitness.store.tables.columns import Holds
from earwitness.store.tables.table import Owner
from earwitness.workflows.datasets.erasure_plan import ErasurePlan, is_said_anywhere, versions_of
from earwitness.workflows.passages import codes
from earwitness.workflows.project import Project
from earwitness.workflows.speech import comparing
from earwitness.workflows.studies.cutting import prepare_recut
from earwitness.workflows.transcripts import browsing
from earwitness.workflows.verify import recordings, rules
from earwitness.workflows.verify.deciding import summary_of


def erase(project: Project, plan: ErasurePlan, progress: Progress = QUIETLY) -> None:
    """Carries out the plan, all or nothing.

    Once the records are gone it cannot be cancelled, and the file is rewritten.
    """
    db = project.db
    scrubber = plan.scrubber
    if not plan.transcripts:
        raise InputError("Every place of those words is doubtful, and none is chosen, so there is nothing to erase.")
    project.require_whole()
    progress.report("Erasing")
    backups.require_whole(db)  # or the backups would go, and the file could not be rewritten
    with erasures.erasing(db):
        chosen = [summary_of(project, summary.key) for summary in plan.transcripts]
        versions: list[Transcript] = []
        for summary in chosen:
            versions += versions_of(project, summary).values()
        reach = reach_of(db, [summary.key for summary in chosen])
        heard_in = recordings.fingerprints(project, chosen)
        codes.before_an_erasure(project, scrubber.for_names().places)
        if plan.is_withdrawal:
            tombstone = _withdraw(project, reach, chosen, versions, plan)
        else:
            tombstone = _redact(project, reach, versions, scrubber)
        comparing.erase_elsewhere(project, heard_in, scrubber.for_names().phrases)
        simulations.forget_stopped(db, lambda turns: scrubber.turns(turns) != tuple(turns))
        _forget_names(project, scrubber)
        _forget_originals(project, scrubber, versions)
        erasures.add(db, plan.summary, replace(tombstone, recordings=heard_in), plan.holders)
        erasure_rewriting.scrub_everywhere(db, Holds.WARNING, scrubber)
        # A file may be named after the person, so the list that is kept has less than the one that was shown.
        erasure_rewriting.scrub_everywhere(db, Holds.FILE_NAME, _for_file_names(project, chosen, scrubber))
        progress.check()
        for path in releases.unfinished(db):
            remove_half_made(Path(path).parent)
            releases.forget_unfinished(db, path)
    finish(project)


def _withdraw(
    project: Project,
    reach: Reach,
    chosen: Sequence[TranscriptSummary],
    versions: Sequence[Transcript],
    plan: ErasurePlan,
) -> Tombstone:
    db = project.db
    person = plan.person
    delete_owned(db, reach)

    others = " ".join(summary.details.person for summary in browsing.each_summary(project))
    own = [name for name in plan.scrubber.for_names().phrases if name not in plan.spared]
    names = [name for name in own if not Scrubber([name]).spans(others)]
    said = []
    for version in versions:
        said += [turn.text for turn in version.turns if turn.role is not Role.INTERVIEWER]
    erasure_rewriting.scrub_everywhere(db, Holds.NOTE, NoteScrubber(names, said))

    datasets = {each.dataset for each in chosen if person and name_key(each.details.person) == name_key(person)}
    secret = get_value(db, "secret")
    return Tombstone(
        records=[*reach[Owner.TRANSCRIPT], *reach[Owner.ITEM]],
        people=[person_mark(secret, dataset, person) for dataset in sorted(datasets)],
        names=[name_mark(secret, name) for name in names],
        withdrawn=_likenesses(version.turns for version in versions),
    )


def _redact(project: Project, reach: Reach, versions: Sequence[Transcript], scrubber: Scrubber) -> Tombstone:
    db = project.db
    cut_anew = prepare_recut(project, set(reach[Owner.ITEM]), scrubber)
    for key in reach[Owner.TRANSCRIPT]:
        erasure_rewriting.scrub_revisions(db, key, scrubber)
        erasure_rewriting.scrub_name(db, key, scrubber)
    erasure_rewriting.scrub_owned(db, Holds.SPEECH, scrubber, reach)
    anew = cut_anew()
    moved = stored_passages.moves_of(db, reach[Owner.ITEM], scrubber, anew)
    changed_items = erasure_rewriting.scrub_items(db, reach[Owner.ITEM], scrubber, anew)
    stored_passages.shift(db, moved)
    discard_derived(db, {**reach, Owner.ITEM: changed_items})

    remaining = []
    gaps: set[Gap] = set()
    for version in versions:
        remaining += [scrubber.text(turn.text) for turn in version.turns]
        gaps.update(gaps_of(version, scrubber))
    erasure_rewriting.scrub_owned(db, Holds.NOTE, scrubber.with_parts(remaining), reach)
    erasure_rewriting.scrub_everywhere(
        db, Holds.NOTE, Scrubber(scrubber.phrases, is_wary=True, choices=scrubber.choices)
    )
    return Tombstone(
        records=[*reach[Owner.TRANSCRIPT], *changed_items],
        gaps=sorted(gaps),
        moved=moved,
        redacted=_likenesses(scrubber.turns(version.turns) for version in versions),
    )


def _likenesses(versions: Iterable[Sequence[Turn]]) -> list[tuple[str, ...]]:
    from earwitness.checks.known_interviews import likeness_of  # numpy is slow to load

    found = set()
    for turns in versions:
        found.add(tuple(part.hex() for part in likeness_of(turns)))
    return sorted(found)


def _forget_names(project: Project, scrubber: Scrubber) -> None:
    """Takes the erased names off the list of those that count as personal data."""
    known = rules.load(project)
    erased = scrubber.with_parts(())
    kept = tuple(name for name in known.thresholds.names if not scrubber.spans(name) and erased.text(name) != REDACTED)
    if kept != known.thresholds.names:
        rules.save(project, replace(known, thresholds=replace(known.thresholds, names=kept)))


def _forget_originals(project: Project, scrubber: Scrubber, versions: Sequence[Transcript]) -> None:
    """Takes the erased words, and what stood in the erased text, out of the key.

    An original stays while any transcript has it, since exports would otherwise carry it unreplaced and unseen.
    """
    key = pseudonyms.key(project.db)
    if not key.entries:
        return
    were_said = _originals_in(versions, key)
    in_details = _originals_in((Transcript(each.id, (), each.details) for each in browsing.each_summary(project)), key)

    def is_erased(original: str) -> bool:
        is_reached = original in were_said or bool(scrubber.places(original))
        return is_reached and original not in in_details and not is_said_anywhere(project, original)

    pseudonyms.erase(project.db, is_erased)


def _originals_in(transcripts: Iterable[Transcript], key: Key) -> set[str]:
    found: set[str] = set()
    for transcript in transcripts:
        fields = list(fields_of(transcript))
        matcher = key.matcher(*(field.text for field in fields))
        for field in fields:
            found.update(place.phrase for place in field.places(matcher))
    return found


def _for_file_names(project: Project, chosen: Sequence[TranscriptSummary], scrubber: Scrubber) -> Scrubber:
    """Adds the names and source files of the erased transcripts, where nothing in the project has them any more."""
    gone = set()
    for summary in chosen:
        gone |= {name for name in (summary.id, summary.source) if len(name) > 3}
    for summary in browsing.each_summary(project):
        gone -= {summary.id, summary.source}
    return Scrubber([*scrubber.for_names().phrases, *gone])


def finish(project: Project) -> None:
    """Removes the backups and rewrites the file, so that neither holds a trace of what was erased."""
    backups.remove_all(project.db)
    erasures.rewrite_file(project.db)


def is_unfinished(project: Project) -> bool:
    """Says whether an erasure was interrupted before the file was rewritten."""
    return erasures.is_unfinished(project.db)


def past(project: Project) -> list[Erasure]:
    """Returns the project's erasures, oldest first."""
    return erasures.past(project.db)

"""Withdrawing a participant, and making a redaction permanent. These alone really delete."""

import os
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from urllib.parse import urlsplit

from earwitness.domain.edits import REDACTED
from earwitness.domain.errors import EarwitnessError, InputError
from earwitness.domain.scrubbing import Scrubber, quotes_in
from earwitness.domain.tombstone import Erasure, Tombstone, gaps_of, person_mark
from earwitness.domain.transcript import Role, Transcript, TranscriptSummary
from earwitness.domain.words import listed, name_key, plural, quoted
from earwitness.store import corrections, deletion, erasures, findings, judges, releases, rewriting, transcripts
from earwitness.store.project_file import get_value
from earwitness.workflows import browsing
from earwitness.workflows.progress import QUIETLY, Progress
from earwitness.workflows.project import SUFFIX, Project
from earwitness.workflows.verify import recordings, rules, scan
from earwitness.workflows.verify.deciding import summary_of


@dataclass(frozen=True)
class Plan:
    """What an erasure would reach, and what it cannot."""

    is_withdrawal: bool
    transcripts: tuple[TranscriptSummary, ...]
    phrases: tuple[str, ...]  # for a withdrawal, the person's name
    revisions: int
    items: int
    ratings: int
    notes: tuple[str, ...]
    holders: tuple[str, ...]
    person: str = ""  # who is withdrawn

    @property
    def summary(self) -> str:
        reach = listed(
            [
                plural(len(self.transcripts), "transcript"),
                plural(self.revisions, "revision"),
                plural(self.items, "study item"),
            ]
        )
        if self.is_withdrawal:
            return f"Withdrawal of {reach}, with {plural(self.ratings, 'rating')}."
        return f"Permanent redaction of {plural(len(self.phrases), 'phrase')}, in {reach}."


def people(project: Project, dataset: str) -> list[str]:
    (found,) = browsing.named_datasets(project, [dataset])
    return sorted(
        {summary.details.person for summary in transcripts.of_dataset(project.db, found.id)} - {""}, key=name_key
    )


def redactions(project: Project, key: str) -> list[str]:
    """What reviewers have redacted or renamed, and earlier revisions still hold."""
    return list(
        dict.fromkeys(phrase for revision in corrections.revisions(project.db, key) for phrase in revision.redacted)
    )


def plan_withdrawal(
    project: Project, person: str = "", keys: Sequence[str] = (), dataset: str = "", progress: Progress = QUIETLY
) -> Plan:
    """Of a person's transcripts, or of these, and of every copy of them."""
    scan.scan(project, progress)
    names = {each.name for each in browsing.named_datasets(project, [dataset] if dataset else [])}
    everyone = {summary.key: summary for summary in browsing.each_summary(project)}
    theirs = [s for s in everyone.values() if person.strip() and name_key(s.details.person) == name_key(person)]
    chosen = {
        s.key: s for s in (*(s for s in theirs if s.dataset in names), *(summary_of(project, key) for key in keys))
    }
    if not chosen:
        raise InputError(f"no transcript has the person {quoted(person)}.", file=project.path.name)
    if not dataset and len(places := {summary.dataset for summary in theirs}) > 1:
        cause = f"{quoted(person)} is in {listed(map(quoted, sorted(places)))}, and may not be one person."
        raise InputError(f"{cause} Withdraw from each, with --dataset.")
    copies = [everyone[key] for key in _copies(project, chosen) if key in everyone]
    notes = [f"That includes {plural(len(copies), 'copy', 'copies')}: {_named(copies)}."] if copies else []
    reached = (*chosen.values(), *copies)
    # A name that others in the project go by, such as P1 in another dataset, is not theirs alone.
    staying = [s for s in everyone.values() if s not in reached] if person.strip() else []
    namesakes = [s for s in staying if name_key(s.details.person) == name_key(person)]
    phrases = (theirs[0].details.person,) if theirs and not namesakes else ()
    notes += [f"The same name stays on {_named(namesakes)}."] * bool(namesakes)
    return replace(_plan(project, True, reached, phrases, notes, progress), person=person.strip())


def _copies(project: Project, chosen: Collection[str]) -> Iterator[str]:
    from earwitness.checks.duplicates import Sketch, is_copy

    sketches = {each.key: Sketch(each.exact, each.near) for each, _, _ in findings.scans(project.db)}
    theirs = [sketches[key] for key in chosen if key in sketches]
    return (key for key, sketch in sketches.items() if key not in chosen and sketch.near and is_copy(sketch, theirs))


def plan_redaction(
    project: Project, key: str, phrases: Sequence[str] = (), everywhere: bool = False, progress: Progress = QUIETLY
) -> Plan:
    """By default, of everything that has been redacted in this transcript."""
    summary = summary_of(project, key)
    wanted = tuple(
        dict.fromkeys(filter(None, (" ".join(each.split()) for each in phrases or redactions(project, key))))
    )
    if not wanted:
        raise InputError(f"Nothing has been redacted in {quoted(summary.id)}. Redact first, or give the words.")
    for phrase in wanted:
        if sum(map(str.isalnum, phrase.replace(REDACTED, ""))) < 2:
            raise InputError(f"{quoted(phrase)} is too short to erase: it would match almost anywhere.")
    scrubber = Scrubber(wanted)
    others = [s for s in _holding(project, scrubber, progress) if s.key != key] if everywhere else []
    chosen = [s for s in (summary, *others) if _holds(project, s, scrubber)]
    if not chosen:
        raise InputError(f"No revision of {quoted(summary.id)} holds those words, as whole words.")
    live = sum(len(scrubber.spans(t.text)) for s in chosen for t in transcripts.turns(project.db, s.revision))
    notes = [f"The current text still says it in {plural(live, 'place')}, which will be redacted too."] * bool(live)
    left = " ".join(
        scrubber.text(f"{t.speaker} {t.text}") for s in chosen for _, v in _versions(project, s) for t in v.turns
    )
    if parts := [part for part in scrubber.for_names().phrases[len(wanted) :] if Scrubber([part]).spans(left)]:
        notes.append(f"Where {listed(map(quoted, parts), 'or')} stands alone it stays, unless you add it.")
    return _plan(project, False, chosen, wanted, notes, progress)


def _named(summaries: Iterable[TranscriptSummary]) -> str:
    return listed((f"{quoted(summary.id)} in {quoted(summary.dataset)}" for summary in summaries), limit=8)


def _versions(project: Project, summary: TranscriptSummary) -> Iterator[tuple[str, Transcript]]:
    for revision in corrections.revisions(project.db, summary.key):
        yield revision.id, Transcript(summary.id, transcripts.turns(project.db, revision.id), summary.details)


def _holds(project: Project, summary: TranscriptSummary, scrubber: Scrubber) -> bool:
    past = [[change.before, change.after] for change in corrections.detail_changes(project.db, summary.key)]
    if scrubber.details(summary.details) != summary.details or scrubber.value(past) != past:
        return True
    return scrubber.name(summary.id) != summary.id or any(
        scrubber.turns(v.turns) != v.turns for _, v in _versions(project, summary)
    )


def _holding(project: Project, scrubber: Scrubber, progress: Progress) -> Iterator[TranscriptSummary]:
    progress.report("Looking for the words elsewhere")
    for key in sorted({key for phrase in scrubber.phrases for key in rewriting.maybe_holding(project.db, phrase)}):
        progress.check()
        if _holds(project, summary := summary_of(project, key), scrubber):
            yield summary


def _plan(
    project: Project,
    is_withdrawal: bool,
    chosen: Sequence[TranscriptSummary],
    phrases: tuple[str, ...],
    notes: Sequence[str],
    progress: Progress,
) -> Plan:
    db, scrubber, keys = project.db, Scrubber(phrases), {summary.key for summary in chosen}
    with db.reading():
        revisions = [
            revision
            for summary in chosen
            for revision, version in _versions(project, summary)
            if is_withdrawal
            or scrubber.turns(version.turns) != version.turns
            or scrubber.details(version.details) != version.details
        ]
        items = deletion.items_of(db, revisions)
        elsewhere = [summary for summary in _holding(project, scrubber, progress) if summary.key not in keys]
        stays = f"{'The name' if is_withdrawal else 'Some of it'} is also in {_named(elsewhere)}, where it stays."
        holders = tuple(dict.fromkeys(_holders(project, chosen, revisions, items)))
        counts = len(revisions), len(items), deletion.count_ratings(db, items)
    return Plan(is_withdrawal, tuple(chosen), phrases, *counts, (*notes, *[stays] * bool(elsewhere)), holders)


def _holders(
    project: Project, chosen: Sequence[TranscriptSummary], revisions: Collection[str], items: dict[str, str]
) -> Iterator[str]:
    """Whatever outside the project file is known to have been given the text."""
    db = project.db
    for release in releases.holding(db, revisions):
        yield f"The release {quoted(release.name)} of {quoted(release.dataset)}: {release.path}"
    for study in dict.fromkeys(items.values()):
        yield from (f"A {kind} that may quote it: {path}" for kind, path in releases.outputs(db, study))
    for path in sorted(project.path.parent.glob(f"*{SUFFIX}*")):
        with suppress(EarwitnessError, OSError):
            if not path.name.endswith(("-wal", "-shm")) and not os.path.samefile(path, project.path):  # noqa: PTH121
                with Project(path) as other:
                    if any(transcripts.by_key(other.db, summary.key) for summary in chosen):
                        yield f"A copy of this project: {path}"
    for summary in chosen:
        yield f"The file that it was imported from: {summary.source}"
        if recording := recordings.path_of(project, summary):
            yield f"Its recording: {recording}"
    settings = {judge.rater.id: judge.settings for judge in judges.all_judges(db)}
    for judge in deletion.judges_sent(db, items):
        known = settings.get(judge or "")
        yield (
            "A model server that was sent it: "
            f"{urlsplit(known.base_url).netloc if known else 'the one used for a trial'}"
        )


def erase(project: Project, plan: Plan, progress: Progress = QUIETLY) -> None:
    """All or nothing. Once the records are gone it cannot be cancelled, and the file is rewritten."""
    # A person who is only a number is no reason to take that number out of every note.
    db, scrubber = project.db, Scrubber([p for p in plan.phrases if not (plan.is_withdrawal and p.isdigit())])
    progress.report("Erasing")
    with erasures.erasing(db):
        chosen = [summary_of(project, summary.key) for summary in plan.transcripts]
        versions = [version for summary in chosen for version in _versions(project, summary)]
        items = deletion.items_of(db, [revision for revision, _ in versions])
        act = partial(_withdraw, bars_person=bool(plan.person)) if plan.is_withdrawal else _redact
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
    bars_person: bool,
) -> Tombstone:
    from earwitness.checks.duplicates import sketch

    db, secret = project.db, get_value(project.db, "secret")
    said = {
        quote
        for version in versions
        for turn in version.turns
        if turn.role is not Role.INTERVIEWER
        for quote in quotes_in(turn.text)
    }
    deletion.delete_transcripts(db, [summary.key for summary in chosen])
    rewriting.scrub_notes(db, lambda note: REDACTED if quotes_in(note) & said else scrubber.text(note))
    gone = {(s.dataset, name_key(s.details.person)) for s in chosen if s.details.person}
    gone -= {(s.dataset, name_key(s.details.person)) for s in browsing.each_summary(project)}
    return Tombstone(
        records=[*(summary.key for summary in chosen), *items],
        people=[person_mark(secret, *who) for who in sorted(gone)] if bars_person else [],
        sketches=sorted({tuple(part.hex() for part in sketch(version.turns)) for version in versions}),
    )


def _redact(
    project: Project,
    chosen: Sequence[TranscriptSummary],
    versions: Sequence[Transcript],
    items: Collection[str],
    scrubber: Scrubber,
) -> Tombstone:
    db = project.db
    for summary in chosen:
        rewriting.scrub_transcript(db, summary.key, scrubber)
    held = rewriting.scrub_items(db, items, scrubber)
    rewriting.scrub_notes(db, scrubber.with_parts(scrubber.text(t.text) for v in versions for t in v.turns).text, items)
    rewriting.scrub_notes(db, scrubber.text)
    gaps = {gap for version in versions for gap in gaps_of(version, scrubber)}
    return Tombstone(records=[*(summary.key for summary in chosen), *held], gaps=sorted(gaps))


def _forget_names(project: Project, scrubber: Scrubber) -> None:
    known = rules.load(project)
    erased = scrubber.with_parts(())
    kept = tuple(name for name in known.thresholds.names if not scrubber.spans(name) and erased.text(name) != REDACTED)
    if kept != known.thresholds.names:
        rules.save(project, replace(known, thresholds=replace(known.thresholds, names=kept)))


def finish(project: Project) -> None:
    erasures.rewrite_file(project.db)


def is_unfinished(project: Project) -> bool:
    return erasures.is_unfinished(project.db)


def past(project: Project) -> list[Erasure]:
    return erasures.past(project.db)

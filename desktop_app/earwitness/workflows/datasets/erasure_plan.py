"""What a withdrawal or a permanent redaction would reach, and what it cannot."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from earwitness.domain.datasets.scrubbing import Scrubber
from earwitness.domain.errors import EarwitnessError, InputError
from earwitness.domain.json_text import from_json
from earwitness.domain.judges.connection import host_of
from earwitness.domain.progress import QUIETLY, Progress
from earwitness.domain.simulation.persona import PersonaPlan
from earwitness.domain.transcripts.transcript import SIMULATED_SOURCE, Transcript, TranscriptSummary
from earwitness.domain.verify.diff import redacted_since
from earwitness.domain.verify.edits import REDACTED
from earwitness.domain.words import listed, name_key, plural, quoted
from earwitness.store.datasets import deletion, releases, rewriting
from earwitness.store.judges import judges
from earwitness.store.simulation import subjects
from earwitness.store.team import packets
from earwitness.store.transcripts import transcripts
from earwitness.store.verify import corrections, findings
from earwitness.workflows.project import SUFFIX, Project
from earwitness.workflows.transcripts import browsing
from earwitness.workflows.verify import recordings, scan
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
    """What reviewers have redacted or renamed, in every form that an earlier revision still holds it."""
    summary, revisions = summary_of(project, key), corrections.revisions(project.db, key)
    now = transcripts.turns(project.db, summary.revision)
    versions = [v for _, v in versions_of(project, summary)]
    said, held = (
        "\n".join(f"{t.speaker}\n{t.text}" for t in turns) for turns in (now, [t for v in versions for t in v.turns])
    )
    earlier_forms = (
        form for v in versions for form in redacted_since(v.turns, now) if not Scrubber([form]).spans(said)
    )
    found = dict.fromkeys([*(phrase for revision in revisions for phrase in revision.redacted), *earlier_forms])
    return [phrase for phrase in found if not _is_too_short(phrase) and Scrubber([phrase]).spans(held)]


def _is_too_short(phrase: str) -> bool:
    return sum(map(str.isalnum, phrase.replace(REDACTED, ""))) < 2


def plan_withdrawal(
    project: Project, person: str = "", keys: Sequence[str] = (), dataset: str = "", progress: Progress = QUIETLY
) -> Plan:
    """Of a person's transcripts, or of these, and of every copy of them."""
    scan.scan(project, progress)
    names = browsing.dataset_names(project, dataset)
    everyone = {summary.key: summary for summary in browsing.each_summary(project)}
    theirs = [s for s in everyone.values() if person.strip() and name_key(s.details.person) == name_key(person)]
    chosen = {
        s.key: s for s in (*(s for s in theirs if s.dataset in names), *(summary_of(project, key) for key in keys))
    }
    if not chosen:
        raise InputError(
            f"no transcript has the person {quoted(person)} in its details. Set it there, or erase the transcript.",
            file=project.path.name,
        )
    if not dataset and len(places := {summary.dataset for summary in theirs}) > 1:
        cause = f"{quoted(person)} is in {listed(map(quoted, sorted(places)))}, and may not be one person."
        raise InputError(f"{cause} Withdraw from each, with --dataset.")
    copies, lookalikes = _copies(project, list(chosen.values()), everyone)
    notes = [f"That includes {plural(len(copies), 'copy', 'copies')}: {_named(copies)}."] if copies else []
    notes += [f"Much the same text is filed under someone else, and stays: {_named(lookalikes)}."] * bool(lookalikes)
    reached = (*chosen.values(), *copies)
    # A name that others in the project go by, such as P1 in another dataset, is not theirs alone.
    staying = [everyone[key] for key in everyone.keys() - {s.key for s in reached}] if person.strip() else []
    namesakes = [s for s in staying if name_key(s.details.person) == name_key(person)]
    is_telling = len(name := person.strip()) > 2 and not name.isdigit()  # "A" and "12" are in anybody's notes.
    phrases = (theirs[0].details.person,) if theirs and is_telling and not namesakes else ()
    notes += [f"The same name stays on {_named(namesakes)}."] * bool(namesakes)
    return replace(_plan(project, True, reached, phrases, notes, progress), person=person.strip())


def _copies(
    project: Project, chosen: Sequence[TranscriptSummary], everyone: Mapping[str, TranscriptSummary]
) -> tuple[list[TranscriptSummary], list[TranscriptSummary]]:
    """Those that go too, and those that are said to be another person's, which only a person can judge."""
    from earwitness.checks.recognition import Known, likeness_of

    known = Known(likeness_of(version.turns) for summary in chosen for _, version in versions_of(project, summary))
    keys, people = {s.key for s in chosen}, {name_key(s.details.person) for s in chosen} - {""}
    likely = (
        everyone[s.key]
        for s, _, _ in findings.scans(project.db)
        if s.key in everyone and s.key not in keys and known.may_hold(s.exact, s.near)
    )
    found: tuple[list[TranscriptSummary], list[TranscriptSummary]] = [], []
    for summary in likely:
        if known.holds(likeness_of(transcripts.turns(project.db, summary.revision))):
            found[bool(people) and name_key(summary.details.person) not in {"", *people}].append(summary)
    return found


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
        if _is_too_short(phrase):
            raise InputError(f"{quoted(phrase)} is too short to erase: it would match almost anywhere.")
    scrubber = Scrubber(wanted)
    others = [s for s in _holding(project, scrubber, progress) if s.key != key] if everywhere else []
    chosen = [s for s in (summary, *others) if _holds(project, s, scrubber)]
    if not chosen:
        raise InputError(f"No revision of {quoted(summary.id)} holds those words, as whole words.")
    live = sum(len(scrubber.spans(t.text)) for s in chosen for t in transcripts.turns(project.db, s.revision))
    notes = [f"The current text still says it in {plural(live, 'place')}, which will be redacted too."] * bool(live)
    if absent := [p for p in wanted if not any(_holds(project, summary, Scrubber([p])) for summary in chosen)]:
        notes.append(f"Not found as whole words, so not erased: {listed(map(quoted, absent))}.")
    left = " ".join(
        scrubber.text(f"{t.speaker} {t.text}") for s in chosen for _, v in versions_of(project, s) for t in v.turns
    )
    if parts := [part for part in scrubber.for_names().phrases[len(wanted) :] if Scrubber([part]).spans(left)]:
        notes.append(f"Where {listed(map(quoted, parts), 'or')} stands alone it stays, unless you add it.")
    return _plan(project, False, chosen, wanted, notes, progress)


def _named(summaries: Iterable[TranscriptSummary]) -> str:
    return listed((f"{quoted(summary.id)} in {quoted(summary.dataset)}" for summary in summaries), limit=8)


def versions_of(project: Project, summary: TranscriptSummary) -> Iterator[tuple[str, Transcript]]:
    for revision in corrections.revisions(project.db, summary.key):
        yield revision.id, Transcript(summary.id, transcripts.turns(project.db, revision.id), summary.details)


def _holds(project: Project, summary: TranscriptSummary, scrubber: Scrubber) -> bool:
    past = [[change.before, change.after] for change in corrections.detail_changes(project.db, summary.key)]
    if scrubber.details(summary.details) != summary.details or scrubber.value(past) != past:
        return True
    return scrubber.name(summary.id) != summary.id or any(
        scrubber.turns(v.turns) != v.turns for _, v in versions_of(project, summary)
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
    simulated = subjects.resting_on(db, keys)
    made = [summary_of(project, key) for key in subjects.derived(db, simulated) if key not in keys]
    made = [summary for summary in made if is_withdrawal or _holds(project, summary, scrubber)]
    chosen, keys = [*chosen, *made], keys | {summary.key for summary in made}
    notes = [*notes, *[f"That includes {plural(len(made), 'transcript')} simulated from it."] * bool(made)]
    with db.reading():
        revisions = [
            revision
            for summary in chosen
            for revision, version in versions_of(project, summary)
            if is_withdrawal
            or scrubber.turns(version.turns) != version.turns
            or scrubber.details(version.details) != version.details
        ]
        items = deletion.items_of(db, revisions) | subjects.items(db, simulated, keys)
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
    for sent in packets.holding(db, items, [summary.key for summary in chosen]):
        yield f"The packet for {sent.name}, and any copy that they have: {sent.path}"
    for path in sorted(project.path.parent.glob(f"*{SUFFIX}*")):
        try:
            if path.is_file() and not path.name.endswith(("-wal", "-shm")) and not path.samefile(project.path):
                with Project(path) as other:
                    if not other.packet and any(transcripts.by_key(other.db, summary.key) for summary in chosen):
                        yield f"A copy of this project, and any backups of it: {path}"
        except (EarwitnessError, OSError):
            if path.suffix == SUFFIX:
                yield f"A file that cannot be read, and may be a copy of this project: {path}"
    for summary in chosen:
        if summary.source != SIMULATED_SOURCE:
            yield f"The file that it was imported from: {summary.source}"
        if recording := recordings.path_of(project, summary):
            yield f"Its recording: {recording}"
    for plan in subjects.plans(db, subjects.resting_on(db, [summary.key for summary in chosen])):
        yield from (
            f"A model server that was sent it: {host_of(m.base_url)}" for m in from_json(PersonaPlan, plan).models
        )
    settings = {judge.rater.id: judge.settings for judge in judges.all_judges(db)}
    for judge in deletion.judges_sent(db, items):
        known = settings.get(judge or "")
        host = host_of(known.base_url) if known else "the one used for a trial"
        yield f"A model server that was sent it: {host}"

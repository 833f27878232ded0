"""What an export of a dataset would hold, and what it would leave out."""

import hmac
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from itertools import count
from typing import NamedTuple

from earwitness.domain.datasets.release import Changes, Entry, ExportOptions, Format, Release
from earwitness.domain.errors import InputError
from earwitness.domain.ids import content_hash
from earwitness.domain.json_text import compact_json
from earwitness.domain.progress import QUIETLY, Progress
from earwitness.domain.simulation.persona import MARK
from earwitness.domain.simulation.simulation import is_incomplete
from earwitness.domain.studies.excerpts import Interview
from earwitness.domain.transcripts.qa_pairs import TEST, TRAIN, held_out, moment, time_order
from earwitness.domain.transcripts.transcript import Dataset, TranscriptSummary
from earwitness.domain.verify.decision import Standing
from earwitness.domain.verify.finding import Kind
from earwitness.domain.words import clean_name, listed, name_key, plural, quoted
from earwitness.store.datasets import releases
from earwitness.store.project_file import get_value
from earwitness.store.transcripts import transcripts
from earwitness.store.verify import corrections, findings
from earwitness.workflows.project import Project
from earwitness.workflows.transcripts import browsing


class Names:
    """Codes that are the same in every release from a project, and cannot be worked back without it."""

    def __init__(self, project: Project, anonymous: bool) -> None:
        self._secret, self._anonymous = get_value(project.db, "secret").encode(), anonymous

    def _code(self, letter: str, of: str, name: str) -> str:
        if not self._anonymous or not of:
            return name
        return f"{letter}-{hmac.new(self._secret, f'{letter}/{of}'.encode(), 'sha256').hexdigest()[:12]}"

    def transcript(self, key: str, name: str) -> str:
        code = self._code("t", key, name)
        return code + MARK * (MARK in name and MARK not in code)

    def person(self, name: str, letter: str = "p") -> str:
        return self._code(letter, name_key(name), name)


class Chosen(NamedTuple):
    summary: TranscriptSummary
    hash: str
    entry: Entry
    split: str = ""
    sequence: int = 0


@dataclass(frozen=True)
class Selection:
    dataset: Dataset
    options: ExportOptions
    name: str  # for the release, unless another is given
    chosen: tuple[Chosen, ...]
    left_out: tuple[tuple[TranscriptSummary, str], ...]
    changes: Changes
    warnings: tuple[str, ...]

    @property
    def reasons(self) -> dict[str, int]:
        return dict(Counter(reason for _, reason in self.left_out))

    @property
    def sentence(self) -> str:
        return f"{len(self.chosen):,} of {plural(self.dataset.transcripts, 'transcript')}. {self.changes}"


def past(project: Project, dataset: str) -> list[Release]:
    return releases.of_dataset(project.db, browsing.named_datasets(project, [dataset])[0].name)


def free_name(project: Project, dataset: str, name: str) -> str:
    name = clean_name(name, "release")
    if any(name_key(release.name) == name_key(name) for release in past(project, dataset)):
        raise InputError(f"{quoted(dataset)} already has a release called {quoted(name)}. Choose another name.")
    return name


def contents(project: Project, release: Release) -> tuple[Changes, dict[str, tuple[str, str]]]:
    """What a release changed, and for its transcripts and those that it dropped, their id and what they were called."""
    known = past(project, release.dataset)
    before = known[: [each.id for each in known].index(release.id)][-1:]
    old = releases.entries(project.db, before[0].id) if before else {}
    new = releases.entries(project.db, release.id)
    ids = transcripts.names(project.db)
    names = {key: (ids.get(key, ""), entry.exported_as) for key, entry in (old | new).items()}
    return Changes.between(before[0].name if before else "", old, new), names


def select(project: Project, dataset: str, options: ExportOptions, progress: Progress = QUIETLY) -> Selection:
    db, names = project.db, Names(project, options.anonymous)
    with db.reading():
        (found,) = browsing.named_datasets(project, [dataset])
        shapes = {
            summary.key: (text_hash, outline) for summary, text_hash, outline in transcripts.outlines(db, [found.id])
        }
        chosen, left_out, third_voices = [], [], 0
        for summary in transcripts.of_dataset(db, found.id):
            progress.check()
            text_hash, outline = shapes[summary.key]
            if summary.standing is not Standing.ACCEPTED and not options.everything:
                left_out.append((summary, summary.standing.value))
            elif options.format in (Format.PLAYGROUND, Format.INTERVIEWSIM) and is_incomplete(summary.details):
                left_out.append((summary, "incomplete"))  # These formats could not say so.
            elif options.format.is_two_sided and not Interview("", outline).exchanges:
                left_out.append((summary, "no_exchange"))
            else:
                digest = content_hash(text_hash + compact_json(asdict(summary.details)))
                entry = Entry(summary.key, names.transcript(summary.key, summary.id), summary.revision, digest)
                chosen.append(Chosen(summary, text_hash, entry))
                third_voices += options.format.is_two_sided and "o" in outline.roles
        warnings = []
        if third_voices:
            affected = plural(third_voices, "transcript")
            warnings.append(f"This format has no third speaker: such turns are left out of {affected}.")
        if options.split or options.format is Format.INTERVIEWSIM:
            chosen = list(_by_person(chosen, options.split, left_out, warnings))
        warnings += _concerns(project, chosen, options)
        known = releases.of_dataset(db, found.name)
        earlier = releases.entries(db, known[-1].id) if known else {}
    changes = Changes.between(known[-1].name if known else "", earlier, {each.entry.key: each.entry for each in chosen})
    taken = {name_key(release.name) for release in known}
    name = next(f"v{n}" for n in count(len(known) + 1) if f"v{n}" not in taken)
    return Selection(found, options, name, tuple(chosen), tuple(left_out), changes, tuple(warnings))


def _by_person(
    chosen: Sequence[Chosen], split: bool, left_out: list[tuple[TranscriptSummary, str]], warnings: list[str]
) -> Iterator[Chosen]:
    people, unordered, tied = defaultdict(list), 0, 0
    for each in chosen:
        if split and not each.summary.details.person:
            left_out.append((each.summary, "no_person"))
        else:
            people[name_key(each.summary.details.person or each.summary.id)].append(each)
    for own in people.values():
        order = time_order([each.summary.details for each in own])
        if split and (len(own) < 2 or order is None):
            why = "one_interview" if len(own) < 2 else "undated"
            left_out.extend((each.summary, why) for each in own)
            continue
        unordered += order is None and len(own) > 1
        own = [own[index] for index in order or range(len(own))]
        edge = len(own) - held_out(len(own))
        when = [(moment(each.summary.details.date), each.summary.details.metadata.get("sequence")) for each in own]
        tied += split and when[edge - 1] == when[edge]
        for place, each in enumerate(own):
            yield each._replace(split=(TRAIN if place < edge else TEST) if split else "", sequence=place)
    if unordered:
        warnings.append(
            f"The interviews of {plural(unordered, 'person', 'people')} have no dates to go by, so are in "
            "the order of import."
        )
    if tied:
        warnings.append(
            f"For {plural(tied, 'person', 'people')}, the split falls between interviews of one date, in the "
            "order of import."
        )
    if not split and (nameless := sum(not each.summary.details.person for each in chosen)):
        warnings.append(
            f"With no person known, {plural(nameless, 'transcript is', 'transcripts are')} filed under their own ids."
        )


def _concerns(project: Project, chosen: Sequence[Chosen], options: ExportOptions) -> Iterator[str]:
    if not chosen and not options.everything:
        yield "No transcript is both accepted and fit for these options, so the export is empty."
    found = findings.by_transcript(project.db)
    splits = {each.summary.key: each.split for each in chosen}
    flagged = (each.summary for each in chosen if each.summary.key in found)
    if exposed := [s.id for s in flagged if any(f.kind is Kind.PERSONAL_DATA for f in found[s.key])]:
        which = "" if options.anonymous else f": {listed(map(quoted, exposed), limit=5)}"
        where = plural(len(exposed), "transcript") + which
        yield f"Personal data was flagged, and neither redacted nor dismissed, in {where}."
    if leaks := sum(
        any(splits.get(f.other) == TRAIN for f in found.get(key, ())) for key in splits if splits[key] == TEST
    ):
        yield f"{plural(leaks, 'test interview has', 'test interviews have')} a copy in the training split."
    if unsaved := {key for key, _ in corrections.drafts(project.db)} & splits.keys():
        yield f"Corrections to {plural(len(unsaved), 'transcript')} were never saved, and are not in the export."
    if options.ratings and options.format is not Format.JSONL:
        yield "The ratings are in a table beside the export. Its turn numbers are those of the full transcripts."

"""What an export of a dataset would hold, and what it would leave out."""

import hmac
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from functools import cache, partial
from typing import NamedTuple

from earwitness.domain.datasets.release import Changes, Entry, ExportOptions, Format, Release
from earwitness.domain.errors import InputError
from earwitness.domain.ids import content_hash
from earwitness.domain.json_text import compact_json
from earwitness.domain.progress import QUIETLY, Progress
from earwitness.domain.simulation.persona import MARK
from earwitness.domain.simulation.simulation import is_incomplete
from earwitness.domain.speech.authorship import TRANSCRIBED_BY
from earwitness.domain.transcripts.qa_pairs import TEST, TRAIN, held_out, parse_date, time_order
from earwitness.domain.transcripts.transcript import Dataset, TranscriptSummary
from earwitness.domain.verify.decision import Standing
from earwitness.domain.verify.edits import REDACTED
from earwitness.domain.verify.finding import Kind
from earwitness.domain.words import clean_name, listed, name_key, plural, quoted
from earwitness.store.datasets import pseudonyms, releases
from earwitness.store.project_file import get_value
from earwitness.store.rating import raters
from earwitness.store.transcripts import transcripts
from earwitness.store.verify import corrections, findings
from earwitness.workflows.datasets import subtitle_times, two_sided
from earwitness.workflows.project import Project
from earwitness.workflows.transcripts import browsing


class Names:
    """What things are called in a release: by the key's pseudonyms, or by codes.

    A code is the same in every release from a project, and cannot be worked back without it.
    """

    def __init__(self, project: Project, anonymous: bool) -> None:
        self._secret = get_value(project.db, "secret").encode()
        self._anonymous = anonymous
        self._filing_name = cache(partial(raters.filing_name, project.db))
        self.key = pseudonyms.key(project.db)
        self._raters: dict[str, str] = {}
        self._sharing = Counter[str]()  # how many different ids the key turns into each
        if self.key.replaces_something and not anonymous:
            self._sharing.update(name_key(self.key.name(name)) for name in set(transcripts.names(project.db).values()))

    def _code(self, letter: str, of: str) -> str:
        return f"{letter}-{hmac.new(self._secret, f'{letter}/{of}'.encode(), 'sha256').hexdigest()[:12]}"

    def transcript(self, key: str, name: str) -> str:
        """Returns what a transcript is called in the release."""
        if self._anonymous:
            return self._code("t", key) + (MARK if MARK in name else "")
        keyed = self.key.name(name)
        if keyed != name and self._sharing[name_key(keyed)] > 1:
            return f"{keyed} {self._code('t', key)[:8]}"
        return keyed

    def person(self, name: str, letter: str = "p") -> str:
        """Returns what a participant is called in the release or, with another letter, an interviewer or a rater."""
        return self.person_code(name, letter) if self._anonymous and name_key(name) else name

    def rater(self, name: str) -> str:
        """Returns what a rater is called in the release. Two whom the key redacts stay two."""
        if name not in self._raters:
            keyed = self.person(name, "r") if self._anonymous else self.key.text(name)
            is_shared = keyed != name and (REDACTED in keyed or keyed in self._raters.values())
            self._raters[name] = self.person_code(name, "r") if is_shared else keyed
        return self._raters[name]

    def person_code(self, name: str, letter: str = "p") -> str:
        """Returns a person's code. A rater keeps theirs when they are renamed."""
        return self._code(letter, self._filing_name(name) if letter == "r" else name_key(name))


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
    def awaits_review(self) -> bool:
        """Whether it is empty only because no transcript is accepted."""
        return not self.chosen and not self.options.everything and self.reasons.keys() <= set(Standing)

    @property
    def sentence(self) -> str:
        return f"{len(self.chosen):,} of {plural(self.dataset.transcripts, 'transcript')}. {self.changes}"


def past(project: Project, dataset: str) -> list[Release]:
    """Returns a dataset's releases, oldest first."""
    return releases.of_dataset(project.db, browsing.named_datasets(project, [dataset])[0].name)


def free_name(project: Project, dataset: str, name: str) -> str:
    """Returns a release's name, tidied, or raises if the dataset has one of that name."""
    name = clean_name(name, "release")
    if any(name_key(release.name) == name_key(name) for release in past(project, dataset)):
        raise InputError(f"{quoted(dataset)} already has a release called {quoted(name)}. Choose another name.")
    return name


def contents(project: Project, release: Release) -> tuple[Changes, dict[str, tuple[str, str]]]:
    """Returns what a release changed, and the id and exported name of each transcript that it held or dropped."""
    known = past(project, release.dataset)
    place = [each.id for each in known].index(release.id)
    before = known[place - 1] if place else None
    old = releases.entries(project.db, before.id) if before else {}
    new = releases.entries(project.db, release.id)
    ids = transcripts.names(project.db)
    names = {key: (ids.get(key, ""), entry.exported_as) for key, entry in (old | new).items()}
    return Changes.between(before.name if before else "", old, new), names


def select(project: Project, dataset: str, options: ExportOptions, progress: Progress = QUIETLY) -> Selection:
    """Works out what an export with these options would hold, leave out and warn of."""
    db = project.db
    names = Names(project, options.anonymous)
    with db.reading():
        (found,) = browsing.named_datasets(project, [dataset])
        shapes = {
            summary.key: (text_hash, outline) for summary, text_hash, outline in transcripts.outlines(db, [found.id])
        }
        chosen = []
        left_out = []
        third_voices = 0
        voices = {}
        for summary in transcripts.of_dataset(db, found.id):
            progress.check()
            text_hash, outline = shapes[summary.key]
            if options.format.is_two_sided:
                voices[summary.key] = two_sided.voices(project, summary, outline)
            if summary.standing is not Standing.ACCEPTED and not options.everything:
                left_out.append((summary, summary.standing.value))
            elif options.format in (Format.PLAYGROUND, Format.INTERVIEWSIM) and is_incomplete(summary.details):
                left_out.append((summary, "incomplete"))  # These formats could not say so.
            elif options.format.is_readable and is_incomplete(summary.details):
                left_out.append((summary, "incomplete"))
            elif options.format.is_subtitles and (why := subtitle_times.why_untimed(project, summary)):
                left_out.append((summary, why))
            elif options.format.is_two_sided and not voices[summary.key]:
                left_out.append((summary, "no_exchange"))
            else:
                digest = content_hash(text_hash + compact_json(asdict(summary.details)))
                entry = Entry(summary.key, names.transcript(summary.key, summary.id), summary.revision, digest)
                chosen.append(Chosen(summary, text_hash, entry))
                if options.format.is_two_sided and "o" in outline.roles:
                    third_voices += 1
        warnings = []
        if third_voices:
            affected = plural(third_voices, "transcript")
            warnings.append(f"This format has no third speaker: such turns are left out of {affected}.")
        if options.split or options.format is Format.INTERVIEWSIM:
            chosen = list(_by_person(chosen, options.split, left_out, warnings))
        if options.format.is_two_sided:
            warnings += two_sided.turn_warnings(options.format, [voices[each.summary.key] for each in chosen])
            origins = [(each.entry.exported_as, each.summary.details.origin) for each in chosen]
            warnings += two_sided.origin_warnings(options.format, origins)
        if options.format is Format.INTERVIEWSIM:
            warnings += two_sided.interview_sim_warnings(_people(chosen), options)
        if options.format.is_subtitles:
            warnings += subtitle_times.warnings(project, [each.summary for each in chosen], progress)
        warnings += _concerns(project, chosen, options)
        known = releases.of_dataset(db, found.name)
        earlier = releases.entries(db, known[-1].id) if known else {}
    changes = Changes.between(known[-1].name if known else "", earlier, {each.entry.key: each.entry for each in chosen})
    taken = {name_key(release.name) for release in known}
    number = len(known) + 1
    while f"v{number}" in taken:
        number += 1
    return Selection(found, options, f"v{number}", tuple(chosen), tuple(left_out), changes, tuple(warnings))


def _by_person(
    chosen: Sequence[Chosen], split: bool, left_out: list[tuple[TranscriptSummary, str]], warnings: list[str]
) -> Iterator[Chosen]:
    """Orders each person's interviews in time and, for a split, holds out the latest."""
    people = defaultdict(list)
    unordered = 0
    tied = 0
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
        if order is None and len(own) > 1:
            unordered += 1
        own = [own[index] for index in order or range(len(own))]
        edge = len(own) - held_out(len(own))
        when = [(parse_date(each.summary.details.date), each.summary.details.metadata.get("sequence")) for each in own]
        if split and when[edge - 1] == when[edge]:
            tied += 1
        for place, each in enumerate(own):
            side = TRAIN if place < edge else TEST
            yield each._replace(split=side if split else "", sequence=place)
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
    nameless = sum(not each.summary.details.person for each in chosen)
    if nameless and not split:
        warnings.append(
            f"With no person known, {plural(nameless, 'transcript is', 'transcripts are')} filed under their own ids."
        )


def _people(ordered: Sequence[Chosen]) -> list[list[TranscriptSummary]]:
    """Returns each person's interviews, from those that `_by_person` has put in order."""
    people: list[list[TranscriptSummary]] = []
    for each in ordered:
        if each.sequence == 0:
            people.append([])
        people[-1].append(each.summary)
    return people


def _concerns(project: Project, chosen: Sequence[Chosen], options: ExportOptions) -> Iterator[str]:
    if not chosen and not options.everything:
        yield "No transcript is both accepted and fit for these options, so the export is empty."
    found = findings.by_transcript(project.db)
    splits = {each.summary.key: each.split for each in chosen}
    exposed = []
    leaks = 0
    for each in chosen:
        own = found.get(each.summary.key, [])
        if any(finding.kind is Kind.PERSONAL_DATA for finding in own):
            exposed.append(each.summary.id)
        if each.split == TEST and any(splits.get(finding.other) == TRAIN for finding in own):
            leaks += 1
    if exposed:
        which = "" if options.anonymous else f": {listed(map(quoted, exposed), limit=5)}"
        where = plural(len(exposed), "transcript") + which
        yield f"Personal data was flagged, and neither redacted nor dismissed, in {where}."
    unread = [each.summary for each in chosen if each.summary.standing is not Standing.ACCEPTED]
    if made := sum(bool(summary.details.group(TRANSCRIBED_BY)) for summary in unread):
        yield f"A speech recogniser wrote {plural(made, 'transcript')} that nobody has accepted."
    if leaks:
        yield f"{plural(leaks, 'test interview has', 'test interviews have')} a copy in the training split."
    if unsaved := {key for key, _ in corrections.drafts(project.db)} & splits.keys():
        yield f"Corrections to {plural(len(unsaved), 'transcript')} were never saved, and are not in the export."
    if options.ratings and options.format is not Format.JSONL:
        yield "The ratings are in a table beside the export. Its turn numbers are those of the full transcripts."

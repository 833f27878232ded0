"""Where a dataset stands, and what has been released from it."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass

from earwitness.domain.datasets.release import Changes, ExportOptions, Release
from earwitness.domain.datasets.tombstone import Erasure
from earwitness.store.datasets import erasures
from earwitness.store.transcripts import transcripts
from earwitness.workflows.datasets import selection
from earwitness.workflows.project import Project

_MOST_RELEASES = 20


@dataclass(frozen=True)
class Overview:
    standings: Counter[str]  # as they may be shown
    next: str  # what an export like the last would hold now
    releases: tuple[tuple[Release, Changes, Mapping[str, str]], ...]  # latest first, with transcripts' ids by key
    codes: tuple[tuple[str, str, str, str], ...]  # once an anonymous release has been made
    erasures: tuple[Erasure, ...]


def of(project: Project, dataset: str) -> Overview:
    """Returns what the Datasets page shows of one dataset."""
    with project.db.reading():
        past = selection.past(project, dataset)
        planned = selection.select(project, dataset, past[-1].options if past else ExportOptions())
        summaries = transcripts.of_dataset(project.db, planned.dataset.id)
        releases = []
        for release in reversed(past[-_MOST_RELEASES:]):
            changes, called = selection.contents(project, release)
            releases.append((release, changes, {key: id_ for key, (id_, _) in called.items()}))
        codes = []
        if any(release.options.anonymous for release in past):
            names = selection.Names(project, anonymous=True)
            for summary in summaries:
                person = summary.details.person
                codes.append((names.transcript(summary.key, summary.id), summary.id, names.person(person), person))
        return Overview(
            Counter(summary.shown_standing for summary in summaries),
            planned.sentence,
            tuple(releases),
            tuple(codes),
            tuple(reversed(erasures.past(project.db))),
        )

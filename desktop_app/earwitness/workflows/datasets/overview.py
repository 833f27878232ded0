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
    with project.db.reading():
        past, names = selection.past(project, dataset), selection.Names(project, anonymous=True)
        planned = selection.select(project, dataset, past[-1].options if past else ExportOptions())
        summaries = transcripts.of_dataset(project.db, planned.dataset.id)
        told = [(release, *selection.contents(project, release)) for release in past[: -_MOST_RELEASES - 1 : -1]]
        coded = summaries if any(release.options.anonymous for release in past) else []
        return Overview(
            Counter(summary.shown_standing for summary in summaries),
            planned.sentence,
            tuple((release, changes, {key: pair[0] for key, pair in ids.items()}) for release, changes, ids in told),
            tuple(
                (names.transcript(s.key, s.id), s.id, names.person(s.details.person), s.details.person) for s in coded
            ),
            tuple(reversed(erasures.past(project.db))),
        )

"""Cutting a study's items out of their interviews, with its masks applied."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from earwitness.domain.datasets.scrubbing import Scrubber
from earwitness.domain.studies.cues import Cue
from earwitness.domain.studies.excerpts import Span
from earwitness.domain.studies.item import BlindView
from earwitness.domain.studies.masking import masked, names_in
from earwitness.domain.studies.study import Plan
from earwitness.store.studies import studies
from earwitness.store.transcripts import transcripts
from earwitness.workflows.project import Project
from earwitness.workflows.verify import rules


class Place(NamedTuple):
    revision: str
    start: int  # a slice of the turns
    stop: int

    @classmethod
    def of(cls, span: Span) -> "Place":
        return cls(span.interview.revision, span.start, span.stop)


class Cutter:
    def __init__(self, project: Project, plan: Plan) -> None:
        self._project, self._plan = project, plan
        self._names: dict[str, frozenset[str]] = {}

    @cached_property
    def _listed_names(self) -> tuple[str, ...]:
        return rules.load(self._project).thresholds.names

    def names(self, revision: str) -> frozenset[str]:
        """They are remembered, even if the transcript then loses them."""
        if revision not in self._names:
            db = self._project.db
            known = (transcripts.person_of(db, revision), *self._listed_names)
            self._names[revision] = names_in(transcripts.turns(db, revision), known)
        return self._names[revision]

    def views(self, places: Sequence[Place]) -> Iterator[tuple[int, BlindView]]:
        """Loads each interview once, so they do not come in order."""
        indexes, plan = defaultdict(list), self._plan
        for index, place in enumerate(places):
            indexes[place.revision].append(index)
        for revision, members in indexes.items():
            first = min(places[i].start for i in members)
            last = max(places[i].stop for i in members)
            turns = transcripts.turns(self._project.db, revision, first, last)
            names = self.names(revision) if Cue.NAMES in plan.masks else frozenset()
            for index in members:
                own = turns[places[index].start - first : places[index].stop - first]
                yield index, masked(own, plan.masks, names, plan.word_limit)


def masked_holding(project: Project, items: Collection[str], scrubber: Scrubber) -> Callable[[], dict[str, BlindView]]:
    """A mask can respell a phrase, so masked items that hold it are cut anew. Call the result after scrubbing."""
    db, wanted = project.db, []
    for study in (study for study in studies.all_studies(db) if study.plan.masks):
        sources = (s for s in studies.sources(db, study.id, True, True).values() if s.item in items)
        places = {s.item: Place(s.revision, s.first_turn - 1, s.last_turn) for s in sources if s.revision}
        said = {i: transcripts.turns(db, p.revision)[p.start : p.stop] for i, p in places.items()}
        held = [i for i in places if any(scrubber.spans(t.text) for t in said[i])]
        cutter = Cutter(project, study.plan)
        for item in held:  # Before they are scrubbed, or a part of a name would come unmasked.
            cutter.names(places[item].revision)
        wanted.append((held, cutter.views([places[item] for item in held])))
    return lambda: {held[index]: view for held, views in wanted for index, view in views}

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
from earwitness.domain.studies.study import Plan, Study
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
        """Returns the place of a drawn span."""
        return cls(span.interview.revision, span.start, span.stop)


class Cutter:
    def __init__(self, project: Project, plan: Plan) -> None:
        self._project = project
        self._plan = plan
        self._names: dict[str, frozenset[str]] = {}

    @cached_property
    def _listed_names(self) -> tuple[str, ...]:
        return rules.load(self._project).thresholds.names

    def names(self, revision: str) -> frozenset[str]:
        """Returns the names to mask in a revision. They are remembered, even if the transcript then loses them."""
        if revision not in self._names:
            db = self._project.db
            known = (transcripts.person_of(db, revision), *self._listed_names)
            self._names[revision] = names_in(transcripts.turns(db, revision), known)
        return self._names[revision]

    def views(self, places: Sequence[Place]) -> Iterator[tuple[int, BlindView]]:
        """Yields each place's index and masked text. Each interview is loaded once, so they do not come in order."""
        plan = self._plan
        indexes = defaultdict(list)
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


def prepare_recut(project: Project, items: Collection[str], scrubber: Scrubber) -> Callable[[], dict[str, BlindView]]:
    """Finds the masked items that hold a phrase, and returns a function that cuts them anew after scrubbing.

    They cannot be scrubbed in place, because a mask can respell the phrase.
    """
    wanted = []
    for study in studies.all_studies(project.db):
        if study.plan.masks:
            places = _places_holding(project, study, items, scrubber)
            cutter = Cutter(project, study.plan)
            for place in places.values():  # Before they are scrubbed, or a part of a name would come unmasked.
                cutter.names(place.revision)
            wanted.append((cutter, places))

    def cut_anew() -> dict[str, BlindView]:
        views = {}
        for cutter, places in wanted:
            held = list(places)
            for index, view in cutter.views(list(places.values())):
                views[held[index]] = view
        return views

    return cut_anew


def _places_holding(project: Project, study: Study, items: Collection[str], scrubber: Scrubber) -> dict[str, Place]:
    """Returns the place of each of these items whose unmasked text has something to scrub."""
    places = {}
    for source in studies.sources(project.db, study.id, corpus_too=True, checks_too=True).values():
        if source.item in items and source.revision:
            place = Place(source.revision, source.first_turn - 1, source.last_turn)
            turns = transcripts.turns(project.db, place.revision)[place.start : place.stop]
            if any(scrubber.spans(turn.text) for turn in turns):
                places[source.item] = place
    return places

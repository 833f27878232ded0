"""The passages that stand in a study, for reading and exporting. Agreement goes by the ratings table instead."""

from collections import defaultdict
from typing import NamedTuple

from earwitness.domain.passages.passage import Passage, passages_in
from earwitness.domain.rating.rating import Rater, Status, undisputed
from earwitness.domain.studies.rubric import Criterion
from earwitness.domain.studies.study import Study
from earwitness.store.rating import raters, ratings
from earwitness.store.studies import studies
from earwitness.workflows.project import Project


class Marked(NamedTuple):
    """One rater's submitted answer to one item. With no passages, they said that there is nothing to mark."""

    item: str
    facet: str
    rater: Rater
    passages: tuple[Passage, ...]  # with their codes as they are today


def passage_criteria(study: Study) -> list[Criterion]:
    """Returns the study's criteria that mark passages."""
    return [criterion for criterion in study.rubric.criteria if criterion.marks_passages]


def current(project: Project, study: Study, criterion: Criterion) -> list[Marked]:
    """Returns everyone's latest answers, blind or not, in the order of the items.

    Of a judge it is the first run. Answers that are in conflict, and those on checks and controls, are left out.
    """
    db = project.db
    with db.reading():
        place = {item: at for at, item in enumerate(studies.sources(db, study.id, corpus_too=True))}
        who = {rater.id: rater for rater in raters.all_raters(db)}
        histories = defaultdict(list)
        for rating in ratings.of_criterion(db, study.id, criterion.name):
            if rating.item in place and rating.slot.repeat == 1:
                histories[rating.item, rating.rater].append(rating)
    found = []
    for (item, rater), history in histories.items():
        for slot, answer in undisputed(history).items():
            if answer.status is Status.ANSWERED:
                found.append(
                    Marked(item, slot.facet, who[rater], criterion.codebook.current(passages_in(answer.value)))
                )
    return sorted(found, key=lambda each: (place[each.item], each.facet, each.rater.name))

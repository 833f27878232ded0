"""What one person may be shown of a study's answers without harm to their own rating."""

from dataclasses import dataclass

from earwitness.domain.agreement.comparison import GUESS
from earwitness.domain.studies.study import NO_COMPARISON, Study
from earwitness.store.studies import studies
from earwitness.workflows.agreement import disagreements
from earwitness.workflows.project import Project


@dataclass(frozen=True)
class Limits:
    held_items: frozenset[str]  # whose text the viewer has yet to rate, here or in another round
    is_rating: bool  # whether they have items left in this study
    hides_sources: bool
    hides_judges: bool


def compares_groups(study: Study) -> bool:
    """Says whether a study was drawn to compare groups."""
    return study.plan.compare not in (None, NO_COMPARISON)


def limits(project: Project, study: Study, viewer: str) -> Limits:
    """Works out what must be kept from the viewer."""
    db = project.db
    unrated = disagreements.yet_to_rate(project, study, viewer)
    held = unrated | {studies.original(db, item) for item in unrated}
    hides_sources = bool(unrated) and _has_secret_groups(study)
    names = {criterion.name for criterion in study.rubric.criteria}
    own = studies.item_ids(db, study.id)
    for other in studies.all_studies(db):
        if other.id != study.id and any(criterion.name in names for criterion in other.rubric.criteria):
            for item in disagreements.yet_to_rate(project, other, viewer):
                held.update(twin for _, twin in studies.twins(db, item) if twin in own)
    hides_judges = bool(unrated) and not study.plan.reveal.shows_midway  # They could learn its habits.
    return Limits(frozenset(held), bool(unrated), hides_sources, hides_judges)


def _has_secret_groups(study: Study) -> bool:
    """Says whether knowing where one item came from would help a rater to place the others."""
    is_guessed = bool(study.plan.balanced) or any(criterion.name == GUESS for criterion in study.rubric.criteria)
    return compares_groups(study) or is_guessed or study.plan.kind.has_prepared_items

"""Setting coders' passages side by side, and ruling on those where they differ."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

from earwitness.domain.errors import InputError
from earwitness.domain.passages.adjudication import Codings, Ruling, comparable
from earwitness.domain.passages.passage import Passage, passages_in
from earwitness.domain.passages.text_shape import TextShape
from earwitness.domain.progress import QUIETLY, Progress
from earwitness.domain.rating.blind_answers import JUDGE, PEERS
from earwitness.domain.rating.rating import RaterKind, Slot
from earwitness.domain.rating.rating_row import RatingRow
from earwitness.domain.studies.blind_view import BlindView
from earwitness.domain.studies.rubric import Criterion
from earwitness.domain.studies.study import Drawn, Study
from earwitness.domain.words import quoted
from earwitness.store.studies import studies
from earwitness.store.team import passage_rulings
from earwitness.workflows.agreement import disagreements
from earwitness.workflows.passages import viewing
from earwitness.workflows.project import Project
from earwitness.workflows.studies.studies import enrol


def codings(project: Project, study: Study, criterion: Criterion, progress: Progress = QUIETLY) -> list[Codings]:
    """Returns the counted passages of each item that people have coded, with the rulings on them."""
    from earwitness.workflows.rating import study_ratings  # It loads pandas.

    return codings_of_rows(project, study, criterion, study_ratings.rows(project, study, progress))


def codings_of_rows(project: Project, study: Study, criterion: Criterion, rows: Sequence[RatingRow]) -> list[Codings]:
    """As `codings`, from a ratings table that is already in hand."""
    by_question = defaultdict(list)
    for row in rows:
        if row.criterion == criterion.name and row.counts and row.repeat == 1 and row.drawn != Drawn.CONTROL:
            by_question[row.item, row.facet].append(row)
    ruled = defaultdict(list)
    for each in passage_rulings.of_criterion(project.db, study.id, criterion.name):
        ruled[each.item, each.facet].append(each)

    found = []
    for (item, facet), own in by_question.items():
        shape = TextShape.read(own[0].text_shape)
        people: dict[str, dict[Passage, str]] = {}
        judges: dict[str, dict[Passage, str]] = {}
        for row in own:
            side = judges if row.rater_kind == RaterKind.JUDGE else people
            side[row.rater] = comparable(passages_in(criterion.parse(row.value)), shape)
        if people:
            found.append(Codings(item, facet, people, judges, _standing(ruled[item, facet], criterion, shape)))
    return found


def _standing(
    history: Sequence[passage_rulings.Ruled], criterion: Criterion, shape: TextShape
) -> dict[Passage, Ruling]:
    """Returns the latest ruling on each passage. Where a merge of codes made one of two, keeping either keeps it."""

    def today(passages: Sequence[Passage]) -> list[Passage]:
        return list(filter(None, map(shape.on_whole_words, criterion.codebook.current(passages))))

    rulings: dict[Passage, Ruling] = {}
    for each in history:
        for passage in today(each.reopened):
            rulings.pop(passage, None)
        rulings |= dict.fromkeys(today(each.dropped), Ruling(False, each.adjudicator))
        rulings |= dict.fromkeys(today(each.kept), Ruling(True, each.adjudicator))
    return rulings


@dataclass(frozen=True)
class Disputed:
    items: list[Codings]  # those on which people differ
    held_back: int  # items, until the viewer has coded them


def disputed(
    project: Project, study: Study, criterion: Criterion, viewer: str, progress: Progress = QUIETLY
) -> Disputed:
    """Returns the items in which people's passages differ, as far as the viewer may see them."""
    differing = [each for each in codings(project, study, criterion, progress) if each.spots()]
    limits = viewing.limits(project, study, viewer)
    shown = [each for each in differing if each.item not in limits.held_items]
    if limits.hides_judges:
        shown = [replace(each, judges={}) for each in shown]
    return Disputed(shown, len(differing) - len(shown))


def open_item(project: Project, study: Study, coded: Codings, viewer: str) -> BlindView:
    """Returns an item's text, having recorded that the viewer is about to see others' passages in it."""
    view = studies.item(project.db, coded.item).view
    disagreements.note_seen(project, study, viewer, PEERS, [coded.item])
    if coded.judges:
        disagreements.note_seen(project, study, viewer, JUDGE, [coded.item])
    return view


def rule(
    project: Project,
    study: Study,
    criterion: Criterion,
    coded: Codings,
    person: str,
    kept: Collection[Passage] = (),
    dropped: Collection[Passage] = (),
    reopened: Collection[Passage] = (),
) -> Codings:
    """Keeps some passages of an item and drops others, or takes rulings back. Returns the item as it then stands."""
    project.require_whole()
    db = project.db
    with db.writing():
        if not studies.is_sampled(db, study.id, coded.item):
            raise InputError(f"The study {quoted(study.name)} has no item {quoted(coded.item)} in its results.")
        criterion.check_within((*kept, *dropped), studies.item(db, coded.item).view)
        adjudicator = enrol(project, person)
        slot = Slot(criterion.name, facet=coded.facet)
        passage_rulings.add(
            db, study.id, coded.item, slot, adjudicator.id, sorted(kept), sorted(dropped), sorted(reopened)
        )
    rulings = {passage: ruling for passage, ruling in coded.rulings.items() if passage not in reopened}
    rulings |= dict.fromkeys(dropped, Ruling(False, adjudicator.name))
    rulings |= dict.fromkeys(kept, Ruling(True, adjudicator.name))
    return replace(coded, rulings=rulings)

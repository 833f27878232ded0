"""Replacing a study's unusable items before rating starts."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from random import Random

from earwitness.domain.errors import InputError
from earwitness.domain.ids import new_id
from earwitness.domain.progress import QUIETLY, Progress
from earwitness.domain.studies.item import Item, ItemSource, Origins
from earwitness.domain.studies.replacement import Reason, Replacement
from earwitness.domain.studies.study import Drawn, Split, Study, StudyKind
from earwitness.domain.words import listed, plural, quoted, shortened
from earwitness.store.rating.queues import Queue
from earwitness.store.studies import replacements, studies
from earwitness.workflows.project import Project
from earwitness.workflows.rating.ledger import Ledger
from earwitness.workflows.studies import study_design
from earwitness.workflows.studies.cutting import Cutter, Place
from earwitness.workflows.studies.replacement_draw import ReplacementDraw, StandIn
from earwitness.workflows.studies.studies import enrol

# Nothing that is said here names an item's group, or tells a control from the rest: the lead may also be a rater.
_UNMATCHED = "A replaced item could not be matched on length to within 10%, for want of unused material."


@dataclass(frozen=True)
class Replaced:
    """What replacing did."""

    new_ids: Mapping[str, str]  # by the id of the item that each replaces
    warnings: tuple[str, ...]

    @property
    def sentence(self) -> str:
        """What the lead is told."""
        return f"Replaced {plural(len(self.new_ids), 'item')}. The report's method will say so."


def refusal(project: Project, study: Study) -> str:
    """Says why a study's items cannot be replaced. It is empty if they can."""
    db = project.db
    if study.plan.kind is not StudyKind.DRAWN:
        return "This study was not drawn from a dataset, so there is nothing to replace an item with."
    if study.plan.after_discussion:
        return "This round keeps the items of an earlier one. To have others, start a round on fresh items."
    if people := replacements.people_begun(db, study.id):
        return (
            f"Items can be replaced only before rating starts, and {listed(people)} "
            f"{'has' if len(people) == 1 else 'have'} begun. Raters can skip or flag an unusable item."
        )
    _, _, packets = studies.count_begun(db, study.id)
    if packets:
        return (
            "Items cannot be replaced once a packet has been made, since it holds the old ones. "
            "Raters can skip or flag an unusable item."
        )
    if judges := replacements.judges_begun(db, study.id):
        return (
            f"Items cannot be replaced once a judge has been run ({listed(judges)}), since they could then be picked "
            "by their scores. Create the study again with the same seed, and replace them before running one."
        )
    return ""


def replace_items(
    project: Project, study: Study, items: Collection[str], reason: Reason, progress: Progress = QUIETLY
) -> Replaced:
    """Draws another item for each of these, and puts it in the same place in every queue. It does all or none."""
    project.require_whole()
    db = project.db
    with db.writing():
        study = studies.by_id(db, study.id) or study
        if why := refusal(project, study):
            raise InputError(why)
        chosen = _sources(project, study, items)
        drawing = ReplacementDraw(project, study, progress)
        earlier = len(replacements.of_study(db, study.id))
        new_ids: dict[str, str] = {}
        unmatched = False
        for number, old in enumerate(chosen, earlier):
            progress.report("Drawing replacements", len(new_ids) / len(chosen))
            stand_in = drawing.instead_of(old, Random(f"{study.plan.seed}/replace/{number}"))
            if stand_in is None:
                opening = quoted(shortened(studies.item(db, old.item).view.first_answer))
                raise InputError(
                    f"No unused material is left that could stand in for the item with {opening}, so nothing was "
                    "replaced. Keep it, or create a study with fewer items or more interviews."
                )
            _record(project, study, old, reason)
            new_ids[old.item] = _swap(project, study, old, stand_in)
            unmatched = unmatched or not stand_in.is_matched
    return Replaced(new_ids, (_UNMATCHED,) if unmatched else ())


def _sources(project: Project, study: Study, items: Collection[str]) -> list[ItemSource]:
    """Returns the sources of these items in the study's order, so that the order of choosing changes nothing."""
    if not items:
        raise InputError("Choose at least one item.")
    sources = studies.sources(project.db, study.id, controls_too=True)
    if unknown := [item for item in items if item not in sources]:
        raise InputError(
            f"{quoted(study.name)} has no item {listed(map(quoted, unknown), 'or')} to replace. "
            "A repeat follows its original, and a practice or gold item is dropped by skipping it in the answer key."
        )
    return [source for item, source in sources.items() if item in items]


def _record(project: Project, study: Study, old: ItemSource, reason: Reason) -> None:
    is_control = old.drawn is Drawn.CONTROL
    groups = () if is_control else tuple(part.group for part in old.parts if part.group)
    turns = [(part.revision or "", part.first_turn, part.last_turn) for part in old.parts]
    for borrowed in studies.borrowed_turns(project.db, study.id).get(old.item, ()):
        turns.append((borrowed.revision, borrowed.turn, borrowed.turn))
    replacements.add(project.db, study.id, Replacement(reason, groups, is_control), turns)


def _swap(project: Project, study: Study, old: ItemSource, stand_in: StandIn) -> str:
    """Stores the stand-in where an item and its repeats were, deletes those, and returns its id."""
    db = project.db
    new = _cut(project, study, stand_in.origins)
    is_news = not stand_in.is_matched and _UNMATCHED not in studies.draw_warnings(db, study.id)
    studies.add_draw(db, study, old.drawn, [_UNMATCHED] if is_news else [], [(new, stand_in.origins)])
    replacements.hand_over(db, old.item, new.id)
    gone = [old.item]
    for other in studies.sources(db, study.id, corpus_too=True, checks_too=True).values():
        if other.drawn is Drawn.REPEAT and other.key == old.item:
            copy = Item(new_id(), new.view)
            origins = stand_in.origins._replace(key=new.id, split=Split.NONE)
            studies.add_draw(db, study, Drawn.REPEAT, (), [(copy, origins)])
            replacements.hand_over(db, other.item, copy.id)
            gone.append(other.item)
        elif other.drawn is Drawn.CORPUS and _share_a_turn(other, old):
            gone.append(other.item)
    replacements.discard(db, gone)
    for _, name, shown in study_design.seen_before(project, study.rubric, [stand_in.spans]):
        Ledger(Queue(db, study.id, enrol(project, name).id), new.id).reveal(shown)
    return new.id


def _cut(project: Project, study: Study, origins: Origins) -> Item:
    if origins.sides:
        places = Place.of_sides(origins.sides, origins.borrowed)
    else:
        places = [Place(origins.revision or "", origins.first_turn - 1, origins.last_turn, origins.borrowed)]
    (view,) = Cutter(project, study.plan).whole_views([places])
    return Item(new_id(), view)


def _share_a_turn(one: ItemSource, other: ItemSource) -> bool:
    return one.revision == other.revision and one.first_turn <= other.last_turn and other.first_turn <= one.last_turn

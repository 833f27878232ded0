"""Every flag and note that raters have left in a study."""

from typing import NamedTuple

from earwitness.domain.rating.rating import REMARK, RETRACTED, RaterKind, undisputed
from earwitness.domain.studies.blind_view import BlindView
from earwitness.domain.studies.item import ItemSource
from earwitness.domain.studies.study import Drawn, Study
from earwitness.store.rating import raters, ratings
from earwitness.store.studies import studies
from earwitness.store.transcripts import transcripts
from earwitness.workflows.agreement import disagreements
from earwitness.workflows.project import Project


class Remark(NamedTuple):
    rater: str
    is_flagged: bool
    note: str
    source: ItemSource
    view: BlindView
    transcript: str  # its key, if it has one
    sides: tuple[str, ...] = ()  # the keys of a pair's two transcripts, once the viewer has finished rating

    @property
    def place(self) -> str:
        """Names the item's transcript, or says that it is a control item, which was meant to be poor."""
        if self.source.drawn is Drawn.CONTROL:
            return "Control item"
        if self.source.sides and not self.sides:
            return "A pair"
        if self.source.sides:
            left, right = self.source.sides
            return f"Left: {left.transcript}. Right: {right.transcript}"
        return self.source.transcript


def of(project: Project, study: Study, viewer: str = "") -> tuple[list[Remark], int]:
    """Returns the remarks, flags first, and how many are held back as the viewer has yet to rate their items."""
    db = project.db
    found = []
    with db.reading():
        people = {
            rater.id: rater.name
            for rater in raters.all_raters(db)
            if rater.kind not in (RaterKind.JUDGE, RaterKind.KEY)
        }
        sources = studies.sources(db, study.id, corpus_too=True, checks_too=True)
        unrated = disagreements.yet_to_rate(project, study, viewer)
        for item, rater in ratings.remarked(db, study.id):
            left = undisputed(ratings.of_item(db, study.id, item, rater)).get(REMARK, RETRACTED)
            if rater in people and left != RETRACTED:
                source = sources[item]
                view = studies.item(db, item).view
                key = _key_of(project, source)
                is_hidden = unrated or source.drawn is Drawn.CONTROL  # Another pair of those two may be yet to come.
                sides = () if is_hidden else tuple(_key_of(project, each) for each in source.sides)
                found.append(Remark(people[rater], bool(left.value), left.note, source, view, key, sides))
    shown = [each for each in found if each.source.item not in unrated]
    shown.sort(key=lambda each: not each.is_flagged)
    return shown, len(found) - len(shown)


def _key_of(project: Project, source: ItemSource) -> str:
    """Returns the key of an item's transcript, or "" if it has none. A control item is no reason to review one."""
    if source.drawn is Drawn.CONTROL or source.sides:
        return ""
    for summary in transcripts.named(project.db, source.transcript):
        if summary.dataset == source.dataset:
            return summary.key
    return ""

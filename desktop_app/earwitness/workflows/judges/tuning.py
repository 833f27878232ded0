"""What a lead works from in improving a study's judges: their versions, and their answers on the tuning items."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from math import inf
from typing import TYPE_CHECKING, NamedTuple

from earwitness.domain.errors import InputError
from earwitness.domain.estimate import Estimate
from earwitness.domain.judges.can_stand_in import TOLERATED_SHARE
from earwitness.domain.judges.judge import MOST_EXAMPLES, Example, Judge, JudgeProgress, JudgeSettings
from earwitness.domain.judges.judge_results import Cell
from earwitness.domain.pairs.sides import CHOICES
from earwitness.domain.progress import QUIETLY, Progress
from earwitness.domain.rating.rating import Slot
from earwitness.domain.rating.values import Value
from earwitness.domain.studies.rubric import Criterion
from earwitness.domain.studies.study import Split, Study
from earwitness.domain.team.final_labels import Basis, Label, Opinion, consensus, spread
from earwitness.domain.words import listed, quoted
from earwitness.store.judges import judges as stored_judges
from earwitness.workflows.agreement import disagreements
from earwitness.workflows.judges import examples, judges
from earwitness.workflows.judges.judging import ITEMS_TO_SEEM_STUCK
from earwitness.workflows.project import Project
from earwitness.workflows.team import labels

if TYPE_CHECKING:
    from earwitness.domain.rating.ratings_table import RatingsTable

Place = tuple[str, Slot]  # an item, and a question on it
_MOST_IN_A_MATRIX = 12  # labels


class Case(NamedTuple):
    """One question on a tuning item, with people's answers and one judge's."""

    label: Label
    opinion: Opinion

    @property
    def place(self) -> Place:
        return self.label.item, self.label.slot


@dataclass(frozen=True)
class Tuning:
    """Nothing here that can be read item by item is from the test split."""

    study: Study
    table: "RatingsTable"
    versions: tuple[JudgeProgress, ...]  # oldest first
    alphas: Mapping[tuple[str, str], Estimate]  # on the tuning items, by judge and criterion
    labels: dict[Place, Label]
    teachable: Collection[str]  # the items that can be examples
    unrated: Collection[str]  # by the viewer
    on_test: Collection[str]  # the judges that have been run on the test split

    def version(self, name: str) -> JudgeProgress:
        return next(each for each in self.versions if each.judge.rater.name == name)

    def baseline(self, name: str, criterion: str) -> str:
        """Returns the judge that this one is first compared with: the best of the earlier ones, or "" for none.

        To beat a poor parent would prove little. One that lacks many scores comes after any that does not.
        """
        names = [each.judge.rater.name for each in self.versions]
        parent = self.version(name).version_of

        def merit(other: str) -> tuple[bool, float, bool]:
            entry = self.version(other)
            alpha = self.alphas.get((other, criterion))
            is_whole = entry.total - entry.scored <= TOLERATED_SHARE * entry.total
            return is_whole, -inf if alpha is None or alpha.value is None else alpha.value, other == parent

        return max(names[: names.index(name)], key=merit, default="")

    def change(self, name: str) -> str:
        """Says how a judge differs from the one that it was made from."""
        entry = self.version(name)
        judge = entry.judge
        if judge.recipe:
            verb = "Calibrated from" if judge.recipe.maps else "A panel of"
            return f"{verb} {listed(map(quoted, judge.made_from))}"
        if judge.settings is None:
            return "Imported scores"
        for each in self.versions:
            if each.judge.rater.name == entry.version_of and each.judge.settings:
                changes = listed(judge.settings.changes_from(each.judge.settings)) or "another name"
                return f"From {quoted(entry.version_of)}: {changes}"
        return str(judge.settings)

    @property
    def is_held_back(self) -> bool:
        """Whether the viewer must first do their own rating, so as not to learn a judge's habits."""
        return bool(self.unrated) and not self.study.plan.reveal.shows_midway

    def _answered(self, judge: str, criterion: str) -> list[Case]:
        found = []
        for label in self.labels.values():
            if label.slot.criterion == criterion:
                found += [Case(label, opinion) for opinion in label.judges if opinion.rater == judge]
        return found

    def gives_one_answer(self, judge: str, criterion: str) -> bool:
        """Says whether a judge's answers are all the same, on enough items for that to be odd."""
        answered = self._answered(judge, criterion)
        is_enough = len({case.label.item for case in answered}) >= ITEMS_TO_SEEM_STUCK
        return is_enough and len({case.opinion.value for case in answered}) == 1

    def confusion(self, judge: str, criterion: Criterion) -> dict[str, dict[str, int]]:
        """Counts people's answers by their label and the judge's, or returns nothing if the scale has too many."""
        if criterion.answer_scale.allows_several or len(criterion.points) > _MOST_IN_A_MATRIX:
            return {}
        points = CHOICES if criterion.chooses_a_side else criterion.points  # A flip is a tie, offered or not.
        names = [criterion.describe(point) for point in points]
        counts = {name: dict.fromkeys(names, 0) for name in names}
        for label, opinion in self._answered(judge, criterion.name):
            for person in label.people:
                counts[criterion.describe(person.value)][criterion.describe(opinion.value)] += 1
        return counts

    def cases(self, judge: str, criterion: Criterion, among: Cell | Collection[Place] | None = None) -> list[Case]:
        """Returns the cases in a cell, or at some places, or else wherever the judge differs from anyone.

        Those furthest from the people come first. None is one that the viewer has yet to rate.
        """
        found = []
        for case in self._answered(judge, criterion.name):
            theirs = [person.value for person in case.label.people]
            if isinstance(among, Cell):
                is_wanted = among.judge == criterion.describe(case.opinion.value)
                is_wanted = is_wanted and among.person in map(criterion.describe, theirs)
            elif among is None:
                is_wanted = any(value != case.opinion.value for value in theirs)
            else:
                is_wanted = case.place in among
            if is_wanted and not self.is_held_back and case.label.item not in self.unrated:
                gaps = [spread(criterion, [case.opinion.value, value]) for value in theirs]
                found.append((sum(gaps) / max(len(gaps), 1), case))
        return [case for _, case in sorted(found, key=lambda pair: -pair[0])]

    def peoples_answer(self, label: Label) -> Value | None:
        """Returns the label that people's own answers give, or None if they are tied."""
        criterion = self.study.rubric.criterion(label.slot.criterion)
        return consensus(criterion, [person.value for person in label.people], len(label.declined))[0]

    def settle(self, project: Project, place: Place, value: Value | None, person: str) -> None:
        """Sets a final label, as adjudicating does. None takes that back."""
        item, slot = place
        labels.adjudicate(project, self.study, item, slot, value, person)
        label = self.labels[place]
        if value is None:
            criterion = self.study.rubric.criterion(slot.criterion)
            agreed, basis = consensus(criterion, [each.value for each in label.people], len(label.declined))
            self.labels[place] = label._replace(value=agreed, basis=basis, adjudicator="")
        else:
            self.labels[place] = label._replace(value=value, basis=Basis.ADJUDICATED, adjudicator=person)

    def example(self, project: Project, item: str) -> Example:
        """Returns an item as an example with its final labels as they stand, or raises `InputError`."""
        if item not in self.teachable:
            raise InputError("This cannot be an example: it has no text, or the test split has the same words.")
        found = examples.example_of(project, item, list(self.labels.values()))
        if not found.answers:
            raise InputError("People are tied here. Give it a label first, with that label's key.")
        return found

    def relabelled(self, project: Project, settings: JudgeSettings) -> JudgeSettings:
        """Returns the settings with each example under its final labels as they now stand, where it has any."""
        final = list(self.labels.values())
        fresh = []
        for example in settings.examples:
            now = examples.example_of(project, example.item, final) if example.item in self.teachable else example
            fresh.append(now if now.answers else example)
        return replace(settings, examples=tuple(fresh))

    def describe(self, project: Project, example: Example) -> str:
        """Returns an example's labels and first words, unless the viewer may not see them yet."""
        own = [label for label in self.labels.values() if label.item == example.item]
        if not own:
            return "From another study, or no longer in the project"
        if example.item in self.unrated:
            return "Held back until you have rated it"
        said = []
        for criterion in self.study.rubric.criteria:
            said += [criterion.describe(each.value) for each in example.answers if each.criterion == criterion.name]
        return f"{', '.join(dict.fromkeys(said))}: {quoted(labels.opening(project, own[0]))}"

    def with_example(self, project: Project, settings: JudgeSettings, item: str, is_wanted: bool) -> JudgeSettings:
        """Returns the settings with this item as an example, under its present labels, or without it."""
        by_item = {example.item: example for example in settings.examples}
        if is_wanted:
            by_item[item] = self.example(project, item)
        else:
            by_item.pop(item, None)
        if len(by_item) > MOST_EXAMPLES:
            raise InputError(f"A judge can have at most {MOST_EXAMPLES} examples.")
        return replace(settings, examples=tuple(by_item.values()))


def load(project: Project, study: Study, viewer: str, progress: Progress = QUIETLY) -> Tuning:
    """Reads a study's judges and its tuning items. It records nothing as seen."""
    # These load pandas.
    from earwitness.analysis import judge_comparison
    from earwitness.workflows.agreement import analysing

    offered = {judge.rater.id for judge in judges.listed_judges(project)}
    versions = tuple(each for each in judges.progress(project, study) if each.judge.rater.id in offered)
    table = analysing.table_of(project, study, progress)
    found = examples.tuning_labels(project, study, labels.of(project, study, progress)) if versions else []
    unrated = disagreements.yet_to_rate(project, study, viewer)
    if unrated:
        taught = {
            judge.rater.name for judge in judges.all_judges(project) if judge.settings and judge.settings.examples
        }
        found = [labels.without_reasons(label, taught) for label in found]
    return Tuning(
        study,
        table,
        versions,
        judge_comparison.tuning_alphas(table) if versions else {},
        {(label.item, label.slot): label for label in found},
        set(examples.sendable(project, study, {label.item for label in found})),
        unrated,
        judge_comparison.raters_on(table, Split.TEST),
    )


def draft(project: Project, study: Study, judge: Judge) -> JudgeSettings | None:
    """Returns the settings of a judge's next version as they were left, which at first are its own."""
    return stored_judges.draft(project.db, study.id, judge.rater.id) or judge.settings


def keep_draft(project: Project, study: Study, judge: Judge, settings: JudgeSettings | None) -> None:
    """Saves the settings of a judge's next version. None, or the judge's own, discards the draft."""
    with project.db.writing():
        stored_judges.keep_draft(project.db, study.id, judge.rater.id, None if settings == judge.settings else settings)

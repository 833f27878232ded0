"""The LLM screen: a study of whole transcripts, with judges and no raters of its own."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from earwitness.domain.errors import InputError
from earwitness.domain.ids import new_id
from earwitness.domain.progress import QUIETLY, Progress
from earwitness.domain.rating.blind_answers import JUDGE
from earwitness.domain.rating.rating import Answer, RaterKind, Slot, Status, undisputed
from earwitness.domain.rating.rating_row import RatingRow
from earwitness.domain.studies.blind_view import BlindView, Block
from earwitness.domain.studies.item import Item, Origins
from earwitness.domain.studies.rubric import Criterion
from earwitness.domain.studies.study import NO_COMPARISON, Drawn, Plan, Study, StudyKind, Unit
from earwitness.domain.transcripts.transcript import TranscriptSummary
from earwitness.domain.verify.decision import Outcome, current
from earwitness.store.judges import judges
from earwitness.store.project_file import get_value, set_value
from earwitness.store.rating import raters, ratings
from earwitness.store.studies import studies
from earwitness.store.transcripts import transcripts
from earwitness.store.verify import decisions, screen
from earwitness.workflows.project import Project
from earwitness.workflows.studies import rubrics
from earwitness.workflows.transcripts import browsing

NAME = "LLM screen"
_AT_A_TIME = 100
_DATASETS = "screened datasets"
# The reason for rejecting that says a criterion failed.
_REASONS = {
    "real_interview": "not_an_interview",
    "right_person": "wrong_person",
    "speakers_right": "speakers_wrong",
    "complete": "incomplete",
    "intelligible": "unintelligible",
}


class Screened(NamedTuple):
    judge: str
    answers: tuple[tuple[Criterion, Answer], ...]

    @property
    def doubts(self) -> list[tuple[Criterion, Answer]]:
        """The criteria to which the judge answered no."""
        return [(c, answer) for c, answer in self.answers if answer.status is Status.ANSWERED and answer.value == 0]

    @property
    def has_failed(self) -> bool:
        return not any(answer.settles for _, answer in self.answers)


def study_of(project: Project) -> Study | None:
    """Returns the screen's study, or None until it has been prepared."""
    for study in studies.all_studies(project.db):
        if study.plan.kind is StudyKind.SCREEN:
            return study
    return None


def _add_study(project: Project) -> Study:
    rubric = rubrics.load("verification")
    plan = Plan((), compare=NO_COMPARISON, unit=Unit.INTERVIEW, kind=StudyKind.SCREEN)
    name = NAME
    number = 2
    while studies.find(project.db, name):
        name = f"{NAME} {number}"
        number += 1
    study = Study(new_id(), name, rubric, plan, rubric.version)
    studies.add(project.db, study)
    return study


def prepare(project: Project, datasets: Sequence[str] = (), progress: Progress = QUIETLY) -> tuple[Study, int]:
    """Gives the screen an item for each current revision that has none, and says how many. Nothing is sent."""
    project.require_whole()
    db = project.db
    chosen = browsing.named_datasets(project, datasets)
    wanted: list[TranscriptSummary] = []
    for dataset in chosen:
        wanted += transcripts.of_dataset(db, dataset.id)
    if not wanted:
        raise InputError("there are no transcripts to screen.", file=project.path.name)
    with db.writing():
        study = study_of(project) or _add_study(project)
        set_value(db, _DATASETS, " ".join(dataset.id for dataset in chosen))
    known = screen.current_items(db, study.id)
    wanted = [summary for summary in wanted if summary.key not in known]
    for start in range(0, len(wanted), _AT_A_TIME):
        progress.report("Preparing the screen", start / len(wanted))
        items = []
        for summary in wanted[start : start + _AT_A_TIME]:
            person = summary.details.person
            claim = Block("expected participant", text=person or "Nobody is named.")
            view = BlindView((*BlindView.of(transcripts.turns(db, summary.revision)).blocks, claim))
            items.append((Item(new_id(), view), Origins(summary.revision, 1, summary.turns, person)))
        with db.writing():
            studies.add_draw(db, study, Drawn.SCREEN, (), items)
        db.give_way()
    return study, len(wanted)


def items_to_send(project: Project, study: Study) -> set[str]:
    """Returns the current items of the datasets that were last prepared.

    Nobody will decide on a revision that has been replaced.
    """
    db = project.db
    items = screen.current_items(db, study.id)
    wanted = set()
    for dataset in get_value(db, _DATASETS).split():
        for summary in transcripts.of_dataset(db, dataset):
            if summary.key in items:
                wanted.add(items[summary.key])
    return wanted


def failures(project: Project) -> dict[str, int]:
    """Returns, for each screened transcript, how many criteria the judge answered no to."""
    study = study_of(project)
    if study is None:
        return {}
    chosen = judges.shown(project.db, study.id)
    return {key: count for key, judge, count in screen.refusals(project.db, study.id) if chosen in (None, judge)}


def result(project: Project, key: str) -> Screened | None:
    """Returns the screen's answers on a transcript, from a judge that did not fail if there is one."""
    db = project.db
    study = study_of(project)
    if study is None:
        return None
    item = screen.item_of(db, study.id, key)
    if item is None:
        return None
    found = []
    for judge in judges.of_item(db, study.id, item):
        given = undisputed(ratings.of_item(db, study.id, item, judge.id))
        answers = tuple((c, given[Slot(c.name)]) for c in study.rubric.criteria if Slot(c.name) in given)
        found.append(Screened(judge.name, answers))
    return min(found, key=lambda each: each.has_failed, default=None)


def reviewers_rows(project: Project, study: Study) -> Iterator[RatingRow]:
    """Yields reviewers' decisions as ratings on the screen's criteria.

    Accepting says yes to every criterion. Rejecting says no to those that it gives as reasons, and no more.
    """
    kinds = {rater.name: rater.kind for rater in raters.all_raters(project.db)}
    items = {source.revision: item for item, source in studies.sources(project.db, study.id).items()}
    for revision, history in decisions.by_revision(project.db):
        if revision not in items:
            continue
        # A reviewer who also settled a dispute is counted once, by their last word.
        own = {decision.reviewer: decision for decision in current(history) if not decision.batch}
        for name, decision in own.items():
            kind = kinds.get(name, RaterKind.PERSON).value
            saw = JUDGE if decision.saw_screen else ""
            for criterion, reason in _REASONS.items():
                if decision.outcome is Outcome.ACCEPT:
                    yield RatingRow(items[revision], name, "1", criterion, rater_kind=kind, saw=saw)
                elif decision.outcome is Outcome.REJECT and reason in decision.reasons:
                    yield RatingRow(items[revision], name, "0", criterion, rater_kind=kind, saw=saw)

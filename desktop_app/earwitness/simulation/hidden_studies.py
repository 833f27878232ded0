"""Studies that only hold judges' answers for a report. They have no raters, and are in no list."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import groupby, islice
from operator import attrgetter

from earwitness.domain.ids import new_id
from earwitness.domain.judges.calls import Limits
from earwitness.domain.judges.connection import Connection
from earwitness.domain.judges.judge import Judge
from earwitness.domain.progress import Progress
from earwitness.domain.rating.rating import Answer, Slot, Status, undisputed
from earwitness.domain.studies.blind_view import BlindView
from earwitness.domain.studies.item import Item, Origins
from earwitness.domain.studies.rubric import Rubric
from earwitness.domain.studies.study import Drawn, Plan, Study, StudyKind
from earwitness.store.judges import calls
from earwitness.store.rating import ratings
from earwitness.store.studies import studies
from earwitness.workflows.judges import judges, judging
from earwitness.workflows.judges.judge_orders import JudgeOrder
from earwitness.workflows.project import Project

PreparedItem = tuple[BlindView, Origins]  # Its `key` names it within a study.
JudgeAnswers = Mapping[str, tuple[str, Mapping[Slot, Answer]]]  # by an item's key: the item, and a judge's answers
_AT_A_TIME = 200


def under(project: Project, rubrics: Iterable[str]) -> list[Study]:
    """Returns the hidden studies whose rubric has one of these names."""
    names = set(rubrics)
    return [
        study for study in studies.all_studies(project.db) if study.plan.kind.is_hidden and study.rubric.name in names
    ]


def find(project: Project, rubric: Rubric) -> Study | None:
    """Returns the hidden study that has exactly this rubric, if there is one."""
    for study in under(project, [rubric.name]):
        if study.rubric == rubric:
            return study
    return None


def ensure(project: Project, rubric: Rubric, plan: Plan) -> Study:
    """Returns the hidden study that has this rubric, which is made if it is new."""
    with project.db.writing():
        study = find(project, rubric)
        if study is None:
            name = _free_name(project, f"Judged for reports: {rubric.title}")
            kind = StudyKind.HIDDEN_PREPARED if plan.kind.has_prepared_items else StudyKind.HIDDEN
            study = Study(new_id(), name, rubric, replace(plan, kind=kind), rubric.version)
            studies.add(project.db, study)
    return study


def _free_name(project: Project, usual: str) -> str:
    name = usual
    number = 1
    while studies.find(project.db, name):
        number += 1
        name = f"{usual} {number}"
    return name


def items_of(project: Project, study: Study) -> dict[str, str]:
    """Returns the id of each of a study's items, by its key."""
    return {source.key: item for item, source in studies.sources(project.db, study.id, corpus_too=True).items()}


def filled(project: Project, study: Study, prepared: Iterable[PreparedItem], progress: Progress) -> frozenset[str]:
    """Returns the ids of a study's items for these prepared ones, adding those that are new."""
    db = project.db
    known = items_of(project, study)
    wanted = set[str]()
    rest = iter(prepared)
    while some := list(islice(rest, _AT_A_TIME)):
        progress.report("Preparing what is to be judged")
        new = {origins.key: (Item(new_id(), view), origins) for view, origins in some if origins.key not in known}
        if new:
            with db.writing():
                # Another run may have made some of them meanwhile.
                known |= studies.keyed(db, study.id, [origins for _, origins in new.values()])
                studies.add_draw(db, study, Drawn.CORPUS, (), [entry for key, entry in new.items() if key not in known])
            known = {key: item.id for key, (item, _) in new.items()} | known
            db.give_way()
        wanted.update(known[origins.key] for _, origins in some)
    return frozenset(wanted)


def judges_of(project: Project, rubrics: Iterable[str]) -> list[Judge]:
    """Returns the judges that have been run under any of these rubrics, the newest first."""
    hidden = under(project, rubrics)
    found = []
    for judge in reversed(judges.all_judges(project)):
        if any(calls.last_kind(project.db, study.id, judge.rater.id) for study in hidden):
            found.append(judge)
    return found


def answers(project: Project, rubric: Rubric) -> Mapping[str, JudgeAnswers]:
    """Returns the answers under a rubric, by a judge's id. One that has not answered has an empty entry."""
    found = defaultdict[str, dict[str, tuple[str, Mapping[Slot, Answer]]]](dict)
    if study := find(project, rubric):
        keys = {item: key for key, item in items_of(project, study).items()}
        for (item, rater), own in groupby(ratings.of_study(project.db, study.id), attrgetter("item", "rater")):
            found[rater][keys[item]] = (item, undisputed(list(own)))
    return found


def value_of(answers: Mapping[Slot, Answer], criterion: str, repeat: int = 1) -> object:
    """Returns the value that was given for a criterion, or None unless it was answered."""
    found = answers.get(Slot(criterion, repeat=repeat))
    return found.value if found and found.status is Status.ANSWERED else None


def judge(
    project: Project,
    name: str,
    orders: Sequence[Callable[[], JudgeOrder]],
    connection: Connection,
    limits: Limits,
    progress: Progress,
) -> judging.JudgeOutcome:
    """Carries out the orders one after another, within one budget, and returns one outcome for them all."""
    outcomes: list[judging.JudgeOutcome] = []
    for order in orders:
        left = limits.after(sum(each.tokens for each in outcomes))
        outcomes.append(judging.run(project, order(), connection, left, progress))
        if outcomes[-1].stopped:
            break
    faults = Counter[str]()
    warnings: list[str] = []
    for outcome in outcomes:
        faults += Counter(outcome.faults)
        warnings += outcome.warnings
    return judging.JudgeOutcome(
        name,
        scored=sum(each.scored for each in outcomes),
        failed=sum(each.failed for each in outcomes),
        left=sum(each.left for each in outcomes),
        calls=sum(each.calls for each in outcomes),
        tokens=sum(each.tokens for each in outcomes),
        faults=dict(faults),
        stopped=outcomes[-1].stopped if outcomes else "",
        warnings=tuple(dict.fromkeys(warnings)),
    )

"""Each criterion's agreement in the rounds that led to a study."""

from dataclasses import replace

from earwitness.analysis.agreement import Depth, analyse
from earwitness.domain.agreement.results import Analysis, Revision, Round
from earwitness.domain.progress import Progress
from earwitness.domain.studies.rubric import Rubric
from earwitness.domain.studies.study import Study
from earwitness.workflows.project import Project
from earwitness.workflows.rating import study_ratings
from earwitness.workflows.studies import studies


def with_rounds(project: Project, study: Study, found: Analysis, progress: Progress) -> Analysis:
    """Adds to a study's analysis each criterion's alpha in every round so far. A first round is left as it is."""
    series = studies.rounds_up_to(project, study)
    if len(series) == 1:
        return found
    rounds: dict[str, list[Round]] = {result.name: [] for result in found.criteria}
    before = None
    for number, each in enumerate(series, 1):
        progress.report(f"Computing agreement in {each.name}")
        own = found
        if each is not study:
            own = analyse(study_ratings.table(project, each, progress), depth=Depth.HEADLINE)
        for result in own.criteria:
            if result.name in rounds:
                revision = _revision(before, each.rubric, result.name)
                rounds[result.name].append(
                    Round(number, each.name, result.alpha, bool(result.after_discussion), revision)
                )
        before = each.rubric
    return replace(found, criteria=tuple(replace(each, rounds=tuple(rounds[each.name])) for each in found.criteria))


def _revision(before: Rubric | None, rubric: Rubric, name: str) -> Revision | None:
    """Returns the largest change to how a criterion is asked, since the round before."""
    if before is None:
        return None
    if name not in before.names:
        return Revision.NEW
    old = before.criterion(name)
    new = rubric.criterion(name)
    if (old.scale, old.level, old.points, old.range) != (new.scale, new.level, new.points, new.range):
        return Revision.SCALE
    if old != new:
        return Revision.WORDING
    return Revision.GUIDELINES if before.guidelines != rubric.guidelines else None

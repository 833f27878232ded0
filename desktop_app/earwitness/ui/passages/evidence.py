"""What marks each group's text, made ready for the window."""

from earwitness.domain.document import Figure, Paragraph, Part, Section
from earwitness.domain.progress import Progress
from earwitness.domain.studies.rubric import Criterion
from earwitness.domain.studies.study import Study
from earwitness.workflows.project import Project

_NOTHING = "There is nothing to compare yet. It needs items from two or more groups that people have coded."


def parts(
    study: Study, criterion: Criterion, viewer: str, project: Project, progress: Progress
) -> list[Part | Section]:
    """Compares the groups on one criterion. It is for a background task, where the statistics load."""
    from earwitness.workflows.passages import evidence

    found = evidence.parts(evidence.of_study(project, study, criterion, viewer, progress))
    for part in found:
        if isinstance(part, Figure):
            part.drawing.png()  # Drawn here, off the interface thread, and kept.
    return found or [Paragraph(_NOTHING)]

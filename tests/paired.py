"""Studies of pairs, for the tests."""

import samples
from earwitness.domain.studies.study import Unit
from earwitness.workflows.transcripts import browsing


def study(project, rubric="which-is-human", **plan):
    """Four pairs for Ana and Ben. An empty project is first given six human interviews and six generated ones."""
    if not browsing.listed_datasets(project):
        samples.add(project, samples.interviews())
    return samples.study(project, rubric, unit=Unit.PAIR, **plan)
